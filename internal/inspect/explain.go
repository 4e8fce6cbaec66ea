// Package inspect answers questions about single resources, from a scan.
package inspect

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/environ"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
)

// Explain explains each resource with this address or id, and returns the errors
// that could hide one or leave its explanation incomplete.
func Explain(ctx context.Context, s *pass.Scanner, name string) ([]compare.Explanation, []report.Error) {
	var (
		mutex        sync.Mutex
		explanations []compare.Explanation
	)
	scan := s.Inspect(ctx, pass.Visitor{Visit: func(r pass.Reading) {
		found := compare.Explain(*r.Input, func(address, id string) bool { return address == name || compare.Key(id) == compare.Key(name) })
		if len(found) == 0 && r.Input.Config != nil {
			found = explainNew(ctx, r.Input, r.Inventory, subscriptionsOf(r.Input.State, s.Environ), name)
		}
		for _, x := range found {
			if x.Finding != nil {
				x.Finding.Commit = r.Unit.Commit
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		explanations = append(explanations, found...)
	}})
	slices.SortStableFunc(explanations, func(a, b compare.Explanation) int { return strings.Compare(a.Resource.Source, b.Resource.Source) })
	errs := scan.InputErrors()
	for _, x := range explanations {
		if f := x.Finding; f != nil {
			*f = pass.WithProtection(*f, scan.Protections(ctx, []compare.Finding{*f})[ledger.KeyOf(f)])
		}
		if !x.Resource.Checked {
			errs = append(errs, report.Error{Source: x.Resource.Source, Message: x.Resource.Address + " is unchecked: " + x.Resource.Reason})
		}
	}
	return explanations, errs
}

// explainNew explains an instance that is configured but not in state.
func explainNew(ctx context.Context, input *compare.Source, inventory *azure.Inventory, subscriptions []string, address string) []compare.Explanation {
	refs, declared := compare.NewRefs(input.Config, subscriptions)[address]
	if !declared {
		return nil
	}
	x := compare.Explanation{Attributes: []compare.Attribute{}, Reconciliation: []compare.Stage{}}
	x.Resource = compare.Resource{
		Source: input.Name, Address: address, Checked: len(refs) > 0, Outcome: compare.Create, Basis: compare.BasisConfig,
		Reason: "It is configured, but neither in state nor in Azure. The next apply creates it.",
	}
	if len(refs) == 0 {
		x.Resource.Reason = "it is not in state, and its name, group or subscription ($ARM_SUBSCRIPTION_ID) is not known, so Azure was not asked"
	}
	lives := inventory.Read(ctx, refs)
	for _, ref := range refs {
		switch live := lives[compare.Key(ref.ID)]; live.Status {
		case compare.Found:
			x.Resource.Checked, x.Resource.ID, x.Resource.Type = true, ref.ID, ref.Type.Terraform()
			x.Resource.Reason = "It is configured and exists in Azure, but is missing from state, so the next apply fails on its name. Adopt it:"
			if x.Import = compare.ImportCommand(*input, address, ref.ID); x.Import == "" {
				x.Resource.Reason = "State holds this resource under another address. Link the two with a moved block: azdrift scan prints it."
			}
			return []compare.Explanation{x}
		case compare.Unchecked:
			x.Resource.Checked, x.Resource.Reason = false, live.Problem
		}
	}
	return []compare.Explanation{x}
}

// subscriptionsOf returns those that a state's provider may be pointed at.
func subscriptionsOf(instances []compare.Instance, variables []string) []string {
	found := map[string]bool{}
	for i := range instances {
		if subscription := armid.ID(instances[i].ID).Subscription(); subscription != "" {
			found[subscription] = true
		}
	}
	if subscription := environ.Get(variables, "ARM_SUBSCRIPTION_ID"); subscription != "" && len(found) == 0 {
		found[subscription] = true
	}
	return slices.Sorted(maps.Keys(found))
}
