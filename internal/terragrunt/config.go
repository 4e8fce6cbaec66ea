package terragrunt

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// config is a file with those that it includes: a unit's, a stack's, or one that
// read_terragrunt_config reads.
type config struct {
	*Unit
	// dir is what get_terragrunt_dir gives, in the included files too.
	dir      string
	own      *file
	includes []*file
	// layers are the files that are merged, the strongest first.
	layers []*file
}

// file is one file of a [config].
type file struct {
	*config
	path  string
	body  *hclsyntax.Body
	scope *tfeval.Scope
	// label, deep and exposed are from the include block.
	label         string
	deep, exposed bool
	// chosenBy has the marks of that block's path.
	chosenBy tfeval.Marks

	locals hclsyntax.Attributes
	// computed are named values. One is nil while it is being computed.
	computed map[string]*tfeval.Value
}

func (u *Unit) read(path string) (*config, error) {
	switch c, begun := u.configs[path]; {
	case c != nil:
		return c, nil
	case begun:
		return nil, fmt.Errorf("%s: the path of an include depends on the file itself", u.diskPath(path))
	}
	u.configs[path] = nil
	c := &config{Unit: u, dir: filepath.Dir(path)}
	if err := c.load(path); err != nil {
		delete(u.configs, path)
		return nil, err
	}
	u.configs[path] = c
	return c, nil
}

func (c *config) load(path string) (err error) {
	if c.own, err = c.newFile(path); err != nil {
		return err
	}
	c.layers = []*file{c.own}
	for _, block := range includeBlocks(c.own.body) {
		if err := c.include(block); err != nil {
			return err
		}
	}
	if auto := filepath.Join(c.dir, autoIncludeFile); path == c.path && c.exists(auto) {
		f, err := c.newFile(auto)
		c.layers = slices.Insert(c.layers, 0, f)
		return err
	}
	return nil
}

// includeBlocks allows for JSON, where a block with a label looks like one block inside another.
func includeBlocks(body *hclsyntax.Body) (blocks []*hclsyntax.Block) {
	for _, block := range blocksOf(body, "include") {
		if !tfmodule.IsJSON(block.TypeRange.Filename) || len(block.Body.Blocks) == 0 {
			blocks = append(blocks, block)
			continue
		}
		for _, inner := range block.Body.Blocks {
			blocks = append(blocks, &hclsyntax.Block{Labels: []string{inner.Type}, Body: inner.Body, TypeRange: inner.TypeRange})
		}
	}
	return blocks
}

func (c *config) include(block *hclsyntax.Block) error {
	settings := c.own.object(block)
	path, err := required(settings, "path", block.TypeRange)
	if err != nil {
		return err
	}
	f, err := c.newFile(resolve(c.dir, path))
	if err != nil {
		return fmt.Errorf("%s: %w", tfmodule.Position(block.TypeRange), err)
	}
	if nested := includeBlocks(f.body); len(nested) > 0 {
		return tfmodule.ErrorAt(nested[0].TypeRange, "Terragrunt allows no include in a file that is included")
	}
	strategy, err := optional(settings, "merge_strategy", "shallow", block.TypeRange)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"shallow", "deep", "no_merge"}, strategy) {
		return tfmodule.ErrorAt(block.TypeRange, "merge_strategy is not shallow, deep or no_merge")
	}
	f.label, f.deep, f.chosenBy = labelOf(block), strategy == "deep", c.choose(settings, "path", "merge_strategy")
	c.needed = append(c.needed, text(f.path).Marked(f.chosenBy))
	f.exposed = c.Flag(block.Body.Attributes["expose"], c.own.scope, false)
	if c.includes = append(c.includes, f); strategy != "no_merge" {
		c.layers = slices.Insert(c.layers, 1, f)
	}
	return nil
}

func (c *config) newFile(path string) (*file, error) {
	body, err := c.parse(c.diskPath(path), layout)
	if err != nil {
		return nil, err
	}
	if !c.Spend(fileSystemWork+body.SrcRange.End.Byte/8, body.SrcRange) {
		return nil, c.Err
	}
	f := &file{config: c, path: path, body: body, locals: hclsyntax.Attributes{}, computed: map[string]*tfeval.Value{}}
	for _, block := range blocksOf(body, "locals") {
		for name, local := range block.Body.Attributes {
			f.locals[name] = local
		}
	}
	f.scope = &tfeval.Scope{Dialect: &tfeval.Dialect{Dir: c.diskPath(filepath.Dir(path)), Function: f.function}}
	f.scope = f.scope.Bind("local", open("local", f.local)).Bind("include", open("include", f.included)).
		Bind("dependency", open("dependency", f.dependency)).Bind("feature", open("feature", f.feature))
	if usesValues(body) {
		owner := c.Unit.dir
		if filepath.Base(path) == StackFile {
			owner = c.dir
		}
		f.scope = f.scope.Bind("values", c.valuesOf(owner))
	}
	return f, nil
}

// open returns an object whose attributes are worked out when they are asked for.
func open(name string, attribute func(string) tfeval.Value) tfeval.Value {
	return tfeval.Unknown(name+" is used as a whole").Open(tfeval.Marks{}, attribute)
}

// once computes a named value the first time it is asked for.
func (f *file) once(name string, at hcl.Range, compute func() tfeval.Value) tfeval.Value {
	v, begun := f.computed[name]
	switch {
	case !begun:
		f.computed[name] = nil
		f.Isolated(func() { v = new(compute()) })
		f.computed[name] = v
	case v == nil:
		return f.Stop(at, "%s depends on itself", name)
	}
	return *v
}

func (f *file) local(name string) tfeval.Value {
	local := f.locals[name]
	if local == nil {
		return tfeval.Unknown("a local value is not declared in " + f.diskPath(f.path))
	}
	return f.once("local."+name, local.NameRange, func() tfeval.Value { return f.Eval(local.Expr, f.scope).Via("local."+name, local.NameRange) })
}

// included is include.LABEL, or with one include that has no label, include.ATTRIBUTE.
func (f *file) included(name string) tfeval.Value {
	for _, other := range f.includes {
		switch {
		case f != f.own || !other.exposed:
		case other.label == "" && len(f.includes) == 1:
			return other.export([]*file{other}, name).Marked(other.chosenBy)
		case other.label == name:
			return other.exported([]*file{other}).Marked(other.chosenBy)
		}
	}
	return tfeval.Unknown("an include is used that is not exposed")
}

// exported is a file as another sees it, with the given layers merged.
func (f *file) exported(layers []*file) tfeval.Value {
	return open(f.diskPath(f.path), func(name string) tfeval.Value { return f.export(layers, name) })
}

func (f *file) export(layers []*file, name string) tfeval.Value {
	at := f.body.SrcRange
	switch name {
	case "locals":
		return f.once("locals", at, func() tfeval.Value {
			locals := map[string]tfeval.Value{}
			for _, local := range tfmodule.SortedAttributes(&hclsyntax.Body{Attributes: f.locals}) {
				locals[local.Name] = f.local(local.Name)
			}
			return f.Object(locals, tfeval.Marks{}, at)
		})
	case "inputs":
		return f.inputs(layers)
	case "dependency":
		return open(name, f.dependency)
	case "feature":
		return open(name, f.feature)
	case "remote_state":
		if v, _, found := remoteState(layers); found {
			return v
		}
	case "generate":
		blocks := map[string]tfeval.Value{}
		for _, g := range generates(layers) {
			blocks[g.label] = g.settings
		}
		return f.Object(blocks, tfeval.Marks{}, at)
	case "terraform":
		return open(name, func(name string) tfeval.Value {
			if found := merged(layers, "terraform", "", name); len(found) > 0 {
				return found[0].value()
			}
			return tfeval.Known(cty.NullVal(cty.DynamicPseudoType))
		})
	}
	return tfeval.Unknown("azdrift does not read that part of " + f.diskPath(f.path))
}

func (f *file) feature(name string) tfeval.Value {
	found := merged(f.layers, "feature", name, "default")
	if len(found) == 0 {
		return tfeval.Unknown("a feature is used that has no default")
	}
	flag := found[0]
	v := flag.once("feature."+name, flag.NameRange, flag.value).Via("feature."+name, flag.NameRange)
	return f.Object(map[string]tfeval.Value{"value": f.asDefault(v, "feature."+name)}, tfeval.Marks{}, flag.NameRange)
}

// asDefault marks a value that a pipeline may override.
func (u *Unit) asDefault(v tfeval.Value, name string) tfeval.Value {
	if u.loader.Options.TrustDefaults {
		return v
	}
	return v.Marked(tfeval.DefaultOf(name))
}

// attribute is an argument, and the file that it is evaluated in.
type attribute struct {
	*file
	*hclsyntax.Attribute
}

func (a attribute) value() tfeval.Value { return a.Eval(a.Expr, a.scope) }

// merged returns the layers' arguments of a name in a block, the strongest first. A
// shallow merge replaces a whole block, but for the terraform block.
func merged(layers []*file, blockType, label, name string) (found []attribute) {
	declared := false
	for _, f := range layers {
		if declared && !f.deep && blockType != "terraform" || !f.Spend(1+len(f.body.Blocks)/8, f.body.SrcRange) {
			continue
		}
		for _, block := range blocksOf(f.body, blockType) {
			if labelOf(block) != label {
				continue
			}
			if declared = true; block.Body.Attributes[name] != nil {
				found = append(found, attribute{f, block.Body.Attributes[name]})
			}
		}
	}
	return found
}

func blocksOf(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool { return block.Type != blockType })
}

func labelOf(block *hclsyntax.Block) string {
	if len(block.Labels) == 0 {
		return ""
	}
	return block.Labels[0]
}

// object evaluates the arguments of a block.
func (f *file) object(block *hclsyntax.Block) tfeval.Value {
	values := map[string]tfeval.Value{}
	for _, a := range tfmodule.SortedAttributes(block.Body) {
		values[a.Name] = f.Eval(a.Expr, f.scope)
	}
	return f.Object(values, tfeval.Marks{}, block.TypeRange)
}
