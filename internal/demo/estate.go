package demo

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/azdrift/azdrift/internal/armsim"
)

const (
	group        = "rg-shop"
	terraformDir = "infra"
)

// account is a storage account in the demo's Terraform directory, with the
// replication type that its code and its state each give it.
type account struct{ name, config, state string }

func (a account) azureName() string { return "stshop" + a.name }

func (a account) id() string {
	return "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/" + group + "/providers/Microsoft.Storage/storageAccounts/" + a.azureName()
}

const providerBlock = `terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "4.74.0" }
  }
}
`

const accountBlock = `
resource "azurerm_storage_account" %q {
  name                     = %q
  resource_group_name      = %q
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = %q
}
`

const containerBlock = `
resource "azurerm_storage_container" "invoices" {
  name               = "invoices"
  storage_account_id = azurerm_storage_account.orders.id
}
`

type stateFile struct {
	Version   int             `json:"version"`
	Resources []stateResource `json:"resources"`
}

type stateResource struct {
	Mode      string          `json:"mode"`
	Type      string          `json:"type"`
	Name      string          `json:"name"`
	Provider  string          `json:"provider"`
	Instances []stateInstance `json:"instances"`
}

type stateInstance struct {
	Attributes map[string]string `json:"attributes"`
}

func managed(terraformType, name string, attributes map[string]string) stateResource {
	const provider = `provider["registry.terraform.io/hashicorp/azurerm"]`
	return stateResource{"managed", terraformType, name, provider, []stateInstance{{attributes}}}
}

// writeTerraform writes the configuration and the state as the accounts now are.
func (d *Demo) writeTerraform() error {
	config := providerBlock
	state := stateFile{Version: 4}
	for _, a := range d.accounts() {
		config += fmt.Sprintf(accountBlock, a.name, a.azureName(), group, a.config)
		state.Resources = append(state.Resources, managed("azurerm_storage_account", a.name, map[string]string{
			"id": a.id(), "name": a.azureName(), "resource_group_name": group, "location": "westeurope",
			"account_tier": "Standard", "account_kind": "StorageV2", "account_replication_type": a.state,
		}))
	}
	state.Resources = append(state.Resources, managed("azurerm_storage_container", "invoices", map[string]string{
		"id": d.orders.id() + "/blobServices/default/containers/invoices",
	}))
	encoded, err := json.MarshalIndent(state, "", "  ")
	if err != nil {
		return err
	}
	if err := d.write(filepath.Join(terraformDir, "terraform.tfstate"), string(encoded)); err != nil {
		return err
	}
	return d.write(filepath.Join(terraformDir, "main.tf"), config+containerBlock)
}

func (d *Demo) accounts() []account { return []account{d.orders, d.logs, d.assets} }

func (d *Demo) write(name, text string) error {
	path := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
