package tfeval

import (
	"iter"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
)

type valueKind uint8

const (
	unknownKind valueKind = iota
	knownKind
	// partialKind is a collection whose keys are known, but not all it holds.
	partialKind
	// openKind is an object that can only be asked for an attribute by name,
	// such as a resource: without the provider, nobody knows what else it has.
	openKind
)

// Value is a cty value with its history. cty's own unknowns and marks won't do:
// they carry no reason, and most functions smear marks over their whole result.
type Value struct {
	kind valueKind
	// Terraform knows some text not to be null, or notEmpty, even while it does not know the
	// text. That holds for as long as the references are those of notNullWith.
	notEmpty    bool
	notNullWith *referenceSet
	Cause       compare.UnknownKind // of unknownKind and openKind
	Exact       cty.Value           // of knownKind
	// parts are the elements of partialKind. A knownKind may have them too, for
	// their history alone: Exact has the last word on types and defaults.
	parts    *parts
	external *external
	pieces   *[]Value // see [Evaluator.Pieces]
	Reason   string   // of unknownKind and openKind
	extent   extent
	// Marks and trail apply to every element as well.
	Marks Marks
	trail *trail
}

type parts struct {
	mapping bool
	keys    []string // sorted, for a mapping
	items   []Value
	// shape is what decided which elements there are.
	shape Marks
	// deep has the marks of the shape and of everything inside.
	deep Marks
}

// Known returns a value with no history.
func Known(exact cty.Value) Value { return Value{kind: knownKind, Exact: exact} }

// Unknown returns an unknown of no particular kind.
func Unknown(reason string) Value { return Value{Reason: reason} }

// UnknownOf returns an unknown of a kind.
func UnknownOf(cause compare.UnknownKind, reason string) Value {
	return Value{Cause: cause, Reason: reason}
}

// Open makes an unknown into an object whose attributes can be asked for.
func (v Value) Open(whole Marks, attribute func(name string) Value) Value {
	v.kind, v.external = openKind, &external{whole: whole.references, attribute: attribute}
	return v
}

func isMapping(t cty.Type) bool  { return t.IsObjectType() || t.IsMapType() }
func isSequence(t cty.Type) bool { return t.IsTupleType() || t.IsListType() }

// IsKnown reports whether the value is wholly known.
func (v Value) IsKnown() bool { return v.kind == knownKind }

// IsNull reports whether the value is known to be null.
func (v Value) IsNull() bool { return v.kind == knownKind && v.Exact.IsNull() }

// Is says whether the value is known, not null and of a type that matches.
func (v Value) Is(matches func(cty.Type) bool) bool {
	return v.kind == knownKind && !v.Exact.IsNull() && matches(v.Exact.Type())
}

// IsString reports whether the value is a known string.
func (v Value) IsString() bool { return v.Is(cty.String.Equals) }

// IsSet reports whether the value is a known set.
func (v Value) IsSet() bool { return v.Is(cty.Type.IsSetType) }

// IsMapping reports whether the value is a map or an object with known keys.
func (v Value) IsMapping() bool {
	return v.Is(isMapping) || v.kind == partialKind && v.parts.mapping
}

// IsSequence reports whether the value is a list or a tuple of known length.
func (v Value) IsSequence() bool {
	return v.Is(isSequence) || v.kind == partialKind && !v.parts.mapping
}

// IsListLike reports whether the value is a sequence or a set.
func (v Value) IsListLike() bool { return v.IsSequence() || v.IsSet() }

// IsCollection reports whether the value has elements that can be listed.
func (v Value) IsCollection() bool { return v.IsMapping() || v.IsListLike() }

// Marked adds marks.
func (v Value) Marked(m Marks) Value {
	v.Marks = v.Marks.With(m)
	return v
}

// DeepMarks has the marks of the value and of all that it holds.
func (v Value) DeepMarks() Marks {
	if v.external != nil {
		return v.Marks.With(Marks{references: v.external.whole})
	}
	if v.parts == nil {
		return v.Marks
	}
	return v.Marks.With(v.parts.deep)
}

// ShapeMarks has the marks of a collection's keys and length.
func (v Value) ShapeMarks() Marks {
	if v.parts == nil {
		return v.Marks.withSureType()
	}
	return v.Marks.With(v.parts.shape).withSureType()
}

// DerivedFrom gives a computed value the history of an operand.
func (v Value) DerivedFrom(operand Value) Value {
	v.Marks = v.Marks.With(operand.DeepMarks().withSureType())
	if !v.trail.isNamed() {
		v.trail = operand.mainTrail()
	}
	return v
}

// mainTrail is the trail to follow from a value that is used as a whole.
func (v Value) mainTrail() *trail {
	if v.trail.isNamed() {
		return v.trail
	}
	if v.parts != nil {
		for _, item := range v.parts.items {
			if item.trail.isNamed() {
				return item.trail
			}
		}
	}
	return nil
}

// AsUnknown returns the unknown that keeps a value from being wholly known.
func (v Value) AsUnknown() Value {
	references := v.outerMarks().references
	if v.kind == partialKind {
		v = v.passTo(v.parts.items[slices.IndexFunc(v.parts.items, func(item Value) bool { return item.kind != knownKind })]).AsUnknown()
	}
	v.Marks.references = references
	return Value{Cause: v.Cause, Reason: v.Reason, Marks: v.Marks, trail: v.trail}
}

// passTo passes a collection's history on to one of its elements.
func (v Value) passTo(element Value) Value {
	element.Marks = element.Marks.With(v.Marks)
	element.trail = v.trail.then(element.trail)
	return element
}

// Retyped keeps the history of v for exact, which is v after a conversion.
func (v Value) Retyped(exact cty.Value) Value {
	if v.parts != nil && (exact.IsNull() || exact.Type().IsSetType()) {
		v.Marks, v.trail, v.parts = v.DeepMarks(), v.trail.then(Value{parts: v.parts}.mainTrail()), nil
	}
	v.kind, v.Exact, v.extent = knownKind, exact, extent{}
	return v
}

// Length counts a collection's elements.
func (v Value) Length() int {
	if v.kind == partialKind {
		return len(v.parts.items)
	}
	return v.Exact.LengthInt()
}

// part returns the recorded element i of a known collection, given its value.
func (v Value) part(i int, exact cty.Value) Value {
	item := v.parts.items[i]
	converted := item.Retyped(exact)
	if item.kind == knownKind && item.parts != nil {
		// Measuring a large element at each access would be quadratic.
		converted.extent = item.extent
	}
	return v.passTo(converted)
}

// at returns an element of a sequence.
func (v Value) at(i int) Value {
	if v.kind == partialKind {
		return v.passTo(v.parts.items[i])
	}
	exact := v.Exact.Index(cty.NumberIntVal(int64(i)))
	if v.parts == nil {
		return v.passTo(Known(exact))
	}
	return v.part(i, exact)
}

// Get returns an element of a mapping.
func (v Value) Get(key string) (Value, bool) {
	i, recorded := 0, false
	if v.parts != nil {
		i, recorded = slices.BinarySearch(v.parts.keys, key)
	}
	var exact cty.Value
	switch {
	case v.kind == partialKind && recorded:
		return v.passTo(v.parts.items[i]), true
	case v.kind == partialKind:
		return Value{}, false
	case v.Exact.Type().IsObjectType() && v.Exact.Type().HasAttribute(key):
		exact = v.Exact.GetAttr(key)
	case v.Exact.Type().IsMapType() && v.Exact.HasIndex(cty.StringVal(key)).True():
		exact = v.Exact.Index(cty.StringVal(key))
	default:
		return Value{}, false
	}
	if recorded {
		return v.part(i, exact), true
	}
	return v.passTo(Known(exact)).Marked(v.ShapeMarks()), true
}

// Elements yields a collection's keys and elements in Terraform's order.
func (v Value) Elements() iter.Seq2[cty.Value, Value] {
	return func(yield func(cty.Value, Value) bool) {
		if v.kind == partialKind {
			for i, item := range v.parts.items {
				key := cty.NumberIntVal(int64(i))
				if v.parts.mapping {
					key = cty.StringVal(v.parts.keys[i])
				}
				if !yield(key, v.passTo(item)) {
					return
				}
			}
			return
		}
		for i, it := 0, v.Exact.ElementIterator(); it.Next(); i++ {
			key, exact := it.Element()
			var element Value
			switch {
			case v.parts == nil:
				element = v.passTo(Known(exact))
			case v.parts.mapping:
				element, _ = v.Get(key.AsString())
			default:
				element = v.part(i, exact)
			}
			if !yield(key, element) {
				return
			}
		}
	}
}

// Items lists a collection's elements.
func (v Value) Items() []Value {
	items := make([]Value, 0, v.Length())
	for _, item := range v.Elements() {
		items = append(items, item)
	}
	return items
}

// ofShape gives a collection's history to a key of it, or to a fact such as its length.
func (v Value) ofShape(exact cty.Value) Value {
	return Value{kind: knownKind, Exact: exact, Marks: v.ShapeMarks(), trail: v.trail}
}

// Tuple builds one. shape has the marks of what decided its length.
func (b *budget) Tuple(items []Value, shape Marks, at hcl.Range) Value {
	v := b.collection(&parts{items: items, shape: shape}, at)
	if v.kind == knownKind {
		exact := make([]cty.Value, len(items))
		for i := range items {
			exact[i] = items[i].Exact
		}
		v.Exact = cty.TupleVal(exact)
	}
	return v
}

// Object builds one. shape has the marks of what decided its keys.
func (b *budget) Object(attributes map[string]Value, shape Marks, at hcl.Range) Value {
	p := &parts{mapping: true, shape: shape, keys: make([]string, 0, len(attributes)), items: make([]Value, len(attributes))}
	for key := range attributes {
		p.keys = append(p.keys, key)
	}
	slices.Sort(p.keys)
	for i, key := range p.keys {
		p.items[i] = attributes[key]
	}
	v := b.collection(p, at)
	if v.kind == knownKind {
		exact := make(map[string]cty.Value, len(attributes))
		for i, key := range p.keys {
			exact[key] = p.items[i].Exact
		}
		v.Exact = cty.ObjectVal(exact)
	}
	return v
}

func (b *budget) collection(p *parts, at hcl.Range) Value {
	// Where Terraform does not know the keys or the length, it knows no element.
	v := Value{kind: knownKind, parts: p, extent: extent{size: 1}, Marks: Marks{Sensitive: p.shape.Sensitive, references: p.shape.references}}
	p.deep = p.shape
	for _, key := range p.keys {
		v.extent.size += len(key) / bytesPerUnit
	}
	for _, item := range p.items {
		if item.kind != knownKind {
			v.kind = partialKind
		}
		v.extent.include(b.extentOf(item, at))
		p.deep = p.deep.With(item.DeepMarks())
	}
	if !b.fits(v.extent, at) || !b.Spend(4+2*len(p.items), at) {
		return Stopped
	}
	return v
}
