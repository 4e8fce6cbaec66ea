package clitest

import (
	"fmt"
	"strings"

	"github.com/azdrift/azdrift/internal/armsim"
)

// Blobs starts a blob service that ends with the test.
func (w *World) Blobs() *armsim.BlobService {
	w.Helper()
	service, err := w.Azure.StartBlobService()
	w.Must(err)
	w.Cleanup(service.Close)
	return service
}

// StateOf returns a state that holds LRS accounts with these names.
func StateOf(names ...string) []byte {
	var resources []string
	for _, name := range names {
		resources = append(resources, fmt.Sprintf(accountState, name, ID(name), "LRS"))
	}
	return []byte(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`)
}
