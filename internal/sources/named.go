package sources

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// Named returns a unit for each of these names of states, and fetches and lists only
// what can lead to one. The unit of a state that is not found has an error.
func (r *Resolver) Named(ctx context.Context, sources []settings.Source, names []string) []Unit {
	prefixes := map[string]bool{".": true}
	for _, name := range names {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			prefixes[name[:end]] = true
		}
	}
	unrelated := func(name string) bool { return !prefixes[name] && !prefixes[path.Clean(name)] }
	roots := r.Roots(ctx, slices.DeleteFunc(slices.Clone(sources), func(s settings.Source) bool { return unrelated(s.Name) }))
	found := r.expand(ctx, slices.DeleteFunc(roots, func(u Unit) bool { return unrelated(u.Name) }), r.States)
	found = distinct(r.pairStates(ctx, found, nil))
	units := make([]Unit, len(names))
	for i, name := range names {
		if at := slices.IndexFunc(found, func(u Unit) bool { return u.Name == name }); at >= 0 {
			units[i] = found[at]
			continue
		}
		for _, parent := range found {
			if wildcard.MayBeUnder(name, parent.Name) {
				units[i].Err = cmp.Or(units[i].Err, parent.Err)
			}
		}
		units[i].Name, units[i].Err = name, cmp.Or(units[i].Err, errors.New("no source matches this state any more"))
	}
	return units
}
