package tfconfig

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// ownFunction returns the functions that need more than wholly known values.
// Most of them only pick or rearrange elements, so an unknown or sensitive
// element must not spread to its neighbours.
func ownFunction(name string) func(call) value {
	switch name {
	case "length":
		return call.length
	case "lookup":
		return call.lookup
	case "element":
		return call.element
	case "one":
		return call.one
	case "coalesce":
		return call.coalesce
	case "keys":
		return call.keys
	case "merge":
		return call.merge
	case "concat", "flatten", "values", "zipmap", "reverse", "slice", "coalescelist":
		return call.rearrange
	case "tolist", "toset", "tomap":
		return call.toCollection
	case "sensitive", "nonsensitive":
		return call.sensitivity
	case "file", "filebase64", "filemd5", "filesha1", "filesha256", "filesha512", "filebase64sha256", "filebase64sha512":
		return call.file
	case "fileexists":
		return call.fileExists
	case "fileset":
		return call.fileSet
	case "templatefile":
		return call.templateFile
	case "abspath":
		return call.absPath
	}
	return nil
}

// summary is a fact about the keys of a collection.
func summary(exact cty.Value, collection value) value {
	return value{kind: knownKind, exact: exact, taint: collection.shapeTaint(), trail: collection.trail}
}

func (c call) length() value {
	if len(c.args) != 1 {
		return c.misused()
	}
	v := c.args[0]
	if v.isString() {
		if length, err := stdlib.Strlen(v.exact); err == nil && c.spend(c.extentOf(v, c.at).size, c.at) {
			return c.result(known(length))
		}
	}
	if v.taint.loose && v.is(cty.Type.IsPrimitiveType) {
		return typeInDoubt(v)
	}
	if v = c.iterable(v); v.kind == unknownKind {
		return v
	}
	return summary(cty.NumberIntVal(int64(v.length())), v)
}

func (c call) keys() value {
	if len(c.args) != 1 || c.args[0].kind != partialKind || !c.args[0].isMapping() {
		v := c.library()
		if v.kind == knownKind {
			v.taint = c.args[0].shapeTaint().with(taint{loose: c.args[0].taint.loose})
		}
		return v
	}
	mapping := c.args[0]
	items := make([]value, mapping.length())
	for i, key := range mapping.parts.keys {
		items[i] = mapping.keyOf(cty.StringVal(key))
	}
	return c.tuple(items, mapping.shapeTaint(), c.at).looselyShaped()
}

func (c call) lookup() value {
	if len(c.args) != 2 && len(c.args) != 3 {
		return c.misused()
	}
	mapping, key := c.args[0], c.asScalar(c.args[1], cty.String, c.at)
	switch {
	case mapping.kind == unknownKind:
		return mapping
	case key.kind != knownKind:
		return key
	case mapping.kind != openKind && !mapping.isMapping():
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
	if mapping.is(cty.Type.IsMapType) {
		var err error
		if fallback, err = c.conform(fallback, mapping.exact.Type().ElementType(), nil, c.at); err != nil {
			return c.fails()
		}
	} else if mapping.kind == partialKind || mapping.deepTaint().loose {
		// If this is a map, the fallback takes the type of its elements.
		fallback.taint.loose = fallback.taint.loose || !fallback.isString()
	}
	if found {
		return element
	}
	return fallback.tainted(mapping.shapeTaint().with(key.taint))
}

func (c call) element() value {
	if len(c.args) != 2 || !c.args[0].isSequence() || c.args[0].length() == 0 {
		return c.library()
	}
	list, index := c.args[0], c.asScalar(c.args[1], cty.Number, c.at)
	if index.kind != knownKind {
		return index
	}
	i, whole := wholeNumber(index.exact)
	if !whole || i < 0 || i > maxValueSize {
		return c.library()
	}
	return list.at(i % list.length()).tainted(index.taint.with(list.shapeTaint()))
}

func (c call) one() value {
	if len(c.args) != 1 {
		return c.misused()
	}
	list := c.iterable(c.args[0])
	switch {
	case list.kind == unknownKind:
		return list
	case list.isMapping() || list.length() > 1:
		return c.fails()
	case list.length() == 1:
		return list.items()[0].tainted(list.shapeTaint())
	case list.exact.Type().IsCollectionType():
		return summary(cty.NullVal(list.exact.Type().ElementType()), list)
	}
	return summary(cty.NullVal(cty.DynamicPseudoType), list)
}

// coalesce skips empty strings as well as nulls, unlike cty's.
func (c call) coalesce() value {
	var decided taint
	var types []cty.Type
	for _, arg := range c.args {
		decided.sensitive = decided.sensitive || arg.deepTaint().sensitive
		decided.loose = decided.loose || arg.deepTaint().loose
		if arg.kind == knownKind {
			types = append(types, arg.exact.Type())
			c.spend(unificationWork(arg.exact.Type())+len(c.args)/32, c.at)
		}
	}
	i := slices.IndexFunc(c.args, func(arg value) bool {
		return !arg.isNull() && (!arg.isString() || arg.exact.AsString() != "")
	})
	if i < 0 || c.err != nil {
		return c.fails()
	}
	for _, skipped := range c.args[:i] {
		decided = decided.with(skipped.taint.firm())
	}
	v := c.args[i].tainted(decided)
	if len(types) < len(c.args) {
		if v.kind == unknownKind {
			return v
		}
		for _, other := range c.args {
			if other.kind != knownKind || other.isSet() {
				v = c.unifyBlindly(v, other)
			}
		}
		return v
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return c.fails()
	}
	v, err := c.conform(v, common, nil, c.at)
	if err != nil {
		return c.result(c.misused())
	}
	return v
}

func (c call) merge() value {
	attributes := map[string]value{}
	// An element stands only because no later argument has its key.
	var later taint
	allObjects := true
	for _, arg := range slices.Backward(c.args) {
		if !arg.isMapping() && !arg.isNull() {
			return c.rearranged(arg.unusable("an argument of merge() is not a map"))
		}
		allObjects = allObjects && arg.is(cty.Type.IsObjectType)
		if !arg.isNull() && c.spend(arg.length(), c.at) {
			for key, element := range arg.elements() {
				if _, taken := attributes[key.AsString()]; !taken {
					attributes[key.AsString()] = element.tainted(later)
				}
			}
		}
		later = later.with(arg.shapeTaint())
	}
	merged := c.object(attributes, later, c.at)
	if allObjects {
		return merged
	}
	return c.rearranged(merged)
}

// rearranged lets the library have the last word on a result, if it can run.
func (c call) rearranged(built value) value {
	if slices.ContainsFunc(c.args, func(arg value) bool { return arg.kind != knownKind }) {
		return built.looselyShaped()
	}
	exact := c.library()
	if exact.kind != knownKind || built.kind != knownKind || !exact.isCollection() || exact.length() != built.length() {
		return exact
	}
	if exact.taint.loose {
		built = built.looselyShaped()
	}
	built = built.retyped(exact.exact)
	built.extent = exact.extent
	return built
}

func (c call) rearrange() value {
	var shape taint
	for _, arg := range c.args {
		if arg.kind == unknownKind || arg.kind == openKind {
			return arg.blame()
		}
		shape = shape.with(arg.shapeTaint())
	}
	if c.name == "zipmap" {
		return c.rearranged(c.zipMap(shape))
	}
	items, gap := c.rearrangedItems(&shape)
	if gap != nil {
		return c.rearranged(*gap)
	}
	return c.rearranged(c.tuple(items, shape, c.at))
}

func (c call) rearrangedItems(shape *taint) (items []value, gap *value) {
	n := len(c.args)
	allSequences := !slices.ContainsFunc(c.args, func(arg value) bool { return !arg.isSequence() })
	switch {
	case n == 0:
	case c.name == "values" && n == 1 && c.args[0].isMapping():
		return c.args[0].items(), nil
	case c.name == "flatten" && n == 1 && c.args[0].isListLike():
		return items, flatten(c.args[0], &items, shape)
	case c.name == "reverse" && n == 1 && allSequences:
		items = c.args[0].items()
		slices.Reverse(items)
		return items, nil
	case c.name == "slice" && n == 3 && c.args[0].isSequence():
		return c.slice()
	case (c.name == "concat" || c.name == "coalescelist") && allSequences:
		for _, list := range c.args {
			if (c.name == "concat" || len(items) == 0) && c.spend(list.length(), c.at) {
				items = append(items, list.items()...)
			}
		}
		return items, nil
	}
	return nil, new(c.misused())
}

// flatten gives up on an unknown element, which might be a list itself.
func flatten(list value, items *[]value, shape *taint) *value {
	*shape = shape.with(list.shapeTaint())
	for _, element := range list.elements() {
		switch {
		case element.kind == unknownKind:
			return &element
		case !element.isListLike():
			*items = append(*items, element)
		default:
			if gap := flatten(element, items, shape); gap != nil {
				return gap
			}
		}
	}
	return nil
}

func (c call) slice() ([]value, *value) {
	if c.args[1].is(cty.Number.Equals) && c.args[2].is(cty.Number.Equals) {
		start, wholeStart := wholeNumber(c.args[1].exact)
		end, wholeEnd := wholeNumber(c.args[2].exact)
		if wholeStart && wholeEnd && 0 <= start && start <= end && end <= c.args[0].length() {
			return c.args[0].items()[start:end], nil
		}
	}
	return nil, new(c.misused())
}

func (c call) zipMap(shape taint) value {
	if len(c.args) != 2 || !c.args[0].isSequence() || !c.args[1].isSequence() || c.args[0].length() != c.args[1].length() {
		return c.misused()
	}
	attributes := map[string]value{}
	for i, key := range c.args[0].items() {
		if !key.isString() {
			return key.unusable("a key of zipmap() is not a string")
		}
		shape = shape.with(key.taint.firm())
		attributes[key.exact.AsString()] = c.args[1].at(i).tainted(key.taint.firm())
	}
	return c.object(attributes, shape, c.at)
}

func (c call) toCollection() value {
	if len(c.args) != 1 {
		return c.misused()
	}
	want := cty.List(cty.DynamicPseudoType)
	switch c.name {
	case "toset":
		want = cty.Set(cty.DynamicPseudoType)
	case "tomap":
		want = cty.Map(cty.DynamicPseudoType)
	}
	v, err := c.conform(c.args[0], want, nil, c.at)
	if err != nil {
		return c.fails()
	}
	if v.kind == partialKind {
		// The unknown elements may not fit the others.
		c.doubt(v.blame())
	}
	return v
}

// sensitivity leaves sensitive what is so inside a collection, as Terraform does.
func (c call) sensitivity() value {
	if len(c.args) != 1 {
		return c.misused()
	}
	v := c.args[0]
	v.taint.sensitive = c.name == "sensitive"
	if v.parts != nil && v.parts.shape.sensitive && !v.taint.sensitive {
		revealed := *v.parts
		revealed.shape.sensitive = false
		v.parts = &revealed
	}
	return v
}
