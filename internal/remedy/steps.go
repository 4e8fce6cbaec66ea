package remedy

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Kind selects the steps.
type Kind int

// The kinds, each named for what a person does.
const (
	Nothing Kind = iota
	Reconcile
	Refresh
	Inspect
	Restore
	FollowMove
	Adopt
	KeepDeclared
	CheckDeposed
	ForgetDuplicate
	ReimportDeposed
	AddMovedBlock
	UndoShift
	KeepName
	Untaint
	DropTrigger
	DropReplaceFlag
	KeepDependency
	ApplyFirst
	CheckVariables
	AwaitConversion
	CheckConversion
	CheckPipeline
	Allowed
)

type playbook struct {
	// approvable means that a saved plan may be right all the same.
	approvable bool
	steps      func(batch) []Step
}

var playbooks = map[Kind]playbook{
	Nothing:         {steps: func(batch) []Step { return []Step{{Text: "Nothing needs doing."}} }},
	Reconcile:       {approvable: true, steps: reconcile},
	Refresh:         {steps: func(b batch) []Step { return []Step{b.refresh()} }},
	FollowMove:      {steps: followMove},
	Adopt:           {steps: func(b batch) []Step { return []Step{b.adopt(), b.verify()} }},
	AddMovedBlock:   {steps: addMovedBlock},
	UndoShift:       {steps: undoShift},
	AwaitConversion: {steps: awaitConversion},
	CheckPipeline:   {steps: checkPipeline},
	Inspect: {approvable: true, steps: func(b batch) []Step {
		if b[0].SavedPlan {
			return []Step{b.pauseApplies(), {Text: `Look for "forces replacement" in the output of terraform plan.`}}
		}
		return []Step{{`Read the plan before any apply, and look for "must be replaced":`, b[0].withVariables("plan")}}
	}},
	Restore: {approvable: true, steps: func(b batch) []Step {
		return []Step{
			{Text: b[0].Recovery},
			b.pauseApplies(),
			{Text: "If the deletion was not meant, restore " + b.it() + " in Azure under the same name and resource group."},
			{Text: "If it was meant, remove the declaration from the configuration instead."},
			b.verify(),
		}
	}},
	KeepDeclared: {approvable: true, steps: func(b batch) []Step {
		// Left in state with no declaration, the children would be destroyed.
		forget := b.each(func(f Finding) string {
			return f.command("state rm", shellescape.QuoteCommand(append([]string{f.StateAddress}, f.Children...)))
		})
		return []Step{b.ifMeant("removal"), {"If the removal is not meant, put the declaration back. To keep the data and only stop managing it:", forget}}
	}},
	CheckDeposed: {approvable: true, steps: func(batch) []Step {
		return []Step{{Text: "Before the apply, copy out any data that the replacement doesn't have yet."}}
	}},
	ForgetDuplicate: {steps: func(b batch) []Step {
		steps := []Step{b.pauseApplies(), {"Drop the extra entry from state, which leaves Azure as it is:", b.onEach("state rm")}}
		if b[0].SavedPlan {
			steps = append(steps, Step{Text: "If the other address is not in state yet, because this plan imports it, use a moved block in place of both."})
		}
		return append(steps, b.verify())
	}},
	ReimportDeposed: {steps: func(b batch) []Step {
		return []Step{
			b.pauseApplies(),
			{Text: "Terraform cannot drop a deposed entry alone. Remove the whole address from state, which leaves Azure as it is, and adopt the resource again."},
			b.verify(),
		}
	}},
	KeepName: {approvable: true, steps: func(b batch) []Step {
		if !b.any(func(f Finding) bool { return !f.Upstream }) {
			return []Step{b.pauseApplies(), b.setValues("Put back what " + b[0].Address + " was created with"), b.verify()}
		}
		return slices.Concat([]Step{b.pauseApplies()}, b.withoutTriggers(b.setValues("Put back what the resource was created with")), []Step{
			{Text: "To really make this change, declare a second resource, copy the data, then remove the first."},
			b.verify(),
		})
	}},
	Untaint: {approvable: true, steps: func(b batch) []Step {
		return []Step{b.ifMeant("replacement"), {"If the resource is sound, lift the taint:", b.onEach("untaint")}}
	}},
	DropTrigger:     thenVerify("Take the entry out of replace_triggered_by, or undo the change to what it names."),
	DropReplaceFlag: thenVerify("Leave out -replace."),
	KeepDependency: {approvable: true, steps: func(b batch) []Step {
		if b.pin().Text != "" {
			return []Step{b.pauseApplies(), {Text: "Give the argument a value that is known when Terraform plans, and that equals the one in state."}, b.verify()}
		}
		return thenVerify("Find the resource or data source that the value comes from, and keep that from being replaced or read late.").steps(b)
	}},
	ApplyFirst: {steps: func(b batch) []Step {
		apply := b[0].withVariables(append([]string{"apply"}, b.targets(func(f Finding) string { return f.Target })...)...)
		return []Step{
			b.pauseApplies(), {"Apply by itself the change that the data source waits for:", apply},
			{Text: "So that the next such change does no harm, take the value from a variable or from the managed resource, or drop the depends_on."},
			b.verify(),
		}
	}},
	CheckVariables: {steps: func(b batch) []Step {
		return []Step{
			b.pauseApplies(),
			{Text: "Check that the var files and the workspace are those of this state, for azdrift and for the pipeline."},
			{Text: "If they are, put the old names back. Azure cannot rename these resources."},
			b.verify(),
		}
	}},
	CheckConversion: {steps: func(batch) []Step {
		return []Step{
			{Text: "Look at the account's Redundancy page in the Azure portal."},
			{Text: "Let azdrift read Microsoft.Storage/storageAccounts/accountMigrations/read, which the Reader role includes."},
		}
	}},
	Allowed: {steps: func(batch) []Step {
		return []Step{{Text: "Before the apply, copy out any data that is still needed. After it, drop the --allow."}}
	}},
}

func thenVerify(text string) playbook {
	return playbook{approvable: true, steps: func(b batch) []Step { return []Step{b.pauseApplies(), {Text: text}, b.verify()} }}
}

func reconcile(b batch) []Step {
	steps := []Step{b.pauseApplies()}
	if !b.any(func(f Finding) bool { return !f.Updated || f.Critical }) && !b[0].SavedPlan {
		steps[0].Text = "If Terraform's value is the right one, apply, minding any note above. To keep what is in Azure, go on."
	}
	edit := append(b.withoutTriggers(b.setValues("Make the configuration say what is live"), b.unignore()), b.verify())
	if len(b.edits(func(e Edit) bool { return e.Stale })) > 0 {
		edit = b.withRefresh(edit...)
	}
	steps = append(steps, edit...)
	if len(b.edits(func(e Edit) bool { return e.Ahead })) > 0 {
		steps = append(steps, Step{Text: "If the configured value is the goal, make that change in Azure first, and edit once Azure shows it."})
	}
	resolve := b.each(func(f Finding) string {
		if !f.Unconfirmed {
			return ""
		}
		return resolveCommand(f)
	})
	if resolve != "" {
		steps = append(steps, Step{"Once the plan is clean, close the finding, with the daemon's settings file (-c):", resolve})
	}
	return steps
}

func awaitConversion(b batch) []Step {
	steps := []Step{b.pauseApplies()}
	if exposed := b.edits(func(e Edit) bool { return !e.Ignored }); len(exposed) > 0 {
		steps = append(steps, Step{
			"To apply safely meanwhile, add to the resource:",
			"lifecycle { ignore_changes = [" + strings.Join(attributeNames(exposed), ", ") + "] }",
		})
	}
	steps = append(steps, Step{Text: "Wait until Azure shows the new value. That takes days or weeks, and cannot be cancelled."})
	edit := b.withoutTriggers(b.setValues("Make the configuration say the new value"), Step{Text: "Only then take the attribute out of ignore_changes."})
	return append(steps, b.withRefresh(append(edit, b.verify())...)...)
}

// followMove is the one case in which a resource is imported again: its id has
// changed, and no moved block can follow that.
func followMove(b batch) []Step {
	return []Step{
		b.pauseApplies(),
		{Text: "Confirm the move in the old group's activity log. Go no further if the resource was deleted instead."},
		{Text: "Either move " + b.it() + " back in Azure, which fixes everything, or point the configuration at the new group or server, and go on."},
		{"Drop the old id from state, if it is still there:", b.onEach("state rm")},
		b.adopt(), b.verify(),
	}
}

func addMovedBlock(b batch) []Step {
	var blocks []string
	for _, f := range b {
		blocks = append(append(blocks, f.Move.Block), f.Blocks...)
	}
	steps := []Step{b.pauseApplies(), {"Add to the root module:", strings.Join(sortedSet(blocks), "\n")}}
	if b.any(func(f Finding) bool { return len(f.Children) > len(f.Blocks) && !f.SavedPlan }) {
		steps = append(steps, Step{Text: "Do the same for each object that goes with it, if its address has changed too and no block above covers it."})
	}
	return append(steps, b.verify())
}

func undoShift(b batch) []Step {
	s := b[0].Move.Shift
	losses := "No item was removed: they have only changed places."
	if len(s.Dropped) > 0 {
		losses = "The list has lost only " + SomeOf(s.Dropped) + "."
	}
	steps := []Step{b.pauseApplies(), {Text: losses + " To change nothing, put the list back in its old order."}}
	lead, where := "Otherwise rename", "the block "+s.Block.String()
	if s.Block.Last().IsModule() {
		where = "the call " + s.Block.String()
	}
	if s.ForEach != "" {
		lead = "Or keep the indexes for now: rename"
		steps = append(steps, Step{"Otherwise change " + where + " to for_each, " + s.Keys + ", and add to the root module:", s.ForEach})
	}
	steps = append(steps, Step{
		lead + " " + where + " to " + s.Label + ", since Terraform cannot move items within one block. " +
			"Update the references to it, and add to the root module:",
		s.Relabel,
	})
	if len(s.Block) > 1 {
		steps = append(steps, Step{Text: "The block is inside a module. Other calls of that module, here or in other states, need moved blocks too."})
	}
	return append(steps, b.verify())
}

func checkPipeline(b batch) []Step {
	var variables, lines []string
	for _, f := range b {
		variables = append(variables, f.Variables...)
	}
	for _, e := range b.edits(func(e Edit) bool { return e.FromState }) {
		lines = append(lines, e.assignment())
	}
	return []Step{
		b.pauseApplies(),
		{
			"Look at what the pipeline passes for " + strings.Join(sortedSet(variables), " and ") + ". If it passes anything, make that give what is live:",
			strings.Join(sortedSet(lines), "\n"),
		},
		{Text: "Check that the pipeline's own plan leaves " + b.it() + " alone."},
		b.refresh(),
		{
			"If the finding then stays open, give azdrift the pipeline's values (var_files or --var-file), or close it with the daemon's settings file (-c):",
			b.each(resolveCommand),
		},
	}
}
