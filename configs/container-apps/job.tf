moved {
  from = azurerm_container_app_job.this
  to   = azurerm_container_app_job.this[0]
}

resource "azurerm_container_app_job" "this" {
  count = local.is_daemon ? 0 : 1

  name                         = var.name
  resource_group_name          = var.resource_group.name
  location                     = var.resource_group.location
  container_app_environment_id = local.environment_id
  workload_profile_name        = local.workload_profile_name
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

      # Go's collector does not know the container's limit, and would take twice what is in use.
      env {
        name  = "GOMEMLIMIT"
        value = "900MiB"
      }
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
