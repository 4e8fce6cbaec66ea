package compare

import (
	"maps"
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
)

// A pipeline can override a root variable's default, unseen by azdrift. The only
// sign of it is a state that contradicts the default.

// defaultsOf returns the root variables whose default decided an attribute.
func (r *resourceInstance) defaultsOf(a *attribute) []string {
	switch {
	case a.basis != BasisConfig || a.Identity || a.notRead || a.omitted && a.Omitted == catalog.Computed || r.trustsEdit(a):
		return nil
	case a.omitted:
		return r.declaration.NullDefaults[a.Name]
	}
	return a.setting.Defaults
}

// trustsEdit reports that a default has been edited since an apply showed that no
// pipeline passes anything else. An apply that leaves the edit undone ends the trust.
func (r *resourceInstance) trustsEdit(a *attribute) bool {
	was, trusted := r.seen.Trusted[a.Name]
	undone := r.appliedSince() && r.pending(a.Name, a.wanted)
	return trusted && same(was, a.state) && !same(was, a.wanted) && !undone
}

func (r *resourceInstance) appliedSince() bool {
	return r.seen.Serial > 0 && r.source.Serial > r.seen.Serial
}

// noteTrust keeps an attribute's default if a later pass may trust it.
func (r *resourceInstance) noteTrust(a *attribute) {
	was, trusted := r.seen.Trusted[a.Name]
	last, saw := r.seen.Values[a.Name]
	r.refreshable = r.refreshable || !a.notRead && !r.unread && (a.state != "" && !same(a.state, a.live) || saw && !same(last, a.live))
	agrees := len(r.defaultsOf(a)) > 0 && !a.ignored && same(a.wanted, a.state)
	outlasted := r.appliedSince() && slices.Contains(r.seen.Agreed, a.Name) && same(last, a.state) && same(a.state, a.live)
	if r.trustsEdit(a) || agrees && (outlasted || trusted && same(was, a.state)) {
		if r.trusted == nil {
			r.trusted = Values{}
		}
		r.trusted[a.Name] = a.state
	}
}

// rememberTrust fills in what the next pass may trust. State does not say whether an apply
// or a refresh wrote it, so a write that had anything to refresh earns no trust.
func (r *resourceInstance) rememberTrust(seen *Seen) {
	if seen.Trusted = r.trusted; r.refreshable && len(r.trusted) > 0 {
		seen.Trusted = maps.Clone(r.trusted)
		maps.DeleteFunc(seen.Trusted, func(name, _ string) bool { _, was := r.seen.Trusted[name]; return !was })
	}
	if len(seen.Trusted) > 0 || len(r.agreed) > 0 && !r.refreshable {
		seen.Serial = r.source.Serial
	}
}

// passedValue returns what a pipeline would have to pass for the state to be as it
// is, or as it was before a refresh.
func (r *resourceInstance) passedValue(a *attribute) (value string, found bool) {
	name := a.Name
	if passed, saw := r.seen.Overridden[name]; saw && !same(passed, a.state) {
		// Unless an apply has since set another value.
		if r.pending(name, passed) || !r.sawChange(a) && r.endangers(a, passed) ||
			same(a.state, a.live) && r.onlyByReplace(a, passed) {
			return passed, true
		}
	}
	_, inState := r.state.Values[name]
	unset := a.state == "" && !inState || a.Omitted == catalog.Computed && oneOf(a.state, "", "0")
	return a.state, !unset
}

func (r *resourceInstance) pending(name, wanted string) bool {
	expected, found := r.seen.Expected[name]
	return found && same(expected, wanted)
}

// doubtDefault sets a default aside where it would hide a danger that state shows.
func (r *resourceInstance) doubtDefault(a *attribute) {
	defaults := r.defaultsOf(a)
	if len(defaults) == 0 {
		return
	}
	passed, found := r.passedValue(a)
	_, overridden := r.seen.Overridden[a.Name]
	if !found || same(passed, a.wanted) || !r.endangers(a, passed) {
		return
	}
	if !overridden && (a.ignored || r.endangers(a, a.wanted)) {
		return
	}
	a.wanted, a.basis, a.omitted, a.remembered, a.contradicted = passed, BasisState, false, !same(passed, a.state), defaults
	a.setting.Reason = joined(defaults) + " is left at a default that state has contradicted"
}

// witnessed reports whether an earlier pass backs the danger behind a default.
func (r *resourceInstance) witnessed(a *attribute) bool {
	_, overridden := r.seen.Overridden[a.Name]
	return r.pending(a.Name, a.wanted) || overridden && r.sawChange(a)
}

// noteOverride keeps a contradiction of an attribute's default that a later pass must know of.
func (r *resourceInstance) noteOverride(a *attribute) {
	passed, keep := r.seen.Overridden[a.Name]
	switch {
	case len(a.contradicted) > 0:
		// A default that agreed with state on the last pass has been edited since.
		if keep = keep || len(r.seen.Values) == 0; !a.sensitive {
			passed = a.wanted
		}
	case a.basis == BasisState:
	case len(r.defaultsOf(a)) == 0:
		keep = false
	case same(a.state, a.live) && !a.ignored:
		// If neither state nor Azure has moved since they agreed with it, the default was edited.
		edited := slices.Contains(r.seen.Agreed, a.Name) && same(r.seen.Values[a.Name], a.live)
		if passed, keep = a.state, a.differs() && !edited; !keep {
			r.agreed = append(r.agreed, a.Name)
		}
	}
	if keep && (passed != "" || !a.sensitive) {
		if r.overridden == nil {
			r.overridden = Values{}
		}
		r.overridden[a.Name] = passed
	}
}

// evidenceFor says how far Azure and state back the attributes that are dangerous.
func (r *resourceInstance) evidenceFor(dangerous []*attribute) (e evidence) {
	all := func(test func(*attribute) bool) bool {
		return !slices.ContainsFunc(dangerous, func(a *attribute) bool { return !test(a) })
	}
	e.remembered = all(func(a *attribute) bool { return a.remembered })
	contradicted := all(func(a *attribute) bool { return len(a.contradicted) > 0 })
	byDefault := !e.remembered && all(func(a *attribute) bool {
		return len(a.setting.Defaults) > 0 && !r.trustsEdit(a) && len(a.contradicted) == 0 && same(a.state, a.live) && !r.sawChange(a)
	})
	for _, a := range dangerous {
		switch {
		case contradicted:
			e.contradicted, e.witnessed = append(e.contradicted, a.contradicted...), e.witnessed || r.witnessed(a)
		case byDefault:
			e.defaults = append(e.defaults, a.setting.Defaults...)
		}
	}
	return e
}
