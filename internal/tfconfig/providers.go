package tfconfig

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const providerName = "azurerm"

type lockFile struct {
	version string
	// openTofu says that OpenTofu wrote the file.
	openTofu bool
}

func (d disk) readLockFile(path string) (lockFile, error) {
	var lock lockFile
	text, err := d.readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	if err != nil {
		return lock, err
	}
	body, err := parseNative(text, path)
	if err != nil {
		return lock, err
	}
	for _, block := range body.Blocks {
		if block.Type != "provider" || len(block.Labels) != 1 {
			continue
		}
		lock.openTofu = lock.openTofu || strings.HasPrefix(block.Labels[0], "registry.opentofu.org/")
		if isAzureRM(block.Labels[0]) {
			lock.version = literalAttribute(block.Body, "version")
		}
	}
	return lock, nil
}

func (e *evaluator) usesOpenTofu() bool { return e.lock.openTofu || e.root.node.module.openTofu }

func isAzureRM(source string) bool {
	source = strings.ToLower(source)
	return source == providerName || strings.HasSuffix("/"+source, "/hashicorp/"+providerName)
}

func literalAttribute(body *hclsyntax.Body, name string) string {
	if attribute := body.Attributes[name]; attribute != nil {
		text, _ := literalText(attribute.Expr)
		return text
	}
	return ""
}

func (m *module) addProvider(block *hclsyntax.Block, override bool) {
	i := slices.IndexFunc(m.providers, func(base *hclsyntax.Block) bool {
		return override && base.Labels[0] == block.Labels[0] && literalAttribute(base.Body, "alias") == literalAttribute(block.Body, "alias")
	})
	if i < 0 {
		m.providers = append(m.providers, block)
		return
	}
	m.providers[i].Body = overridden(m.providers[i].Body, block.Body)
}

// constraints lists the distinct azurerm version constraints of all modules.
func (e *evaluator) constraints() []string {
	var found []string
	for _, m := range e.modules {
		for name := range m.required {
			if source, constraint := e.requirement(m, name); isAzureRM(source) {
				found = append(found, constraint)
			}
		}
		for _, block := range m.providers {
			if source, _ := e.requirement(m, block.Labels[0]); isAzureRM(source) {
				found = append(found, literalAttribute(block.Body, "version"))
			}
		}
	}
	found = slices.DeleteFunc(found, func(constraint string) bool { return constraint == "" })
	slices.Sort(found)
	return slices.Compact(found)
}

// requirement reads the entry of required_providers for a provider's local name.
func (e *evaluator) requirement(m *module, name string) (source, constraint string) {
	if m.required[name] == nil {
		return name, ""
	}
	entry := e.eval(m.required[name].Expr, constantScope)
	if entry.isString() {
		return name, entry.exact.AsString()
	}
	source = name
	if entry.isMapping() {
		if v, _ := entry.get("source"); v.isString() {
			source = v.exact.AsString()
		}
		if v, _ := entry.get("version"); v.isString() {
			constraint = v.exact.AsString()
		}
	}
	return source, constraint
}
