package catalog

import (
	"cmp"
	"slices"
	"strings"
)

const (
	cosmosBackupAttribute = "backup.type"

	cosmosCapabilitiesPath = "properties.capabilities.name"
	cosmosRegionsPath      = "properties.failoverPolicies.locationName"
	cosmosLocationsPath    = "properties.locations.locationName"
	cosmosZonesPath        = "properties.locations.isZoneRedundant"
	cosmosPrioritiesPath   = "properties.failoverPolicies.failoverPriority"
)

func init() {
	watch(&Type{
		Terraform:  "azurerm_cosmosdb_account",
		ARM:        "Microsoft.DocumentDB/databaseAccounts",
		APIVersion: "2024-08-15",
		Noun:       "Cosmos DB account",
		Created:    systemCreatedPath,
		Recovery: "Do not apply: an account with continuous backup can be restored for 7 or 30 days, " +
			"and one with periodic backup only by Azure support, who must be asked at once.",
		Cause:   cosmosCause,
		Context: []string{cosmosLocationsPath, cosmosZonesPath},
		Attributes: []Attribute{
			{
				Name: cosmosBackupAttribute, ARM: []string{"properties.backupPolicy.type"}, Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{
					{
						When:    func(d difference) bool { return same(d.live, "Continuous") && same(d.wanted, "Periodic") },
						Outcome: Replace, Why: "Going back from Continuous to Periodic backup replaces the account.",
					},
					{Outcome: Update, Why: "Continuous backup is switched on in place.", Effect: "Continuous backup cannot be switched off again."},
				},
			},
			cosmosBackupDetail("backup.tier", "properties.backupPolicy.continuousModeProperties.tier", Rule{
				When: wantedIs("Continuous7Days"), Outcome: Update, Why: "The backup window is shortened in place.",
				Effect: "Restore points older than 7 days are lost at once.",
			}),
			cosmosBackupDetail("backup.storage_redundancy", "properties.backupPolicy.periodicModeProperties.backupStorageRedundancy"),
			{
				Name: "analytical_storage_enabled", ARM: []string{"properties.enableAnalyticalStorage"}, Absent: no, Default: no, Class: ClassSetting,
				Rules: slices.Concat(
					[]Rule{{Versions: before(3, 36), Outcome: Replace, Why: "Any change of analytical storage replaces the account."}},
					oneWay("analytical storage", Span{})),
			},
			{
				Name: "capabilities.#", ARM: []string{cosmosCapabilitiesPath}, Omitted: Computed, Class: ClassSetting,
				Read:  func(properties Values) string { return capabilitySet(properties[cosmosCapabilitiesPath]) },
				Parts: []string{"capabilities.name"},
				Join:  func(parts Values) string { return capabilitySet(parts["capabilities.name"]) },
				Rules: []Rule{
					{
						When:    func(d difference) bool { return len(capabilitiesOf(d.live)) == len(capabilitiesOf(d.wanted)) },
						Outcome: Update, Why: "Swapping capabilities one for one is planned as an update.",
						Effect: "Azure may refuse it: most capabilities cannot be taken off an account.",
					},
					{Versions: before(3, 36), Outcome: Replace, Why: "Adding or dropping any capability replaces the account."},
					{
						When: capabilitiesFixed, Outcome: Replace,
						Why: "Dropping a capability other than EnableMongoRetryableWrites or DisableRateLimitingResponses replaces the account, " +
							"as does adding one that must be there from the start, such as EnableServerless.",
					},
					{Outcome: Update, Why: "The other capabilities are added or dropped in place."},
				},
			},
			cosmosRegions(false).in(before(4, 78)), cosmosRegions(true).in(since(4, 78)),
			{
				Name: "key_vault_key_id", ARM: []string{"properties.keyVaultKeyUri"}, Canonical: versionlessKey, Sticky: true, Class: ClassSetting,
				Parts: []string{"key_vault_key_id", "managed_hsm_key_id"},
				Join:  func(parts Values) string { return cmp.Or(parts["key_vault_key_id"], parts["managed_hsm_key_id"]) },
				Rules: alwaysReplace,
			},
			{Name: "kind", ARM: []string{"kind"}, Absent: cosmosNoSQL, Default: cosmosNoSQL, Class: ClassKind, Rules: alwaysReplace},
			{Name: "create_mode", ARM: []string{"properties.createMode"}, Omitted: Computed, Class: ClassSetting, Rules: alwaysReplace},
			optionalBlock("restore", "properties.restoreParameters", alwaysReplace),
			fixedFlag("free_tier_enabled", "properties.enableFreeTier").in(since(4, 0)),
			adjustable("mongo_server_version", "properties.apiProperties.serverVersion", Computed, ClassSetting),
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{{schemaVersion: 1, atLeast: v(4, 1)}},
		Children: slices.Concat(
			[]*Type{
				inside("azurerm_cosmosdb_cassandra_keyspace", "cassandraKeyspaces", ""),
				inside("azurerm_cosmosdb_gremlin_database", "gremlinDatabases", cosmosChildRecovery),
				inside("azurerm_cosmosdb_mongo_collection", "mongodbDatabases/collections", cosmosChildRecovery),
				inside("azurerm_cosmosdb_mongo_database", "mongodbDatabases", cosmosChildRecovery),
				inside("azurerm_cosmosdb_sql_database", "sqlDatabases", cosmosChildRecovery),
				inside("azurerm_cosmosdb_table", "tables", cosmosChildRecovery),
			},
			settings("azurerm_cosmosdb_",
				"mongo_role_definition", "mongo_user_definition", "sql_dedicated_gateway", "sql_function", "sql_role_assignment",
				"sql_role_definition", "sql_stored_procedure", "sql_trigger")),
	})
}

// zonalMark follows a region that is zone-redundant.
const zonalMark = " (zone-redundant)"

// cosmosRegions is the set of geo_location blocks. Older providers do not tell two
// apart by zone_redundant.
func cosmosRegions(zonesCount bool) Attribute {
	const region, priority, zonal = "geo_location.location", "geo_location.failover_priority", "geo_location.zone_redundant"
	a := Attribute{
		Name: "geo_location.#", ARM: []string{cosmosRegionsPath, cosmosPrioritiesPath}, Omitted: Required, Class: ClassSetting,
		Read: func(properties Values) string {
			order := failoverOrder(properties[cosmosRegionsPath], properties[cosmosPrioritiesPath])
			return markZonal(order, properties[cosmosLocationsPath], properties[cosmosZonesPath])
		},
		Parts: []string{region, priority, zonal},
		Join: func(parts Values) string {
			return markZonal(failoverOrder(parts[region], parts[priority]), parts[region], parts[zonal])
		},
		Rules: []Rule{
			{
				When:    func(d difference) bool { return writeRegionMoves(d.live, d.wanted) },
				Outcome: Update, Why: "Giving priority 0 to another of the account's regions is planned as an update.",
				Effect: "The apply then fails: the provider does not change the write region.",
			},
			{
				When:    func(d difference) bool { return len(without(regionsOf(d.live), regionsOf(d.wanted))) > 0 },
				Outcome: Update, Why: "A region that the configuration lacks is removed in place.",
				Effect: "That erases the copy of the data in each region that is removed.",
			},
			{Outcome: Update, Why: "Any other change of the regions happens in place."},
		},
	}
	if !zonesCount {
		a.Parts, a.Canonical = a.Parts[:2], func(order string) string { return strings.ReplaceAll(order, zonalMark, "") }
	}
	return a
}

func markZonal(order, regions, flags string) string {
	entries, names := Items(order), Items(regionName(regions))
	for i, flag := range Items(flags) {
		if flag == yes && i < len(names) {
			if at := slices.Index(regionsOf(order), names[i]); at >= 0 {
				entries[at] += zonalMark
			}
		}
	}
	return strings.Join(entries, ListSeparator)
}

// cosmosBackupDetail is a setting that only one type of backup has.
func cosmosBackupDetail(name, armPath string, special ...Rule) Attribute {
	withType := Rule{
		When:    func(d difference) bool { return d.differsIn(cosmosBackupAttribute) },
		Outcome: None, Why: "It comes and goes with the type of backup, which is reported instead.",
	}
	return Attribute{
		Name: name, ARM: []string{armPath}, Omitted: Computed, Class: ClassSetting,
		Rules: slices.Concat([]Rule{withType}, special, alwaysUpdate),
	}
}

const cosmosNoSQL = "GlobalDocumentDB"

var (
	removableCapabilities = []string{"EnableMongoRetryableWrites", "DisableRateLimitingResponses"}
	// addableCapabilities can be added to an account of any kind, and those of
	// addableByKind to one of that kind.
	addableCapabilities = []string{
		"AllowSelfServeUpgradeToMongo36", "DeleteAllItemsByPartitionKey", "DisableRateLimitingResponses",
		"EnableAggregationPipeline", "MongoDBv3.4", "mongoEnableDocLevelTTL",
	}
	addableByKind = map[string][]string{
		"globaldocumentdb": {"EnableFabricNetworkAclBypass"},
		"mongodb": {
			"EnableMongo16MBDocumentSupport", "EnableMongoRetryableWrites", "EnableMongoRoleBasedAccessControl",
			"EnablePartialUniqueIndex", "EnableTtlOnCustomPath", "EnableUniqueCompoundNestedDocs",
		},
	}
)

// capabilitySet spells no capabilities as "0", like any other count of blocks.
func capabilitySet(names string) string { return cmp.Or(asSet(names), "0") }

func capabilitiesOf(set string) []string { return without(Items(set), []string{"0"}) }

func capabilitiesFixed(d difference) bool {
	live, wanted := capabilitiesOf(d.live), capabilitiesOf(d.wanted)
	addable := addableByKind[strings.ToLower(d.allWanted["kind"])]
	return len(without(live, wanted, removableCapabilities)) > 0 || len(without(wanted, live, addableCapabilities, addable)) > 0
}

// failoverOrder spells regions with their priorities: "westeurope=0,northeurope=1".
func failoverOrder(regions, priorities string) string {
	entries, ranks := Items(regions), Items(priorities)
	if len(entries) != len(ranks) {
		return ""
	}
	for i, region := range entries {
		entries[i] = regionName(region) + "=" + ranks[i]
	}
	rank := func(entry string) float64 { return numberOf(entry[strings.LastIndexByte(entry, '=')+1:]) }
	slices.SortFunc(entries, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b)) })
	return strings.Join(entries, ListSeparator)
}

func regionsOf(order string) []string {
	regions := Items(order)
	for i, entry := range regions {
		regions[i], _, _ = strings.Cut(entry, "=")
	}
	return regions
}

// writeRegionMoves reports whether the wanted write region is a read region now.
func writeRegionMoves(liveOrder, wantedOrder string) bool {
	wanted := regionsOf(wantedOrder)
	return len(wanted) > 0 && slices.Index(regionsOf(liveOrder), wanted[0]) > 0
}

// versionlessKey cuts https://HOST/keys/NAME/VERSION after the name.
func versionlessKey(uri string) string {
	segments := strings.Split(uri, "/")
	return strings.Join(segments[:min(len(segments), 5)], "/")
}

func cosmosCause(_ Values, changes Changes) string {
	if c, changed := changes["restore.#"]; changed && c.Live == "1" {
		return "Likely cause: the account was restored from a backup. The apply would destroy the restored data."
	}
	if c, changed := changes["geo_location.#"]; changed && writeRegionMoves(c.Live, c.Wanted) && writeRegionMoves(c.Live, c.State) {
		return "Likely cause: a failover, which has made " + regionsOf(c.Live)[0] + " the write region."
	}
	return ""
}

const cosmosChildRecovery = "Restore it first: with continuous backup that is possible for 7 or 30 days. " +
	"With periodic backup, ask Azure support within 8 hours."
