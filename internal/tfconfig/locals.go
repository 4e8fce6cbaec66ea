package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func (m *module) addLocals(block *hclsyntax.Block, override bool) error {
	for _, local := range sortedAttributes(block.Body) {
		switch earlier := m.locals[local.Name]; {
		case !isIdentifier(local.Name):
			return errorAt(local.NameRange, "the name of this local value is not valid")
		case earlier != nil && !override:
			return errorAt(local.NameRange, "local.%s is already declared at %s", local.Name, position(earlier.NameRange))
		case earlier == nil && override:
			return errorAt(local.NameRange, "there is no local.%s to override", local.Name)
		}
		m.locals[local.Name] = local
	}
	return nil
}

// checkLocals finds a cycle even if nothing watched leads to it: Terraform
// would plan nothing at all.
func (m *module) checkLocals() error {
	finished := map[string]bool{}
	var path []string
	var visit func(name string) error
	visit = func(name string) error {
		local := m.locals[name]
		done, started := finished[name]
		switch {
		case local == nil || done:
			return nil
		case started:
			cycle := path[slices.Index(path, name):]
			if len(cycle) > 8 {
				cycle = append(cycle[:7:7], "(more)")
			}
			return errorAt(local.NameRange, "local values form a cycle: local.%s -> local.%s", strings.Join(cycle, " -> local."), name)
		case len(path) > maxNesting:
			return errorAt(local.NameRange, "references are nested more than %d levels deep", maxNesting)
		}
		finished[name], path = false, append(path, name)
		for _, reference := range references(local.Expr) {
			if next, ok := stepName(reference, 1); ok && reference.RootName() == "local" {
				if err := visit(next); err != nil {
					return err
				}
			}
		}
		finished[name], path = true, path[:len(path)-1]
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.locals)) {
		if err := visit(name); err != nil {
			return err
		}
	}
	return nil
}

// references is Variables, extended to the strings of JSON.
func references(expr hclsyntax.Expression) []hcl.Traversal {
	found := expr.Variables()
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if text, ok := node.(*jsonString); ok && text.template() != nil {
			found = append(found, text.template().Variables()...)
		}
		return nil
	})
	return found
}
