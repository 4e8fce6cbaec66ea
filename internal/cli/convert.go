package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/internal/conversion"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/inspect"
)

var _ = register(func(a *app) *cobra.Command {
	var (
		flags   lockFlags
		format  choice
		sku     string
		options = conversion.Options{Progress: a.progress}
	)
	cmd := &cobra.Command{
		GroupID: groupGuard,
		Use:     "convert ADDRESS [DIR] --to SKU",
		Short:   "Change a storage account's redundancy, behind a lock",
		Long: `Convert plans a change of redundancy, and changes nothing without --yes. With it,
it sets a CanNotDelete lock whatever the lock mode, waits until the lock reads
back, and starts the first step. A conversion takes days or weeks and cannot be
cancelled. Running the command again is safe, and takes the next step if there is one.

ADDRESS is a Terraform address, or an Azure resource id, which needs no state.
Sources are chosen as for explain.`,
		Example: `  azdrift convert azurerm_storage_account.data infra/prod --to ZRS
  azdrift convert azurerm_storage_account.data -c azdrift.toml --to RA-GZRS --yes --wait`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if sku == "" {
				return usageError(cmd, errors.New("--to is needed, such as --to ZRS"))
			}
			to, err := conversion.ParseSKU(sku)
			if err != nil {
				return fmt.Errorf("--to: %w", err)
			}
			ctx := cmd.Context()
			t, err := a.findAccount(ctx, &flags, args)
			if err != nil {
				return err
			}
			plan, err := conversion.NewPlan(ctx, t.guard(), t.Explanation, to, a.Now())
			if err != nil {
				return fmt.Errorf("%s: %w", t.name(), err)
			}
			options.Locked = func() { a.recordLocks(ctx, t, history.Locked, "for a redundancy change to "+sku, plan.Lock) }
			options.Started = func() { a.noteConversion(ctx, t) }
			if format.value == "text" {
				if err := a.say(plan.Lines()...); err != nil {
					return err
				}
			}
			result, err := plan.Run(ctx, t.client, options)
			return cmp.Or(err, answer(a, format, result, result.Lines()))
		},
	}
	flags.define(cmd)
	cmd.Flags().StringVar(&sku, "to", "", "`SKU` to end at, such as ZRS, RA-GRS or Standard_GZRS")
	cmd.Flags().BoolVar(&options.Start, "yes", false, "lock the account and start the first step")
	cmd.Flags().BoolVar(&options.Wait, "wait", false, "follow the step that is running until it ends")
	format.defineFormat(cmd, "answer", "text", "json")
	return cmd
})

// findAccount adds to an id what the sources know of it, if there are any.
func (a *app) findAccount(ctx context.Context, flags *lockFlags, args []string) (*target, error) {
	t, err := a.findTarget(ctx, flags, args)
	if err != nil || !isResourceID(args[0]) || flags.SelectsNothing(t.settings) {
		return t, err
	}
	scanner, _, err := a.scanner(ctx, t.settings, flags.Flags)
	if err != nil {
		return nil, err
	}
	if found, _ := inspect.Explain(ctx, scanner, args[0]); len(found) == 1 { // Otherwise the plan says that the configuration is not known.
		t.Explanation = found[0]
	}
	return t, nil
}
