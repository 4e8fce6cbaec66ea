package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func (e *Evaluator) conditional(expr *hclsyntax.ConditionalExpr, s *Scope) Value {
	condition := e.Scalar(expr.Condition, s, cty.Bool)
	if condition.kind != knownKind {
		return e.ReferringTo(condition, s, expr.TrueResult, expr.FalseResult)
	}
	taken, skipped := expr.TrueResult, expr.FalseResult
	if condition.Exact.False() {
		taken, skipped = skipped, taken
	}
	v := e.Eval(taken, s).Marked(condition.Marks)
	// The other branch has a say in the type, and its errors don't count.
	other, caught := e.catch(skipped, s)
	v.Marks.Sensitive = v.Marks.Sensitive || other.Marks.Sensitive
	switch {
	case v.kind == unknownKind || caught.failure != nil && failsUntyped(skipped):
		return v
	case other.IsNull() && other.Exact.Type() == cty.DynamicPseudoType:
		return v
	case v.kind != knownKind || other.kind != knownKind || caught.failure != nil:
		return e.unifyWithUnknown(v, other)
	}
	v.Marks.UnsureType = v.Marks.UnsureType || other.DeepMarks().UnsureType && !v.IsString()
	return e.unify(v, other, expr.SrcRange)
}

// unifyWithUnknown keeps what holds of v whichever type it comes to share with
// other, when one of them is not wholly known.
func (e *Evaluator) unifyWithUnknown(v, other Value) Value {
	unknown := other.AsUnknown()
	if other.kind == knownKind {
		unknown = unknownType(v)
	}
	unknown.Marks = unknown.Marks.Settled()
	// The two may have no type in common.
	e.noteUnknown(unknown)
	// Between a list and a set, the keys and the order change.
	mayChange := other.kind == unknownKind || other.IsSet() || v.IsSet()
	if v.IsListLike() && v.Length() > 0 && mayChange {
		return unknown.Holding(v)
	}
	return v.Marked(Marks{UnsureType: !v.IsString()})
}

// failsUntyped says whether HCL gives an expression no type when it fails.
func failsUntyped(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.FunctionCallExpr:
		return true
	}
	return false
}

// unify converts v to the type that it shares with other.
func (e *Evaluator) unify(v, other Value, at hcl.Range) Value {
	types := []cty.Type{v.Exact.Type(), other.Exact.Type()}
	if !e.Spend(e.extentOf(v, at).size/8, at) {
		return Stopped
	}
	if types[0].Equals(types[1]) {
		return v
	}
	if types[0] == cty.DynamicPseudoType {
		return v.Retyped(cty.NullVal(types[1]))
	}
	if !e.Spend(unificationWork(types[0])+unificationWork(types[1]), at) {
		return Stopped
	}
	if common, _ := convert.UnifyUnsafe(types); common != cty.NilType {
		if exact, err := e.convert(v.Exact, common, at); err == nil {
			return v.Retyped(exact)
		}
	}
	return Unknown("the results of a conditional have different types").DerivedFrom(v)
}

func (e *Evaluator) binary(expr *hclsyntax.BinaryOpExpr, s *Scope) Value {
	switch expr.Op {
	case hclsyntax.OpLogicalAnd:
		return e.logical(expr, s, false)
	case hclsyntax.OpLogicalOr:
		return e.logical(expr, s, true)
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		left, right := e.Eval(expr.LHS, s), e.Eval(expr.RHS, s)
		equal := e.equal(left, right, expr.SrcRange)
		switch {
		case equal.kind != knownKind && (left.IsNull() || right.IsNull()):
			return equal.picked().Referring(Value{Marks: left.Marks.With(right.Marks)}.picked())
		case equal.kind != knownKind:
			return equal.Referring(left, right)
		case left.rulesOut(right) || right.rulesOut(left):
			equal.Marks = equal.Marks.Settled()
		}
		if expr.Op == hclsyntax.OpNotEqual {
			equal.Exact = equal.Exact.Not()
		}
		return equal
	}
	return e.operate(expr.Op, expr.SrcRange, e.Eval(expr.LHS, s), e.Eval(expr.RHS, s))
}

// rulesOut reports whether Terraform can tell v from other without knowing v.
func (v Value) rulesOut(other Value) bool {
	return v.notNullWith != nil && v.notNullWith == v.Marks.references &&
		(other.IsNull() || v.notEmpty && other.IsString() && other.Exact.AsString() == "") && !other.Marks.Computed()
}

// logical lets either operand decide by itself. Whether an error in the other
// one still counts depends on the version of Terraform, so try may not fall back on it.
func (e *Evaluator) logical(expr *hclsyntax.BinaryOpExpr, s *Scope, decisive bool) Value {
	outer := e.diagnostics
	e.diagnostics = diagnostics{}
	left, right := e.Scalar(expr.LHS, s, cty.Bool), e.Eval(expr.RHS, s)
	// Some versions take a null on the right for false.
	surelyFails := e.diagnostics.failure != nil
	right = e.asScalar(right, cty.Bool, expr.SrcRange)
	caught := e.diagnostics
	e.diagnostics = outer
	for _, problem := range []*Value{caught.failure, caught.unknown} {
		if problem != nil {
			e.noteUnknown(*problem)
		}
	}
	sensitivity := Marks{Sensitive: left.Marks.Sensitive || right.Marks.Sensitive}
	decides := func(v Value) bool { return v.kind == knownKind && v.Exact.True() == decisive }
	switch {
	case decides(left) && (!decides(right) || !left.Marks.Computed()):
		return left.Marked(sensitivity)
	case decides(right):
		return right.Marked(sensitivity)
	case left.kind != knownKind:
		return left.MayRefer(right)
	case right.kind != knownKind && surelyFails:
		return e.Fail(caught.failure.Reason, *caught.failure, left)
	}
	return right.DerivedFrom(left)
}

func (e *Evaluator) equal(a, b Value, at hcl.Range) Value {
	switch {
	case a.kind == unknownKind:
		return a
	case b.kind == unknownKind:
		return b
	case a.IsNull() || b.IsNull():
		return Known(cty.BoolVal(a.IsNull() && b.IsNull())).Marked(a.Marks.With(b.Marks).withSureType())
	case a.kind != knownKind:
		return a.AsUnknown()
	case b.kind != knownKind:
		return b.AsUnknown()
	case (a.DeepMarks().UnsureType || b.DeepMarks().UnsureType) && (!a.IsString() || !b.IsString()):
		return unknownType(a).DerivedFrom(b)
	case !e.Spend(e.extentOf(a, at).size+e.extentOf(b, at).size, at):
		return Stopped
	}
	return e.measured(a.Exact.Equals(b.Exact), at).DerivedFrom(a).DerivedFrom(b)
}

func unknownType(v Value) Value {
	return Unknown("the result depends on a type that only Terraform can work out").DerivedFrom(v)
}

// operate applies an arithmetic, comparison or unary operator.
func (e *Evaluator) operate(op *hclsyntax.Operation, at hcl.Range, operands ...Value) Value {
	args := make([]cty.Value, len(operands))
	for i, parameter := range op.Impl.Params() {
		if operands[i] = e.asScalar(operands[i], parameter.Type, at); operands[i].kind != knownKind {
			return operands[i].Referring(operands...)
		}
		args[i] = operands[i].Exact
	}
	exact, err := op.Impl.Call(args)
	if err != nil {
		return e.Fail("an arithmetic operation fails", operands...)
	}
	e.Spend(4, at)
	result := e.measured(exact, at)
	for _, operand := range operands {
		result = result.DerivedFrom(operand)
	}
	return result
}
