locals {
  settings = templatefile("${path.module}/settings.tftpl", {
    settings = var.settings
    ledger   = local.ledger_url
    locks    = var.locks
    owner    = var.name
  })
}

resource "azurerm_log_analytics_workspace" "this" {
  count = var.environment == null ? 1 : 0

  name                = "log-${var.name}"
  resource_group_name = var.resource_group.name
  location            = var.resource_group.location
  retention_in_days   = 30
  tags                = var.tags
}

resource "azurerm_container_app_environment" "this" {
  count = var.environment == null ? 1 : 0

  name                       = "cae-${var.name}"
  resource_group_name        = var.resource_group.name
  location                   = var.resource_group.location
  logs_destination           = "log-analytics"
  log_analytics_workspace_id = azurerm_log_analytics_workspace.this[0].id
  tags                       = var.tags

  workload_profile {
    name                  = "Consumption"
    workload_profile_type = "Consumption"
  }
}

resource "azurerm_container_app_job" "this" {
  name                         = var.name
  resource_group_name          = var.resource_group.name
  location                     = var.resource_group.location
  container_app_environment_id = var.environment == null ? azurerm_container_app_environment.this[0].id : var.environment.id
  workload_profile_name        = var.environment == null ? "Consumption" : var.environment.workload_profile_name
  tags                         = var.tags

  # A finding exits 0. After a real failure, the next slot is the retry.
  replica_retry_limit        = 0
  replica_timeout_in_seconds = var.timeout_seconds

  schedule_trigger_config {
    cron_expression          = var.schedule
    parallelism              = 1
    replica_completion_count = 1
  }

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.this.id]
  }

  dynamic "registry" {
    for_each = var.registry[*]
    content {
      server   = registry.value.login_server
      identity = azurerm_user_assigned_identity.this.id
    }
  }

  # The Secret volume turns each secret into a file, which is how the settings get in too.
  secret {
    name  = "settings"
    value = local.settings
  }

  dynamic "secret" {
    for_each = nonsensitive(toset(keys(var.secrets)))
    content {
      name  = secret.key
      value = var.secrets[secret.key]
    }
  }

  dynamic "secret" {
    for_each = var.key_vault_secrets
    content {
      name                = secret.key
      key_vault_secret_id = secret.value.versionless_id
      identity            = azurerm_user_assigned_identity.this.id
    }
  }

  template {
    container {
      name   = "azdrift"
      image  = var.image
      args   = ["run", "--once", "-c", "/etc/azdrift/settings", "--log-format", "json"]
      cpu    = 0.5
      memory = "1Gi"

      env {
        name  = "ARM_USE_MSI"
        value = "true"
      }
      env {
        name  = "ARM_CLIENT_ID"
        value = azurerm_user_assigned_identity.this.client_id
      }

      volume_mounts {
        name = "settings"
        path = "/etc/azdrift"
      }
      volume_mounts {
        name = "cache"
        path = "/var/cache/azdrift"
      }
    }

    volume {
      name         = "settings"
      storage_type = "Secret"
    }
    volume {
      name         = "cache"
      storage_type = "EmptyDir"
    }
  }

  depends_on = [
    azurerm_role_assignment.watch,
    azurerm_role_assignment.lock,
    azurerm_role_assignment.data,
  ]
}
