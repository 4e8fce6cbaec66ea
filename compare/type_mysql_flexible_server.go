package compare

const mysqlSizeAttribute = "storage.size_gb"

func init() {
	watch(&Type{
		terraform:  "azurerm_mysql_flexible_server",
		arm:        "Microsoft.DBforMySQL/flexibleServers",
		apiVersion: "2023-12-30",
		noun:       "MySQL server",
		created:    systemCreatedPath,
		recovery:   serverRecovery,
		context:    []string{autoGrowPath},
		cause:      serverCause(mysqlSizeAttribute),
		attributes: []attribute{
			{
				name: mysqlSizeAttribute, arm: []string{serverSizePath}, omitted: computed, class: ClassSKU,
				rules: []rule{
					{versions: since(3, 95), when: lowered, outcome: Replace, why: "Storage cannot shrink, so a smaller size replaces the server."},
					{
						versions: before(3, 95), when: lowered, outcome: Update, why: "A smaller size is planned as an update.",
						effect: "The apply then fails: storage cannot shrink.",
					},
					{outcome: Update, why: "Storage grows in place."},
				},
			},
			{
				name: "version", arm: []string{"properties.version"}, omitted: computed, class: ClassSetting,
				rules: []rule{
					{versions: before(4, 34), outcome: Replace, why: "Any change of version replaces the server."},
					{
						when:    func(d difference) bool { return parseRelease(d.wanted) < parseRelease(d.live) },
						outcome: Update, why: "An older version is planned as an update.",
						effect: "Expect the apply to fail: Azure does not downgrade a server.",
					},
					{outcome: Update, why: "A newer one is an upgrade in place.", effect: majorUpgrade},
				},
			},
			serverSKURow,
			serverZoneRow(defaulted).in(before(4, 26)), serverZoneRow(computed).in(since(4, 26)),
			availabilityRow,
			standbyZoneRow(defaulted).in(before(4, 26)), standbyZoneRow(computed).in(since(4, 26)),
			geoBackupRow,
			fixedValue("delegated_subnet_id", serverSubnetPath, ""),
			fixedValue("private_dns_zone_id", "properties.network.privateDnsZoneResourceId", ""),
			fixedValue("source_server_id", serverSourcePath, ""),
			nameRow, groupRow, locationRow,
		},
		hints: []hint{
			{key: "administrator_password_wo_version", atLeast: v(4, 21)},
			{key: "public_network_access", atLeast: v(4, 26)},
		},
		children: childrenBelow("azurerm_mysql_flexible_",
			"database", "server_active_directory_administrator", "server_configuration", "server_firewall_rule"),
	})
}
