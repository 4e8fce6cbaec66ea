package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/plaintext"
	"github.com/azdrift/azdrift/internal/remedy"
)

// Judge says what the next apply would do to each watched resource of a source.
func Judge(source Source) Result {
	p := judge(&source)
	result := Result{
		Seen: make(map[string]Seen, len(p.instances)), Problems: p.problems(), Mismatch: p.mismatch != "", Unwatched: countUnwatched(&source),
		Unconfirmed: p.unconfirmed, NeedsGet: p.needGet,
	}
	result.Resources = slices.Grow(result.Resources, len(p.instances))
	worst := map[string]*Finding{}
	for _, r := range p.instances {
		switch {
		case r.isGroup():
			result.Groups = append(result.Groups, r.resource)
		case r.holdsData:
			result.Resources = append(result.Resources, r.resource)
		}
		key := Key(r.id)
		if r.live.Status == Found && !r.unread {
			result.Seen[key] = r.memory(result.Seen[key])
		}
		// Two addresses can hold one resource, and a finding is about the resource.
		if key = cmp.Or(key, r.address); r.finding != nil && (worst[key] == nil || findingOrder(r.finding, worst[key]) < 0) {
			worst[key] = r.finding
		}
	}
	for _, finding := range worst {
		result.Findings = append(result.Findings, *finding)
	}
	SortFindings(result.Findings)
	writeSteps(result.Findings)
	for i := range source.State {
		instance := &source.State[i]
		if t := catalog.OfARM(instance.armType()); instance.Type == catalog.ManagementLock || t != nil && t.Terraform == catalog.ManagementLock {
			result.ManagedLocks = append(result.ManagedLocks, instance.ID)
		}
	}
	return result
}

func judgeAsGiven(source *Source) *predictor {
	p := newPredictor(source)
	p.terraform = terraformOf(source, p.config)
	findings := assess(p.predict(), policy{
		source: source.Name, apply: "the next apply", intended: Warning, foldsChildren: true, terraform: p.terraform,
	})
	for i, r := range p.instances {
		if r.needsGet() {
			p.needGet[Key(r.id)] = true
		}
		if r.finding = findings[i]; r.finding != nil {
			r.resource.Outcome = r.finding.Outcome
		} else if len(r.causes) > 0 {
			r.resource.Outcome = r.outcome
		}
	}
	return p
}

func terraformOf(source *Source, config *Config) remedy.Terraform {
	t := remedy.Terraform{Workspace: source.Workspace, VarFiles: source.VarFiles, VarNames: source.VarNames}
	switch unit := source.Terragrunt; {
	case unit != nil:
		t.Dir, t.Env, t.Terragrunt = unit.Dir, unit.Env, true
	case config == nil:
		return remedy.Terraform{}
	default:
		t.Dir, t.BackendConfig = config.Dir, source.BackendConfig
	}
	if config == nil {
		return t
	}
	for address, d := range config.Declarations {
		t.Untargetable = t.Untargetable || d.Address != "" && d.Address != address
	}
	return t
}

func (p *predictor) problems() []Problem {
	var problems []Problem
	if p.mismatch != "" {
		problems = append(problems, Problem{
			Message: p.mismatch,
			Hint: "check the directory, the workspace and the var files (--var-file); " +
				"if they are right, do not apply before you have read the plan",
		})
	}
	counts, unanswered := map[string]int{}, map[string]bool{}
	for _, r := range p.instances {
		if !r.resource.Checked && r.holdsData {
			counts[r.live.Problem]++
			unanswered[r.live.Problem] = armid.ID(r.id).Subscription() != ""
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(counts)) {
		problems = append(problems, Problem{Message: plaintext.Count(counts[cause], "resource") + " unchecked: " + cause, Unanswered: unanswered[cause]})
	}
	return problems
}

// armType returns what an azapi_resource manages, without the API version.
func (i *Instance) armType() string {
	if i.Type != catalog.Azapi {
		return ""
	}
	return catalog.WithoutAPIVersion(i.Values[catalog.AzapiType])
}

// countUnwatched counts, by type, what holds data and has no rules.
func countUnwatched(source *Source) map[string]int {
	counts := map[string]int{}
	for i := range source.State {
		if instance := &source.State[i]; !instance.catalogType().Judged() && catalog.HoldsData(instance.Type, instance.armType()) {
			counts[instance.Type]++
		}
	}
	return counts
}
