package catalog

import (
	"math"
	"slices"
	"strings"
)

const (
	skuNameAttribute = "sku_name"

	sqlSizePath      = "properties.maxSizeBytes"
	sqlBackupPath    = "properties.requestedBackupStorageRedundancy"
	sqlSecondaryPath = "properties.secondaryType"
	sqlAPIVersion    = "2023-08-01-preview"

	gibibyte = 1 << 30
)

func init() {
	watch(&Type{
		Terraform:  "azurerm_mssql_database",
		ARM:        "Microsoft.Sql/servers/databases",
		APIVersion: sqlAPIVersion,
		Noun:       "SQL database",
		Created:    "properties.creationDate",
		Recovery: "While its server exists, a deleted database can be restored from its backups until they expire " +
			"(in the portal: the server, Deleted databases).",
		Context: []string{skuNamePath, "sku.tier", "sku.capacity"}, // For azapi_resource.
		Cause:   sqlDatabaseCause,
		Paths: map[string]string{
			"license_type": "properties.licenseType",
			"read_scale":   "properties.readScale",
		},
		Imported: Values{"create_mode": "Default", "creation_source_database_id": ""},
		Attributes: slices.Concat([]Attribute{
			{
				Name: skuNameAttribute, ARM: []string{"properties.currentServiceObjectiveName"}, Omitted: Computed, Class: ClassSKU,
				Rules: []Rule{
					{
						When:    func(d difference) bool { return isHyperscale(d.live) && !isHyperscale(d.wanted) },
						Outcome: Replace, Why: "Leaving Hyperscale, even for an elastic pool, replaces the database.",
					},
					{
						When:    func(d difference) bool { return !isHyperscale(d.live) && isHyperscale(d.wanted) },
						Outcome: Update, Why: "A move to Hyperscale happens in place.",
						Effect: "That migrates the database to Hyperscale, which Terraform cannot leave without replacing it.",
					},
					{Outcome: Update, Why: "Any other change of SKU happens in place.", Effect: "Scaling drops open connections when it ends."},
				},
			},
			{
				Name: "elastic_pool_id", ARM: []string{"properties.elasticPoolId"}, Class: ClassSKU,
				Rules: []Rule{
					{
						When:    func(d difference) bool { return d.wanted == "" && same(d.allWanted[skuNameAttribute], "ElasticPool") },
						Outcome: Update, Why: "Leaving a pool takes a sku_name of the database's own.",
						Effect: "The apply then fails: the database would leave its pool without a SKU.",
					},
					{Outcome: Update, Why: "A database joins or leaves a pool in place."},
				},
			},
			{
				Name: "max_size_gb", ARM: []string{sqlSizePath}, Read: sqlDatabaseSize, Omitted: Computed, Class: ClassSKU,
				Rules: []Rule{
					{
						When: lowered, Outcome: Update, Why: "The size limit is lowered in place.",
						Effect: "The apply fails if the data has outgrown the lower size limit.",
					},
					{Outcome: Update, Why: "The size limit is raised in place."},
				},
			},
			serverlessSetting("min_capacity", "properties.minCapacity"),
			serverlessSetting("auto_pause_delay_in_minutes", "properties.autoPauseDelay"),
			{
				Name: "storage_account_type", ARM: []string{sqlBackupPath, sqlSecondaryPath}, Read: sqlBackupRedundancy,
				Default: "Geo", Class: ClassSetting,
				Rules: []Rule{
					{Versions: before(3, 1), Outcome: Replace, Why: "A change of backup redundancy replaces the database."},
					{
						When: func(d difference) bool {
							return oneOf(d.live, "Geo", "GeoZone") && !oneOf(d.wanted, "Geo", "GeoZone")
						},
						Outcome: Update, Why: "Geo-redundant backups are dropped in place.",
						Effect: "The database can then no longer be restored in another region.",
					},
					{Outcome: Update, Why: "Any other change of backup redundancy happens in place."},
				},
			},
			{Name: "zone_redundant", ARM: []string{"properties.zoneRedundant"}, Absent: no, Omitted: Computed, Class: ClassSetting, Rules: alwaysUpdate},
			{Name: "secondary_type", Versions: since(3, 98), ARM: []string{sqlSecondaryPath}, Omitted: Computed, Class: ClassSetting, Rules: alwaysReplace},
			{Name: "collation", ARM: []string{"properties.collation"}, Verbatim: true, Omitted: Computed, Class: ClassSetting, Rules: alwaysReplace},
			{Name: "ledger_enabled", ARM: []string{"properties.isLedgerOn"}, Absent: no, Omitted: Computed, Class: ClassSetting, Rules: alwaysReplace},
		}, enclaveAttributes, []Attribute{
			nameAttribute,
			parentAttribute(ServerID),
		}),
		Checks: []Check{serverlessCheck("min_capacity"), serverlessCheck("auto_pause_delay_in_minutes")},
		Hints:  []versionHint{{key: "secondary_type", atLeast: v(3, 98)}},
		Children: []*Type{
			{Terraform: "azurerm_mssql_database_extended_auditing_policy"},
			{Terraform: "azurerm_mssql_database_vulnerability_assessment_rule_baseline"},
			{Terraform: "azurerm_mssql_job_agent", ParentID: "database_id"},
		},
	})
}

// enclaveAttributes hold for databases and elastic pools alike.
var enclaveAttributes = []Attribute{
	adjustable("enclave_type", "properties.preferredEnclaveType", Computed, ClassSetting).in(Span{v(3, 98), v(5, 0)}),
	{
		Name: "enclave_type", Versions: since(5, 0), ARM: []string{"properties.preferredEnclaveType"}, Class: ClassSetting,
		Rules: []Rule{
			{When: wantedIs(""), Outcome: Replace, Why: "Once Azure reports an enclave type, even Default, leaving it out forces a replace."},
			{Outcome: Update, Why: "A change between VBS and Default happens in place."},
		},
	},
}

// isHyperscale minds letter case, as the provider does.
func isHyperscale(sku string) bool { return strings.HasPrefix(sku, "HS") }

func isServerless(sku string) bool {
	return strings.HasPrefix(sku, "GP_S_") || strings.HasPrefix(sku, "HS_S_")
}

func serverlessSetting(name, armPath string) Attribute {
	return Attribute{Name: name, ARM: []string{armPath}, Absent: "0", Omitted: Computed, Class: ClassSKU, Rules: alwaysUpdate}
}

func serverlessCheck(name string) Check {
	return Check{
		Versions: since(4, 59), Attribute: name, Why: "Only a serverless database may set " + name + ".",
		When: func(d difference) bool {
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

func sqlDatabaseCause(properties Values, changes Changes) string {
	if _, changed := changes["secondary_type"]; changed && properties[sqlSecondaryPath] == "" {
		return "Likely cause: a failover, or the end of replication, has made this secondary a primary. It may hold the only current data."
	}
	return ""
}
