//go:build conformance

package conformance

import "fmt"

// kind is a type of block in a graph. Like a [resourceType], it says what can be written
// and what can change, never what Terraform makes of it.
type kind struct {
	// block is "resource" if left empty, or else "data" or "variable".
	block, terraformType string
	holdsData            bool
	// arguments are expressions. PARENT stands for a reference to the parent.
	arguments values
	parent    *kind
	// mixedCase means that its name may have capitals.
	mixedCase bool
	// carried has a value and another valid one for each argument that may come
	// from elsewhere in the graph.
	carried map[string][2]string
	changes []change
}

// change is an edit, a change in the portal, or both.
type change struct {
	// before and after are laid over the arguments. "" leaves one out.
	before, after values
	// portal is a merge patch.
	portal string
}

func edit(argument, after string) change { return change{after: values{argument: after}} }

func drift(path, value string) change { return change{portal: at(path, value)} }

// tidied takes out arguments that the resource was created with.
func tidied(created values) change {
	after := values{}
	for name := range created {
		after[name] = ""
	}
	return change{before: created, after: after}
}

var (
	password   = literal(administratorPassword)
	tagChanges = []change{edit("tags", `{ owner = "us" }`), drift("tags.owner", `"someone"`)}
	logins     = map[string][2]string{"administrator_login": {"owner", "keeper"}}
)

func withTags(changes ...change) []change { return append(changes, tagChanges...) }

var (
	groupKind = &kind{terraformType: "azurerm_resource_group", mixedCase: true, changes: withTags(
		edit("location", `"northeurope"`), edit("location", `"uksouth"`), edit("managed_by", `"platform"`), drift("managedBy", `"platform"`),
	)}
	networkKind = &kind{
		terraformType: "azurerm_virtual_network", mixedCase: true, arguments: values{"address_space": `["10.0.0.0/16"]`},
		changes: withTags(edit("address_space", `["10.0.0.0/15"]`)),
	}
	subnetKind = &kind{
		terraformType: "azurerm_subnet", parent: networkKind, mixedCase: true,
		arguments: values{"resource_group_name": "PARENT.resource_group_name", "virtual_network_name": "PARENT.name", "address_prefixes": `["10.0.1.0/24"]`},
		changes:   []change{edit("address_prefixes", `["10.0.2.0/23"]`), edit("service_endpoints", `["Microsoft.Storage"]`)},
	}

	accountKind = &kind{
		terraformType: "azurerm_storage_account", holdsData: true, arguments: values{"account_tier": `"Standard"`},
		carried: map[string][2]string{"account_replication_type": {"LRS", "ZRS"}},
		changes: withTags(
			edit("account_replication_type", `"GRS"`), edit("is_hns_enabled", "true"), edit("https_traffic_only_enabled", "false"),
			drift("sku.name", `"Standard_ZRS"`), drift("sku.name", `"Standard_GRS"`), drift("properties.supportsHttpsTrafficOnly", "false"),
			change{after: values{"account_replication_type": `"ZRS"`}, portal: at("sku.name", `"Standard_ZRS"`)},
		),
	}
	snapshotKind = &kind{
		terraformType: "azurerm_snapshot", holdsData: true, mixedCase: true,
		arguments: values{"create_option": `"Copy"`, "source_uri": literal(elsewhere("Microsoft.Compute/disks/origin"))},
		changes:   withTags(edit("incremental_enabled", "true"), edit("public_network_access_enabled", "false"), drift("properties.incremental", "true")),
	}
	diskKind = &kind{
		terraformType: "azurerm_managed_disk", holdsData: true, mixedCase: true,
		arguments: values{"create_option": `"Empty"`, "disk_size_gb": "64", "storage_account_type": `"PremiumV2_LRS"`},
		carried:   map[string][2]string{"zone": {"1", "2"}},
		changes: withTags(
			edit("disk_size_gb", "128"), edit("disk_size_gb", `"64"`), drift("zones", `["3"]`), drift("properties.publicNetworkAccess", `"Disabled"`),
			change{before: values{"logical_sector_size": "4096"}, after: values{"logical_sector_size": "512"}}, tidied(values{"logical_sector_size": "512"}),
		),
	}
	sqlServerKind = &kind{
		terraformType: "azurerm_mssql_server", holdsData: true, carried: logins,
		arguments: values{"version": `"12.0"`, "administrator_login_password": password},
		changes: withTags(
			edit("version", `"2.0"`), edit("administrator_login", `"Owner"`), edit("administrator_login_password", `"CANARY-another-Passw0rd"`),
			drift("properties.administratorLogin", `"keeper"`),
			change{after: values{"administrator_login": `"keeper"`}, portal: at("properties.administratorLogin", `"keeper"`)},
		),
	}
	cosmosKind = &kind{
		terraformType: "azurerm_cosmosdb_account", holdsData: true,
		arguments: values{
			"offer_type": `"Standard"`, "consistency_policy.consistency_level": `"Session"`, "backup.type": `"Continuous"`,
			"geo_location.location": `"westeurope"`, "geo_location.failover_priority": "0",
		},
		changes: withTags(
			edit("create_mode", `"Default"`), tidied(values{"create_mode": `"Default"`}), edit("automatic_failover_enabled", "true"),
			drift("properties.enableFreeTier", "true"),
		),
	}
	cosmosDatabaseKind = &kind{
		terraformType: "azurerm_cosmosdb_sql_database", holdsData: true, mixedCase: true, parent: cosmosKind,
		arguments: values{"resource_group_name": "PARENT.resource_group_name", "account_name": "PARENT.name"},
	}
	postgresKind = &kind{
		terraformType: "azurerm_postgresql_flexible_server", holdsData: true, carried: logins,
		arguments: values{"version": `"15"`, "sku_name": `"GP_Standard_D2s_v3"`, "zone": `"1"`, "administrator_password": password},
		changes: withTags(
			edit("create_mode", `"Default"`), edit("version", `"14"`), edit("backup_retention_days", "14"), drift("properties.version", `"16"`),
			tidied(values{
				"create_mode": `"PointInTimeRestore"`, "point_in_time_restore_time_in_utc": `"2025-01-01T00:00:00Z"`,
				"source_server_id": literal(elsewhere("Microsoft.DBforPostgreSQL/flexibleServers/origin")),
			}),
		),
	}
	mysqlKind = &kind{
		terraformType: "azurerm_mysql_flexible_server", holdsData: true, carried: logins,
		arguments: values{"version": `"8.0.21"`, "sku_name": `"GP_Standard_D2ds_v4"`, "zone": `"1"`, "administrator_password": password},
		changes: withTags(
			edit("create_mode", `"Default"`), tidied(values{"create_mode": `"Default"`}), edit("backup_retention_days", "14"),
			drift("properties.administratorLogin", `"keeper"`),
		),
	}
	busKind = &kind{
		terraformType: "azurerm_servicebus_namespace", holdsData: true, mixedCase: true, arguments: values{"sku": `"Standard"`},
		changes: withTags(edit("local_auth_enabled", "false"), drift("sku.name", `"Premium"`)),
	}
)

// topKinds lie directly in a group. Those that are quick to create come more often.
var topKinds = []*kind{accountKind, accountKind, accountKind, diskKind, diskKind, sqlServerKind, sqlServerKind, cosmosKind, postgresKind, mysqlKind, busKind}

var childKinds = []*kind{
	{
		terraformType: "azurerm_storage_container", holdsData: true, parent: accountKind, arguments: values{"storage_account_id": "PARENT.id"},
		changes: []change{
			edit("metadata", `{ team = "blue" }`), edit("default_encryption_scope", `"finance"`), drift("properties.publicAccess", `"Blob"`),
		},
	},
	{
		terraformType: "azurerm_storage_share", holdsData: true, parent: accountKind, arguments: values{"storage_account_id": "PARENT.id", "quota": "100"},
		changes: []change{edit("quota", "200"), edit("enabled_protocol", `"NFS"`), edit("enabled_protocol", `"SMB"`), drift("properties.enabledProtocols", `"NFS"`)},
	},
	{
		terraformType: "azurerm_mssql_database", holdsData: true, mixedCase: true, parent: sqlServerKind,
		arguments: values{"server_id": "PARENT.id", "sku_name": `"S0"`},
		carried:   map[string][2]string{"collation": {"SQL_Latin1_General_CP1_CI_AS", "Finnish_Swedish_CI_AS"}},
		changes: withTags(
			edit("collation", `"SQL_LATIN1_GENERAL_CP1_CI_AS"`), edit("sku_name", `"S1"`), edit("create_mode", `"Default"`),
			tidied(values{"create_mode": `"Copy"`, "creation_source_database_id": literal(elsewhere(sqlServer + "/databases/origin"))}),
			tidied(values{"sample_name": `"AdventureWorksLT"`}), drift("properties.currentServiceObjectiveName", `"HS_Gen5_2"`),
		),
	},
	cosmosDatabaseKind,
	{
		terraformType: "azurerm_cosmosdb_sql_container", holdsData: true, mixedCase: true, parent: cosmosDatabaseKind,
		arguments: values{
			"resource_group_name": "PARENT.resource_group_name", "account_name": "PARENT.account_name", "database_name": "PARENT.name",
			"partition_key_paths": `["/id"]`,
		},
		changes: []change{
			edit("partition_key_paths", `["/tenant"]`), edit("partition_key_paths", `["/ID"]`), edit("unique_key.paths", `["/email"]`),
			edit("default_ttl", "3600"), edit("analytical_storage_ttl", "-1"), tidied(values{"analytical_storage_ttl": "-1"}),
			edit("partition_key_version", "1"), edit("partition_key_version", "2"), drift("properties.resource.analyticalStorageTtl", "-1"),
		},
	},
	{
		terraformType: "azurerm_postgresql_flexible_server_database", holdsData: true, mixedCase: true, parent: postgresKind,
		arguments: values{"server_id": "PARENT.id"}, carried: map[string][2]string{"collation": {"en_US.utf8", "de_DE.utf8"}},
		changes: []change{edit("charset", `"utf8"`), edit("charset", `"LATIN1"`), edit("collation", ""), drift("properties.charset", `"LATIN1"`)},
	},
	{
		terraformType: "azurerm_mysql_flexible_database", holdsData: true, mixedCase: true, parent: mysqlKind,
		arguments: values{"resource_group_name": "PARENT.resource_group_name", "server_name": "PARENT.name", "charset": `"utf8mb4"`},
		carried:   map[string][2]string{"collation": {"utf8mb4_bin", "utf8mb4_unicode_ci"}},
		changes:   []change{edit("charset", `"UTF8MB4"`), edit("collation", `"UTF8MB4_BIN"`), drift("properties.charset", `"latin1"`)},
	},
	{
		terraformType: "azurerm_servicebus_queue", holdsData: true, mixedCase: true, parent: busKind, arguments: values{"namespace_id": "PARENT.id"},
		changes: []change{
			edit("requires_session", "true"), edit("requires_session", "false"), edit("max_delivery_count", "5"),
			tidied(values{"requires_duplicate_detection": "true"}), drift("properties.requiresSession", "true"),
		},
	},
	{
		terraformType: "azurerm_servicebus_topic", holdsData: true, mixedCase: true, parent: busKind, arguments: values{"namespace_id": "PARENT.id"},
		changes: []change{edit("requires_duplicate_detection", "true"), edit("support_ordering", "true"), edit("partitioning_enabled", "true")},
	},
}

// generatorKind is a resource outside Azure that makes a value up.
type generatorKind struct {
	kind
	// token spells that value so that it fits into any name. SELF is the resource.
	token string
	// watch is the argument that takes any value, and wrap puts one into its shape.
	watch, wrap string
}

func random(name, token string, arguments values, changes ...change) *generatorKind {
	return &generatorKind{kind{terraformType: "random_" + name, arguments: arguments, changes: changes}, token, "keepers", "{ v = %s }"}
}

func (k *generatorKind) wrapped(value string) string { return fmt.Sprintf(k.wrap, value) }

const shortID = "substr(SELF.id, 0, 8)"

var (
	plainString = values{"length": "6", "special": "false", "upper": "false"}
	stringKind  = random("string", "SELF.result", plainString, edit("length", "8"), edit("length", `"6"`), edit("numeric", "true"), edit("min_numeric", "2"))
	nullKind    = &generatorKind{kind{terraformType: "null_resource"}, shortID, "triggers", "{ v = %s }"}
	inputKind   = &generatorKind{kind{terraformType: "terraform_data", changes: []change{edit("triggers_replace", "2")}}, shortID, "input", "%s"}

	generatorKinds = []*generatorKind{
		stringKind, stringKind, nullKind, inputKind,
		{kind{terraformType: "terraform_data", changes: []change{edit("input", "2")}}, shortID, "triggers_replace", "[%s]"},
		random("id", "SELF.hex", values{"byte_length": "4"}, edit("byte_length", "5"), edit("prefix", `"p"`)),
		random("integer", "tostring(SELF.result)", values{"min": "100000", "max": "999999"}, edit("max", "9999999"), edit("seed", `"s"`)),
		random("pet", "substr(SELF.id, 0, 8)", values{"length": "1"}, edit("separator", `"-"`), edit("separator", `"x"`), edit("prefix", `"p"`)),
		random("uuid", "substr(SELF.result, 0, 8)", nil),
	}
	passwordKind = random("password", "SELF.result", values{"length": "20", "special": "false", "min_upper": "1", "min_lower": "1", "min_numeric": "1"}, edit("length", "24"))
	shuffleKind  = &kind{terraformType: "random_shuffle", changes: []change{edit("seed", `"s"`)}}

	variableKind     = &kind{block: "variable"}
	clientConfigKind = &kind{block: "data", terraformType: "azurerm_client_config"}
	remoteStateKind  = &kind{block: "data", terraformType: "terraform_remote_state", arguments: values{"backend": `"local"`}}
)
