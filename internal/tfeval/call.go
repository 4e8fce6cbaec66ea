package tfeval

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// call is a function call with its arguments evaluated. None of them is of
// unknownKind, unless the function deals with those itself.
type call struct {
	*Evaluator
	name string
	args []Value
	at   hcl.Range

	dialect *Dialect
}

func (e *Evaluator) call(expr *hclsyntax.FunctionCallExpr, s *Scope) Value {
	c := call{Evaluator: e, name: strings.TrimPrefix(expr.Name, "core::"), at: expr.NameRange, dialect: s.Dialect}
	switch {
	case s.constant:
		return Unknown("a function is not allowed here")
	case c.name == "try" && !expr.ExpandFinal:
		return e.try(expr.Args, s)
	case c.name == "can" && !expr.ExpandFinal && len(expr.Args) == 1:
		return e.can(expr.Args[0], s)
	case c.name == "convert" && !expr.ExpandFinal && len(expr.Args) == 2:
		return c.convertTo(e.Eval(expr.Args[0], s), expr.Args[1])
	}
	own := s.Dialect.function(c.name)
	if own == nil {
		own = ownFunction(c.name)
	}
	if _, exists := library[c.name]; !exists && own == nil {
		v := Unknown(c.name + "() is not a function that azdrift evaluates")
		if reason := c.name + "() gives a new result on each run"; c.name == "plantimestamp" {
			v = Unknown(reason)
		} else if impure[c.name] {
			v = UntilApply(reason)
		}
		return v.Via(c.name+"()", c.at).Referring(e.operandsOf(s, expr.Args)...)
	}
	c.args = make([]Value, len(expr.Args))
	for i, arg := range expr.Args {
		c.args[i] = e.Eval(arg, s)
	}
	if expr.ExpandFinal {
		last := c.args[len(c.args)-1]
		if !last.IsListLike() {
			return e.iterable(last).unusable("the expanded argument is not a list").Holding(c.args...)
		}
		c.args = c.args[:len(c.args)-1]
		for _, item := range last.Items() {
			c.args = append(c.args, item.Marked(last.ShapeMarks()))
		}
		return c.run(own).Marked(last.ShapeMarks())
	}
	return c.run(own)
}

func (c call) run(own func(call) Value) Value {
	if !c.Spend(len(c.args), c.at) {
		return Stopped
	}
	if own == nil {
		own = call.library
	}
	v := own(c)
	if v.kind != unknownKind {
		return c.narrowed(v)
	}
	switch c.name {
	case "templatefile":
		if v.pieces != nil {
			return v
		}
	case "element", "lookup":
		if len(c.args) > 1 && c.args[0].IsCollection() && c.args[1].kind == knownKind {
			return v
		}
		return v.picked().MayRefer(c.args...)
	case "length", "keys", "one":
		return v.picked().MayRefer(c.args...)
	case "coalesce", "coalescelist":
		return v.MayRefer(c.args...)
	case "merge", "concat", "flatten", "values", "zipmap", "reverse", "slice", "tolist", "tomap", "sensitive", "nonsensitive":
		return v.Holding(c.args...)
	}
	return v.Referring(c.args...)
}

// unusable is the unknown for a value that is not of the kind needed.
func (v Value) unusable(reason string) Value {
	if v.kind == knownKind {
		return Unknown(reason).DerivedFrom(v)
	}
	return v.AsUnknown()
}

// try falls back only on errors that Terraform is certain to raise too. hcl's
// own version would also fall back on everything that is missing here.
func (e *Evaluator) try(alternatives []hclsyntax.Expression, s *Scope) Value {
	var marks Marks
	for i, alternative := range alternatives {
		v, caught := e.catch(alternative, s)
		switch {
		case caught.failure != nil:
			marks = marks.With(caught.failure.Marks)
		case caught.unknown != nil:
			return e.ReferringTo(caught.behind(v).Referring(Value{Marks: marks}), s, alternatives[i+1:]...)
		default:
			// A result that Terraform knows only in part, it does not know at all.
			return v.Marked(marks.With(Marks{references: v.DeepMarks().references}))
		}
	}
	return e.Fail("every argument of try() fails", Value{Marks: marks})
}

func (e *Evaluator) can(expr hclsyntax.Expression, s *Scope) Value {
	v, caught := e.catch(expr, s)
	switch {
	case caught.failure != nil:
		return Known(cty.False).DerivedFrom(*caught.failure)
	case caught.unknown != nil:
		return caught.behind(v)
	}
	return Known(cty.True).Marked(v.Marks.withSureType()).Referring(v)
}

// behind returns the unknown that was met on the way to v, which may have had no say in it.
func (d diagnostics) behind(v Value) Value {
	unknown := *d.unknown
	unknown.Marks = unknown.Marks.Settled()
	return unknown.Referring(v)
}

// fails records the call's failure, which is certain only if the types are.
func (c call) fails() Value {
	for _, arg := range c.args {
		if arg.DeepMarks().UnsureType {
			return c.result(unknownType(arg))
		}
	}
	return c.Fail(c.name+"() fails on its arguments", c.args...)
}

func (c call) unsupported() Value {
	return Unknown(c.name + "() is called in a way that azdrift does not evaluate")
}

// result gives a computed value the history of every argument.
func (c call) result(v Value) Value {
	for _, arg := range c.args {
		v = v.DerivedFrom(arg)
		if arg.DeepMarks().UnsureType && !v.Is(cty.Type.IsPrimitiveType) {
			v.Marks.UnsureType = true
		}
	}
	return v
}

// library calls a cty function, which needs every argument wholly known.
func (c call) library() Value {
	f := library[c.name]
	parameters, variadic := f.Params(), f.VarParam()
	if len(c.args) < len(parameters) || len(c.args) > len(parameters) && variadic == nil {
		return c.unsupported()
	}
	for _, arg := range c.args {
		if arg.kind != knownKind {
			return arg.AsUnknown()
		}
		// Whether contains accepts a null depends on the version of Terraform.
		if c.name == "contains" && c.args[1].IsNull() {
			return c.result(c.unsupported())
		}
		if typeSensitive[c.name] && arg.DeepMarks().UnsureType && !holdsOnlyText(arg.Exact.Type()) {
			return unknownType(arg)
		}
	}
	args := make([]cty.Value, len(c.args))
	size := 0
	for i, arg := range c.args {
		parameter := variadic
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		var err error
		if args[i], err = c.convert(arg.Exact, parameter.Type, c.at); err != nil {
			return c.fails()
		}
		if parameter.Type == cty.Number {
			arg = Known(args[i])
		}
		size += c.extentOf(arg, c.at).size
	}
	if !c.Spend(8+size, c.at) || !c.affordable(args, size) {
		return Stopped
	}
	exact, err := f.Call(args)
	if _, panicked := errors.AsType[function.PanicError](err); panicked || errors.Is(err, errUnsure) {
		return c.result(c.unsupported())
	}
	if err != nil {
		return c.fails()
	}
	return c.refined(c.result(c.measured(exact, c.at)))
}
