package armsim

func init() {
	register(storageAccountType+"/blobServices", resourceType{implicit: defaultService})
}

// defaultService answers for an account's blob or file service, which exists
// from the start with nothing set.
func defaultService(_ *Server, r *ref) *reply {
	if r.name != "default" {
		return notFound(r)
	}
	return success(identify(r, object{"properties": object{}}))
}
