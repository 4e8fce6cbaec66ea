package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// dependency is a resource, or a module that is depended on as a whole.
type dependency struct {
	node  *Node
	block *tfmodule.Definition
	// at is the reference that leads to it.
	at hcl.Range
}

// waitsFor lists what defers the read of a data source by having any change pending.
// Terraform decides that from the syntax, by blocks.
func (e *Evaluator) waitsFor(n *Node, d *tfmodule.Definition) []dependency {
	if found, done := n.waits[d]; done {
		return found
	}
	var found []dependency
	w := &walker{Evaluator: e, ordering: true}
	addBehind := func(n *Node, u use, at hcl.Range) {
		for _, d := range e.behind(n, u) {
			found = append(found, dependency{d.node, d.block, at})
		}
	}
	// With a condition, all that it depends on counts. Without, the resources that it names
	// do, and all behind any other entry of depends_on but a data source.
	dependsOn, all := addresses(d.Body, "depends_on"), hasConditions(d)
	var own []hclsyntax.Expression
	expressions(d.Body, func(expr hclsyntax.Expression) { own = append(own, expr) })
	slices.SortStableFunc(own, func(a, b hclsyntax.Expression) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	for i, expr := range slices.Concat(dependsOn, own) {
		w.uses(expr, func(u use, written hcl.Range) {
			switch target := n.Module.Definitions[u.name]; {
			case target == d:
			case !all && target != nil && target.IsResource():
				found = append(found, dependency{n, target, written})
			case all || i < len(dependsOn) && (target == nil || !target.IsData()):
				addBehind(n, u, written)
			}
		})
	}
	for inner := n; inner.Call != nil; inner = inner.Parent {
		entries := addresses(inner.Call.Body, "depends_on")
		if argument := repeatedBy(inner.Call); argument != nil && all {
			entries = append(entries, argument.Expr)
		}
		for _, entry := range entries {
			w.uses(entry, func(u use, at hcl.Range) { addBehind(inner.Parent, u, at) })
		}
	}
	if n.waits == nil {
		n.waits = map[*tfmodule.Definition][]dependency{}
	}
	n.waits[d] = found
	return found
}

// behind lists what a reference names, and all that Terraform puts before that.
func (e *Evaluator) behind(n *Node, u use) []dependency {
	if found, done := e.ancestors[visit{n, u}]; done {
		return found
	}
	var found []dependency
	w, followed := &walker{Evaluator: e, ordering: true, seen: map[visit]bool{}}, map[dependency]bool{}
	w.reach = func(n *Node, d *tfmodule.Definition, _ string) {
		reached := dependency{node: n, block: d}
		if followed[reached] {
			return
		}
		if followed[reached] = true; !d.IsData() {
			found = append(found, reached)
		}
		if d.IsResource() || d.IsData() {
			w.body(n, d.Body)
			w.instances(n)
		}
	}
	w.follow(n, u)
	e.ancestors[visit{n, u}] = found
	return found
}

func hasConditions(d *tfmodule.Definition) bool {
	lifecycle := d.Lifecycle.Block
	return lifecycle != nil && (tfmodule.FirstBlock(lifecycle.Body, "precondition") != nil || tfmodule.FirstBlock(lifecycle.Body, "postcondition") != nil)
}

// dependsOn addresses what a data source waits for. In its own module only the same
// instance of the module counts, and in any other every instance.
func (e *Evaluator) dependsOn(r *Instance) (triggers []compare.Trigger) {
	m := r.Expansion.Module
	for _, dependency := range e.waitsFor(m.Node, r.Expansion.Block) {
		address := m.printable + dependency.block.Name
		if dependency.node != m.Node {
			address = dependency.node.AddressOf(dependency.block)
		}
		trigger := compare.Trigger{Address: address, Position: tfmodule.Position(dependency.at)}
		if child := dependency.node.children[dependency.block.Name]; child == nil || child.Module == nil {
			triggers = append(triggers, trigger)
			continue
		}
		// The destroy of what a module no longer declares is a pending change as well.
		for _, orphan := range e.orphans() {
			if strings.HasPrefix(orphan, dependency.node.AddressOf(dependency.block)+".") {
				triggers = append(triggers, compare.Trigger{Address: orphan, Position: trigger.Position})
			}
		}
	}
	e.Spend(len(triggers), r.Expansion.Block.Range)
	slices.SortStableFunc(triggers, func(a, b compare.Trigger) int { return strings.Compare(a.Address, b.Address) })
	return slices.CompactFunc(triggers, func(a, b compare.Trigger) bool { return a.Address == b.Address })
}
