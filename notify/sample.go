package notify

import (
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Sample returns a digest about a made-up storage account, marked as a test.
func Sample(now time.Time) Digest {
	return Digest{Time: now, Test: true, Items: []Item{{Event: EventNew, Finding: compare.Finding{
		Source:   "example",
		Address:  "azurerm_storage_account.example",
		ID:       "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/example/providers/Microsoft.Storage/storageAccounts/stexample",
		Type:     "azurerm_storage_account",
		Severity: compare.Critical,
		Outcome:  compare.Replace,
		Class:    compare.ClassCrossZonal,
		Basis:    compare.BasisConfig,
		Summary:  "Azure has ZRS where the configuration says LRS. The next apply destroys the account with its data, and creates an empty one.",
		Changes: []compare.Change{{
			Attribute: "account_replication_type",
			Config:    "LRS",
			State:     "LRS",
			Live:      "ZRS",
			Basis:     compare.BasisConfig,
			Outcome:   compare.Replace,
		}},
		Children: []compare.Child{{Address: "azurerm_storage_container.example"}},
		Lock:     compare.LockNone,
		Steps: []string{
			`Set account_replication_type = "ZRS" in the configuration.`,
			"Run terraform plan, and check that it replaces nothing.",
		},
	}}}}
}
