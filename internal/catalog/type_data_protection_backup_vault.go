package catalog

import "slices"

const crossRegionAttribute = "cross_region_restore_enabled"

func init() {
	watch(&Type{
		Terraform:  "azurerm_data_protection_backup_vault",
		ARM:        "Microsoft.DataProtection/backupVaults",
		APIVersion: "2025-07-01",
		Noun:       "backup vault",
		Attributes: []Attribute{
			{
				Name: "soft_delete", Versions: since(3, 93), ARM: []string{"properties.securitySettings.softDeleteSettings.state"},
				Sticky: true, Default: "On", Known: []string{"On", "Off", "AlwaysOn"}, Class: ClassSetting,
				Rules: []Rule{
					{When: liveIs("AlwaysOn"), Outcome: Replace, Why: "Leaving AlwaysOn replaces the vault."},
					{When: wantedIs("Off"), Outcome: Update, Why: "Soft delete is switched off in place.", Effect: "Backups that are deleted after that are gone at once."},
					{Outcome: Update, Why: "Soft delete is switched on in place."},
				},
			},
			{
				Name: "immutability", Versions: since(4, 16), ARM: []string{vaultImmutabilityPath}, Absent: "Disabled", Default: "Disabled",
				Class: ClassSetting, Rules: vaultImmutability(Span{}),
			},
			enabledFlag(crossRegionAttribute, "properties.featureSettings.crossRegionRestoreSettings.state", oneWay("cross-region restore", Span{})).in(since(4, 2)),
			backupStorage("redundancy", "properties.storageSettings.type"),
			backupStorage("datastore_type", "properties.storageSettings.datastoreType"),
			nameAttribute, groupAttribute, locationAttribute,
		},
		Checks: []Check{{
			Attribute: crossRegionAttribute, Why: "Only a GeoRedundant vault may set cross_region_restore_enabled, even to false.",
			When: func(d difference) bool {
				return d.written[crossRegionAttribute] && !same(d.allWanted["redundancy"], "GeoRedundant")
			},
		}},
		Hints: []versionHint{
			{key: "soft_delete", atLeast: v(3, 93)},
			{key: crossRegionAttribute, atLeast: v(4, 2)},
			{key: "immutability", atLeast: v(4, 16)},
		},
		Children: slices.Concat(
			backupInstances(),
			settings("azurerm_data_protection_backup_",
				"policy_blob_storage", "policy_data_lake_storage", "policy_disk", "policy_kubernetes_cluster",
				"policy_mysql_flexible_server", "policy_postgresql", "policy_postgresql_flexible_server")),
	})
}

// backupStorage reads the first of the vault's stores, as the provider does.
func backupStorage(name, armPath string) Attribute {
	return Attribute{Name: name, ARM: []string{armPath}, Read: firstItem(armPath), Omitted: Required, Class: ClassSetting, Rules: alwaysReplace}
}
