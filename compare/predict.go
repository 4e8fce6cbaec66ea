package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/remedy"
)

// predictor works out the plan that Terraform would make for one source.
type predictor struct {
	source   *Source
	provider catalog.Provider
	fit
	unconfirmed []string
	// refreshable means that Azure differs from state, or from the last pass, somewhere in the source.
	refreshable bool
	// config is nil if there is none, or if it belongs to another state.
	config    *Config
	terraform remedy.Terraform
	instances []*resourceInstance
	ids       armIDs
	profiles  map[profileKey]Values
	// needGet is as [Result.NeedsGet].
	needGet map[string]bool
	// graph is built when first needed.
	graph *graph
	// triggers is built when first needed, and goes by where a value is written.
	triggers map[Position][]trigger
}

// resourceInstance is one that holds data, or that such a one depends on, while its
// change is predicted.
type resourceInstance struct {
	*predictor
	change
	state       *Instance
	declaration Declaration
	live        Live
	// unread means that Azure has no say, so that state stands for what is live.
	unread, imported bool
	seen             Seen
	liveValues       Values

	resolved bool
	// listSuffices means that it is known to need no field that its list lacks.
	listSuffices bool
	// planned is the plan for the judged attributes alone, as they are today.
	planned catalog.Plan
	whole   *wholePlan
	// azapi and bodyPlan are an azapi_resource's documents, and today's plan for them.
	azapi    *azapi.Resource
	bodyPlan *azapi.Plan
	// expected, overridden, trusted and agreed are what the next pass should remember.
	expected, overridden, trusted Values
	agreed                        []string

	resource Resource
	finding  *Finding
}

func newPredictor(source *Source) *predictor {
	p := &predictor{source: source, fit: fitOf(source), ids: armIDs{state: source.State}, profiles: map[profileKey]Values{}, needGet: map[string]bool{}}
	p.provider.Pin(source.ProviderVersion, "provider_version")
	if source.Config != nil {
		p.provider.Pin(source.Config.LockedVersion, ".terraform.lock.hcl")
		p.provider.Constrain(source.Config.Constraints)
	}
	for i := range source.State {
		if instance := &source.State[i]; instance.catalogType().Watched() {
			p.provider.Wrote(instance.catalogType(), instance.SchemaVersion, instance.Values)
		}
	}
	if p.mismatch == "" {
		p.config = source.Config
	}
	return p
}

// predict returns a change for each of p.instances.
func (p *predictor) predict() changeSet {
	set := changeSet{state: slices.Clip(p.source.State), config: p.config, renamed: p.renamed}
	for i := range p.source.State {
		instance := asMoved(&p.source.State[i], p.config, &p.ids)
		t, declaration := instance.catalogType(), p.declarationOf(instance)
		if (isCounted(t) || declaration.Type != "") && (!instance.vanished || declaration.Presence == Declared) {
			p.instances = append(p.instances, p.newInstance(instance, declaration))
		}
	}
	for i := 0; p.config != nil && i < len(p.config.New); i++ {
		if d := p.config.New[i]; d.Import != nil {
			r := p.newImport(d)
			p.instances, set.state = append(p.instances, r), append(set.state, *r.state)
		}
	}
	for _, r := range p.instances {
		r.resolve()
		set.changes = append(set.changes, &r.change)
	}
	p.findLockCarriers()
	set.moves = p.findMoves()
	p.predictAfterMoves(set.moves)
	p.loseContents(set)
	return set
}

// isCounted reports whether a type holds data, and has rules or at least is read from Azure.
func isCounted(t *catalog.Type) bool { return (t.Judged() || t.Watched()) && t.Data }

// asMoved returns what a moved block makes of a null_resource or an azurerm resource, and
// any other instance as it is.
func asMoved(instance *Instance, config *Config, ids *armIDs) *Instance {
	if config == nil {
		return instance
	}
	target := config.Declarations[instance.Address].Type
	if target == catalog.Azapi && strings.HasPrefix(instance.Type, "azurerm_") {
		return movedToAzapi(instance, new(config.Declarations[instance.Address]), ids)
	}
	if instance.Type != "null_resource" || target != "terraform_data" {
		return instance
	}
	moved := *instance
	moved.Type, moved.Values = "terraform_data", Values{"input": "", "triggers_replace": instance.Values["triggers"]}
	return &moved
}

func (p *predictor) newInstance(instance *Instance, declaration Declaration) *resourceInstance {
	return p.newInstanceOf(instance, declaration, p.source.Live)
}

func (p *predictor) newInstanceOf(instance *Instance, declaration Declaration, answers map[string]Live) *resourceInstance {
	key, t := Key(instance.ID), instance.catalogType()
	r := &resourceInstance{
		predictor: p, state: instance, declaration: declaration, live: answers[key], unread: !t.Watched(), seen: p.source.Seen[key],
		change: change{
			address: declaration.Address, stateAddress: instance.Address, deposed: instance.Deposed,
			terraformType: instance.Type, typ: t, holdsData: isCounted(t), routine: t != nil && t.Uploaded,
			id: instance.ID, name: instance.Values[catalog.Name], hidesName: instance.hides(catalog.Name),
			position: declaration.Position, stays: instance.Deposed == "" && declaration.Presence.stays(),
			undetermined: declaration.Presence == Undetermined,
		},
	}
	r.resource = Resource{Source: p.source.Name, Address: r.label(), ID: instance.ID, Type: instance.Type, Outcome: None, Basis: BasisConfig}
	r.resource.PreventDestroy = declaration.preventDestroy(instance.Deposed != "")
	switch {
	case r.unread:
		r.live, r.seen, r.resource.NotConfirmed = Live{Status: Found}, Seen{}, "its type is not read from Azure"
		if t != nil && t.DataPlane {
			r.resource.NotConfirmed = "it is only in a data plane, which azdrift does not read"
		}
		if p.source.More[key].Status == Gone {
			r.live.Status = Gone
		}
	case r.live.Status == Unchecked && r.canDoWithoutAzure():
		r.resource.NotConfirmed, r.resource.Unreached, r.resource.Refused = cmp.Or(r.live.Problem, p.whyNotAsked(instance)), true, r.live.Refused
		r.live, r.seen, r.unread = Live{Status: Found}, Seen{}, true
	case instance.ID == "":
		r.live = Live{Problem: "the state holds no id for " + instance.Address}
	}
	if r.live.Status == Found && !r.unread && t.Narrow != nil {
		r.live.Properties = t.Narrow(r.live.Properties, instance.Values)
	}
	if r.resource.Checked = r.live.Status != Unchecked; r.live.Status == Found && !r.unread && t.Base == nil && t.ExistenceOnly() {
		r.resource.NotConfirmed, r.resource.ExistenceOnly = "only its existence is read from Azure, not its settings", true
	}
	if declaration.Presence == Undetermined {
		r.configUnknown(declaration.Reason, declaration.Position)
	}
	return r
}

// canDoWithoutAzure reports whether a resource that Azure did not tell of is judged from
// configuration and state. A top-level one is not if that is only for now: an outage is an error.
func (r *resourceInstance) canDoWithoutAzure() bool {
	_, malformed := armid.Parse(r.id)
	return !r.typ.MustRead() && (r.live.Refused || r.live.Problem == "" || malformed != nil || r.typ.Deferrable())
}

func (p *predictor) whyNotAsked(instance *Instance) string {
	if _, known := p.ids.ref(instance, instance.catalogType()); !known {
		return "its id is a URL, and state does not say where its " + instance.catalogType().Parent.Noun + " is"
	}
	return "Azure was not asked"
}

func (p *predictor) declarationOf(instance *Instance) Declaration {
	absent := Declaration{Address: instance.Address, Reason: "no configuration was read"}
	if p.mismatch != "" {
		absent.Reason = "the configuration does not match this state"
	}
	if p.config == nil {
		return absent
	}
	declaration, found := p.config.Declarations[instance.Address]
	if !found {
		return absent
	}
	if declaration.Type != "" && declaration.Type != instance.Type && declaration.Presence == Declared {
		// The two types spell their attributes differently.
		declaration.Presence, declaration.Settings = Undetermined, nil
		declaration.Reason = "a moved block turns it into " + declaration.Type
	}
	declaration.Address = cmp.Or(declaration.Address, instance.Address)
	return declaration
}

// configUnknown records the first reason why the prediction may not be Terraform's plan.
func (r *resourceInstance) configUnknown(reason string, position Position) {
	if r.resource.Basis != BasisState {
		r.resource.Basis, r.resource.Reason, r.resource.Position = BasisState, reason, position
	}
}

// resolve predicts the change, and first those that it depends on.
func (r *resourceInstance) resolve() {
	if r.resolved {
		return
	}
	if r.resolved = true; r.live.Status == Found && !r.unread {
		r.observe()
	}
	defer r.finish()
	switch {
	case r.live.Status == Unchecked:
		r.live.Problem = cmp.Or(r.live.Problem, "Azure was not asked")
		r.resource.Outcome, r.resource.Reason, r.resource.Position = Unknown, r.live.Problem, Position{}
	case r.live.Status == Gone && r.imported:
		r.effect = because(PlanError, importMissing, "Its import block names a resource that is not in Azure.")
	case r.live.Status == Gone && len(r.declaration.Defaults) > 0 && r.deposed == "":
		r.effect = r.deletedUnlessDefault()
	case r.live.Status == Gone && !r.stays:
		// Nothing is left to destroy, and nothing will be created.
	case r.live.Status == Gone:
		r.effect = r.deleted()
	case r.state.vanished && r.unread:
		// It may still be gone. The ledger keeps what an earlier pass found.
	case r.state.vanished:
		r.effect = effect{outcome: Create, causes: []cause{{kind: restoredInAzure, id: r.id}}}
	case r.declaration.Presence == Forgotten:
		r.effect = because(None, forgotten, "")
	case r.deposed != "":
		r.effect = because(Delete, deposed, "")
	case r.declaration.Presence == Removed:
		r.effect = r.removed()
	default:
		if r.typ == nil {
			r.effect = r.unknownType()
		} else {
			r.effect = r.drift()
			r.foreseeConversion()
		}
		r.guardEdits()
		r.followTriggers()
		if r.state.Tainted {
			r.taint()
		}
	}
}

// finish adds what bears on any change, whatever led to it.
func (r *resourceInstance) finish() {
	if len(r.causes) == 0 {
		return
	}
	if r.basis = cmp.Or(r.basis, BasisConfig); r.declaration.Presence == Undetermined {
		r.basis = BasisState
	}
	lifecycle := &r.declaration.Lifecycle
	if lifecycle.PreventDestroy && r.deposed == "" {
		r.preventDestroy = &lifecycle.Position
	}
	if u := r.causes[0].upstream; u != nil && u.root != nil && u.root.destroys() {
		r.preventDestroy = cmp.Or(r.preventDestroy, u.root.preventDestroy)
	}
	if r.imported && r.outcome == Replace {
		r.note("An import block adopts it, and the same plan replaces it.")
	}
	r.nameTaken = lifecycle.CreateBeforeDestroy && !r.plans(catalog.Name)
	if r.typ != nil && r.typ.Uncreatable != nil {
		configured := Values{}
		for path, setting := range r.declaration.Settings {
			configured[path] = setting.Value
		}
		// Only if every release in doubt refuses: otherwise the worse outcome stands.
		r.refusal = r.typ.Uncreatable(configured, r.provider.Releases(r.typ)[0])
	}
}

// unknownType is for a resource of another provider. Any edit may replace it.
func (r *resourceInstance) unknownType() effect {
	e := effect{outcome: Unknown}
	for _, name := range slices.Sorted(maps.Keys(r.declaration.Settings)) {
		setting := r.declaration.Settings[name]
		if r.declaration.Lifecycle.ignores(name) {
			continue
		}
		d := diff{kind: edited, edit: remedy.Edit{Attribute: name, Withheld: true}, Change: Change{Attribute: name, Outcome: Unknown, Position: setting.origin()}}
		switch a := r.waitsFor(&setting, r.label()); {
		case a.upstream != nil:
			e.diffs, e.causes = append(e.diffs, d), append(e.causes, cause{kind: dependency, upstream: a.then(d.unknownLink(r.label(), Update))})
		case slices.Contains(r.declaration.Edited, name):
			e.diffs, e.causes = slices.Insert(e.diffs, 0, d), slices.Insert(e.causes, 0, d.cause())
		case a.doubt != "":
			r.configUnknown(a.doubt, a.position)
		case !setting.Known:
			r.configUnknown(setting.Reason, setting.origin())
		}
	}
	if len(e.causes) == 0 {
		r.configUnknown("azdrift has no rules for "+r.terraformType+", which may be replaced with no edit to see", r.position)
		return effect{}
	}
	return e
}
