package terragrunt

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

const generateHint = "run terragrunt stack generate"

// component is a unit or stack block of a stack.
type component struct {
	*file
	block *hclsyntax.Block
	// generated is its directory. template is its source, if that is a directory.
	generated, template string
}

// components lists those that it can place, and returns the first error.
func (u *Unit) components(stackDir string) (all []component, first error) {
	stack, err := u.read(filepath.Join(stackDir, StackFile))
	if err != nil {
		return nil, err
	}
	for _, f := range stack.layers {
		for _, block := range slices.Concat(blocksOf(f.body, "unit"), blocksOf(f.body, "stack")) {
			c := component{file: f, block: block}
			settings := f.object(&hclsyntax.Block{TypeRange: block.TypeRange, Body: withoutValues(block.Body)})
			path, errPath := required(settings, "path", block.TypeRange)
			beside, errBeside := optional(settings, "no_dot_terragrunt_stack", "false", block.TypeRange)
			if c.generated = filepath.Join(stackDir, StackDirName, path); beside == "true" {
				c.generated = filepath.Join(stackDir, path)
			}
			address, _ := optional(settings, "source", "", block.TypeRange)
			if s, err := parseSource(address, stackDir); err == nil && address != "" && s.local != "" {
				c.template = filepath.Join(s.local, s.subdir)
			}
			if err := cmp.Or(errPath, errBeside); err != nil {
				first = cmp.Or(first, err)
			} else if f.Flag(block.Body.Attributes["enabled"], f.scope, true) {
				all = append(all, c)
			}
		}
	}
	return all, first
}

func withoutValues(body *hclsyntax.Body) *hclsyntax.Body {
	rest := &hclsyntax.Body{Attributes: maps.Clone(body.Attributes)}
	delete(rest.Attributes, "values")
	return rest
}

// componentAt returns the block that generates a directory, or nil.
func (u *Unit) componentAt(dir string) *component {
	if !isBelow(dir, StackDirName) && !u.exists(filepath.Join(dir, valuesFile)) {
		return nil
	}
	for _, parent := range u.parents(dir) {
		if u.exists(filepath.Join(parent, StackFile)) {
			all, _ := u.components(parent)
			if i := slices.IndexFunc(all, func(c component) bool { return c.generated == dir }); i >= 0 {
				return &all[i]
			}
		}
	}
	return nil
}

func usesValues(body *hclsyntax.Body) (uses bool) {
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if a, isAttribute := node.(*hclsyntax.Attribute); isAttribute && !uses {
			uses = slices.ContainsFunc(tfmodule.Variables(a.Expr), func(t hcl.Traversal) bool { return t.RootName() == "values" })
		}
		return nil
	})
	return uses
}

// valuesOf takes the values from the stack itself if it can: the generated file may be older.
func (u *Unit) valuesOf(dir string) (values tfeval.Value) {
	u.Isolated(func() {
		if c := u.componentAt(dir); c != nil && c.block.Body.Attributes["values"] != nil {
			a := c.block.Body.Attributes["values"]
			values = c.Eval(a.Expr, c.scope).Via("values", a.NameRange)
			return
		}
		var err error
		if values, err = u.readVariables(u.diskPath(filepath.Join(dir, valuesFile))); err != nil {
			values = tfeval.Unknown("the values of a stack are not known: " + err.Error())
		}
	})
	return values
}

// checkGenerated refuses a directory that a stack generated from files which have changed since.
func (u *Unit) checkGenerated(dir string) error {
	c := u.componentAt(dir)
	if c == nil || c.template == "" {
		return nil
	}
	paths, _ := u.loader.ListFiles(u.diskPath(c.template))
	for _, path := range paths {
		if name := filepath.Base(path); isTerraformFile(name) || filepath.Ext(name) == ".hcl" && name[0] != '.' && name != valuesFile {
			template, _ := u.loader.ReadFile(path)
			if generated, _ := u.loader.ReadFile(u.diskPath(filepath.Join(dir, name))); !bytes.Equal(generated, template) {
				return hint.New(u.diskPath(dir)+": it is out of date with "+path, generateHint)
			}
		}
	}
	return nil
}

// outlineStack fails unless every component has been generated. Those are then found as any directory is.
func (u *Unit) outlineStack(outline *tfmodule.Outline) error {
	all, err := u.components(u.dir)
	var missing []component
	for _, c := range all {
		if u.addUse(outline, c.template, tfmodule.Template); !u.exists(u.configPath(c.generated)) && !u.exists(filepath.Join(c.generated, StackFile)) {
			missing = append(missing, c)
		}
	}
	if len(missing) > 0 {
		at := tfmodule.Position(missing[0].block.TypeRange)
		err = hint.New(fmt.Sprintf("%s: the stack is not expanded: %d of its %d units and stacks are not generated", at, len(missing), len(all)), generateHint)
	}
	return cmp.Or(err, u.checkGenerated(u.dir))
}
