package catalog

import (
	"slices"
	"strings"
)

// Omission is what the provider makes of an attribute that is not set.
type Omission int

const (
	// Defaulted attributes take their default, which may be empty.
	Defaulted Omission = iota
	// Required attributes must be set.
	Required
	// Computed attributes (Optional and Computed) take whatever is live.
	Computed
)

// Attribute is one entry of a type's table. Two may share a name if their
// versions don't overlap.
type Attribute struct {
	// Name is the path in state and configuration.
	Name     string
	Versions Span
	// ARM lists the ARM paths that the value comes from.
	ARM []string
	// Read turns ARM properties into the provider's spelling. Without it the
	// value is the first path's.
	Read func(properties Values) string
	// Parts are the paths in state and configuration that Join makes the value
	// of, where it is not simply the one at Name.
	Parts []string
	Join  func(parts Values) string
	// Sticky means that the provider keeps the state's value if Azure reports none.
	Sticky bool
	// MarksBlock means that the value is empty only if its block is absent.
	MarksBlock bool
	// Absent is the live value when Azure reports none.
	Absent  string
	Omitted Omission
	Default string
	// Known lists the values that the rules were written for, if they are a
	// closed set. Any other gives an unknown outcome.
	Known []string
	// Canonical maps the spellings of one value to one.
	Canonical func(string) string
	// Identity marks what names the resource rather than describes it.
	Identity bool
	// List marks an attribute that is written as a list.
	List  bool
	Class Class
	// Rules are tried in order, and the first that applies decides.
	Rules []Rule
	// Placeholder is a value with which, on either side, the provider plans no change.
	Placeholder string
	// Indispensable means that the configuration must keep it even when Azure has lost it.
	Indispensable bool
	// Verbatim means that the provider takes over even the letter case that Azure reports.
	Verbatim bool

	// The rest is measured. CaseCounts and UnknownReplaces say that a change of letter case
	// alone, or a value that is not known until apply, forces a replace.
	CaseCounts, UnknownReplaces bool
	// Measured means that all of the attribute is.
	Measured  bool
	Sensitive bool
	// MustBeSet means that the schema requires it, if its block is there.
	MustBeSet bool
	// Opaque means that only a fingerprint of the value is kept.
	Opaque bool
	// Rewritten means that state holds something other than what is written.
	Rewritten bool
	// InComputedBlock means that it follows state if the block around it is left out.
	InComputedBlock bool
	concealed       bool
	differs         func(live, wanted string) bool
}

// InAzure reports whether the attribute is read from an ARM body.
func (a *Attribute) InAzure() bool { return a.Read != nil || len(a.ARM) > 0 }

// Live reads the attribute from an ARM body.
func (a *Attribute) Live(properties Values) string {
	var value string
	if a.Read != nil {
		value = a.Read(properties)
	} else if len(a.ARM) > 0 {
		value = properties[a.ARM[0]]
	}
	if value == "" {
		value = a.Absent
	}
	return a.Spell(value)
}

// Stored reads the attribute from an object in state.
func (a *Attribute) Stored(values Values) string {
	value := values[a.Name]
	if a.Join != nil {
		value = a.Join(values)
	}
	if value == "" && a.Omitted == Defaulted && !a.Measured {
		value = a.Default
	}
	return a.Spell(value)
}

// Spell returns a value in the provider's own spelling.
func (a *Attribute) Spell(value string) string {
	if a.Canonical != nil {
		value = a.Canonical(value)
	}
	for _, known := range a.Known {
		if strings.EqualFold(known, value) {
			return known
		}
	}
	return value
}

// Differs reports whether two values call for a rule. So does the lack of a value
// without which there is no verdict.
func (a *Attribute) Differs(live, wanted string) bool {
	switch {
	case a.Measured:
		return a.differs(live, wanted)
	case a.Identity && live == "" && a.InAzure(), a.suppressed(live, wanted):
		return false
	case a.Omitted == Required && (live == "" || wanted == ""):
		return true
	}
	return live != wanted && (a.CaseCounts || !same(live, wanted))
}

// OnlyIgnorable reports whether no configuration can say a live value, so that it must be ignored.
func (a *Attribute) OnlyIgnorable(live string) bool { return a.Indispensable && oneOf(live, "", "0") }

func (a *Attribute) suppressed(live, wanted string) bool {
	return a.Placeholder != "" && (live == a.Placeholder || wanted == a.Placeholder)
}

func (a *Attribute) recognises(value string) bool {
	return a.Known == nil || slices.Contains(a.Known, value)
}
