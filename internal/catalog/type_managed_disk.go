package catalog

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
		Terraform:  "azurerm_managed_disk",
		ARM:        "Microsoft.Compute/disks",
		APIVersion: "2023-04-02",
		Noun:       "managed disk",
		Created:    "properties.timeCreated",
		Context:    []string{diskOwnerPath},
		Cause:      diskCause,
		Paths: map[string]string{
			"image_reference_id":            "properties.creationData.imageReference.id",
			"logical_sector_size":           "properties.creationData.logicalSectorSize",
			"max_shares":                    "properties.maxShares",
			"network_access_policy":         "properties.networkAccessPolicy",
			"public_network_access_enabled": "properties.publicNetworkAccess",
		},
		Attributes: []Attribute{
			{Name: diskTypeAttribute, ARM: []string{skuNamePath}, Omitted: Required, Class: ClassSKU, Rules: stopsMachine()},
			{
				Name: "disk_size_gb", ARM: []string{"properties.diskSizeGB"}, Omitted: Computed, Class: ClassSKU,
				Rules: []Rule{
					{When: lowered, Outcome: Update, Why: "A smaller size is planned as an update.", Effect: "The apply then fails: a disk cannot shrink."},
					{
						When: diskAttached, Outcome: Update, Why: "An attached disk grows in place.",
						Effect: "The apply may shut down the virtual machine that the disk is attached to.",
					},
					{Outcome: Update, Why: "A disk grows in place."},
				},
			},
			{
				Name: "tier", ARM: []string{"properties.tier"}, Omitted: Computed, Class: ClassSKU,
				Rules: stopsMachine(Rule{
					When:    func(d difference) bool { return !oneOf(d.allWanted[diskTypeAttribute], "Premium_LRS", "Premium_ZRS") },
					Outcome: Update, Why: "Only Premium_LRS and Premium_ZRS disks have a performance tier.",
					Effect: "The apply then fails: this disk type has no performance tier.",
				}),
			},
			diskPerformance("disk_iops_read_write", "properties.diskIOPSReadWrite"),
			diskPerformance("disk_mbps_read_write", "properties.diskMBpsReadWrite"),
			{
				Name: "on_demand_bursting_enabled", ARM: []string{"properties.burstingEnabled"}, Absent: no, Default: no,
				Class: ClassSetting, Rules: stopsMachine(),
			},
			zoneAttribute,
			{
				Name: "encryption_settings.#", ARM: []string{diskKeyPath}, Default: "0", Class: ClassSetting,
				Read: func(properties Values) string { return blockCount(firstItem(diskKeyPath)(properties) == "1") },
				// The rule is in the source from 3.26.0, but switched off until 4.0.0.
				Rules: oneWay("Azure Disk Encryption", since(4, 0)),
			},
			{
				Name: "disk_encryption_set_id", ARM: []string{"properties.encryption.diskEncryptionSetId"}, Class: ClassSetting,
				Rules: stopsMachine(Rule{
					When: wantedIs(""), Outcome: Update, Why: "Dropping the encryption set is planned as an update.",
					Effect: "The apply then fails: the provider does not take a customer-managed key off a disk.",
				}),
			},
			{
				Name: "trusted_launch_enabled", ARM: []string{diskSecurityPath}, Read: is(diskSecurityPath, "TrustedLaunch"),
				Default: no, Class: ClassSetting, Rules: alwaysReplace,
			},
			{Name: "security_type", ARM: []string{diskSecurityPath}, Read: diskSecurityType, Class: ClassSetting, Rules: alwaysReplace},
			fixedValue("hyper_v_generation", "properties.hyperVGeneration", ""),
			{Name: "create_option", ARM: []string{diskOriginPath}, Omitted: Required, Class: ClassSetting, Rules: alwaysReplace},
			fixedValue("source_resource_id", "properties.creationData.sourceResourceId", ""),
			fixedFlag("performance_plus_enabled", "properties.creationData.performancePlus"),
			edgeZoneAttribute,
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{{schemaVersion: 1, atLeast: v(3, 28)}},
	})
}

func diskAttached(d difference) bool { return d.properties[diskOwnerPath] != "" }

// stopsMachine ends the rules of an attribute whose update needs the disk's machine to be off.
func stopsMachine(first ...Rule) []Rule {
	return slices.Concat(first, []Rule{
		{
			When: diskAttached, Outcome: Update, Why: "On an attached disk this changes in place, with the machine off.",
			Effect: "The apply shuts down the virtual machine that the disk is attached to.",
		},
		{Outcome: Update, Why: "On a disk that is not attached this changes in place."},
	})
}

func diskPerformance(name, armPath string) Attribute {
	tunable := func(d difference) bool { return oneOf(d.allWanted[diskTypeAttribute], "UltraSSD_LRS", "PremiumV2_LRS") }
	return Attribute{
		Name: name, ARM: []string{armPath}, Absent: "0", Omitted: Computed, Class: ClassSKU,
		Rules: []Rule{
			{When: tunable, Outcome: Update, Why: "On UltraSSD_LRS and PremiumV2_LRS disks this changes in place."},
			{
				When: func(d difference) bool { return d.written[name] }, Outcome: Update,
				Why: "No other disk type may set it.", Effect: "The apply then fails: this disk type has fixed performance.",
			},
			{Outcome: None, Why: "Otherwise Azure derives it from the size."},
		},
	}
}

func diskSecurityType(properties Values) string {
	if same(properties[diskSecurityPath], "TrustedLaunch") {
		return ""
	}
	return properties[diskSecurityPath]
}

func diskCause(properties Values, changes Changes) string {
	if _, changed := changes["create_option"]; changed && oneOf(properties[diskOriginPath], "Copy", "Restore") {
		return "Likely cause: the disk was restored or copied under its old name. The apply would destroy the restored data."
	}
	return ""
}
