//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// graphGenerator draws graphs: a few resources that hold data, what they lie in,
// what their values come from, and what then happens to some of those.
type graphGenerator struct {
	random    *rand.Rand
	tops      deck[*kind]
	carriers  deck[carrier]
	detours   deck[string]
	mutations deck[mutation]
	changes   map[*kind]*deck[change]
	serial    int
}

func newGraphGenerator(seed uint64) *graphGenerator {
	g := &graphGenerator{random: rand.New(rand.NewPCG(seed, 1)), changes: map[*kind]*deck[change]{}}
	g.tops.cards, g.carriers.cards, g.detours.cards, g.mutations.cards = topKinds, carriers(), detours, mutations()
	return g
}

func (g *graphGenerator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func choose[T any](g *graph, options ...T) T { return options[g.random.IntN(len(options))] }

// graph is one scenario. Its names all start with its own.
type graph struct {
	*graphGenerator
	name string
	// refreshed is as in its batch.
	refreshed bool
	// prefersEdits picks the advice to follow, where there is a choice.
	prefersEdits bool
	// nodes refer only to earlier ones.
	nodes []*node
	// beside has the locals and module calls that expressions need.
	beside []string
	tokens []string
	notes  []string
}

func (g *graphGenerator) graph(refreshed bool) *graph {
	g.serial++
	drawn := &graph{graphGenerator: g, name: fmt.Sprintf("g%03d", g.serial), refreshed: refreshed, prefersEdits: g.serial%2 == 0}
	var group *node
	if !g.oneIn(4) {
		group = drawn.resource(groupKind, nil)
	}
	for range 1 + g.random.IntN(3)/2 {
		drawn.family(g.tops.draw(g.random), group)
	}
	drawn.mutate()
	return drawn
}

// family adds a resource and some of its children.
func (g *graph) family(k *kind, parent *node) {
	n := g.resource(k, parent)
	for _, child := range childKinds {
		if child.parent == k && !g.oneIn(3) {
			g.family(child, n)
		}
	}
}

// place adds a node, and may make it wait for an earlier one.
func (g *graph) place(k *kind, arguments values) *node {
	n := &node{kind: k, name: fmt.Sprintf("%sn%d", g.name, len(g.nodes)), before: values{}}
	maps.Copy(n.before, k.arguments)
	maps.Copy(n.before, arguments)
	if k != variableKind {
		n.inModule, n.wholeOutput = g.oneIn(4), g.oneIn(2)
		n.repeat = choose(g, "", "", "", "", "", "", "count", "for_each")
	}
	if earlier := g.earlier(); earlier != nil && k != variableKind && g.oneIn(map[bool]int{true: 2, false: 8}[k.block == "data"]) {
		n.dependsOn = append(n.dependsOn, earlier)
	}
	g.nodes = append(g.nodes, n)
	return n
}

// earlier returns one of the resources so far, or nil.
func (g *graph) earlier() *node {
	resources := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return n.block != "" })
	if len(resources) == 0 {
		return nil
	}
	return choose(g, resources...)
}

// resource adds one in Azure. Without a parent it lies in existingGroup.
func (g *graph) resource(k *kind, parent *node) *node {
	arguments, offers := g.placeIn(k, parent), []change(nil)
	for name, pair := range k.carried { // There is at most one.
		arguments[name] = g.carry(pair[0], pair[1], 4)
		offers = append(offers, edit(name, quoted(pair[1])))
	}
	g.link(k, parent, arguments)
	token := ""
	if g.oneIn(map[bool]int{true: 3, false: 7}[k.holdsData && k.parent == nil]) {
		token = "${" + g.token() + "}"
	}
	triggers := g.triggers(map[bool]int{true: 5, false: 12}[k.holdsData])

	n := g.place(k, arguments)
	n.parent, n.offers, n.otherProvider = parent, offers, k == groupKind && g.oneIn(2)
	n.before["name"] = fmt.Sprintf(`"%sKEY%s"`, n.name, token)
	n.triggeredBy(triggers)
	return n
}

// placeIn returns the arguments that say where a resource lies.
func (g *graph) placeIn(k *kind, parent *node) values {
	if k.parent != nil {
		arguments := values{}
		for _, name := range slices.Sorted(maps.Keys(k.arguments)) {
			if attribute, found := strings.CutPrefix(k.arguments[name], "PARENT."); found {
				arguments[name] = g.detour(parent.ref(attribute))
			}
		}
		return arguments
	}
	arguments := values{"resource_group_name": literal(existingGroup)}
	if parent != nil {
		arguments["resource_group_name"] = g.detour(parent.ref("name"))
	}
	if k == groupKind {
		delete(arguments, "resource_group_name")
	}
	if parent != nil && g.oneIn(3) {
		arguments["location"] = g.detour(parent.ref("location"))
	} else {
		arguments["location"] = g.carry("westeurope", "northeurope", 3)
	}
	return arguments
}

// link gives some kinds an argument that is another resource's id, or a password.
func (g *graph) link(k *kind, group *node, arguments values) {
	switch {
	case k == diskKind && g.oneIn(3):
		arguments["create_option"] = `"Copy"`
		arguments["source_resource_id"] = g.detour(g.resource(snapshotKind, group).ref("id"))
	case k == sqlServerKind && g.oneIn(3):
		arguments["administrator_login_password"] = g.generator(passwordKind).ref("result")
	case (k == postgresKind || k == mysqlKind) && !g.oneIn(3):
		var subnet *node
		if g.oneIn(3) {
			subnet = g.lookUp(g.fixed(subnetKind, nil), "name", "virtual_network_name", "resource_group_name")
		} else {
			subnet = g.resource(subnetKind, g.resource(networkKind, group))
		}
		arguments["delegated_subnet_id"], arguments["private_dns_zone_id"] = g.detour(subnet.ref("id")), literal(privateZone)
		if k == postgresKind {
			arguments["public_network_access_enabled"] = "false"
		}
	}
}

// fixed adds a resource that keeps its name and place, so that a lookup finds it.
func (g *graph) fixed(k *kind, arguments values) *node {
	all, parent := values{"location": `"westeurope"`, "resource_group_name": literal(existingGroup)}, (*node)(nil)
	switch {
	case k.parent != nil:
		parent = g.fixed(k.parent, nil)
		all = g.placeIn(k, parent)
	case k == groupKind:
		delete(all, "resource_group_name")
	}
	for name, pair := range k.carried {
		all[name] = literal(pair[0])
	}
	maps.Copy(all, arguments)
	n := g.place(k, all)
	n.before["name"], n.parent, n.lookedUp = fmt.Sprintf(`"%sKEY"`, n.name), parent, true
	return n
}

// lookUp adds a data source for a resource, which it finds by these arguments.
func (g *graph) lookUp(target *node, by ...string) *node {
	arguments := values{}
	for _, name := range by {
		arguments[name] = choose(g, target.ref(name), target.ref(name), g.local(target.ref(name)), target.pasted(name))
	}
	n := g.place(&kind{block: "data", terraformType: target.terraformType}, arguments)
	n.createdAfter = target
	return n
}

// triggers draws entries for replace_triggered_by, for one resource in so many.
func (g *graph) triggers(rarity int) []trigger {
	if !g.oneIn(rarity) {
		return nil
	}
	source := g.earlier()
	if source == nil || source.inModule || g.oneIn(2) {
		source = g.generator(choose(g, inputKind, inputKind, nullKind, stringKind))
		source.inModule = false
	}
	return []trigger{{source: source}}
}

func (g *graph) generator(k *generatorKind) *node {
	arguments := values{k.watch: k.wrapped(g.anything())}
	triggers := g.triggers(6)
	n := g.place(&k.kind, arguments)
	n.offers = []change{edit(k.watch, k.wrapped(`"edited"`))}
	n.triggeredBy(triggers)
	return n
}

// anything returns an expression for a generator to watch.
func (g *graph) anything() string {
	earlier := g.earlier()
	switch n := g.random.IntN(12); {
	case n < 2:
		return g.token()
	case n < 4 && earlier != nil:
		return g.detour(earlier.ref("id"))
	case n < 5 && earlier != nil && earlier.kind == accountKind:
		earlier.holdsSecret = true
		return earlier.ref("primary_access_key")
	case n < 6:
		secret := g.place(variableKind, values{"default": `"CANARY-first"`, "sensitive": "true"})
		secret.offers = []change{edit("default", `"CANARY-second"`)}
		return secret.ref("")
	case n < 7:
		return g.remoteState("CANARY-first", "CANARY-second").ref("outputs.v")
	}
	return `"steady"`
}

// token returns an expression for a few letters and digits that the plan may not know.
func (g *graph) token() string {
	var token string
	switch n, earlier := g.random.IntN(24), g.earlier(); {
	case n < 6 && len(g.tokens) > 0:
		return choose(g, g.tokens...)
	case n == 6:
		token = choose(g, `formatdate("YYMMDD", timestamp())`, "substr(uuid(), 0, 8)", `formatdate("YYYY", plantimestamp())`)
	case n < 9 && earlier != nil:
		token = fmt.Sprintf("substr(sha1(%s), 0, 8)", earlier.ref("id"))
	case n == 9 || n == 10:
		token = fmt.Sprintf("substr(%s, -4, 4)", g.place(clientConfigKind, nil).ref("subscription_id"))
	case n == 11 || n == 12:
		token = g.carry("one", "two", 1)
	default:
		k := choose(g, generatorKinds...)
		token = selfPattern.ReplaceAllString(k.token, g.generator(k).ref("${1}"))
	}
	token = g.detour(token)
	g.tokens = append(g.tokens, token)
	return token
}

// carrier adds a node that hands a value on, and returns the reference to it.
// inner returns the expression to give it. other is what the value may change to.
type carrier func(g *graph, inner func() string, value, other string) string

// carry returns an expression for a value. One in so many goes through other nodes.
func (g *graph) carry(value, other string, rarity int) string {
	if !g.oneIn(rarity) {
		return quoted(value)
	}
	inner := func() string { return g.carry(value, other, 4) }
	return g.detour(g.carriers.draw(g.random)(g, inner, value, other))
}

func quoted(value string) string { return `"` + value + `"` }

func carriers() []carrier {
	through := func(k *kind, argument, wrap, attribute string) carrier {
		return func(g *graph, inner func() string, _, other string) string {
			n := g.place(k, values{argument: fmt.Sprintf(wrap, inner())})
			n.offers = []change{edit(argument, fmt.Sprintf(wrap, quoted(other)))}
			return n.ref(attribute)
		}
	}
	// tagged keeps the value in a tag. With arguments to look it up by, a data source reads it.
	tagged := func(k *kind, by ...string) carrier {
		return func(g *graph, _ func() string, value, other string) string {
			n := g.fixed(k, values{"tags": fmt.Sprintf("{ v = %q }", value)})
			n.offers = []change{edit("tags", fmt.Sprintf("{ v = %q }", other)), drift("tags.v", quoted(other))}
			if len(by) > 0 {
				n = g.lookUp(n, by...)
			}
			return n.ref("tags.v")
		}
	}
	return []carrier{
		through(&inputKind.kind, "input", "%s", "output"),
		through(&inputKind.kind, "input", "{ v = %s }", "output.v"),
		through(&inputKind.kind, "input", "%s", "input"),
		through(&nullKind.kind, "triggers", "{ v = %s }", "triggers.v"),
		through(&stringKind.kind, "keepers", "{ v = %s }", "keepers.v"),
		through(shuffleKind, "input", "[%s]", "result.0"),
		tagged(groupKind),
		tagged(groupKind, "name"), tagged(groupKind, "name"), tagged(groupKind, "name"),
		tagged(accountKind, "name", "resource_group_name"),
		func(g *graph, _ func() string, value, other string) string {
			return g.remoteState(value, other).ref("outputs.v")
		},
		func(g *graph, _ func() string, value, other string) string {
			n := g.place(variableKind, values{"default": quoted(value)})
			n.offers = []change{edit("default", quoted(other))}
			return n.ref("")
		},
	}
}

func (g *graph) remoteState(value, other string) *node {
	n := g.place(remoteStateKind, values{upstreamOutput: quoted(value)})
	n.offers = []change{edit(upstreamOutput, quoted(other))}
	return n
}

// detours are expressions that come to VALUE. Whether the plan still knows it when
// DECOY is unknown is for Terraform to say.
var detours = []string{
	"LOCAL", "LOCAL", "PAIR.first", "PAIR.both.first", "PAIR.first",
	"(1 < 2 ? VALUE : DECOY)",
	`(DECOY == "" ? "" : VALUE)`,
	`(length([DECOY]) == 1 ? VALUE : "")`,
	"{ a = VALUE, b = DECOY }.a",
	"[DECOY, VALUE][1]",
	`lookup({ a = VALUE, b = DECOY }, "a")`,
	`tomap({ a = VALUE, b = DECOY })["a"]`,
	"element([VALUE, DECOY], 2)",
	"merge({ a = DECOY }, { a = VALUE }).a",
	"coalesce(VALUE, DECOY)",
	"try(VALUE, DECOY)",
	"concat([VALUE], [DECOY])[0]",
	"flatten([[VALUE], [DECOY]])[0]",
	"values({ a = VALUE, b = DECOY })[0]",
	`one([for key, item in { a = VALUE, b = DECOY } : item if key == "a"])`,
	"([{ a = VALUE }, { a = DECOY }][*].a)[0]",
	"jsondecode(jsonencode({ a = VALUE, b = DECOY })).a",
	`"${VALUE}${substr(DECOY, 0, 0)}"`,
	`format("%s", VALUE)`,
	`trimspace(" ${VALUE}")`,
	`split("|", join("|", [VALUE, "x"]))[0]`,
}

// detour may lead a string through an expression.
func (g *graph) detour(value string) string {
	if !g.oneIn(4) {
		return value
	}
	switch text := g.detours.draw(g.random); {
	case text == "LOCAL":
		return g.local(value)
	case strings.HasPrefix(text, "PAIR"):
		second := g.token()
		label := g.besideLabel()
		g.beside = append(g.beside, moduleCall(label, "./"+pairModule, values{"first": value, "second": second}))
		return strings.Replace(text, "PAIR", "module."+label, 1)
	case strings.Contains(text, "DECOY"):
		return strings.NewReplacer("VALUE", value, "DECOY", g.token()).Replace(text)
	default:
		return strings.ReplaceAll(text, "VALUE", value)
	}
}

func (g *graph) besideLabel() string { return fmt.Sprintf("%sx%d", g.name, len(g.beside)) }

func (g *graph) local(value string) string {
	label := g.besideLabel()
	g.beside = append(g.beside, block{[]string{"locals"}, body{arguments: values{label: value}}}.hcl())
	return "local." + label
}
