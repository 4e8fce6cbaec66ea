//go:build conformance

package conformance

import (
	"maps"
	"slices"
	"strings"
)

// mutation is something that happens to a node after the first apply.
type mutation struct {
	name string
	// happen reports whether it can happen to this node, and if so makes it.
	happen func(g *graph, n *node) bool
}

// mutate draws what happens to a graph. It is little, so that one cause does not
// hide the next.
func (g *graph) mutate() {
	for _, n := range g.nodes {
		n.after = maps.Clone(n.before)
	}
	n := choose(g, g.nodes...)
	for range choose(g, 1, 1, 2, 2, 3) {
		for range len(g.mutations.cards) {
			if m := g.mutations.draw(g.random); m.happen(g, n) {
				g.notes = append(g.notes, n.name+": "+m.name+" "+n.portal)
				break
			}
		}
		n.literal = n.literal || n.block == "" && !n.holdsSecret && n.kind != &passwordKind.kind && g.oneIn(8)
		if !g.oneIn(3) {
			n = choose(g, g.nodes...)
		}
	}
	for _, n := range g.nodes {
		if n.block == "" {
			g.drawLifecycle(n)
		}
	}
}

// drawLifecycle leans towards the arguments that change, or may.
func (g *graph) drawLifecycle(n *node) {
	switch {
	case g.oneIn(10):
		n.lifecycle.ignore = []string{g.changingArgument(n)}
	case g.oneIn(40):
		n.lifecycle.ignoreAll = true
	}
	// Terraform plans nothing downstream of a refusal, so only the last node has one.
	n.lifecycle.preventDestroy = n.holdsData && n == g.nodes[len(g.nodes)-1] && g.oneIn(12)
	for i := range n.triggers {
		t := &n.triggers[i]
		t.attribute = choose(g, "", "", "id", g.changingArgument(t.source))
		t.instance = t.attribute != "" || g.oneIn(2)
	}
}

func (g *graph) changingArgument(n *node) string {
	var all, changing []string
	for _, name := range slices.Sorted(maps.Keys(n.after)) {
		argument, _, _ := strings.Cut(name, ".")
		if all = append(all, argument); n.after[name] != n.before[name] || strings.ContainsAny(n.after[name], "‹(") {
			changing = append(changing, argument)
		}
	}
	if len(changing) == 0 {
		return choose(g, all...)
	}
	return choose(g, changing...)
}

// inAzure reports whether a node is a resource there.
func (n *node) inAzure() bool { return n.block == "" && strings.HasPrefix(n.terraformType, "azurerm_") }

// intact reports whether a resource is still declared and in state where it was.
func (n *node) intact() bool {
	return n.block == "" && !n.relabelled && !n.removed && !n.imported && !n.tainted
}

// within reports whether a node is outer, or lies in it.
func (n *node) within(outer *node) bool { return n != nil && (n == outer || n.parent.within(outer)) }

func (g *graph) applyChange(n *node, c change) bool {
	if c.portal != "" && (n.portal != "" || n.deleted) {
		return false
	}
	for name, value := range c.before {
		n.before[name], n.after[name] = value, value
	}
	for name, value := range c.after {
		if name == "tags" && n.before[name] != "" && !strings.Contains(value, "v =") {
			value = "merge(" + n.before[name] + ", " + value + ")"
		}
		n.after[name] = value
	}
	n.portal += c.portal
	return true
}

func changed(g *graph, n *node) bool {
	if len(n.offers) > 0 && (len(n.changes) == 0 || g.oneIn(3)) {
		return g.applyChange(n, choose(g, n.offers...))
	}
	if len(n.changes) == 0 {
		return false
	}
	if g.changes[n.kind] == nil {
		g.changes[n.kind] = &deck[change]{cards: n.changes}
	}
	return g.applyChange(n, g.changes[n.kind].draw(g.random))
}

// respelled passes an argument through a template, in which OLD is its expression.
func respelled(argument, template string, fits func(*node) bool) func(*graph, *node) bool {
	return func(_ *graph, n *node) bool {
		if !n.inAzure() || n.lookedUp || n.after[argument] == "" || fits != nil && !fits(n) {
			return false
		}
		n.after[argument] = strings.ReplaceAll(template, "OLD", n.after[argument])
		return true
	}
}

// onIntact is a mutation that changes a resource's place in the configuration or in state.
func onIntact(name string, fits func(*graph, *node) bool, happen func(*node)) mutation {
	return mutation{name, func(g *graph, n *node) bool {
		if !n.intact() || fits != nil && !fits(g, n) {
			return false
		}
		happen(n)
		return true
	}}
}

// removable leaves out what a trigger names, and what a literal would give away.
func removable(g *graph, n *node) bool {
	return !n.holdsSecret && n.kind != &passwordKind.kind && !slices.ContainsFunc(g.nodes, func(other *node) bool {
		return slices.ContainsFunc(other.triggers, func(t trigger) bool { return t.source == n })
	})
}

func importable(g *graph, n *node) bool {
	return n.inAzure() && !slices.ContainsFunc(g.nodes, func(outer *node) bool { return outer.deleted && n.within(outer) })
}

// deletedInAzure is not combined with a refresh, which would leave nothing to judge,
// nor with what fails the plan: a lookup or an import of something that is gone.
func deletedInAzure(g *graph, n *node) bool {
	if !n.inAzure() || g.refreshed || slices.ContainsFunc(g.nodes, func(inner *node) bool {
		return inner.within(n) && (inner.lookedUp || inner.imported) || inner.deleted
	}) {
		return false
	}
	n.deleted = true
	return true
}

func mutations() []mutation {
	return append(slices.Repeat([]mutation{{"changed", changed}}, 20),
		mutation{"renamed", respelled("name", `"${OLD}v2"`, nil)},
		mutation{"name in capitals", respelled("name", "upper(OLD)", func(n *node) bool { return n.mixedCase })},
		mutation{"group in capitals", respelled("resource_group_name", "upper(OLD)", nil)},
		mutation{"location in capitals", respelled("location", "title(OLD)", nil)},
		mutation{"deleted in Azure", deletedInAzure},
		onIntact("tainted", nil, func(n *node) { n.tainted = true }),
		onIntact("tainted", nil, func(n *node) { n.tainted = true }),
		onIntact("relabelled", nil, func(n *node) { n.relabelled = true }),
		onIntact("relabelled", nil, func(n *node) { n.relabelled = true }),
		onIntact("moved", nil, func(n *node) { n.relabelled, n.moved = true, true }),
		onIntact("removed", removable, func(n *node) { n.removed, n.literal = true, true }),
		onIntact("forgotten", removable, func(n *node) { n.removed, n.literal, n.forgotten = true, true, true }),
		onIntact("imported", importable, func(n *node) { n.imported = true }),
		mutation{"changed, and imported", func(g *graph, n *node) bool {
			if !n.intact() || !importable(g, n) || !changed(g, n) {
				return false
			}
			n.imported = true
			return true
		}},
		onIntact("forgotten, and imported under a new label", func(g *graph, n *node) bool { return importable(g, n) && n.repeat != "for_each" },
			func(n *node) { n.imported, n.relabelled, n.forgotten = true, true, true }),
	)
}
