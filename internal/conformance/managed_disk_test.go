//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"testing"
)

func TestManagedDiskVerdicts(t *testing.T) {
	const sku = "storage_account_type"
	image := values{"create_option": "FromImage", "image_reference_id": elsewhere("Microsoft.Compute/images/base")}
	snapshots := []string{elsewhere("Microsoft.Compute/snapshots/monday"), elsewhere("Microsoft.Compute/snapshots/friday")}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_managed_disk", armType: "Microsoft.Compute/disks", minimumCases: 120, everyTransition: true,
		required: values{sku: "Premium_LRS", "create_option": "Empty", "disk_size_gb": "64"},
		dimensions: []dimension{
			{attribute: sku, values: []string{"Premium_LRS", "Premium_ZRS", "StandardSSD_LRS", "PremiumV2_LRS"}, weight: 2},
			{attribute: "disk_size_gb", values: []string{"", "64", "128"}, base: image, weight: 1},
			{attribute: "tier", values: []string{"", "P10", "P30"}},
			{attribute: "disk_iops_read_write", values: []string{"", "3000", "5000"}, base: values{sku: "PremiumV2_LRS"}},
			{attribute: "disk_mbps_read_write", values: []string{"", "125", "200"}, base: values{sku: "UltraSSD_LRS"}},
			{attribute: "on_demand_bursting_enabled", values: switchValues, base: values{"disk_size_gb": "1024"}},
			{attribute: "zone", values: []string{"", "1", "2"}, weight: 1},
			{attribute: "encryption_settings.disk_encryption_key.secret_url", values: []string{"", diskSecret}, onlyInAzure: true},
			{attribute: "disk_encryption_set_id", values: []string{"", diskEncryptionSet}, onlyInAzure: true},
			{attribute: "trusted_launch_enabled", values: switchValues, base: image},
			{attribute: "security_type", values: []string{"", "ConfidentialVM_DiskEncryptedWithPlatformKey"}, base: image},
			{attribute: "hyper_v_generation", values: []string{"", "V1", "V2"}},
			{attribute: "create_option", values: []string{"Copy", "Restore"}, base: values{"source_resource_id": snapshots[0]}},
			{attribute: "source_resource_id", values: snapshots, base: values{"create_option": "Copy"}},
			{attribute: "performance_plus_enabled", values: switchValues, base: values{"disk_size_gb": "1024"}},
			{attribute: "edge_zone", values: []string{"", "microsoftperth1"}},
			{attribute: "public_network_access_enabled", values: []string{"false", "true"}, unwatched: true},
		},
		portal: diskPatch,
	})
}

const diskSecret = "https://vault.vault.azure.net/secrets/disk/1"

var diskEncryptionSet = elsewhere("Microsoft.Compute/diskEncryptionSets/keys")

func diskPatch(attribute string, live values) string {
	value := live[attribute]
	switch attribute {
	case "storage_account_type":
		return at("sku.name", text(value))
	case "disk_size_gb":
		return at("properties.diskSizeGB", cmp.Or(value, "256"))
	case "zone":
		return at("zones", textArray(value))
	case "security_type":
		return securityPatch(value)
	case "edge_zone":
		return storagePatch(attribute, live)
	case "trusted_launch_enabled":
		return securityPatch(values{"true": "TrustedLaunch"}[value])
	case "public_network_access_enabled":
		return at("properties.publicNetworkAccess", enabled(value))
	case "encryption_settings.disk_encryption_key.secret_url":
		return at("properties.encryptionSettingsCollection", fmt.Sprintf(
			`{"enabled": true, "encryptionSettings": [{"diskEncryptionKey": {"secretUrl": %q, "sourceVault": {"id": %q}}}]}`,
			value, elsewhere("Microsoft.KeyVault/vaults/vault")))
	}
	return at("properties."+values{
		"tier":                       "tier",
		"disk_iops_read_write":       "diskIOPSReadWrite",
		"disk_mbps_read_write":       "diskMBpsReadWrite",
		"on_demand_bursting_enabled": "burstingEnabled",
		"disk_encryption_set_id":     "encryption.diskEncryptionSetId",
		"hyper_v_generation":         "hyperVGeneration",
		"create_option":              "creationData.createOption",
		"source_resource_id":         "creationData.sourceResourceId",
		"performance_plus_enabled":   "creationData.performancePlus",
	}[attribute], literal(value))
}

func securityPatch(securityType string) string {
	if securityType == "" {
		return at("properties.securityProfile", "null")
	}
	return at("properties.securityProfile.securityType", text(securityType))
}
