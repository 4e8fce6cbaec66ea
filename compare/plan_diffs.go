package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/remedy"
)

// diffs returns the watched attributes that change, and any other that forces a replace.
func (pc *PlanChange) diffs(t *catalog.Type) []diff {
	var diffs []diff
	if t.Watched() {
		diffs = pc.watchedDiffs(t)
	}
	for _, path := range pc.Forcing {
		if !slices.ContainsFunc(diffs, func(d diff) bool { return d.Outcome == Replace && catalog.Within(d.Attribute, path) }) {
			diffs = append(diffs, pc.unwatchedDiff(path))
		}
	}
	slices.SortStableFunc(diffs, func(a, b diff) int { return cmp.Or(b.rule.Weight()-a.rule.Weight(), cmp.Compare(a.kind, b.kind)) })
	return diffs
}

func (pc *PlanChange) watchedDiffs(t *catalog.Type) (diffs []diff) {
	sides := catalog.Resource{Live: Values{}, Wanted: Values{}}
	for i := range t.Attributes {
		a := &t.Attributes[i]
		sides.Live[a.Name], sides.Wanted[a.Name] = a.Spell(pc.Before.Values[a.Name]), a.Spell(pc.After.Values[a.Name])
	}
	for i := range t.Attributes {
		a := &t.Attributes[i]
		if a.Measured {
			continue // The plan itself says whether it forces a replace.
		}
		d := diff{identity: a.Identity, Change: Change{
			Attribute: a.Name, Outcome: Update, State: a.Spell(pc.stored().Values[a.Name]), Live: sides.Live[a.Name], Config: sides.Wanted[a.Name],
		}}
		// The provider names a block for any change in it, and otherwise the attribute.
		if slices.ContainsFunc(pc.Forcing, func(path string) bool { return catalog.Within(a.Name, path) }) {
			d.Outcome = Replace
		}
		unknown := d.Config == "" && pc.After.unknown(a.Name)
		if path, inBody := strings.CutPrefix(a.Name, bodyPrefix); inBody && t.Base != nil {
			if d, changes := pc.bodyDiff(t, a, d, path); changes {
				diffs = append(diffs, d)
			}
			continue
		}
		if t.Attribute(a.Name) != a || unknown && !slices.Contains(pc.Forcing, a.Name) || !unknown && alike(d.Config, d.Live) {
			continue
		}
		if d.rule = (catalog.Rule{Outcome: catalog.Outcome(d.Outcome)}); !unknown {
			d.rule = t.RuleFor(sides, a.Name, d.rule.Outcome)
		}
		d.class, d.edit.List = Class(cmp.Or(d.rule.Class, a.Class)), a.List
		diffs = append(diffs, pc.complete(d, unknown, !alike(d.State, d.Live), !alike(d.State, d.Config)))
	}
	return diffs
}

// bodyDiff is for a watched path in the body of an azapi_resource. A member that either side
// leaves out is as Azure has it.
func (pc *PlanChange) bodyDiff(t *catalog.Type, a *catalog.Attribute, d diff, path string) (_ diff, changes bool) {
	// The plan shows what ignore_body_changes covers, although the apply leaves it alone.
	ignored := slices.ContainsFunc(catalog.Items(pc.After.Values[azapi.IgnoreBodyChanges]), func(entry string) bool { return catalog.Within(path, entry) })
	if d.Config == "" || d.Live == "" || same(d.Config, d.Live) || ignored {
		return d, false
	}
	d.rule = a.Decide(catalog.Resource{}, d.Live, d.Config, 0)
	d.rule.Critical = t.Converts(a.Name) && catalog.StartsConversion(d.Live, d.Config)
	if d.Outcome == Replace && azapi.Reads(catalog.Items(pc.After.Values[azapi.Refs]), path) {
		d.rule = catalog.Rule{Outcome: catalog.Replace, Class: d.rule.Class}
	} else {
		d.Outcome = Update
	}
	d.class = Class(cmp.Or(d.rule.Class, a.Class))
	if d = pc.complete(d, false, !same(d.State, d.Live), !same(d.State, d.Config)); pc.After.Values[azapi.ExternalValues+".#"] != "" {
		d.edit.Trigger = azapi.ExternalValues
	}
	return d, true
}

// alike is equality for a provider that doesn't tell null from a zero value.
func alike(a, b string) bool {
	return same(a, b) || oneOf(a, "", "false", "0") && oneOf(b, "", "false", "0")
}

func (pc *PlanChange) unwatchedDiff(path string) diff {
	d := diff{class: ClassSetting, rule: catalog.Rule{Outcome: catalog.Replace}, Change: Change{
		Attribute: path, Outcome: Replace, State: unwatchedValue, Live: unwatchedValue, Config: unwatchedValue,
	}}
	if d.identity = path == catalog.Name || path == catalog.GroupName; d.identity {
		d.class = ClassRenamed
	}
	if d.edit.Withheld = path != catalog.Name; !d.edit.Withheld {
		d.State, d.Live, d.Config = pc.stored().Values[path], pc.Before.Values[path], pc.After.Values[path]
	}
	steps := strings.SplitN(path, ".", 3)
	digested := strings.Join(steps[:min(2, len(steps))], ".")
	stored, before, after := pc.stored().Digests[digested], pc.Before.Digests[digested], pc.After.Digests[digested]
	if d = pc.complete(d, after == 0 && pc.After.unknown(path), stored != before, stored != after); path == azapi.ExternalValues && d.kind != dependency {
		d.class, d.edit = ClassLifecycle, remedy.Edit{Attribute: path, Trigger: path, Agrees: true}
	}
	return d
}

// complete says where a change comes from, and withholds what is sensitive.
func (pc *PlanChange) complete(d diff, unknown, changedInAzure, changedInConfig bool) diff {
	hidden := pc.hides(d.Attribute)
	if d.Basis, d.kind = BasisPlan, edited; hidden {
		d.State, d.Live, d.Config = hiddenValue, hiddenValue, hiddenValue
	}
	switch {
	case unknown:
		d.kind, d.Config = dependency, unknownValue
	case changedInAzure:
		d.kind, d.both = drifted, changedInConfig
	}
	d.edit = remedy.Edit{
		Attribute: d.Attribute, Live: d.Live, List: d.edit.List, Withheld: d.edit.Withheld || hidden, FromAzure: true,
		Agrees: unknown, Ahead: d.kind == edited && d.Outcome == Replace,
	}
	return d
}
