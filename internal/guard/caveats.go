package guard

import (
	"fmt"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

const diskType = "Microsoft.Compute/disks"

const beyondLocks = "No lock can save it: Terraform deletes it through the data plane."

func inDataPlane(r compare.Resource) bool {
	t := catalog.Of(r.Type, "")
	return catalog.IsURL(r.ID) || t != nil && t.DataPlane
}

// Caveats says what the lock for a resource does not stop, and what else it stops.
func Caveats(r compare.Resource) string { return limits(r, nil) + " " + sideEffects(Carrier(r)) }

func isOfType(id, armType string) bool { return strings.EqualFold(armid.ID(id).Type(), armType) }

func sideEffects(id string) string {
	blocked := "its role assignments, diagnostic settings, private endpoints, child resources, parent or resource group"
	switch {
	case isOfType(id, StorageAccountType):
		blocked = "its role assignments, diagnostic settings, private endpoints, containers, shares or resource group"
	case isOfType(id, diskType):
		blocked = "its role assignments or resource group"
	}
	return "While the lock is on, Resource Manager also refuses to delete " + blocked + ", which can fail other applies."
}

// limits says what an apply still does before the lock makes it fail.
func limits(r compare.Resource, children []compare.Child) string {
	const most = 5
	if inDataPlane(r) {
		return beyondLocks
	}
	if isOfType(r.ID, diskType) {
		return "No lock stops an apply from detaching the disk from its virtual machine before the delete fails."
	}
	var names []string
	for _, child := range children {
		if child.DataPlane {
			names = append(names, child.Address)
		}
	}
	if len(names) == 0 {
		return "No lock stops deletes through the data plane."
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return "No lock can save what Terraform deletes through the data plane before the apply fails: " + strings.Join(names, ", ") + "."
}
