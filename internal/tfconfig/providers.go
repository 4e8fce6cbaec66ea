package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

func (e *Evaluator) usesOpenTofu() bool { return e.lock.OpenTofu || e.Root.Node.Module.OpenTofu }

// versionConstraints lists the distinct azurerm version constraints of all modules.
func (e *Evaluator) versionConstraints() []string {
	var found []string
	seen := map[*tfmodule.Module]bool{}
	for _, n := range e.nodes {
		m := n.Module
		if seen[m] {
			continue
		}
		seen[m] = true
		for name := range m.Required {
			if source, constraint := e.requirement(m, name); tfmodule.IsAzureRM(source) {
				found = append(found, constraint)
			}
		}
		for _, block := range m.Providers {
			if source, _ := e.requirement(m, block.Labels[0]); tfmodule.IsAzureRM(source) {
				found = append(found, tfmodule.LiteralAttribute(block.Body, "version"))
			}
		}
	}
	return sortedSet(slices.DeleteFunc(found, func(constraint string) bool { return constraint == "" }))
}

// requirement reads the entry of required_providers for a provider's local name.
func (e *Evaluator) requirement(m *tfmodule.Module, name string) (source, constraint string) {
	if m.Required[name] == nil {
		return name, ""
	}
	entry := e.Eval(m.Required[name].Expr, tfeval.ConstantScope)
	if entry.IsString() {
		return name, entry.Exact.AsString()
	}
	source = name
	if entry.IsMapping() {
		if v, _ := entry.Get("source"); v.IsString() {
			source = v.Exact.AsString()
		}
		if v, _ := entry.Get("version"); v.IsString() {
			constraint = v.Exact.AsString()
		}
	}
	return source, constraint
}

// providerName names a provider configuration within one module.
type providerName struct{ local, alias string }

// provider is a provider block, and the module instance that it is evaluated in.
type provider struct {
	body   *hclsyntax.Body
	module *ModuleInstance
}

// providersOf returns the azurerm configuration that a resource uses. If its block is
// gone, that is the one last used: any with its alias in the modules on the way to it.
func (e *Evaluator) providersOf(address, lastUsed string) (candidates []provider) {
	_, alias, stated := strings.Cut(lastUsed, `"]`)
	same := func(name providerName) bool { return !stated || name.alias == strings.TrimPrefix(alias, ".") }
	target, _ := addrs.Parse(address)
	for m := e.Root; m.Node.Module != nil && len(target) > 0; target = target[1:] {
		candidates = append(candidates, e.providersIn(m, tfmodule.IsAzureRM, same)...)
		d := m.Node.Module.Definitions[target[0].Name]
		if d == nil {
			break
		}
		if !target[0].IsModule() {
			return e.providerFor(m, d)
		}
		r, _ := e.Expand(m, d).find(target[0].Key)
		m = r.Child()
	}
	return candidates
}

// providerFor returns the azurerm or azapi configuration that a block uses, if it is found.
func (e *Evaluator) providerFor(m *ModuleInstance, d *tfmodule.Definition) []provider {
	name, isProvider := providerName{local: "azurerm"}, tfmodule.IsAzureRM
	if d.Label == catalog.Azapi {
		name.local, isProvider = "azapi", func(source string) bool { return strings.HasSuffix(strings.ToLower(source), "azapi") }
	}
	if attribute := d.Body.Attributes["provider"]; attribute != nil {
		name = e.providerNameOf(attribute.Expr)
	}
	// A default configuration is inherited whatever each module calls the provider.
	same := func(other providerName) bool { return other.alias == name.alias }
	for {
		if found := e.providersIn(m, isProvider, same); len(found) > 0 || m.caller == nil {
			return found
		}
		if passed := m.Node.Call.Body.Attributes["providers"]; passed != nil {
			name = e.passedProvider(passed.Expr, name)
		}
		m = m.call().Expansion.Module
	}
}

// passedProvider returns the caller's name for what a module knows as inner.
func (e *Evaluator) passedProvider(providers hclsyntax.Expression, inner providerName) providerName {
	if object, isObject := providers.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			if e.providerNameOf(item.KeyExpr) == inner {
				return e.providerNameOf(item.ValueExpr)
			}
		}
	}
	return inner
}

func (e *Evaluator) providerNameOf(expr hclsyntax.Expression) (name providerName) {
	if key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr); isKey {
		expr = key.Wrapped
	}
	steps, _ := e.steps(tfmodule.Unquoted(expr), tfeval.ConstantScope)
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	name.local, name.alias, _ = strings.Cut(strings.Join(names, "."), ".")
	return name
}

// providersIn lists a module's own blocks for a provider. An empty one only stands for its caller's.
func (e *Evaluator) providersIn(m *ModuleInstance, isProvider func(source string) bool, wanted func(providerName) bool) (found []provider) {
	for _, block := range m.Node.Module.Providers {
		source, _ := e.requirement(m.Node.Module, block.Labels[0])
		configures := len(block.Body.Blocks) > 0 || m.caller == nil || !tfmodule.IsAzureRM(source) && len(block.Body.Attributes) > 1
		if isProvider(source) && configures && wanted(providerName{block.Labels[0], tfmodule.LiteralAttribute(block.Body, "alias")}) {
			found = append(found, provider{block.Body, m})
		}
	}
	return found
}
