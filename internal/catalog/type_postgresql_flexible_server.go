package catalog

import (
	"slices"
	"strings"
)

const (
	postgresSizeAttribute = "storage_mb"
	postgresTierAttribute = "storage_tier"

	postgresKeyPath     = "properties.dataEncryption.type"
	postgresClusterPath = "properties.cluster.clusterSize"
)

func init() {
	watch(&Type{
		Terraform:  "azurerm_postgresql_flexible_server",
		ARM:        "Microsoft.DBforPostgreSQL/flexibleServers",
		APIVersion: "2025-08-01",
		Noun:       "PostgreSQL server",
		Created:    systemCreatedPath,
		Recovery:   serverRecovery,
		Context:    []string{autoGrowPath},
		Cause:      serverCause(postgresSizeAttribute),
		Grown:      autoGrown(postgresSizeAttribute),
		Paths: map[string]string{
			"auto_grow_enabled":     autoGrowPath,
			"backup_retention_days": "properties.backup.backupRetentionDays",
		},
		Imported: Values{"create_mode": "", "point_in_time_restore_time_in_utc": ""},
		Attributes: []Attribute{
			{
				Name: postgresSizeAttribute, ARM: []string{serverSizePath}, Read: scaled(serverSizePath, 1024), Omitted: Computed, Class: ClassSKU,
				Rules: []Rule{
					{Versions: since(4, 27), When: lowered, Outcome: Replace, Why: "Storage cannot shrink, so a smaller size replaces the server."},
					{
						Versions: before(4, 27), When: lowered, Outcome: Update, Why: "A smaller size is planned as an update.",
						Effect: "The apply then fails: storage cannot shrink.",
					},
					{Outcome: Update, Why: "Storage grows in place."},
				},
			},
			adjustable(postgresTierAttribute, "properties.storage.tier", Computed, ClassSKU).in(since(3, 93)),
			{
				Name: "version", ARM: []string{"properties.version"}, Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{
					{When: lowered, Outcome: Replace, Why: "An older major version replaces the server."},
					{Versions: since(4, 27), Outcome: Update, Why: "A newer one is an upgrade in place.", Effect: majorUpgrade},
					{
						Versions: Span{v(3, 44), v(4, 27)}, When: func(d difference) bool { return same(d.allWanted["create_mode"], "Update") },
						Outcome: Update, Why: "With create_mode Update, a newer one is an upgrade in place.", Effect: majorUpgrade,
					},
					{Versions: before(4, 27), Outcome: Replace, Why: "Otherwise a newer one replaces the server too."},
				},
			},
			{
				// Azure does not report it.
				Name: "create_mode", Versions: before(4, 27), Class: ClassSetting,
				Rules: []Rule{
					{
						Versions: since(3, 44), Outcome: None, Why: "Setting it to Update goes with an upgrade in place.",
						When: func(d difference) bool {
							return same(d.wanted, "Update") && numberOf(d.allWanted["version"]) > numberOf(d.allLive["version"])
						},
					},
					{Outcome: Replace, Why: "Any other change replaces the server."},
				},
			},
			serverSKUAttribute,
			serverZone(Defaulted), highAvailability, standbyZone(Defaulted),
			{
				Name: "identity.type", ARM: []string{"identity.type"}, Canonical: identityType, MarksBlock: true, Class: ClassSetting,
				Rules: []Rule{
					{
						Versions: since(4, 33), Outcome: Replace, Why: "Dropping a user-assigned identity replaces the server.",
						When: func(d difference) bool { return hasUserIdentity(d.live) && !hasUserIdentity(d.wanted) },
					},
					{Outcome: Update, Why: "Any other change of identity happens in place."},
				},
			},
			geoBackup,
			{
				Name: "customer_managed_key.#", ARM: []string{postgresKeyPath}, Default: "0", Class: ClassSetting, Rules: alwaysReplace,
				Read: func(properties Values) string { return blockCount(same(properties[postgresKeyPath], "AzureKeyVault")) },
			},
			{
				Name: "cluster.size", Versions: since(4, 60), ARM: []string{postgresClusterPath}, MarksBlock: true, Class: ClassSKU,
				Rules: []Rule{
					{
						When:    func(d difference) bool { return d.live == "" || d.wanted == "" || lowered(d) },
						Outcome: Replace, Why: "Adding, dropping or shrinking the cluster replaces the server.",
					},
					{Outcome: Update, Why: "A cluster grows in place."},
				},
			},
			fixedValue("delegated_subnet_id", serverSubnetPath, ""),
			{Name: "source_server_id", ARM: []string{serverSourcePath}, Sticky: true, Class: ClassSetting, Rules: alwaysReplace},
			{
				Name: "administrator_login", ARM: []string{"properties.administratorLogin"}, Verbatim: true, Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{
					{When: liveIs(""), Outcome: Update, Why: "A first administrator is added in place."},
					{Outcome: Replace, Why: "Renaming the administrator replaces the server."},
				},
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
		Checks: []Check{
			{Attribute: postgresTierAttribute, When: tierMisfitsSize, Why: "The configured storage tier is not valid for the planned size."},
			{
				Versions: since(4, 70), Attribute: skuNameAttribute, Why: "A server cannot move between confidential and other compute.",
				When: func(d difference) bool { return d.live != "" && isConfidential(d.live) != isConfidential(d.wanted) },
			},
			{
				Versions: since(4, 60), Attribute: "version", Why: "A server with a cluster block cannot change its version.",
				When: func(d difference) bool {
					return d.allWanted["cluster.size"] != "" && d.live != "" && d.live != d.wanted
				},
			},
		},
		Hints: []versionHint{
			{key: postgresTierAttribute, atLeast: v(3, 93)},
			{key: "administrator_password_wo_version", atLeast: v(4, 21)},
			{key: "cluster", atLeast: v(4, 60)},
		},
		Children: slices.Concat(
			[]*Type{inside("azurerm_postgresql_flexible_server_backup", "backups", "").withNoun("backup")},
			settings("azurerm_postgresql_flexible_server_", "active_directory_administrator", "configuration", "firewall_rule")),
	})
}

// postgresTiers gives the lowest and highest performance tier of each size in MB.
var postgresTiers = map[string][2]float64{
	"32768": {4, 50}, "65536": {6, 50}, "131072": {10, 50}, "262144": {15, 50}, "524288": {20, 50},
	"1048576": {30, 50}, "2097152": {40, 50}, "4193280": {50, 50}, "4194304": {50, 50},
	"8388608": {60, 80}, "16777216": {70, 80}, "33553408": {80, 80},
}

func tierMisfitsSize(d difference) bool {
	valid, listed := postgresTiers[d.allWanted[postgresSizeAttribute]]
	tier := numberOf(strings.TrimPrefix(d.wanted, "P"))
	return d.written[postgresTierAttribute] && listed && tier > 0 && (tier < valid[0] || tier > valid[1])
}

// isConfidential knows such SKUs by the C in GP_Standard_DC2ads_v5.
func isConfidential(sku string) bool {
	parts := strings.Split(sku, "_")
	return len(parts) > 2 && len(parts[2]) > 1 && parts[2][1] == 'C'
}

func identityType(kind string) string {
	if same(kind, "None") {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(kind, " ", ""), ",", ", ")
}

func hasUserIdentity(kind string) bool {
	return strings.Contains(strings.ToLower(kind), "userassigned")
}
