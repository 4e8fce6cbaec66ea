package compare

import (
	"cmp"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

// Refs lists the resources of a state that must be read from Azure.
func Refs(state []Instance) []Ref {
	var refs []Ref
	ids := armIDs{state: state}
	for i := range state {
		if t := state[i].catalogType(); t.Watched() {
			if ref, known := ids.ref(&state[i], t.ReadAs()); known {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// MoreRefs lists what to read from Azure once the configuration is known: what import
// blocks adopt, subnets that something depends on, resources of which any update bears on another,
// and the bodies that replace_triggers_refs reads. The answers go in [Source.More]. One that is
// refused leaves a doubt, and no error. If some are [Live.Listed], ask once more: a list may not do.
func MoreRefs(source *Source) (refs []Ref) {
	config, ids := cmp.Or(source.Config, &Config{}), armIDs{state: source.State}
	add := func(instance, planned *Instance, d *Declaration) {
		t := instance.catalogType()
		if t == nil || t.APIVersion == "" || instance.ID == "" {
			return
		}
		ref, needed := ids.ref(instance, cmp.Or(t.Base, t).Whole())
		if ref.ByID = t.Terraform != catalog.ResourceGroup; needed && planned.Type == catalog.Azapi {
			ref, needed = bodyRef(source, planned, d, ref)
		}
		if needed {
			refs = append(refs, ref)
		}
	}
	for i := range source.State {
		instance := &source.State[i]
		if d := config.Declarations[instance.Address]; d.Whole || d.Type == catalog.Subnet || instance.Type == catalog.Azapi || d.Type == catalog.Azapi {
			add(instance, asMoved(instance, config, &ids), new(d))
		}
	}
	for _, d := range config.New {
		if d.Import != nil {
			add(d.imported(), d.imported(), new(d))
		}
	}
	return refs
}

// NewRefs lists where the instances that are configured but not in state would
// be in Azure, by address. The subscriptions are those to look in.
func NewRefs(config *Config, subscriptions []string) map[string][]Ref {
	refs := map[string][]Ref{}
	for _, d := range config.New {
		t := catalog.Of(d.Type, "")
		if !t.Watched() {
			continue
		}
		refs[d.Address] = nil
		name, group := d.Settings[catalog.Name], d.Settings[catalog.GroupName]
		if !name.Known || !group.Known || name.Sensitive || group.Sensitive || strings.Count(t.ARM, "/") > 1 {
			continue
		}
		for _, subscription := range subscriptions {
			id := armid.New(subscription, group.Value, t.ARM, name.Value)
			refs[d.Address] = append(refs[d.Address], Ref{ID: string(id), Type: publicType(t)})
		}
	}
	return refs
}

// armIDs finds where ARM has the objects of one state.
type armIDs struct {
	state []Instance
	// byName is built for the first child that knows its parent only by name.
	byName map[parentRef]string
}

func (x *armIDs) ref(instance *Instance, readAs *catalog.Type) (ref Ref, known bool) {
	t := instance.catalogType()
	ref = Ref{ID: instance.ID, Type: publicType(readAs)}
	id := t.ARMID(instance.ID, instance.Values, func(name string) string { return x.named(t.Parent, name) })
	if id != instance.ID {
		ref.ARMID = id
	}
	return ref, id != "" || instance.ID == ""
}

// named returns the id of the resource of a type that has a name, or "".
func (x *armIDs) named(t *catalog.Type, name string) string {
	if x.byName == nil {
		x.byName = map[parentRef]string{}
		for i := range x.state {
			if other := &x.state[i]; other.Deposed == "" {
				x.byName[parentRef{terraformType: commonType(other.Type, other.catalogType()), name: Key(armid.ID(other.ID).Name())}] = other.ID
			}
		}
	}
	return x.byName[parentRef{terraformType: t.Terraform, name: Key(name)}]
}
