package compare

import (
	"cmp"
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
)

// drift predicts what the attributes of a resource that stays managed do to the plan.
func (r *resourceInstance) drift() effect {
	if r.survey() && !r.typ.Suspects(r.live.Properties) {
		return effect{}
	}
	attributes := r.all(r.plannedAttributes(r.live.Properties))
	var e effect
	e, r.planned = r.effectOf(attributes, r.live.Properties)
	r.expect(e.alarming(), attributes)
	return e
}

// survey notes what is unknown of each attribute, and what the next pass must know of it.
// It holds one at a time, since nearly all resources are in sync and need no plan.
func (r *resourceInstance) survey() (inSync bool) {
	inSync, r.listSuffices = true, r.live.Listed && !r.isAzapi()
	count := 0
	for a := range r.plannedAttributes(r.live.Properties) {
		if count++; count <= len(r.typ.Attributes) {
			r.noteOverride(&a)
			r.noteTrust(&a)
		}
		switch {
		case r.partlyIgnored(&a) != "":
			r.configUnknown(r.partlyIgnored(&a), a.position())
		case a.ignored || a.upstream != nil:
		case a.basis == BasisState:
			r.configUnknown(a.setting.Reason, a.position())
		case a.doubt.doubt != "":
			r.configUnknown(a.doubt.doubt, a.doubt.position)
		}
		inSync = inSync && !a.differs() && !a.stale() && !r.ignoresChecked(&a)
		r.listSuffices = r.listSuffices && inSync && !r.listLacks(&a)
	}
	return inSync
}

// ignoresChecked reports whether ignore_changes writes a live value into the configuration,
// where a check of the provider may refuse it.
func (r *resourceInstance) ignoresChecked(a *attribute) bool {
	return a.ignored && len(a.ARM) > 0 && r.live.Properties[a.ARM[0]] != "" &&
		slices.ContainsFunc(r.typ.Checks, func(c catalog.Check) bool { return c.Attribute == a.Name })
}

// alarming reports whether attributes are certain to do harm.
func (e *effect) alarming() bool {
	return slices.ContainsFunc(e.causes, func(c cause) bool { return c.dangerous && c.certain() })
}

// plans reports whether today's plan changes a top-level attribute.
func (r *resourceInstance) plans(name string) bool {
	return slices.ContainsFunc(r.planned.Diffs, func(d catalog.Diff) bool { return topLevel(d.Attribute.Name) == name })
}

func (r *resourceInstance) effectOf(attributes []attribute, properties Values) (effect, catalog.Plan) {
	planned, milder := r.worstPlan(attributes, properties, withIgnores)
	bare := planned
	if slices.ContainsFunc(attributes, func(a attribute) bool { return a.ignored }) {
		bare, _ = r.worstPlan(attributes, properties, withoutIgnores)
	}
	var e effect
	for _, d := range planned.Diffs {
		inPlan := r.diffOf(attributes, d)
		inPlan.Ignored = false // ignore_changes hides no value from the provider's checks.
		e.addDiff(inPlan)
	}
	for _, d := range bare.Diffs {
		if a := find(attributes, d); a.ignored && a.differs() && !a.notRead && !a.OnlyIgnorable(a.live) {
			e.addDiff(r.diffOf(attributes, d))
		}
	}
	switch {
	case len(e.diffs) == 0:
		return r.staleState(attributes, properties), planned
	case len(planned.Diffs) == 0:
		e.outcome, e.causes = None, []cause{{kind: ignored, why: prediction(bare.Rule())}}
	default:
		r.explainPlan(&e, attributes, planned, milder)
	}
	changes := catalog.Changes{}
	for _, d := range e.diffs {
		changes[d.Attribute] = catalog.Change{Wanted: d.Wanted(), State: d.State, Live: d.Live}
	}
	if r.typ.Cause != nil {
		e.note("%s", r.typ.Cause(properties, changes))
	}
	e.grown = r.typ.Grown != nil && r.typ.Grown(properties, changes)
	return e, planned
}

func (e *effect) addDiff(d diff) {
	if !slices.ContainsFunc(e.diffs, func(other diff) bool { return other.Attribute == d.Attribute }) {
		e.diffs = append(e.diffs, d)
	}
}

func (r *resourceInstance) explainPlan(e *effect, attributes []attribute, planned catalog.Plan, milder *catalog.Plan) {
	e.outcome, e.basis = e.diffs[0].Outcome, BasisState
	// What is wrong with the resource itself comes before what it inherits.
	for _, inherited := range []bool{false, true} {
		if at := slices.IndexFunc(e.diffs, func(d diff) bool { return d.Outcome == e.outcome && !d.Ignored && (d.upstream != nil) == inherited }); at >= 0 {
			e.causes = append(e.causes, e.diffs[at].cause())
			if d := &e.diffs[at]; inherited {
				c := &e.causes[len(e.causes)-1]
				c.upstream, c.evidence = d.upstream.then(d.unknownLink(r.label(), e.outcome)), d.upstream.evidence()
				for _, other := range filter(e.deciding(), func(d diff) bool { return d.upstream != nil }) {
					c.upstream = c.upstream.and(other.upstream)
				}
			}
		}
	}
	var dangerous []*attribute
	for _, d := range planned.Diffs {
		a := find(attributes, d)
		if d.Rule.Dangerous() && a.upstream == nil {
			dangerous = append(dangerous, a)
		}
		switch {
		case Outcome(d.Rule.Outcome) != e.outcome:
		case a.basis == BasisConfig:
			e.basis = BasisConfig // The outcome is as sure as the best known of the diffs that give it.
		case (a.Omitted == catalog.Computed || a.InComputedBlock) && r.typ.Base == nil:
			e.note("This holds only if the configuration sets %s; left out, it follows Azure. State alone cannot tell.", a.Name)
		}
	}
	if milder != nil {
		e.note("The provider version is not known, so the worse verdict is given, that of azurerm %s. With %s, %s. "+
			"A lock file or provider_version settles it.", planned.Release, milder.Release, prediction(milder.Rule()))
	}
	if e.causes[0].dangerous && len(dangerous) > 0 {
		e.causes[0].evidence = r.evidenceFor(dangerous)
	}
}

// cause makes a diff the cause of a change.
func (d *diff) cause() cause {
	c := cause{kind: d.kind, dangerous: d.rule.Dangerous()}
	switch {
	case d.Outcome == PlanError:
		c.why = d.rule.Why
	case d.Outcome == Unknown:
		c.why = d.Attribute
	case d.kind == dependency:
		c.why = "since a value is not known until the apply"
	case d.kind == drifted:
		c.why = "undoing what was changed in Azure"
	default:
		c.why = "to match the configuration"
	}
	return c
}

// unknownLink ends a chain at an attribute that is unknown until apply.
func (d *diff) unknownLink(address string, outcome Outcome) Link {
	ending := map[Outcome]string{Replace: " is unknown until apply, so it is replaced", Unknown: " may be unknown until apply, which would replace it"}
	return Link{Address: address, Text: d.Attribute + cmp.Or(ending[outcome], " is unknown until apply"), Position: d.Position}
}

func prediction(rule catalog.Rule) string {
	switch Outcome(rule.Outcome) {
	case Replace:
		return "an apply would destroy and recreate it"
	case Update:
		if rule.Critical {
			return "an apply would start converting it"
		}
		return "an apply would change it in place"
	case PlanError:
		return "the plan would fail"
	case None:
		return "nothing would change"
	}
	return "azdrift cannot say what an apply would do"
}

// staleState is for a state that is behind both the configuration and Azure.
func (r *resourceInstance) staleState(attributes []attribute, properties Values) effect {
	// The class is that of the difference which a look at state alone would show.
	byState := slices.Clone(attributes)
	for i := range byState {
		if byState[i].wanted = attributes[i].live; attributes[i].stale() {
			byState[i].wanted = attributes[i].state
		}
	}
	planned, _ := r.worstPlan(byState, properties, withoutIgnores)
	e := because(None, staleState, "")
	for _, d := range planned.Diffs {
		if a := find(byState, d); a.differs() {
			a.wanted = a.live
			e.diffs = append(e.diffs, diff{Change: a.change(None), class: Class(d.Class())})
			e.causes[0].defaults = append(e.causes[0].defaults, a.setting.Defaults...)
		}
	}
	if len(e.diffs) == 0 {
		return effect{}
	}
	return e
}

// ignoring says whether ignore_changes is in force.
type ignoring bool

const (
	withIgnores    ignoring = true
	withoutIgnores ignoring = false
)

// worstPlan plans with every release in doubt. It returns the worst plan, and
// that of the oldest release that would give a milder one, if any.
func (r *resourceInstance) worstPlan(attributes []attribute, properties Values, ignore ignoring) (worst catalog.Plan, milder *catalog.Plan) {
	var plans []catalog.Plan
	for _, release := range r.provider.Releases(r.typ) {
		input := catalog.Resource{
			Live: make(Values, len(attributes)), Wanted: make(Values, len(attributes)), Properties: properties,
			Written: make(map[string]bool, len(attributes)), Ignored: map[string]bool{}, Unknown: map[string]bool{},
		}
		for i := range attributes {
			a := &attributes[i]
			if !a.Versions.Holds(release) {
				continue
			}
			held := a.ignored && ignore == withIgnores
			input.Live[a.Name], input.Wanted[a.Name] = a.live, a.live
			switch input.Written[a.Name] = held || a.setting.Known && !a.omitted; {
			case held:
				input.Ignored[a.Name] = true
			case a.decided != nil:
				if input.Ignored[a.Name] = true; a.differs() {
					input.Decided = append(input.Decided, catalog.Diff{Attribute: a.Attribute, Rule: *a.decided})
				}
			case a.upstream != nil:
				input.Unknown[a.Name] = !a.upstream.unsure
			case a.differs():
				input.Wanted[a.Name] = a.wanted
			}
		}
		p := r.typ.Plan(input, release)
		if plans = append(plans, p); len(plans) == 1 || p.Rule().Weight() > worst.Rule().Weight() {
			worst = p
		}
	}
	if i := slices.IndexFunc(plans, func(p catalog.Plan) bool { return p.Rule().Weight() < worst.Rule().Weight() }); i >= 0 {
		milder = &plans[i]
	}
	return worst, milder
}

// endangers reports whether some release in doubt would treat a change of one
// attribute, from its live value to another, as dangerous.
func (r *resourceInstance) endangers(a *attribute, wanted string) bool {
	if r.isAzapi() {
		return r.firesQuery(a, wanted)
	}
	input := catalog.Resource{Live: r.liveValues, Wanted: r.liveValues, Properties: r.live.Properties}
	return !same(a.live, wanted) && slices.ContainsFunc(r.provider.Releases(r.typ), func(release catalog.Release) bool {
		return a.Decide(input, a.live, wanted, release).Dangerous()
	})
}
