package compare

import (
	"encoding/binary"
	"maps"

	"github.com/azdrift/azdrift/internal/catalog"
)

// observe notes what is live, and forgets what was seen of a predecessor.
func (r *resourceInstance) observe() {
	r.liveValues = r.profile()
	if created := r.live.Properties[r.typ.Created]; created != "" && r.seen.Created != "" && !sameInstant(created, r.seen.Created) {
		r.resource.Replaced, r.seen = true, Seen{}
	}
}

// profile returns the watched live values. Resources that are alike, as most are,
// share one map, so nothing may change it.
func (r *resourceInstance) profile() Values {
	identity := make([]byte, 0, 256)
	for i := range r.typ.Attributes {
		if a := &r.typ.Attributes[i]; !a.Identity && a.InAzure() {
			value := a.Live(r.live.Properties)
			identity = append(binary.AppendUvarint(identity, uint64(len(value))), value...)
		}
	}
	if values := r.profiles[profileKey{r.typ, string(identity)}]; values != nil {
		return values
	}
	values := make(Values, len(r.typ.Attributes))
	for i := range r.typ.Attributes {
		if a := &r.typ.Attributes[i]; !a.Identity && a.InAzure() {
			values[a.Name] = a.Live(r.live.Properties)
		}
	}
	r.profiles[profileKey{r.typ, string(identity)}] = values
	return values
}

type profileKey struct {
	typ    *catalog.Type
	values string
}

// sameInstant compares ARM times to the second: lists and single reads can
// differ in the digits after it.
func sameInstant(a, b string) bool {
	const toTheSecond = len("2006-01-02T15:04:05")
	return a[:min(len(a), toTheSecond)] == b[:min(len(b), toTheSecond)]
}

// recall lets memory stand in for a configuration that is not known, ahead of
// state, which a refresh-only apply overwrites while the replace stays pending.
func (r *resourceInstance) recall(a *attribute) {
	if a.notRead || a.upstream != nil {
		return
	}
	if a.basis != BasisState || a.Identity {
		r.doubtDefault(a)
		return
	}
	expected, found := r.seen.Expected[a.Name]
	if last, saw := r.seen.Values[a.Name]; !found && saw && same(a.state, a.live) {
		// Both the change and the refresh fell between two passes. It can't have
		// been Terraform's own change if Terraform can't make it in place.
		expected, found = last, r.onlyByReplace(a, last)
	}
	if found && !same(expected, a.wanted) && r.endangers(a, expected) {
		a.wanted, a.remembered = expected, true
	}
}

// onlyByReplace reports whether Terraform could not have reached the live value in place.
func (r *resourceInstance) onlyByReplace(a *attribute, from string) bool {
	if r.isAzapi() {
		return r.firesQuery(a, from)
	}
	input := catalog.Resource{Live: r.seen.Values, Wanted: r.liveValues, Properties: r.live.Properties}
	return !same(from, a.live) && a.Decide(input, from, a.live, r.provider.Releases(r.typ)[0]).Outcome == catalog.Replace
}

// sawChange reports whether azdrift itself saw this attribute change in Azure.
func (r *resourceInstance) sawChange(a *attribute) bool {
	if passed, found := r.seen.Overridden[a.Name]; found && same(passed, a.live) {
		return r.pending(a.Name, a.wanted) // Else it has only gone back to what the pipeline passes.
	}
	_, pending := r.seen.Expected[a.Name]
	last, saw := r.seen.Values[a.Name]
	return pending || saw && !same(last, a.live)
}

// expect picks what a later pass must not forget.
func (r *resourceInstance) expect(alarming bool, attributes []attribute) {
	keep := func(a *attribute) {
		// A sensitive value is stored only if Azure itself has shown it.
		name := a.Name
		if a.Identity || a.notRead || a.upstream != nil || (a.sensitive || a.withholdsWanted()) && !same(r.seen.Values[name], a.wanted) && !same(r.seen.Expected[name], a.wanted) {
			return
		}
		if r.expected == nil {
			r.expected = Values{}
		}
		r.expected[name] = a.wanted
	}
	for i := range attributes {
		a := &attributes[i]
		// What ignore_changes or a failing plan holds back is still pending.
		evident := a.remembered || !same(a.state, a.live) || r.sawChange(a) || alarming
		if len(a.contradicted) > 0 {
			evident = r.witnessed(a)
		}
		if a.differs() && evident && r.endangers(a, a.wanted) {
			keep(a)
		}
	}
}

// memory returns what to hand to the next pass, added to what another address
// of the same resource left.
func (r *resourceInstance) memory(other Seen) Seen {
	seen := Seen{Values: r.liveValues, Created: r.live.Properties[r.typ.Created], Expected: r.expected, Overridden: r.overridden, Agreed: r.agreed}
	r.rememberTrust(&seen)
	if seen.Created == "" {
		seen.Created = r.seen.Created
	}
	if other.Expected != nil {
		maps.Copy(other.Expected, seen.Expected)
		seen.Expected = other.Expected
	}
	if seen.Overridden == nil {
		seen.Overridden = other.Overridden
	}
	return seen
}
