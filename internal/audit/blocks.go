package audit

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// block is a resource block or a module call.
type block struct {
	// Address has no instance keys, and goes through the first call of its module.
	Address string
	// Type is a resource type, or empty for a module call.
	Type     string
	Position compare.Position
	Fetched  bool
	// directives stand right above the block or inside it. Those of a fetched block
	// are joined by the ones on the calls that lead to it.
	directives []directive
	// undecided says where a rule needed a value that is not known.
	undecided []string

	// Each of these is the line that switches it on, or the zero value.
	PreventDestroy, CreateBeforeDestroy, IgnoreAll compare.Position
	Ignored                                        []ignoreEntry
	Triggers                                       []compare.Trigger
	late                                           []lateArgument
	// CountedNames is the count of a block that takes its names from a list by index.
	CountedNames compare.Position
	// Instances holds the settings that were asked for. Where there is no instance,
	// or none is known, a placeholder has what does not depend on the key.
	Instances []map[string]compare.Setting
}

// ignoreEntry is one entry of ignore_changes.
type ignoreEntry struct {
	// Path is spelled as in [compare.Lifecycle].
	Path     string
	Position compare.Position
	// SetAsMap means that the block sets this whole argument to a map.
	SetAsMap bool
}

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

// plain looks through JSON's strings and through brackets.
func plain(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr := expr.(type) {
	case *tfmodule.JSONString:
		return plain(expr.Template())
	case *hclsyntax.TemplateWrapExpr:
		return plain(expr.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return plain(expr.Expression)
	}
	return expr
}

// isSwitch says whether a count can only be zero or one.
func isSwitch(count hclsyntax.Expression) bool {
	switch expr := plain(count).(type) {
	case *hclsyntax.ConditionalExpr:
		return isSwitch(expr.TrueResult) && isSwitch(expr.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		return expr.Name == "signum" || expr.Name == "min" && slices.ContainsFunc(expr.Args, isSwitch)
	case *hclsyntax.LiteralValueExpr:
		return expr.Val.RawEquals(cty.Zero) || expr.Val.RawEquals(cty.NumberIntVal(1))
	}
	return false
}

// takesNameByIndex says whether a name is picked from a list by count.index. Of
// a module, which may call its name anything, arguments ending in _name count too.
func takesNameByIndex(body *hclsyntax.Body, isCall bool) bool {
	picks := false
	for name, attribute := range body.Attributes {
		namesItself := name == "name" || isCall && strings.HasSuffix(name, "_name") && name != "resource_group_name"
		if expr := plain(attribute.Expr); namesItself && expr != nil {
			_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
				switch node := node.(type) {
				case *hclsyntax.IndexExpr:
					picks = picks || picksByCount(node.Collection, node.Key)
				case *hclsyntax.FunctionCallExpr:
					picks = picks || node.Name == "element" && len(node.Args) == 2 && picksByCount(node.Args[0], node.Args[1])
				}
				return nil
			})
		}
	}
	return picks
}

// picksByCount passes over a list of other resources, such as random suffixes:
// those keep their indexes.
func picksByCount(list, key hclsyntax.Expression) bool {
	ofResources := func(t hcl.Traversal) bool { return strings.Contains(t.RootName(), "_") }
	return slices.ContainsFunc(key.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "count" }) &&
		!slices.ContainsFunc(list.Variables(), ofResources)
}
