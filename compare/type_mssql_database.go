package compare

import (
	"math"
	"slices"
	"strings"
)

const (
	skuNameAttribute  = "sku_name"
	serverIDAttribute = "server_id"

	sqlSizePath      = "properties.maxSizeBytes"
	sqlBackupPath    = "properties.requestedBackupStorageRedundancy"
	sqlSecondaryPath = "properties.secondaryType"
	sqlAPIVersion    = "2023-08-01-preview"

	gibibyte = 1 << 30
)

func init() {
	watch(&Type{
		terraform:  "azurerm_mssql_database",
		arm:        "Microsoft.Sql/servers/databases",
		apiVersion: sqlAPIVersion,
		noun:       "SQL database",
		created:    "properties.creationDate",
		recovery: "While its server exists, a deleted database can be restored from its backups until they expire " +
			"(in the portal: the server, Deleted databases).",
		context: []string{skuNamePath, "sku.tier", "sku.capacity"}, // For azapi_resource.
		cause:   sqlDatabaseCause,
		attributes: slices.Concat([]attribute{
			{
				name: skuNameAttribute, arm: []string{"properties.currentServiceObjectiveName"}, omitted: computed, class: ClassSKU,
				rules: []rule{
					{
						when:    func(d difference) bool { return isHyperscale(d.live) && !isHyperscale(d.wanted) },
						outcome: Replace, why: "Leaving Hyperscale, even for an elastic pool, replaces the database.",
					},
					{
						when:    func(d difference) bool { return !isHyperscale(d.live) && isHyperscale(d.wanted) },
						outcome: Update, why: "A move to Hyperscale happens in place.",
						effect: "That migrates the database to Hyperscale, which Terraform cannot leave without replacing it.",
					},
					{outcome: Update, why: "Any other change of SKU happens in place.", effect: "Scaling drops open connections when it ends."},
				},
			},
			{
				name: "elastic_pool_id", arm: []string{"properties.elasticPoolId"}, class: ClassSKU,
				rules: []rule{
					{
						when:    func(d difference) bool { return d.wanted == "" && same(d.allWanted[skuNameAttribute], "ElasticPool") },
						outcome: Update, why: "Leaving a pool takes a sku_name of the database's own.",
						effect: "The apply then fails: the database would leave its pool without a SKU.",
					},
					{outcome: Update, why: "A database joins or leaves a pool in place."},
				},
			},
			{
				name: "max_size_gb", arm: []string{sqlSizePath}, read: sqlDatabaseSize, omitted: computed, class: ClassSKU,
				rules: []rule{
					{
						when: lowered, outcome: Update, why: "The size limit is lowered in place.",
						effect: "The apply fails if the data has outgrown the lower size limit.",
					},
					{outcome: Update, why: "The size limit is raised in place."},
				},
			},
			serverlessSetting("min_capacity", "properties.minCapacity"),
			serverlessSetting("auto_pause_delay_in_minutes", "properties.autoPauseDelay"),
			{
				name: "storage_account_type", arm: []string{sqlBackupPath, sqlSecondaryPath}, read: sqlBackupRedundancy,
				fallback: "Geo", class: ClassSetting,
				rules: []rule{
					{versions: before(3, 1), outcome: Replace, why: "A change of backup redundancy replaces the database."},
					{
						when: func(d difference) bool {
							return oneOf(d.live, "Geo", "GeoZone") && !oneOf(d.wanted, "Geo", "GeoZone")
						},
						outcome: Update, why: "Geo-redundant backups are dropped in place.",
						effect: "The database can then no longer be restored in another region.",
					},
					{outcome: Update, why: "Any other change of backup redundancy happens in place."},
				},
			},
			{name: "zone_redundant", arm: []string{"properties.zoneRedundant"}, absent: no, omitted: computed, class: ClassSetting, rules: alwaysUpdate},
			{name: "secondary_type", versions: since(3, 98), arm: []string{sqlSecondaryPath}, omitted: computed, class: ClassSetting, rules: alwaysReplace},
			{name: "collation", arm: []string{"properties.collation"}, omitted: computed, class: ClassSetting, rules: alwaysReplace},
			{name: "ledger_enabled", arm: []string{"properties.isLedgerOn"}, absent: no, omitted: computed, class: ClassSetting, rules: alwaysReplace},
		}, enclaveRows, []attribute{
			nameRow,
			{
				name: serverIDAttribute, arm: []string{"id"}, read: parentResourceID, omitted: required, identity: true,
				class: ClassRenamed, rules: alwaysReplace,
			},
		}),
		checks: []check{serverlessCheck("min_capacity"), serverlessCheck("auto_pause_delay_in_minutes")},
		hints:  []hint{{key: "secondary_type", atLeast: v(3, 98)}},
		children: []childType{
			{terraform: "azurerm_mssql_database_extended_auditing_policy"},
			{terraform: "azurerm_mssql_database_vulnerability_assessment_rule_baseline"},
			{terraform: "azurerm_mssql_job_agent", parentID: "database_id"},
		},
	})
}

// enclaveRows hold for databases and elastic pools alike.
var enclaveRows = []attribute{
	adjustable("enclave_type", "properties.preferredEnclaveType", computed, ClassSetting).in(span{v(3, 98), v(5, 0)}),
	{
		name: "enclave_type", versions: since(5, 0), arm: []string{"properties.preferredEnclaveType"}, class: ClassSetting,
		rules: []rule{
			{when: wantedIs(""), outcome: Replace, why: "Once Azure reports an enclave type, even Default, leaving it out forces a replace."},
			{outcome: Update, why: "A change between VBS and Default happens in place."},
		},
	},
}

// isHyperscale minds letter case, as the provider does.
func isHyperscale(sku string) bool { return strings.HasPrefix(sku, "HS") }

func isServerless(sku string) bool {
	return strings.HasPrefix(sku, "GP_S_") || strings.HasPrefix(sku, "HS_S_")
}

func serverlessSetting(name, armPath string) attribute {
	return attribute{name: name, arm: []string{armPath}, absent: "0", omitted: computed, class: ClassSKU, rules: alwaysUpdate}
}

// serverlessCheck starts at the oldest release that was seen to make it.
func serverlessCheck(name string) check {
	return check{
		versions: since(4, 74), attribute: name, why: "Only a serverless database may set " + name + ".",
		when: func(d difference) bool {
			return d.written[name] && numberOf(d.wanted) > 0 && !isServerless(d.allWanted[skuNameAttribute])
		},
	}
}

// sqlDatabaseSize rounds down to whole gigabytes, but for the two sizes below one.
func sqlDatabaseSize(properties Values) string {
	switch bytes := numberOf(properties[sqlSizePath]); bytes {
	case 100 << 20:
		return "0.1"
	case 500 << 20:
		return "0.5"
	default:
		// Hyperscale, which has no limit, reports -1.
		return decimal(math.Floor(max(bytes, 0) / gibibyte))
	}
}

// sqlBackupRedundancy makes up a value for a named replica, as the provider does.
func sqlBackupRedundancy(properties Values) string {
	if same(properties[sqlSecondaryPath], "Named") {
		return "Geo"
	}
	return properties[sqlBackupPath]
}

// parentResourceID drops the last type and name from the id.
func parentResourceID(properties Values) string {
	segments := strings.Split(properties["id"], "/")
	return strings.Join(segments[:max(len(segments)-2, 0)], "/")
}

func sqlDatabaseCause(properties Values, changes []Change) string {
	if _, changed := changeOf(changes, "secondary_type"); changed && properties[sqlSecondaryPath] == "" {
		return "Likely cause: a failover, or the end of replication, has made this secondary a primary. It may hold the only current data."
	}
	return ""
}
