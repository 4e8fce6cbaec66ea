package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/demo"
	"github.com/azdrift/azdrift/internal/report"
)

var _ = register(func(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See it work on a built-in Azure simulator",
		Long: `Demo stages a small estate on a simulator of Azure, changes it as someone in the
portal would, and runs the real commands on it. It needs no account and no
network, and leaves nothing behind.`,
		Example: "  azdrift demo",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
})

func (a *app) demo(ctx context.Context) (err error) {
	stage, err := demo.Stage()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	// From inside its directory the demo's paths are as short as a user's.
	if home, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(home) }()
	}
	if err := os.Chdir(stage.Dir()); err != nil {
		return err
	}

	host := a.Host
	host.HTTPClient = stage.HTTPClient()
	host.Environ = append(stage.Environ(), "NO_COLOR="+a.getenv("NO_COLOR"), "TERM="+a.getenv("TERM"))
	narrate := func(heading, text string) { _ = report.WriteNarration(a.Stdout, heading, text, a.textOptions()) }
	err = stage.Tell(demo.Audience{
		Narrate: narrate,
		Run: func(args ...string) int {
			_, _ = fmt.Fprintf(a.Stdout, "$ azdrift %s\n", strings.Join(args, " "))
			host.Args = append(args, "--log-level", "warn")
			code := Main(ctx, host)
			_, _ = fmt.Fprintln(a.Stdout)
			return code
		},
	})
	if err == nil {
		narrate("Your turn", "In one of your own Terraform directories: terraform state pull | azdrift scan . --state -")
	}
	return err
}
