package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
)

// runFlags are those of the run command, and its argument.
type runFlags struct {
	sources sourceFlags
	output  outputFlags
	dir     string
	once    bool
}

var _ = register(func(a *app) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:               "run [DIR]",
		Short:             "Watch on a schedule, remember, and tell people once",
		Args:              arguments(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.dir = optional(args)
			if !f.once {
				return errors.New("run needs --once")
			}
			return a.runOnce(cmd.Context(), &f)
		},
	}
	f.sources.define(cmd)
	f.output.define(cmd, failNever)
	cmd.Flags().BoolVar(&f.once, "once", false, "make one pass, print its report and exit")
	return cmd
})

func (a *app) runOnce(ctx context.Context, f *runFlags) error {
	s, err := a.loadSettings()
	if err != nil {
		return err
	}
	if err := f.sources.apply(s, f.dir); err != nil {
		return err
	}
	runner, err := a.runner(s, nil)
	if err != nil {
		return err
	}
	return a.deliver(runner.Run(ctx).Report, &f.output)
}
