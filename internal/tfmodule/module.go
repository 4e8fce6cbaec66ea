package tfmodule

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Module is the files of one directory, with overrides merged in.
type Module struct {
	// Definitions are keyed as they are referred to: "var.x", "module.x",
	// "TYPE.NAME" and "data.TYPE.NAME". An output is "output.x".
	Definitions map[string]*Definition
	Locals      map[string]*hclsyntax.Attribute
	Resources   []*Definition // in source order
	Calls       []*Definition
	// Others are the blocks that read values and are no resources:
	// data sources, providers, checks and so on.
	Others []*Definition
	// KeyTypes has the ephemeral resources with count or for_each, by "ephemeral.TYPE.NAME".
	KeyTypes  map[string]cty.Type
	Moved     []*hclsyntax.Block
	Removed   []*hclsyntax.Block
	Providers []*hclsyntax.Block
	Required  map[string]*hclsyntax.Attribute
	Backend   *hclsyntax.Block // or a cloud block
	OpenTofu  bool
}

// Definition is a resource, data, variable, output or module block.
type Definition struct {
	Name  string // its key in [Module.Definitions]
	Label string // a resource's type; the bare name of anything else
	Range hcl.Range
	Body  *hclsyntax.Body

	Lifecycle lifecycle
	resource  bool
}

func (m *Module) add(block *hclsyntax.Block, override bool) error {
	labels, read := ModuleLayout[block.Type]
	if !read {
		return nil
	}
	if slices.Contains([]string{"ephemeral", "action", "check", "import", "provider"}, block.Type) {
		if m.addOther(block); block.Type != "provider" {
			return nil
		}
	}
	if len(block.Labels) != labels {
		return ErrorAt(block.TypeRange, "a %s block takes %d labels", block.Type, labels)
	}
	if slices.ContainsFunc(block.Labels, func(label string) bool { return !IsIdentifier(label) }) {
		return ErrorAt(block.TypeRange, "the name of this %s block is not valid", block.Type)
	}
	switch block.Type {
	case "locals":
		return m.addLocals(block, override)
	case "terraform":
		return m.addSettings(block, override)
	case "provider":
		m.addProvider(block, override)
	case "moved":
		m.Moved = append(m.Moved, block)
	case "removed":
		m.Removed = append(m.Removed, block)
	default:
		return m.define(block, override)
	}
	return nil
}

func (m *Module) addOther(block *hclsyntax.Block) {
	d := &Definition{Name: strings.Join(append([]string{block.Type}, block.Labels...), "."), Range: block.TypeRange, Body: block.Body}
	if m.Others = append(m.Others, d); d.KeyType() != cty.NilType {
		m.KeyTypes[d.Name] = d.KeyType()
	}
}

func (m *Module) define(block *hclsyntax.Block, override bool) error {
	name := block.Type + "." + block.Labels[0]
	switch block.Type {
	case "resource":
		name = block.Labels[0] + "." + block.Labels[1]
	case "data":
		name += "." + block.Labels[1]
	case "variable":
		name = "var." + block.Labels[0]
	}
	d := m.Definitions[name]
	switch {
	case d != nil && !override:
		return ErrorAt(block.TypeRange, "%s is already declared at %s", name, Position(d.Range))
	case d == nil && override:
		return ErrorAt(block.TypeRange, "there is no %s to override", name)
	case override:
		d.Body = overridden(d.Body, block.Body)
	default:
		d = &Definition{Name: name, Label: block.Labels[0], Range: block.TypeRange, Body: block.Body, resource: block.Type == "resource"}
		m.Definitions[name] = d
		switch block.Type {
		case "resource":
			m.Resources = append(m.Resources, d)
		case "data":
			m.Others = append(m.Others, d)
		case "module":
			m.Calls = append(m.Calls, d)
		}
	}
	if d.Body.Attributes["count"] != nil && d.Body.Attributes["for_each"] != nil {
		return ErrorAt(block.TypeRange, "%s has both count and for_each", name)
	}
	return d.Lifecycle.read(block.Body, override)
}

// overridden replaces attributes one by one, and nested blocks type by type.
func overridden(base, override *hclsyntax.Body) *hclsyntax.Body {
	merged := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: base.SrcRange}
	maps.Copy(merged.Attributes, base.Attributes)
	replaced := map[string]bool{}
	for _, block := range override.Blocks {
		replaced[BlockType(block)] = true
		delete(merged.Attributes, BlockType(block))
	}
	maps.Copy(merged.Attributes, override.Attributes)
	for _, block := range base.Blocks {
		if name := BlockType(block); !replaced[name] && override.Attributes[name] == nil {
			merged.Blocks = append(merged.Blocks, block)
		}
	}
	merged.Blocks = append(merged.Blocks, override.Blocks...)
	return merged
}

func (m *Module) addSettings(block *hclsyntax.Block, override bool) error {
	for _, nested := range block.Body.Blocks {
		switch nested.Type {
		case "required_providers":
			maps.Copy(m.Required, nested.Body.Attributes)
		case "backend", "cloud":
			if m.Backend != nil && !override {
				return ErrorAt(nested.TypeRange, "a backend is already declared at %s", Position(m.Backend.TypeRange))
			}
			if nested.Type == "backend" && (len(nested.Labels) != 1 || !IsIdentifier(nested.Labels[0])) {
				return ErrorAt(nested.TypeRange, "a backend block takes its type as a label")
			}
			m.Backend = nested
		}
	}
	return nil
}

func (m *Module) addProvider(block *hclsyntax.Block, override bool) {
	i := slices.IndexFunc(m.Providers, func(base *hclsyntax.Block) bool {
		return override && base.Labels[0] == block.Labels[0] && LiteralAttribute(base.Body, "alias") == LiteralAttribute(block.Body, "alias")
	})
	if i < 0 {
		m.Providers = append(m.Providers, block)
		return
	}
	m.Providers[i].Body = overridden(m.Providers[i].Body, block.Body)
}

// IsData reports whether the block is a data source.
func (d *Definition) IsData() bool { return strings.HasPrefix(d.Name, "data.") }

// IsResource reports whether the block is a managed resource.
func (d *Definition) IsResource() bool { return d.resource }

// KeyType is the type of a block's instance keys, or [cty.NilType].
func (d *Definition) KeyType() cty.Type {
	switch {
	case d.Body.Attributes["count"] != nil:
		return cty.Number
	case d.Body.Attributes["for_each"] != nil:
		return cty.String
	}
	return cty.NilType
}
