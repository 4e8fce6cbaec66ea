package compare

import (
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
)

// loseContents gives a change to what the plan leaves alone inside a group, server or
// account that it destroys: Azure deletes that too.
func (p *predictor) loseContents(set changeSet) {
	if !slices.ContainsFunc(set.changes, func(c *change) bool { return c.destroys() }) {
		return
	}
	family, byChange := newFamily(set), map[*change]*resourceInstance{}
	for _, r := range p.instances {
		if r.destroys() {
			byChange[&r.change] = r
		}
	}
	occupied := map[*resourceInstance]bool{}
	for _, r := range p.instances {
		if !r.holdsData || r.live.Status == Gone || r.outcome == PlanError {
			continue
		}
		leftAlone := !r.destroys()
		for _, c := range family.destroyedParents(&r.change) {
			parent := byChange[c]
			if parent.isGroup() && (leftAlone || parent.deletesContents()) {
				occupied[parent] = true
			}
			if !r.destroys() && parent.takesContents() {
				r.loseWith(parent)
			}
		}
	}
	for _, r := range byChange {
		if r.isGroup() {
			r.weighGroup(occupied[r])
		}
	}
}

func (c *change) isGroup() bool { return commonType(c.terraformType, c.typ) == catalog.ResourceGroup }

// deletesContents reports that nothing stops the delete of a group that holds something.
func (r *resourceInstance) deletesContents() bool {
	return r.declaration.DeletesContents || r.isAzapi()
}

const azapiGroupNote = "azapi does not check that a group is empty, so Azure deletes everything in it, managed by this state or not."

func (r *resourceInstance) takesContents() bool {
	return r.preventDestroy == nil && r.outlook == "" && (!r.isGroup() || r.deletesContents())
}

func (r *resourceInstance) loseWith(parent *resourceInstance) {
	u := parent.asUpstream()
	u = u.then(Link{Address: r.label(), Text: "is deleted with " + parent.label(), Position: r.position})
	r.effect = effect{outcome: Delete, basis: parent.basis, causes: []cause{{
		kind: contained, why: "it lies in " + parent.label() + ", which is destroyed", upstream: u, evidence: u.evidence(),
		note: "The plan shows no change for it, and prevent_destroy does not help: Azure deletes it with its " + parent.noun() + ".",
	}}}
	r.preventDestroy, r.refusal = nil, ""
}

// weighGroup decides what there is to say of a group that is destroyed. Occupied means that
// it still holds data when its turn comes, or would but for the plan.
func (r *resourceInstance) weighGroup(occupied bool) {
	switch {
	case r.isAzapi():
		r.routine = !occupied
		r.note(azapiGroupNote)
	case r.declaration.DeletesContents:
		r.routine = !occupied
		r.note("The provider has prevent_deletion_if_contains_resources = false, so nothing stops Azure from deleting " +
			"everything in the group, managed by this state or not.")
	case occupied:
		r.guarded = true
	default:
		r.holdsData = false // The provider deletes it only once it is empty.
	}
}
