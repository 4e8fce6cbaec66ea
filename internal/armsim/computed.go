package armsim

import (
	"net/http"
	"strings"
)

// Pieces for the types that need little more than Azure's defaults.

// provisioned is a long-running type whose new resources are ready at once.
// complete, which may be nil, fills in what Azure computes.
func provisioned(createdStatus int, createdProperty string, complete func(r *ref, body object)) resourceType {
	return resourceType{
		createdStatus: createdStatus, createdProperty: createdProperty, longRunning: true,
		accept: func(_ *Server, r *ref, _, body object) *reply {
			merge(body, object{"properties": object{"provisioningState": "Succeeded"}})
			delete(objectAt(body, "properties"), "administratorLoginPassword") // Azure never returns it.
			if complete != nil {
				complete(r, body)
			}
			return requireLocation(body)
		},
	}
}

// provisionedChild is the same for a type that has no location of its own.
func provisionedChild(createdStatus int) resourceType {
	return childWith(createdStatus, object{"properties": object{"provisioningState": "Succeeded"}})
}

// childWith is a long-running child to which Azure adds a patch.
func childWith(createdStatus int, patch object) resourceType {
	return resourceType{createdStatus: createdStatus, longRunning: true, accept: func(_ *Server, _ *ref, _, body object) *reply {
		merge(body, patch)
		return nil
	}}
}

// alwaysThere is a child that exists, with no properties, under any name.
var alwaysThere = resourceType{implicit: func(_ *Server, r *ref) *reply { return success(identify(r, object{})) }}

// answering adds POST actions that all give the same answer.
func (t resourceType) answering(answer object, actions ...string) resourceType {
	t.actions = map[string]func(*Server, *call, *resource) *reply{}
	for _, action := range actions {
		t.actions[strings.ToLower(action)] = func(*Server, *call, *resource) *reply { return success(answer) }
	}
	return t
}

// goneAs sets the code of the 404 that the type's provider gives just after a delete.
func (t resourceType) goneAs(code string) resourceType {
	t.notFoundCode = code
	return t
}

func (t resourceType) withSystemData() resourceType {
	t.systemData = true
	return t
}

// registerSetting adds a child that has these properties until it is written.
func registerSetting(armType string, properties object) {
	register(armType, resourceType{implicit: func(_ *Server, r *ref) *reply {
		return success(identify(r, object{"properties": properties}))
	}})
}

// dropEmptyIdentity is for the types that report no identity, rather than "None".
func dropEmptyIdentity(body object) {
	if kind := stringAt(body, "identity.type"); kind == "" || kind == "None" {
		delete(body, "identity")
	}
}

var regionDisplayNames = map[string]string{"westeurope": "West Europe", "northeurope": "North Europe", "uksouth": "UK South"}

// displayName spells a region as several services do in their answers.
func displayName(region string) string {
	if name, known := regionDisplayNames[region]; known {
		return name
	}
	return region
}

func requireLocation(body object) *reply {
	if stringAt(body, "location") == "" {
		return failure(http.StatusBadRequest, "LocationRequired", "The location property is required for this definition.")
	}
	return nil
}
