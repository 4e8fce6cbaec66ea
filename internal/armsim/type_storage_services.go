package armsim

import "net/http"

func init() {
	for _, service := range []string{"blob", "file", "queue", "table"} {
		register(storageAccountType+"/"+service+"Services", resourceType{implicit: defaultService})
	}
	register(storageAccountType+"/queueServices/queues", resourceType{createdStatus: http.StatusOK})
}

// defaultService answers for a service of an account, which exists
// from the start with nothing set.
func defaultService(_ *Server, r *ref) *reply {
	if r.name != "default" {
		return notFound(r)
	}
	return success(identify(r, object{"properties": object{}}))
}
