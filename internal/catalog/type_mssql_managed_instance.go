package catalog

import (
	"regexp"
	"slices"
	"strings"
)

const nextGenerationAttribute = "general_purpose_v2_enabled"

func init() {
	watch(&Type{
		Terraform:  "azurerm_mssql_managed_instance",
		ARM:        "Microsoft.Sql/managedInstances",
		APIVersion: sqlAPIVersion,
		Noun:       "SQL managed instance",
		Created:    "properties.createTime",
		Paths: map[string]string{
			"administrator_login": "properties.administratorLogin",
			"license_type":        "properties.licenseType",
			"minimum_tls_version": "properties.minimalTlsVersion",
		},
		Attributes: []Attribute{
			{Name: skuNameAttribute, ARM: []string{skuNamePath}, Canonical: instanceSKU, Omitted: Required, Class: ClassSKU, Rules: instanceScaling},
			{Name: "vcores", ARM: []string{"properties.vCores"}, Omitted: Required, Class: ClassSKU, Rules: instanceScaling},
			{
				Name: "storage_size_in_gb", ARM: []string{"properties.storageSizeInGB"}, Omitted: Required, Class: ClassSKU,
				Rules: []Rule{
					{
						When: lowered, Outcome: Update, Why: "Storage shrinks in place.",
						Effect: "The apply fails if the data has outgrown the smaller storage.",
					},
					{Outcome: Update, Why: "Storage grows in place."},
				},
			},
			{
				Name: "database_format", Versions: since(4, 21), ARM: []string{"properties.databaseFormat"},
				Absent: "SQLServer2022", Default: "SQLServer2022", Class: ClassSetting,
				Rules: []Rule{
					{
						When:    func(d difference) bool { return same(d.live, "AlwaysUpToDate") && same(d.wanted, "SQLServer2022") },
						Outcome: Replace, Why: "Going back from AlwaysUpToDate to SQLServer2022 replaces the instance.",
					},
					{Outcome: Update, Why: "Any other change of update policy happens in place."},
				},
			},
			optionalBlock("identity", "identity", oneWay("a managed identity", Span{})),
			{
				Name: "storage_account_type", ARM: []string{sqlBackupPath}, Read: instanceBackupRedundancy, Default: "GRS", Class: ClassSetting,
				Rules: []Rule{
					{Versions: before(4, 7), Outcome: Replace, Why: "A change of backup redundancy replaces the instance."},
					{Outcome: Update, Why: "Backup redundancy changes in place."},
				},
			},
			{
				Name: "subnet_id", ARM: []string{"properties.subnetId"}, Omitted: Required, Class: ClassSetting,
				Rules: []Rule{
					{Versions: before(4, 15), Outcome: Replace, Why: "A change of subnet replaces the instance."},
					{Outcome: Update, Why: "The instance moves to another subnet in place.", Effect: "The move can take hours, and ends in a failover."},
				},
			},
			adjustableFlag("zone_redundant_enabled", "properties.zoneRedundant"),
			adjustableFlag(nextGenerationAttribute, "properties.isGeneralPurposeV2").in(since(4, 68)),
			fixedValue("collation", "properties.collation", "SQL_Latin1_General_CP1_CI_AS"),
			fixedValue("timezone_id", "properties.timezoneId", "UTC"),
			nameAttribute, groupAttribute, locationAttribute,
		},
		Checks: []Check{
			{
				Attribute: nextGenerationAttribute, Why: "A Business Critical instance cannot be next-generation General Purpose.",
				When: func(d difference) bool {
					return d.wanted == yes && strings.HasPrefix(d.allWanted[skuNameAttribute], "BC_")
				},
			},
			{
				Versions: since(4, 78), Attribute: nextGenerationAttribute, Why: "Next-generation General Purpose cannot be zone-redundant.",
				When: func(d difference) bool { return d.wanted == yes && d.allWanted["zone_redundant_enabled"] == yes },
			},
		},
		Hints: []versionHint{
			{key: "service_principal_type", atLeast: v(4, 2)},
			{key: "azure_active_directory_administrator", atLeast: v(4, 15)},
			{key: "database_format", atLeast: v(4, 21)},
			{key: nextGenerationAttribute, atLeast: v(4, 68)},
			{key: "storage_iops", atLeast: v(4, 78)},
		},
		Children: slices.Concat(
			[]*Type{inside("azurerm_mssql_managed_database", "databases",
				"Restore it first: while its instance exists, a deleted database can be restored from its backups until they expire.")},
			settings("azurerm_mssql_managed_",
				"instance_active_directory_administrator", "instance_security_alert_policy", "instance_start_stop_schedule",
				"instance_transparent_data_encryption", "instance_vulnerability_assessment")),
	})
}

var instanceScaling = []Rule{{Outcome: Update, Why: "An instance is scaled in place.", Effect: "Scaling can take hours, and ends in a failover."}}

// premiumSeries matches Azure's two spellings, such as GP_G8IH and MIGP4G8IH.
var premiumSeries = regexp.MustCompile(`^(?:MI)?(GP|BC)(?:_|\d+)G8(IH|IM)$`)

func instanceSKU(name string) string { return premiumSeries.ReplaceAllString(name, "${1}_Gen8${2}") }

func instanceBackupRedundancy(properties Values) string {
	switch strings.ToLower(properties[sqlBackupPath]) {
	case "local":
		return "LRS"
	case "zone":
		return "ZRS"
	case "geozone":
		return "GZRS"
	}
	return "GRS"
}
