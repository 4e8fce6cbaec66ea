package compare

import "strings"

const (
	postgresSizeAttribute = "storage_mb"
	postgresTierAttribute = "storage_tier"

	postgresKeyPath     = "properties.dataEncryption.type"
	postgresClusterPath = "properties.cluster.clusterSize"
)

func init() {
	watch(&Type{
		terraform:  "azurerm_postgresql_flexible_server",
		arm:        "Microsoft.DBforPostgreSQL/flexibleServers",
		apiVersion: "2025-08-01",
		noun:       "PostgreSQL server",
		created:    systemCreatedPath,
		recovery:   serverRecovery,
		context:    []string{autoGrowPath},
		cause:      serverCause(postgresSizeAttribute),
		attributes: []attribute{
			{
				name: postgresSizeAttribute, arm: []string{serverSizePath}, read: scaled(serverSizePath, 1024), omitted: computed, class: ClassSKU,
				rules: []rule{
					{versions: since(4, 27), when: lowered, outcome: Replace, why: "Storage cannot shrink, so a smaller size replaces the server."},
					{
						versions: before(4, 27), when: lowered, outcome: Update, why: "A smaller size is planned as an update.",
						effect: "The apply then fails: storage cannot shrink.",
					},
					{outcome: Update, why: "Storage grows in place."},
				},
			},
			adjustable(postgresTierAttribute, "properties.storage.tier", computed, ClassSKU).in(since(3, 93)),
			{
				name: "version", arm: []string{"properties.version"}, omitted: computed, class: ClassSetting,
				rules: []rule{
					{when: lowered, outcome: Replace, why: "An older major version replaces the server."},
					{versions: since(4, 27), outcome: Update, why: "A newer one is an upgrade in place.", effect: majorUpgrade},
					{
						versions: span{v(3, 44), v(4, 27)}, when: func(d difference) bool { return same(d.allWanted["create_mode"], "Update") },
						outcome: Update, why: "With create_mode Update, a newer one is an upgrade in place.", effect: majorUpgrade,
					},
					{versions: before(4, 27), outcome: Replace, why: "Otherwise a newer one replaces the server too."},
				},
			},
			{
				name: "create_mode", versions: span{v(3, 44), v(4, 27)}, read: func(Values) string { return "" }, sticky: true, class: ClassSetting,
				rules: []rule{{outcome: None, why: "Azure does not report it. It is read only to judge a change of version."}},
			},
			serverSKURow,
			serverZoneRow(defaulted), availabilityRow, standbyZoneRow(defaulted),
			{
				name: "identity.type", arm: []string{"identity.type"}, canonical: identityType, marksBlock: true, class: ClassSetting,
				rules: []rule{
					{
						versions: since(4, 33), outcome: Replace, why: "Dropping a user-assigned identity replaces the server.",
						when: func(d difference) bool { return hasUserIdentity(d.live) && !hasUserIdentity(d.wanted) },
					},
					{outcome: Update, why: "Any other change of identity happens in place."},
				},
			},
			geoBackupRow,
			{
				name: "customer_managed_key.#", arm: []string{postgresKeyPath}, fallback: "0", class: ClassSetting, rules: alwaysReplace,
				read: func(properties Values) string { return blockCount(same(properties[postgresKeyPath], "AzureKeyVault")) },
			},
			{
				name: "cluster.size", versions: since(4, 60), arm: []string{postgresClusterPath}, marksBlock: true, class: ClassSKU,
				rules: []rule{
					{
						when:    func(d difference) bool { return d.live == "" || d.wanted == "" || lowered(d) },
						outcome: Replace, why: "Adding, dropping or shrinking the cluster replaces the server.",
					},
					{outcome: Update, why: "A cluster grows in place."},
				},
			},
			fixedValue("delegated_subnet_id", serverSubnetPath, ""),
			{name: "source_server_id", arm: []string{serverSourcePath}, sticky: true, class: ClassSetting, rules: alwaysReplace},
			{
				name: "administrator_login", arm: []string{"properties.administratorLogin"}, omitted: computed, class: ClassSetting,
				rules: []rule{
					{when: liveIs(""), outcome: Update, why: "A first administrator is added in place."},
					{outcome: Replace, why: "Renaming the administrator replaces the server."},
				},
			},
			nameRow, groupRow, locationRow,
		},
		checks: []check{
			{attribute: postgresTierAttribute, when: tierMisfitsSize, why: "The configured storage tier is not valid for the planned size."},
			{
				attribute: skuNameAttribute, why: "A server cannot move between confidential and other compute.",
				when: func(d difference) bool { return d.live != "" && isConfidential(d.live) != isConfidential(d.wanted) },
			},
			{
				versions: since(4, 60), attribute: "version", why: "A server with a cluster block cannot change its version.",
				when: func(d difference) bool {
					return d.allWanted["cluster.size"] != "" && d.live != "" && d.live != d.wanted
				},
			},
		},
		hints: []hint{
			{key: postgresTierAttribute, atLeast: v(3, 93)},
			{key: "administrator_password_wo_version", atLeast: v(4, 21)},
			{key: "cluster", atLeast: v(4, 60)},
		},
		children: childrenBelow("azurerm_postgresql_flexible_server_",
			"active_directory_administrator", "backup", "configuration", "database", "firewall_rule"),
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
