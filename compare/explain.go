package compare

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Explanation is the whole account of one resource.
type Explanation struct {
	Resource Resource `json:"resource"`
	// Finding is nil if there is nothing to report.
	Finding *Finding `json:"finding"`
	// Provider says which azurerm version was assumed, and on what evidence.
	Provider   string      `json:"provider"`
	Attributes []Attribute `json:"attributes"`
	// Reconciliation is the four steps that bring Terraform in line with Azure.
	// It is empty if there are no attributes to reconcile.
	Reconciliation []Stage `json:"reconciliation"`
	// Import is set only for a resource that is configured and exists in Azure,
	// but is missing from state. It is the command that adopts it.
	Import string `json:"import,omitempty"`
}

// Attribute is one watched attribute, whether or not it differs.
type Attribute struct {
	Change
	// Omitted means that the configuration leaves the attribute out.
	Omitted bool  `json:"omitted,omitempty"`
	Trail   []Hop `json:"trail"`
	// Rule is what decided the outcome, and Versions the releases it holds for.
	Rule     string `json:"rule,omitempty"`
	Versions string `json:"versions,omitempty"`
}

// Progress says how far a [Stage] is.
type Progress string

// A stage is [Unverified] if it takes a configuration that is not known.
const (
	Done       Progress = "done"
	Remaining  Progress = "remaining"
	Unverified Progress = "unknown"
)

// Stage is one of the reconciliation steps.
type Stage struct {
	Text     string   `json:"text"`
	Progress Progress `json:"progress"`
}

// Explain gives the account of each watched instance that match selects by its
// address, old or new, or by its id.
func Explain(source Source, match func(address, id string) bool) []Explanation {
	var explanations []Explanation
	for _, s := range judgeAll(&source).subjects {
		if match(s.resource.Address, s.instance.ID) || s.instance.Deposed == "" && match(s.instance.Address, s.instance.ID) {
			explanations = append(explanations, s.explain())
		}
	}
	return explanations
}

func (s *subject) explain() Explanation {
	x := Explanation{
		Resource: s.resource, Finding: s.finding, Provider: s.provider.describe(s.typ),
		Attributes: []Attribute{}, Reconciliation: []Stage{},
	}
	if s.live.Status != Found || s.instance.Deposed != "" || !s.declaration.Presence.stays() {
		return x
	}
	views := s.views(s.live.Properties)
	s.recall(views)
	p, _ := s.worstPlan(views, s.live.Properties, withoutIgnores)
	var open []view
	for i := range views {
		w := &views[i]
		if !w.row.versions.holds(p.release) {
			continue
		}
		attribute := Attribute{Change: w.change(None), Omitted: w.omitted, Trail: append([]Hop{}, w.setting.Trail...)}
		at := slices.IndexFunc(p.items, func(item planItem) bool { return item.view == w })
		if at >= 0 {
			r := p.items[at].rule
			attribute.Outcome, attribute.Rule, attribute.Versions = r.outcome, strings.TrimSpace(r.why+" "+r.effect), r.versions.String()
		}
		if at >= 0 || w.stale() || w.ignored && s.convertible(w) {
			open = append(open, *w)
		}
		x.Attributes = append(x.Attributes, attribute)
	}
	x.Reconciliation = s.reconciliation(open)
	return x
}

// convertible reports whether an attribute is the one that conversions change,
// and so the one for which an ignore_changes entry is only a stopgap.
func (s *subject) convertible(w *view) bool {
	return s.typ.conversion != nil && s.typ.conversion.attribute == w.row.name
}

func (s *subject) reconciliation(open []view) []Stage {
	progress := func(remains func(view) bool, unverified bool) Progress {
		switch {
		case slices.ContainsFunc(open, remains):
			return Remaining
		case unverified:
			return Unverified
		}
		return Done
	}
	unread := len(s.declaration.Settings) == 0
	unknown := s.resource.Basis == BasisState
	stages := []Stage{
		{"Record what is live in state, with a refresh-only apply", progress(func(w view) bool { return !same(w.state, w.live) }, false)},
		{"Make the configuration say what is live", progress(func(w view) bool { return w.differs() && w.basis == BasisConfig }, unknown)},
		{"Take the attribute out of ignore_changes", progress(func(w view) bool { return w.ignored }, unread)},
		{"Get a plan with no changes", Done},
	}
	last := &stages[len(stages)-1]
	switch {
	case s.resource.Converting || s.resource.Outcome != None || slices.ContainsFunc(stages, func(st Stage) bool { return st.Progress == Remaining }):
		last.Progress = Remaining
	case unknown:
		last.Progress = Unverified
	}
	return stages
}

// NewRefs lists where the instances that are configured but not in state would
// be in Azure, by address. The subscriptions are those to look in.
func NewRefs(config *Config, subscriptions []string) map[string][]Ref {
	refs := map[string][]Ref{}
	for _, d := range config.New {
		t := registry.types[d.Type]
		if t == nil {
			continue
		}
		refs[d.Address] = nil
		name, group := d.Settings[nameAttribute], d.Settings[groupAttribute]
		if !name.Known || !group.Known || name.Sensitive || group.Sensitive || strings.Count(t.arm, "/") > 1 {
			continue
		}
		for _, subscription := range subscriptions {
			id := "/subscriptions/" + subscription + "/resourceGroups/" + group.Value + "/providers/" + t.arm + "/" + name.Value
			refs[d.Address] = append(refs[d.Address], Ref{ID: id, Type: t})
		}
	}
	return refs
}

// ImportCommand returns the command that adopts a live resource at an address.
// It is empty if the state already holds that resource: a second entry would
// destroy it when the first goes.
func ImportCommand(source Source, address, id string) string {
	if slices.ContainsFunc(source.State, func(instance Instance) bool { return !instance.vanished && Key(instance.ID) == Key(id) }) {
		return ""
	}
	b := batch{{remedy: remedy{invocation: invocationOf(&source, source.Config)}}}
	return b.planning("import") + " " + shellescape.Quote(address) + " " + shellescape.Quote(id)
}
