package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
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
	return string(armid.New(armsim.SubscriptionID, group, "Microsoft.Storage/storageAccounts", a.azureName()))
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

// resourceState takes a type, a name and attributes in JSON.
const resourceState = `    {
      "mode": "managed", "type": %q, "name": %q,
      "provider": "provider[\"registry.terraform.io/hashicorp/azurerm\"]",
      "instances": [{"attributes": {%s}}]
    }`

const accountAttributes = `"id": %q, "name": %q, "resource_group_name": %q, "location": "westeurope",
        "account_tier": "Standard", "account_kind": "StorageV2", "account_replication_type": %q`

// writeTerraform writes the configuration and the state as the accounts now are.
func (d *Demo) writeTerraform() error {
	config := providerBlock
	var resources []string
	for _, a := range d.accounts() {
		config += fmt.Sprintf(accountBlock, a.name, a.azureName(), group, a.config)
		attributes := fmt.Sprintf(accountAttributes, a.id(), a.azureName(), group, a.state)
		resources = append(resources, fmt.Sprintf(resourceState, "azurerm_storage_account", a.name, attributes))
	}
	container := fmt.Sprintf(`"id": %q, "name": "invoices", "storage_account_id": %q`, d.containerID(), d.orders.id())
	resources = append(resources, fmt.Sprintf(resourceState, "azurerm_storage_container", "invoices", container))
	return errors.Join(
		d.write(filepath.Join(terraformDir, "terraform.tfstate"), "{\n  \"version\": 4,\n  \"resources\": [\n"+strings.Join(resources, ",\n")+"\n  ]\n}\n"),
		d.write(filepath.Join(terraformDir, "main.tf"), config+containerBlock))
}

func (d *Demo) containerID() string {
	return d.orders.id() + "/blobServices/default/containers/invoices"
}

func (d *Demo) accounts() []account { return []account{d.orders, d.logs, d.assets} }

func (d *Demo) write(name, text string) error {
	path := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
