//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

func TestCosmosDBVerdicts(t *testing.T) {
	const capabilities, regions = "capabilities.name", "geo_location.location"
	mongo := values{"kind": "MongoDB"}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_cosmosdb_account", armType: "Microsoft.DocumentDB/databaseAccounts", minimumCases: 120, everyTransition: true,
		required: values{"offer_type": "Standard", "consistency_policy.consistency_level": "Session", regions: "westeurope"},
		blocks:   map[string]values{"geo_location": {"failover_priority": "INDEX"}},
		repeated: []string{"capabilities", "geo_location"},
		dimensions: []dimension{
			{attribute: "analytical_storage_enabled", values: switchValues, weight: 1},
			{attribute: "backup.type", values: []string{"", "Periodic", "Continuous"}, weight: 3},
			{attribute: "backup.tier", values: []string{"", "Continuous7Days", "Continuous30Days"}, base: values{"backup.type": "Continuous"}},
			{attribute: "backup.storage_redundancy", values: []string{"", "Geo", "Local"}, base: values{"backup.type": "Periodic"}},
			{attribute: capabilities, weight: 3, values: []string{
				"", "EnableServerless", "EnableServerless+EnableNoSQLVectorSearch", "EnableNoSQLVectorSearch+EnableServerless",
				"EnableServerless+DisableRateLimitingResponses", "DeleteAllItemsByPartitionKey", "EnableServerless+EnableFabricNetworkAclBypass",
			}},
			{attribute: capabilities, base: mongo, values: []string{
				"EnableMongo", "EnableMongo+EnableMongoRetryableWrites", "EnableMongo+EnableTtlOnCustomPath", "EnableMongo+DeleteAllItemsByPartitionKey",
			}},
			{attribute: regions, values: []string{"westeurope", "westeurope+northeurope", "northeurope+westeurope", "West Europe+uksouth"}, weight: 1},
			{attribute: "key_vault_key_id", values: []string{"", vaultKey, vaultKey + "2"}},
			{attribute: "kind", values: []string{"", "GlobalDocumentDB", "MongoDB"}},
			{attribute: "free_tier_enabled", values: switchValues},
			{attribute: "mongo_server_version", values: []string{"", "4.2", "7.0"}, base: mongo},
			{attribute: "automatic_failover_enabled", values: []string{"false", "true"}, unwatched: true},
		},
		portal: cosmosPatch,
	})
}

func cosmosPatch(attribute string, live values) string {
	value := live[attribute]
	switch attribute {
	case "backup.type", "backup.tier", "backup.storage_redundancy":
		if live["backup.type"] == "Continuous" || attribute == "backup.tier" {
			return at("properties.backupPolicy", fmt.Sprintf(
				`{"type": "Continuous", "periodicModeProperties": null, "continuousModeProperties": {"tier": %q}}`, cmp.Or(live["backup.tier"], "Continuous30Days")))
		}
		return at("properties.backupPolicy", fmt.Sprintf(`{"type": "Periodic", "continuousModeProperties": null, "periodicModeProperties":
			{"backupIntervalInMinutes": 240, "backupRetentionIntervalInHours": 8, "backupStorageRedundancy": %q}}`, cmp.Or(live["backup.storage_redundancy"], "Geo")))
	case "capabilities.name":
		return at("properties.capabilities", array(value, func(_ int, name string) string { return at("name", text(name)) }))
	case "geo_location.location":
		regions := array(value, func(priority int, region string) string {
			id := live["name"] + "-" + strings.ToLower(strings.ReplaceAll(region, " ", ""))
			return fmt.Sprintf(`{"id": %q, "locationName": %q, "failoverPriority": %d, "isZoneRedundant": false}`, id, region, priority)
		})
		return fmt.Sprintf(`{"properties": {"locations": %[1]s, "failoverPolicies": %[1]s}}`, regions)
	case "kind":
		return at("kind", text(cmp.Or(value, "GlobalDocumentDB")))
	}
	return at("properties."+values{
		"analytical_storage_enabled": "enableAnalyticalStorage",
		"automatic_failover_enabled": "enableAutomaticFailover",
		"free_tier_enabled":          "enableFreeTier",
		"key_vault_key_id":           "keyVaultKeyUri",
		"mongo_server_version":       "apiProperties.serverVersion",
	}[attribute], literal(value))
}
