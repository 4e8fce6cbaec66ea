package tfconfig

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
)

// addBodySettings reads the paths of a schema's body out of one evaluation of it.
func (e *evaluator) addBodySettings(settings map[string]compare.Setting, schema *compare.Schema, s *scope) {
	attribute := s.instance.of.block.body.Attributes[schema.Body]
	if attribute == nil {
		return
	}
	// Looking inside jsonencode keeps one unknown part from spoiling the others.
	expr := attribute.Expr
	if call, isCall := expr.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "jsonencode" && len(call.Args) == 1 {
		expr = call.Args[0]
	}
	body := e.eval(expr, s)
	for _, path := range schema.BodyPaths {
		p := pathReader{evaluator: e, path: schema.Body + "." + path, history: value{kind: knownKind}}
		if p.readValue(body.via(p.path, attribute.NameRange), path, attribute.NameRange); p.history.kind != knownKind || p.set {
			settings[p.path] = *p.setting()
		}
	}
}
