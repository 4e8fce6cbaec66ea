package cli

import (
	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/inspect"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		flags  sources.Flags
		format choice
	)
	cmd := &cobra.Command{
		GroupID: groupLook,
		Use:     "explain ADDRESS [DIR]",
		Short:   "Show one resource's values, where they are set, and the steps left",
		Long: `Explain shows one resource's configured, stored and live values, where the code
sets them, the provider rule that applies, and which reconciliation steps remain.

ADDRESS is a Terraform address or an Azure resource id. Sources are chosen as for
scan; with none, the current directory is used.`,
		Example: `  azdrift explain azurerm_storage_account.data infra/prod
  azdrift explain 'module.data.azurerm_storage_account.main["logs"]' -c azdrift.toml --source prod`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := a.loadSettings()
			if err != nil {
				return err
			}
			flags.Dir = argument(args, 1)
			scanner, problems, err := a.scanner(cmd.Context(), file, flags.OrHere(file))
			if err != nil {
				return err
			}
			found, errs := inspect.Explain(cmd.Context(), scanner, args[0])
			problems = append(problems, errs...)
			a.printErrors(problems...)
			x, err := onlyIn(flags.Only, args[0], found, resourceOf)
			if err != nil {
				return err
			}
			if format.value == "json" {
				err = report.WriteJSON(a.Stdout, x)
			} else {
				err = report.WriteExplanation(a.Stdout, x, a.textOptions())
			}
			return exitUnless(len(problems) == 0, err)
		},
	}
	defineSourceFlags(cmd, &flags)
	format.defineFormat(cmd, "answer", "text", "json")
	return cmd
})
