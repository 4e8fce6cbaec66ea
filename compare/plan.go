package compare

import "slices"

// plan is what one release of the provider makes of a resource's attributes.
type plan struct {
	release  release
	outcome  Outcome
	critical bool
	// items are the attributes that differ, worst first.
	items []planItem
}

type planItem struct {
	view *view
	rule rule
}

var unrecognised = rule{outcome: Unknown, why: "azdrift has no rule for this value."}

func (i planItem) class() Class {
	if i.rule.class != "" {
		return i.rule.class
	}
	return i.view.row.class
}

func (r rule) dangerous() bool { return r.outcome == Replace || r.critical }

// weight orders verdicts by what there is to fear. An update that is as bad as
// a replace comes right after one.
func weight(outcome Outcome, critical bool) int {
	if critical && outcome != Replace {
		return 2*Replace.harm() - 1
	}
	return 2 * outcome.harm()
}

func (p *plan) weight() int { return weight(p.outcome, p.critical) }

// ignoring says whether ignore_changes is in force.
type ignoring bool

const (
	withIgnores    ignoring = true
	withoutIgnores ignoring = false
)

// worstPlan plans with every release in doubt. It returns the worst plan, and
// the oldest release that would give a milder one, if any.
func (s *subject) worstPlan(views []view, properties Values, ignore ignoring) (worst plan, milder *plan) {
	var plans []plan
	for _, r := range s.provider.releases(s.typ) {
		p := s.typ.plan(views, properties, r, ignore)
		if plans = append(plans, p); len(plans) == 1 || p.weight() > worst.weight() {
			worst = p
		}
	}
	if i := slices.IndexFunc(plans, func(p plan) bool { return p.weight() < worst.weight() }); i >= 0 {
		milder = &plans[i]
	}
	return worst, milder
}

func (t *Type) plan(views []view, properties Values, r release, ignore ignoring) plan {
	d := difference{allLive: Values{}, allWanted: Values{}, properties: properties, written: map[string]bool{}}
	var differing []*view
	for i := range views {
		w := &views[i]
		if !w.row.versions.holds(r) {
			continue
		}
		d.allLive[w.row.name], d.allWanted[w.row.name] = w.live, w.live
		held := w.ignored && ignore == withIgnores
		d.written[w.row.name] = held || w.setting.Known && !w.omitted
		if w.differs() && !held {
			d.allWanted[w.row.name] = w.wanted
			differing = append(differing, w)
		}
	}

	p := plan{release: r, outcome: None}
	for _, w := range differing {
		if decided := w.row.decide(d.about(w.row.name), r); decided.outcome != None {
			p.items = append(p.items, planItem{w, decided})
		}
	}
	p.applyChecks(t, views, d)
	p.conclude()
	return p
}

func (d difference) about(attribute string) difference {
	d.live, d.wanted = d.allLive[attribute], d.allWanted[attribute]
	return d
}

func (a *attribute) decide(d difference, r release) rule {
	missing := a.omitted == required && (d.live == "" || d.wanted == "")
	if missing || !a.recognises(d.live) || !a.recognises(d.wanted) {
		return unrecognised
	}
	if a.sticky && d.live == "" && d.allWanted[a.name] == "" {
		return rule{outcome: None} // Between two passes, Azure was silent and still is.
	}
	for _, candidate := range a.rules {
		if candidate.versions.holds(r) && (candidate.when == nil || candidate.when(d)) {
			return candidate
		}
	}
	return unrecognised
}

func (p *plan) applyChecks(t *Type, views []view, d difference) {
	for _, c := range t.checks {
		at := slices.IndexFunc(views, func(w view) bool { return w.row.name == c.attribute && w.row.versions.holds(p.release) })
		if at < 0 || !c.versions.holds(p.release) || !c.when(d.about(c.attribute)) {
			continue
		}
		p.items = slices.DeleteFunc(p.items, func(item planItem) bool { return item.view == &views[at] })
		p.items = append(p.items, planItem{&views[at], rule{versions: c.versions, outcome: PlanError, why: c.why}})
	}
}

// conclude sorts the items and takes the outcome from the first. An error comes
// before all else: nothing is applied when the plan fails.
func (p *plan) conclude() {
	rank := func(item planItem) int {
		if item.rule.outcome == PlanError {
			return weight(Replace, true) + 1
		}
		return weight(item.rule.outcome, item.rule.critical)
	}
	slices.SortStableFunc(p.items, func(a, b planItem) int { return rank(b) - rank(a) })
	if len(p.items) > 0 {
		p.outcome, p.critical = p.items[0].rule.outcome, p.items[0].rule.dangerous()
	}
}

// endangers reports whether some release in doubt would treat a change of one
// attribute, from live to wanted, as dangerous.
func (s *subject) endangers(row *attribute, live, wanted string) bool {
	if same(live, wanted) {
		return false
	}
	d := difference{live: live, wanted: wanted, allLive: s.liveValues, allWanted: s.liveValues, properties: s.live.Properties}
	return slices.ContainsFunc(s.provider.releases(s.typ), func(r release) bool {
		return row.versions.holds(r) && row.decide(d, r).dangerous()
	})
}
