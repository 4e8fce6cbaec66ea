package main

import (
	"errors"
	"log/slog"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/measured"
)

// provider answers for the resource types of one provider.
type provider interface {
	validate(name string, config cty.Value) ([]diagnostic, error)
	plan(name string, schema cty.Type, prior, proposed, config cty.Value) (plan, error)
}

type diagnostic struct{ path, text string }

// plan is the planned state and the paths that force a replace, or why there are none.
type plan struct {
	prior, state cty.Value
	replace      []string
	refusal      string
	crashed      bool
}

// names reports whether a refusal has a word in it. That only guides what is asked next.
func (p plan) names(word string) bool {
	return slices.Contains(strings.FieldsFunc(p.refusal, func(r rune) bool { return strings.ContainsRune(" \n\t`'\"[](),.:=", r) }), word)
}

// How often one type may kill the provider, and how many requests may go to looking for
// siblings that it accepts. Past these, what is left is unmeasured.
const maxCrashes, maxSearches = 6, 40

// measurement is the work on one resource type.
type measurement struct {
	name      string
	provider  provider
	log       *slog.Logger
	resource  *argument
	arguments []*argument
	// base is in every request.
	base                        assignment
	requests, crashes, searches int
	skipped                     bool
	// err is the first failure that is not the provider's answer.
	err error
}

func measure(p provider, name string, schema *tfjson.SchemaBlock, hints []hint, log *slog.Logger) (measured.Type, error) {
	m := &measurement{name: name, provider: p, log: log, resource: newResource(schema)}
	m.arguments = m.resource.all()
	if err := m.chooseValues(); err != nil {
		return measured.Type{}, err
	}
	if id := m.find("id"); id != nil {
		id.omitted = cty.StringVal(madeUpID)
	}
	for _, h := range hints {
		if h.covers(name) {
			m.follow(h)
		}
	}
	unchanged, siblings := m.planAmong(nil, nil, nil)
	result := measured.Type{Failed: unchanged.refusal != ""}
	if result.Failed {
		log.Debug("failed", "refusal", unchanged.refusal)
	} else {
		m.base = m.base.with(siblings)
		m.probeAll()
	}
	for _, a := range m.arguments {
		result.Arguments = append(result.Arguments, a.Argument)
	}
	log.Debug("done", "requests", m.requests)
	return result, m.err
}

func (m *measurement) find(path string) *argument {
	if i := slices.IndexFunc(m.arguments, func(a *argument) bool { return a.path == path }); i >= 0 {
		return m.arguments[i]
	}
	return nil
}

// plan asks for the change of some arguments, with the base around them.
func (m *measurement) plan(from, to assignment) plan {
	if m.err != nil || m.skipped || m.crashes >= maxCrashes {
		return plan{refusal: "not asked"}
	}
	m.requests++
	from, to = m.base.with(from), m.base.with(to)
	prior := m.resource.render(nil, from, asState)
	result, err := m.provider.plan(m.name, m.resource.element, prior, m.resource.render(from, to, asProposal), m.resource.render(nil, to, asConfig))
	if errors.Is(err, errCrashed) {
		m.crashes++
		m.log.Debug("crash", "error", err)
	} else {
		m.err = err
	}
	if err != nil {
		return plan{refusal: errCrashed.Error(), crashed: true}
	}
	// Like Terraform, overlook a path whose value stays the same.
	result.prior = prior
	result.replace = slices.DeleteFunc(result.replace, func(path string) bool {
		a := m.find(path)
		return a == nil || a.parent == m.resource && a.in(prior).RawEquals(a.in(result.state))
	})
	return result
}

// planAmong plans a change among siblings, which do not change. If that is refused, it
// adds each argument or allowed value that the refusal names, and follows a new refusal.
func (m *measurement) planAmong(from, to, siblings assignment) (plan, assignment) {
	result := m.plan(siblings.with(from), siblings.with(to))
	for tried := map[string]bool{}; result.refusal != "" && !tried[result.refusal]; {
		tried[result.refusal] = true
		refused, start := result, siblings
		for _, more := range m.named(refused, start.with(to)) {
			if m.searches++; m.searches > maxSearches {
				break
			}
			more = start.with(more)
			if next := m.plan(more.with(from), more.with(to)); next.refusal == "" {
				return next, more
			} else if tried[result.refusal] && !tried[next.refusal] {
				result, siblings = next, more
			}
		}
	}
	return result, siblings
}

// named lists the values that a refusal names, then some of each argument that it names.
func (m *measurement) named(refused plan, taken assignment) []assignment {
	var byValue, byName []assignment
	for _, a := range m.arguments {
		if _, found := taken[a]; found || !a.settable() {
			continue
		}
		for i, value := range a.values {
			if a.listed && refused.names(text(value)) {
				byValue = append(byValue, assignment{a: value})
			} else if (i == 0 || i < 3 && (a.listed || a.Kind == measured.Bool)) && refused.names(a.name) {
				byName = append(byName, assignment{a: value})
			}
		}
	}
	return append(byValue, byName...)
}

// probeAll measures the attributes, then the blocks of each depth: a block
// can't change in one request with what is inside it.
func (m *measurement) probeAll() {
	var groups [][]*argument
	for _, a := range m.arguments {
		depth := 0
		switch {
		case !a.settable():
			continue
		case a.block != nil:
			depth = strings.Count(a.Path, ".")
			a.listBlockProbes()
		default:
			a.listProbes()
		}
		if a.skipped {
			a.record()
			continue
		}
		_, inBase := m.base[a]
		a.apart = *alone || inBase || a.among != nil || a.addedAmong != nil
		groups = append(groups, make([][]*argument, max(depth+1-len(groups), 0))...)
		groups[depth] = append(groups[depth], a)
	}
	for _, group := range groups {
		m.probeGroup(group)
	}
}

// probeGroup confirms each argument that shows a rule. A provider that applies one
// rule may skip the next, so the others are then asked again without it.
func (m *measurement) probeGroup(group []*argument) {
	m.probeInRounds(group)
	var plain []*argument
	swayed := false
	for _, a := range group {
		if a.plain() {
			plain = append(plain, a)
			continue
		}
		swayed = swayed || slices.ContainsFunc(a.probes, func(p *probe) bool { return p.outcome == replaced && !p.askedAlone })
		m.confirm(a)
		a.record()
	}
	if swayed {
		m.probeGroup(plain)
		return
	}
	for _, a := range plain {
		a.record()
	}
}

// probeInRounds puts the next probe of each argument in one request. One request for each probe would take an hour.
func (m *measurement) probeInRounds(group []*argument) {
	for round := 0; slices.ContainsFunc(group, func(a *argument) bool { return round < len(a.probes) }); round++ {
		var together, apart []*probe
		for _, a := range group {
			switch {
			case round >= len(a.probes) || a.probes[round].askedAlone:
			case a.apart:
				apart = append(apart, a.probes[round])
			default:
				together = append(together, a.probes[round])
			}
		}
		m.askTogether(together)
		for _, p := range apart {
			m.askAlone(p)
		}
	}
}

// askTogether splits a request that is refused, and asks again where a replace may be any of several probes'.
func (m *measurement) askTogether(probes []*probe) {
	if len(probes) < 2 {
		for _, p := range probes {
			m.askAlone(p)
		}
		return
	}
	from, to := assignment{}, assignment{}
	for _, p := range probes {
		from[p.argument], to[p.argument] = p.from, p.to
	}
	result := m.plan(from, to)
	if result.refusal != "" {
		suspects, others := partition(probes, func(p *probe) bool { return result.names(p.name) })
		if len(suspects) == 0 || len(others) == 0 {
			suspects, others = probes[:len(probes)/2], probes[len(probes)/2:]
		}
		m.askTogether(suspects)
		m.askTogether(others)
		return
	}
	for _, p := range probes {
		p.answer(result)
	}
	// The nth probes of all sets can go together.
	var again [][]*probe
	for _, path := range slices.Compact(slices.Sorted(slices.Values(result.replace))) {
		if blamed, _ := partition(probes, func(p *probe) bool { return p.covers(path) }); len(blamed) > 1 {
			again = append(again, make([][]*probe, max(len(blamed)-len(again), 0))...)
			for i, p := range blamed {
				again[i] = append(again[i], p)
			}
		}
	}
	for _, fewer := range again {
		m.askTogether(fewer)
	}
}

func partition(probes []*probe, matches func(*probe) bool) (yes, no []*probe) {
	return slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return !matches(p) }), slices.DeleteFunc(slices.Clone(probes), matches)
}

func (m *measurement) askAlone(p *probe) {
	from, to := p.siblings.with(assignment{p.argument: p.from}), p.siblings.with(assignment{p.argument: p.to})
	if p.twin != nil {
		from[p.twin] = p.from
	}
	result := m.plan(p.accepted.with(from), p.accepted.with(to))
	// No sibling makes up for a required argument.
	hopeless := p.errors || p.Required && p.change == measured.Dropped || result.crashed || slices.Contains(p.refusals, result.refusal)
	if result.refusal != "" && !hopeless && m.searches < maxSearches {
		p.refusals = append(p.refusals, result.refusal)
		var siblings assignment
		if result, siblings = m.planAmong(from, to, nil); result.refusal == "" {
			p.accepted, p.refusals, p.apart = siblings, nil, true
		}
	}
	p.answer(result)
	p.askedAlone = true
	if p.outcome == unanswered {
		m.log.Debug("unanswered", "argument", p.Path, "from", text(p.from), "to", text(p.to), "change", p.change, "refusal", result.refusal)
	}
}

// confirm asks alone about an argument that has a rule, since others may have swayed the answers.
func (m *measurement) confirm(a *argument) {
	for _, p := range a.probes {
		if !p.askedAlone && p.counts() {
			m.askAlone(p)
		}
	}
	if known := len(a.probes); a.pairable() && !a.plain() {
		a.listEveryPair()
		for _, p := range a.probes[known:] {
			m.askAlone(p)
		}
	}
}
