package tfconfig

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var secretName = regexp.MustCompile(`(?i)passw|pwd|secret|token|credential|connection_?string|webhook|(^|_)(sas|pass)($|_)|[_a-z]key$`)

// SecretLines returns the lines of a file that seem to hold a secret: text that
// is given to a sensitive variable, to sensitive(), or to a name such as password.
func (r *Reading) SecretLines(path string) []string {
	file, found := r.files[path]
	if !found {
		return nil
	}
	lines := strings.Split(string(file.text), "\n")
	var secret []string
	collect := func(expr hclsyntax.Expression) {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if part, isExpression := node.(hclsyntax.Expression); isExpression {
				if text, _ := literalText(part); text != "" {
					secret = append(secret, lines[node.Range().Start.Line-1:min(node.Range().End.Line, len(lines))]...)
				}
			}
			return nil
		})
	}
	_ = hclsyntax.VisitAll(file.body, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.Attribute:
			if r.namesSecret(node.Name) {
				collect(node.Expr)
			}
		case *hclsyntax.ObjectConsExpr:
			for _, item := range node.Items {
				if text, _ := literalText(keyOf(item)); secretName.MatchString(text + hcl.ExprAsKeyword(keyOf(item))) {
					collect(item.ValueExpr)
				}
			}
		case *hclsyntax.FunctionCallExpr:
			if node.Name == "sensitive" {
				collect(node)
			}
		case *hclsyntax.Block:
			if fallback := node.Body.Attributes["default"]; fallback != nil && len(node.Labels) == 1 && r.namesSecret(node.Labels[0]) {
				collect(fallback.Expr)
			}
		}
		return nil
	})
	return secret
}

func (r *Reading) namesSecret(name string) bool {
	for _, m := range r.evaluator.modules {
		if variable := m.definitions["var."+name]; variable != nil && r.evaluator.secrecy(variable).sensitive {
			return true
		}
	}
	return secretName.MatchString(name)
}
