package guard

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/ledger"
)

// holder is a source that held a resource when it was last read.
type holder struct {
	source  string
	pending bool
}

// holdersIn is indexed by [compare.Key]. It leaves out the sources that are gone.
func holdersIn(l *ledger.Ledger) map[string][]holder {
	holders := map[string][]holder{}
	for name, source := range l.Sources {
		if !source.AbsentSince.IsZero() {
			continue
		}
		for key, record := range source.Resources {
			holders[key] = append(holders[key], holder{name, record.Open != nil && pending(&record.Open.Finding)})
		}
	}
	return holders
}

// failedToRead reports whether a source, or the listing that yields it, failed.
// One that is excluded has no result either.
func (p *Plan) failedToRead(name string) bool {
	return slices.ContainsFunc(p.sources, func(s Source) bool {
		return s.Result == nil && p.failing[s.Name] && (s.Name == name || strings.HasPrefix(name, s.Name+"/"))
	})
}

// leftOut reports whether this pass was not meant to read a source, as with --source.
func (p *Plan) leftOut(name string) bool {
	return !p.failedToRead(name) && !slices.ContainsFunc(p.sources, func(s Source) bool { return s.Name == name })
}

// unvouched reports whether a source that this pass has not seen may need a
// site's locks. It has none of its own if a conversion's lock covered it.
func (p *Plan) unvouched(at *site) bool {
	return slices.ContainsFunc(at.holders, func(h holder) bool { return p.failedToRead(h.source) || h.pending && p.leftOut(h.source) })
}

// elsewhere reports whether a site is only for passes over other sources to judge.
func (p *Plan) elsewhere(at *site) bool {
	return len(at.watchers) == 0 && len(at.holders) > 0 &&
		!slices.ContainsFunc(at.holders, func(h holder) bool { return !p.leftOut(h.source) })
}
