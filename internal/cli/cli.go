// Package cli holds the flags, wiring, hints and exit codes, one file per command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/report"
)

// Host is the process that a command runs in.
type Host struct {
	Args    []string
	Environ []string
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer
	Now     func() time.Time
	// Reloads starts to listen for requests to reload the settings. It may be nil.
	Reloads func() <-chan os.Signal
	// HTTPClient, if set, is used for Azure. The demo's trusts its simulator.
	HTTPClient *http.Client
}

// exitCode is the error of a command that has already said all there is to say.
type exitCode int

const (
	exitIncomplete exitCode = 1
	exitFindings   exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// app is what the commands share.
type app struct {
	Host
	configPath string
	logLevel   choice
	logFormat  choice
}

// The headings under which help lists the commands.
const (
	groupStart = "Get started:"
	groupLook  = "Inspect and fix:"
	groupWatch = "Watch:"
	groupGate  = "Check a pull request, without Azure:"
	groupGuard = "Guard with locks:"
)

var commands []func(*app) *cobra.Command

// register adds a command; each command's file calls it once.
//
//nolint:unparam // The result lets a declaration call it.
func register(build func(*app) *cobra.Command) struct{} {
	commands = append(commands, build)
	return struct{}{}
}

// Main runs the command that the arguments name, and returns the exit code.
func Main(ctx context.Context, host Host) int {
	a := &app{Host: host}
	err := a.root().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		a.printErrors(report.ErrorOf("", err))
		return int(exitIncomplete)
	}
	return 0
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "azdrift",
		Short: "Keep Terraform from destroying stateful Azure resources",
		Long: `azdrift reads Terraform state and configuration, asks Azure what is live, and
says what the next apply would do to the resources that hold your data.

Exit codes: 0 everything was checked and nothing reaches --fail-on; 1 bad usage,
or something could not be checked or done; 2 a finding reaches --fail-on.`,
		Example: `  azdrift demo
  azdrift scan infra/prod
  terraform state pull | azdrift scan . --state -`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          knownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	root.SetArgs(append([]string{}, a.Args...)) // With nil, cobra would read the process's own.
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringVarP(&a.configPath, "config", "c", "", "settings `FILE` (default $AZDRIFT_CONFIG)")
	a.logLevel.define(root, flags, "log-level", "info", "least `LEVEL` to log", "debug", "info", "warn", "error")
	a.logFormat.define(root, flags, "log-format", "text", "`FORMAT` of the log", "text", "json")
	for _, title := range []string{groupStart, groupLook, groupWatch, groupGate, groupGuard} {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
	}
	for _, build := range commands {
		root.AddCommand(build(a))
	}
	return root
}

func knownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := fmt.Errorf("unknown command %q", args[0])
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return hint.With(err, "did you mean "+similar[0]+"?")
	}
	return usageError(cmd, err)
}
