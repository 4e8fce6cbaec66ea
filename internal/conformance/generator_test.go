//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/armsim"
)

const (
	// existingGroup is there before Terraform runs; managedGroup is in its state.
	existingGroup = "rg-existing"
	managedGroup  = "rg-managed"
	varFile       = "pipeline.tfvars"
)

// sharedConfig is what every scenario may rely on.
func sharedConfig() *config {
	c := newConfig()
	c.add("main.tf", "resource \"azurerm_resource_group\" \"main\" {\n  name     = %q\n  location = \"westeurope\"\n}", managedGroup)
	c.add(varFile, "")
	c.flags = []string{"--var-file=" + varFile}
	return c
}

// deck deals its cards in random order, and every one before any comes again,
// so that coverage is even under any seed.
type deck[T any] struct{ cards, left []T }

func (d *deck[T]) draw(random *rand.Rand) T {
	if len(d.left) == 0 {
		d.left = slices.Clone(d.cards)
		random.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	card := d.left[0]
	d.left = d.left[1:]
	return card
}

// timeline is what happens to an attribute after the first apply.
type timeline string

const (
	drifted     timeline = "changed in Azure"
	editedAhead timeline = "edited ahead of Azure"
	caughtUp    timeline = "changed in Azure, then in the configuration"
	diverged    timeline = "changed in Azure, and to anything in the configuration"
	deleted     timeline = "deleted in Azure"
	untouched   timeline = "untouched but for its tags"
)

// transition is a dimension's first value and the one it changes to.
type transition struct{ from, to string }

type generator struct {
	*resourceType
	random         *rand.Rand
	batch          batch
	serial         int
	axes           deck[int] // Indexes of dimensions.
	transitions    []deck[transition]
	timelines      deck[timeline]
	expressions    deck[expression]
	placements     deck[placement]
	lifecycleCases deck[lifecycleCase]
}

func newGenerator(s *resourceType, seed uint64) *generator {
	g := &generator{
		resourceType: s,
		random:       rand.New(rand.NewPCG(seed, 0)),
		transitions:  make([]deck[transition], len(s.dimensions)),
	}
	g.timelines.cards = slices.Concat(slices.Repeat([]timeline{drifted}, 8), []timeline{editedAhead, editedAhead, caughtUp, diverged, deleted, untouched})
	g.expressions.cards, g.placements.cards = expressions, placements
	g.lifecycleCases.cards = slices.Concat(lifecycleCases, slices.Repeat([]lifecycleCase{{"no lifecycle", func(*draft) {}}}, len(lifecycleCases)))
	for i, d := range s.dimensions {
		if !d.onlyInAzure {
			g.axes.cards = append(g.axes.cards, slices.Repeat([]int{i}, 1+d.weight)...)
		}
		for _, from := range d.atCreation() {
			for _, to := range d.values {
				if from != to {
					g.transitions[i].cards = append(g.transitions[i].cards, transition{from, to})
				}
			}
		}
	}
	return g
}

func (g *generator) pick(options []string) string { return options[g.random.IntN(len(options))] }

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

// scenarios generates one batch of at least so many cases.
func (g *generator) scenarios(b batch, cases int) []*scenario {
	g.batch = b
	var scenarios []*scenario
	keep := func(s *scenario) {
		scenarios = append(scenarios, s)
		cases -= len(s.ids)
	}
	for _, r := range refactorings {
		if !g.brief {
			keep(g.refactored(r))
		}
	}
	for cases > 0 {
		keep(g.randomScenario())
	}
	return scenarios
}

// everyDrift changes each dimension in Azure, from each value to each other one.
func (g *generator) everyDrift() []*scenario {
	var scenarios []*scenario
	for i, d := range g.dimensions {
		for _, change := range g.transitions[i].cards {
			scenarios = append(scenarios, g.plainDrift(d, change, lifecycle{}))
			if d.alsoIgnored {
				scenarios = append(scenarios, g.plainDrift(d, change, lifecycle{ignore: []string{d.attribute}}))
			}
		}
	}
	return scenarios
}

func (g *generator) plainDrift(d dimension, change transition, settings lifecycle) *scenario {
	s, label := g.newScenario()
	start, id := g.plainValues(label), g.id(existingGroup, label)
	maps.Copy(start, d.base)
	start[d.attribute] = change.from
	b := g.nest(literals(start), false)
	b.lifecycle = settings
	s.before.add(label+".tf", "%s", g.resource(label, b).hcl())
	s.after, s.ids = s.before, []string{id}
	s.patch(id, g.portal(d.attribute, start.with(d.attribute, change.to)))
	return s
}

func (g *generator) newScenario() (s *scenario, label string) {
	g.serial++
	return &scenario{before: newConfig(), after: newConfig()}, fmt.Sprintf("case%04d", g.serial)
}

// plainValues are the arguments of a resource with nothing special about it.
func (g *generator) plainValues(name string) values {
	v := values{"name": name, "resource_group_name": existingGroup, "location": "westeurope"}
	maps.Copy(v, g.required)
	return v
}

func (s *scenario) note(format string, args ...any) {
	s.description += "- " + fmt.Sprintf(format, args...) + "\n"
}

func (s *scenario) patch(id, patch string) {
	s.note("portal: %s %s", id[strings.LastIndexByte(id, '/')+1:], strings.Join(strings.Fields(patch), " "))
	s.portal = append(s.portal, func(azure *armsim.Server) error { return azure.Patch(id, patch) })
}

// draft is a scenario about one attribute of one resource, while it is generated.
type draft struct {
	*generator
	*scenario
	label string
	// focus is the attribute whose value goes through an expression and a placement.
	focus string
	// decoy is another valid value, put wherever Terraform must not look.
	decoy string
	// explicitNull spells an omitted focus as null; dynamic writes its block as a dynamic one.
	explicitNull, dynamic bool
	first, second         declaration
	taint                 bool
}

func (g *generator) randomScenario() *scenario {
	p := &draft{generator: g, explicitNull: g.oneIn(2), dynamic: g.oneIn(2)}
	p.scenario, p.label = g.newScenario()
	axis := g.axes.draw(g.random)
	d, change := g.dimensions[axis], g.transitions[axis].draw(g.random)
	where, how, what := g.placements.draw(g.random), g.expressions.draw(g.random), g.lifecycleCases.draw(g.random)

	start := g.plainValues(p.label)
	maps.Copy(start, d.base)
	start[d.attribute] = change.from
	if !where.inModule && g.parent == "" && g.oneIn(2) {
		start["resource_group_name"] = managedGroup
	}
	p.focus = d.attribute
	p.first = declaration{label: p.label, values: start}
	p.second = p.first
	id := g.id(start["resource_group_name"], p.label)
	p.ids = []string{id}
	if where.twin {
		p.ids = append(p.ids, id+twinSuffix)
	}
	p.drawTimeline(id, d, change)
	p.chooseDecoy(d)
	p.note("%s; %s; %s", how.name, where.name, what.name)
	what.apply(p)

	address := where.write(p, p.before, p.first, p.express(how, p.before, p.first))
	where.write(p, p.after, p.second, p.express(how, p.after, p.second))
	if p.taint {
		p.tainted = []string{address}
	}
	return p.scenario
}

// drawTimeline draws what happens to the resource, in Azure and in the configuration.
func (p *draft) drawTimeline(id string, d dimension, change transition) {
	line := p.timelines.draw(p.random)
	if line == deleted && p.batch.refreshed {
		line = drifted // The refresh would drop it from state, leaving nothing to judge.
	}
	p.note("%s applied as %q, then %s", d.attribute, change.from, line)
	live := p.first.values.with(d.attribute, change.to)
	switch line {
	case deleted:
		p.portal = append(p.portal, func(azure *armsim.Server) error { return azure.Delete(id) })
		return
	case untouched:
		p.patch(id, `{"tags": {"owner": "someone"}}`)
		return
	case editedAhead, caughtUp:
		p.second.values = live
	case diverged:
		p.second.values = live.with(d.attribute, p.pick(d.values))
	}
	if line == editedAhead {
		live = p.first.values
	} else {
		p.patch(id, p.resourceType.portal(d.attribute, live))
	}
	if other := p.dimensions[p.random.IntN(len(p.dimensions))]; other.attribute != d.attribute && !other.onlyInAzure && p.oneIn(4) {
		p.patch(id, p.resourceType.portal(other.attribute, live.with(other.attribute, p.pick(other.values))))
	}
}

func (p *draft) chooseDecoy(d dimension) {
	options := slices.DeleteFunc(d.atCreation(), func(value string) bool { return value == "" })
	if len(options) > 1 {
		options = slices.DeleteFunc(options, func(value string) bool { return value == p.second.values[p.focus] })
	}
	p.decoy = p.pick(options)
}

// express returns the root module's expression for the focus.
func (p *draft) express(how expression, c *config, d declaration) string {
	if d.values[p.focus] == "" {
		return "null"
	}
	return how.write(expressionContext{c, p.label, d.values[p.focus], p.decoy, p.batch.workspace})
}
