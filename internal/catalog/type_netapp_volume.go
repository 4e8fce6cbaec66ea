package catalog

import (
	"slices"

	"github.com/azdrift/azdrift/internal/armid"
)

const (
	volumeReplicationAttribute = "data_protection_replication.#"
	volumeEndpointPath         = "properties.dataProtection.replication.endpointType"
)

func init() {
	const level, pool, protocols = "service_level", "pool_name", "protocols"
	// Azure's name for a volume starts with its account's and pool's, so that is compared with state.
	watch(&Type{
		Terraform:  "azurerm_netapp_volume",
		ARM:        "Microsoft.NetApp/netAppAccounts/capacityPools/volumes",
		APIVersion: "2025-12-01",
		Noun:       "NetApp volume",
		Created:    systemCreatedPath,
		Recovery: "Look for it in the account's other capacity pools: a move gives it a new id, which must be imported. " +
			"If it was deleted, so were its snapshots, and only a backup or a replica can restore it.",
		Cause: volumeCause,
		Paths: map[string]string{
			"encryption_key_source":         "properties.encryptionKeySource",
			"key_vault_private_endpoint_id": "properties.keyVaultPrivateEndpointResourceId",
			"security_style":                "properties.securityStyle",
			"subnet_id":                     "properties.subnetId",
			"volume_path":                   "properties.creationToken",
		},
		Attributes: []Attribute{
			{Name: level, ARM: []string{"properties.serviceLevel"}, Sticky: true, Omitted: Required, UnknownReplaces: true, Class: ClassSKU, Rules: poolMove(pool)},
			{
				Name: pool, ARM: []string{"id"}, Omitted: Required, Identity: true, UnknownReplaces: true, Class: ClassRenamed, Rules: poolMove(level),
				Read: func(properties Values) string { return armid.ID(parentID(properties)).Name() },
			},
			zoneAttribute.in(since(3, 37)),
			{
				Name: protocols, ARM: []string{"properties.protocolTypes"}, Canonical: asSet, List: true, Sticky: true, Omitted: Computed, Class: ClassSetting,
				Rules: []Rule{
					{Versions: before(4, 46), Outcome: Replace, Why: "Any change of protocol replaces the volume."},
					{Outcome: None, Why: "A change of protocol loses no data, and is not reported."},
				},
			},
			{
				Name: volumeReplicationAttribute, ARM: []string{volumeEndpointPath}, Default: "0", Class: ClassSetting, Rules: alwaysReplace,
				Read: func(properties Values) string { return blockCount(same(properties[volumeEndpointPath], "dst")) },
			},
			enabledFlag("azure_vmware_data_store_enabled", "properties.avsDataStore", alwaysReplace).in(since(3, 35)),
			fixedFlag("kerberos_enabled", "properties.kerberosEnabled").in(since(3, 98)),
			fixedFlag("smb_continuous_availability_enabled", "properties.smbContinuouslyAvailable").in(since(3, 98)),
			fixedFlag("smb3_protocol_encryption_enabled", "properties.smbEncryption").in(since(4, 1)),
			groupAttribute, locationAttribute,
		},
		Hints:    []versionHint{{key: "data_protection_advanced_ransomware", atLeast: v(4, 68)}},
		Children: []*Type{inside("azurerm_netapp_snapshot", "snapshots", "")},
	})
}

// poolMove gives the rules for the pool and the service level, which can only change together.
func poolMove(other string) []Rule {
	return slices.Concat([]Rule{{
		Versions: since(4, 26), When: func(d difference) bool { return d.differsIn(other) },
		Outcome: Update, Why: "Together with " + other + ", it moves the volume to another pool.",
	}}, alwaysReplace)
}

func volumeCause(_ Values, changes Changes) string {
	if c := changes[volumeReplicationAttribute]; c.State == "1" && c.Live == "0" {
		return "Likely cause: the replication was deleted after a failover. An apply would destroy what has been written since."
	}
	if c := changes["zone"]; c.State == "" && c.Live != "" {
		return "Likely cause: someone chose \"Populate availability zone\", which cannot be undone."
	}
	return ""
}
