package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// syntax has the parsed files by name, as the edits so far have left them.
type syntax struct {
	files   map[string]tfmodule.File
	indexes map[string]lineIndex
}

// lineIndex has the values of a body's attributes and elements, by the line on which these start.
type lineIndex struct {
	body   *hclsyntax.Body
	byLine map[int][]hclsyntax.Expression
}

func newSyntax() *syntax {
	return &syntax{map[string]tfmodule.File{}, map[string]lineIndex{}}
}

func (s *syntax) text(name string) []byte { return s.files[name].Text }

// expressionsAt returns the values of the attributes and elements that start on a line.
func (s *syntax) expressionsAt(at compare.Position) []hclsyntax.Expression {
	if body := s.files[at.File].Body; body != s.indexes[at.File].body {
		s.indexes[at.File] = indexLines(body)
	}
	return s.indexes[at.File].byLine[at.Line]
}

func indexLines(body *hclsyntax.Body) lineIndex {
	byLine, seen := map[int][]hclsyntax.Expression{}, map[hclsyntax.Expression]bool{}
	add := func(start hcl.Range, expr hclsyntax.Expression) {
		if !seen[expr] {
			seen[expr], byLine[start.Start.Line] = true, append(byLine[start.Start.Line], expr)
		}
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.Attribute:
			add(node.NameRange, node.Expr)
		case *hclsyntax.ObjectConsExpr:
			for _, item := range node.Items {
				add(item.KeyExpr.Range(), item.ValueExpr)
			}
		case *hclsyntax.TupleConsExpr:
			for _, item := range node.Exprs {
				add(item.Range(), item)
			}
		}
		return nil
	})
	for _, exprs := range byLine {
		slices.SortStableFunc(exprs, func(a, b hclsyntax.Expression) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	}
	return lineIndex{body, byLine}
}
