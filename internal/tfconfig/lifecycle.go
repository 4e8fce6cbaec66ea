package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
)

// lifecycle is a lifecycle block with its overrides merged in.
type lifecycle struct {
	at        hcl.Range
	ignoreAll bool
	ignore    []string
	triggers  []hclsyntax.Expression

	preventDestroy, createBeforeDestroy *hclsyntax.Attribute
	// enabled is OpenTofu's alternative to a count of zero or one.
	enabled *hclsyntax.Attribute
}

func (l *lifecycle) read(body *hclsyntax.Body, override bool) error {
	block := firstBlock(body, "lifecycle")
	if block == nil {
		return nil
	}
	for _, other := range body.Blocks {
		if other.Type == block.Type && other != block {
			return errorAt(other.TypeRange, "a lifecycle block is already declared at %s", position(block.TypeRange))
		}
	}
	if l.at.Filename == "" {
		l.at = block.TypeRange
	}
	for _, attribute := range sortedAttributes(block.Body) {
		switch attribute.Name {
		case "prevent_destroy":
			l.preventDestroy = attribute
		case "create_before_destroy":
			l.createBeforeDestroy = attribute
		case "enabled":
			l.enabled = attribute
		case "ignore_changes":
			if err := l.readIgnored(attribute); err != nil {
				return err
			}
			l.at = block.TypeRange
		case "replace_triggered_by":
			list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
			if !ok {
				return errorAt(attribute.NameRange, "replace_triggered_by takes a list of references")
			}
			// Terraform does not merge this one from an override file.
			if !override {
				l.triggers = list.Exprs
			}
		}
	}
	return nil
}

// readIgnored follows Terraform, where an override can replace the list, but
// can neither empty it nor take back "all".
func (l *lifecycle) readIgnored(attribute *hclsyntax.Attribute) error {
	if hcl.ExprAsKeyword(unquoted(attribute.Expr)) == "all" {
		l.ignoreAll = true
		return nil
	}
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return errorAt(attribute.NameRange, "ignore_changes takes a list of attributes, or all")
	}
	var paths []string
	for _, entry := range list.Exprs {
		if text, _ := literalText(entry); text == "*" {
			l.ignoreAll = true
			continue
		}
		traversal, diagnostics := hcl.AbsTraversalForExpr(unquoted(entry))
		if diagnostics.HasErrors() {
			return errorAt(entry.Range(), "this entry of ignore_changes is not an attribute")
		}
		var names []string
		for i := range traversal {
			if name, ok := stepName(traversal, i); ok {
				names = append(names, name)
			}
		}
		paths = append(paths, strings.Join(names, "."))
	}
	if len(paths) > 0 {
		l.ignore = paths
	}
	return nil
}

// ignores says whether changes to an argument, or to a part of it, are ignored.
func (l *lifecycle) ignores(argument string) bool {
	return l.ignoreAll || slices.ContainsFunc(l.ignore, func(path string) bool {
		first, _, _ := strings.Cut(path, ".")
		return first == argument
	})
}

func (e *evaluator) lifecycle(r *repetition, s *scope) compare.Lifecycle {
	l := &r.of.block.lifecycle
	result := compare.Lifecycle{
		Position:            position(l.at),
		IgnoreAll:           l.ignoreAll,
		Ignore:              slices.Clip(l.ignore),
		PreventDestroy:      e.flag(l.preventDestroy, s, false),
		CreateBeforeDestroy: e.flag(l.createBeforeDestroy, s, false),
	}
	for _, entry := range l.triggers {
		steps, ok := e.steps(unquoted(entry), s)
		if !ok || len(steps) < 2 {
			e.stop(entry.Range(), "this entry of replace_triggered_by is not a resource")
			break
		}
		trigger := compare.Trigger{
			Address:  s.module.prefix + steps[0].name + "." + steps[1].name + steps[1].key,
			Position: position(entry.Range()),
		}
		if len(steps) > 2 {
			trigger.Attribute = steps[2].name
		}
		result.ReplaceTriggeredBy = append(result.ReplaceTriggeredBy, trigger)
	}
	return result
}

// steps reads a reference as names, each with its first key. A key that is not
// known is left out, which widens the reference to every instance.
func (e *evaluator) steps(expr hclsyntax.Expression, s *scope) (steps []step, ok bool) {
	var rest hcl.Traversal
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		rest, ok = expr.Traversal, true
	case *hclsyntax.TemplateWrapExpr:
		return e.steps(expr.Wrapped, s)
	case *hclsyntax.RelativeTraversalExpr:
		steps, ok = e.steps(expr.Source, s)
		rest = expr.Traversal
	case *hclsyntax.IndexExpr:
		steps, ok = e.steps(expr.Collection, s)
		if key := e.eval(expr.Key, s); key.is(cty.Type.IsPrimitiveType) && !key.taint.sensitive {
			rest = hcl.Traversal{hcl.TraverseIndex{Key: key.exact}}
		}
	}
	if !ok {
		return nil, false
	}
	for i, traverser := range rest {
		index, isIndex := traverser.(hcl.TraverseIndex)
		if !isIndex {
			name, _ := stepName(rest, i)
			steps = append(steps, step{name: name})
		} else if last := &steps[len(steps)-1]; last.key == "" {
			last.key = keySuffix(index.Key)
		}
	}
	return steps, true
}
