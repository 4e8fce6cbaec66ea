package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/moves"
	"github.com/azdrift/azdrift/internal/remedy"
)

// policy is all that differs between judging a prediction and judging a saved plan.
type policy struct {
	source string
	// apply names the apply in a sentence.
	apply string
	// intended is the severity of a destroy that someone may have asked for.
	intended Severity
	// anyDelete reports the loss of any resource, not only of those that hold data.
	anyDelete bool
	// foldsChildren lists what only goes with its parent under that, with no finding of its own.
	foldsChildren bool
	terraform     remedy.Terraform
}

type assessment struct {
	policy
	changeSet
	family   *family
	findings map[*change]*Finding
	// labels is built when first needed.
	labels map[string]*change
}

// assess turns changes into findings, one for each, or nil. Their Steps are still to be written.
func assess(set changeSet, p policy) []*Finding {
	a := assessment{policy: p, changeSet: set, findings: map[*change]*Finding{}}
	findings := make([]*Finding, len(set.changes))
	if !slices.ContainsFunc(set.changes, func(c *change) bool { return len(c.causes) > 0 }) {
		return findings
	}
	a.family = newFamily(set)
	for _, c := range set.changes {
		if len(c.causes) > 0 && (c.holdsData || p.anyDelete || p.terraform.SavedPlan && set.moved(c)) {
			a.findings[c] = a.finding(c)
		}
	}
	if p.foldsChildren {
		a.foldChildren()
	}
	a.traceOrigins()
	if set.renamed {
		a.questionVariables()
	}
	for i, c := range set.changes {
		findings[i] = a.findings[c]
	}
	return findings
}

func (a *assessment) finding(c *change) *Finding {
	f := &Finding{
		Source: a.source, Address: c.label(), Type: c.terraformType, Outcome: c.outcome, Basis: c.basis, Position: c.position,
		Lock: LockUnknown, LockID: c.lockID, NoLock: c.noLock, Summary: a.summary(c), Changes: []Change{}, Notes: []string{}, Children: []Child{},
		remedy: &remedy.Remedy{Terraform: a.terraform, Address: c.address, StateAddress: c.stateAddress, Grown: c.grown},
	}
	if c.causedBy(deletedInAzure) && c.typ != nil && !c.typ.MustRead() {
		f.remedy.Recovery = c.typ.Recovery // The others have it in their summary.
	}
	if !c.hidesID {
		f.ID = c.id
	}
	for _, d := range c.diffs {
		f.Changes, f.remedy.Edits = append(f.Changes, d.Change), append(f.remedy.Edits, d.edit)
	}
	f.Class = classOf(c)
	move := a.moves[c.address]
	if move.Kind != moves.Shifted {
		a.explainCauses(f, c)
	}
	for _, text := range c.notes {
		f.note("%s", text)
	}
	for _, cause := range c.causes {
		a.weigh(f, c, cause)
	}
	addOtherRemedies(f, c)
	if c.outlook != "" {
		f.Class, f.Summary = ClassConverting, c.outlook
	}
	if c.outlook != "" || c.awaited {
		f.remedy.Kind = remedy.AwaitConversion
	}
	if c.destroys() && !c.causedBy(contained) && !a.assessDuplicate(f, c) && c.deposed == "" {
		assessMove(f, c, move)
		a.assessAfterMove(f, c.afterMove)
	}
	a.addChildren(f, c)
	assessLifecycle(f, c)
	if a.terraform.SavedPlan {
		f.Cause = verdicts[c.causes[0].kind].cause
		if move.Kind == moves.Shifted {
			f.Cause = CauseEdit
		}
	}
	return f
}

func classOf(c *change) Class {
	if deciding := c.deciding(); len(deciding) > 0 {
		return deciding[0].class
	}
	if class := verdicts[c.causes[0].kind].class; class != "" {
		return class
	}
	return c.diffs[0].class
}

func (a *assessment) summary(c *change) string {
	lead := c.causes[0]
	loss, successor := "this "+c.noun(), "a new one"
	if c.holdsData {
		loss, successor = loss+" with its data", "an empty one"
	}
	text := strings.NewReplacer(
		"{Apply}", strings.ToUpper(a.apply[:1])+a.apply[1:], "{apply}", a.apply,
		"{noun}", c.noun(), "{loss}", loss, "{successor}", successor, "{why}", lead.why,
	).Replace(cmp.Or(verdicts[lead.kind].summary, outcomeSummaries[c.outcome]))
	if lead.kind == deletedInAzure && c.typ.MustRead() && c.typ.Recovery != "" {
		return c.typ.Recovery + " " + text
	}
	return text
}

// explainCauses says what leads to the outcome, and what else an update does. A
// prediction shows its attributes from three sides, which says where a change was made.
func (a *assessment) explainCauses(f *Finding, c *change) {
	for _, d := range c.deciding() {
		if a.terraform.SavedPlan {
			f.note("Cause: %s.", d.explanation(a.family.destroyedParent(c)))
		}
		if c.outcome == Update {
			f.note("%s", d.rule.Effect)
		}
	}
	for _, cause := range c.causes {
		f.note("%s", cause.note)
	}
}

func (d *diff) explanation(parent *change) string {
	switch {
	case d.kind == dependency && parent != nil:
		return "it belongs to " + parent.label() + ", which this plan destroys"
	case d.kind == dependency:
		return d.Attribute + " comes from something that is not known until the apply"
	case d.both:
		return d.Attribute + " was changed outside Terraform, and the configuration asks for yet another value"
	case d.kind == drifted:
		return d.Attribute + " was changed outside Terraform, and the configuration still has the old value"
	}
	return "an edit to " + d.Attribute + " in the code, unless an earlier refresh recorded an outside change in state"
}

// weigh gives a finding the severity and the remedy of its worst cause.
func (a *assessment) weigh(f *Finding, c *change, cause cause) {
	v := verdicts[cause.kind]
	switch {
	case v.severity == intended:
		v.severity = a.intended
	case cause.dangerous:
		v.severity = Critical
	}
	if v.severity == Critical && !cause.certain() {
		v.severity = Warning
	}
	if v.severity.Rank() > f.Severity.Rank() {
		f.Severity, f.remedy.Kind, f.remedy.ID, f.remedy.Variables = v.severity, remedyFor(c, cause), cause.id, cause.contradicted
	}
	if len(cause.contradicted) > 0 {
		f.note("The default of %s would spare it, but state has contradicted that default, so a pipeline may pass another value.", joined(cause.contradicted))
	}
	if len(cause.defaults) > 0 {
		flags := "--var-file or --var"
		if slices.ContainsFunc(cause.defaults, func(name string) bool { return !strings.HasPrefix(name, "var.") }) {
			flags = "--env, or say with --trust-defaults that none does"
		}
		f.note("This rests on the default of %s, which a pipeline may override. Pass its real value with %s.", joined(cause.defaults), flags)
	}
	if cause.remembered {
		f.Unconfirmed = true
		f.note("Unconfirmed: state no longer shows the value that Terraform wanted, but a refresh does not change the " +
			"configuration. This stays open until the configuration is seen to agree, Azure goes back, or someone resolves it.")
	}
}

// addOtherRemedies covers the other causes of a replace, each of which would do it alone.
func addOtherRemedies(f *Finding, c *change) {
	kinds, own := []remedy.Kind{f.remedy.Kind, remedy.KeepDependency}, *f.remedy
	for _, cause := range c.causes {
		if own.Kind = remedyFor(c, cause); c.outcome == Replace && !slices.Contains(kinds, own.Kind) {
			kinds, f.remedy.Also = append(kinds, own.Kind), append(f.remedy.Also, own)
		}
	}
}

func remedyFor(c *change, cause cause) remedy.Kind {
	switch kind := verdicts[cause.kind].remedy; {
	case kind != remedy.Reconcile:
		return kind
	case len(cause.contradicted) > 0:
		return remedy.CheckPipeline
	case c.outcome == Unknown:
		return remedy.Inspect
	case c.outcome == Replace && slices.ContainsFunc(c.deciding(), func(d diff) bool { return d.identity || d.NotRead && d.edit.Trigger == "" }):
		return remedy.KeepName
	}
	return remedy.Reconcile
}

// assessDuplicate catches the delete of an object that another address still
// manages, as after an import that was meant as a move.
func (a *assessment) assessDuplicate(f *Finding, c *change) bool {
	keeper := a.family.keeper(c)
	if c.outcome != Delete || keeper == nil {
		return false
	}
	f.Severity, f.remedy.Kind = Critical, remedy.ForgetDuplicate
	if c.deposed != "" {
		f.remedy.Kind = remedy.ReimportDeposed
	}
	f.note("%s manages the same %s, and loses it too.", keeper.address, c.noun())
	return true
}

// assessMove is for an object that is destroyed only because its address has changed.
func assessMove(f *Finding, c *change, move moves.Move) {
	if move.Kind == moves.None {
		return
	}
	if c.causes[0].certain() {
		f.Severity = Critical // Nobody means this.
	}
	f.Class, f.remedy.Move = ClassRenamed, move
	if move.Kind == moves.Shifted {
		item, fate := c.name, "is still wanted, but now at "+move.To
		if item == "" || c.hidesName {
			item = "This item"
		}
		if move.To == "" {
			fate = "is the one that was really removed"
		}
		f.Class, f.remedy.Kind = ClassIndexShift, remedy.UndoShift
		f.note("Cause: the list behind %s has shifted. %s %s.", move.List, item, fate)
		return
	}
	f.note("What looks like the same %s is declared at %s, and no moved block links the two.", c.noun(), move.To)
	if move.Block != "" {
		f.remedy.Kind = remedy.AddMovedBlock
	}
	if move.Kind == moves.Rekeyed {
		f.Class = ClassIndexShift
		f.note("The block has gone from count to other keys, and the state has not followed.")
	}
}

// assessAfterMove adds the remedies for what would replace an object at its new address.
func (a *assessment) assessAfterMove(f *Finding, after *change) {
	if after == nil {
		return
	}
	f.note("A moved block alone does not save it: at its new address it would still be replaced.")
	for _, r := range a.finding(after).remedy.Split() {
		if r.Untargetable = true; r.Kind != remedy.KeepDependency {
			f.remedy.Also = append(f.remedy.Also, r)
		}
	}
}

// assessLifecycle lets the provider and the lifecycle block stop a change.
func assessLifecycle(f *Finding, c *change) {
	switch {
	case c.refusal != "" && (c.outcome == Replace || c.outcome == Create):
		if c.outcome == Replace {
			f.Severity, f.Summary = Warning, "The next plan fails while planning to destroy and recreate this "+c.noun()+"."
		}
		f.Outcome, f.Children = PlanError, []Child{}
		f.note("The plan fails before anything is applied. %s", c.refusal)
	case c.destroys() && c.preventDestroy != nil:
		when := "The next plan"
		if c.outlook != "" {
			when = "A conversion is under way. Once it ends, the plan"
		}
		f.Outcome, f.Severity = Blocked, Warning
		f.Summary = when + " fails: it would destroy this " + c.noun() + ", and prevent_destroy stops it. " +
			"Nothing in this state can be applied until that is fixed."
		f.note("Leave prevent_destroy in place (%s): it is all that keeps the data.", c.preventDestroy)
	case c.guarded:
		f.Severity = Warning
		f.Summary = "The next apply tries to destroy this resource group, and fails after ten minutes: the provider's " +
			"prevent_deletion_if_contains_resources stops it while the group holds anything."
		var contents []string
		for _, child := range f.Children {
			contents = append(contents, child.Address)
		}
		f.Children = []Child{}
		f.note("Leave that setting as it is: it is all that keeps %s.", remedy.SomeOf(contents))
	case c.routine && f.Severity == Critical:
		f.Severity = Warning
	case c.outcome == Replace && c.nameTaken:
		f.note("With create_before_destroy and an unchanged name, the apply fails because the name is taken, " +
			"before it deletes anything. Without that setting the data is lost.")
	}
}

func (a *assessment) addChildren(f *Finding, c *change) {
	f.Children = a.family.childrenOf(c)
	// Forgetting a parent must not leave behind the children that are no longer declared either.
	for _, child := range f.Children {
		if own := a.byLabel()[child.Address]; (own == nil || own.undetermined) && !c.isGroup() {
			f.remedy.Children = append(f.remedy.Children, child.Address)
		} else if own != nil && own.causedBy(removed, deleteUnstated) {
			f.remedy.Children = append(f.remedy.Children, own.stateAddress)
		}
	}
}

func (a *assessment) byLabel() map[string]*change {
	if a.labels == nil {
		a.labels = map[string]*change{}
		for _, c := range a.changes {
			a.labels[c.label()] = c
		}
	}
	return a.labels
}

func (f *Finding) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" && !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}
