package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
)

// A resource that is created or replaced has no computed attributes until the apply,
// and nor has a data source that waits for one. This file follows that along references.

// upstream is the way from a change to something that depends on it.
type upstream struct {
	chain []Link
	// root is nil where a function such as timestamp() starts it.
	root *change
	// deferred means that it passes a data source that is read only during the apply.
	deferred bool
	// unsure means that the root changes, but it is not known whether it is replaced.
	unsure bool
	// others start at further roots, each of which would have the same effect alone.
	others []upstream
}

// maxLinks bounds a chain, whose middle is then left out, and the roots that are kept beside it.
const maxLinks = 12

func (u upstream) then(link Link) *upstream {
	if u.chain = slices.Clone(u.chain); len(u.chain) == maxLinks {
		u.chain = slices.Delete(u.chain, maxLinks/2, maxLinks/2+1)
	}
	u.chain = append(u.chain, link)
	return &u
}

// and adds the roots of another way to the same effect.
func (u upstream) and(other *upstream) *upstream {
	for _, way := range other.ways() {
		known := slices.ContainsFunc(u.ways(), func(w upstream) bool { return w.root == way.root })
		if !known && !way.unsure && len(u.others) < maxLinks {
			u.others = append(slices.Clip(u.others), upstream{root: way.root, deferred: way.deferred})
		}
	}
	return &u
}

func (u upstream) ways() []upstream { return append([]upstream{u}, u.others...) }

// answer says whether something changes: yes if it has an upstream, and otherwise no,
// unless there is a doubt.
type answer struct {
	*upstream
	doubt    string
	position Position
}

// or prefers what is sure to what is not, and that to a doubt.
func (a answer) or(b answer) answer {
	if b.upstream != nil && (a.upstream == nil || a.unsure && !b.unsure) || a.upstream == nil && a.doubt == "" {
		return b
	}
	if a.upstream != nil && b.upstream != nil && len(a.others) < maxLinks {
		a.upstream = a.and(b.upstream)
	}
	return a
}

// graph finds instances by address, and remembers what was asked of them.
type graph struct {
	resources   index[*resourceInstance]
	dataSources index[string]
	unknown     map[Reference]answer
	deferred    map[string]answer
}

func (p *predictor) lookUp() *graph {
	if p.graph != nil {
		return p.graph
	}
	p.graph = &graph{unknown: map[Reference]answer{}, deferred: map[string]answer{}}
	for _, r := range p.instances {
		if r.deposed == "" {
			p.graph.resources.add(r.address, r)
		}
	}
	for _, d := range p.config.New {
		if d.Import == nil {
			created := &resourceInstance{predictor: p, declaration: d, resolved: true, resource: Resource{Checked: true}}
			created.change = change{address: d.Address, terraformType: d.Type, position: d.Position, stays: true, effect: effect{outcome: Create}}
			p.graph.resources.add(d.Address, created)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(p.config.DataSources)) {
		p.graph.dataSources.add(address, address)
	}
	return p.graph
}

// waitsFor says whether a setting of the instance at an address is unknown until apply.
func (p *predictor) waitsFor(setting *Setting, address string) (a answer) {
	if !setting.Known && setting.Unknown == UnknownUntilApply {
		return answer{upstream: &upstream{chain: []Link{{Address: address, Text: setting.Reason, Position: setting.origin()}}}}
	}
	for _, reference := range setting.References {
		if reference.Computed {
			a = a.or(p.unknownUntilApply(reference))
		}
	}
	return a
}

func (p *predictor) unknownUntilApply(reference Reference) answer {
	g := p.lookUp()
	a, asked := g.unknown[reference]
	if asked {
		return a
	}
	resources, dataSources := g.resources.find(reference.Address), g.dataSources.find(reference.Address)
	for _, r := range resources {
		a = a.or(r.makesUnknown(reference.Attribute))
	}
	for _, address := range dataSources {
		a = a.or(p.deferral(address))
	}
	if len(resources)+len(dataSources) == 0 {
		a.doubt = "the plan for " + reference.Address + " is not known"
	}
	g.unknown[reference] = a
	return a
}

// makesUnknown says whether the plan for a resource leaves one of its attributes unknown.
func (r *resourceInstance) makesUnknown(attribute string) answer {
	r.resolve()
	switch outcome := r.outcomeToday(); {
	case !r.stays || !catalog.Computes(r.terraformType, attribute) && !r.declaration.Lifecycle.ignores(attribute):
		return answer{}
	case r.isAzapi() && r.azapiKeeps(attribute) && !r.declaration.Lifecycle.ignores(attribute):
		return answer{}
	case outcome == Replace || outcome == Create:
		return answer{upstream: r.asUpstream()}
	case outcome == Unknown && !r.resource.Converting:
		u := *r.asUpstream()
		u.unsure = true
		return answer{upstream: &u}
	case r.isAzapi() && oneOf(attribute, "", azapi.Output):
		return r.updates(azapi.Output).or(r.inDoubt())
	case r.isAzapi() && oneOf(attribute, "location", catalog.Tags) && r.bodyIsUnknown():
		return r.updates(azapi.Body)
	case r.typ != nil && r.typ.Follows[attribute] != "":
		return r.updates(r.typ.Follows[attribute])
	}
	return r.inDoubt()
}

// inDoubt passes on why the prediction for a resource may be wrong.
func (r *resourceInstance) inDoubt() answer {
	if !r.resource.Checked {
		return answer{doubt: "it depends on a resource that was not checked"}
	}
	return answer{doubt: r.resource.Reason, position: r.resource.Position}
}

// outcomeToday leaves aside what the end of a conversion will bring.
func (r *resourceInstance) outcomeToday() Outcome {
	if r.resource.Converting && !r.causedBy(tainted, triggered, replaceUnstated) {
		return Outcome(r.planned.Rule().Outcome)
	}
	return r.outcome
}

// deferral says whether a data source is read only during the apply.
func (p *predictor) deferral(address string) answer {
	g, source := p.lookUp(), p.config.DataSources[address]
	a, asked := g.deferred[address]
	if asked {
		return a
	}
	g.deferred[address] = answer{} // Terraform refuses a cycle.
	a = p.waitsFor(&source.Arguments, address)
	for _, dependency := range source.DependsOn {
		for _, r := range g.resources.find(dependency.Address) {
			a = a.or(r.hasChange())
		}
	}
	if a.upstream != nil {
		a.upstream = a.then(Link{Address: address, Text: "is read only during the apply", Position: source.Position})
		a.deferred, a.others = true, slices.Clone(a.others)
		for i := range a.others {
			a.others[i].deferred = true
		}
	}
	g.deferred[address] = a
	return a
}

// hasChange says whether the plan does anything at all to a resource.
func (r *resourceInstance) hasChange() answer {
	r.resolve()
	switch outcome := r.outcomeToday(); {
	case outcome == Replace || outcome == Create || outcome == Delete:
		return answer{upstream: r.asUpstream()}
	case !r.stays:
		return answer{}
	}
	return r.updates("")
}

// asUpstream starts a chain at a resource's change, or continues the one that led to it.
func (r *resourceInstance) asUpstream() *upstream {
	link := Link{Address: r.label(), Text: "is created", Position: r.position}
	if len(r.causes) > 0 {
		if lead := r.causes[0]; lead.upstream != nil {
			return lead.upstream
		} else if link.Text = verdicts[lead.kind].link; link.Text == "" {
			link = r.diffs[0].link(r.label())
		}
	}
	return &upstream{chain: []Link{link}, root: &r.change}
}

// link says how an attribute changes, with its values where they may be printed.
func (d *diff) link(address string) Link {
	text := d.Attribute + " changes"
	if !d.Withheld() && !d.edit.Withheld {
		text = d.Attribute + " " + cmp.Or(d.Live, "unset") + " → " + cmp.Or(d.Wanted(), "unset")
	}
	if d.kind == drifted {
		text += ", undoing a change in Azure"
	}
	return Link{Address: address, Text: text, Position: d.Position}
}
