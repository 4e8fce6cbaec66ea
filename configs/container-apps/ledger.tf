locals {
  ledger_url = "${azurerm_storage_account.ledger.primary_blob_endpoint}${azurerm_storage_container.ledger.name}"
}

# An account of its own, so that the job can write nowhere near a state.
resource "azurerm_storage_account" "ledger" {
  name                     = "stazdrift${local.suffix}"
  resource_group_name      = var.resource_group.name
  location                 = var.resource_group.location
  account_tier             = "Standard"
  account_replication_type = "LRS"
  tags                     = var.tags

  min_tls_version                 = "TLS1_2"
  shared_access_key_enabled       = false
  default_to_oauth_authentication = true
  allow_nested_items_to_be_public = false

  blob_properties {
    container_delete_retention_policy {
      days = 7
    }
  }
}

resource "azurerm_storage_container" "ledger" {
  name               = "ledger"
  storage_account_id = azurerm_storage_account.ledger.id
}
