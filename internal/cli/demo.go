package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/demo"
	"github.com/azdrift/azdrift/internal/report"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		serve  bool
		listen string
	)
	cmd := &cobra.Command{
		GroupID: groupStart,
		Use:     "demo",
		Short:   "See it work on a built-in Azure simulator",
		Long: `Demo stages a few resources on a simulator of Azure, changes them as someone
in the portal would, and runs the real commands on them. It needs no account and
no network, and leaves nothing behind.`,
		Example: `  azdrift demo
  azdrift demo --serve`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDemo(cmd.Context(), func(d *demo.Demo, console demo.Console) error {
				if serve || cmd.Flags().Changed("listen") {
					return serveDemo(cmd.Context(), d, console, listen)
				}
				if err := d.Play(cmd.Context(), console); err != nil {
					return err
				}
				console.Narrate("Your turn", "Run azdrift scan in one of your Terraform directories, as: azdrift scan .")
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "stop at the danger, and run the daemon with its status page")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:9464", "`HOST:PORT` for --serve")
	return cmd
})

func serveDemo(ctx context.Context, d *demo.Demo, console demo.Console, listen string) error {
	if err := d.PlayDanger(ctx, console); err != nil {
		return err
	}
	console.Narrate("The status page", "The daemon now runs. Open the URL in its log, and press Ctrl-C to stop.")
	if code := console.Run("run", "--listen", listen, "--log-level", "info"); code != 0 {
		return exitCode(code)
	}
	return nil
}

// withDemo sets the demo up, with commands that can reach nothing but its simulator.
func (a *app) withDemo(ctx context.Context, play func(*demo.Demo, demo.Console) error) (err error) {
	d, err := demo.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	// From inside its directory the demo's paths are as short as a user's.
	if home, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(home) }()
	}
	if err := os.Chdir(d.Dir()); err != nil {
		return err
	}

	host := a.Host
	host.HTTPClient = d.HTTPClient()
	host.Environ = append(d.Environ(), "NO_COLOR="+a.getenv("NO_COLOR"), "TERM="+a.getenv("TERM"))
	// show prints a command, and returns the host to run it on.
	show := func(logLevel string, args []string) Host {
		_, _ = fmt.Fprintf(a.Stdout, "$ azdrift %s\n", shellescape.QuoteCommand(args))
		host.Args = append([]string{"--log-level", logLevel}, args...)
		return host
	}
	return play(d, demo.Console{
		Narrate: func(heading, text string) { _ = report.WriteNarration(a.Stdout, heading, text, a.textOptions()) },
		Show:    func(line string) { _, _ = fmt.Fprintf(a.Stdout, "> %s\n\n", line) },
		Run: func(args ...string) int {
			code := Main(ctx, show("warn", args))
			_, _ = fmt.Fprintln(a.Stdout)
			return code
		},
		Start: func(args ...string) func() int {
			running, stop := context.WithCancel(ctx)
			daemon, code := show("error", args), make(chan int, 1)
			_, _ = fmt.Fprintln(a.Stdout)
			go func() { code <- Main(running, daemon) }()
			return func() int {
				stop()
				return <-code
			}
		},
	})
}
