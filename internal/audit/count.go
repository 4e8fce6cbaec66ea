package audit

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// unwrapped looks through JSON's strings and through brackets.
func unwrapped(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr := expr.(type) {
	case *tfmodule.JSONString:
		return unwrapped(expr.Template())
	case *hclsyntax.TemplateWrapExpr:
		return unwrapped(expr.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return unwrapped(expr.Expression)
	}
	return expr
}

// isSwitch says whether a count can only be zero or one.
func isSwitch(count hclsyntax.Expression) bool {
	switch expr := unwrapped(count).(type) {
	case *hclsyntax.ConditionalExpr:
		return isSwitch(expr.TrueResult) && isSwitch(expr.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		return expr.Name == "signum" || expr.Name == "min" && slices.ContainsFunc(expr.Args, isSwitch)
	case *hclsyntax.LiteralValueExpr:
		return expr.Val.RawEquals(cty.Zero) || expr.Val.RawEquals(cty.NumberIntVal(1))
	}
	return false
}

// takesNameByIndex says whether a name is picked from a list by count.index. Of
// a module, which may call its name anything, arguments ending in _name count too.
func takesNameByIndex(body *hclsyntax.Body, isCall bool) bool {
	picks := false
	for name, attribute := range body.Attributes {
		namesItself := name == "name" || isCall && strings.HasSuffix(name, "_name") && name != "resource_group_name"
		if expr := unwrapped(attribute.Expr); namesItself && expr != nil {
			_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
				switch node := node.(type) {
				case *hclsyntax.IndexExpr:
					picks = picks || picksByCount(node.Collection, node.Key)
				case *hclsyntax.FunctionCallExpr:
					picks = picks || node.Name == "element" && len(node.Args) == 2 && picksByCount(node.Args[0], node.Args[1])
				}
				return nil
			})
		}
	}
	return picks
}

// picksByCount is false for a list of other resources, such as random suffixes:
// those keep their indexes.
func picksByCount(list, key hclsyntax.Expression) bool {
	ofResources := func(t hcl.Traversal) bool { return strings.Contains(t.RootName(), "_") }
	return slices.ContainsFunc(key.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "count" }) &&
		!slices.ContainsFunc(list.Variables(), ofResources)
}
