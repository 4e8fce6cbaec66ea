//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"testing"
)

func TestStorageAccountVerdicts(t *testing.T) {
	const replication = "account_replication_type"
	keyTypes := []string{"", "Service", "Account"}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_storage_account",
		armType:       "Microsoft.Storage/storageAccounts",
		minimumCases:  600,
		canFailPlan:   true,
		required:      values{"account_tier": "Standard", replication: "LRS"},
		blocks: map[string]values{
			"immutability_policy": {"period_since_creation_in_days": "7", "allow_protected_append_writes": "false"},
		},
		dimensions: []dimension{
			{attribute: replication, values: []string{"LRS", "GRS", "RAGRS", "ZRS", "GZRS", "RAGZRS"}, weight: 11},
			{attribute: replication, values: []string{"LRS", "ZRS"}, base: values{"account_tier": "Premium", "account_kind": "BlockBlobStorage"}},
			{
				attribute: replication, values: []string{"LRS", "GRS", "ZRS", "GZRS"},
				base: values{"account_kind": "FileStorage", "provisioned_billing_model_version": "V2"},
			},
			{attribute: "account_kind", values: []string{"", "StorageV2", "Storage", "BlobStorage"}, weight: 3},
			{attribute: "account_kind", values: []string{"StorageV2", "BlockBlobStorage", "FileStorage"}, base: values{"account_tier": "Premium"}},
			{attribute: "account_tier", values: []string{"Standard", "Premium"}},
			{
				attribute: "provisioned_billing_model_version", values: []string{"", "V2"},
				base: values{"account_tier": "Premium", "account_kind": "FileStorage"},
			},
			{attribute: "access_tier", values: []string{"", "Hot", "Cool", "Cold"}, weight: 1},
			{attribute: "is_hns_enabled", values: switchValues},
			{attribute: "large_file_share_enabled", values: switchValues, weight: 1},
			{attribute: "immutability_policy.state", values: []string{"", "Disabled", "Unlocked", "Locked"}, notAtCreation: "Locked", weight: 3},
			{attribute: "nfsv3_enabled", values: switchValues, base: values{"is_hns_enabled": "true"}},
			{attribute: "infrastructure_encryption_enabled", values: switchValues},
			{attribute: "queue_encryption_key_type", values: keyTypes},
			{attribute: "table_encryption_key_type", values: keyTypes},
			{attribute: "dns_endpoint_type", values: []string{"", "Standard", "AzureDnsZone"}},
			{attribute: "edge_zone", values: []string{"", "microsoftlosangeles1", "Microsoft Los Angeles 1", "microsoftperth1"}},
			{attribute: "location", values: []string{"westeurope", "West Europe", "northeurope"}},
			{attribute: "min_tls_version", values: []string{"", "TLS1_1", "TLS1_2"}, unwatched: true},
		},
		portal: storagePatch,
	})
}

func storagePatch(attribute string, live values) string {
	value := literal(live[attribute])
	property := func(format string, args ...any) string {
		return `{"properties": {` + fmt.Sprintf(format, args...) + `}}`
	}
	switch attribute {
	case "account_replication_type", "account_tier", "provisioned_billing_model_version":
		tier := live["account_tier"]
		return fmt.Sprintf(`{"sku": {"name": "%s%s_%s", "tier": %q}}`, tier, live["provisioned_billing_model_version"], live["account_replication_type"], tier)
	case "account_kind":
		kind, accessTier := cmp.Or(live[attribute], "StorageV2"), ""
		if kind == "StorageV2" || kind == "BlobStorage" {
			accessTier = cmp.Or(live["access_tier"], "Hot")
		}
		return fmt.Sprintf(`{"kind": %q, "properties": {"accessTier": %s}}`, kind, literal(accessTier))
	case "large_file_share_enabled":
		return property(`"largeFileSharesState": %s`, literal(values{"true": "Enabled", "false": "Disabled"}[live[attribute]]))
	case "immutability_policy.state":
		if live[attribute] == "" {
			return property(`"immutableStorageWithVersioning": null`)
		}
		return property(`"immutableStorageWithVersioning": {"enabled": true, "immutabilityPolicy":
			{"state": %s, "immutabilityPeriodSinceCreationInDays": 7, "allowProtectedAppendWrites": false}}`, value)
	case "infrastructure_encryption_enabled":
		return property(`"encryption": {"requireInfrastructureEncryption": %s}`, value)
	case "queue_encryption_key_type":
		return property(`"encryption": {"services": {"queue": {"keyType": %s}}}`, value)
	case "table_encryption_key_type":
		return property(`"encryption": {"services": {"table": {"keyType": %s}}}`, value)
	case "edge_zone":
		if live[attribute] == "" {
			return `{"extendedLocation": null}`
		}
		return fmt.Sprintf(`{"extendedLocation": {"type": "EdgeZone", "name": %s}}`, value)
	case "location":
		return fmt.Sprintf(`{"location": %s}`, value)
	}
	return property(`%q: %s`, values{
		"access_tier":       "accessTier",
		"is_hns_enabled":    "isHnsEnabled",
		"nfsv3_enabled":     "isNfsV3Enabled",
		"dns_endpoint_type": "dnsEndpointType",
		"min_tls_version":   "minimumTlsVersion",
	}[attribute], value)
}
