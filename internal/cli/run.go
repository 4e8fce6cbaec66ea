package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/daemon"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
)

// runFlags are those of the run command, and its argument.
type runFlags struct {
	sources          sources.Flags
	output           outputFlags
	once             bool
	listen, schedule string
	// given tells an empty flag from one that was left out.
	given func(name string) bool
}

var _ = register(func(a *app) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		GroupID: groupWatch,
		Use:     "run [DIR]",
		Short:   "Watch on a schedule, remember, and tell people once",
		Long: `Run is the daemon. It makes a pass at start and then on schedule: it scans,
remembers what it found in the ledger, and tells each notifier what is new.
With [events] it also checks what Azure's events name, as they arrive.
SIGHUP reloads the settings file, and SIGTERM stops it.

With --once it makes one such pass, prints the report and exits, for a container
job or a timer. The ledger must outlast the job, or each run warns anew. It
leaves the event queue alone.

Sources are given as for scan.`,
		Example: `  azdrift run -c azdrift.toml
  azdrift run infra/prod --schedule '@every 5m' --listen 127.0.0.1:9464
  azdrift run --once -c azdrift.toml --format json`,
		Args:              arguments(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.sources.Dir, f.given = argument(args, 0), cmd.Flags().Changed
			if err := f.check(); err != nil {
				return usageError(cmd, err)
			}
			if f.once {
				return a.runOnce(cmd.Context(), &f)
			}
			return a.runDaemon(cmd.Context(), &f)
		},
	}
	defineSourceFlags(cmd, &f.sources)
	f.output.define(cmd, failNever)
	f.output.defineStrict(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.once, "once", false, "make one pass, print its report and exit")
	flags.StringVar(&f.listen, "listen", "", "`HOST:PORT` for the status page, health and metrics; empty for none")
	flags.StringVar(&f.schedule, "schedule", "", "when to make a pass, as `SPEC`: five cron fields, or \"@every 5m\"")
	return cmd
})

func (f *runFlags) check() error {
	switch {
	case f.once && (f.given("listen") || f.given("schedule")):
		return errors.New("--listen and --schedule are for the daemon, not for --once")
	case !f.once && (f.given("format") || f.given("fail-on")):
		return errors.New("--format and --fail-on need --once: the daemon prints no report")
	case !f.once && f.given("strict"):
		return errors.New("--strict needs --once: for the daemon, alert on the metric azdrift_unverified_resources")
	}
	if err := settings.CheckListen(f.listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if _, err := settings.ParseSchedule(f.schedule); err != nil && f.given("schedule") {
		return fmt.Errorf("--schedule: %w", err)
	}
	return nil
}

// loadRunner reads the settings file, and lays the flags over it.
func (a *app) loadRunner(f *runFlags, onRequest func(method string, status int)) (*pass.Runner, error) {
	file, err := a.loadSettings()
	if err != nil {
		return nil, err
	}
	s, err := f.sources.Apply(file)
	if err != nil {
		return nil, err
	}
	if !f.once && slices.ContainsFunc(s.Sources, func(source settings.Source) bool { return source.State == "-" }) {
		return nil, hint.New("the daemon reads each state again on every pass, so it cannot take one from stdin", "give a path, or add --once")
	}
	if f.given("listen") {
		s.Listen = f.listen
	}
	if f.given("schedule") {
		s.Schedule = f.schedule
	}
	runner, err := a.runner(s, onRequest)
	if err != nil {
		return nil, err
	}
	if runner.Only = f.sources.Only; f.once {
		return runner, nil
	}
	if runner.Cache = (&pass.Cache{}); s.Events != nil {
		if runner.Queue, err = a.queue(s, runner.Azure); err != nil {
			return nil, fmt.Errorf("events: %w", err)
		}
	}
	if s.Listen != "" {
		runner.Resources = new(atomic.Pointer[report.ResourceTable])
	}
	return runner, nil
}

func (a *app) runOnce(ctx context.Context, f *runFlags) error {
	runner, err := a.loadRunner(f, nil)
	if err != nil {
		return err
	}
	return a.deliver(daemon.Once(ctx, runner).Report, &f.output)
}

func (a *app) runDaemon(ctx context.Context, f *runFlags) error {
	options := daemon.Options{
		Load:    func(onRequest func(string, int)) (*pass.Runner, error) { return a.loadRunner(f, onRequest) },
		Systemd: a.getenv("NOTIFY_SOCKET") != "", Logger: a.logger(), Now: a.Now, Version: version(),
	}
	if a.Reloads != nil {
		options.Reloads = a.Reloads()
	}
	return daemon.Run(ctx, options)
}
