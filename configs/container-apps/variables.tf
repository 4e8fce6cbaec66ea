variable "name" {
  description = "Names the job, its identity and its roles, and is the owner in its locks."
  type        = string
  default     = "azdrift"

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,29}[a-z0-9]$", var.name)) && !strcontains(var.name, "--")
    error_message = "Use 2 to 31 lower-case letters, digits and single hyphens, starting with a letter."
  }
}

variable "resource_group" {
  description = "Where the job, its identity and its ledger go. An azurerm_resource_group fits."
  type        = object({ id = string, name = string, location = string })
}

variable "environment" {
  description = "An existing Container Apps environment, such as one that can reach private endpoints. Without it, one is made."
  type        = object({ id = string, workload_profile_name = optional(string) })
  default     = null
}

variable "image" {
  description = "The linux/amd64 image from make image, by tag or digest."
  type        = string
}

variable "registry" {
  description = "The Azure Container Registry that holds the image, if it is private."
  type        = object({ id = string, login_server = string })
  default     = null
}

variable "subscription_ids" {
  description = "Every subscription that holds resources of the watched states."
  type        = set(string)

  validation {
    condition     = length(var.subscription_ids) > 0 && alltrue([for id in var.subscription_ids : can(regex("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", id))])
    error_message = "Give at least one subscription, each as a lower-case GUID."
  }
}

variable "state_containers" {
  description = "The resource ids of the blob containers that hold state, under names of your choice. The job may read them."
  type        = map(string)
  default     = {}

  validation {
    condition     = alltrue([for id in var.state_containers : can(regex("(?i)^/subscriptions/.+/blobServices/default/containers/[^/]+$", id))])
    error_message = "Each must be a container's resource id, ending in /blobServices/default/containers/NAME."
  }
}

variable "settings" {
  description = "azdrift's settings as TOML, without [ledger] and [locks], which the module adds."
  type        = string

  validation {
    condition     = !can(regex("(?m)^\\s*\\[\\s*(ledger|locks)\\s*\\]", var.settings))
    error_message = "The module writes [ledger] and [locks]. Use the locks variable."
  }
}

variable "locks" {
  description = "The [locks] table. Only the mode enforce gets the right to write locks."
  type = object({
    mode          = optional(string, "dry-run")
    release_after = optional(string, "24h")
    max_automatic = optional(number, 100)
  })
  default = {}

  validation {
    condition     = contains(["off", "dry-run", "enforce"], var.locks.mode)
    error_message = "The mode must be off, dry-run or enforce."
  }
}

variable "secrets" {
  description = "Files beside the settings, by name, for url_file and token_file. These values end up in Terraform's state."
  type        = map(string)
  default     = {}
  sensitive   = true
}

variable "key_vault_secrets" {
  description = "More such files, read from a Key Vault that uses Azure RBAC. The job may read these secrets and no others."
  type        = map(object({ versionless_id = string, resource_versionless_id = string }))
  default     = {}
}

variable "schedule" {
  description = "Five cron fields, in UTC."
  type        = string
  default     = "*/15 * * * *"
}

variable "timeout_seconds" {
  description = "When a run is killed. Keep it above pass_timeout, so that a slow scan still sends its warnings."
  type        = number
  default     = 840
}

variable "tags" {
  description = "Tags for every resource that takes them."
  type        = map(string)
  default     = {}
}
