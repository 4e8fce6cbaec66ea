package compare

import (
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/plaintext"
	"github.com/azdrift/azdrift/internal/remedy"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// PlanOptions adjust [CheckPlan].
type PlanOptions struct {
	// Source names the plan in findings.
	Source string
	// AnyDelete reports the loss of any resource, not only of those that hold data.
	AnyDelete bool
	// Allow lists the addresses whose findings are approved. A * stands for any text.
	Allow []string
}

// PlanResult is the verdict on a plan.
type PlanResult struct {
	// Findings are in the order of [SortFindings].
	Findings []Finding
	// Checked and Unchecked count instances of watched types.
	Checked, Unchecked int
	// Problems say why the plan is not the whole story.
	Problems []Problem
	// Remarks are about the plan or the options as a whole.
	Remarks []string
}

// CheckPlan says what applying a plan would destroy or undo, and why.
func CheckPlan(plan *Plan, options PlanOptions) PlanResult {
	set := fromPlan(plan)
	result := PlanResult{Problems: planProblems(plan, set, options.AnyDelete)}
	findings := assess(set, policy{
		source: options.Source, apply: "this plan", intended: Critical, anyDelete: options.AnyDelete, terraform: remedy.Terraform{SavedPlan: true},
	})
	for i, f := range findings {
		switch action := plan.Changes[i].Action; {
		case !set.changes[i].typ.Watched():
		case action == ActionUnplanned || action == ActionUnknown:
			result.Unchecked++
		default:
			result.Checked++
		}
		if f != nil {
			result.Findings = append(result.Findings, *f)
		}
	}
	SortFindings(result.Findings)
	result.Remarks = append(questionState(plan, set), allow(result.Findings, options.Allow)...)
	writeSteps(result.Findings)
	return result
}

func planProblems(plan *Plan, set changeSet, anyDelete bool) []Problem {
	var problems []Problem
	var guarded, unplanned, unknown []string
	for i, c := range set.changes {
		switch action := plan.Changes[i].Action; {
		case action == ActionUnplanned && (anyDelete || c.holdsData):
			guarded = append(guarded, c.label())
		case action == ActionUnplanned:
			unplanned = append(unplanned, c.label())
		case action == ActionUnknown:
			unknown = append(unknown, c.label())
		}
	}
	silence := ""
	if unplanned = append(guarded, unplanned...); len(unplanned) > 0 {
		silence = fmt.Sprintf("; it says nothing about %s in state: %s", plaintext.Count(len(unplanned), "resource"), remedy.SomeOf(unplanned))
	}
	switch {
	case plan.Errored:
		problems = append(problems, Problem{
			Message: "terraform plan failed, so this plan is incomplete and cannot be applied" + silence,
			Hint:    "fix the errors that terraform plan printed; if prevent_destroy stopped it, leave that in place and undo the cause",
		})
	case plan.Partial:
		problems = append(problems, Problem{
			Message: "the plan is incomplete: it was targeted, or it defers changes" + silence,
			Hint:    "check a plan made without -target or -exclude",
		})
	case silence != "":
		problems = append(problems, Problem{
			Message: "the plan is incomplete: it is targeted or refresh-only" + silence,
			Hint:    "check a plan made without -target, -exclude or -refresh-only",
		})
	}
	if len(unknown) > 0 {
		problems = append(problems, Problem{
			Message: "the plan has an action that azdrift does not know, for " + remedy.SomeOf(unknown),
			Hint:    "read the plan yourself, and upgrade azdrift",
		})
	}
	return problems
}

// questionState asks about a plan that does away with four fifths of the state.
// A replace under another name counts: that is what the wrong var file does.
func questionState(plan *Plan, set changeSet) []string {
	var held, lost int
	for i := range plan.Changes {
		c := &plan.Changes[i]
		if !c.existed() {
			continue
		}
		held++
		renamed := slices.Contains(c.Forcing, catalog.Name) || slices.Contains(c.Forcing, catalog.GroupName)
		if (c.Action == ActionDelete || renamed) && !set.moved(set.changes[i]) {
			lost++
		}
	}
	if lost < 2 || 5*lost < 4*held {
		return nil
	}
	return []string{fmt.Sprintf("This plan destroys %d of the %d resources in the state. Is this the right state? "+
		"Check the backend key, the workspace, the directory and the var files.", lost, held)}
}

// allow silences the approved findings, and remarks on approvals that fit none.
func allow(findings []Finding, patterns []string) (remarks []string) {
	for _, pattern := range sortedSet(patterns) {
		used := false
		for i := range findings {
			if f := &findings[i]; wildcard.Match(pattern, f.Address) {
				used, f.remedy = true, &remedy.Remedy{Kind: remedy.Allowed}
				f.Silenced = &Silence{By: SilencedByAllow, Reason: "approved with --allow " + pattern}
			}
		}
		if !used {
			remarks = append(remarks, "--allow '"+pattern+"' matches no finding. Spell the address as the report does, or drop the flag.")
		}
	}
	return remarks
}
