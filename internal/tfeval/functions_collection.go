package tfeval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func (c call) length() Value {
	if len(c.args) != 1 {
		return c.unsupported()
	}
	v := c.args[0]
	if v.IsString() {
		if length, err := stdlib.Strlen(v.Exact); err == nil && c.Spend(c.extentOf(v, c.at).size, c.at) {
			return c.result(Known(length))
		}
	}
	if v.Marks.UnsureType && v.Is(cty.Type.IsPrimitiveType) {
		return unknownType(v)
	}
	if v = c.iterable(v); v.kind == unknownKind {
		return v
	}
	return v.ofShape(cty.NumberIntVal(int64(v.Length())))
}

func (c call) keys() Value {
	if len(c.args) != 1 || c.args[0].kind != partialKind || !c.args[0].IsMapping() {
		v := c.library()
		if v.kind == knownKind {
			v.Marks = c.args[0].ShapeMarks().With(Marks{UnsureType: c.args[0].Marks.UnsureType})
		}
		return v
	}
	mapping := c.args[0]
	items := make([]Value, mapping.Length())
	for i, key := range mapping.parts.keys {
		items[i] = mapping.ofShape(cty.StringVal(key))
	}
	return c.Tuple(items, mapping.ShapeMarks(), c.at).withUnsureShape()
}

func (c call) lookup() Value {
	if len(c.args) != 2 && len(c.args) != 3 {
		return c.unsupported()
	}
	mapping, key := c.args[0], c.asScalar(c.args[1], cty.String, c.at)
	switch {
	case mapping.kind == unknownKind:
		return mapping
	case key.kind != knownKind:
		return key
	case mapping.kind != openKind && !mapping.IsMapping():
		return c.fails()
	}
	element, found := mapping.keyed(key)
	if len(c.args) == 2 {
		if !found {
			return c.missing(mapping, key)
		}
		return element
	}
	fallback := c.args[2]
	if mapping.Is(cty.Type.IsMapType) {
		var err error
		if fallback, err = c.Conform(fallback, mapping.Exact.Type().ElementType(), nil, c.at); err != nil {
			return c.fails()
		}
	} else if mapping.kind == partialKind || mapping.DeepMarks().UnsureType {
		// If this is a map, the fallback takes the type of its elements.
		fallback.Marks.UnsureType = fallback.Marks.UnsureType || !fallback.IsString()
	}
	if found {
		return element
	}
	return fallback.Marked(mapping.ShapeMarks().With(key.Marks))
}

func (c call) element() Value {
	if len(c.args) != 2 || !c.args[0].IsSequence() || c.args[0].Length() == 0 {
		return c.library()
	}
	list, index := c.args[0], c.asScalar(c.args[1], cty.Number, c.at)
	if index.kind != knownKind {
		return index
	}
	i, whole := WholeNumber(index.Exact)
	if !whole || i < 0 || i > maxValueSize {
		return c.library()
	}
	return list.at(i % list.Length()).Marked(index.Marks.With(list.ShapeMarks()))
}

func (c call) one() Value {
	if len(c.args) != 1 {
		return c.unsupported()
	}
	list := c.iterable(c.args[0])
	switch {
	case list.kind == unknownKind:
		return list
	case list.IsMapping() || list.Length() > 1:
		return c.fails()
	case list.Length() == 1:
		return list.Items()[0].Marked(list.ShapeMarks())
	case list.Exact.Type().IsCollectionType():
		return list.ofShape(cty.NullVal(list.Exact.Type().ElementType()))
	}
	return list.ofShape(cty.NullVal(cty.DynamicPseudoType))
}

// coalesce skips empty strings as well as nulls, unlike cty's.
func (c call) coalesce() Value {
	var marks Marks
	var types []cty.Type
	for _, arg := range c.args {
		marks.Sensitive = marks.Sensitive || arg.DeepMarks().Sensitive
		marks.UnsureType = marks.UnsureType || arg.DeepMarks().UnsureType
		if arg.kind == knownKind {
			types = append(types, arg.Exact.Type())
			c.Spend(unificationWork(arg.Exact.Type())+len(c.args)/32, c.at)
		}
	}
	i := slices.IndexFunc(c.args, func(arg Value) bool {
		return !arg.IsNull() && (!arg.IsString() || arg.Exact.AsString() != "")
	})
	if i < 0 || c.Err != nil {
		return c.fails()
	}
	for _, skipped := range c.args[:i] {
		marks = marks.With(skipped.Marks.withSureType())
	}
	v := c.args[i].Marked(marks)
	if len(types) < len(c.args) {
		if v.kind == unknownKind {
			return v
		}
		for _, other := range c.args {
			if other.kind != knownKind || other.IsSet() {
				v = c.unifyWithUnknown(v, other)
			}
		}
		return v
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return c.fails()
	}
	v, err := c.Conform(v, common, nil, c.at)
	if err != nil {
		return c.result(c.unsupported())
	}
	return v
}

func (c call) merge() Value {
	attributes := map[string]Value{}
	// An element stands only because no later argument has its key.
	var later Marks
	allObjects := true
	for _, arg := range slices.Backward(c.args) {
		if !arg.IsMapping() && !arg.IsNull() {
			return c.rearranged(arg.unusable("an argument of merge() is not a map"))
		}
		allObjects = allObjects && arg.Is(cty.Type.IsObjectType)
		if !arg.IsNull() && c.Spend(arg.Length(), c.at) {
			for key, element := range arg.Elements() {
				if _, taken := attributes[key.AsString()]; !taken {
					attributes[key.AsString()] = element.Marked(later)
				}
			}
		}
		later = later.With(arg.ShapeMarks())
	}
	merged := c.Object(attributes, later, c.at)
	if allObjects {
		return merged
	}
	return c.rearranged(merged)
}

// rearranged lets the library have the last word on a result, if it can run.
func (c call) rearranged(built Value) Value {
	if slices.ContainsFunc(c.args, func(arg Value) bool { return arg.kind != knownKind }) {
		return built.withUnsureShape()
	}
	exact := c.library()
	if exact.kind != knownKind || built.kind != knownKind || !exact.IsCollection() || exact.Length() != built.Length() {
		return exact
	}
	if exact.Marks.UnsureType {
		built = built.withUnsureShape()
	}
	built = built.Retyped(exact.Exact)
	built.extent = exact.extent
	return built
}

func (c call) rearrange() Value {
	var shape Marks
	for _, arg := range c.args {
		if arg.kind == unknownKind || arg.kind == openKind {
			return arg.AsUnknown()
		}
		if shape = shape.With(arg.ShapeMarks()); c.name == "coalescelist" && arg.IsSequence() && arg.Length() > 0 {
			break
		}
	}
	if c.name == "zipmap" {
		return c.rearranged(c.zipMap(shape))
	}
	items, unknown := c.rearrangedItems(&shape)
	if unknown != nil {
		return c.rearranged(*unknown)
	}
	return c.rearranged(c.Tuple(items, shape, c.at))
}

func (c call) rearrangedItems(shape *Marks) (items []Value, unknown *Value) {
	n := len(c.args)
	allSequences := !slices.ContainsFunc(c.args, func(arg Value) bool { return !arg.IsSequence() })
	switch {
	case n == 0:
	case c.name == "values" && n == 1 && c.args[0].IsMapping():
		return c.args[0].Items(), nil
	case c.name == "flatten" && n == 1 && c.args[0].IsListLike():
		return items, flatten(c.args[0], &items, shape)
	case c.name == "reverse" && n == 1 && allSequences:
		items = c.args[0].Items()
		slices.Reverse(items)
		return items, nil
	case c.name == "slice" && n == 3 && c.args[0].IsSequence():
		return c.slice()
	case (c.name == "concat" || c.name == "coalescelist") && allSequences:
		for _, list := range c.args {
			if (c.name == "concat" || len(items) == 0) && c.Spend(list.Length(), c.at) {
				items = append(items, list.Items()...)
			}
		}
		return items, nil
	}
	return nil, new(c.unsupported())
}

// flatten gives up on an unknown element, which might be a list itself.
func flatten(list Value, items *[]Value, shape *Marks) *Value {
	*shape = shape.With(list.ShapeMarks())
	for _, element := range list.Elements() {
		switch {
		case element.kind == unknownKind:
			return &element
		case !element.IsListLike():
			*items = append(*items, element)
		default:
			if unknown := flatten(element, items, shape); unknown != nil {
				return unknown
			}
		}
	}
	return nil
}

func (c call) slice() ([]Value, *Value) {
	if c.args[1].Is(cty.Number.Equals) && c.args[2].Is(cty.Number.Equals) {
		start, wholeStart := WholeNumber(c.args[1].Exact)
		end, wholeEnd := WholeNumber(c.args[2].Exact)
		if wholeStart && wholeEnd && 0 <= start && start <= end && end <= c.args[0].Length() {
			return c.args[0].Items()[start:end], nil
		}
	}
	return nil, new(c.unsupported())
}

func (c call) zipMap(shape Marks) Value {
	if len(c.args) != 2 || !c.args[0].IsSequence() || !c.args[1].IsSequence() || c.args[0].Length() != c.args[1].Length() {
		return c.unsupported()
	}
	attributes := map[string]Value{}
	for i, key := range c.args[0].Items() {
		if !key.IsString() {
			return key.unusable("a key of zipmap() is not a string")
		}
		shape = shape.With(key.Marks.withSureType())
		attributes[key.Exact.AsString()] = c.args[1].at(i).Marked(key.Marks.withSureType())
	}
	return c.Object(attributes, shape, c.at)
}

func (c call) toCollection() Value {
	if len(c.args) != 1 {
		return c.unsupported()
	}
	want := cty.List(cty.DynamicPseudoType)
	switch c.name {
	case "toset":
		want = cty.Set(cty.DynamicPseudoType)
	case "tomap":
		want = cty.Map(cty.DynamicPseudoType)
	}
	v, err := c.Conform(c.args[0], want, nil, c.at)
	if err != nil {
		return c.fails()
	}
	if v.kind == partialKind {
		// The unknown elements may not fit the others.
		c.noteUnknown(v.AsUnknown())
	}
	return v
}
