package terragrunt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Input returns the value that a variable of the root module is given. given is what
// Terraform would find by itself, if anything, and assigned the value of that.
//
// The strongest first: the user's arguments, extra_arguments, automatic variable
// files, env_vars, the environment, inputs. Without a value, the marks still count.
func (u *Unit) Input(variable *tfmodule.Definition, given tfmodule.Assignment, assigned tfeval.Value) (_ tfeval.Value, found bool) {
	if slices.Contains(u.loader.Options.Vars, given.Arg) {
		return assigned, true
	}
	v, found := u.readOverrides().variable(variable)
	if !found {
		marks := v.Marks
		v, found = u.belowArguments(variable, given, assigned)
		v = v.Marked(marks)
	}
	if found {
		v, _ = u.Constrain(variable, v)
	}
	return v, found
}

func (u *Unit) belowArguments(variable *tfmodule.Definition, given tfmodule.Assignment, assigned tfeval.Value) (tfeval.Value, bool) {
	name := "TF_VAR_" + variable.Label
	input, isInput := u.main.input(u.main.layers, variable.Label, variable.Name)
	fromBlock, inBlock := u.overrides.env(name)
	fromSource, inSource := u.environment(name)
	switch {
	// Terragrunt passes a null in an automatic file, whose name sorts first.
	case isInput && input.IsNull() && (given.Expr == nil || strings.HasPrefix(filepath.Base(given.Range.Filename), "terraform.tfvars")):
		return input, true
	case given.Expr != nil:
		return assigned, true
	case inBlock:
		return u.fromText(variable, fromBlock), true
	case inSource:
		return u.fromText(variable, fromSource.Via(variable.Name, hcl.Range{Filename: "env"})), true
	case given.Ambient:
		return assigned, true
	case !isInput:
		return input, false
	case input.IsString() || !u.TakesText(variable):
		return u.fromText(variable, input), true
	}
	// Anything else is passed as JSON, and such a variable takes that for a string.
	encoded, history := u.EncodeJSON(input, variable.Range)
	if !history.IsKnown() {
		return history, true
	}
	if input.IsCollection() {
		return text(string(encoded)).DerivedFrom(history), true
	}
	return history.Retyped(cty.StringVal(string(encoded))), true
}

// fromText reads a string as Terraform reads TF_VAR_ and -var. It leaves any other value as it is.
func (u *Unit) fromText(variable *tfmodule.Definition, v tfeval.Value) tfeval.Value {
	if !v.IsString() || u.TakesText(variable) {
		return v
	}
	if u.Spend(len(v.Exact.AsString()), variable.Range) {
		if expr, err := tfmodule.ParseExpression(v.Exact.AsString(), "", hcl.Pos{}); err == nil {
			if parsed := u.Eval(expr, tfeval.ConstantScope); parsed.IsKnown() {
				return tfeval.Known(parsed.Exact).DerivedFrom(v)
			}
		}
	}
	return tfeval.UnknownOf(compare.UnknownVariable, "the text that "+variable.Name+" is given is not a value of its type").DerivedFrom(v)
}

// input merges the layers' inputs of one name. hop is what the trail calls it.
func (c *config) input(layers []*file, name, hop string) (v tfeval.Value, found bool) {
	var passed tfeval.Marks // of the keys that might have had the name
	for _, f := range layers {
		if found && !f.deep && !c.Tracing {
			continue
		}
		for _, part := range f.inputParts() {
			next, has := part, true // An unknown may have any name.
			if part.IsMapping() {
				next, has = part.Get(name)
			}
			if !has {
				passed = passed.With(part.ShapeMarks())
				continue
			}
			at := f.body.Attributes["inputs"].NameRange
			switch next = next.Via(hop, at); {
			case !found:
				v, found = next, true
			case c.Tracing && !v.IsKnown() && !v.IsCollection():
				v = dependingOn(v, next)
			case f.deep:
				v = c.deepMerge(next, v, at)
			}
			if part.IsMapping() || !c.Tracing {
				break
			}
		}
	}
	return v.Marked(passed), found
}

// dependingOn makes the digest of an unknown depend on a value that it may or may not hide.
func dependingOn(unknown, hidden tfeval.Value) tfeval.Value {
	var digest strings.Builder
	tfeval.WriteDigest(&digest, hidden)
	unknown.Reason = fmt.Sprint(unknown.Reason, digest.String())
	return unknown
}

// inputParts returns a file's inputs, the strongest first. The arguments of a merge
// stay apart, so that an unknown one does not hide those that follow it.
func (f *file) inputParts() []tfeval.Value {
	inputs := f.body.Attributes["inputs"]
	if inputs == nil {
		return nil
	}
	exprs := []hclsyntax.Expression{inputs.Expr}
	if call, isCall := inputs.Expr.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "merge" && !call.ExpandFinal {
		exprs = call.Args
	}
	if !f.Spend(4*len(exprs), inputs.NameRange) {
		return []tfeval.Value{tfeval.Stopped}
	}
	var parts []tfeval.Value
	for i, expr := range slices.Backward(exprs) {
		switch part := f.once(fmt.Sprintf("part %d of inputs", i+1), inputs.NameRange, func() tfeval.Value { return f.Eval(expr, f.scope) }); {
		case part.IsKnown() && !part.IsMapping() && !part.IsNull():
			parts = append(parts, tfeval.Unknown("inputs is not a map"))
		case part.IsMapping():
			parts = append(parts, part)
		case !part.IsNull():
			parts = append(parts, part.AsUnknown())
		}
	}
	return parts
}

// inputs is all of the layers' inputs as one object.
func (c *config) inputs(layers []*file) tfeval.Value {
	var parts []tfeval.Value
	for _, f := range layers {
		parts = append(parts, f.inputParts()...)
	}
	var shape tfeval.Marks
	all := map[string]tfeval.Value{}
	for _, part := range parts {
		if !part.IsMapping() || !c.Spend(len(layers)*part.Length(), c.own.body.SrcRange) {
			return part.AsUnknown()
		}
		shape = shape.With(part.ShapeMarks())
		for key := range part.Elements() {
			all[key.AsString()], _ = c.input(layers, key.AsString(), "inputs")
		}
	}
	return c.Object(all, shape, c.own.body.SrcRange)
}

// deepMerge joins maps by key, and lists end to end. Anything else of the child's wins.
func (u *Unit) deepMerge(parent, child tfeval.Value, at hcl.Range) tfeval.Value {
	switch {
	case !child.IsCollection() || parent.IsNull():
		return child
	case child.IsListLike() && parent.IsListLike():
		return u.Tuple(append(parent.Items(), child.Items()...), parent.ShapeMarks().With(child.ShapeMarks()), at)
	case !parent.IsKnown() && !parent.IsCollection():
		return parent.AsUnknown()
	case !child.IsMapping() || !parent.IsMapping():
		return tfeval.Unknown("a deep merge meets values of different types").DerivedFrom(child)
	}
	both := entries(parent)
	for key, v := range entries(child) {
		if inherited, found := both[key]; found {
			v = u.deepMerge(inherited, v, at)
		}
		both[key] = v
	}
	return u.Object(both, parent.ShapeMarks().With(child.ShapeMarks()), at)
}

// OwnInputs returns the object in the unit's own file that outranks all its other
// inputs, or nil if it has none. body is that of the file.
func (u *Unit) OwnInputs() (object *hclsyntax.ObjectConsExpr, body *hclsyntax.Body) {
	body = u.main.own.body
	if inputs := body.Attributes["inputs"]; inputs != nil {
		expr := inputs.Expr
		if call, isCall := expr.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "merge" && len(call.Args) > 0 {
			expr = call.Args[len(call.Args)-1]
		}
		object, _ = expr.(*hclsyntax.ObjectConsExpr)
	}
	return object, body
}
