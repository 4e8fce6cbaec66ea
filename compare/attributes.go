package compare

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/remedy"
)

// attribute is one attribute of one resource, from every side.
type attribute struct {
	*catalog.Attribute
	live, state string
	// wanted is what Terraform would plan for, were the attribute not ignored.
	wanted  string
	basis   Basis
	setting Setting
	// omitted means that the configuration is known not to set the attribute.
	omitted bool
	ignored bool
	// remembered means that wanted comes from an earlier pass, not from state.
	remembered bool
	// contradicted names the root variables whose default was set aside for state.
	contradicted []string
	sensitive    bool
	// notRead means that live only repeats state.
	notRead bool
	// upstream is set if the value is unknown until apply, and doubt if it may be.
	upstream *upstream
	doubt    answer
	// decided outranks the attribute's rules, and needsNoRefs means that no value of it ends
	// the replace. Both are for an azapi_resource.
	decided     *catalog.Rule
	needsNoRefs bool
	// literal is the live value in a body as HCL. It has none inItems of a list.
	literal string
	inItems bool
}

// attributes works out the value that Terraform wants of each attribute, so that the
// rules need not know where it came from.
func (r *resourceInstance) attributes(properties Values) iter.Seq[attribute] {
	return func(yield func(attribute) bool) {
		var changedBlocks []string
		for i := range r.typ.Attributes {
			a := attribute{Attribute: &r.typ.Attributes[i]}
			a.state = a.Stored(r.state.Values)
			r.findLive(&a, properties)
			r.findWanted(&a)
			r.respell(&a)
			switch {
			case a.notRead && slices.Contains(changedBlocks, catalog.Block(a.Name)):
				a.live, a.state = a.wanted, a.wanted // Its block has come or gone in Azure, and that decides.
			case strings.HasSuffix(a.Name, ".#") && a.live != a.state:
				changedBlocks = append(changedBlocks, a.Name)
			}
			if a.sensitive, a.ignored = a.Sensitive || a.setting.Sensitive || r.state.hides(a.Name), r.ignores(&a); !yield(a) {
				return
			}
		}
	}
}

// plannedAttributes adds what earlier passes, the graph and the body of an azapi_resource say.
// The type's own attributes come first.
func (r *resourceInstance) plannedAttributes(properties Values) iter.Seq[attribute] {
	recalled := func(yield func(attribute) bool) {
		for a := range r.attributes(properties) {
			r.markUnknown(&a)
			if r.recall(&a); !yield(a) {
				return
			}
		}
	}
	if r.isAzapi() {
		return slices.Values(r.planAzapi(r.all(recalled), properties))
	}
	return recalled
}

// all collects attributes, which are too large to be copied each time that a slice grows.
func (r *resourceInstance) all(attributes iter.Seq[attribute]) []attribute {
	return slices.AppendSeq(make([]attribute, 0, len(r.typ.Attributes)), attributes)
}

func (r *resourceInstance) findLive(a *attribute, properties Values) {
	if a.notRead = r.unread || !a.InAzure(); a.notRead {
		a.live = a.state
		return
	}
	if a.live = a.Live(properties); a.Opaque && a.live == noTags {
		a.live = ""
	}
	if a.Sticky && a.live == "" {
		a.live, a.notRead = a.state, a.Measured
	}
	if (r.imported || r.state.adopted) && (a.state == "" || !a.Identity) {
		a.state = a.live
	}
}

var noTags = Fingerprint([]byte("{}"))

// respell gives the live value the letter case that the provider would see. Azure's own varies.
func (r *resourceInstance) respell(a *attribute) {
	switch counts := a.CaseCounts || a.Measured; {
	case !counts || a.notRead || a.Verbatim:
	case same(a.live, a.state):
		if a.wanted == a.live && a.omitted {
			a.wanted = a.state
		}
		a.live = a.state
	case same(a.live, a.wanted):
		a.live = a.wanted
	}
}

// markUnknown notes whether the plan will not know an attribute's value.
func (r *resourceInstance) markUnknown(a *attribute) {
	if a.ignored {
		return
	}
	if a.doubt = r.waitsFor(&a.setting, r.label()); a.doubt.upstream != nil {
		a.upstream, a.wanted, a.basis, a.omitted = a.doubt.upstream, unknownValue, BasisConfig, false
	}
}

func (i *Instance) hides(path string) bool { return slices.Contains(i.Sensitive, topLevel(path)) }

func find(attributes []attribute, d catalog.Diff) *attribute {
	return &attributes[slices.IndexFunc(attributes, func(a attribute) bool { return a.Attribute == d.Attribute })]
}

// isConfigured reports whether the instance's block was read. Only a generator's may be empty.
func (r *resourceInstance) isConfigured() bool {
	return len(r.declaration.Settings) > 0 || r.declaration.Presence == Declared && !r.typ.Data
}

// partlyIgnored says why a map may differ although ignore_changes names some of its keys, or returns "".
func (r *resourceInstance) partlyIgnored(a *attribute) string {
	if !a.ignored || !a.Opaque || !a.differs() || r.declaration.Lifecycle.ignores(a.Name) {
		return ""
	}
	return "ignore_changes covers only part of " + r.address + "." + a.Name
}

func (r *resourceInstance) findWanted(a *attribute) {
	setting, set := a.settingIn(r.declaration.Settings)
	a.setting, a.basis, set = setting, BasisConfig, set && !setting.Null
	switch {
	case r.awaitsRefresh(a, set):
		if a.wanted, a.omitted = a.live, !set; set && !a.Identity {
			a.basis, a.setting = BasisState, Setting{Reason: "state has no " + topLevel(a.Name) + " to compare the configuration with", Trail: setting.Trail}
		}
	case set:
		a.wantWritten()
	case !r.isConfigured():
		a.wantState(r.declaration.Reason)
	default:
		r.wantOmitted(a)
	}
}

// awaitsRefresh reports that the next refresh fills the attribute in, with a value that only Azure has.
func (r *resourceInstance) awaitsRefresh(a *attribute, set bool) bool {
	_, inState := r.state.Values[a.Name]
	return a.notRead && (a.Measured || r.unread) && (!inState || a.Measured && !set && a.state == "") && r.isConfigured()
}

func (a *attribute) wantWritten() {
	switch written := a.setting.Value; {
	case !a.setting.Known:
		a.wantState(a.setting.Reason)
	case a.Rewritten && written != "" && a.state != "" && written != a.state:
		a.wantState("the provider stores " + a.Name + " in another form, so an edit cannot be seen")
	case written == "" && a.Omitted == catalog.Computed:
		a.wanted, a.omitted = a.live, true
	default:
		a.wanted = a.Spell(written)
	}
}

func (r *resourceInstance) wantOmitted(a *attribute) {
	if a.Omitted == catalog.Required && !a.Identity {
		a.wantState(a.Name + " is not set")
		return
	}
	switch a.omitted = true; {
	case a.Omitted == catalog.Required, a.Omitted == catalog.Computed, a.InComputedBlock && !r.hasBlockAround(a):
		a.wanted = a.live
	case !a.Measured || catalog.Block(a.Name) == "":
		a.wanted = a.Spell(a.Default)
	case r.hasBlockAround(a):
		a.wanted = a.Default
	}
}

// wantState lets state stand in for a value that the configuration does not give.
func (a *attribute) wantState(reason string) {
	a.wanted, a.basis, a.setting.Reason = a.state, BasisState, reason
	// State holds a number that nobody set as zero.
	if a.Omitted == catalog.Computed && oneOf(a.state, "", "0") || a.Identity && a.state == "" {
		a.wanted = a.live
	}
}

func (r *resourceInstance) hasBlockAround(a *attribute) bool {
	count, set := r.declaration.Settings[catalog.Block(a.Name)]
	return set && !count.Null
}

// settingIn returns what the configuration says of an attribute. One that is made of
// parts is known only if they all are.
func (a *attribute) settingIn(settings map[string]Setting) (whole Setting, set bool) {
	if a.Join == nil {
		whole, set = settings[a.Name]
		return whole, set
	}
	values := Values{}
	for _, path := range a.Parts {
		part, found := settings[path]
		switch {
		case !found:
			continue
		case !part.Known:
			return part, true
		case !set:
			whole.Trail = part.Trail
		}
		values[path], set = part.Value, true
		whole.Borrowed, whole.References = whole.Borrowed || part.Borrowed, slices.Concat(whole.References, part.References)
		whole.Withheld = whole.Withheld || part.Withheld
		whole.Sensitive, whole.Defaults = whole.Sensitive || part.Sensitive, slices.Concat(whole.Defaults, part.Defaults)
	}
	if set {
		whole.Known, whole.Value = true, a.Join(values)
	}
	return whole, set
}

func (r *resourceInstance) ignores(a *attribute) bool {
	lifecycle := &r.declaration.Lifecycle
	if a.MarksBlock && (a.live == "" || a.wanted == "") {
		// A path into a block has no effect unless both sides have the block.
		return lifecycle.ignores(topLevel(a.Name))
	}
	if a.Opaque && slices.ContainsFunc(lifecycle.Ignore, func(entry string) bool { return catalog.Within(entry, a.Name) }) {
		return true // A fingerprint does not show which key differs.
	}
	return lifecycle.ignores(a.Name) || slices.ContainsFunc(a.Parts, func(part string) bool {
		return r.state.Values[part] != "" && lifecycle.ignores(part)
	})
}

func (l *Lifecycle) ignores(path string) bool {
	return l.IgnoreAll || slices.ContainsFunc(l.Ignore, func(entry string) bool { return catalog.Within(path, entry) })
}

func (a *attribute) differs() bool {
	if a.decided != nil {
		return a.decided.Outcome != catalog.None
	}
	return a.upstream != nil || a.Differs(a.live, a.wanted)
}

// stale reports that only the state lags: the configuration names the live value.
func (a *attribute) stale() bool {
	return a.basis == BasisConfig && !a.omitted && !a.Identity && !a.differs() && a.state != "" && !same(a.state, a.live)
}

// position returns where the value is written, or where evaluation stopped.
func (a *attribute) position() Position {
	if a.upstream != nil && len(a.setting.Trail) > 0 {
		return a.setting.Trail[0].Position
	}
	return a.setting.origin()
}

func (s *Setting) origin() Position {
	if len(s.Trail) == 0 {
		return Position{}
	}
	return s.Trail[len(s.Trail)-1].Position
}

// withholdsWanted reports that the wanted value came from elsewhere, and may be a secret.
func (a *attribute) withholdsWanted() bool {
	return (a.setting.Borrowed || a.setting.Withheld) && a.basis == BasisConfig && a.upstream == nil &&
		!same(a.wanted, a.state) && !same(a.wanted, a.live) && !slices.Contains(a.Known, a.wanted)
}

// shown returns a value as a finding may have it.
func (a *attribute) shown(value string) string {
	if value != unknownValue && (a.Opaque && value != "" || catalog.IsConcealed(value)) {
		return unwatchedValue
	}
	return value
}

func (a *attribute) change(outcome Outcome) Change {
	change := Change{
		Attribute: a.Name, State: a.shown(a.state), Live: a.shown(a.live), Basis: a.basis, Outcome: outcome,
		Ignored: a.ignored, NotRead: a.notRead, Position: a.position(),
	}
	switch {
	case a.basis == BasisState:
		change.Reason = a.setting.Reason
	case a.sensitive && a.upstream == nil:
		change.Config = hiddenValue
	case a.withholdsWanted():
		change.Config = unwatchedValue
	default:
		change.Config = a.shown(a.wanted)
	}
	if a.remembered && !a.sensitive {
		change.Expected = a.wanted
	}
	if a.sensitive {
		change.State = hiddenValue
		if same(a.live, a.wanted) || same(a.live, a.state) {
			change.Live = hiddenValue
		}
	}
	return change
}

func (r *resourceInstance) diffOf(attributes []attribute, planned catalog.Diff) diff {
	a := find(attributes, planned)
	d := diff{Change: a.change(Outcome(planned.Rule.Outcome)), rule: planned.Rule, class: Class(planned.Class()), identity: a.Identity, kind: edited}
	switch {
	case a.upstream != nil:
		d.kind, d.upstream = dependency, a.upstream
	case !same(a.state, a.live) || a.Verbatim && a.state != a.live:
		d.kind = drifted
	}
	d.edit = remedy.Edit{
		Attribute: a.Name, Live: d.Live, List: a.List, Position: cmp.Or(d.Position, r.position).String(),
		Withheld: a.sensitive && d.Live == hiddenValue || d.Live == unwatchedValue, FromAzure: !a.notRead,
		OnlyIgnorable: a.OnlyIgnorable(a.live),
		Agrees:        a.upstream != nil || !a.sensitive && d.Basis == BasisConfig && a.wanted == a.live, Stale: d.kind == drifted, Ignored: a.ignored,
		Ahead:     d.kind == edited && d.Basis == BasisConfig && d.Outcome == Replace && !a.ignored && !a.notRead && !r.imported,
		FromState: d.Basis == BasisState, Unread: r.source.Config == nil,
	}
	if d.edit.InItems = a.inItems; !d.edit.Withheld && a.literal != "" {
		d.edit.Literal, d.edit.Agrees = a.literal, false
	}
	if a.needsNoRefs {
		d.edit.Trigger, d.edit.Agrees, d.edit.Ahead, d.edit.Stale = catalog.AzapiTriggerRefs, true, false, false
	}
	if d.Position.File == "" && !a.omitted {
		d.edit.Position = ""
	}
	if trail := a.setting.Trail; len(trail) > 1 && a.setting.Known {
		d.edit.Through = trail[len(trail)-1].Name
	}
	return d
}
