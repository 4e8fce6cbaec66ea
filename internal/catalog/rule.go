package catalog

import "slices"

// Outcome is what a difference does to the plan.
type Outcome string

// The outcomes, spelled as in reports.
const (
	Replace   Outcome = "replace"
	Update    Outcome = "update"
	PlanError Outcome = "error"
	None      Outcome = "none"
	Unknown   Outcome = "unknown"
)

// Class is the kind of a difference.
type Class string

// The classes, spelled as in reports.
const (
	ClassCrossZonal Class = "cross-zonal"
	ClassSameFamily Class = "same-family"
	ClassKind       Class = "kind"
	ClassSKU        Class = "sku"
	ClassSetting    Class = "setting"
	ClassRenamed    Class = "renamed"
)

// Rule says what the provider plans when an attribute differs.
type Rule struct {
	Versions Span
	// When narrows the rule to some differences; nil means all.
	When    func(difference) bool
	Outcome Outcome
	// Class overrides the attribute's.
	Class Class
	// Critical marks an update that is as bad as a replace.
	Critical bool
	// Why states the rule for people, as a sentence.
	Why string
	// Effect warns of what applying the update does, or that it fails.
	Effect string
}

// Check is a condition under which the provider fails the plan.
type Check struct {
	Versions  Span
	Attribute string
	When      func(difference) bool
	Why       string
}

// Dangerous reports whether the rule's outcome is a replace, or as bad.
func (r Rule) Dangerous() bool { return r.Outcome == Replace || r.Critical }

// Weight orders rules by what there is to fear.
func (r Rule) Weight() int {
	if r.Critical && r.Outcome != Replace {
		return 2*slices.Index(outcomesByHarm, Replace) - 1
	}
	return 2 * slices.Index(outcomesByHarm, r.Outcome)
}

var outcomesByHarm = []Outcome{None, Update, PlanError, Unknown, Replace}
