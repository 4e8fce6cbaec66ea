output "job_id" {
  description = "The job's resource id."
  value       = azurerm_container_app_job.this.id
}

output "principal_id" {
  description = "The job's identity, for further roles."
  value       = azurerm_user_assigned_identity.this.principal_id
}

output "ledger_url" {
  description = "The [ledger] path that azdrift ack and azdrift resolve need."
  value       = local.ledger_url
}

output "ledger_container_id" {
  description = "The scope on which people who ack need Storage Blob Data Contributor."
  value       = azurerm_storage_container.ledger.id
}
