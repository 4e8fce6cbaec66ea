package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// splatItem is the name under which a splat binds its element. No identifier
// can clash with it.
const splatItem = "*"

// withLine notes the line of an element in a literal that spans several.
func withLine(element Value, at, literal hcl.Range) Value {
	if literal.Start.Line == literal.End.Line {
		return element
	}
	return element.Via("", at)
}

func (e *Evaluator) tupleLiteral(expr *hclsyntax.TupleConsExpr, s *Scope) Value {
	items := make([]Value, len(expr.Exprs))
	for i, item := range expr.Exprs {
		items[i] = withLine(e.Eval(item, s), item.Range(), expr.SrcRange)
	}
	return e.Tuple(items, Marks{}, expr.SrcRange)
}

func (e *Evaluator) objectLiteral(expr *hclsyntax.ObjectConsExpr, s *Scope) Value {
	attributes := make(map[string]Value, len(expr.Items))
	var shape Marks
	for _, item := range expr.Items {
		key := e.Scalar(item.KeyExpr, s, cty.String)
		if key.kind != knownKind {
			for _, other := range expr.Items {
				key = e.ReferringTo(key, s, other.KeyExpr, other.ValueExpr)
			}
			return key
		}
		shape = shape.With(key.Marks)
		attributes[key.Exact.AsString()] = withLine(e.Eval(item.ValueExpr, s), item.KeyExpr.Range(), expr.SrcRange).Marked(key.Marks)
	}
	return e.Object(attributes, shape, expr.SrcRange)
}

func (e *Evaluator) objectKey(expr *hclsyntax.ObjectConsKeyExpr, s *Scope) Value {
	if !expr.ForceNonLiteral {
		if name := hcl.ExprAsKeyword(expr.Wrapped); name != "" {
			return Known(cty.StringVal(name))
		}
		if _, dotted := expr.Wrapped.(*hclsyntax.ScopeTraversalExpr); dotted {
			return Unknown("an object key is ambiguous without parentheses")
		}
	}
	return e.Eval(expr.Wrapped, s)
}

// iterable passes on a collection, and turns anything else into an unknown.
func (e *Evaluator) iterable(v Value) Value {
	switch {
	case v.IsCollection():
		return v
	case v.kind == knownKind:
		return e.Fail("a value is not the collection that is needed", v)
	}
	return v.AsUnknown()
}

func (e *Evaluator) forExpr(expr *hclsyntax.ForExpr, s *Scope) Value {
	source := e.Eval(expr.CollExpr, s)
	v := e.iterable(source)
	if v.kind != unknownKind {
		v = e.iterate(expr, source, s)
	} else if source.kind == unknownKind {
		v = source.withoutElements()
	}
	if v.kind == unknownKind {
		element := source.anyElement()
		v = e.ReferringTo(v, s.Bind(expr.KeyVar, v).Bind(expr.ValVar, element), expr.CondExpr, expr.KeyExpr, expr.ValExpr)
	}
	return v
}

func (e *Evaluator) iterate(expr *hclsyntax.ForExpr, source Value, s *Scope) Value {
	e.probeFilter(expr, s)
	keyScope := s.Bind(expr.KeyVar, Value{})
	inner := keyScope.Bind(expr.ValVar, Value{})
	shape := source.ShapeMarks()
	var keys []string
	var items []Value
	for key, element := range source.Elements() {
		keyScope.value, inner.value = source.ofShape(key), element
		var marks Marks
		if expr.CondExpr != nil {
			keep := e.Scalar(expr.CondExpr, inner, cty.Bool)
			if keep.kind != knownKind {
				return keep
			}
			if shape = shape.With(keep.Marks); keep.Exact.False() {
				continue
			}
		}
		if expr.KeyExpr != nil {
			name := e.Scalar(expr.KeyExpr, inner, cty.String)
			if name.kind != knownKind {
				return name
			}
			keys, shape, marks = append(keys, name.Exact.AsString()), shape.With(name.Marks), name.Marks
		}
		if items = append(items, e.Eval(expr.ValExpr, inner).Marked(marks)); e.Err != nil {
			return Stopped
		}
	}
	switch {
	case expr.KeyExpr == nil:
		return e.Tuple(items, shape, expr.SrcRange)
	case expr.Group:
		return e.grouped(keys, items, shape, expr.SrcRange)
	}
	attributes := zip(keys, items)
	if len(attributes) < len(keys) {
		return e.Fail("a for expression gives the same key twice", Value{Marks: shape})
	}
	return e.Object(attributes, shape, expr.SrcRange)
}

// probeFilter raises what HCL raises when it first tries a filter on unknown
// elements, which it does even if there are none.
func (e *Evaluator) probeFilter(expr *hclsyntax.ForExpr, s *Scope) {
	if expr.CondExpr == nil {
		return
	}
	keep, caught := e.catch(expr.CondExpr, s.Bind(expr.KeyVar, Value{}).Bind(expr.ValVar, Value{}))
	if caught.failure != nil {
		e.noteUnknown(*caught.failure)
	} else if keep.kind == knownKind {
		e.asScalar(keep, cty.Bool, expr.SrcRange)
	}
}

func (e *Evaluator) grouped(keys []string, items []Value, shape Marks, at hcl.Range) Value {
	groups := map[string][]Value{}
	for i, key := range keys {
		groups[key] = append(groups[key], items[i])
	}
	attributes := make(map[string]Value, len(groups))
	for key, group := range groups {
		attributes[key] = e.Tuple(group, shape, at)
	}
	return e.Object(attributes, shape, at)
}

func (e *Evaluator) splat(expr *hclsyntax.SplatExpr, s *Scope) Value {
	source := e.Eval(expr.Source, s)
	var items []Value
	switch {
	case source.kind == unknownKind:
		return e.ReferringTo(source.withoutElements(), s.Bind(splatItem, source.anyElement()), expr.Each)
	case source.IsListLike():
		items = source.Items()
	case !source.IsNull():
		items = []Value{source}
	case isSequence(source.Exact.Type()) || source.Exact.Type().IsSetType():
		return e.Fail("a splat is applied to a null list", source)
	}
	inner := s.Bind(splatItem, Value{})
	for i, item := range items {
		inner.value = item
		items[i] = e.Eval(expr.Each, inner)
	}
	result := e.Tuple(items, source.ShapeMarks(), expr.SrcRange)
	// A list or a set gives a list, and so may a collection known only in part.
	fromList := source.IsListLike() && source.Is(cty.Type.IsCollectionType)
	if fromList && len(items) > 0 && result.kind == knownKind && cty.CanListVal(result.Exact.AsValueSlice()) {
		return result.Retyped(cty.ListVal(result.Exact.AsValueSlice()))
	}
	if fromList || source.kind == partialKind {
		return result.withUnsureShape()
	}
	return result
}

// withUnsureShape marks a collection that was just built as a tuple or an object
// where Terraform may have a list or a map. Its elements' types are certain.
func (v Value) withUnsureShape() Value {
	if v.parts != nil {
		v.parts.deep.UnsureType = true
	}
	return v
}
