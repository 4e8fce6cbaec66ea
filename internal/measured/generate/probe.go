package main

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/measured"
)

// probe is one change of one argument, and the provider's answer.
type probe struct {
	*argument
	change   measured.Change
	from, to cty.Value
	// siblings hold their values on both sides.
	siblings assignment
	outcome  outcome
	// askedAlone means that no other argument changed in the request.
	askedAlone bool
}

func (p *probe) is(from, to cty.Value) bool { return p.from.RawEquals(from) && p.to.RawEquals(to) }

type outcome int

const (
	// unanswered is a probe that the provider refused, or crashed on.
	unanswered outcome = iota
	ignored
	updated
	replaced
)

// A list of allowed values is tried in a ring of up to ringSize. If that shows
// a rule, every pair is tried, of up to pairsSize.
const ringSize, pairsSize = 8, 14

// addProbes lists a change, once for each set of siblings.
func (a *argument) addProbes(change measured.Change, from, to cty.Value) {
	// No configuration leaves such a text empty, and the provider may crash if one does.
	if a.Required && a.checked && a.Kind == measured.String && (change == measured.Dropped || change == measured.Added && a.parent.block != nil) {
		return
	}
	among := a.among
	if change&measured.Added != 0 && a.addedAmong != nil {
		among = []assignment{a.addedAmong}
	} else if among == nil {
		among = []assignment{nil}
	}
	if listed, _ := partition(a.probes, func(p *probe) bool { return p.is(from, to) }); len(listed) > 0 {
		for _, p := range listed {
			p.change |= change
		}
		return
	}
	for _, siblings := range among {
		a.probes = append(a.probes, &probe{argument: a, change: change, from: from, to: to, siblings: siblings})
	}
}

func (a *argument) listBlockProbes() {
	one, two := a.values[0], a.values[1]
	added, dropped := measured.Added, measured.Dropped
	if a.block.MaxItems == 1 {
		added, dropped = added|measured.Raised, dropped|measured.Lowered
	}
	a.addProbes(measured.MadeUnknown, one, cty.UnknownVal(a.typ))
	a.addProbes(added, cty.Zero, one)
	if a.Optional {
		a.addProbes(dropped, one, cty.Zero)
	}
	if a.block.MaxItems != 1 {
		a.addProbes(measured.Raised, one, two)
		a.addProbes(measured.Lowered, two, one)
	}
}

// listProbes starts with the changes that show how a value is stored, and the default.
func (a *argument) listProbes() {
	first, second := a.values[0], a.values[1]
	none := cty.NullVal(a.typ)
	if a.Kind == measured.Number {
		none = cty.Zero // As the provider stores it.
	}
	a.addProbes(measured.Added, none, first)
	a.addProbes(measured.Dropped, first, a.dropped())
	if a.Optional { // The first value may be the default.
		a.addProbes(measured.Dropped, second, a.dropped())
	}
	a.addProbes(measured.MadeUnknown, first, cty.UnknownVal(a.typ))

	if a.Kind == measured.Bool || a.Kind == measured.Number {
		if a.Kind == measured.Bool {
			a.addProbes(measured.MadeUnknown, cty.False, cty.UnknownVal(a.typ))
		} else {
			a.addProbes(measured.Added, none, second)
		}
		if a.Kind == measured.Bool || first.GreaterThan(second).True() {
			first, second = second, first
		}
		a.addProbes(measured.Raised, first, second)
		a.addProbes(measured.Lowered, second, first)
		return
	}

	a.addProbes(measured.Edited, second, first)
	// State can hold a spelling that the configuration may not.
	if recased := recase(first); !recased.RawEquals(first) && a.listed {
		a.addProbes(measured.Recased, recased, first)
	} else if !recased.RawEquals(first) {
		a.addProbes(measured.Recased, first, recased)
	}
	if a.typ.IsCollectionType() {
		both := collect(a.typ, slices.Concat(first.AsValueSlice(), second.AsValueSlice())...)
		a.addProbes(measured.Edited, first, both)
		a.addProbes(measured.Edited, both, first)
	} else if a.pairable() && a.among != nil {
		a.listEveryPair()
	} else if all := len(a.values); a.listed || all > 2 {
		size := min(all, ringSize)
		for i := range size {
			a.addProbes(measured.Edited, a.values[i*all/size], a.values[(i+1)%size*all/size])
		}
	}
}

// listEveryPair adds each change of an allowed value.
func (a *argument) listEveryPair() {
	for _, from := range a.values {
		a.addProbes(measured.Added, cty.NullVal(a.typ), from)
		a.addProbes(measured.Dropped, from, a.dropped())
		a.addProbes(measured.MadeUnknown, from, cty.UnknownVal(a.typ))
		for _, to := range a.values {
			if !from.RawEquals(to) {
				a.addProbes(measured.Edited, from, to)
			}
		}
	}
}

// dropped is the value of an argument that is taken away. Terraform lets no null
// through for a required one, and providers count on that.
func (a *argument) dropped() cty.Value {
	switch {
	case a.Required && a.Kind == measured.Bool:
		return cty.False
	case a.Required && !a.typ.IsObjectType() && !a.typ.IsCollectionType():
		return sample(a.typ, "", 0)
	case a.Required:
		return collect(a.typ)
	}
	return cty.NullVal(a.typ)
}

// answer reads a plan that had the probe in it, and learns from the planned value.
func (p *probe) answer(result plan) {
	if result.refusal != "" {
		p.outcome = unanswered
		return
	}
	prior, planned := p.in(result.prior), p.in(result.state)
	switch {
	case slices.ContainsFunc(result.replace, p.covers):
		p.outcome = replaced
	case same(prior, planned):
		p.outcome = ignored
	default:
		p.outcome = updated
	}
	switch {
	case p.block != nil || !planned.IsWhollyKnown() || planned.IsNull() || planned.RawEquals(prior):
	case p.to.IsNull() && p.typ.IsPrimitiveType() && (p.Computed && !p.Rewritten || !p.Computed && !isEmpty(planned)):
		p.omitted, p.Default = planned, text(planned)
	case p.to.RawEquals(p.values[0]) && !planned.RawEquals(p.to) && !isEmpty(planned) && (p.Kind == measured.String || p.Kind == measured.List):
		if p.stored, p.Rewritten = planned, true; p.Computed {
			// What looked like a default was the prior value, rewritten.
			p.omitted, p.Default = cty.NullVal(p.typ), ""
		}
	}
}

// covers reports whether a path may stand for the argument. The provider names a
// whole set for a change inside it.
func (a *argument) covers(path string) bool {
	return catalog.Within(a.path, path) || catalog.Within(path, a.path)
}

// counts is false for leaving out an argument that had its default, which is no change,
// or had a value that state would have held in another form.
func (p *probe) counts() bool {
	if p.block != nil || !p.to.IsNull() {
		return true
	}
	return !same(p.from, p.omitted) && (!p.Rewritten || p.from.RawEquals(p.values[0]))
}

// plain reports whether the answers are those of an ordinary argument, force-new or not.
// Refusals say nothing about that.
func (a *argument) plain() bool {
	var seen [replaced + 1]bool
	for _, p := range a.probes {
		// The SDK plans nothing for a computed set that becomes unknown.
		usual := a.WriteOnly || p.change == measured.Recased ||
			(a.Computed || a.block != nil) && (p.change&measured.Dropped != 0 || p.change == measured.MadeUnknown && a.Unordered)
		if p.counts() && (p.outcome != ignored || !usual) {
			seen[p.outcome] = true
		}
	}
	return !seen[ignored] && (!seen[updated] || !seen[replaced])
}

// record sums up the answers. A change whose probes disagree is unmeasured, unless
// pairs of allowed values explain that.
func (a *argument) record() {
	for change := measured.Added; change <= measured.MadeUnknown; change <<= 1 {
		seen, pairs := a.answers(change)
		switch {
		case seen[replaced] && !seen[updated] && !seen[ignored]:
			a.Replaces |= change
		case seen[ignored] && !seen[updated] && !seen[replaced]:
			a.Ignores |= change
		case seen[unanswered] || seen[replaced] && pairs == nil:
			a.Unmeasured |= change
			fallthrough
		default:
			a.Pairs = append(a.Pairs, pairs...)
		}
	}
	// Two made-up texts that the provider can't parse, as JSON say, are rewritten to the same.
	if a.Ignores&measured.Edited != 0 && !a.WriteOnly && !a.Unordered {
		a.Unmeasured |= a.Ignores &^ measured.Dropped
		a.Ignores &= measured.Dropped
	}
	slices.SortFunc(a.Pairs, func(x, y [2]string) int { return slices.Compare(x[:], y[:]) })
	a.Pairs = slices.Compact(a.Pairs)
	// The schema does not say that a block is computed.
	a.Computed = a.Computed || a.block != nil && a.Ignores&measured.Dropped != 0
}

// answers returns the outcomes that a change had, and the pairs that replace among any siblings.
func (a *argument) answers(change measured.Change) (seen [replaced + 1]bool, pairs [][2]string) {
	for _, p := range a.probes {
		if p.change&change == 0 || !p.counts() || p.outcome == unanswered && a.errors {
			continue
		}
		seen[p.outcome] = true
		switch {
		case p.outcome != replaced || change != measured.Edited || !a.pairable():
		case slices.ContainsFunc(a.probes, func(q *probe) bool { return q.is(p.from, p.to) && q.outcome == updated }):
			seen[unanswered] = true
		default:
			pairs = append(pairs, [2]string{text(p.from), text(p.to)})
		}
	}
	return seen, pairs
}

// pairable reports whether pairs can tell all about the edits of an argument.
func (a *argument) pairable() bool {
	return a.listed && a.Kind == measured.String && len(a.values) <= pairsSize
}
