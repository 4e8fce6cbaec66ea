package compare

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// Telling that an object which a plan destroys is the one that it creates elsewhere.

func (c *PlanChange) leaves() bool { return c.destroys() && c.Deposed == "" }

func (c *PlanChange) arrives() bool {
	return c.Action == ActionReplace || c.Action == ActionCreate && !c.vanished()
}

// matcher finds, for a planned object, the one among some leaving objects of its
// type that it is.
type matcher struct {
	leavers []*PlanChange
	// scope is what the leavers' ids are made of.
	scope []string
	// indexes has the leavers by signature, for each set of attributes asked about.
	indexes map[string]map[string][]*PlanChange
}

func newMatcher(leavers []*PlanChange) *matcher {
	scope := []string{nameAttribute}
	for _, c := range leavers {
		scope = append(scope, c.Before.Scope...)
	}
	return &matcher{leavers: leavers, scope: sortedSet(scope), indexes: map[string]map[string][]*PlanChange{}}
}

// identity names the attributes that tell which object is planned: its name and
// where that is unique or, without a name, everything that is known of it.
func (m *matcher) identity(after *PlanObject) []string {
	names := m.scope
	if after.Digests[nameAttribute] == 0 {
		names = slices.Sorted(maps.Keys(after.Digests))
	}
	return filter(names, func(name string) bool { return after.Digests[name] != 0 && !after.awaits(name) })
}

func signature(object *PlanObject, names []string) string {
	var text []byte
	for _, name := range names {
		text = binary.BigEndian.AppendUint64(text, object.Digests[name])
	}
	return string(text)
}

// candidates returns the leavers that nothing known tells apart from an arrival.
func (m *matcher) candidates(arrival *PlanChange) []*PlanChange {
	names := m.identity(&arrival.After)
	if len(names) == 0 {
		return nil
	}
	key := strings.Join(names, " ")
	if m.indexes[key] == nil {
		m.indexes[key] = map[string][]*PlanChange{}
		for _, c := range m.leavers {
			s := signature(&c.Before, names)
			m.indexes[key][s] = append(m.indexes[key][s], c)
		}
	}
	return m.indexes[key][signature(&arrival.After, names)]
}

// pairUp leads from a leaver to its arrival, where each fits only the other. A
// wrong moved block is worse than none.
func pairUp(leavers, arrivals []*PlanChange) map[*PlanChange]*PlanChange {
	m := newMatcher(leavers)
	pairs, claims := map[*PlanChange]*PlanChange{}, map[*PlanChange]int{}
	for _, arrival := range arrivals {
		if found := m.candidates(arrival); len(found) == 1 {
			pairs[found[0]] = arrival
			claims[found[0]]++
		}
	}
	maps.DeleteFunc(pairs, func(leaver, arrival *PlanChange) bool { return claims[leaver] > 1 || leaver == arrival })
	return pairs
}

// awaitedIDs returns the digests of the old values whose successors force a replace
// by being unknown. Such a value is usually the id of something else that is replaced.
func (c *PlanChange) awaitedIDs() []uint64 {
	var ids []uint64
	for _, path := range c.Forcing {
		if digest := c.Before.Digests[path]; digest != 0 && c.After.awaits(path) {
			ids = append(ids, digest)
		}
	}
	return ids
}
