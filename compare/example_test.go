package compare_test

import (
	"fmt"

	"github.com/azdrift/azdrift/compare"
)

func ExampleJudge() {
	const id = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/stdata"
	result := compare.Judge(compare.Source{
		Name: "prod",
		State: []compare.Instance{{
			Address: "azurerm_storage_account.data", Type: "azurerm_storage_account", ID: id,
			Values: compare.Values{"account_tier": "Standard", "account_replication_type": "LRS"},
		}},
		Live: map[string]compare.Live{
			compare.Key(id): {Status: compare.Found, Properties: compare.Values{"kind": "StorageV2", "sku.name": "Standard_ZRS"}},
		},
	})
	for _, f := range result.Findings {
		fmt.Println(f.Severity, f.Outcome, f.Class, f.Address)
	}
	// Output: critical replace cross-zonal azurerm_storage_account.data
}
