package catalog

const mysqlSizeAttribute = "storage.size_gb"

func init() {
	watch(&Type{
		Terraform:  "azurerm_mysql_flexible_server",
		ARM:        "Microsoft.DBforMySQL/flexibleServers",
		APIVersion: "2023-12-30",
		Noun:       "MySQL server",
		Created:    systemCreatedPath,
		Recovery:   serverRecovery,
		Context:    []string{autoGrowPath},
		Cause:      serverCause(mysqlSizeAttribute),
		Grown:      autoGrown(mysqlSizeAttribute),
		Paths: map[string]string{
			"administrator_login":   "properties.administratorLogin",
			"backup_retention_days": "properties.backup.backupRetentionDays",
		},
		Imported: Values{"create_mode": "", "point_in_time_restore_time_in_utc": ""},
		Attributes: []Attribute{
			{
				Name: mysqlSizeAttribute, ARM: []string{serverSizePath}, Omitted: Computed, Class: ClassSKU,
				Rules: []Rule{
					{Versions: since(3, 95), When: lowered, Outcome: Replace, Why: "Storage cannot shrink, so a smaller size replaces the server."},
					{
						Versions: before(3, 95), When: lowered, Outcome: Update, Why: "A smaller size is planned as an update.",
						Effect: "The apply then fails: storage cannot shrink.",
					},
					{Outcome: Update, Why: "Storage grows in place."},
				},
			},
			{
				Name: "version", ARM: []string{"properties.version"}, Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{
					{Versions: before(4, 34), Outcome: Replace, Why: "Any change of version replaces the server."},
					{
						When:    func(d difference) bool { return parseRelease(d.wanted) < parseRelease(d.live) },
						Outcome: Update, Why: "An older version is planned as an update.",
						Effect: "Expect the apply to fail: Azure does not downgrade a server.",
					},
					{Outcome: Update, Why: "A newer one is an upgrade in place.", Effect: majorUpgrade},
				},
			},
			serverSKUAttribute,
			serverZone(Defaulted).in(before(4, 26)), serverZone(Computed).in(since(4, 26)),
			highAvailability,
			standbyZone(Defaulted).in(before(4, 26)), standbyZone(Computed).in(since(4, 26)),
			geoBackup,
			fixedValue("delegated_subnet_id", serverSubnetPath, ""),
			fixedValue("private_dns_zone_id", "properties.network.privateDnsZoneResourceId", ""),
			fixedValue("source_server_id", serverSourcePath, ""),
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{
			{key: "administrator_password_wo_version", atLeast: v(4, 21)},
			{key: "public_network_access", atLeast: v(4, 26)},
		},
		Children: settings("azurerm_mysql_flexible_",
			"server_active_directory_administrator", "server_configuration", "server_firewall_rule"),
	})
}
