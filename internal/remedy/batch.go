package remedy

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// batch is the findings that one list of steps is written for. Its methods are the
// steps that several kinds of remedy share.
type batch []Finding

func (b batch) any(test func(Finding) bool) bool { return slices.ContainsFunc(b, test) }

// each returns a piece of code for each finding, without repeats.
func (b batch) each(code func(Finding) string) string {
	var lines []string
	seen := map[string]bool{"": true}
	for _, f := range b {
		if line := code(f); !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	return strings.Join(lines, "\n")
}

// onEach returns a Terraform command for each finding's address in state.
func (b batch) onEach(subcommand string) string {
	return b.each(func(f Finding) string { return f.command(subcommand, shellescape.Quote(f.StateAddress)) })
}

func (b batch) it() string {
	if len(b) > 1 {
		return "them"
	}
	return "it"
}

func (b batch) pauseApplies() Step {
	switch {
	case !b.any(func(f Finding) bool { return f.Critical || f.Replaced }):
		return Step{}
	case b[0].SavedPlan:
		return Step{Text: "Do not apply this plan."}
	}
	return Step{Text: "Hold every ordinary apply of this state, auto-apply and saved plans included."}
}

// withRefresh puts a refresh before some steps. Where state is all that shows what
// Terraform wants, that would hide the danger from the next scan, so it comes last.
func (b batch) withRefresh(steps ...Step) []Step {
	if len(b.edits(func(e Edit) bool { return e.FromState })) > 0 {
		return append(steps, b.refreshAs("Once that plan is clean, and no earlier, record"))
	}
	return append([]Step{b.refresh()}, steps...)
}

func (b batch) refresh() Step { return b.refreshAs("Record") }

func (b batch) refreshAs(verb string) Step {
	record := verb + " in state what is live (this changes nothing in Azure"
	words := []string{"apply", "-refresh-only"}
	if len(b) > maxNames || b[0].Untargetable {
		return Step{record + "; restore anything deleted first, or state drops it):", b[0].withVariables(words...)}
	}
	words = append(words, b.targets(func(f Finding) string { return f.Address })...)
	return Step{record + "):", b[0].withVariables(words...)}
}

func (b batch) targets(address func(Finding) string) (flags []string) {
	for _, f := range b {
		if flag := "-target=" + shellescape.Quote(address(f)); !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// further returns the steps for further causes, the resource's own or those upstream. They
// lack each playbook's first step, which says what to do meanwhile, and its last check.
func (b batch) further(upstream bool) (steps []Step) {
	type cause struct {
		kind Kind
		root string
	}
	var causes []cause
	batches := map[cause]batch{}
	for _, f := range b {
		for i, also := range f.Also {
			if also.inherited() != upstream {
				continue
			}
			c := cause{kind: also.Kind}
			if also.Upstream {
				c.root = also.Address
			}
			if batches[c] == nil {
				causes = append(causes, c)
			}
			other := f
			other.Remedy = &f.Also[i]
			batches[c] = append(batches[c], other)
		}
	}
	for _, c := range causes {
		others := batches[c]
		own := playbooks[c.kind].steps(others)
		if c.kind != Restore { // It starts with how to get the data back.
			own = own[1:]
		}
		steps = append(steps, slices.DeleteFunc(own, func(step Step) bool { return step == others.pauseApplies() || step == others.verify() })...)
	}
	return steps
}

// pin offers ignore_changes, which leaves the cause as it is.
func (b batch) pin() Step {
	code := b.each(func(f Finding) string {
		if len(f.Pin.Attributes) == 0 {
			return ""
		}
		return "lifecycle { ignore_changes = [" + strings.Join(sortedSet(slices.Clone(f.Pin.Attributes)), ", ") + "] }  # " + f.Pin.Position
	})
	if code == "" {
		return Step{}
	}
	return Step{"Or, to keep the value that state has, whatever becomes of its source, add to the resource:", code}
}

func (b batch) verify() Step {
	if b[0].SavedPlan {
		return Step{Text: "Plan again, and check the new plan."}
	}
	return Step{"Check that the plan leaves " + b.it() + " alone:", b[0].withVariables("plan")}
}

func (b batch) adopt() Step {
	return Step{"Adopt what is in Azure:", b.each(func(f Finding) string { return f.importCommand(f.Address, f.ID) })}
}

// ifMeant says how to go on with a destroy that someone may have asked for. For a
// saved plan, approve says that.
func (b batch) ifMeant(what string) Step {
	if b[0].SavedPlan || b.any(func(f Finding) bool { return f.Upstream && f.Critical }) {
		return b.pauseApplies()
	}
	return Step{Text: "If the " + what + " is meant, copy out any data that is still needed, then apply."}
}

// approve names the flags that let a critical finding pass.
func (b batch) approve() Step {
	var flags []string
	for _, f := range b {
		if f.Critical {
			flags = append(flags, "--allow "+shellescape.Quote(f.Label))
		}
	}
	switch {
	case len(flags) == 0:
		return Step{Text: "If the plan is right, apply as usual."}
	case len(flags) > maxNames:
		return Step{Text: "If the plan is right, copy out any data that is still needed, and pass --allow ADDRESS for each."}
	}
	return Step{"If the plan is right, copy out any data that is still needed, and approve it with:", strings.Join(flags, " ")}
}

func resolveCommand(f Finding) string {
	return "azdrift resolve --source " + shellescape.Quote(f.Source) + " " + shellescape.Quote(f.Label)
}
