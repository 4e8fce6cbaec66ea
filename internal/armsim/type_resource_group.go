package armsim

import "net/http"

func init() {
	register(groupType, resourceType{accept: func(_ *Server, _ *ref, _, body object) *reply {
		merge(body, object{"properties": object{"provisioningState": "Succeeded"}})
		return requireLocation(body)
	}})
}

func requireLocation(body object) *reply {
	if stringAt(body, "location") == "" {
		return failure(http.StatusBadRequest, "LocationRequired", "The location property is required for this definition.")
	}
	return nil
}
