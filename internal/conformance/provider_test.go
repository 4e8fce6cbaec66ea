//go:build conformance

package conformance

import (
	"bytes"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
)

func accountWithChildren(replication string) *config {
	c := newConfig()
	c.add("main.tf", `resource "azurerm_resource_group" "main" {
  name     = %q
  location = "westeurope"
}

resource "azurerm_storage_account" "data" {
  name                     = "stdata"
  resource_group_name      = azurerm_resource_group.main.name
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = %q
}

resource "azurerm_storage_container" "data" {
  name               = "blobs"
  storage_account_id = azurerm_storage_account.data.id
}

resource "azurerm_storage_share" "data" {
  name               = "files"
  storage_account_id = azurerm_storage_account.data.id
  quota              = 50
}`, managedGroup, replication)
	return c
}

// The verdicts mean nothing unless the provider is at home in the simulator.
func TestProviderManagesSimulatedResources(t *testing.T) {
	t.Parallel()
	e := newTestEnv(t)
	account := groupID(managedGroup) + "/providers/Microsoft.Storage/storageAccounts/stdata"
	c := accountWithChildren("LRS")
	c.add("lock.tf", `resource "azurerm_management_lock" "data" {
  name       = "managed"
  scope      = azurerm_storage_account.data.id
  lock_level = "CanNotDelete"
  depends_on = [azurerm_storage_container.data, azurerm_storage_share.data]
}`)
	e.configure(c)
	e.apply().succeeded(t)
	e.terraform("plan", "-detailed-exitcode").succeeded(t)

	must(t, e.azure.SetStorageSKU(account, "Standard_GRS"))
	e.apply().succeeded(t)
	if body, _ := e.azure.Get(account); !bytes.Contains(body, []byte("Standard_LRS")) {
		t.Errorf("the apply did not revert the SKU: %s", body)
	}

	// The provider takes two minutes over deleting a lock, so its own goes in the portal.
	must(t, e.azure.Delete(armsim.Lock{Scope: account, Name: "managed"}.ID()))
	foreign := armsim.Lock{Scope: account, Name: "foreign", Level: armsim.CanNotDelete}
	must(t, e.azure.AddLock(foreign))
	if refused := e.apply("-destroy"); refused.exit == 0 || !bytes.Contains(refused.stderr, []byte("ScopeLocked")) {
		t.Fatalf("destroy under a lock: exit %d\n%s", refused.exit, refused.stderr)
	}
	if _, exists := e.azure.Get(account + "/blobServices/default/containers/blobs"); !exists {
		t.Error("the container went in spite of the lock")
	}

	must(t, e.azure.Delete(foreign.ID()))
	e.apply("-destroy").succeeded(t)
	if _, exists := e.azure.Get(groupID(managedGroup)); exists {
		t.Error("the group outlived the destroy")
	}
}
