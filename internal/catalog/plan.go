package catalog

import (
	"cmp"
	"slices"
)

// Resource is what the provider has before it when it plans.
type Resource struct {
	// Live and Wanted hold each attribute of the type, in the provider's spelling.
	Live, Wanted Values
	// Properties is the ARM body.
	Properties Values
	// Written has the attributes that are known to be in the configuration, and
	// Ignored those of which ignore_changes makes Terraform write in the live value.
	Written, Ignored map[string]bool
	// Unknown has the attributes that are known only after apply: true if they surely are.
	Unknown map[string]bool
	// Decided are differences that no table decides: those in the body of an azapi_resource.
	Decided []Diff
}

// difference is what a rule looks at.
type difference struct {
	// live and wanted are the attribute's values.
	live, wanted string
	// allLive and allWanted hold every attribute of the resource.
	allLive, allWanted Values
	properties         Values
	written            map[string]bool
}

func (r *Resource) difference(live, wanted string) difference {
	return difference{live, wanted, r.Live, r.Wanted, r.Properties, r.Written}
}

// Plan is what one release of the provider makes of a resource's attributes.
type Plan struct {
	Release Release
	// Diffs are the attributes that differ, worst first.
	Diffs []Diff
}

// Diff is an attribute that differs, and the rule that decides what follows.
type Diff struct {
	Attribute *Attribute
	Rule      Rule
}

// Class returns the kind of the difference.
func (d Diff) Class() Class { return cmp.Or(d.Rule.Class, d.Attribute.Class) }

// Rule returns the rule that gives the plan its outcome.
func (p Plan) Rule() Rule {
	if len(p.Diffs) == 0 {
		return Rule{Outcome: None}
	}
	return p.Diffs[0].Rule
}

// Plan says what a release of the provider plans for a resource.
func (t *Type) Plan(r Resource, release Release) Plan {
	p := Plan{Release: release, Diffs: r.Decided}
	for i := range t.Attributes {
		a := &t.Attributes[i]
		live, wanted := r.Live[a.Name], r.Wanted[a.Name]
		rule := Rule{Outcome: None}
		switch surely, unknown := r.Unknown[a.Name]; {
		case !a.Versions.Holds(release) || r.Ignored[a.Name] || a.suppressed(live, wanted):
		case unknown:
			rule = a.decideUnknown(surely)
		case a.Differs(live, wanted):
			rule = a.decide(r.difference(live, wanted), release)
		}
		if rule.Outcome != None {
			p.Diffs = append(p.Diffs, Diff{a, rule})
		}
	}
	for _, c := range t.Checks {
		a := t.attributeIn(release, c.Attribute)
		if a != nil && c.Versions.Holds(release) && c.When(r.difference(r.Live[a.Name], r.Wanted[a.Name])) {
			p.Diffs = slices.DeleteFunc(p.Diffs, func(d Diff) bool { return d.Attribute == a })
			p.Diffs = append(p.Diffs, Diff{a, Rule{Versions: c.Versions, Outcome: PlanError, Why: c.Why}})
		}
	}
	// An error comes before all else: nothing is applied when the plan fails.
	rank := func(d Diff) int {
		if d.Rule.Outcome == PlanError {
			return Rule{Outcome: Replace}.Weight() + 1
		}
		return d.Rule.Weight()
	}
	slices.SortStableFunc(p.Diffs, func(a, b Diff) int { return rank(b) - rank(a) })
	return p
}

func (t *Type) attributeIn(release Release, name string) *Attribute {
	for i := range t.Attributes {
		if a := &t.Attributes[i]; a.Name == name && a.Versions.Holds(release) {
			return a
		}
	}
	return nil
}

// Decide returns the rule for a change of this attribute alone, from live to wanted.
func (a *Attribute) Decide(r Resource, live, wanted string, release Release) Rule {
	if same(live, wanted) || !a.Versions.Holds(release) {
		return Rule{Outcome: None}
	}
	return a.decide(r.difference(live, wanted), release)
}

var unrecognised = Rule{Outcome: Unknown, Why: "azdrift has no rule for this value."}

func (a *Attribute) decide(d difference, release Release) Rule {
	missing := a.Omitted == Required && (d.live == "" || d.wanted == "")
	if missing || !a.recognises(d.live) || !a.recognises(d.wanted) {
		return unrecognised
	}
	if a.CaseCounts && same(d.live, d.wanted) {
		return Rule{Outcome: Replace, Why: "Even a change of letter case replaces the resource."}
	}
	if a.Sticky && !a.Measured && d.live == "" && d.allWanted[a.Name] == "" {
		return Rule{Outcome: None} // Between two passes, Azure was silent and still is.
	}
	for _, rule := range a.Rules {
		if rule.Versions.Holds(release) && (rule.When == nil || rule.When(d)) {
			return rule
		}
	}
	return unrecognised
}

func (a *Attribute) decideUnknown(surely bool) Rule {
	last := a.Rules[len(a.Rules)-1]
	switch replaces := a.ReplacesIfUnknown(); {
	case replaces && surely:
		return Rule{Outcome: Replace, Why: "A value that is not known until apply replaces the resource."}
	case replaces:
		return Rule{Outcome: Unknown, Why: "If the value is not known until apply, that replaces the resource."}
	case last.Outcome == None || !surely:
		return Rule{Outcome: None}
	}
	return Rule{Outcome: Update, Why: "A value that is not known until apply is planned as an update."}
}

// RuleFor returns the rule of the newest release that gives an attribute's difference
// some outcome. It is for a saved plan, which doesn't say which release made it.
func (t *Type) RuleFor(r Resource, name string, outcome Outcome) Rule {
	for _, release := range slices.Backward(slices.Concat([]Release{unhinted}, t.boundaries)) {
		if a := t.attributeIn(release, name); a != nil {
			if rule := a.decide(r.difference(r.Live[name], r.Wanted[name]), release); rule.Outcome == outcome {
				return rule
			}
		}
	}
	return Rule{Outcome: outcome}
}

// ReplacesIfUnknown reports whether a value that is not known until apply forces a replace.
func (a *Attribute) ReplacesIfUnknown() bool {
	return a.UnknownReplaces || len(a.Rules) == 1 && a.Rules[0].Outcome == Replace
}
