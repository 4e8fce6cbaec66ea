package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ClassShared is the class of a resource that more than one state manages, and
// that has no other finding.
const ClassShared Class = "shared"

// maxSharers bounds the other states that one finding names.
const maxSharers = 3

// MarkShared reports each watched resource that is in more than one of the
// results, which must be of different states. Each of those results gets a
// warning for it, or a note on the finding that it has. Others are the resources
// of states that have no result, and need only a source, an address and an id.
func MarkShared(results []*Result, others []Resource) {
	if len(results)+len(others) < 2 {
		return
	}
	first, shared := map[string]*Resource{}, map[string][]*Resource{}
	claim := func(resources []Resource) {
		for i := range resources {
			resource, key := &resources[i], Key(resources[i].ID)
			switch claims := shared[key]; {
			case key == "":
			case first[key] == nil:
				first[key] = resource
			case claims == nil && first[key].Source != resource.Source:
				shared[key] = []*Resource{first[key], resource}
			case claims != nil && claims[len(claims)-1].Source != resource.Source:
				shared[key] = append(claims, resource)
			}
		}
	}
	for _, result := range results {
		claim(result.Resources)
	}
	claim(others)
	if len(shared) == 0 {
		return
	}
	for _, claims := range shared {
		slices.SortStableFunc(claims, func(a, b *Resource) int { return cmp.Compare(a.Source, b.Source) })
	}
	for _, result := range results {
		result.markShared(shared)
	}
}

// IsShared reports whether [MarkShared] found the resource in another state too.
func (f *Finding) IsShared() bool { return f.Shared || f.Class == ClassShared }

func (r *Result) markShared(shared map[string][]*Resource) {
	findings := make(map[string]int, len(r.Findings))
	for i := range r.Findings {
		findings[Key(r.Findings[i].ID)] = i
	}
	for i := range r.Resources {
		resource, key := &r.Resources[i], Key(r.Resources[i].ID)
		if shared[key] == nil || !resource.Checked {
			continue
		}
		if _, found := findings[key]; !found {
			findings[key], r.Findings = len(r.Findings), append(r.Findings, sharedFinding(resource))
		}
		f := &r.Findings[findings[key]]
		if f.Shared {
			continue
		}
		f.Shared, f.Notes = true, append(slices.Clip(f.Notes), "Also managed by "+sharers(shared[key], resource.Source)+".")
		if f.Severity == Info {
			f.Severity = Warning
		}
	}
	SortFindings(r.Findings)
}

func sharedFinding(resource *Resource) Finding {
	return Finding{
		Source: resource.Source, Address: resource.Address, ID: resource.ID, Type: resource.Type,
		Severity: Warning, Outcome: None, Class: ClassShared, Basis: resource.Basis, Lock: LockUnknown,
		Summary: "More than one state manages this resource. An apply of one can undo the other's changes, and a destroy of either deletes it for both.",
		Changes: []Change{}, Children: []Child{},
		Steps: []string{
			"Choose the state that owns it. In each other, replace its block with a removed block that sets destroy = false, and apply. " +
				"Deleting the block alone would destroy it.",
			"If one state is only a copy of the other, delete the copy or add it to the source's exclude.",
		},
	}
}

func sharers(claims []*Resource, self string) string {
	var names []string
	for _, claim := range claims {
		if claim.Source != self && len(names) < maxSharers {
			names = append(names, claim.Source+" as "+claim.Address)
		}
	}
	if more := len(claims) - 1 - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
