package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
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
	// Refresh and Plan are the commands that do so for its state.
	Refresh string `json:"-"`
	Plan    string `json:"-"`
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

	// inItems means that it is a member of each item of a list in a body.
	inItems bool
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
	for _, r := range judge(&source).instances {
		if (r.holdsData || r.isGroup()) && (match(r.resource.Address, r.id) || r.deposed == "" && match(r.stateAddress, r.id)) {
			explanations = append(explanations, r.explain())
		}
	}
	return explanations
}

func (r *resourceInstance) explain() Explanation {
	x := Explanation{
		Resource: r.resource, Finding: r.finding, Provider: r.provider.Describe(r.typ),
		Attributes: []Attribute{}, Reconciliation: []Stage{},
	}
	x.Refresh, x.Plan = r.terraform.Standalone("apply", "-refresh-only"), r.terraform.Standalone("plan")
	if r.finding != nil {
		r.finding.writeSteps()
	}
	if r.live.Status != Found || !r.stays {
		return x
	}
	attributes := r.all(r.plannedAttributes(r.live.Properties))
	p, _ := r.worstPlan(attributes, r.live.Properties, withoutIgnores)
	var open []attribute
	for i := range attributes {
		a := &attributes[i]
		if !a.Versions.Holds(p.Release) {
			continue
		}
		shown := Attribute{Change: a.change(None), Omitted: a.omitted, Trail: append([]Hop{}, a.setting.Trail...), inItems: a.inItems}
		at := slices.IndexFunc(p.Diffs, func(d catalog.Diff) bool { return d.Attribute == a.Attribute })
		if at < 0 && a.Measured && a.omitted && oneOf(a.live, "", "0", "false") {
			continue // An AKS cluster has some sixty such arguments.
		}
		if at >= 0 {
			rule := p.Diffs[at].Rule
			shown.Outcome, shown.Rule, shown.Versions = Outcome(rule.Outcome), strings.TrimSpace(rule.Why+" "+rule.Effect), cmp.Or(rule.Versions, a.Versions).String()
		}
		// For what conversions change, an ignore_changes entry is only a stopgap.
		if at >= 0 || a.stale() || a.ignored && r.typ.Converts(a.Name) {
			open = append(open, *a)
		}
		x.Attributes = append(x.Attributes, shown)
	}
	x.Reconciliation = r.reconciliation(open)
	return x
}

func (r *resourceInstance) reconciliation(open []attribute) []Stage {
	progress := func(remains func(attribute) bool, unverified bool) Progress {
		switch {
		case slices.ContainsFunc(open, remains):
			return Remaining
		case unverified:
			return Unverified
		}
		return Done
	}
	unread := len(r.declaration.Settings) == 0
	unknown := r.resource.Basis == BasisState
	stages := []Stage{
		{"Record what is live in state, with a refresh-only apply", progress(func(a attribute) bool { return !same(a.state, a.live) }, false)},
		{"Make the configuration say what is live", progress(func(a attribute) bool { return a.differs() && a.basis == BasisConfig }, unknown)},
		{"Take the attribute out of ignore_changes", progress(func(a attribute) bool { return a.ignored }, unread)},
		{"Get a plan with no changes", Done},
	}
	last := &stages[len(stages)-1]
	switch {
	case r.resource.Converting || r.resource.Outcome != None || slices.ContainsFunc(stages, func(st Stage) bool { return st.Progress == Remaining }):
		last.Progress = Remaining
	case unknown:
		last.Progress = Unverified
	}
	return stages
}
