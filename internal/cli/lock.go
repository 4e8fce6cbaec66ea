package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/history"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		flags  lockFlags
		dryRun bool
	)
	cmd := &cobra.Command{
		GroupID: groupGuard,
		Use:     "lock ADDRESS [DIR]",
		Short:   "Set a CanNotDelete lock that stays until unlock",
		Long: `Lock sets a CanNotDelete lock on one resource, whatever the lock mode. No pass
releases it: it stays until azdrift unlock.

ADDRESS is a Terraform address, or an Azure resource id, which needs no state.
The lock for a container or the like goes on the resource that contains it.
Sources are chosen as for explain.`,
		Example: `  azdrift lock azurerm_storage_account.data infra/prod
  azdrift lock /subscriptions/.../storageAccounts/stdata --dry-run`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.findTarget(cmd.Context(), &flags, args)
			if err != nil {
				return err
			}
			plan, err := t.guard().PlanLock(cmd.Context(), t.Resource, a.Now())
			if err != nil {
				return fmt.Errorf("%s was not locked: %w", t.carrier(), err)
			}
			switch {
			case plan.Present:
				return a.say(t.carrier() + " is already locked, with " + plan.Name + ".")
			case dryRun:
				return a.say("Would lock "+t.carrier()+" with "+plan.Name+". Nothing was changed.", guard.Caveats(t.Resource))
			}
			seen, err := plan.Apply(cmd.Context())
			if err != nil {
				return fmt.Errorf("%s was not locked: %w", t.carrier(), err)
			}
			defer a.recordLocks(cmd.Context(), t, history.Locked, "set by hand", plan.Name)
			done := "Locked " + t.carrier() + " with " + plan.Name + "."
			if !seen {
				done += " Azure does not show it yet, and can take a few minutes to enforce it."
			}
			return a.say(done, guard.Caveats(t.Resource), "To remove it: "+t.guard().UnlockCommand(guard.Carrier(t.Resource)))
		},
	}
	flags.define(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be done, and change nothing")
	return cmd
})
