package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/measured"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// keeper makes a keep-list. It walks the syntax as [closure] will walk the values.
type keeper struct {
	walker
	keep prior.Keep
	// followed has the blocks that are depended on: true for those whose update matters.
	followed map[dependency]bool
	// loose has the blocks whose instances are passed on as whole objects.
	loose map[*tfmodule.Definition]bool
	// covered has the top-level arguments of each schema.
	covered map[*compare.Schema]map[string]bool
}

// Keep says what [Evaluator.Declare] may need of a state. It may ask for too much, and
// is never nil.
func (e *Evaluator) Keep() prior.Keep {
	k := &keeper{keep: prior.Keep{}, followed: map[dependency]bool{}, loose: map[*tfmodule.Definition]bool{}, covered: map[*compare.Schema]map[string]bool{}}
	k.walker = walker{Evaluator: e, reach: k.reach, names: map[string]bool{}, seen: map[visit]bool{}}
	for _, n := range e.nodes {
		for _, d := range n.Module.Resources {
			if isAlwaysDeclared(d.Label) {
				k.arguments(n, d, schemaOf(d))
			}
			if d.Label == catalog.Azapi && d.Body.Attributes[azapi.ExternalValues] != nil {
				k.dependOn(n, d, false)
			}
		}
	}
	for _, d := range e.Root.Node.Module.Others {
		if attribute := d.Body.Attributes["id"]; d.Name == "import" && attribute != nil {
			k.expr(e.Root.Node, attribute.Expr)
			k.instanceKeys(e.Root.Node, d)
		}
	}
	k.addLooseAttributes()
	k.addFormerNames()
	for name, wanted := range k.keep {
		k.keep[name] = prior.Wanted{Whole: wanted.Whole, Values: sortedSet(wanted.Values), Digests: sortedSet(wanted.Digests)}
	}
	return k.keep
}

// isAlwaysDeclared leaves out terraform_data and null_resource, which matter only once
// something depends on them.
func isAlwaysDeclared(terraformType string) bool {
	return strings.HasPrefix(terraformType, "az") && compare.ConfigSchema(terraformType) != nil
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func (k *keeper) want(name string, more prior.Wanted) {
	w := k.keep[name]
	k.keep[name] = prior.Wanted{Whole: w.Whole || more.Whole, Values: append(w.Values, more.Values...), Digests: append(w.Digests, more.Digests...)}
}

func (k *keeper) reach(n *Node, d *tfmodule.Definition, attribute string) {
	if !d.IsResource() && !d.IsData() {
		return
	}
	if k.dependOn(n, d, d.IsResource() && mayReadOutput(d.Label, attribute)); isReadLive(d) {
		k.want(d.Name, prior.Wanted{Values: []string{"id"}}) // For its subscription.
	}
	if d.Label == remoteStateType && attribute == "outputs" {
		return // They are read from the upstream state, and this copy may be stale.
	}
	if attribute != "" {
		k.want(d.Name, prior.Wanted{Values: []string{attribute}})
		k.someOf(n, d, func(name string) bool { return name == attribute })
		return
	}
	k.loose[d] = true
	k.someOf(n, d, func(name string) bool { return isArgument(name) && !isSensitive(d.Label, name) })
}

// dependOn asks for what shows whether a block's instances are replaced or, with whole, updated.
func (k *keeper) dependOn(n *Node, d *tfmodule.Definition, whole bool) {
	k.want(d.Name, prior.Wanted{Whole: whole})
	block := dependency{node: n, block: d}
	if wasWhole, done := k.followed[block]; done && (wasWhole || !whole) {
		return
	}
	k.followed[block] = whole
	_, schema := prior.Schemas(d.Label, whole)
	if comparesWritten(d, whole) {
		schema = nil
		k.want(d.Name, prior.Wanted{Digests: writtenArguments(d.Body)})
	} else if prior.IsDynamic(d.Label) {
		k.want(d.Name, prior.Wanted{Digests: schema.Opaque}) // For their types.
	}
	if whole && d.Label == catalog.Azapi {
		schema = nil
	}
	k.arguments(n, d, schema)
	if d.IsData() {
		for _, dependency := range k.waitsFor(n, d) {
			if dependency.block.IsResource() {
				k.dependOn(dependency.node, dependency.block, true)
			}
		}
	}
}

// arguments follows those of a schema, or with nil all, and the block's meta-arguments.
func (k *keeper) arguments(n *Node, d *tfmodule.Definition, schema *compare.Schema) {
	if schema != nil && k.covered[schema] == nil {
		k.covered[schema] = map[string]bool{}
		paths := slices.Concat(schema.Paths, schema.Opaque)
		if schema.Body != "" {
			paths = append(paths, azapi.Deciding...)
		}
		for _, path := range paths {
			name, _, _ := strings.Cut(path, ".")
			k.covered[schema][name] = true
		}
	}
	covered := k.covered[schema]
	k.someOf(n, d, func(name string) bool { return covered[name] || schema == nil && isArgument(name) })
	k.instanceKeys(n, d)
	for _, entry := range d.Lifecycle.Triggers {
		k.uses(tfmodule.Unquoted(entry), func(u use, _ hcl.Range) {
			if target := n.Module.Definitions[u.name]; target != nil && target.IsResource() {
				k.dependOn(n, target, true)
			}
		})
	}
}

// instanceKeys follows the count or for_each of a block, and of the calls that lead to it.
func (k *keeper) instanceKeys(n *Node, d *tfmodule.Definition) {
	if k.instances(n); repeatedBy(d) != nil {
		k.expr(n, repeatedBy(d).Expr)
	}
}

func (k *keeper) someOf(n *Node, d *tfmodule.Definition, wanted func(argument string) bool) {
	for name, attribute := range d.Body.Attributes {
		if wanted(name) {
			k.expr(n, attribute.Expr)
		}
	}
	for _, block := range d.Body.Blocks {
		if wanted(tfmodule.BlockType(block)) {
			k.body(n, block.Body)
		}
	}
}

// addLooseAttributes asks a whole object for each name that is taken of any value.
// A secret is kept only where it is named together with its resource.
func (k *keeper) addLooseAttributes() {
	names, byType := slices.Sorted(maps.Keys(k.names)), map[string][]string{}
	for d := range k.loose {
		kind := d.Name[:strings.LastIndexByte(d.Name, '.')]
		if _, done := byType[kind]; !done {
			isMeasured := d.IsResource() && measured.Of(d.Label) != nil
			byType[kind] = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
				return isSensitive(d.Label, name) || isMeasured && name != "id" && argumentsAt(d.Label, name) == nil
			})
		}
		k.want(d.Name, prior.Wanted{Values: byType[kind]})
	}
}

// addFormerNames asks for the same of each block that a moved block brings to a wanted one.
func (k *keeper) addFormerNames() {
	if len(k.keep) == 0 {
		return
	}
	moves, _ := k.readMoves() // Declare reports the error.
	former := map[string][]string{}
	for _, m := range moves {
		former[m.to.Last().Name] = append(former[m.to.Last().Name], m.from.Last().Name)
	}
	for name, wanted := range maps.Clone(k.keep) {
		seen := map[string]bool{name: true}
		for queue := slices.Clone(former[name]); len(queue) > 0; queue = queue[1:] {
			if from := queue[0]; !seen[from] {
				seen[from], queue = true, append(queue, former[from]...)
				k.want(from, wanted)
			}
		}
	}
}
