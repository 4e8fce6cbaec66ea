package catalog

import (
	"strings"
)

const (
	replicationAttribute = "account_replication_type"
	kindAttribute        = "account_kind"
	immutabilityBlocks   = "immutability_policy.#"
	immutabilityState    = "immutability_policy.state"

	skuNamePath          = "sku.name"
	accessTierPath       = "properties.accessTier"
	immutabilityPath     = "properties.immutableStorageWithVersioning.immutabilityPolicy"
	migrationFlagPath    = "properties.accountMigrationInProgress"
	conversionStatusPath = "properties.storageAccountSkuConversionStatus.skuConversionStatus"
	conversionTargetPath = "properties.storageAccountSkuConversionStatus.targetSkuName"
	conversionBlockPath  = "properties.isSkuConversionBlocked"
	failoverFlagPath     = "properties.failoverInProgress"
	failoverTimePath     = "properties.lastGeoFailoverTime"
	primaryLocationPath  = "properties.primaryLocation"
)

func init() {
	watch(&Type{
		Terraform:  "azurerm_storage_account",
		ARM:        "Microsoft.Storage/storageAccounts",
		APIVersion: "2025-08-01",
		Noun:       "storage account",
		Created:    "properties.creationTime",
		Recovery: "Do not apply: a new account of the same name forfeits Azure's 14-day recovery of the deleted one " +
			"(in the portal: Storage accounts, Restore).",
		Context: []string{
			migrationFlagPath, conversionStatusPath, conversionTargetPath, conversionBlockPath,
			failoverFlagPath, failoverTimePath, primaryLocationPath,
		},
		Paths: map[string]string{
			"allow_nested_items_to_be_public":  "properties.allowBlobPublicAccess",
			"allowed_copy_scope":               "properties.allowedCopyScope",
			"cross_tenant_replication_enabled": "properties.allowCrossTenantReplication",
			"default_to_oauth_authentication":  "properties.defaultToOAuthAuthentication",
			"enable_https_traffic_only":        "properties.supportsHttpsTrafficOnly",
			"https_traffic_only_enabled":       "properties.supportsHttpsTrafficOnly",
			"local_user_enabled":               "properties.isLocalUserEnabled",
			"min_tls_version":                  "properties.minimumTlsVersion",
			"public_network_access_enabled":    "properties.publicNetworkAccess",
			"sftp_enabled":                     "properties.isSftpEnabled",
			"shared_access_key_enabled":        "properties.allowSharedKeyAccess",
		},
		Unreported: map[string]string{
			"allowed_copy_scope": "", "default_to_oauth_authentication": no, "local_user_enabled": yes, "min_tls_version": "TLS1_0",
			"public_network_access_enabled": yes, "sftp_enabled": no, "shared_access_key_enabled": yes,
		},
		Cause: storageCause,
		Conversion: &Conversion{
			Attribute: replicationAttribute, ARM: skuNamePath, Hinted: storageHintsConversion, UnderWay: storageConversionUnderWay,
		},
		Attributes: []Attribute{
			{
				Name: replicationAttribute, ARM: []string{skuNamePath}, Read: storageReplication, Omitted: Required,
				Known: []string{"LRS", "GRS", "RAGRS", "ZRS", "GZRS", "RAGZRS"}, Class: ClassSameFamily,
				Rules: []Rule{
					{
						Versions: before(2, 67), When: crossesZonalLine, Outcome: Update, Class: ClassCrossZonal,
						Why:    "Every replication change is planned as an update.",
						Effect: "The apply then fails: Azure adds or drops zone redundancy only by a conversion.",
					},
					{
						Versions: since(5, 4), When: isConversionPair, Outcome: Update, Class: ClassCrossZonal, Critical: true,
						Why:    "LRS and ZRS, GRS and GZRS, and RAGRS and RAGZRS are converted in place.",
						Effect: "The apply starts a conversion, which takes days or weeks and cannot be cancelled.",
					},
					{
						When: crossesZonalLine, Outcome: Replace, Class: ClassCrossZonal,
						Why: "A change between LRS, GRS or RAGRS and ZRS, GZRS or RAGZRS replaces the account.",
					},
					{Versions: Span{v(2, 67), v(2, 69)}, Outcome: Replace, Why: "Every replication change replaces the account."},
					{
						When: dropsGeoCopy, Outcome: Update, Why: "Geo-redundancy is dropped in place.",
						Effect: "That erases the copy in the secondary region.",
					},
					{Outcome: Update, Why: "A change that keeps zone redundancy as it is happens in place."},
				},
			},
			{
				Name: kindAttribute, ARM: []string{"kind"}, Default: "StorageV2", Class: ClassKind,
				Known: []string{"Storage", "StorageV2", "BlobStorage", "BlockBlobStorage", "FileStorage"},
				Rules: []Rule{
					{
						Versions: since(2, 10), Outcome: Update,
						When: func(d difference) bool { return d.live == "Storage" || d.wanted == "StorageV2" },
						Why:  "A change from Storage, or to StorageV2, happens in place.",
					},
					{Outcome: Replace, Why: "Any other change of kind replaces the account."},
				},
			},
			{
				Name: "account_tier", ARM: []string{"sku.tier", skuNamePath}, Read: storageTier, Omitted: Required,
				Known: []string{"Standard", "Premium"}, Class: ClassSKU, Rules: alwaysReplace,
			},
			{
				Name: "provisioned_billing_model_version", Versions: since(4, 37), ARM: []string{skuNamePath},
				Read: storageBillingModel, Known: []string{"", "V2"}, Class: ClassSKU, Rules: alwaysReplace,
			},
			{
				Name: "access_tier", ARM: []string{accessTierPath}, Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{{Outcome: Update, Why: "The default access tier changes in place."}},
			},
			fixedFlag("is_hns_enabled", "properties.isHnsEnabled"),
			{
				Name: "large_file_share_enabled", ARM: []string{"properties.largeFileSharesState"},
				Read: is("properties.largeFileSharesState", "Enabled"), Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{
					{Versions: since(3, 113), When: liveIs(yes), Outcome: Replace, Why: "Switching large file shares off replaces the account."},
					{Versions: since(2, 31), When: liveIs(yes), Outcome: PlanError, Why: "Large file shares cannot be switched off."},
					{
						When:    func(d difference) bool { return !oneOf(d.allWanted[kindAttribute], "StorageV2", "FileStorage") },
						Outcome: Update, Why: "Large file shares need the kind StorageV2 or FileStorage.",
						Effect: "The apply then fails: this kind has no large file shares.",
					},
					{Outcome: Update, Why: "Large file shares are switched on in place."},
				},
			},
			{
				Name: immutabilityBlocks, Versions: since(3, 28), ARM: []string{immutabilityPath + ".#"},
				Absent: "0", Default: "0", Class: ClassSetting,
				Rules: []Rule{{Outcome: Replace, Why: "Adding or dropping the immutability policy replaces the account."}},
			},
			{
				Name: immutabilityState, Versions: since(3, 28), ARM: []string{immutabilityPath + ".state"}, Class: ClassSetting,
				Rules: []Rule{
					{Versions: since(4, 21), When: liveIs("Locked"), Outcome: Replace, Why: "Leaving the Locked state replaces the account."},
					{
						Versions: since(4, 21), Outcome: PlanError, Why: "A policy can be locked only from the Unlocked state.",
						When: func(d difference) bool { return same(d.wanted, "Locked") && !same(d.live, "Unlocked") },
					},
					{Outcome: Update, Why: "Any other change of the policy's state happens in place."},
				},
			},
			fixedFlag("nfsv3_enabled", "properties.isNfsV3Enabled"),
			fixedFlag("infrastructure_encryption_enabled", "properties.encryption.requireInfrastructureEncryption"),
			fixedValue("queue_encryption_key_type", "properties.encryption.services.queue.keyType", "Service"),
			fixedValue("table_encryption_key_type", "properties.encryption.services.table.keyType", "Service"),
			fixedValue("dns_endpoint_type", "properties.dnsEndpointType", "Standard").in(since(3, 97)),
			edgeZoneAttribute,
			nameAttribute, groupAttribute, locationAttribute,
		},
		Suspect: func(properties Values) bool {
			return misplacedAccessTier(properties["kind"], properties[accessTierPath])
		},
		Checks: []Check{
			{Versions: Span{v(3, 90), v(3, 113)}, Attribute: kindAttribute, When: kindLacksAccessTier, Why: accessTierError},
			{
				// These releases skip the check once the kind has forced a replace.
				Versions: Span{v(3, 113), v(4, 68)}, Attribute: kindAttribute, Why: accessTierError,
				When: func(d difference) bool { return kindLacksAccessTier(d) && (d.live == d.wanted || d.live == "Storage") },
			},
			{Versions: since(4, 68), Attribute: kindAttribute, When: kindLacksAccessTier, Why: accessTierError},
			{
				Versions: since(4, 68), Attribute: "is_hns_enabled",
				When: func(d difference) bool {
					return d.wanted == yes && oneOf(d.allWanted[kindAttribute], "Storage", "FileStorage")
				},
				Why: "The kinds Storage and FileStorage have no hierarchical namespace.",
			},
		},
		Uncreatable: func(configured Values, oldest Release) string {
			if oldest >= v(4, 21) && same(configured[immutabilityState], "Locked") {
				return "A new account cannot start with a Locked immutability policy."
			}
			return ""
		},
		Hints: []versionHint{
			{schemaVersion: 2, atLeast: v(2, 0)},
			{schemaVersion: 3, atLeast: v(3, 0)},
			{schemaVersion: 4, atLeast: v(3, 65)},
			{key: "allow_nested_items_to_be_public", atLeast: v(3, 0)},
			{key: "local_user_enabled", atLeast: v(3, 91)},
			{key: "dns_endpoint_type", atLeast: v(3, 97)},
			{key: "https_traffic_only_enabled", atLeast: v(3, 114)},
			{key: "provisioned_billing_model_version", atLeast: v(4, 37)},
			{key: "account_replication_type_migration_in_progress", atLeast: v(5, 4)},
		},
		Children: []*Type{
			{Terraform: "azurerm_storage_blob", Data: true, Uploaded: true, ParentID: "storage_container_id", ParentName: "storage_account_name", DataPlane: true},
			{
				Terraform: "azurerm_storage_data_lake_gen2_filesystem", ARM: "/blobServices/containers", Noun: "file system", Recovery: containerRecovery,
				Data: true, ParentID: "storage_account_id", DataPlane: true,
			},
			{Terraform: "azurerm_storage_data_lake_gen2_path", Data: true, ParentID: "storage_account_id", DataPlane: true},
			{Terraform: "azurerm_storage_share_file", Data: true, Uploaded: true, DataPlane: true},
			{Terraform: "azurerm_storage_share_directory", Data: true, DataPlane: true},
			{Terraform: "azurerm_storage_table_entity", Data: true, Uploaded: true, DataPlane: true},
			{Terraform: "azurerm_storage_management_policy", ParentID: "storage_account_id"},
			{
				Terraform: "azurerm_storage_encryption_scope", ARM: "/encryptionScopes", Noun: "encryption scope",
				Data: true, ParentID: "storage_account_id",
			},
			{Terraform: "azurerm_storage_account_local_user", ParentID: "storage_account_id"},
		},
	})
}

const accessTierError = "The live access tier is carried into the plan, and this kind may not have one."

func kindLacksAccessTier(d difference) bool {
	return misplacedAccessTier(d.wanted, d.allWanted["access_tier"])
}

func misplacedAccessTier(kind, tier string) bool {
	return tier != "" && oneOf(kind, "Storage", "BlockBlobStorage")
}

// zonalTwin pairs each replication type with the one that a conversion leads to.
var zonalTwin = map[string]string{
	"LRS": "ZRS", "GRS": "GZRS", "RAGRS": "RAGZRS",
	"ZRS": "LRS", "GZRS": "GRS", "RAGZRS": "RAGRS",
}

func isZonal(replication string) bool { return strings.HasSuffix(replication, "ZRS") }
func isGeo(replication string) bool   { return strings.Contains(replication, "G") }

func crossesZonalLine(d difference) bool { return isZonal(d.live) != isZonal(d.wanted) }
func isConversionPair(d difference) bool { return zonalTwin[d.live] == d.wanted }
func dropsGeoCopy(d difference) bool     { return isGeo(d.live) && !isGeo(d.wanted) }

func storageReplication(properties Values) string {
	if _, replication, found := strings.Cut(properties[skuNamePath], "_"); found {
		return replication
	}
	return properties[skuNamePath]
}

func storageTier(properties Values) string {
	if tier := properties["sku.tier"]; tier != "" {
		return tier
	}
	family, _, _ := strings.Cut(properties[skuNamePath], "_")
	return strings.TrimSuffix(family, "V2")
}

// storageBillingModel returns what the SKU's family adds to the tier. A family
// that starts with no tier comes back whole, and so counts as never seen.
func storageBillingModel(properties Values) string {
	family, _, found := strings.Cut(properties[skuNamePath], "_")
	if !found {
		return ""
	}
	for _, tier := range []string{"Standard", "Premium"} {
		if len(family) >= len(tier) && same(family[:len(tier)], tier) {
			return family[len(tier):]
		}
	}
	return family
}

func storageHintsConversion(properties Values) bool {
	return properties[migrationFlagPath] == yes || properties[conversionBlockPath] == yes ||
		oneOf(properties[conversionStatusPath], "InProgress", "Failed")
}

func storageConversionUnderWay(properties Values) (target string, named bool) {
	if same(properties[conversionStatusPath], "InProgress") && properties[conversionTargetPath] != "" {
		return properties[conversionTargetPath], true
	}
	family, replication, _ := strings.Cut(properties[skuNamePath], "_")
	if twin := zonalTwin[strings.ToUpper(replication)]; twin != "" && properties[migrationFlagPath] == yes {
		return family + "_" + twin, false
	}
	return "", false
}

func storageCause(properties Values, changes Changes) string {
	if change, found := changes[replicationAttribute]; found {
		if cause := failoverCause(properties, change); cause != "" {
			return cause
		}
	}
	if change, found := changes[kindAttribute]; found && change.Live == "StorageV2" && oneOf(change.Wanted, "Storage", "BlobStorage") {
		return "Likely cause: Microsoft upgrades the retired kinds Storage and BlobStorage by itself. " +
			"A replacement of the old kind could be deleted and then fail to be created."
	}
	if change, found := changes[kindAttribute]; found && same(change.Live, change.Wanted) &&
		misplacedAccessTier(change.Live, properties[accessTierPath]) {
		return "Likely cause: Azure itself reports the access tier " + properties[accessTierPath] + " for this account. " +
			"Do not change account_kind to get past the error: that can replace the account."
	}
	return ""
}

// failoverCause recognises an unplanned failover, which leaves a geo-redundant
// account without its second region.
func failoverCause(properties Values, change Change) string {
	if isGeo(change.Live) || !isGeo(change.Wanted) {
		return ""
	}
	const cause = "Likely cause: an unplanned failover, which drops geo-redundancy. "
	primary := regionName(properties[primaryLocationPath])
	switch {
	case properties[failoverFlagPath] == yes:
		return cause + "One is in progress."
	case properties[failoverTimePath] != "":
		return cause + "The last one was at " + properties[failoverTimePath] + "."
	case primary != "" && primary != regionName(properties["location"]):
		return cause + "The primary region is now " + primary + "."
	}
	return ""
}
