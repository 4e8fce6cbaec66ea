package tfeval

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// constraint is the type of a variable.
type constraint struct {
	understood bool
	want       cty.Type
	defaults   *typeexpr.Defaults
	takesText  bool
}

func (e *Evaluator) typeConstraint(d *tfmodule.Definition) *constraint {
	if e.constraints[d] == nil {
		e.constraints[d] = parseConstraint(d.Body.Attributes["type"])
	}
	return e.constraints[d]
}

// TakesText reports whether --var and TF_VAR_ give a variable a string, not an expression.
func (e *Evaluator) TakesText(variable *tfmodule.Definition) bool {
	return e.typeConstraint(variable).takesText
}

func parseConstraint(attribute *hclsyntax.Attribute) *constraint {
	if attribute == nil {
		return &constraint{understood: true, want: cty.DynamicPseudoType, takesText: true}
	}
	expr := tfmodule.Unquoted(attribute.Expr)
	switch hcl.ExprAsKeyword(expr) {
	case "list":
		return &constraint{understood: true, want: cty.List(cty.DynamicPseudoType)}
	case "map":
		return &constraint{understood: true, want: cty.Map(cty.DynamicPseudoType)}
	}
	if !isCheap(expr) {
		return &constraint{takesText: true}
	}
	want, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
	if diagnostics.HasErrors() {
		return &constraint{takesText: true}
	}
	return &constraint{understood: true, want: want, defaults: defaults, takesText: want.IsPrimitiveType()}
}

// isCheap says whether typeexpr, which knows no limits, may evaluate the
// defaults in a type.
func isCheap(expr hclsyntax.Expression) bool {
	cheap := true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ForExpr:
			cheap = false
		case *hclsyntax.LiteralValueExpr:
			cheap = cheap && measure(node.Val).size <= maxValueSize
		}
		return nil
	})
	return cheap
}

// Constrain converts a value to a variable's type, and says whether it fitted.
func (e *Evaluator) Constrain(variable *tfmodule.Definition, v Value) (Value, bool) {
	c, cause := e.typeConstraint(variable), compare.UnknownExpression
	if strings.HasPrefix(variable.Name, "var.") {
		cause = compare.UnknownVariable
	}
	if !c.understood {
		return UnknownOf(cause, "the type of "+variable.Name+" is not understood").Via(variable.Name, variable.Range).Referring(v), true
	}
	converted, err := e.Conform(v, c.want, c.defaults, variable.Range)
	if err != nil {
		misfit := UnknownOf(cause, "the value for "+variable.Name+" does not fit its type").Referring(v)
		misfit.trail = v.trail
		return misfit, false
	}
	return converted, true
}

var errMisfit = errors.New("the value does not fit the type")

// Conform converts what is known of a value.
func (e *Evaluator) Conform(v Value, want cty.Type, defaults *typeexpr.Defaults, at hcl.Range) (Value, error) {
	switch {
	case v.kind == unknownKind || want == cty.DynamicPseudoType:
		return v, nil
	case v.kind == knownKind:
		return e.conformKnown(v, want, defaults, at)
	case want.IsObjectType() && !v.IsSequence():
		return e.conformObject(v, want, defaults, at)
	case want.IsMapType() && v.IsMapping(), want.IsListType() && v.IsSequence(),
		want.IsTupleType() && v.IsSequence() && want.Length() == v.Length():
		return e.conformElements(v, want, defaults, at)
	}
	return v.AsUnknown(), nil
}

func (e *Evaluator) conformKnown(v Value, want cty.Type, defaults *typeexpr.Defaults, at hcl.Range) (Value, error) {
	if !e.Spend(e.extentOf(v, at).size, at) {
		return Stopped, nil
	}
	exact := v.Exact
	if defaults != nil && !exact.IsNull() {
		exact = defaults.Apply(exact)
	}
	exact, err := e.convert(exact, want, at)
	if err != nil {
		return Value{}, err
	}
	v = v.Retyped(exact)
	if !want.HasDynamicTypes() && v.parts == nil {
		v.Marks = v.Marks.withSureType()
	}
	if v.extent = e.extentOf(v, at); !e.fits(v.extent, at) {
		return Stopped, nil
	}
	return v, nil
}

func childDefaults(defaults *typeexpr.Defaults, key string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[key]
}

func (e *Evaluator) conformObject(v Value, want cty.Type, defaults *typeexpr.Defaults, at hcl.Range) (Value, error) {
	attributes := map[string]Value{}
	for name, attributeType := range want.AttributeTypes() {
		element, found := v.member(name)
		if !found {
			if !want.AttributeOptional(name) {
				return Value{}, errMisfit
			}
			element = v.passTo(Known(cty.NullVal(cty.DynamicPseudoType))).Marked(v.ShapeMarks())
		}
		if defaults != nil && element.IsNull() {
			if fallback, has := defaults.DefaultValues[name]; has {
				element = element.Retyped(fallback)
			}
		}
		var err error
		if attributes[name], err = e.Conform(element, attributeType, childDefaults(defaults, name), at); err != nil {
			return Value{}, err
		}
	}
	return e.Object(attributes, Marks{Sensitive: v.Marks.Sensitive, references: v.Marks.references}, at), nil
}

func (e *Evaluator) conformElements(v Value, want cty.Type, defaults *typeexpr.Defaults, at hcl.Range) (Value, error) {
	items := v.Items()
	for i, item := range items {
		var elementType cty.Type
		var key string
		if want.IsTupleType() {
			elementType, key = want.TupleElementType(i), strconv.Itoa(i)
		} else {
			elementType = want.ElementType()
			// The unknown elements have a say in what "any" becomes.
			item.Marks.UnsureType = item.Marks.UnsureType || elementType.HasDynamicTypes()
		}
		var err error
		if items[i], err = e.Conform(item, elementType, childDefaults(defaults, key), at); err != nil {
			return Value{}, err
		}
	}
	var rebuilt Value
	if v.parts.mapping {
		rebuilt = e.Object(zip(v.parts.keys, items), v.ShapeMarks(), at)
	} else {
		rebuilt = e.Tuple(items, v.ShapeMarks(), at)
	}
	if rebuilt.kind == knownKind {
		// The conversion dropped all that was unknown.
		return e.conformKnown(rebuilt, want, nil, at)
	}
	return rebuilt, nil
}

func zip(keys []string, items []Value) map[string]Value {
	zipped := make(map[string]Value, len(keys))
	for i, key := range keys {
		zipped[key] = items[i]
	}
	return zipped
}

// convert is cty's conversion, which is quadratic in the number of elements
// when it makes a collection. Uniform elements take a shorter way.
func (b *budget) convert(v cty.Value, want cty.Type, at hcl.Range) (cty.Value, error) {
	have := v.Type()
	if want == cty.DynamicPseudoType || have.Equals(want) {
		return v, nil
	}
	collects := have.IsTupleType() && (want.IsListType() || want.IsSetType()) || have.IsObjectType() && want.IsMapType()
	if collects && !v.IsNull() && v.LengthInt() > 0 {
		if collected, ok := b.collect(v, want, at); ok {
			return collected, nil
		}
	}
	if !b.Spend(unificationWork(have), at) {
		return cty.NilVal, b.Err
	}
	return convert.Convert(v, want)
}

func (b *budget) collect(v cty.Value, want cty.Type, at hcl.Range) (cty.Value, bool) {
	var elements []cty.Value
	byKey := map[string]cty.Value{}
	for it := v.ElementIterator(); it.Next(); {
		key, element := it.Element()
		element, err := b.convert(element, want.ElementType(), at)
		if err != nil || element.Type().HasDynamicTypes() || len(elements) > 0 && !element.Type().Equals(elements[0].Type()) {
			return cty.NilVal, false
		}
		if elements = append(elements, element); want.IsMapType() {
			byKey[key.AsString()] = element
		}
	}
	switch {
	case want.IsMapType():
		return cty.MapVal(byKey), true
	case want.IsSetType():
		return cty.SetVal(elements), true
	}
	return cty.ListVal(elements), true
}

// unificationWork estimates what it costs cty to find one type for the
// elements of each tuple and object in t: it compares them in pairs.
func unificationWork(t cty.Type) int {
	const pairsPerUnit = 32
	width, work := 0, 0
	switch {
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			width, work = width+1, work+unificationWork(element)
		}
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			width, work = width+1, work+unificationWork(attribute)
		}
	}
	return work + width + width*width/pairsPerUnit
}

// holdsOnlyText says whether no conversion could change a scalar in a value.
func holdsOnlyText(t cty.Type) bool {
	switch {
	case t.IsCollectionType():
		return holdsOnlyText(t.ElementType())
	case t.IsTupleType():
		return !slices.ContainsFunc(t.TupleElementTypes(), func(element cty.Type) bool { return !holdsOnlyText(element) })
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			if !holdsOnlyText(attribute) {
				return false
			}
		}
		return true
	}
	return t == cty.String || t == cty.DynamicPseudoType
}

// convertTo is convert(), whose second argument is a type and no value.
func (c call) convertTo(v Value, typeExpr hclsyntax.Expression) Value {
	c.args = []Value{v}
	want := parseConstraint(&hclsyntax.Attribute{Expr: typeExpr})
	if !want.understood {
		return c.result(c.unsupported())
	}
	converted, err := c.Conform(v, want.want, want.defaults, c.at)
	if err != nil {
		return c.fails()
	}
	if converted.kind == partialKind {
		c.noteUnknown(converted.AsUnknown()) // The unknown elements may not fit.
	}
	return converted
}
