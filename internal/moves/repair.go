package moves

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
)

// Shift offers two repairs for a block whose items have changed places. Neither moves
// an item between indexes of one block: Terraform refuses a moved block whose source
// is still declared.
type Shift struct {
	Block addrs.Address
	// Dropped names the items that really go.
	Dropped []string
	// ForEach has the moved blocks for a change to for_each, if there are names to tell
	// the items apart. Keys says what the keys are.
	ForEach, Keys string
	// Relabel has the moved blocks for keeping the indexes under the new Label.
	Relabel, Label string
}

// labelSuffix renames a block that keeps its indexes. Terraform refuses a move from
// data[2] to data[1] under one label, with "Moved object still exists".
const labelSuffix = "_v2"

func (b *block) repair() *Shift {
	_, label, _ := strings.Cut(b.address.Last().Name, ".")
	s := &Shift{
		Block: b.address, Label: label + labelSuffix,
		Relabel: b.movedBlocks(func(l *list, key addrs.Key) string { return l.prefix + labelSuffix + string(key) }),
	}
	for _, l := range b.lists {
		s.Dropped = append(s.Dropped, l.dropped()...)
	}
	for _, n := range append(b.leadersNamings(), b.namings()...) {
		if !slices.ContainsFunc(b.lists, func(l *list) bool { return !l.namedBy(n) }) {
			s.Keys = n.words
			s.ForEach = b.movedBlocks(func(l *list, key addrs.Key) string { return l.prefix + string(addrs.StringKey(n.of(l, key))) })
			break
		}
	}
	return s
}

func (l *list) dropped() (names []string) {
	for _, key := range l.keys() {
		if l.destination(key) != "" || !slices.ContainsFunc(l.items[key], (*Object).destroyed) {
			continue
		}
		name := l.prefix + string(key)
		if i := slices.IndexFunc(l.items[key], func(o *Object) bool { return o.Name != "" }); i >= 0 {
			name = l.items[key][i].Name + " (" + name + ")"
		}
		names = append(names, name)
	}
	return names
}

// movedBlocks sends each item that stays to the address for its new key.
func (b *block) movedBlocks(target func(l *list, key addrs.Key) string) string {
	var blocks []string
	for _, l := range b.lists {
		for _, key := range l.keys() {
			if to := l.destination(key); to != "" {
				blocks = append(blocks, movedBlock(l.source(key), target(l, to)))
			}
		}
	}
	return strings.Join(blocks, "\n")
}

// source returns an item's address for a moved block. Terraform takes a block
// that has gained count to index 0 by itself, but no moved block can go on from there.
func (l *list) source(key addrs.Key) string {
	if key == addrs.Index(0) && l.items[key][0].Previous == l.prefix {
		return l.prefix
	}
	return l.prefix + string(key)
}

// naming is one way to choose for_each keys.
type naming struct {
	words string
	// of returns "" for an item that it cannot name.
	of func(l *list, key addrs.Key) string
}

// leadersNamings key a block that depends on another the way that one is keyed.
func (b *block) leadersNamings() []naming {
	i := slices.IndexFunc(b.lists, func(l *list) bool { return l.leader != nil })
	if i < 0 {
		return nil
	}
	leader, beside := b.lists[i].leader.block, map[string]*list{}
	for _, l := range leader.lists {
		beside[l.module] = l
	}
	var namings []naming
	for _, n := range leader.namings() {
		namings = append(namings, naming{"with the keys of " + leader.address.String(), func(l *list, key addrs.Key) string {
			if followed := cmp.Or(l.leader, beside[l.module]); followed != nil {
				return n.of(followed, key)
			}
			return ""
		}})
	}
	return namings
}

// namings are in order of preference: a variable that holds the list, then the
// name of each resource in an item.
func (b *block) namings() []naming {
	variables, inners := map[string]bool{}, map[string]bool{}
	for o := range b.places {
		for variable := range o.ListItems {
			variables[variable] = true
		}
		inners[b.inner(o).String()] = true
	}
	by := func(read func(*Object) string) func(*list, addrs.Key) string {
		return func(l *list, key addrs.Key) string {
			for _, o := range l.items[key] {
				if name := read(o); name != "" {
					return name
				}
			}
			return ""
		}
	}
	var namings []naming
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		namings = append(namings, naming{"keyed by the items of var." + variable, by(func(o *Object) string { return o.ListItems[variable] })})
	}
	for _, inner := range slices.Sorted(maps.Keys(inners)) {
		words := "keyed by name"
		if inner != "" {
			words = "keyed by the name of its " + inner
		}
		namings = append(namings, naming{words, by(func(o *Object) string {
			if b.inner(o).String() != inner {
				return ""
			}
			return o.NewName
		})})
	}
	return namings
}

// namedBy reports whether a naming gives each declared item a key of its own,
// and one that no item has now.
func (l *list) namedBy(n naming) bool {
	seen := map[string]bool{}
	for key := range l.items {
		if !l.declares(key) {
			continue
		}
		name := n.of(l, key)
		if name == "" || seen[name] || l.items[addrs.StringKey(name)] != nil {
			return false
		}
		seen[name] = true
	}
	return true
}
