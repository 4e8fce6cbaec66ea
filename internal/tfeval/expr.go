// Package tfeval evaluates Terraform expressions and functions. A value is either
// the one Terraform would give or an unknown with a reason, and it carries its
// history. Reasons and errors name places and identifiers, never values.
package tfeval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Evaluator evaluates expressions within one budget of work.
type Evaluator struct {
	budget
	// Tracing makes the reason of each unknown a digest of all that went into it.
	Tracing bool
	// ReadOutside reports that a function has read a file outside the project.
	ReadOutside bool
	// operands are, while tracing, the values so far of the parts of the current expression.
	operands []Value

	loader      *tfmodule.Loader
	files       map[string]*dataFile
	constraints map[*tfmodule.Definition]*constraint
	diagnostics diagnostics
	spliced     map[hclsyntax.Expression][]Value
}

// NewEvaluator takes the loader through which functions read files.
func NewEvaluator(ctx context.Context, loader *tfmodule.Loader) *Evaluator {
	return &Evaluator{budget: budget{ctx: ctx, work: baseWork}, loader: loader, files: map[string]*dataFile{}, constraints: map[*tfmodule.Definition]*constraint{}}
}

// Recover must be deferred around every use of an [Evaluator]. cty reports misuse by
// panicking, with values in the message. One odd configuration must neither stop a
// daemon nor leak them.
func Recover(options tfmodule.Options, err *error) {
	if recover() != nil {
		*err = fmt.Errorf("%s: evaluating the configuration failed unexpectedly, which is a bug in azdrift", options.RootDir())
	}
}

// diagnostics is what try and can need to know of the expression they guard.
type diagnostics struct {
	// failure is an error that Terraform is certain to raise as well.
	failure *Value
	// unknown is an unknown, behind which Terraform may or may not fail.
	unknown *Value
}

// Fail records an error that Terraform or Terragrunt is certain to raise, so that try
// falls back. Outside try and can it is one more unknown.
func (e *Evaluator) Fail(reason string, operands ...Value) Value {
	v := Unknown(reason)
	for _, operand := range operands {
		v = v.DerivedFrom(operand)
	}
	if e.diagnostics.failure == nil {
		e.diagnostics.failure = &v
	}
	return v
}

func (e *Evaluator) noteUnknown(v Value) {
	if e.diagnostics.unknown == nil {
		e.diagnostics.unknown = new(v)
	}
}

// Isolated computes a named value. An enclosing try catches only the errors of
// its own expression, and not those met here.
func (e *Evaluator) Isolated(compute func()) {
	outer, operands := e.diagnostics, e.operands
	compute()
	e.diagnostics, e.operands = outer, operands
}

// catch evaluates an expression and keeps its diagnostics from the enclosing one.
func (e *Evaluator) catch(expr hclsyntax.Expression, s *Scope) (Value, diagnostics) {
	outer := e.diagnostics
	e.diagnostics = diagnostics{}
	v := e.Eval(expr, s)
	inner := e.diagnostics
	e.diagnostics = outer
	return v, inner
}

// Eval evaluates an expression. It walks the syntax tree itself, rather than calling Value on it, so that
// references resolve on demand and each element keeps its own history.
func (e *Evaluator) Eval(expr hclsyntax.Expression, s *Scope) Value {
	at := expr.Range()
	if e.depth > tfmodule.MaxNesting {
		return e.Stop(at, "references are nested more than %d levels deep", tfmodule.MaxNesting)
	}
	if !e.Spend(1, at) {
		return Stopped
	}
	e.depth++
	var v Value
	if e.Tracing {
		v = e.traced(expr, s)
	} else {
		v = e.dispatch(expr, s)
	}
	e.depth--
	if v.kind == unknownKind {
		e.noteUnknown(v)
	}
	return v
}

func (e *Evaluator) dispatch(expr hclsyntax.Expression, s *Scope) Value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.withSpliced(e.measured(expr.Val, expr.SrcRange), expr)
	case *tfmodule.JSONString:
		return e.withSpliced(e.jsonString(expr, s), expr)
	case *hclsyntax.ParenthesesExpr:
		return e.Eval(expr.Expression, s)
	case *hclsyntax.TemplateWrapExpr:
		return e.Eval(expr.Wrapped, s)
	case *hclsyntax.TemplateExpr:
		return e.template(expr, s)
	case *hclsyntax.TemplateJoinExpr:
		return e.templateLoop(expr, s)
	case *hclsyntax.ScopeTraversalExpr:
		return e.reference(expr.Traversal, s)
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.Eval(expr.Source, s), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return e.index(e.Eval(expr.Collection, s), e.Eval(expr.Key, s), expr.SrcRange)
	case *hclsyntax.SplatExpr:
		return e.splat(expr, s)
	case *hclsyntax.AnonSymbolExpr:
		item, _ := s.bound(splatItem)
		return item
	case *hclsyntax.TupleConsExpr:
		return e.tupleLiteral(expr, s)
	case *hclsyntax.ObjectConsExpr:
		return e.objectLiteral(expr, s)
	case *hclsyntax.ObjectConsKeyExpr:
		return e.objectKey(expr, s)
	case *hclsyntax.ForExpr:
		return e.forExpr(expr, s)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr, s)
	case *hclsyntax.UnaryOpExpr:
		return e.operate(expr.Op, expr.SrcRange, e.Eval(expr.Val, s))
	case *hclsyntax.BinaryOpExpr:
		return e.binary(expr, s)
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr, s)
	}
	return Unknown("this kind of expression is not evaluated")
}

func (e *Evaluator) jsonString(expr *tfmodule.JSONString, s *Scope) Value {
	if s.constant {
		return Known(expr.Val)
	}
	if template := expr.Template(); template != nil {
		return e.Eval(template, s)
	}
	return e.Stop(expr.SrcRange, "syntax error: the string is not a valid template")
}

// Scalar evaluates to a string, number or bool that is not null, or to an unknown.
func (e *Evaluator) Scalar(expr hclsyntax.Expression, s *Scope, want cty.Type) Value {
	return e.asScalar(e.Eval(expr, s), want, expr.Range())
}

func (e *Evaluator) asScalar(v Value, want cty.Type, at hcl.Range) Value {
	switch {
	case v.kind != knownKind:
		unknown := v.AsUnknown()
		e.noteUnknown(unknown)
		return unknown
	case v.IsNull():
		return e.Fail("a value is null where a "+want.FriendlyName()+" is needed", v)
	case v.Exact.Type() != want:
		exact, err := convert.Convert(v.Exact, want)
		if err != nil {
			return e.Fail("a value is not the "+want.FriendlyName()+" that is needed", v)
		}
		return e.measured(exact, at).DerivedFrom(v)
	}
	v.Marks = v.Marks.withSureType()
	return v
}

func (e *Evaluator) template(expr *hclsyntax.TemplateExpr, s *Scope) Value {
	if len(expr.Parts) == 1 {
		return e.Scalar(expr.Parts[0], s, cty.String)
	}
	var buffer [4]Value
	pieces := buffer[:0]
	for _, part := range expr.Parts {
		pieces = append(pieces, e.Eval(part, s))
	}
	v := e.concatenate(pieces, expr.SrcRange)
	if s.Dialect != nil {
		v.pieces = new(slices.Clone(pieces))
	}
	return v
}

func (e *Evaluator) templateLoop(expr *hclsyntax.TemplateJoinExpr, s *Scope) Value {
	pieces := e.Eval(expr.Tuple, s)
	if pieces.kind != knownKind {
		return pieces.AsUnknown()
	}
	return e.concatenate(pieces.Items(), expr.Range()).DerivedFrom(pieces)
}

func (e *Evaluator) concatenate(pieces []Value, at hcl.Range) Value {
	var text strings.Builder
	joined := Value{kind: knownKind}
	for _, piece := range pieces {
		if piece = e.asScalar(piece, cty.String, at); piece.kind != knownKind {
			return piece.Referring(pieces...)
		}
		text.WriteString(piece.Exact.AsString())
		if joined = joined.DerivedFrom(piece); !e.fits(textExtent(text.Len()), at) {
			return Stopped
		}
	}
	joined.Exact, joined.extent = cty.StringVal(text.String()), textExtent(text.Len())
	// Terraform keeps a known prefix, but for its last character.
	joined.notNullWith = joined.Marks.references
	joined.notEmpty = len(pieces) > 0 && pieces[0].Marks.references == nil && pieces[0].IsString() && len(pieces[0].Exact.AsString()) > 1
	e.Spend(joined.extent.size, at)
	return joined
}

func (e *Evaluator) traverse(v Value, steps hcl.Traversal) Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = e.attribute(v, step.Name)
		case hcl.TraverseIndex:
			v = e.index(v, e.measured(step.Key, step.SrcRange), step.SrcRange)
		}
	}
	return v
}

// member looks a name up in a mapping or an open object.
func (v Value) member(name string) (Value, bool) {
	if v.kind == openKind {
		return v.passTo(v.external.attribute(name)), true
	}
	return v.Get(name)
}

func (e *Evaluator) attribute(v Value, name string) Value {
	if v.kind == unknownKind {
		return v.unknownAttribute(name)
	}
	if v.kind == openKind || v.IsMapping() {
		if element, found := v.member(name); found {
			return element
		}
	}
	return e.missing(v)
}

func (e *Evaluator) missing(collection Value, keys ...Value) Value {
	shape := Value{Marks: collection.ShapeMarks(), trail: collection.trail}
	return e.Fail("the expression asks for an element or attribute that does not exist", append([]Value{shape}, keys...)...)
}

func (e *Evaluator) index(collection, key Value, at hcl.Range) Value {
	if collection.kind == unknownKind {
		return collection.unknownElement(key)
	}
	want := cty.String
	if collection.IsSequence() {
		want = cty.Number
	}
	if key = e.asScalar(key, want, at); key.kind != knownKind {
		return key.Referring(Value{Marks: collection.ShapeMarks()}).picked().MayRefer(collection)
	}
	switch {
	case collection.IsSequence():
		if i, whole := WholeNumber(key.Exact); whole && i >= 0 && i < collection.Length() {
			return collection.at(i).Marked(key.Marks.With(collection.ShapeMarks()))
		}
	case collection.kind == openKind || collection.IsMapping():
		if element, found := collection.keyed(key); found {
			return element
		}
	}
	return e.missing(collection, key)
}

// keyed is member for a key that was computed, which no reason or hop may quote.
func (v Value) keyed(key Value) (Value, bool) {
	element, found := v.member(key.Exact.AsString())
	if v.kind == openKind && (element.kind == unknownKind || key.Marks.Secret()) {
		if v = v.AsUnknown(); !element.Marks.Computed() {
			v = v.picked()
		}
		return v.Referring(key), true
	}
	return element.Marked(key.Marks), found
}

// WholeNumber converts a number, and reports whether it has no fraction.
func WholeNumber(number cty.Value) (int, bool) {
	exact := number.AsBigFloat()
	n, _ := exact.Int64()
	return int(n), exact.IsInt()
}

// Flag evaluates a boolean setting that may be absent or not known.
func (e *Evaluator) Flag(attribute *hclsyntax.Attribute, s *Scope, otherwise bool) bool {
	if attribute == nil {
		return otherwise
	}
	if v := e.Scalar(attribute.Expr, s, cty.Bool); v.kind == knownKind {
		return v.Exact.True()
	}
	return otherwise
}
