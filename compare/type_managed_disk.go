package compare

import "slices"

const (
	diskTypeAttribute = "storage_account_type"

	diskOwnerPath    = "managedBy"
	diskSecurityPath = "properties.securityProfile.securityType"
	diskOriginPath   = "properties.creationData.createOption"
	diskKeyPath      = "properties.encryptionSettingsCollection.encryptionSettings.diskEncryptionKey.#"
)

func init() {
	watch(&Type{
		terraform:  "azurerm_managed_disk",
		arm:        "Microsoft.Compute/disks",
		apiVersion: "2023-04-02",
		noun:       "managed disk",
		created:    "properties.timeCreated",
		context:    []string{diskOwnerPath},
		cause:      diskCause,
		attributes: []attribute{
			{name: diskTypeAttribute, arm: []string{skuNamePath}, omitted: required, class: ClassSKU, rules: stopsMachine()},
			{
				name: "disk_size_gb", arm: []string{"properties.diskSizeGB"}, omitted: computed, class: ClassSKU,
				rules: []rule{
					{when: lowered, outcome: Update, why: "A smaller size is planned as an update.", effect: "The apply then fails: a disk cannot shrink."},
					{
						when: diskAttached, outcome: Update, why: "An attached disk grows in place.",
						effect: "The apply may shut down the virtual machine that the disk is attached to.",
					},
					{outcome: Update, why: "A disk grows in place."},
				},
			},
			{
				name: "tier", arm: []string{"properties.tier"}, omitted: computed, class: ClassSKU,
				rules: stopsMachine(rule{
					when:    func(d difference) bool { return !oneOf(d.allWanted[diskTypeAttribute], "Premium_LRS", "Premium_ZRS") },
					outcome: Update, why: "Only Premium_LRS and Premium_ZRS disks have a performance tier.",
					effect: "The apply then fails: this disk type has no performance tier.",
				}),
			},
			diskPerformance("disk_iops_read_write", "properties.diskIOPSReadWrite"),
			diskPerformance("disk_mbps_read_write", "properties.diskMBpsReadWrite"),
			{
				name: "on_demand_bursting_enabled", arm: []string{"properties.burstingEnabled"}, absent: no, fallback: no,
				class: ClassSetting, rules: stopsMachine(),
			},
			{name: "zone", arm: []string{"zones"}, read: firstItem("zones"), class: ClassSetting, rules: alwaysReplace},
			{
				name: "encryption_settings.#", arm: []string{diskKeyPath}, fallback: "0", class: ClassSetting,
				read: func(properties Values) string { return blockCount(firstItem(diskKeyPath)(properties) == "1") },
				// The rule is in the source from 3.26.0, but switched off until 4.0.0.
				rules: oneWay("Azure Disk Encryption", since(4, 0)),
			},
			{
				name: "disk_encryption_set_id", arm: []string{"properties.encryption.diskEncryptionSetId"}, class: ClassSetting,
				rules: stopsMachine(rule{
					when: wantedIs(""), outcome: Update, why: "Dropping the encryption set is planned as an update.",
					effect: "The apply then fails: the provider does not take a customer-managed key off a disk.",
				}),
			},
			{
				name: "trusted_launch_enabled", arm: []string{diskSecurityPath}, read: is(diskSecurityPath, "TrustedLaunch"),
				fallback: no, class: ClassSetting, rules: alwaysReplace,
			},
			{name: "security_type", arm: []string{diskSecurityPath}, read: diskSecurityType, class: ClassSetting, rules: alwaysReplace},
			fixedValue("hyper_v_generation", "properties.hyperVGeneration", ""),
			{name: "create_option", arm: []string{diskOriginPath}, omitted: required, class: ClassSetting, rules: alwaysReplace},
			fixedValue("source_resource_id", "properties.creationData.sourceResourceId", ""),
			fixedFlag("performance_plus_enabled", "properties.creationData.performancePlus"),
			{name: "edge_zone", arm: []string{"extendedLocation.name"}, canonical: regionName, class: ClassSetting, rules: alwaysReplace},
			nameRow, groupRow, locationRow,
		},
		hints: []hint{{schemaVersion: 1, atLeast: v(3, 28)}},
	})
}

func diskAttached(d difference) bool { return d.properties[diskOwnerPath] != "" }

// stopsMachine ends a row whose update needs the disk's machine to be off.
func stopsMachine(first ...rule) []rule {
	return slices.Concat(first, []rule{
		{
			when: diskAttached, outcome: Update, why: "On an attached disk this changes in place, with the machine off.",
			effect: "The apply shuts down the virtual machine that the disk is attached to.",
		},
		{outcome: Update, why: "On a disk that is not attached this changes in place."},
	})
}

func diskPerformance(name, armPath string) attribute {
	tunable := func(d difference) bool { return oneOf(d.allWanted[diskTypeAttribute], "UltraSSD_LRS", "PremiumV2_LRS") }
	return attribute{
		name: name, arm: []string{armPath}, absent: "0", omitted: computed, class: ClassSKU,
		rules: []rule{
			{when: tunable, outcome: Update, why: "On UltraSSD_LRS and PremiumV2_LRS disks this changes in place."},
			{
				when: func(d difference) bool { return d.written[name] }, outcome: Update,
				why: "No other disk type may set it.", effect: "The apply then fails: this disk type has fixed performance.",
			},
			{outcome: None, why: "Otherwise Azure derives it from the size."},
		},
	}
}

func diskSecurityType(properties Values) string {
	if same(properties[diskSecurityPath], "TrustedLaunch") {
		return ""
	}
	return properties[diskSecurityPath]
}

func diskCause(properties Values, changes []Change) string {
	if _, changed := changeOf(changes, "create_option"); changed && oneOf(properties[diskOriginPath], "Copy", "Restore") {
		return "Likely cause: the disk was restored or copied under its old name. The apply would destroy the restored data."
	}
	return ""
}
