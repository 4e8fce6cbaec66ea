package state_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/azdrift/azdrift/state"
)

func ExampleRead() {
	s, err := state.Read(strings.NewReader(`{"version": 4, "resources": [{
		"module": "module.data", "mode": "managed", "type": "azurerm_storage_account", "name": "main",
		"instances": [{"index_key": "logs", "attributes": {"account_replication_type": "LRS", "primary_access_key": "secret"}}]
	}]}`))
	if err != nil {
		panic(err)
	}
	for _, instance := range s.Instances {
		fmt.Println(instance.Address, instance.Values)
	}
	// Output: module.data.azurerm_storage_account.main["logs"] map[account_replication_type:LRS]
}

func ExampleError_Hint() {
	_, err := state.Read(strings.NewReader(`{"encryption_version": "v0", "encrypted_data": "..."}`))
	if refusal, ok := errors.AsType[*state.Error](err); ok {
		fmt.Println(refusal)
		fmt.Println(refusal.Hint())
	}
	// Output:
	// an encrypted OpenTofu state
	// Let OpenTofu decrypt it: `tofu state pull | azdrift scan --state -`.
}
