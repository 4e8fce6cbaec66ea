package cli

import (
	"errors"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/ledger"
)

var _ = register(func(a *app) *cobra.Command {
	var source string
	cmd := &cobra.Command{
		GroupID: groupWatch,
		Use:     "resolve ADDRESS",
		Short:   "Close a finding that azdrift cannot confirm by itself",
		Long: `Resolve closes an unconfirmed finding: a replace that azdrift saw, and that a
refresh has since hidden from state. Run it once terraform plan is clean.`,
		Example: `  azdrift resolve azurerm_storage_account.data -c azdrift.toml --source prod`,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			memory, f, err := a.openFinding(cmd.Context(), args[0], source)
			if err != nil {
				return err
			}
			if err := memory.Resolve(cmd.Context(), ledger.KeyOf(f), a.user()); errors.Is(err, ledger.ErrConfirmed) {
				return hint.With(
					fmt.Errorf("the last pass saw the finding for %s itself, so it would come straight back", args[0]),
					"follow its steps and wait for a pass, or silence it: "+a.ackCommand(f),
				)
			} else if err != nil {
				return err
			}
			return a.say("Resolved " + f.Address + " in " + f.Source + ".")
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "`NAME` of the source, if the address is in several")
	return cmd
})

// ackCommand returns a command that silences a finding, with this one's settings file.
func (a *app) ackCommand(f *compare.Finding) string {
	words := []string{"azdrift", "ack", "--source", f.Source, f.Address, "--for", "24h", "--reason", "being fixed"}
	if a.configPath != "" {
		words = append(words, "-c", a.configPath)
	}
	return shellescape.QuoteCommand(words)
}
