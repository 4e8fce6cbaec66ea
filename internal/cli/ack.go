package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

var _ = register(func(a *app) *cobra.Command {
	var period, reason, source string
	cmd := &cobra.Command{
		GroupID: groupWatch,
		Use:     "ack ADDRESS --for DURATION --reason TEXT",
		Short:   "Silence a finding for a time",
		Long: `Ack silences one open finding until the time is up or the finding gets worse. It
stays in reports, but is not announced and does not count toward --fail-on. When
the time is up, it is announced once more. No lock changes. It works while the
daemon runs, on the same ledger.`,
		Example: `  azdrift ack azurerm_storage_account.logs --for 7d --reason "converting, see CHG-1234" -c azdrift.toml`,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			duration, err := settings.ParseDuration(period)
			if err != nil || duration == 0 {
				return usageError(cmd, errors.New(`--for needs a duration such as "12h" or "7d"`))
			}
			if reason = strings.TrimSpace(reason); reason == "" {
				return usageError(cmd, errors.New("--reason is needed, for whoever reads the report"))
			}
			until := a.Now().Add(duration).UTC()
			memory, f, err := a.openFinding(cmd.Context(), args[0], source)
			if err != nil {
				return err
			}
			if err := memory.Acknowledge(cmd.Context(), ledger.KeyOf(f), a.user(), reason, until); err != nil {
				return err
			}
			return a.say(fmt.Sprintf("Silenced %s in %s until %s, or until it gets worse.", f.Address, f.Source, history.Timestamp(until)))
		},
	}
	cmd.Flags().StringVar(&period, "for", "", "`DURATION` of the silence, such as 12h or 7d")
	cmd.Flags().StringVar(&reason, "reason", "", "`TEXT` that says why, shown in reports")
	cmd.Flags().StringVar(&source, "source", "", "`NAME` of the source, if the address is in several")
	return cmd
})
