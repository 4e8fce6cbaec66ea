//go:build conformance

package conformance

import (
	"fmt"
	"strings"
)

// refactoring changes which instances exist, or their addresses.
type refactoring struct {
	name string
	// members are the suffixes of the resources' names at first.
	members       string
	before, after shape
}

// shape is a way to declare the members. In its texts ADDRESS is the
// resource's address and LABEL its label.
type shape struct {
	// repeat holds count or for_each; suffix is the expression that ends the name.
	repeat values
	suffix string
	// module is the name of a module call that holds the resource.
	module    string
	lifecycle lifecycle
	moves     [][2]string
}

func counted(members string) shape {
	list := fmt.Sprintf(`split("", %q)`, members)
	return shape{repeat: values{"count": fmt.Sprint(len(members))}, suffix: list + "[count.index]"}
}

func keyed(members string) shape {
	return shape{repeat: values{"for_each": fmt.Sprintf(`toset(split("", %q))`, members)}, suffix: "each.key"}
}

func (s shape) protected() shape {
	s.lifecycle.preventDestroy = true
	return s
}

func (s shape) in(module string) shape {
	s.module = module
	return s
}

func (s shape) moved(from, to string) shape {
	s.moves = append(s.moves, [2]string{from, to})
	return s
}

var single = shape{suffix: `"a"`}

var refactorings = []refactoring{
	{"count shift", "abcd", counted("abcd"), counted("acd")},
	{"count lowered under prevent_destroy", "ab", counted("ab"), counted("a").protected()},
	{"count set to zero", "a", counted("a"), shape{repeat: values{"count": "0"}, suffix: `"a"`}},
	{"count added", "a", single, counted("a")},
	{"count taken out", "ab", counted("ab"), single},
	{"key dropped", "abc", keyed("abc"), keyed("ac")},
	{"count to for_each, partly moved", "ab", counted("ab"), keyed("ab").moved("ADDRESS[0]", `ADDRESS["a"]`)},
	{"moved twice", "a", counted("a"), keyed("a").moved("ADDRESS[0]", "ADDRESS[7]").moved("ADDRESS[7]", `ADDRESS["a"]`)},
	{"moved into a module", "a", single, single.in("LABEL").moved("ADDRESS", "module.LABEL.ADDRESS")},
	{"module moved", "ab", keyed("ab").in("LABEL"), keyed("ab").in("LABEL_new").moved("module.LABEL", "module.LABEL_new")},
	{"module renamed without moved", "a", single.in("LABEL"), single.in("LABEL_new").protected()},
}

// refactored applies a refactoring to a few resources, each of which may also have drifted.
func (g *generator) refactored(r refactoring) *scenario {
	s, label := g.newScenario()
	s.note("%s", r.name)
	d, plain := g.dimensions[0], g.plainValues(label)
	for _, member := range r.members {
		id := g.id(existingGroup, label+string(member))
		s.ids = append(s.ids, id)
		if g.oneIn(2) {
			s.patch(id, g.portal(d.attribute, plain.with(d.attribute, g.pick(d.values))))
		}
	}
	g.writeShape(s.before, label, r.before)
	g.writeShape(s.after, label, r.after)
	return s
}

func (g *generator) writeShape(c *config, label string, s shape) {
	spell := strings.NewReplacer("ADDRESS", g.terraformType+"."+label, "LABEL", label).Replace
	arguments := literals(g.plainValues(label)).with("name", fmt.Sprintf(`"%s${%s}"`, label, s.suffix))
	for name, expression := range s.repeat {
		arguments[name] = expression
	}
	b := g.nest(arguments, false)
	b.lifecycle = s.lifecycle
	file := label + ".tf"
	for _, move := range s.moves {
		c.add(file, "%s", movedBlock(spell(move[0]), spell(move[1])))
	}
	if s.module != "" {
		c.add(file, "%s", moduleCall(spell(s.module), "./modules/"+label, values{}))
		file = "modules/" + label + "/main.tf"
	}
	c.add(file, "%s", g.resource(label, b).hcl())
}
