package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// findRenames pairs deleted objects with their creation at another address: a
// renamed block or module, or a move to for_each without its moved blocks.
func (p *planCheck) findRenames() {
	p.renames = map[*PlanChange]*PlanChange{}
	leavers, arrivals := map[string][]*PlanChange{}, map[string][]*PlanChange{}
	free, nearby := map[string]*PlanChange{}, map[addressParts][]*PlanChange{}
	for i := range p.plan.Changes {
		switch c := &p.plan.Changes[i]; {
		case p.shifts[c] != nil:
		case c.Action == ActionDelete && c.leaves():
			leavers[c.Type] = append(leavers[c.Type], c)
		case c.Action == ActionCreate && c.arrives():
			arrivals[c.Type], free[c.Address] = append(arrivals[c.Type], c), c
			at := splitAddress(c)
			at.block = c.Type
			nearby[at] = append(nearby[at], c)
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
				arrival = p.besideParent(c, moved, nearby)
			}
			if arrival != nil && free[arrival.Address] != nil && parentsMoved(c, arrival, moved) {
				p.renames[c], moved[c.Before.Digests[idAttribute]] = arrival, c
				delete(free, arrival.Address)
				delete(moved, 0)
			}
		}
	}
	p.findModuleMoves(free)
}

func parentsMoved(leaver, arrival *PlanChange, moved map[uint64]*PlanChange) bool {
	return !slices.ContainsFunc(leaver.Before.Scope, func(name string) bool {
		return name != nameAttribute && arrival.After.awaits(name) && moved[leaver.Before.Digests[name]] == nil
	})
}

// besideParent finds the arrival of an object that only its parent tells from
// its siblings: its module and key have changed the way the parent's have. Nearby
// has the arrivals by module, type and key.
func (p *planCheck) besideParent(c *PlanChange, moved map[uint64]*PlanChange, nearby map[addressParts][]*PlanChange) *PlanChange {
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
		m := newMatcher([]*PlanChange{c})
		fitting := filter(nearby[addressParts{own.module, c.Type, own.key}], func(arrival *PlanChange) bool {
			return arrival.After.awaits(name) && (len(m.identity(&arrival.After)) == 0 || len(m.candidates(arrival)) == 1)
		})
		if len(fitting) > 1 {
			fitting = filter(fitting, func(arrival *PlanChange) bool { return splitAddress(arrival).block == own.block })
		}
		if len(fitting) == 1 {
			return fitting[0]
		}
	}
	return nil
}

// addressParts spell an address when joined: `module.a["x"].`, `type.name`, `[0]`.
type addressParts struct{ module, block, key string }

func splitAddress(c *PlanChange) addressParts {
	bare, modules := withoutKey(c.Address), append([]string{""}, modulesOf(c.Address)...)
	module := modules[len(modules)-1]
	return addressParts{module: module, block: strings.TrimPrefix(bare, module), key: c.Address[len(bare):]}
}

var moduleStep = regexp.MustCompile(`^module\.[^.\[]+(` + instanceKey.String() + `)?\.`)

// modulesOf returns the module instances around an address, outermost first and
// each with its last dot.
func modulesOf(address string) []string {
	var modules []string
	for end := 0; ; {
		step := moduleStep.FindString(address[end:])
		if step == "" {
			return modules
		}
		end += len(step)
		modules = append(modules, address[:end])
	}
}

// findModuleMoves finds the modules that have moved whole. One moved block then
// also takes along the objects that nothing identifies.
func (p *planCheck) findModuleMoves(free map[string]*PlanChange) {
	p.moduleMoves = map[*PlanChange]string{}
	members := map[string][]*PlanChange{}
	for i := range p.plan.Changes {
		for _, module := range modulesOf(p.plan.Changes[i].Address) {
			members[module] = append(members[module], &p.plan.Changes[i])
		}
	}
	taken := map[string]bool{}
	for _, from := range slices.Sorted(maps.Keys(members)) {
		to := p.newHome(from, members[from])
		if len(members[to]) == 0 || taken[to] || slices.ContainsFunc(members[to], (*PlanChange).existed) {
			continue
		}
		taken[to] = true
		for _, c := range members[from] {
			p.moduleMoves[c] = movedBlock(strings.TrimSuffix(from, "."), strings.TrimSuffix(to, "."))
			if arrival := free[to+c.Address[len(from):]]; arrival != nil && c.leaves() {
				p.renames[c] = arrival
			}
		}
	}
}

// newHome returns the prefix under which a module's renamed objects all arrive,
// if the whole module goes.
func (p *planCheck) newHome(module string, members []*PlanChange) (home string) {
	for _, c := range members {
		if c.Action != ActionDelete || p.shifts[c] != nil || p.moduleMoves[c] != "" {
			return ""
		}
		if arrival := p.renames[c]; arrival != nil {
			to, found := strings.CutSuffix(arrival.Address, c.Address[len(module):])
			if !found || to == "" || cmp.Or(home, to) != to {
				return ""
			}
			home = to
		}
	}
	return home
}

func (p *planCheck) explainMove(f *Finding, leaver, arrival *PlanChange) {
	f.Class, f.remedy.advice = ClassRenamed, adviceMove
	f.remedy.other = cmp.Or(p.moduleMoves[leaver], movedBlock(leaver.Address, arrival.Address))
	f.note("The plan creates what looks like the same %s at %s, and no moved block links the two.", noun(leaver), arrival.Address)
	if withoutKeys(leaver.Address) == withoutKeys(arrival.Address) && withoutIndexes(leaver.Address) != leaver.Address {
		f.Class = ClassIndexShift
		f.note("The block has gone from count to other keys, and the state has not followed.")
	}
}
