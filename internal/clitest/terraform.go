package clitest

import (
	"fmt"
	"strings"

	"github.com/azdrift/azdrift/internal/armsim"
)

// Account is a storage account as Terraform knows it: its name is also its
// resource's, and the two values are replication types.
type Account struct {
	Name, Config, State string
	// Extra is more HCL for its block.
	Extra string
}

// ID returns the id of the account with a name.
func ID(name string) string {
	return "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/" + name
}

// SetLive creates the account with a name in Azure, or changes its replication.
func (w *World) SetLive(name, replication string) {
	w.Helper()
	if _, exists := w.Azure.Get(ID(name)); !exists {
		w.Azure.AddStorageAccount(armsim.SubscriptionID, "rg", name, "Standard_"+replication)
	}
	w.Must(w.Azure.SetStorageSKU(ID(name), "Standard_"+replication))
}

// Terraform writes dir's main.tf and terraform.tfstate. An account with no
// Config, or no State, is left out of that file.
func (w *World) Terraform(dir string, accounts ...Account) {
	w.Helper()
	config := "terraform {\n  required_providers {\n    azurerm = { source = \"hashicorp/azurerm\", version = \"4.74.0\" }\n  }\n}\n"
	var resources []string
	for _, a := range accounts {
		if a.Config != "" {
			value := a.Config
			if !strings.Contains(value, ".") {
				value = `"` + value + `"`
			}
			config += fmt.Sprintf(accountBlock, a.Name, value, a.Extra)
		}
		if a.State != "" {
			resources = append(resources, fmt.Sprintf(accountState, a.Name, ID(a.Name), a.State))
		}
	}
	w.Write(dir+"/main.tf", config)
	w.Write(dir+"/terraform.tfstate", `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":"l","resources":[`+strings.Join(resources, ",")+`]}`)
}

const accountBlock = `
resource "azurerm_storage_account" %[1]q {
  name                     = %[1]q
  resource_group_name      = "rg"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = %[2]s
  %[3]s
}
`

const accountState = `{"mode":"managed","type":"azurerm_storage_account","name":%[1]q,
"provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]","instances":[{"schema_version":4,"attributes":{
"id":%[2]q,"name":%[1]q,"resource_group_name":"rg","location":"westeurope","account_tier":"Standard","account_kind":"StorageV2",
"account_replication_type":%[3]q,"provisioned_billing_model_version":"","primary_access_key":"CANARYkey"}}]}`
