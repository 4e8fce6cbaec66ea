//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// node is one block of a graph. With for_each it has a second instance, to which
// nothing happens and nothing refers.
type node struct {
	*kind
	name   string
	parent *node
	// before and after are its arguments at the first apply and at the plan.
	before, after values
	// offers are the changes that it has besides those of its kind.
	offers []change

	// repeat is "count", "for_each" or empty. It goes on the module call, if there is one.
	repeat                string
	inModule, wholeOutput bool
	otherProvider         bool
	dependsOn             []*node
	// createdAfter is a dependency for the first apply alone.
	createdAfter *node
	triggers     []trigger
	lifecycle    lifecycle
	// lookedUp means that a data source may have to find it. holdsSecret means that
	// a reference to it is a secret.
	lookedUp, holdsSecret bool

	portal                                string
	deleted, tainted, imported            bool
	relabelled, moved, removed, forgotten bool
	// literal replaces the references to it with their values.
	literal bool
}

// trigger is an entry of replace_triggered_by.
type trigger struct {
	source    *node
	instance  bool
	attribute string
}

func (n *node) triggeredBy(triggers []trigger) {
	n.triggers, n.inModule = triggers, n.inModule && len(triggers) == 0
}

// ref stands for a reference to an attribute, which is spelled out once it is known
// what happens to the node. pasted does too, but becomes a literal after the first apply.
func (n *node) ref(attribute string) string    { return "‹" + n.name + " " + attribute + "›" }
func (n *node) pasted(attribute string) string { return "‹" + n.name + "!" + attribute + "›" }

var (
	refPattern  = regexp.MustCompile(`‹(\w+)([ !])([\w.]*)›`)
	nodePattern = regexp.MustCompile(`g\d+n\d+`)
	selfPattern = regexp.MustCompile(`SELF\.(\w+)`)
)

const (
	pairModule = "modules/pair"
	// upstreamOutput is no argument: it is what the state that is read has for an output.
	upstreamOutput = "(upstream)"
	upstreamState  = `{"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": "upstream", "resources": [], "outputs": {
  "v": {"type": "string", "value": %s}, "key": {"type": "string", "value": "CANARY-upstream", "sensitive": true}}}`
)

// applied holds the attributes of each instance after the first apply, by address.
type applied map[string]gjson.Result

// writer spells a graph at the first apply, or with its result at the plan.
type writer struct {
	*graph
	*config
	state applied
	// outputs holds the attributes that are read from each node in a module.
	outputs map[*node]values
}

func (g *graph) write(state applied) *config {
	w := &writer{g, newConfig(), state, map[*node]values{}}
	for _, n := range g.nodes {
		w.outputs[n] = values{}
	}
	for _, text := range g.beside {
		w.add(g.name+".tf", "%s", w.resolve(text))
	}
	for _, n := range g.nodes {
		w.node(n)
	}
	for _, n := range g.nodes {
		for _, name := range slices.Sorted(maps.Keys(w.outputs[n])) {
			w.add(n.moduleFile(), "output %q { value = %s }", name, w.outputs[n][name])
		}
	}
	return w.config
}

func (w *writer) second() bool { return w.state != nil }

func (n *node) moduleFile() string { return "modules/" + n.name + "/main.tf" }

func (n *node) label(second bool) string {
	if second && n.relabelled {
		return n.name + "_new"
	}
	return n.name
}

func (n *node) typed(label string) string {
	return map[string]string{"": n.terraformType, "data": "data." + n.terraformType, "variable": "var"}[n.block] + "." + label
}

// call is the address of its block in the root module.
func (n *node) call(second bool) string {
	if n.inModule {
		return "module." + n.label(second)
	}
	return n.typed(n.label(second))
}

func (n *node) key() string { return map[string]string{"count": "[0]", "for_each": `["a"]`}[n.repeat] }

func (n *node) address(second bool) string {
	if n.inModule {
		return n.call(second) + n.key() + "." + n.typed("this")
	}
	return n.call(second) + n.key()
}

func (w *writer) resolve(text string) string {
	return refPattern.ReplaceAllStringFunc(text, func(ref string) string {
		parts := refPattern.FindStringSubmatch(ref)
		n, path := w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == parts[1] })], parts[3]
		if w.second() && (n.literal || parts[2] == "!") {
			return strconv.Quote(w.state[n.address(false)].Get(path).String())
		}
		object := n.call(w.second()) + n.key()
		switch attribute, _, _ := strings.Cut(path, "."); {
		case n.inModule && n.wholeOutput:
			w.outputs[n]["this"] = n.typed("this")
			object += ".this"
		case n.inModule:
			w.outputs[n][attribute] = n.typed("this") + "." + attribute
		}
		return strings.TrimSuffix(object+"."+strings.ReplaceAll(path, ".0", "[0]"), ".")
	})
}

func (w *writer) node(n *node) {
	file := w.name + ".tf"
	if w.second() {
		w.refactoring(file, n)
		if n.removed {
			return
		}
	}
	arguments, meta := w.arguments(n), w.metaArguments(n)
	labels := slices.DeleteFunc([]string{cmp.Or(n.block, "resource"), n.terraformType, n.label(w.second())}, func(label string) bool { return label == "" })
	if n.inModule {
		// A module can have no variable called version.
		for _, name := range slices.Sorted(maps.Keys(arguments)) {
			variable := "the_" + strings.ReplaceAll(name, ".", "_")
			w.add(n.moduleFile(), "variable %q {}", variable)
			meta[variable], arguments[name] = arguments[name], "var."+variable
		}
		w.add(file, "%s", moduleCall(n.label(w.second()), "./modules/"+n.name, meta))
		file, meta, labels[2] = n.moduleFile(), nil, "this"
	}
	maps.Copy(arguments, meta)
	b := new(resourceType).nest(arguments, false)
	b.lifecycle = n.lifecycle
	for _, t := range n.triggers {
		entry := t.source.call(w.second())
		if t.instance {
			entry = strings.TrimSuffix(t.source.address(w.second())+"."+t.attribute, ".")
		}
		b.lifecycle.triggers = append(b.lifecycle.triggers, entry)
	}
	w.add(file, "%s", block{labels, b}.hcl())
}

func (w *writer) arguments(n *node) values {
	written, arguments, key := n.before, values{}, ""
	if w.second() {
		written = n.after
	}
	if n.repeat == "for_each" {
		key = "${each.key}"
	}
	for name, expression := range written {
		if name == upstreamOutput {
			w.add("upstream/"+n.name+".tfstate", upstreamState, expression)
			name, expression = "config", fmt.Sprintf(`{ path = "upstream/%s.tfstate" }`, n.name)
		} else if first := n.before[name]; key != "" && expression != first && !strings.Contains(name, ".") {
			expression = fmt.Sprintf(`{ a = %s, b = %s }[each.key]`, cmp.Or(expression, "null"), cmp.Or(first, "null"))
		}
		if expression != "" {
			arguments[name] = w.resolve(strings.ReplaceAll(expression, "KEY", key))
		}
	}
	return arguments
}

func (w *writer) metaArguments(n *node) values {
	meta, dependencies := values{}, []string(nil)
	if n.repeat != "" {
		meta[n.repeat] = values{"count": "1", "for_each": `toset(["a", "b"])`}[n.repeat]
	}
	for _, other := range n.dependsOn {
		if !w.second() || !other.removed {
			dependencies = append(dependencies, other.call(w.second()))
		}
	}
	if n.createdAfter != nil && !w.second() {
		dependencies = append(dependencies, n.createdAfter.call(false))
	}
	if len(dependencies) > 0 {
		meta["depends_on"] = "[" + strings.Join(dependencies, ", ") + "]"
	}
	switch {
	case n.otherProvider && n.inModule:
		meta["providers"] = "{ azurerm = azurerm.other }"
	case n.otherProvider:
		meta["provider"] = "azurerm.other"
	}
	return meta
}

// refactoring writes a node's moved, removed and import blocks.
func (w *writer) refactoring(file string, n *node) {
	if n.moved {
		w.add(file, "%s", movedBlock(n.call(false), n.call(true)))
	}
	if n.forgotten {
		w.add(file, "removed {\n  from = %s\n  lifecycle {\n    destroy = false\n  }\n}", n.call(false))
	}
	if n.imported {
		w.add(file, "import {\n  to = %s\n  id = %s\n}", n.address(true), w.resolve(n.pasted("id")))
	}
}

// graphConfig has what every graph may rely on. The two providers differ in
// whether they delete a group that is not empty.
func graphConfig(defaultDeletesContents bool) *config {
	c := newConfig()
	const header = `provider "azurerm"`
	_, body, _ := strings.Cut(providerFile, header)
	provider := header + body
	features := func(deletesContents bool) string {
		if !deletesContents {
			return provider
		}
		return strings.Replace(provider, "features {", "features {\n    resource_group {\n      prevent_deletion_if_contains_resources = false\n    }", 1)
	}
	c.add("provider_override.tf", "%s", features(defaultDeletesContents))
	c.add("provider_other.tf", "%s", strings.Replace(features(!defaultDeletesContents), "{", "{\n  alias = \"other\"", 1))
	c.add(pairModule+"/main.tf", `variable "first" {}
variable "second" {}
output "first" { value = var.first }
output "both" { value = { first = var.first, second = var.second } }`)
	return c
}
