package tfmodule

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
)

// Position is where a range starts.
func Position(at hcl.Range) compare.Position {
	return compare.Position{File: at.Filename, Line: at.Start.Line}
}

// ErrorAt returns an error that starts with a file and a line.
func ErrorAt(at hcl.Range, format string, args ...any) error {
	return fmt.Errorf("%s: %s", Position(at), fmt.Sprintf(format, args...))
}

// IsIdentifier is [hclsyntax.ValidIdentifier], but spares plain names the lexer.
func IsIdentifier(name string) bool {
	for i, c := range []byte(name) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return hclsyntax.ValidIdentifier(name)
		}
	}
	return name != ""
}

// IsDynamic reports whether a block is a dynamic block.
func IsDynamic(block *hclsyntax.Block) bool { return block.Type == "dynamic" && len(block.Labels) == 1 }

// BlockType is the type of a nested block, or of those a dynamic block makes.
func BlockType(block *hclsyntax.Block) string {
	if IsDynamic(block) {
		return block.Labels[0]
	}
	return block.Type
}

// HasBlocks reports whether a body has nested blocks of a type, dynamic ones included.
func HasBlocks(body *hclsyntax.Body, name string) bool {
	return slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return BlockType(block) == name })
}

// FirstBlock returns the first nested block of a type, or nil.
func FirstBlock(body *hclsyntax.Body, name string) *hclsyntax.Block {
	for _, block := range body.Blocks {
		if block.Type == name {
			return block
		}
	}
	return nil
}

// SortedAttributes returns a body's attributes in source order.
func SortedAttributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.NameRange.Start.Byte - b.NameRange.Start.Byte
	})
}

// LiteralText returns the text of a quoted string that has no interpolation.
func LiteralText(expr hclsyntax.Expression) (string, bool) {
	switch expr := expr.(type) {
	case *JSONString:
		return expr.Val.AsString(), true
	case *hclsyntax.LiteralValueExpr:
		if expr.Val.Type() == cty.String {
			return expr.Val.AsString(), true
		}
	case *hclsyntax.TemplateExpr:
		if len(expr.Parts) == 1 {
			return LiteralText(expr.Parts[0])
		}
	}
	return "", false
}

// Unquoted reads an address, a keyword or a type that is written as a string,
// as JSON requires and early Terraform did.
func Unquoted(expr hclsyntax.Expression) hclsyntax.Expression {
	if text, ok := LiteralText(expr); ok {
		if parsed, err := ParseExpression(text, expr.Range().Filename, expr.Range().Start); err == nil {
			return parsed
		}
	}
	return expr
}

// LiteralAttribute returns the text of an argument, or "" unless that is a plain string.
func LiteralAttribute(body *hclsyntax.Body, name string) string {
	if attribute := body.Attributes[name]; attribute != nil {
		text, _ := LiteralText(attribute.Expr)
		return text
	}
	return ""
}

// StepName returns step i of a traversal if it is .name or ["name"].
func StepName(traversal hcl.Traversal, i int) (string, bool) {
	if i >= len(traversal) {
		return "", false
	}
	switch step := traversal[i].(type) {
	case hcl.TraverseRoot:
		return step.Name, true
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString(), true
		}
	}
	return "", false
}

// Variables is the Variables method of an expression, extended to the strings of JSON.
func Variables(expr hclsyntax.Expression) []hcl.Traversal {
	found := expr.Variables()
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if text, ok := node.(*JSONString); ok && text.Template() != nil {
			found = append(found, text.Template().Variables()...)
		}
		return nil
	})
	return found
}

// WithoutJSONEncode returns the argument of a call of jsonencode, or else the
// expression. Looking inside keeps one unknown part from spoiling the others.
func WithoutJSONEncode(expr hclsyntax.Expression) hclsyntax.Expression {
	if call, isCall := expr.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "jsonencode" && len(call.Args) == 1 {
		return call.Args[0]
	}
	return expr
}

// Comments returns those of a text in native syntax.
func Comments(text []byte, path string, start hcl.Pos) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig(text, path, start) // The text has been parsed before.
	return slices.DeleteFunc(tokens, func(token hclsyntax.Token) bool { return token.Type != hclsyntax.TokenComment })
}

// IndentBefore says whether only blanks precede an offset on its line.
func IndentBefore(text []byte, offset int) (indent string, leads bool) {
	indent = string(text[bytes.LastIndexByte(text[:offset], '\n')+1 : offset])
	return indent, strings.Trim(indent, " \t") == ""
}
