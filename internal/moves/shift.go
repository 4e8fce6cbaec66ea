package moves

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
)

// block is a resource or module block that has count or for_each.
type block struct {
	// address has no key at all.
	address addrs.Address
	// lists has an entry for each instance of the module around the block. An edit
	// to the block reaches all of them, shifted or not.
	lists  []*list
	places map[*Object]place
}

// list is the instances of a block within one instance of its module.
type list struct {
	// prefix is an item's address up to its key, and module that of the module around it.
	prefix, module string
	items          map[addrs.Key][]*Object
	// moves maps the key that an item had to the one that it has now, and
	// origins is its inverse.
	moves, origins map[addrs.Key]addrs.Key
	block          *block
	// leader is the list that this one has shifted with, if nothing else shows that it has.
	leader *list
}

type place struct {
	list *list
	key  addrs.Key
}

// findShifts looks at every block that has keys, outermost first. It returns the
// objects that no shift accounts for.
func findShifts(objects []*Object, found map[string]Move) (rest []*Object) {
	blocks := keyedBlocks(objects)
	var lists []*list
	for _, b := range blocks {
		lists = append(lists, b.lists...)
	}
	for _, l := range lists {
		l.findMoves()
	}
	// What depends on a shifted item, by an id that the plan doesn't know yet, shifts
	// with it. Each round settles one more generation.
	moved := map[uint64]place{}
	for settled := -1; settled != len(moved); {
		settled = len(moved)
		for _, l := range lists {
			l.followParents(moved)
			l.recordMoved(moved)
		}
	}
	accounted := map[*Object]bool{}
	for _, b := range blocks {
		if !slices.ContainsFunc(b.lists, func(l *list) bool { return len(l.moves) > 0 }) {
			continue
		}
		shift := b.repair()
		for o, at := range b.places {
			switch to := at.list.destination(at.key); {
			case accounted[o] || len(at.list.moves) == 0:
			case o.destroyed() && to != at.key:
				move := Move{Kind: Shifted, List: at.list.prefix, Shift: shift}
				if to != "" {
					move.To = at.list.prefix + string(to)
				}
				found[o.Address], accounted[o] = move, true
			case o.Action == Create && at.list.origins[at.key] != "":
				accounted[o] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return accounted[o] })
}

func keyedBlocks(objects []*Object) []*block {
	blocks, lists := map[string]*block{}, map[string]*list{}
	for _, o := range objects {
		for i, step := range o.parsed {
			if step.Key == "" {
				continue
			}
			item := o.parsed[:i+1]
			prefix := item.WithKey("").String()
			if lists[prefix] == nil {
				name := item.Block().String()
				if blocks[name] == nil {
					blocks[name] = &block{address: item.Block(), places: map[*Object]place{}}
				}
				lists[prefix] = &list{prefix: prefix, module: item.Module().String(), block: blocks[name], items: map[addrs.Key][]*Object{}}
				blocks[name].lists = append(blocks[name].lists, lists[prefix])
			}
			l := lists[prefix]
			l.items[step.Key], l.block.places[o] = append(l.items[step.Key], o), place{l, step.Key}
		}
	}
	return slices.SortedFunc(maps.Values(blocks), func(a, b *block) int { return strings.Compare(a.address.String(), b.address.String()) })
}

// inner returns an object's address within its item.
func (b *block) inner(o *Object) addrs.Address { return o.parsed[len(b.address):] }

// keys returns the keys in order, with indexes in that of their numbers.
func (l *list) keys() []addrs.Key {
	return slices.SortedFunc(maps.Keys(l.items), func(a, b addrs.Key) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

// findMoves pairs up the objects that have the same address within their items.
// It finds no moves if they disagree, or if none of them takes an occupied place:
// that is a rename.
func (l *list) findMoves() {
	objects := slices.Concat(slices.Collect(maps.Values(l.items))...)
	inner := func(o *Object) string { return l.block.inner(o).Block().String() }
	destroyed := group(objects, (*Object).destroyed, inner)
	moves, origins, displaces := map[addrs.Key]addrs.Key{}, map[addrs.Key]addrs.Key{}, false
	for name, created := range group(objects, (*Object).created, inner) {
		for old, successor := range pairUp(destroyed[name], created) {
			from, to := l.block.places[old].key, l.block.places[successor].key
			if from == to {
				continue
			}
			if cmp.Or(moves[from], to) != to || cmp.Or(origins[to], from) != from {
				return
			}
			moves[from], origins[to] = to, from
			displaces = displaces || old.Action == Replace || successor.Action == Replace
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
	for key, objects := range l.items {
		for _, o := range objects {
			if id := o.Before[idAttribute]; id != 0 && o.destroyed() && l.destination(key) != key {
				moved[id] = place{l, key}
			}
		}
	}
}

// followParents takes over the moves of a list with the same keys, if an item
// here is replaced for pointing at the item with its key there.
func (l *list) followParents(moved map[uint64]place) {
	if len(l.moves) > 0 || len(moved) == 0 {
		return
	}
	for _, key := range l.keys() {
		for _, o := range l.items[key] {
			for _, path := range o.Forcing {
				// An old value whose successor is unknown is usually the id of something that is replaced.
				parent, found := moved[o.Before[path]]
				if !found || !o.unknown(path) || parent.key != key || strings.HasPrefix(l.prefix, parent.list.prefix+"[") {
					continue
				}
				if sameKeys := func(_, _ []*Object) bool { return true }; maps.EqualFunc(parent.list.items, l.items, sameKeys) {
					l.moves, l.origins, l.leader = parent.list.moves, parent.list.origins, cmp.Or(parent.list.leader, parent.list)
					return
				}
			}
		}
	}
}

// destination returns the key that the item at a key has now, or "" if state has
// no such item or the configuration has dropped it.
func (l *list) destination(key addrs.Key) addrs.Key {
	if to, moves := l.moves[key]; moves {
		return to
	}
	if l.origins[key] != "" || !l.declares(key) || !slices.ContainsFunc(l.items[key], (*Object).inState) {
		return ""
	}
	return key
}

func (l *list) declares(key addrs.Key) bool {
	return slices.ContainsFunc(l.items[key], func(o *Object) bool { return o.Action != Delete && o.Action != Forget })
}
