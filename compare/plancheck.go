package compare

import (
	"fmt"
	"slices"
	"strings"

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

// planCheck is what the findings of one plan share.
type planCheck struct {
	PlanOptions
	plan *Plan
	// shifts has an entry for each change that a shifted list accounts for.
	shifts map[*PlanChange]*shift
	// renames leads from a deleted object to its creation at another address.
	renames map[*PlanChange]*PlanChange
	// moduleMoves has the moved block for each object of a module that has moved whole.
	moduleMoves map[*PlanChange]string
	// keepers are the addresses of the objects that stay, by [Key].
	keepers map[string]string
	// family is the state's children under their parents; doomed is the parents
	// that the plan destroys, under the same keys.
	family map[string][]Child
	doomed map[string]*PlanChange
}

// CheckPlan says what applying a plan would destroy or undo, and why.
func CheckPlan(plan *Plan, options PlanOptions) PlanResult {
	p := &planCheck{PlanOptions: options, plan: plan}
	p.index()
	p.findShifts()
	p.findRenames()

	result := PlanResult{Problems: p.problems()}
	findings := map[*PlanChange]*Finding{}
	for i := range plan.Changes {
		c := &plan.Changes[i]
		switch {
		case c.watchedType() == nil:
		case c.Action == ActionUnplanned || c.Action == ActionUnknown:
			result.Unchecked++
		default:
			result.Checked++
		}
		findings[c] = p.judge(c)
	}
	for i := range plan.Changes {
		c := &plan.Changes[i]
		if f := findings[c]; f != nil {
			if parent := findings[p.doomedParent(c)]; parent != nil && f.Cause == CauseDependency && f.Class != ClassIndexShift {
				f.remedy.advice = parent.remedy.advice
			}
			result.Findings = append(result.Findings, *f)
		}
	}
	SortFindings(result.Findings)
	result.Remarks = append(p.questionState(), p.allow(result.Findings)...)
	writeSteps(result.Findings)
	return result
}

func (p *planCheck) index() {
	p.keepers, p.doomed = map[string]string{}, map[string]*PlanChange{}
	var state []Instance
	for i := range p.plan.Changes {
		c := &p.plan.Changes[i]
		id := c.Before.Values[idAttribute]
		if _, isChild := registry.children[c.Type]; isChild && c.Action != ActionCreate {
			state = append(state, Instance{Address: c.label(), Type: c.Type, ID: id, Values: c.Before.Values})
		}
		switch {
		case id == "":
		case c.destroys() && registry.types[c.Type] != nil:
			p.doomed[Key(id)], p.doomed[heldName(c.Type, c.Before.Values[nameAttribute])] = c, c
		case c.Action == ActionKeep || c.Action == ActionUpdate:
			p.keepers[c.Type+" "+Key(id)] = c.Address
		}
	}
	p.family = (&estate{source: &Source{State: state}}).familyIndex()
}

// doomedParent returns the change that destroys the parent of a child, or nil.
func (p *planCheck) doomedParent(c *PlanChange) *PlanChange {
	kind, isChild := registry.children[c.Type]
	if !isChild {
		return nil
	}
	return p.doomed[kind.parentKey(&Instance{ID: c.Before.Values[idAttribute], Values: c.Before.Values})]
}

func (p *planCheck) problems() []Problem {
	var problems []Problem
	var guarded, unplanned, unknown []string
	for i := range p.plan.Changes {
		switch c := &p.plan.Changes[i]; {
		case c.Action == ActionUnplanned && p.guards(c):
			guarded = append(guarded, c.label())
		case c.Action == ActionUnplanned:
			unplanned = append(unplanned, c.label())
		case c.Action == ActionUnknown:
			unknown = append(unknown, c.label())
		}
	}
	silence := ""
	if unplanned = append(guarded, unplanned...); len(unplanned) > 0 {
		silence = fmt.Sprintf("; it says nothing about %s in state: %s", count(len(unplanned), "resource"), someOf(unplanned))
	}
	switch {
	case p.plan.Errored:
		problems = append(problems, Problem{
			Message: "terraform plan failed, so this plan is incomplete and cannot be applied" + silence,
			Hint:    "mend the errors that terraform plan printed; if prevent_destroy stopped it, leave that in place and undo the cause",
		})
	case p.plan.Partial:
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
			Message: "the plan has an action that azdrift does not know, for " + someOf(unknown),
			Hint:    "read the plan yourself, and upgrade azdrift",
		})
	}
	return problems
}

// someOf names the first few of a list.
func someOf(names []string) string {
	if more := len(names) - maxTargets; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxTargets], ", "), more)
	}
	return strings.Join(names, ", ")
}

// questionState asks about a plan that does away with four fifths of the state.
// A replace under another name counts: that is what the wrong var file does.
func (p *planCheck) questionState() []string {
	var held, lost int
	for i := range p.plan.Changes {
		c := &p.plan.Changes[i]
		if !c.existed() {
			continue
		}
		held++
		renamed := slices.Contains(c.Forcing, nameAttribute) || slices.Contains(c.Forcing, groupAttribute)
		if (c.Action == ActionDelete || renamed) && p.shifts[c] == nil && p.renames[c] == nil {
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
func (p *planCheck) allow(findings []Finding) (remarks []string) {
	for _, pattern := range sortedSet(slices.Clone(p.Allow)) {
		used := false
		for i := range findings {
			if f := &findings[i]; wildcard.Match(pattern, f.Address) {
				used, f.remedy.advice = true, adviceAllowed
				f.Silenced = &Silence{By: "allow", Reason: "approved with --allow " + pattern}
			}
		}
		if !used {
			remarks = append(remarks, "--allow '"+pattern+"' matches no finding. Spell the address as the report does, or drop the flag.")
		}
	}
	return remarks
}
