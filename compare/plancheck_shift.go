package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var instanceKey = regexp.MustCompile(`\[(\d+|"([^"\\]|\\.)*")\]`)

func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

// shift is a resource or module block whose items have changed places.
type shift struct {
	// block is its address without any key.
	block    string
	isModule bool
	// lists has an entry for each instance of the module around the block. An edit
	// to the block reaches all of them, shifted or not.
	lists  []*list
	places map[*PlanChange]place
	advice *advice
}

// list is the instances of a block within one instance of its module.
type list struct {
	// prefix is an item's address up to its key.
	prefix string
	// items holds the changes under each key, which is spelled with its brackets.
	items map[string][]*PlanChange
	// moves leads from the key that an item had to the one that it has now, and
	// origins leads back.
	moves, origins map[string]string
	block          *shift
	// leader is the list that this one has shifted with, if nothing else shows that it has.
	leader *list
}

type place struct {
	list *list
	key  string
}

// findShifts looks at every block that has keys, outermost first.
func (p *planCheck) findShifts() {
	p.shifts = map[*PlanChange]*shift{}
	blocks := p.keyedBlocks()
	for _, s := range blocks {
		for _, l := range s.lists {
			l.findMoves()
		}
	}
	// What hangs on a shifted item, by an id that the plan doesn't know yet, shifts
	// with it. Each round settles one more generation.
	moved := map[uint64]place{}
	for found := true; found; {
		found = false
		for _, s := range blocks {
			for _, l := range s.lists {
				found = l.followParents(moved) || found
				l.recordMoved(moved)
			}
		}
	}
	for _, s := range blocks {
		if !slices.ContainsFunc(s.lists, func(l *list) bool { return len(l.moves) > 0 }) {
			continue
		}
		steps := s.steps()
		s.advice = &advice{func(batch) []Step { return slices.Clone(steps) }}
		for c, at := range s.places {
			receives := c.Action == ActionCreate && at.list.origins[at.key] != ""
			if p.shifts[c] == nil && (receives || s.explains(c)) {
				p.shifts[c] = s
			}
		}
	}
}

func (p *planCheck) keyedBlocks() []*shift {
	blocks, lists := map[string]*shift{}, map[string]*list{}
	for i := range p.plan.Changes {
		c := &p.plan.Changes[i]
		if c.Deposed != "" {
			continue
		}
		for _, at := range instanceKey.FindAllStringIndex(c.Address, -1) {
			prefix, key := c.Address[:at[0]], c.Address[at[0]:at[1]]
			block := withoutKeys(prefix)
			if blocks[block] == nil {
				blocks[block] = &shift{block: block, isModule: at[1] < len(c.Address), places: map[*PlanChange]place{}}
			}
			if lists[prefix] == nil {
				lists[prefix] = &list{prefix: prefix, block: blocks[block], items: map[string][]*PlanChange{}}
				blocks[block].lists = append(blocks[block].lists, lists[prefix])
			}
			lists[prefix].items[key] = append(lists[prefix].items[key], c)
			blocks[block].places[c] = place{lists[prefix], key}
		}
	}
	return slices.SortedFunc(maps.Values(blocks), func(a, b *shift) int { return strings.Compare(a.block, b.block) })
}

// keys returns the keys in order, with indexes in that of their numbers.
func (l *list) keys() []string {
	return slices.SortedFunc(maps.Keys(l.items), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
}

// findMoves pairs up the objects that have the same address within their items.
// It finds no moves if they disagree, or if none of them takes an occupied place:
// that is a rename.
func (l *list) findMoves() {
	leavers, arrivals, keys := map[string][]*PlanChange{}, map[string][]*PlanChange{}, map[*PlanChange]string{}
	for key, changes := range l.items {
		for _, c := range changes {
			inner := withoutKeys(c.Address[len(l.prefix)+len(key):])
			keys[c] = key
			if c.leaves() {
				leavers[inner] = append(leavers[inner], c)
			}
			if c.arrives() {
				arrivals[inner] = append(arrivals[inner], c)
			}
		}
	}
	moves, origins, displaces := map[string]string{}, map[string]string{}, false
	for inner := range arrivals {
		for leaver, arrival := range pairUp(leavers[inner], arrivals[inner]) {
			from, to := keys[leaver], keys[arrival]
			if from == to {
				continue
			}
			if cmp.Or(moves[from], to) != to || cmp.Or(origins[to], from) != from {
				return
			}
			moves[from], origins[to] = to, from
			displaces = displaces || leaver.Action == ActionReplace || arrival.Action == ActionReplace
		}
	}
	if displaces {
		l.moves, l.origins = moves, origins
	}
}

func (l *list) recordMoved(moved map[uint64]place) {
	if len(l.moves) == 0 {
		return
	}
	for key, changes := range l.items {
		for _, c := range changes {
			if id := c.Before.Digests[idAttribute]; id != 0 && c.leaves() && l.destination(key) != key {
				moved[id] = place{l, key}
			}
		}
	}
}

// followParents takes over the moves of a list with the same keys, if an item
// here is replaced for pointing at the item with its key there.
func (l *list) followParents(moved map[uint64]place) bool {
	if len(l.moves) > 0 || len(moved) == 0 {
		return false
	}
	for _, key := range l.keys() {
		for _, c := range l.items[key] {
			if c.Action != ActionReplace {
				continue
			}
			for _, id := range c.awaitedIDs() {
				parent, found := moved[id]
				if !found || parent.key != key || strings.HasPrefix(l.prefix, parent.list.prefix+"[") {
					continue
				}
				if sameKeys := func(_, _ []*PlanChange) bool { return true }; maps.EqualFunc(parent.list.items, l.items, sameKeys) {
					l.moves, l.origins, l.leader = parent.list.moves, parent.list.origins, cmp.Or(parent.list.leader, parent.list)
					return true
				}
			}
		}
	}
	return false
}

// destination returns the key that the item at a key has now, or "" if state has
// no such item or the configuration has dropped it.
func (l *list) destination(key string) string {
	if to, moves := l.moves[key]; moves {
		return to
	}
	if l.origins[key] != "" || !l.declares(key) || !slices.ContainsFunc(l.items[key], (*PlanChange).existed) {
		return ""
	}
	return key
}

func (l *list) declares(key string) bool {
	return slices.ContainsFunc(l.items[key], func(c *PlanChange) bool { return c.Action != ActionDelete && c.Action != ActionForget })
}

// dropped returns the keys of the items that really go.
func (l *list) dropped() []string {
	return filter(l.keys(), func(key string) bool {
		return l.destination(key) == "" && slices.ContainsFunc(l.items[key], (*PlanChange).leaves)
	})
}

// explains reports whether the shift is why a plan destroys an object.
func (s *shift) explains(c *PlanChange) bool {
	if s == nil || !c.leaves() {
		return false
	}
	at := s.places[c]
	return len(at.list.moves) > 0 && at.list.destination(at.key) != at.key
}

func (s *shift) explain(f *Finding, c *PlanChange) {
	at := s.places[c]
	f.Class, f.Cause, f.remedy.advice = ClassIndexShift, CauseEdit, s.advice
	f.Notes = filter(f.Notes, func(note string) bool { return !strings.HasPrefix(note, "Cause: ") })
	if to := at.list.destination(at.key); to != "" {
		f.note("Cause: the list behind %s has shifted. %s is still wanted, but now at %s.", at.list.prefix, itemName(c, "This item"), to)
	} else {
		f.note("Cause: the list behind %s has shifted. %s is the one that was really removed.", at.list.prefix, itemName(c, "This item"))
	}
}

func itemName(c *PlanChange, fallback string) string {
	if name := c.Before.Values[nameAttribute]; name != "" && !c.hides(nameAttribute) {
		return name
	}
	return fallback
}
