//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

const (
	availability = "high_availability.mode"
	standbyZone  = "high_availability.standby_availability_zone"
)

var privateZone = elsewhere("Microsoft.Network/privateDnsZones/data.database.azure.com")

func TestPostgreSQLVerdicts(t *testing.T) {
	const armType = "Microsoft.DBforPostgreSQL/flexibleServers"
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_postgresql_flexible_server", armType: armType, minimumCases: 120, everyTransition: true, canFailPlan: true,
		required: values{
			"version": "15", "sku_name": "GP_Standard_D2s_v3", "zone": "1", "administrator_login": "owner", "administrator_password": administratorPassword,
		},
		dimensions: []dimension{
			{attribute: "version", values: []string{"14", "15", "16"}, weight: 1},
			{attribute: "storage_mb", values: []string{"", "32768", "65536", "131072"}, weight: 3},
			{attribute: "storage_mb", values: []string{"32768", "65536", "131072"}, base: values{"storage_tier": "P6"}, notAtCreation: "131072"},
			{attribute: "storage_tier", values: []string{"", "P4", "P10"}},
			{attribute: "storage_tier", values: []string{"P4", "grown"}, onlyInAzure: true},
			{attribute: "sku_name", values: []string{"GP_Standard_D2s_v3", "B_Standard_B1ms", "MO_Standard_E4ds_v5", "GP_Standard_DC2ads_v5"}},
			{attribute: "zone", values: []string{"", "1", "2"}},
			{attribute: availability, values: []string{"", "SameZone", "ZoneRedundant"}, weight: 1},
			{attribute: standbyZone, values: []string{"", "2", "3"}, base: values{availability: "ZoneRedundant"}, weight: 1},
			{attribute: "identity.type", values: []string{"", "SystemAssigned"}},
			{attribute: "identity.type", values: []string{"", "None", "UserAssigned", "SystemAssigned, UserAssigned"}, onlyInAzure: true},
			{attribute: "identity.type", values: []string{"SystemAssigned", "UserAssigned", "SystemAssigned, UserAssigned"}, onlyInAzure: true},
			{attribute: "geo_redundant_backup_enabled", values: switchValues},
			{attribute: "customer_managed_key.key_vault_key_id", values: []string{"", vaultKey}, onlyInAzure: true},
			{attribute: "cluster.size", values: []string{"", "2", "4"}, base: values{"version": "17"}},
			{attribute: "version", values: []string{"17", "18"}, base: values{"cluster.size": "2"}, onlyInAzure: true},
			{attribute: "delegated_subnet_id", values: []string{"", subnets[0]}, onlyInAzure: true},
			{attribute: "source_server_id", values: []string{"", elsewhere(armType + "/one"), elsewhere(armType + "/two")}},
			{attribute: "administrator_login", values: []string{"owner", "keeper"}},
			{attribute: "backup_retention_days", values: []string{"7", "14"}, unwatched: true},
		},
		portal: postgresPatch,
	})
}

func postgresPatch(attribute string, live values) string {
	switch value := live[attribute]; {
	case attribute == "storage_mb":
		// Azure raises the tier with the size.
		tier := values{"": "P15", "32768": "P4", "65536": "P6", "131072": "P10"}[value]
		return at("properties.storage", fmt.Sprintf(`{"storageSizeGB": %s, "tier": %q}`, times(value, 262144, 1.0/1024), tier))
	case attribute == "storage_tier" && value == "grown":
		return postgresPatch("storage_mb", values{"storage_mb": "65536"})
	case attribute == "storage_tier":
		return at("properties.storage.tier", text(cmp.Or(value, "P30")))
	case attribute == "cluster.size" && value == "":
		return at("properties.cluster", "null")
	case attribute == "customer_managed_key.key_vault_key_id":
		return at("properties.dataEncryption", fmt.Sprintf(`{"type": "AzureKeyVault", "primaryKeyURI": %q, "primaryUserAssignedIdentityId": %q}`, value, userIdentity))
	}
	return serverPatch(attribute, live)
}

func TestMySQLVerdicts(t *testing.T) {
	const armType = "Microsoft.DBforMySQL/flexibleServers"
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_mysql_flexible_server", armType: armType, minimumCases: 30, everyTransition: true, brief: true,
		required: values{"sku_name": "GP_Standard_D2ds_v4", "administrator_login": "owner", "administrator_password": administratorPassword},
		dimensions: []dimension{
			{attribute: "sku_name", values: []string{"GP_Standard_D2ds_v4", "MO_Standard_E4ds_v4"}},
			{attribute: "storage.size_gb", values: []string{"", "32", "64"}, weight: 3},
			{attribute: "version", values: []string{"", "5.7", "8.0.21"}},
			{attribute: "zone", values: []string{"", "1", "2"}},
			{attribute: availability, values: []string{"", "SameZone", "ZoneRedundant"}},
			{attribute: standbyZone, values: []string{"", "2", "3"}, base: values{availability: "ZoneRedundant"}},
			{attribute: "geo_redundant_backup_enabled", values: switchValues},
			{attribute: "delegated_subnet_id", values: []string{"", subnets[0]}},
			{attribute: "private_dns_zone_id", values: []string{"", privateZone}},
			{attribute: "source_server_id", values: []string{"", elsewhere(armType + "/one")}, onlyInAzure: true},
		},
		portal: serverPatch,
	})
}

func serverPatch(attribute string, live values) string {
	value := live[attribute]
	switch attribute {
	case "sku_name":
		tier, name, _ := strings.Cut(value, "_")
		return fmt.Sprintf(`{"sku": {"name": %q, "tier": %q}}`, name, values{"B": "Burstable", "GP": "GeneralPurpose", "MO": "MemoryOptimized"}[tier])
	case "version":
		return at("properties.version", text(cmp.Or(value, "8.4")))
	case "zone":
		return at("properties.availabilityZone", text(cmp.Or(value, "3")))
	case availability:
		return at("properties.highAvailability.mode", text(cmp.Or(value, "Disabled")))
	case standbyZone:
		return at("properties.highAvailability.standbyAvailabilityZone", text(value))
	case "storage.size_gb":
		return at("properties.storage.storageSizeGB", cmp.Or(value, "128"))
	case "identity.type":
		return identityPatch(value)
	case "geo_redundant_backup_enabled":
		return at("properties.backup.geoRedundantBackup", enabled(value))
	}
	return at("properties."+values{
		"administrator_login":   "administratorLogin",
		"backup_retention_days": "backup.backupRetentionDays",
		"cluster.size":          "cluster.clusterSize",
		"delegated_subnet_id":   "network.delegatedSubnetResourceId",
		"private_dns_zone_id":   "network.privateDnsZoneResourceId",
		"source_server_id":      "sourceServerResourceId",
	}[attribute], literal(value))
}
