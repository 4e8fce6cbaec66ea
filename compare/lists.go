package compare

import (
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
)

// A list can lack a field that a GET has. But Azure also leaves out most switches that
// are off, so a missing field counts only where the configuration, the state or the
// last pass has a value for it.

// needsGet reports whether the verdict rests on a field that the resource's list lacks.
func (r *resourceInstance) needsGet() bool {
	if !r.live.Listed || r.imported || r.listSuffices {
		return false
	}
	for a := range r.attributes(r.live.Properties) {
		if r.listLacks(&a) {
			return true
		}
	}
	return false
}

func (r *resourceInstance) listLacks(a *attribute) bool {
	return r.expectsValue(a) && slices.ContainsFunc(a.ARM, func(path string) bool { return r.live.Properties[path] == "" }) &&
		slices.ContainsFunc(r.provider.Releases(r.typ), a.Versions.Holds)
}

// expectsValue reports whether some side disagrees with what was read.
func (r *resourceInstance) expectsValue(a *attribute) bool {
	last, saw := r.seen.Values[a.Name]
	_, pending := r.seen.Expected[a.Name]
	lagging := a.Omitted != catalog.Computed && !a.Identity && !same(a.state, a.live)
	// State stands in for a sticky value, which would hide a change.
	masked := a.Sticky && a.Default != ""
	return a.differs() || a.stale() || lagging || masked || pending || saw && !same(last, a.Live(r.live.Properties))
}
