//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"testing"
)

const sqlServer = "Microsoft.Sql/servers/sql"

func TestSQLDatabaseVerdicts(t *testing.T) {
	serverless := values{"sku_name": "GP_S_Gen5_2"}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_mssql_database", armType: "Microsoft.Sql/servers/databases", parent: sqlServer,
		minimumCases: 120, everyTransition: true, canFailPlan: true,
		required: values{"sku_name": "GP_Gen5_2"},
		respell: func(arguments values) {
			namingParent("server_id", sqlServer)(arguments)
			delete(arguments, "location")
		},
		dimensions: []dimension{
			{attribute: "sku_name", values: []string{"", "S0", "GP_Gen5_2", "HS_Gen5_2", "HS_Gen5_4"}, weight: 5},
			{attribute: "sku_name", values: []string{"", "GP_Gen5_2", "HS_Gen5_2"}, base: values{"max_size_gb": "32"}},
			{attribute: "sku_name", values: []string{"GP_S_Gen5_2", "GP_Gen5_2", "HS_S_Gen5_2"}, base: values{"min_capacity": "1"}, notAtCreation: "GP_Gen5_2"},
			{attribute: "elastic_pool_id", values: []string{"", groupID(existingGroup) + "/providers/" + sqlServer + "/elasticPools/pool"}, onlyInAzure: true},
			{attribute: "max_size_gb", values: []string{"", "0.5", "2", "250"}},
			{attribute: "min_capacity", values: []string{"", "1", "2"}, base: serverless},
			{attribute: "auto_pause_delay_in_minutes", values: []string{"", "60", "120"}, base: serverless},
			{attribute: "storage_account_type", values: []string{"", "Geo", "Zone", "Local"}},
			{attribute: "zone_redundant", values: switchValues},
			{attribute: "secondary_type", values: []string{"", "Geo", "Named"}},
			{attribute: "collation", values: []string{"", "SQL_Latin1_General_CP1_CI_AS", "Finnish_Swedish_CI_AS"}},
			{attribute: "ledger_enabled", values: switchValues},
			{attribute: "enclave_type", values: []string{"", "Default", "VBS"}},
			{attribute: "license_type", values: []string{"BasePrice", "LicenseIncluded"}, unwatched: true},
		},
		portal: func(attribute string, live values) string {
			switch value := live[attribute]; attribute {
			case "sku_name":
				return at("properties.currentServiceObjectiveName", text(cmp.Or(value, "BC_Gen5_2")))
			case "elastic_pool_id":
				return fmt.Sprintf(`{"properties": {"elasticPoolId": %q, "currentServiceObjectiveName": "ElasticPool"}}`, value)
			case "max_size_gb":
				return at("properties.maxSizeBytes", cmp.Or(values{"0.5": "524288000"}[value], times(value, 100.5, 1<<30)))
			case "storage_account_type":
				return at("properties.requestedBackupStorageRedundancy", text(cmp.Or(value, "GeoZone")))
			}
			return sqlPatch(attribute, live)
		},
	})
}

func TestElasticPoolVerdicts(t *testing.T) {
	hyperscale := values{"sku.name": "HS_Gen5", "sku.tier": "Hyperscale", "max_size_gb": ""}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_mssql_elasticpool", armType: "Microsoft.Sql/servers/elasticPools", parent: sqlServer,
		minimumCases: 30, everyTransition: true, brief: true, canFailPlan: true,
		required: values{
			"server_name": "sql", "max_size_gb": "50", "sku.name": "GP_Gen5", "sku.tier": "GeneralPurpose", "sku.family": "Gen5", "sku.capacity": "4",
			"per_database_settings.min_capacity": "0", "per_database_settings.max_capacity": "2",
		},
		dimensions: []dimension{
			{attribute: "zone_redundant", values: switchValues},
			{attribute: "sku.capacity", values: []string{"4", "8"}},
			{attribute: "sku.name", values: []string{"GP_Gen5", "BC_Gen5", "HS_Gen5"}, onlyInAzure: true},
			{attribute: "sku.tier", values: []string{"GeneralPurpose", "Hyperscale"}, onlyInAzure: true},
			{attribute: "sku.family", values: []string{"Gen5", "DC"}, onlyInAzure: true},
			{attribute: "max_size_gb", values: []string{"50", "100"}},
			{attribute: "max_size_bytes", values: []string{"53687091200", "107374182400"}, base: values{"max_size_gb": ""}},
			{attribute: "high_availability_replica_count", values: []string{"1", "2"}, base: hyperscale, onlyInAzure: true},
			{attribute: "enclave_type", values: []string{"", "Default", "VBS"}},
			{attribute: "location", values: []string{"westeurope", "northeurope"}},
		},
		portal: func(attribute string, live values) string {
			switch attribute {
			case "max_size_gb":
				return at("properties.maxSizeBytes", times(live[attribute], 50, 1<<30))
			case "sku.tier":
				return `{"sku": {"name": "HS_Gen5", "tier": "Hyperscale"}, "properties": {"highAvailabilityReplicaCount": 1}}`
			case "sku.capacity", "sku.name", "sku.family", "location":
				return at(attribute, literal(live[attribute]))
			}
			return sqlPatch(attribute, live)
		},
	})
}

func TestManagedInstanceVerdicts(t *testing.T) {
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_mssql_managed_instance", armType: "Microsoft.Sql/managedInstances",
		minimumCases: 30, everyTransition: true, brief: true,
		required: values{
			"sku_name": "GP_Gen5", "vcores": "4", "storage_size_in_gb": "32", "subnet_id": subnets[0], "license_type": "BasePrice",
			"administrator_login": "owner", "administrator_login_password": administratorPassword,
		},
		dimensions: []dimension{
			{attribute: "sku_name", values: []string{"GP_Gen5", "BC_Gen5", "GP_Gen8IH"}},
			{attribute: "vcores", values: []string{"4", "8"}},
			{attribute: "storage_size_in_gb", values: []string{"32", "64"}},
			{attribute: "database_format", values: []string{"", "SQLServer2022", "AlwaysUpToDate"}, weight: 1},
			{attribute: "identity.type", values: []string{"", "SystemAssigned"}, weight: 1},
			{attribute: "identity.type", values: []string{"", "None"}, onlyInAzure: true},
			{attribute: "storage_account_type", values: []string{"", "LRS", "GZRS"}},
			{attribute: "subnet_id", values: subnets},
			{attribute: "zone_redundant_enabled", values: switchValues},
			{attribute: "general_purpose_v2_enabled", values: switchValues},
			{attribute: "collation", values: []string{"", "Finnish_Swedish_CI_AS"}},
			{attribute: "timezone_id", values: []string{"", "GMT Standard Time"}},
		},
		portal: func(attribute string, live values) string {
			switch value := live[attribute]; attribute {
			case "sku_name":
				return at("sku.name", text(cmp.Or(values{"GP_Gen8IH": "GP_G8IH"}[value], value)))
			case "identity.type":
				return identityPatch(value)
			case "storage_account_type":
				return at("properties.requestedBackupStorageRedundancy", text(values{"": "Geo", "LRS": "Local", "GZRS": "GeoZone"}[value]))
			case "database_format":
				return at("properties.databaseFormat", text(cmp.Or(value, "SQLServer2022")))
			case "timezone_id":
				return at("properties.timezoneId", text(cmp.Or(value, "UTC")))
			}
			return sqlPatch(attribute, live)
		},
	})
}

const administratorPassword = "CANARY-Passw0rd-of-some-length"

func sqlPatch(attribute string, live values) string {
	if attribute == "collation" {
		return at("properties.collation", text(cmp.Or(live[attribute], "SQL_Latin1_General_CP1_CI_AS")))
	}
	return at("properties."+values{
		"auto_pause_delay_in_minutes":     "autoPauseDelay",
		"enclave_type":                    "preferredEnclaveType",
		"general_purpose_v2_enabled":      "isGeneralPurposeV2",
		"high_availability_replica_count": "highAvailabilityReplicaCount",
		"ledger_enabled":                  "isLedgerOn",
		"license_type":                    "licenseType",
		"max_size_bytes":                  "maxSizeBytes",
		"min_capacity":                    "minCapacity",
		"secondary_type":                  "secondaryType",
		"storage_size_in_gb":              "storageSizeInGB",
		"subnet_id":                       "subnetId",
		"vcores":                          "vCores",
		"zone_redundant":                  "zoneRedundant",
		"zone_redundant_enabled":          "zoneRedundant",
	}[attribute], literal(live[attribute]))
}
