//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"testing"
)

const (
	crossRegion      = "cross_region_restore_enabled"
	immutabilityPath = "properties.securitySettings.immutabilitySettings.state"
)

var immutabilityStates = []string{"", "Disabled", "Unlocked", "Locked"}

func TestRecoveryServicesVaultVerdicts(t *testing.T) {
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_recovery_services_vault", armType: "Microsoft.RecoveryServices/vaults",
		minimumCases: 30, everyTransition: true, brief: true,
		required: values{"sku": "Standard"},
		dimensions: []dimension{
			{attribute: crossRegion, values: switchValues, weight: 1},
			{attribute: "immutability", values: immutabilityStates, notAtCreation: "Locked", weight: 1},
			{attribute: "storage_mode_type", values: []string{"", "GeoRedundant", "ZoneRedundant"}},
			{attribute: "sku", values: []string{"Standard", "RS0"}},
			{attribute: "encryption.key_id", values: []string{"", vaultKey}, onlyInAzure: true},
		},
		portal: func(attribute string, live values) string {
			switch value := live[attribute]; attribute {
			case crossRegion:
				return at("properties.redundancySettings.crossRegionRestore", enabled(value))
			case "storage_mode_type":
				return at("properties.redundancySettings.standardTierStorageRedundancy", text(cmp.Or(value, "LocallyRedundant")))
			case "immutability":
				if value == "" {
					return at("properties.securitySettings", "null")
				}
			case "encryption.key_id":
				return at("properties.encryption", fmt.Sprintf(
					`{"keyVaultProperties": {"keyUri": %q}, "kekIdentity": {"useSystemAssignedIdentity": true}, "infrastructureEncryption": "Disabled"}`, value))
			}
			return at(values{"immutability": immutabilityPath, "sku": "sku.name"}[attribute], text(live[attribute]))
		},
	})
}

func TestBackupVaultVerdicts(t *testing.T) {
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_data_protection_backup_vault", armType: "Microsoft.DataProtection/backupVaults",
		minimumCases: 30, everyTransition: true, brief: true,
		required: values{"datastore_type": "VaultStore", "redundancy": "GeoRedundant"},
		dimensions: []dimension{
			{attribute: "soft_delete", values: []string{"", "On", "Off", "AlwaysOn"}},
			{attribute: "immutability", values: immutabilityStates},
			{attribute: crossRegion, values: switchValues},
			{attribute: crossRegion, values: []string{"", "false"}, base: values{"redundancy": "ZoneRedundant"}, onlyInAzure: true, alsoIgnored: true},
			{attribute: "redundancy", values: []string{"GeoRedundant", "ZoneRedundant"}},
			{attribute: "redundancy", values: []string{"GeoRedundant", "ZoneRedundant"}, base: values{crossRegion: "false"}, notAtCreation: "ZoneRedundant"},
			{attribute: "datastore_type", values: []string{"VaultStore", "OperationalStore"}},
		},
		portal: func(attribute string, live values) string {
			switch value := live[attribute]; attribute {
			case "soft_delete":
				return at("properties.securitySettings.softDeleteSettings.state", text(cmp.Or(value, "On")))
			case "immutability":
				return at(immutabilityPath, text(cmp.Or(value, "Disabled")))
			case crossRegion:
				return at("properties.featureSettings.crossRegionRestoreSettings.state", enabled(value))
			}
			return at("properties.storageSettings", fmt.Sprintf(`[{"datastoreType": %q, "type": %q}]`, live["datastore_type"], live["redundancy"]))
		},
	})
}
