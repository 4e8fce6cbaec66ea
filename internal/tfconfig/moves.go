package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// move is a moved block, as patterns from the root module. Both start with the
// same steps, to the module that holds the block.
type move struct {
	from, to addrs.Address
	base     int
	at       hcl.Range
}

// object is an instance of a resource or a data source in the state, on its way to its final address.
type object struct {
	inState string
	origin  addrs.Address
	address addrs.Address
	// final spells address, once the moves are applied.
	final string
	prior prior.Object
	// movedBy is the last moved block that applied.
	movedBy *move
}

func (e *Evaluator) readMoves() ([]*move, error) {
	var moves []*move
	for _, n := range e.nodes {
		for _, block := range n.Module.Moved {
			from, err := e.endpoint(block, "from")
			if err != nil {
				return nil, err
			}
			to, err := e.endpoint(block, "to")
			if err != nil {
				return nil, err
			}
			if from == nil || to == nil {
				continue
			}
			if from.Last().IsModule() != to.Last().IsModule() {
				return nil, tfmodule.ErrorAt(block.TypeRange, "a moved block cannot move between a resource and a module")
			}
			if from.Last().Key == "" && to.Last().Key == "" {
				from[len(from)-1].Key, to[len(to)-1].Key = anyKey, anyKey
			}
			base := n.pattern()
			moves = append(moves, &move{from: slices.Concat(base, from), to: slices.Concat(base, to), base: len(base), at: block.TypeRange})
			if len(moves) > maxMoves {
				return nil, tfmodule.ErrorAt(block.TypeRange, "more than %d moved blocks", maxMoves)
			}
		}
	}
	return moves, nil
}

// follows says whether m must wait for other: it continues other's chain, works
// inside the module that other brings, or takes away a module that other works in.
func (m *move) follows(other *move) bool {
	within := func(inner, outer addrs.Address) bool {
		narrower := len(inner) > len(outer) || outer.Last().Key == anyKey && inner.Last().Key != anyKey
		return narrower && overlaps(outer, inner)
	}
	if len(m.from) == len(other.to) && overlaps(m.from, other.to) && (m.from.Last().Key == anyKey) == (other.to.Last().Key == anyKey) {
		return true
	}
	if within(m.from, other.to) || within(m.to, other.to) {
		return true
	}
	rekeys := m.from.Last().IsModule() && slices.EqualFunc(m.from, m.to, func(a, b addrs.Step) bool { return a.Name == b.Name })
	return !rekeys && (within(other.from, m.from) || within(other.to, m.from))
}

// ordered sorts moves so that each comes after those it follows.
func (e *Evaluator) ordered(moves []*move) ([]*move, error) {
	sorted := make([]*move, 0, len(moves))
	finished := map[*move]bool{}
	var visit func(m *move) error
	visit = func(m *move) error {
		if done, started := finished[m]; done {
			return nil
		} else if started {
			return tfmodule.ErrorAt(m.at, "moved blocks form a cycle")
		}
		if finished[m] = false; !e.Spend(len(moves)/64, m.at) {
			return e.Err
		}
		for _, other := range moves {
			if other != m && m.follows(other) {
				if err := visit(other); err != nil {
					return err
				}
			}
		}
		finished[m], sorted = true, append(sorted, m)
		return nil
	}
	for _, m := range moves {
		if err := visit(m); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// applyMoves gives each object the address that Terraform will plan it under.
func (e *Evaluator) applyMoves(objects []object) error {
	moves, err := e.readMoves()
	if err != nil {
		return err
	}
	if moves, err = e.ordered(moves); err != nil {
		return err
	}
	e.applyImpliedMoves(objects, moves)
	for _, m := range moves {
		if !e.Spend(len(objects)/32, m.at) {
			break
		}
		m.apply(objects)
	}
	return e.Err
}

// apply moves what matches, unless something is already where it would go.
func (m *move) apply(objects []object) {
	// A whole resource is blocked by any instance at its destination.
	wholeResource := m.to.Last().Key == anyKey && !m.to.Last().IsModule()
	place := func(r addrs.Address) string {
		// Module instances move one by one, so a nested one blocks only its like.
		if m.to.Last().IsModule() {
			return r[:len(r)-1].String()
		}
		r = slices.Clone(r[:len(m.to)])
		if wholeResource {
			r[len(r)-1].Key = ""
		}
		return r.String()
	}
	occupied := map[string]bool{}
	var leaving []*object
	for i := range objects {
		o := &objects[i]
		if overlaps(m.to, o.address) {
			occupied[place(o.address)] = true
		}
		if overlaps(m.from, o.address) {
			leaving = append(leaving, o)
		}
	}
	for _, o := range leaving {
		destination := slices.Concat(o.address[:m.base], m.to[m.base:], o.address[len(m.from):])
		if m.to.Last().Key == anyKey {
			destination[len(m.to)-1].Key = o.address[len(m.from)-1].Key
		}
		if !occupied[place(destination)] {
			o.address, o.movedBy = destination, m
		}
	}
}

// applyImpliedMoves handles a count that was added or dropped: the instance with
// no key and [0] are the same, unless a moved block mentions the resource.
func (e *Evaluator) applyImpliedMoves(objects []object, moves []*move) {
	var held map[string]bool
	for i := range objects {
		o := &objects[i]
		key, implied := e.impliedKey(o.address)
		if !implied {
			continue
		}
		resource := slices.Clone(o.address)
		resource[len(resource)-1].Key = anyKey
		mentions := func(end addrs.Address) bool { return len(end) == len(resource) && overlaps(end, resource) }
		if slices.ContainsFunc(moves, func(m *move) bool { return mentions(m.from) || mentions(m.to) }) {
			continue
		}
		if held == nil {
			held = make(map[string]bool, len(objects))
			for _, other := range objects {
				held[other.inState] = true
			}
		}
		if resource[len(resource)-1].Key = key; !held[resource.String()] {
			o.address = resource
		}
	}
}

func (e *Evaluator) impliedKey(r addrs.Address) (key addrs.Key, implied bool) {
	first := addrs.Index(0)
	if r.Last().Key != "" && r.Last().Key != first {
		return "", false
	}
	n, rest := e.Root.Node.descend(r)
	if n.Module == nil || len(rest) > 1 {
		return "", false
	}
	d := n.Module.Definitions[r.Last().Name]
	if d == nil || d.Body.Attributes["for_each"] != nil {
		return "", false
	}
	if d.Body.Attributes["count"] != nil {
		key = first
	}
	return key, key != r.Last().Key
}
