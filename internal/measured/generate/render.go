package main

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// role is the part that a value plays in a request.
type role int

const (
	asConfig role = iota
	asState
	// asProposal is the configuration, with what is computed taken from state.
	asProposal
)

// render builds the resource from after, and from before what a proposal needs.
// It has what is required, what is assigned, and the blocks around that.
func (a *argument) render(before, after assignment, as role) cty.Value {
	r := renderer{before: before, after: after, as: as, needed: map[*argument]bool{}}
	for assigned := range after {
		for block := assigned.parent; block != nil; block = block.parent {
			r.needed[block] = true
		}
	}
	return r.object(a, 0)
}

type renderer struct {
	before, after assignment
	as            role
	needed        map[*argument]bool
}

func (r renderer) object(block *argument, index int) cty.Value {
	attributes := make(map[string]cty.Value, len(block.children))
	for _, a := range block.children {
		if a.block != nil {
			attributes[a.name] = r.blocks(a, index)
			continue
		}
		value, assigned := r.after[a]
		switch {
		case index > 0 && a.distinguishes():
			value = a.values[1]
		case !assigned && a.Required:
			value = a.values[0]
		case !assigned && r.as == asState:
			value = a.omitted
		case !assigned:
			value = cty.NullVal(a.typ)
		}
		switch {
		case r.as == asConfig:
		case a.WriteOnly:
			value = cty.NullVal(a.typ)
		case r.as == asProposal && a.Computed && value.IsNull():
			if value, assigned = r.before[a]; !assigned {
				value = a.omitted
			}
			value = a.asStored(value)
		case r.as == asState:
			value = a.asStored(value)
		}
		attributes[a.name] = value
	}
	return cty.ObjectVal(attributes)
}

func (a *argument) asStored(value cty.Value) cty.Value {
	if a.Rewritten && value.RawEquals(a.values[0]) {
		return a.stored
	}
	return value
}

// distinguishes reports whether a second block differs from the first in this attribute.
func (a *argument) distinguishes() bool {
	siblings := a.parent.children
	return a.Required || !slices.ContainsFunc(siblings, func(s *argument) bool { return s.Required }) &&
		slices.IndexFunc(siblings, func(s *argument) bool { return s.Optional && s.block == nil }) == slices.Index(siblings, a)
}

func (r renderer) blocks(a *argument, index int) cty.Value {
	count := int64(a.block.MinItems)
	if value, assigned := r.after[a]; assigned && !value.IsKnown() {
		return cty.UnknownVal(a.typ)
	} else if assigned {
		count, _ = value.AsBigFloat().Int64()
	} else if r.needed[a] {
		count = max(count, 1)
	}
	var blocks []cty.Value
	for i := range int(count) {
		blocks = append(blocks, r.object(a, index+i))
	}
	return collect(a.typ, blocks...)
}
