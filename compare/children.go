package compare

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

// parentRef is how a child names its parent: by its id, or by its type and name.
type parentRef struct{ id, terraformType, name string }

// refs returns both ways of naming a resource that holds data.
func (c *change) refs() []parentRef {
	if c.id == "" || !c.holdsData && (c.typ == nil || !c.typ.Data) {
		return nil
	}
	return []parentRef{{id: Key(c.id)}, {terraformType: commonType(c.terraformType, c.typ), name: Key(c.name)}}
}

// parents returns the resources with which an object is lost, nearest first.
func (i *Instance) parents() (refs []parentRef) {
	t := i.catalogType()
	if i.Type == catalog.Azapi && strings.HasPrefix(Key(i.armType()), "microsoft.authorization/") ||
		i.Type != catalog.Azapi && (t == nil || !t.Data && t.Parent == nil) {
		return nil
	}
	inner := armid.ID(Key(i.ID))
	if t != nil && t.Parent != nil {
		switch id, name := t.ParentOf(i.ID, i.Values); {
		case id != "" && !inner.Within(id):
			refs, inner = append(refs, parentRef{id: id.Key()}), armid.ID(id.Key())
		case name != "":
			refs = append(refs, parentRef{terraformType: t.Parent.Terraform, name: Key(name)})
		}
	}
	for parent := range inner.Ancestors() {
		refs = append(refs, parentRef{id: string(parent)})
	}
	return refs
}

// family relates the objects of one state to those that are lost.
type family struct {
	children map[*change][]Child
	// parents is indexed by the child's address, and has the nearest first.
	parents map[string][]*change
	keepers map[objectKey]*change
}

// objectKey identifies an object in Azure. The type is part of it, since some
// resources borrow the id of the one that they configure.
type objectKey struct{ resourceType, id string }

func (c *change) objectKey() objectKey {
	return objectKey{commonType(c.terraformType, c.typ), Key(c.id)}
}

func newFamily(set changeSet) *family {
	f := &family{children: map[*change][]Child{}, parents: map[string][]*change{}, keepers: map[objectKey]*change{}}
	lost, deletes := map[parentRef][]*change{}, false
	for _, c := range set.changes {
		if c.destroys() || c.causedBy(deletedInAzure, movedInAzure) {
			for _, ref := range c.refs() {
				lost[ref] = append(lost[ref], c)
			}
		}
		deletes = deletes || c.outcome == Delete
	}
	for i := 0; i < len(set.state) && len(lost) > 0; i++ {
		instance := &set.state[i]
		address := set.addressOf(instance)
		for _, ref := range instance.parents() {
			for _, parent := range lost[ref] {
				t := instance.catalogType()
				child := Child{Address: address, DataPlane: t != nil && t.DataPlane || catalog.IsURL(instance.ID)}
				f.children[parent], f.parents[address] = append(f.children[parent], child), append(f.parents[address], parent)
			}
		}
	}
	for _, c := range set.changes {
		if deletes && c.stays && c.id != "" && !c.hidesID {
			f.keepers[c.objectKey()] = c
		}
	}
	return f
}

// childrenOf returns the objects in the state that go with a resource, whether or
// not the plan shows them: one that refers to it by name is lost silently.
func (f *family) childrenOf(c *change) []Child {
	children := append([]Child{}, f.children[c]...)
	slices.SortFunc(children, func(a, b Child) int { return strings.Compare(a.Address, b.Address) })
	return slices.Compact(children)
}

// destroyedParents returns the changes that destroy what an object lies in, nearest first.
func (f *family) destroyedParents(c *change) []*change {
	return filter(f.parents[c.label()], func(parent *change) bool { return parent.destroys() })
}

// destroyedParent returns the nearest of those, or nil.
func (f *family) destroyedParent(c *change) *change {
	if parents := f.destroyedParents(c); len(parents) > 0 {
		return parents[0]
	}
	return nil
}

// keeper returns the change that keeps the same object under management, or nil.
func (f *family) keeper(c *change) *change { return f.keepers[c.objectKey()] }

// findLockCarriers names, for each child, the parent that would carry its lock.
func (p *predictor) findLockCarriers() {
	for _, r := range p.instances {
		if r.noLock = r.isGroup() || r.id == ""; r.typ == nil || r.typ.Parent == nil {
			continue
		}
		id, name := r.typ.ParentOf(r.id, r.state.Values)
		if r.lockID = string(id); name != "" {
			r.lockID = p.ids.named(r.typ.Parent, name)
		}
		if r.live.Status == Gone && r.probablyMoved() {
			id, _ = r.typ.ParentOf(r.live.MovedTo, nil)
			r.lockID = string(id)
		}
		r.noLock, r.resource.LockID = r.lockID == "", r.lockID
	}
}
