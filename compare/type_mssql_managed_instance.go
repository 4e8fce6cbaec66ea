package compare

import (
	"regexp"
	"strings"
)

const nextGenerationAttribute = "general_purpose_v2_enabled"

func init() {
	watch(&Type{
		terraform:  "azurerm_mssql_managed_instance",
		arm:        "Microsoft.Sql/managedInstances",
		apiVersion: sqlAPIVersion,
		noun:       "SQL managed instance",
		created:    "properties.createTime",
		attributes: []attribute{
			{name: skuNameAttribute, arm: []string{skuNamePath}, canonical: instanceSKU, omitted: required, class: ClassSKU, rules: instanceScaling},
			{name: "vcores", arm: []string{"properties.vCores"}, omitted: required, class: ClassSKU, rules: instanceScaling},
			{
				name: "storage_size_in_gb", arm: []string{"properties.storageSizeInGB"}, omitted: required, class: ClassSKU,
				rules: []rule{
					{
						when: lowered, outcome: Update, why: "Storage shrinks in place.",
						effect: "The apply fails if the data has outgrown the smaller storage.",
					},
					{outcome: Update, why: "Storage grows in place."},
				},
			},
			{
				name: "database_format", versions: since(4, 21), arm: []string{"properties.databaseFormat"},
				absent: "SQLServer2022", fallback: "SQLServer2022", class: ClassSetting,
				rules: []rule{
					{
						when:    func(d difference) bool { return same(d.live, "AlwaysUpToDate") && same(d.wanted, "SQLServer2022") },
						outcome: Replace, why: "Going back from AlwaysUpToDate to SQLServer2022 replaces the instance.",
					},
					{outcome: Update, why: "Any other change of update policy happens in place."},
				},
			},
			optionalBlock("identity", "identity", oneWay("a managed identity", span{})),
			{
				name: "storage_account_type", arm: []string{sqlBackupPath}, read: instanceBackupRedundancy, fallback: "GRS", class: ClassSetting,
				rules: []rule{
					{versions: before(4, 7), outcome: Replace, why: "A change of backup redundancy replaces the instance."},
					{outcome: Update, why: "Backup redundancy changes in place."},
				},
			},
			{
				name: "subnet_id", arm: []string{"properties.subnetId"}, omitted: required, class: ClassSetting,
				rules: []rule{
					{versions: before(4, 15), outcome: Replace, why: "A change of subnet replaces the instance."},
					{outcome: Update, why: "The instance moves to another subnet in place.", effect: "The move can take hours, and ends in a failover."},
				},
			},
			adjustableFlag("zone_redundant_enabled", "properties.zoneRedundant"),
			adjustableFlag(nextGenerationAttribute, "properties.isGeneralPurposeV2").in(since(4, 68)),
			fixedValue("collation", "properties.collation", "SQL_Latin1_General_CP1_CI_AS"),
			fixedValue("timezone_id", "properties.timezoneId", "UTC"),
			nameRow, groupRow, locationRow,
		},
		checks: []check{
			{
				attribute: nextGenerationAttribute, why: "A Business Critical instance cannot be next-generation General Purpose.",
				when: func(d difference) bool {
					return d.wanted == yes && strings.HasPrefix(d.allWanted[skuNameAttribute], "BC_")
				},
			},
			{
				versions: since(5, 2), attribute: nextGenerationAttribute, why: "Next-generation General Purpose cannot be zone-redundant.",
				when: func(d difference) bool { return d.wanted == yes && d.allWanted["zone_redundant_enabled"] == yes },
			},
		},
		hints: []hint{
			{key: "service_principal_type", atLeast: v(4, 2)},
			{key: "azure_active_directory_administrator", atLeast: v(4, 15)},
			{key: "database_format", atLeast: v(4, 21)},
			{key: nextGenerationAttribute, atLeast: v(4, 68)},
			{key: "storage_iops", atLeast: v(4, 78)},
		},
		children: childrenBelow("azurerm_mssql_managed_",
			"database", "instance_active_directory_administrator", "instance_security_alert_policy",
			"instance_start_stop_schedule", "instance_transparent_data_encryption", "instance_vulnerability_assessment"),
	})
}

var instanceScaling = []rule{{outcome: Update, why: "An instance is scaled in place.", effect: "Scaling can take hours, and ends in a failover."}}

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
