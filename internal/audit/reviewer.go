package audit

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

type reviewer struct {
	*tfconfig.Evaluator
	files map[string]tfmodule.File
	// blocks has each resource and module block once, however often its module is called.
	blocks []*block
	// missing says, for each module whose files are not at hand, where and why.
	missing []missingCall
	// Every call of a fetched module has its own copy, so those go by their text.
	byIdentity map[blockIdentity]*block
	reached    map[reach]bool
	comments   map[string]hclsyntax.Tokens
	// deferrals has nil for a data source that cannot be deferred.
	deferrals map[string]*deferral
}

type blockIdentity struct {
	local      *tfmodule.Definition
	name, text string
}

type reach struct {
	node  *tfconfig.Node
	block *tfmodule.Definition
}

func (s *reviewer) visit(m *tfconfig.ModuleInstance) {
	for _, d := range m.Node.Module.Resources {
		instances := s.instances(m, d)
		if s.Err != nil {
			return
		}
		b := s.blockOf(instances[0])
		for _, r := range instances {
			s.Allow(tfconfig.WorkPerNew)
			settings := map[string]compare.Setting{}
			for _, path := range pathsOf(d.Label) {
				if setting, set := s.Setting(r, path); set {
					settings[path] = setting
				}
			}
			b.Instances = append(b.Instances, settings)
			s.findLateArguments(b, r, settings[catalog.AzapiType].Value)
		}
	}
	for _, call := range m.Node.Module.Calls {
		for _, r := range s.instances(m, call) {
			if s.Err != nil {
				return
			}
			s.blockOf(r)
			child := r.Child()
			if child.Node.Module != nil {
				s.visit(child)
			} else if why := (missingCall{tfmodule.Position(call.Range).String() + ": " + child.Node.Missing, child.Node.Package}); !slices.Contains(s.missing, why) {
				s.missing = append(s.missing, why)
			}
		}
	}
}

// instances gives a block that is switched off a placeholder: its code is still there.
func (s *reviewer) instances(m *tfconfig.ModuleInstance, d *tfmodule.Definition) []*tfconfig.Instance {
	x := s.Expand(m, d)
	if len(x.Instances) == 0 {
		return []*tfconfig.Instance{x.Placeholder()}
	}
	return x.Instances
}

func (s *reviewer) blockOf(r *tfconfig.Instance) *block {
	d, n := r.Expansion.Block, r.Expansion.Module.Node
	identity, fetched := blockIdentity{local: d}, (n.Parent != nil || s.Unit != nil) && s.Loader.IsFetched(d.Range.Filename)
	if fetched {
		identity = blockIdentity{name: d.Name, text: string(d.Body.SrcRange.SliceBytes(s.files[d.Body.SrcRange.Filename].Text))}
	}
	b := s.byIdentity[identity]
	if b == nil {
		b = &block{Address: n.AddressOf(d), Position: tfmodule.Position(d.Range), Fetched: fetched, directives: s.directivesOn(d)}
		if !strings.HasPrefix(d.Name, "module.") {
			b.Type = d.Label
		}
		s.describeBlock(b, r)
		s.byIdentity[identity], s.blocks = b, append(s.blocks, b)
	}
	if fetched && !s.reached[reach{n, d}] {
		s.reached[reach{n, d}] = true
		for ; n.Call != nil; n = n.Parent {
			for _, found := range s.directivesOn(n.Call) {
				found.onCall = true
				b.directives = append(b.directives, found)
			}
		}
	}
	return b
}

func (s *reviewer) describeBlock(b *block, r *tfconfig.Instance) {
	d, l := r.Expansion.Block, &r.Expansion.Block.Lifecycle
	if s.Flag(l.PreventDestroy, r.Scope(), l.PreventDestroy != nil) {
		b.PreventDestroy = tfmodule.Position(l.PreventDestroy.NameRange)
	}
	if s.Flag(l.CreateBeforeDestroy, r.Scope(), false) {
		b.CreateBeforeDestroy = tfmodule.Position(l.CreateBeforeDestroy.NameRange)
	}
	b.Triggers = s.Lifecycle(r).ReplaceTriggeredBy
	if count := d.Body.Attributes["count"]; count != nil && !isSwitch(count.Expr) && takesNameByIndex(d.Body, b.Type == "") {
		b.CountedNames = tfmodule.Position(count.NameRange)
	}
	if argument, _ := l.IgnoreEntry(""); l.IgnoreAll {
		b.IgnoreAll = tfmodule.Position(argument.NameRange)
	}
	for _, path := range l.Ignore {
		argument, entry := l.IgnoreEntry(path)
		ignored := ignoreEntry{Path: path, Position: tfmodule.Position(argument.NameRange)}
		if entry != nil {
			ignored.Position = tfmodule.Position(entry.Range())
		}
		// JSON does not tell a map from a block.
		if attribute := d.Body.Attributes[path]; attribute != nil && tfmodule.FirstBlock(d.Body, path) == nil {
			ignored.SetAsMap = s.Eval(attribute.Expr, r.Scope()).IsMapping()
		}
		b.Ignored = append(b.Ignored, ignored)
	}
}
