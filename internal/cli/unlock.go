package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/inspect"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		flags  lockFlags
		dryRun bool
	)
	cmd := &cobra.Command{
		GroupID: groupGuard,
		Use:     "unlock ADDRESS [DIR]",
		Short:   "Remove azdrift's locks from a resource",
		Long: `Unlock removes this owner's locks from one resource, and no others. It is the way
to a replacement that is meant: a daemon that finds its lock gone says so, and
leaves the resource alone for a day. It need not share this command's ledger.

ADDRESS is a Terraform address, or an Azure resource id, which needs no state.
A container or the like shares the lock on the resource that contains it.
Sources are chosen as for explain.`,
		Example: `  azdrift unlock azurerm_storage_account.data -c azdrift.toml
  azdrift unlock /subscriptions/.../storageAccounts/stdata --owner platform`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.findTarget(cmd.Context(), &flags, args)
			if err != nil {
				return err
			}
			plan, err := t.guard().PlanUnlock(cmd.Context(), guard.Carrier(t.Resource), t.likelySources())
			if err != nil {
				return fmt.Errorf("%s was not unlocked: %w", t.carrier(), err)
			}
			removed, verb := plan.Ours, "Would remove "
			if !dryRun {
				verb = "Removed "
				removed, err = plan.Apply(cmd.Context())
			}
			var lines, names []string
			for _, lock := range removed {
				lines = append(lines, verb+lock.Name+" from "+t.carrier()+".")
				names = append(names, lock.Name)
			}
			if !dryRun {
				defer a.recordLocks(cmd.Context(), t, history.Unlocked, "removed by hand", names...)
			}
			switch {
			case len(plan.Ours) == 0 && plan.Unlisted == nil:
				lines = append(lines, fmt.Sprintf("%s has no lock of the owner %q.", t.carrier(), t.settings.Locks.Owner))
			case err == nil && len(removed) > 0 && !dryRun:
				lines = append(lines, "Azure can go on refusing a delete for a few minutes. A daemon that had seen the lock leaves the resource alone for a day, unless it was an orphan.")
			}
			for _, lock := range plan.Others {
				lines = append(lines, inspect.StillLocked(t.guard(), lock, guard.Carrier(t.Resource)))
			}
			if err == nil && plan.Unlisted != nil {
				err = fmt.Errorf("locks were looked for only by name, so some may remain: %w", plan.Unlisted)
			}
			return cmp.Or(err, a.say(lines...))
		},
	}
	flags.define(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be done, and change nothing")
	return cmd
})

// likelySources names the sources whose automatic locks are worth asking for by name.
func (t *target) likelySources() []string {
	const most = 10
	if t.Resource.Source != "" {
		return []string{t.Resource.Source}
	}
	var names []string
	for _, source := range t.settings.Sources[:min(most, len(t.settings.Sources))] {
		names = append(names, source.Name)
	}
	return names
}
