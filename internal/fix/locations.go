package fix

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// maxLocations bounds the literals that are worth trying for one value.
const maxLocations = 64

// location is a place where a value may be set. Only evaluating the edit proves
// that it is.
type location struct {
	position compare.Position
	owner    ownership
	// rootDefault names the root variable whose default this is, if it is one.
	rootDefault string
	// literalType is that of the literal that stands there, or [cty.NilType] if none does.
	literalType cty.Type
	// edit takes the value's spelling between before and after.
	edit          textEdit
	before, after string
	// removal takes the whole argument out. It is nil unless the literal is the
	// argument's own value.
	removal *textEdit
}

// isJSON says which syntax the value must be spelled in.
func (l location) isJSON() bool { return tfmodule.IsJSON(l.position.File) }

// locate finds where an attribute's value comes from, and the places that could give
// it another, the likeliest first. setting is the zero value for an attribute that is
// omitted or null. The trail is as in [compare.Setting], and is there for a null too.
func (e evaluation) locate(address, path string, setting compare.Setting) (trail []compare.Hop, locations iter.Seq[location]) {
	instance := e.evaluator.InstanceAt(address)
	if instance == nil {
		return nil, slices.Values([]location{})
	}
	body, name := innerBody(instance.Expansion.Block.Body, path)
	var attribute *hclsyntax.Attribute
	if body != nil {
		if attribute = body.Attributes[name]; attribute == nil {
			return nil, slices.Values(e.addition(body, name))
		}
	}
	if trail = setting.Trail; !setting.Known && attribute != nil {
		trail = e.evaluator.Eval(attribute.Expr, instance.Scope()).Via(path, attribute.NameRange).Hops()
	}
	node := instance.Expansion.Module.Node
	return trail, func(yield func(location) bool) {
		room := maxLocations
		for _, hop := range slices.Backward(trail) {
			found := e.locationsAt(hop, node, setting, attribute)
			for _, loc := range found[:min(len(found), room)] {
				if room--; !yield(loc) {
					return
				}
			}
		}
		for _, loc := range slices.Concat(e.optionalAttributes(trail, node, attribute), e.inputAdditions(trail, setting)) {
			if !yield(loc) {
				return
			}
		}
	}
}

// innerBody follows a path through blocks that are written once, and plainly.
func innerBody(body *hclsyntax.Body, path string) (*hclsyntax.Body, string) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		return body, name
	}
	blocks := slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool { return tfmodule.BlockType(block) != name })
	if len(blocks) != 1 || tfmodule.IsDynamic(blocks[0]) {
		return nil, ""
	}
	return innerBody(blocks[0].Body, rest)
}

func (e evaluation) locationsAt(hop compare.Hop, n *tfconfig.Node, setting compare.Setting, own *hclsyntax.Attribute) []location {
	var locations []location
	rootDefault := ""
	if declaring := declaringNode(hop, n); declaring != nil && declaring.Call == nil || isEnvDefault(hop, setting) {
		rootDefault = hop.Name
	} else if declaring != nil && !e.defaultHasObject(declaring, hop.Name) {
		// An argument reaches one call alone, where the default serves them all.
		locations = e.addition(declaring.Call.Body, strings.TrimPrefix(hop.Name, "var."))
	}
	for _, expr := range e.syntax.expressionsAt(hop.Position) {
		for _, literal := range e.literals(expr) {
			if v, matches := matchesSetting(literal, setting); matches {
				at := literal.Range()
				loc := e.locationAt(at, textEdit{start: at.Start.Byte, end: at.End.Byte})
				loc.literalType, loc.rootDefault = v.Type(), rootDefault
				if own != nil && own.Expr == literal {
					loc.removal = new(e.removal(hcl.RangeBetween(own.NameRange, at)))
				}
				locations = append(locations, loc)
			}
		}
	}
	return locations
}

// declaringNode returns the module, n or one that calls it, in whose variable's
// default a hop ends.
func declaringNode(hop compare.Hop, n *tfconfig.Node) *tfconfig.Node {
	for ; n != nil; n = n.Parent {
		variable := n.Module.Definitions[hop.Name]
		if variable == nil || variable.Body.Attributes["default"] == nil {
			continue
		}
		fallback := variable.Body.Attributes["default"]
		at := hop.Position
		if fallback.NameRange.Filename == at.File && fallback.NameRange.Start.Line <= at.Line && at.Line <= fallback.Expr.Range().End.Line {
			return n
		}
	}
	return nil
}

func (e evaluation) defaultHasObject(n *tfconfig.Node, variable string) bool {
	at := n.Module.Definitions[variable].Body.Attributes["default"].Expr.Range()
	return bytes.ContainsRune(at.SliceBytes(e.syntax.text(at.Filename)), '{')
}

// optionalAttributes offers to add, to the object where a trail ends, the
// attribute that an optional() default or a fallback stands in for.
func (e evaluation) optionalAttributes(trail []compare.Hop, n *tfconfig.Node, own *hclsyntax.Attribute) []location {
	if own == nil || len(trail) < 2 {
		return nil
	}
	var locations []location
	last := trail[len(trail)-1]
	for _, reference := range tfmodule.Variables(own.Expr) {
		name, named := tfmodule.StepName(reference, len(reference)-1)
		if !named || len(reference) < 3 || !tfmodule.IsIdentifier(name) {
			continue
		}
		for _, expr := range e.syntax.expressionsAt(last.Position) {
			if object, isObject := expr.(*hclsyntax.ObjectConsExpr); isObject {
				locations = append(locations, e.objectAddition(object, name)...)
			}
		}
	}
	if declaring := declaringNode(last, n); declaring != nil && declaring.Call == nil {
		for i := range locations {
			locations[i].rootDefault = last.Name
		}
	}
	return locations
}

// literals lists the constants that an expression may pass on unchanged. Keys,
// operands and the branches of a condition are logic, which is for a person to edit.
func (e evaluation) literals(expr hclsyntax.Expression) []hclsyntax.Expression {
	var found, parts []hclsyntax.Expression
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		found = append(found, expr)
	case *tfmodule.JSONString:
		if expr.Template() == expr.LiteralValueExpr {
			found = append(found, expr)
		}
	case *hclsyntax.TemplateExpr:
		if at := expr.SrcRange; expr.IsStringLiteral() && e.syntax.text(at.Filename)[at.Start.Byte] == '"' {
			found = append(found, expr)
		}
	case *hclsyntax.TupleConsExpr:
		found, parts = append(found, expr), expr.Exprs
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			parts = append(parts, item.ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		parts = expr.Args
	case *hclsyntax.ParenthesesExpr:
		parts = append(parts, expr.Expression)
	case *hclsyntax.IndexExpr:
		parts = append(parts, expr.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		parts = append(parts, expr.Source)
	case *hclsyntax.ForExpr:
		parts = append(parts, expr.ValExpr, expr.CollExpr)
	}
	for _, part := range parts {
		found = append(found, e.literals(part)...)
	}
	return found
}

// matchesSetting says whether a literal is the value of a setting.
func matchesSetting(literal hclsyntax.Expression, setting compare.Setting) (cty.Value, bool) {
	v, diagnostics := literal.Value(nil)
	if diagnostics.HasErrors() || !v.IsWhollyKnown() {
		return v, false
	}
	if v.IsNull() || !setting.Known {
		return v, v.IsNull() && !setting.Known
	}
	items := []cty.Value{v}
	if v.Type().IsTupleType() {
		items = v.AsValueSlice()
	}
	texts := make([]string, len(items))
	for i, item := range items {
		text, err := convert.Convert(item, cty.String)
		if err != nil || text.IsNull() {
			return v, false
		}
		texts[i] = text.AsString()
	}
	return v, strings.Join(texts, compare.ListSeparator) == setting.Value
}

func (e evaluation) locationAt(at hcl.Range, edit textEdit) location {
	owner := ownerOf(e.evaluator.Loader, at.Filename)
	if e.evaluator.Unit != nil {
		owner = e.ownerInUnit(at.Filename, owner)
	}
	return location{position: tfmodule.Position(at), owner: owner, edit: edit}
}
