# It has no ingress: it needs none, and the status page has no sign-in.
resource "azurerm_container_app" "this" {
  count = local.is_daemon ? 1 : 0

  name                         = var.name
  resource_group_name          = var.resource_group.name
  container_app_environment_id = local.environment_id
  workload_profile_name        = local.workload_profile_name
  revision_mode                = "Single"
  tags                         = var.tags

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
    min_replicas = 1
    max_replicas = 1

    container {
      name   = "azdrift"
      image  = var.image
      args   = ["run", "-c", "/etc/azdrift/settings", "--schedule", var.schedule, "--listen", ":9464", "--log-format", "json"]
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
      # A changed secret restarts nothing, but a changed variable does.
      env {
        name  = "SETTINGS_DIGEST"
        value = sha256(jsonencode([local.settings, var.secrets, var.key_vault_secrets]))
      }

      # Not /readyz: a restart does not end an outage of Azure.
      liveness_probe {
        transport               = "HTTP"
        port                    = 9464
        path                    = "/healthz"
        initial_delay           = 10
        interval_seconds        = 30
        timeout                 = 5
        failure_count_threshold = 3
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
    azurerm_container_app_job.this, # So that the job gives up its name first.
  ]
}
