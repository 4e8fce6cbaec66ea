package moves

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// matcher finds, for an object that is created, the destroyed one of its type that it is.
type matcher struct {
	destroyed []*Object
	// scope is what their ids are made of.
	scope []string
	// indexes has them by signature, for each set of attributes asked about.
	indexes map[string]map[string][]*Object
}

func newMatcher(destroyed []*Object) *matcher {
	scope := []string{nameAttribute}
	for _, o := range destroyed {
		scope = append(scope, o.Scope...)
	}
	slices.Sort(scope)
	return &matcher{destroyed: destroyed, scope: slices.Compact(scope), indexes: map[string]map[string][]*Object{}}
}

// identity names the attributes that tell which object is created: its name and
// where that is unique or, without a name, everything that is known of it.
func (m *matcher) identity(created *Object) []string {
	names := slices.Clone(m.scope)
	if created.After[nameAttribute] == 0 {
		names = slices.Sorted(maps.Keys(created.After))
	}
	return slices.DeleteFunc(names, func(name string) bool { return created.After[name] == 0 || created.unknown(name) })
}

func signature(digests map[string]uint64, names []string) string {
	var text []byte
	for _, name := range names {
		text = binary.BigEndian.AppendUint64(text, digests[name])
	}
	return string(text)
}

// candidates returns the destroyed objects that nothing known tells apart from a created one.
func (m *matcher) candidates(created *Object) []*Object {
	names := m.identity(created)
	if len(names) == 0 {
		return nil
	}
	key := strings.Join(names, " ")
	if m.indexes[key] == nil {
		m.indexes[key] = map[string][]*Object{}
		for _, o := range m.destroyed {
			s := signature(o.Before, names)
			m.indexes[key][s] = append(m.indexes[key][s], o)
		}
	}
	return m.indexes[key][signature(created.After, names)]
}

// pairUp maps a destroyed object to a created one, where each fits only the
// other. A wrong moved block is worse than none.
func pairUp(destroyed, created []*Object) map[*Object]*Object {
	m := newMatcher(destroyed)
	pairs, claims := map[*Object]*Object{}, map[*Object]int{}
	for _, o := range created {
		if found := m.candidates(o); len(found) == 1 {
			pairs[found[0]] = o
			claims[found[0]]++
		}
	}
	maps.DeleteFunc(pairs, func(from, to *Object) bool { return claims[from] > 1 || from == to })
	return pairs
}

// group returns the objects that pass keep, by key.
func group(objects []*Object, keep func(*Object) bool, key func(*Object) string) map[string][]*Object {
	groups := map[string][]*Object{}
	for _, o := range objects {
		if keep(o) {
			groups[key(o)] = append(groups[key(o)], o)
		}
	}
	return groups
}
