package state

import (
	"errors"
	"strings"
	"testing"
)

func TestTooManyInstancesAreRefused(t *testing.T) {
	const header = `"mode":"managed","type":"azurerm_storage_account","name":"a"`
	instances := `"instances":[` + strings.Repeat("{},", maxInstances) + "{}]"
	for _, resource := range []string{header + "," + instances, instances + "," + header} {
		if _, err := Read(strings.NewReader(`{"version":4,"resources":[{` + resource + `}]}`)); !errors.Is(err, errTooManyInstances) {
			t.Errorf("%.20s: got %v", resource, err)
		}
	}
}
