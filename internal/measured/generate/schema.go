package main

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/measured"
)

// argument is an attribute, a nested block, or the resource's own block.
type argument struct {
	measured.Argument
	// path is Path without a block's ".#".
	name, path string
	parent     *argument
	children   []*argument
	// typ is the type of its value, and element that of one block.
	typ, element cty.Type
	block        *tfjson.SchemaBlockType

	// values are those to try, at least two. Those of a block are counts.
	values []cty.Value
	// listed means that values are all that the provider allows.
	listed bool
	// checked means that validation refuses a made-up value.
	checked bool
	// omitted is what state holds when it is left out, and stored what it holds for values[0].
	omitted, stored cty.Value

	probes []*probe
	// apart means that it is probed in requests of its own.
	apart bool
	// among, addedAmong, twin, errors and skipped come from hints.toml.
	among           []assignment
	addedAmong      assignment
	twin            *argument
	errors, skipped bool
	// accepted are siblings that got a probe past a refusal, and refusals those that none did.
	accepted assignment
	refusals []string
}

// assignment gives arguments their values, and blocks their counts.
type assignment map[*argument]cty.Value

func (values assignment) with(more assignment) assignment {
	merged := assignment{}
	maps.Copy(merged, values)
	maps.Copy(merged, more)
	return merged
}

func newResource(schema *tfjson.SchemaBlock) *argument {
	resource := &argument{}
	resource.addChildren(schema)
	return resource
}

func (a *argument) addChildren(schema *tfjson.SchemaBlock) {
	types := map[string]cty.Type{}
	add := func(name string) *argument {
		child := &argument{name: name, path: strings.TrimPrefix(a.path+"."+name, "."), parent: a}
		child.Path, child.Unordered = child.path, a.Unordered
		a.children = append(a.children, child)
		return child
	}
	for name, s := range schema.Attributes {
		child := add(name)
		child.typ, child.Kind, child.omitted = s.AttributeType, kindOf(s.AttributeType), cty.NullVal(s.AttributeType)
		child.Required, child.Optional, child.Computed, child.Sensitive, child.WriteOnly = s.Required, s.Optional, s.Computed, s.Sensitive, s.WriteOnly
		child.Unordered = child.Unordered || child.typ.IsSetType()
		if s.Computed && child.typ.IsCollectionType() {
			child.omitted = collect(child.typ)
		}
		types[name] = child.typ
	}
	for name, s := range schema.NestedBlocks {
		child := add(name)
		child.block, child.Kind, child.Required, child.Optional = s, measured.Block, s.MinItems > 0, s.MinItems == 0
		child.Path += ".#"
		child.Unordered = child.Unordered || s.NestingMode == tfjson.SchemaNestingModeSet
		child.addChildren(s.Block)
		switch s.NestingMode {
		case tfjson.SchemaNestingModeList:
			child.typ = cty.List(child.element)
		case tfjson.SchemaNestingModeSet:
			child.typ = cty.Set(child.element)
		default:
			child.typ, s.MaxItems = child.element, 1
		}
		types[name] = child.typ
	}
	slices.SortFunc(a.children, func(x, y *argument) int { return strings.Compare(x.Path, y.Path) })
	a.element = cty.Object(types)
}

func kindOf(t cty.Type) measured.Kind {
	switch {
	case t == cty.String:
		return measured.String
	case t == cty.Number:
		return measured.Number
	case t == cty.Bool:
		return measured.Bool
	case (t.IsListType() || t.IsSetType()) && t.ElementType().IsPrimitiveType():
		return measured.List
	}
	return measured.Opaque
}

// all lists what is inside a block, but for timeouts, which are no part of the resource.
func (a *argument) all() (inside []*argument) {
	for _, child := range a.children {
		if child.path != "timeouts" {
			inside = append(append(inside, child), child.all()...)
		}
	}
	return inside
}

func (a *argument) settable() bool { return (a.Required || a.Optional) && a.path != "id" }

// collect makes a value of a type from its elements.
func collect(t cty.Type, elements ...cty.Value) cty.Value {
	switch empty := len(elements) == 0; {
	case t.IsListType() && empty:
		return cty.ListValEmpty(t.ElementType())
	case t.IsListType():
		return cty.ListVal(elements)
	case t.IsSetType() && empty:
		return cty.SetValEmpty(t.ElementType())
	case t.IsSetType():
		return cty.SetVal(elements)
	case t.IsMapType() && empty:
		return cty.MapValEmpty(t.ElementType())
	case t.IsMapType():
		entries := map[string]cty.Value{}
		for i, element := range elements {
			entries[string(rune('a'+i))] = element
		}
		return cty.MapVal(entries)
	case empty:
		return cty.NullVal(t)
	}
	return elements[0]
}

// in finds the argument's value in a resource, going through the first of each block.
func (a *argument) in(resource cty.Value) cty.Value {
	if a.parent == nil {
		return resource
	}
	block := a.parent.in(resource)
	switch {
	case !block.IsKnown():
		return cty.UnknownVal(a.typ)
	case isEmpty(block):
		return cty.NullVal(a.typ)
	case block.Type().IsCollectionType():
		block = block.AsValueSlice()[0]
	}
	return block.GetAttr(a.name)
}

// isEmpty reports whether the provider's SDK takes a value for none.
func isEmpty(value cty.Value) bool {
	switch {
	case !value.IsKnown():
		return false
	case value.IsNull():
		return true
	case value.Type().IsCollectionType():
		return value.LengthInt() == 0
	}
	return value.RawEquals(cty.StringVal("")) || value.RawEquals(cty.Zero) || value.RawEquals(cty.False)
}

// same compares values as the SDK does, for which null and empty are alike at any depth.
func same(x, y cty.Value) bool {
	if isEmpty(x) || isEmpty(y) {
		return isEmpty(x) && isEmpty(y)
	}
	if x.IsKnown() && y.IsKnown() && x.CanIterateElements() && !x.Type().IsMapType() {
		return slices.EqualFunc(x.AsValueSlice(), y.AsValueSlice(), same)
	}
	return x.RawEquals(y)
}
