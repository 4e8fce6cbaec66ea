// Package conversion changes a storage account's redundancy, behind a lock. Planning
// writes nothing.
package conversion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/guard"
)

// Plan is the way from a storage account's SKU to another.
type Plan struct {
	Source  string `json:"source"`
	Address string `json:"address"`
	ID      string `json:"id"`
	From    string `json:"from"`
	To      string `json:"to"`
	// Steps is empty if the account is there already, or can't get there.
	Steps []Step `json:"steps"`
	// Running means that the first step is already under way.
	Running  bool     `json:"running"`
	Blockers []string `json:"blockers"`
	// Unchecked are blockers that azdrift cannot check for.
	Unchecked []string `json:"unchecked_blockers"`
	Warnings  []string `json:"warnings"`
	// IgnoreChanges is the block to add first, unless it is known to be there.
	IgnoreChanges string `json:"ignore_changes,omitempty"`
	// Attribute is to have Value in the configuration once the change is made.
	Attribute string `json:"attribute,omitempty"`
	Value     string `json:"value,omitempty"`
	// Lock is the name of the lock that guards the change.
	Lock string `json:"lock,omitempty"`
	// Locked means that Azure shows that lock.
	Locked bool `json:"locked"`
	// unreconciled means that Azure has the SKU, and Terraform is seen to lag.
	unreconciled bool
	// configKnown means that a pass can tell when the configuration has the SKU.
	configKnown bool
	// refresh and verify are the commands for its state.
	refresh, verify string

	guard   guard.Guard
	locking *guard.Locking
}

// NewPlan reads the account and writes nothing. Of x it needs only the
// resource's id; the rest is what Terraform is known to want.
func NewPlan(ctx context.Context, g guard.Guard, x compare.Explanation, to SKU, now time.Time) (*Plan, error) {
	id := x.Resource.ID
	if t := compare.TypeOf(id); t == nil || t.ARM() != guard.StorageAccountType {
		return nil, errors.New("only a storage account can be converted")
	}
	live, err := g.Read(ctx, id, true)
	if err != nil {
		return nil, err
	}
	from, err := ParseSKU(live.Properties[guard.SKUPath])
	if err != nil || from.Family == "" {
		return nil, fmt.Errorf("azdrift knows no way from its SKU, %q", live.Properties[guard.SKUPath])
	}
	to.Family = cmp.Or(to.Family, from.Family)
	p := &Plan{
		Source: x.Resource.Source, Address: x.Resource.Address, ID: id, From: from.String(), To: to.String(),
		Steps: []Step{}, Blockers: append([]string{}, skuBlockers(from, to)...), Unchecked: []string{}, Warnings: []string{}, guard: g,
		refresh: cmp.Or(x.Refresh, "terraform apply -refresh-only"), verify: cmp.Or(x.Plan, "terraform plan"),
	}
	if len(p.Blockers) > 0 {
		return p, nil
	}
	p.Steps = stepsBetween(from, to)
	p.configKnown = guard.Replication(x).Basis == compare.BasisConfig
	if p.considerRunning(live, from); len(p.Steps) == 0 {
		if len(p.Blockers) == 0 {
			p.considerDone(ctx, x, to, now)
		}
		return p, nil
	}
	if !p.Running {
		p.considerAccount(live, from, to)
		p.considerLocks(ctx)
	}
	wanted := p.considerTerraform(x, from, to)
	if p.locking, err = g.PlanConversionLock(ctx, x.Resource, p.To, wanted, now); err != nil {
		p.block("Its locks cannot be read, so it cannot be locked: %s.", err)
		return p, nil
	}
	p.Lock, p.Locked = p.locking.Name, p.locking.Present
	return p, nil
}

func (p *Plan) block(format string, args ...any) {
	p.Blockers = append(p.Blockers, fmt.Sprintf(format, args...))
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// runningTo returns the SKU that an account is being converted to, or "". The
// body can show a conversion that the status doesn't, and only one is possible.
func runningTo(live compare.Live) string {
	sku := live.Properties[guard.SKUPath]
	if live.Conversion.Status != compare.ConversionRunning && live.Properties[guard.ConvertingPath] != "true" {
		return ""
	}
	target := live.Conversion.Target
	if live.Conversion.Status != compare.ConversionRunning || target == "" {
		from, _ := ParseSKU(sku)
		target = from.converted().String()
	}
	if strings.EqualFold(target, sku) {
		return "" // It has landed, and only its status lags.
	}
	return target
}

func (p *Plan) considerRunning(live compare.Live, from SKU) {
	target := runningTo(live)
	if target == "" {
		return
	}
	to, _ := ParseSKU(p.To)
	if next, _ := ParseSKU(target); next == from.converted() && next.zonal() == to.zonal() {
		p.Running, p.Steps = true, append(stepsBetween(from, next), stepsBetween(next, to)...)
		return
	}
	p.block("A conversion to %s is running, and cannot be cancelled. Wait until it has ended, and 72 hours more.", target)
}

func (p *Plan) considerAccount(live compare.Live, from, to SKU) {
	p.Unchecked = uncheckedBlockers(p.Steps, from, to)
	if from.zonal() != to.zonal() {
		p.Blockers = append(p.Blockers, conversionBlockers(live.Properties, from)...)
	}
	if live.Properties["properties.failoverInProgress"] == "true" {
		p.block("A failover is in progress.")
	}
	switch live.Conversion.Status {
	case compare.ConversionFailed:
		p.warn("An earlier conversion to %s failed: %s", live.Conversion.Target, live.Conversion.Reason)
	case compare.ConversionUnknown:
		p.warn("Whether a conversion is already running is not known: %s.", live.Conversion.Reason)
	}
	switch {
	case to.geo() && !from.geo():
		p.warn("Adding geo-redundancy bills a one-off transfer of all the data.")
	case from.geo() && !to.geo():
		p.warn("Dropping geo-redundancy erases the copy in the secondary region.")
	}
}

func (p *Plan) considerLocks(ctx context.Context) {
	locks, known := p.guard.ReadOnlyLocks(ctx, p.ID)
	if !known {
		p.Unchecked = append(p.Unchecked, "a ReadOnly lock")
	}
	for _, lock := range locks {
		p.block("The ReadOnly lock %s forbids the change.", lock)
	}
}

// considerDone finds what is left to do once Azure has the SKU, which is when
// an apply is most dangerous.
func (p *Plan) considerDone(ctx context.Context, x compare.Explanation, to SKU, now time.Time) {
	p.nameValue(guard.Replication(x), to)
	if f := x.Finding; f != nil && slices.ContainsFunc(f.Changes, func(c compare.Change) bool { return c.Attribute == p.Attribute }) {
		p.unreconciled = true
		p.warn("Terraform has not caught up. %s", f.Summary)
	}
	if locking, err := p.guard.PlanConversionLock(ctx, x.Resource, p.To, nil, now); err == nil && locking.Present {
		p.Lock, p.Locked = locking.Name, true
	}
}

func (p *Plan) nameValue(replication compare.Change, to SKU) {
	if p.Attribute, p.Value = replication.Attribute, to.Replication; p.Attribute == guard.AzapiSKUAttribute {
		p.Value = p.To
	}
}

// considerTerraform returns what Terraform wants of the replication type, as far
// as that would force a replace once the change is made.
func (p *Plan) considerTerraform(x compare.Explanation, from, to SKU) compare.Values {
	replication, before := guard.Replication(x), from.Replication
	p.nameValue(replication, to)
	harm := "undo the change"
	switch {
	case p.Attribute == guard.AzapiSKUAttribute:
		before, harm = p.From, "try to undo the change, or to destroy the account if replace_triggers_refs covers the SKU"
	case from.zonal() != to.zonal():
		harm = "try to destroy the account while Azure and the configuration differ (azurerm 5.4 and later may convert it instead)"
	}
	if slices.ContainsFunc(x.Attributes, func(a compare.Attribute) bool {
		return a.Attribute == catalog.AzapiExternalValues && len(a.Trail) > 1 && !a.Ignored
	}) {
		p.warn("If %s holds the SKU too, the edit that follows the change replaces the account. Take the steps of azdrift scan for it.", catalog.AzapiExternalValues)
	}
	if !replication.Ignored {
		p.IgnoreChanges = "lifecycle {\n  ignore_changes = [" + p.Attribute + "]\n}"
		if replication.Basis == compare.BasisConfig {
			p.warn("ignore_changes does not list %s, so an apply would %s.", p.Attribute, harm)
		} else {
			p.warn("The configuration is not known. Unless its ignore_changes lists %s, an apply would %s.", p.Attribute, harm)
		}
	}
	if from.zonal() == to.zonal() {
		return nil
	}
	return compare.Values{p.Attribute: before}
}
