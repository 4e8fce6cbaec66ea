package armsim

func init() {
	register(groupType, resourceType{accept: func(_ *Server, _ *ref, _, body object) *reply {
		merge(body, object{"properties": object{"provisioningState": "Succeeded"}})
		return requireLocation(body)
	}})
}
