package compare

import (
	"maps"
	"slices"
	"strings"
)

// findRenames pairs deleted objects with their creation at another address: a
// renamed block or module, or a move to for_each without its moved blocks.
func (p *planCheck) findRenames() {
	p.renames = map[*PlanChange]*PlanChange{}
	leavers, arrivals := map[string][]*PlanChange{}, map[string][]*PlanChange{}
	free := map[string]*PlanChange{}
	for i := range p.plan.Changes {
		switch c := &p.plan.Changes[i]; {
		case p.shifts[c] != nil:
		case c.Action == ActionDelete && c.leaves():
			leavers[c.Type] = append(leavers[c.Type], c)
		case c.Action == ActionCreate && c.arrives():
			arrivals[c.Type], free[c.Address] = append(arrivals[c.Type], c), c
		}
	}
	likely := map[*PlanChange]*PlanChange{}
	for _, kind := range slices.Sorted(maps.Keys(arrivals)) {
		maps.Copy(likely, pairUp(leavers[kind], arrivals[kind]))
	}

	// An object under a parent is the same one only if the parent is. Each round
	// settles one more generation.
	moved := map[uint64]*PlanChange{}
	for settled := -1; settled != len(p.renames); {
		settled = len(p.renames)
		for i := range p.plan.Changes {
			c := &p.plan.Changes[i]
			if c.Action != ActionDelete || !c.leaves() || p.shifts[c] != nil || p.renames[c] != nil {
				continue
			}
			arrival := likely[c]
			if arrival == nil {
				arrival = p.besideParent(c, moved, free)
			}
			if arrival != nil && free[arrival.Address] != nil && parentsMoved(c, arrival, moved) {
				p.renames[c], moved[c.Before.Digests[idAttribute]] = arrival, c
				delete(free, arrival.Address)
				delete(moved, 0)
			}
		}
	}
}

func parentsMoved(leaver, arrival *PlanChange, moved map[uint64]*PlanChange) bool {
	return !slices.ContainsFunc(leaver.Before.Scope, func(name string) bool {
		return name != nameAttribute && arrival.After.awaits(name) && moved[leaver.Before.Digests[name]] == nil
	})
}

// besideParent finds the arrival of an object that only its parent tells from
// its siblings: its address has changed the way the parent's has.
func (p *planCheck) besideParent(c *PlanChange, moved map[uint64]*PlanChange, free map[string]*PlanChange) *PlanChange {
	for _, name := range slices.Sorted(maps.Keys(c.Before.Digests)) {
		parent := moved[c.Before.Digests[name]]
		if parent == nil {
			continue
		}
		own, from, to := splitAddress(c), splitAddress(parent), splitAddress(p.renames[parent])
		if rest, inside := strings.CutPrefix(own.module, from.module); inside {
			own.module = to.module + rest
		}
		if own.key == from.key {
			own.key = to.key
		}
		arrival := free[own.module+own.block+own.key]
		if arrival == nil || !arrival.After.awaits(name) {
			continue
		}
		if m := newMatcher([]*PlanChange{c}); len(m.identity(&arrival.After)) == 0 || len(m.candidates(arrival)) == 1 {
			return arrival
		}
	}
	return nil
}

// addressParts spell an address when joined: `module.a["x"].`, `type.name`, `[0]`.
type addressParts struct{ module, block, key string }

func splitAddress(c *PlanChange) addressParts {
	bare := withoutKey(c.Address)
	start := max(0, strings.LastIndex(bare, c.Type+"."))
	return addressParts{module: bare[:start], block: bare[start:], key: c.Address[len(bare):]}
}

func explainMove(f *Finding, leaver, arrival *PlanChange) {
	f.Class, f.remedy.advice, f.remedy.other = ClassRenamed, adviceMove, arrival.Address
	f.note("The plan creates the same %s at %s, and no moved block links the two.", noun(leaver), arrival.Address)
	if withoutKeys(leaver.Address) == withoutKeys(arrival.Address) && withoutIndexes(leaver.Address) != leaver.Address {
		f.Class = ClassIndexShift
		f.note("The block has gone from count to other keys, and the state has not followed.")
	}
}
