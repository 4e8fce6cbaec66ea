package compare

import (
	"cmp"
	"slices"
	"strings"
)

// What stands in a [Change] for a value that a plan doesn't have or azdrift doesn't print.
const (
	pendingValue   = "(known after apply)"
	unwatchedValue = "(not shown)"
)

func topLevel(path string) string {
	top, _, _ := strings.Cut(path, ".")
	return top
}

// planned is one attribute that a plan changes.
type planned struct {
	Change
	cause Cause
	// both means that the configuration has changed as well as Azure.
	both  bool
	class Class
	rule  rule
}

// addDifferences lists the attributes that force a replace and the watched ones
// that change, and returns the causes of those that decide the outcome.
func (f *Finding) addDifferences(c *PlanChange, parent *PlanChange) (causes []Cause) {
	differences := c.differences()
	slices.SortStableFunc(differences, func(a, b planned) int {
		return cmp.Or(
			weight(b.Outcome, b.rule.critical)-weight(a.Outcome, a.rule.critical),
			slices.Index(causesByWeight, a.cause)-slices.Index(causesByWeight, b.cause),
		)
	})
	for _, d := range differences {
		f.Changes = append(f.Changes, d.Change)
		if d.Outcome != f.Outcome {
			continue
		}
		if causes = append(causes, d.cause); len(causes) == 1 {
			f.Class = d.class
		}
		f.note("%s", d.explanation(parent))
		if d.Outcome == Update {
			f.note("%s", d.rule.effect)
		}
		if d.rule.critical {
			f.Severity = Critical
		}
	}
	return causes
}

var causesByWeight = []Cause{CauseDrift, CauseEdit, CauseDependency}

func (d *planned) explanation(parent *PlanChange) string {
	switch {
	case d.cause == CauseDependency && parent != nil:
		return "Cause: it belongs to " + parent.label() + ", which this plan destroys."
	case d.cause == CauseDependency:
		return "Cause: " + d.Attribute + " comes from something that is not known until the apply."
	case d.both:
		return "Cause: " + d.Attribute + " was changed outside Terraform, and the configuration asks for yet another value."
	case d.cause == CauseDrift:
		return "Cause: " + d.Attribute + " was changed outside Terraform, and the configuration still has the old value."
	}
	return "Cause: an edit to " + d.Attribute + " in the code, unless an earlier refresh recorded an outside change in state."
}

func (c *PlanChange) differences() []planned {
	var differences []planned
	if t := registry.types[c.Type]; t != nil {
		differences = c.watchedDifferences(t)
	}
	for _, path := range c.Forcing {
		if !slices.ContainsFunc(differences, func(d planned) bool { return d.Outcome == Replace && within(d.Attribute, path) }) {
			differences = append(differences, c.unwatchedDifference(path))
		}
	}
	return differences
}

// within reports whether path is outer, or lies inside it.
func within(path, outer string) bool { return strings.HasPrefix(path+".", outer+".") }

func (c *PlanChange) watchedDifferences(t *Type) []planned {
	sides := difference{allLive: Values{}, allWanted: Values{}}
	for i := range t.attributes {
		row := &t.attributes[i]
		sides.allLive[row.name], sides.allWanted[row.name] = row.spell(c.Before.Values[row.name]), row.spell(c.After.Values[row.name])
	}
	var differences []planned
	for i := range t.attributes {
		row := &t.attributes[i]
		d := planned{class: row.class, Change: Change{
			Attribute: row.name, Basis: BasisPlan, Outcome: Update,
			State: row.spell(c.stored().Values[row.name]), Live: sides.allLive[row.name], Config: sides.allWanted[row.name],
		}}
		// The provider names a block for any change in it, and otherwise the attribute.
		if slices.ContainsFunc(c.Forcing, func(path string) bool { return within(row.name, path) }) {
			d.Outcome = Replace
		}
		pending := d.Config == "" && c.After.awaits(row.name)
		listed := slices.ContainsFunc(differences, func(other planned) bool { return other.Attribute == row.name })
		if listed || pending && !slices.Contains(c.Forcing, row.name) || !pending && alike(d.Config, d.Live) {
			continue
		}
		d.findCause(pending, !alike(d.State, d.Live), !alike(d.State, d.Config))
		if pending {
			d.Config = pendingValue
		} else {
			d.rule = t.ruleFor(sides.about(row.name), row.name, d.Outcome)
			d.class = cmp.Or(d.rule.class, d.class)
		}
		if c.hides(row.name) {
			d.State, d.Live, d.Config = hiddenValue, hiddenValue, hiddenValue
		}
		differences = append(differences, d)
	}
	return differences
}

// alike is equality for a provider that doesn't tell null from a zero value.
func alike(a, b string) bool { return same(a, b) || oneOf(a, "", no, "0") && oneOf(b, "", no, "0") }

// ruleFor returns the rule of the newest release that plans a difference the way
// the plan does. The plan doesn't say which release made it.
func (t *Type) ruleFor(d difference, name string, outcome Outcome) rule {
	for _, r := range slices.Backward(slices.Concat([]release{unhinted}, t.boundaries)) {
		for i := range t.attributes {
			if row := &t.attributes[i]; row.name == name && row.versions.holds(r) {
				if decided := row.decide(d, r); decided.outcome == outcome {
					return decided
				}
			}
		}
	}
	return rule{}
}

func (c *PlanChange) unwatchedDifference(path string) planned {
	d := planned{class: ClassSetting, Change: Change{
		Attribute: path, Basis: BasisPlan, Outcome: Replace, State: unwatchedValue, Live: unwatchedValue, Config: unwatchedValue,
	}}
	steps := strings.SplitN(path, ".", 3)
	digested := strings.Join(steps[:min(2, len(steps))], ".")
	stored, before, after := c.stored().Digests[digested], c.Before.Digests[digested], c.After.Digests[digested]
	pending := after == 0 && c.After.awaits(path)
	d.findCause(pending, stored != before, stored != after)
	if path == nameAttribute || path == groupAttribute {
		d.class = ClassRenamed
	}
	switch {
	case c.hides(path):
		d.State, d.Live, d.Config = hiddenValue, hiddenValue, hiddenValue
	case path == nameAttribute:
		d.State, d.Live, d.Config = c.stored().Values[path], c.Before.Values[path], c.After.Values[path]
	}
	if pending {
		d.Config = pendingValue
	}
	return d
}

func (d *planned) findCause(pending, drifted, edited bool) {
	switch {
	case pending:
		d.cause = CauseDependency
	case drifted:
		d.cause, d.both = CauseDrift, edited
	default:
		d.cause = CauseEdit
	}
}
