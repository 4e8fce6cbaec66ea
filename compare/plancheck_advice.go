package compare

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// advice writes the steps for findings about a plan. Findings that point to the
// same advice share one copy of them.
type advice struct {
	steps func(batch) []Step
}

// unlessMeant is advice that ends in how to go ahead all the same.
func unlessMeant(steps func(batch) []Step) *advice {
	return &advice{func(b batch) []Step { return append(steps(b), b.approve()) }}
}

func saying(texts ...string) func(batch) []Step {
	return func(batch) []Step {
		steps := make([]Step, len(texts))
		for i, text := range texts {
			steps[i].Text = text
		}
		return steps
	}
}

const doNotApply = "Do not apply this plan."

var (
	adviceNone    = &advice{saying("Nothing needs doing.")}
	adviceAllowed = &advice{saying("Before the apply, copy out any data that is still needed. After it, drop the --allow.")}
	adviceUpdate  = unlessMeant(saying("If the change is not meant, put the old value back in the configuration."))
	adviceRevert  = unlessMeant(saying(
		"To keep what was changed outside Terraform, give each attribute above its current value in the configuration, and plan again."))
	adviceRestore = unlessMeant(saying(doNotApply,
		"Restore it in Azure under the same name and resource group, or remove its declaration if it is meant to be gone. Then plan again."))
	adviceDeposed  = unlessMeant(saying("Check that the replacement has all the data of the deposed object."))
	adviceRequest  = unlessMeant(saying(doNotApply, "Plan again without -replace."))
	adviceUnstated = unlessMeant(saying(doNotApply, `Look for "forces replacement" in the output of terraform plan.`))
	adviceTrigger  = unlessMeant(saying(doNotApply,
		"Take the entry out of replace_triggered_by, or undo the change to what it names. Then plan again."))
	adviceTaint = unlessMeant(func(b batch) []Step {
		return []Step{{Text: doNotApply}, {"If the resource is sound, lift the taint and plan again:", b.onEach("untaint")}}
	})
	adviceRemoved = unlessMeant(func(b batch) []Step {
		return []Step{
			{Text: "If the removal is not meant, put the declaration back and plan again."},
			{"To keep the data and only stop managing it:", b.onEach("state rm")},
		}
	})
	adviceTwin = &advice{func(b batch) []Step {
		return []Step{
			{Text: doNotApply},
			{"Once the other address is in state, drop the extra entry, which leaves Azure as it is:", b.onEach("state rm")},
			{Text: "If this plan imports it at the other address, use a moved block in place of the import."},
		}
	}}
	adviceMove = &advice{func(b batch) []Step {
		blocks := make([]string, len(b))
		for i, f := range b {
			blocks[i] = f.remedy.other
		}
		return []Step{
			{Text: doNotApply},
			{"Add to the root module:", strings.Join(sortedSet(blocks), "\n")},
			{Text: "Plan again, and check the new plan."},
		}
	}}
)

var adviceByCause = map[Cause]*advice{
	CauseDrift: unlessMeant(saying(doNotApply,
		"Give each attribute that was changed outside Terraform its current value in the configuration, and plan again.")),
	CauseEdit: unlessMeant(saying(doNotApply,
		"Put the current value back in the configuration, and plan again.",
		"If the new value is the goal, make that change in Azure first, or declare a second resource and copy the data.")),
	CauseDependency: unlessMeant(saying(doNotApply,
		"Find the resource or data source that the value comes from, and keep that from being replaced or read late. Then plan again.")),
}

// approve names the flags that let a critical finding pass.
func (b batch) approve() Step {
	var flags []string
	for _, f := range b {
		if f.Severity == Critical {
			flags = append(flags, "--allow "+shellescape.Quote(f.Address))
		}
	}
	switch {
	case len(flags) == 0:
		return Step{Text: "If the plan is right, apply as usual."}
	case len(flags) > maxTargets:
		return Step{Text: "If the plan is right, copy out any data that is still needed, and pass --allow ADDRESS for each."}
	}
	return Step{"If the plan is right, copy out any data that is still needed, and approve it with:", strings.Join(flags, " ")}
}

func movedBlock(from, to string) string {
	return "moved {\n  from = " + from + "\n  to   = " + to + "\n}"
}

// maxCopies bounds how many findings of one shift repeat its moved blocks, which
// would make a long list's report quadratic.
const maxCopies = 20

func writeSteps(findings []Finding) {
	first, copies := map[*advice]string{}, map[*advice]int{}
	for i := range findings {
		f := &findings[i]
		if shared := f.remedy.advice; f.Class == ClassIndexShift && shared != adviceMove && shared != adviceAllowed {
			if copies[shared]++; copies[shared] == 1 {
				first[shared] = f.Address
			} else if copies[shared] > maxCopies {
				f.Steps = []string{"Follow the steps of " + first[shared] + ", which cover this too."}
				continue
			}
		}
		for _, step := range stepsFor(batch{f}) {
			f.Steps = append(f.Steps, step.String())
		}
	}
}
