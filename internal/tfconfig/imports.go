package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// importInstance is one instance of an import block.
type importInstance struct {
	// to has [anyKey] for each key that is not known.
	to    addrs.Address
	block *tfmodule.Definition
	scope *tfeval.Scope
	// unknown says why it is not known which instances the block adopts.
	unknown *tfeval.Value
}

// addImports marks the new instances that import blocks adopt. Like Terraform, it
// ignores a block whose target the state holds.
func (e *Evaluator) addImports(config *compare.Config) {
	var unresolved []importInstance
	var index map[string]int
	for _, a := range e.importInstances() {
		address := a.to.String()
		if a.unknown != nil {
			unresolved = append(unresolved, a)
			continue
		}
		if index == nil {
			index = make(map[string]int, len(config.New))
			for i := range config.New {
				index[config.New[i].Address] = i
			}
		}
		if i, isNew := index[address]; isNew {
			config.New[i].Import = e.importID(a)
		} else if e.objects[address] == nil {
			declaration, r := e.lookUp(a.to)
			declaration.Address = address
			e.declareImported(config, a, declaration, r)
		}
	}
	for _, a := range unresolved {
		matches := func(address string) bool {
			parsed, _ := addrs.Parse(address)
			return e.Spend(1, a.block.Range) && overlaps(a.to, parsed)
		}
		for i := range config.New {
			if d := &config.New[i]; d.Import == nil && d.Type == a.to.Type() && matches(d.Address) {
				d.Import = e.importID(a)
			}
		}
		// If state has some of an unknown number of instances, the block has most likely done its work.
		done := false
		for address := range e.objects {
			done = done || matches(address)
		}
		instances := e.instancesAt(e.Root, a.to.Block())
		unlisted := func(r *Instance) bool { return r.placeholder && !done || r.hidden() && r.object() == nil }
		if slices.ContainsFunc(instances, unlisted) || len(instances) == 0 && !done && e.isMissing(a.to.Block()) {
			e.declareImported(config, a, compare.Declaration{Address: a.to.Block().String(), Position: tfmodule.Position(a.block.Range), Reason: a.unknown.Reason}, nil)
		}
	}
}

// isMissing reports whether an address leads into a module whose files are not at hand.
func (e *Evaluator) isMissing(address addrs.Address) bool {
	n, _ := e.Root.Node.descend(address)
	return n.Module == nil
}

// declareImported lists a target that no expansion did, so that its import does not go unreported.
func (e *Evaluator) declareImported(config *compare.Config, a importInstance, declaration compare.Declaration, r *Instance) {
	if declaration.Presence == compare.Removed || !isAlwaysDeclared(a.to.Type()) {
		return
	}
	if declaration.Type, declaration.Import = a.to.Type(), e.importID(a); r != nil {
		e.describe(&declaration, r)
	}
	config.New = append(config.New, declaration)
}

func (e *Evaluator) importID(a importInstance) *compare.Setting {
	id, at := tfeval.Unknown("the import block gives an identity, not an id"), a.block.Range
	if attribute := a.block.Body.Attributes["id"]; a.unknown != nil {
		id = *a.unknown
	} else if attribute != nil {
		id, at = e.Scalar(attribute.Expr, a.scope, cty.String), attribute.NameRange
	}
	text := ""
	if id.IsKnown() {
		text = id.Exact.AsString()
	}
	return new(e.setTo(text, id.Via("import", at)).setting)
}

// importInstances reads the import blocks once. While it does, there are none.
func (e *Evaluator) importInstances() []importInstance {
	if e.imported == nil {
		e.imported = map[string]importInstance{}
		e.Isolated(func() { e.imports = e.readImports() })
		for _, a := range e.imports {
			if a.unknown == nil {
				e.imported[a.to.String()] = a
			}
		}
	}
	return e.imports
}

// importedID returns the id that a new instance has by being imported.
func (e *Evaluator) importedID(r *Instance) (tfeval.Value, bool) {
	e.importInstances()
	a, imported := e.imported[r.fullAddress()]
	if !imported || a.block.Body.Attributes["id"] == nil || !strings.HasPrefix(a.to.Type(), "azurerm_") {
		return tfeval.Value{}, false
	}
	return e.Scalar(a.block.Body.Attributes["id"].Expr, a.scope, cty.String), true
}

// readImports expands the import blocks, which only the root module may have.
func (e *Evaluator) readImports() (all []importInstance) {
	for _, block := range e.Root.Node.Module.Others {
		if block.Name != "import" {
			continue
		}
		x := &Expansion{Module: e.Root, Block: block, argument: block.Body.Attributes["for_each"]}
		if x.argument != nil {
			e.expandImport(x)
		}
		if x.argument == nil || x.Unknown != nil {
			x.Instances = []*Instance{x.Placeholder()}
		}
		for _, r := range x.Instances {
			a := importInstance{block: block, scope: r.Scope(), unknown: x.Unknown}
			if a.to = e.importTarget(&a); a.to != nil {
				all = append(all, a)
			}
		}
	}
	return all
}

// expandImport takes a list too, unlike the for_each of a resource.
func (e *Evaluator) expandImport(x *Expansion) {
	collection := e.Eval(x.argument.Expr, e.Root.Scope()).Via("each.value", x.argument.NameRange)
	switch {
	case collection.IsCollection() && e.reserve(x, collection.Length()):
		x.keyMarks = collection.ShapeMarks()
		for key, element := range collection.Elements() {
			x.Instances = append(x.Instances, &Instance{Expansion: x, keyValue: key, element: &element})
		}
	case collection.IsKnown():
		x.Unknown = new(tfeval.Unknown("for_each of the import block is not a collection").DerivedFrom(collection))
	default:
		x.Unknown = new(collection.AsUnknown())
	}
}

// importTarget returns nil if the block does not name a resource.
func (e *Evaluator) importTarget(a *importInstance) (to addrs.Address) {
	attribute := a.block.Body.Attributes["to"]
	if attribute == nil {
		return e.badImport(a.block.Range)
	}
	words, _ := e.steps(tfmodule.Unquoted(attribute.Expr), a.scope)
	if len(words)%2 == 1 && len(words) >= 3 && words[len(words)-3].Name == "resource" {
		words = slices.Delete(words, len(words)-3, len(words)-2)
	}
	for n := e.Root.Node; len(words) >= 2 && (to == nil || to.Last().IsModule()); words = words[2:] {
		step := addrs.Step{Name: words[0].Name + "." + words[1].Name, Key: words[1].Key}
		if n != nil && n.Module != nil {
			if d := n.Module.Definitions[step.Name]; d != nil && d.KeyType() != cty.NilType && step.Key == "" {
				if step.Key = anyKey; a.unknown == nil {
					a.unknown = new(tfeval.Unknown("a key in the import block's to is not known"))
				}
			}
			n = n.children[step.Name]
		}
		to = append(to, step)
	}
	if to == nil || len(words) > 0 || to.Last().IsModule() {
		return e.badImport(a.block.Range)
	}
	return to
}

func (e *Evaluator) badImport(at hcl.Range) addrs.Address {
	e.Stop(at, `this import block needs the address of a resource as "to"`)
	return nil
}
