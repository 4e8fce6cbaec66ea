package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/fix"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		flags sources.Flags
		write bool
	)
	cmd := &cobra.Command{
		GroupID: groupLook,
		Use:     "fix [DIR] [ADDRESS...]",
		Short:   "Print, or write, the edit that makes the code match Azure",
		Long: `Fix prints the edit that makes the configuration say what is in Azure, as a
unified diff, and applies it with --write. It edits where the value is set, and
only if nothing else changes with it; otherwise it says why not. It never runs
Terraform, and never touches state or Azure. It prints no value but those that
change: if an edited line holds another, it names the edits without a diff.

Sources are chosen as for scan; with none, the current directory is used. Each
ADDRESS is a Terraform address or an Azure resource id; with none, all are fixed.

Exit codes: 0 the edits, if any, fix everything; 2 something is left to do by
hand; 1 bad usage, or something could not be checked, printed or written.`,
		Example: `  azdrift fix infra/prod --var-file infra/prod/prod.tfvars
  azdrift fix azurerm_storage_account.data --write
  terraform state pull | azdrift fix . --state - | git apply --unidiff-zero`,
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, names, err := splitFixArguments(args)
			if err != nil {
				return usageError(cmd, err)
			}
			file, err := a.loadSettings()
			if err != nil {
				return err
			}
			flags.Dir = dir
			scanner, problems, err := a.scanner(cmd.Context(), file, flags.OrHere(file))
			if err != nil {
				return err
			}
			plan, errs, err := fix.FromScan(cmd.Context(), *scanner, names, file.Sources)
			problems = append(problems, errs...)
			a.printErrors(problems...)
			if err != nil {
				return err
			}
			if len(plan.Unmatched) > 0 {
				return notWatched(plan.Unmatched[0])
			}
			return a.deliverFix(plan, write, len(problems) == 0)
		},
	}
	defineSourceFlags(cmd, &flags)
	cmd.Flags().BoolVar(&write, "write", false, "apply the edits to the files")
	return cmd
})

var addressOrID = regexp.MustCompile(`^(module\.|az(urerm|api)_\w+\.|(?i)/subscriptions/)`)

// splitFixArguments takes the directory before the addresses or, as explain does, after.
func splitFixArguments(args []string) (dir string, names []string, err error) {
	for _, arg := range args {
		info, err := os.Stat(arg)
		switch {
		case addressOrID.MatchString(arg) && (err != nil || !info.IsDir()):
			names = append(names, arg)
		case dir == "":
			dir = arg
		default:
			return "", nil, fmt.Errorf("fix takes one directory, and neither %s nor %s is an address or id", dir, arg)
		}
	}
	return dir, names, nil
}

// deliverFix keeps stdout for the diff alone, so that it can be piped.
func (a *app) deliverFix(plan *fix.Result, write, complete bool) error {
	diff, err := plan.Diff()
	withheld, isWithheld := errors.AsType[*fix.WithheldError](err)
	if err != nil && !isWithheld {
		return err
	}
	if err := a.printDiff(diff.Text); err != nil {
		return fmt.Errorf("writing the diff: %w", err)
	}
	a.tell(plan.Lines()...)
	switch {
	case len(plan.Edits) == 0 && !complete:
		a.tell("INCOMPLETE: no edit was found in what could be checked.")
	case len(plan.Edits) == 0:
		a.tell("Nothing to edit.")
	case write:
		written, err := plan.Write()
		if len(written) > 0 {
			a.tell("Wrote " + strings.Join(written, ", ") + ".")
		}
		if err != nil {
			return err
		}
		a.tell("Read the plan before you apply.")
	case isWithheld:
		a.tell("The diff is withheld: " + withheld.Reason + ".")
		if plan.Commit != "" {
			a.tell("Nothing was written: make the edits marked EDIT in your own clone.")
		} else {
			a.tell("Nothing was written: --write makes the edits marked EDIT.")
		}
		complete = false
	default:
		a.tell(diff.HowToApply()...)
	}
	if len(plan.Left) > 0 {
		a.tell("What is marked LEFT needs a person.")
		return exitFindings
	}
	return exitUnless(complete, nil)
}

// printDiff is exact for a file or a pipe, and safe for a terminal.
func (a *app) printDiff(diff string) error {
	if a.textOptions() != (report.Options{}) && diff != "" {
		return a.say(strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(strings.TrimRight(diff, "\r\n")), "\n")...)
	}
	_, err := io.WriteString(a.Stdout, diff)
	return err
}
