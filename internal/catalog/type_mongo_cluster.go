package catalog

const mongoSourceAttribute = "source_server_id"

func init() {
	const keyPath = "properties.encryption.customerManagedKeyEncryption"
	watch(&Type{
		Terraform:  "azurerm_mongo_cluster",
		ARM:        "Microsoft.DocumentDB/mongoClusters",
		APIVersion: "2025-09-01",
		Noun:       "mongo cluster",
		Created:    systemCreatedPath,
		Recovery:   "Ask Azure support now: the backups of a deleted cluster are kept for only 7 days.",
		Cause:      mongoCause,
		Paths: map[string]string{
			"administrator_username": "properties.administrator.userName",
			"preview_features":       "properties.previewFeatures",
			"shard_count":            "properties.sharding.shardCount",
		},
		Attributes: []Attribute{
			adjustable("compute_tier", "properties.compute.tier", Defaulted, ClassSKU),
			adjustable("high_availability_mode", "properties.highAvailability.targetMode", Defaulted, ClassSKU),
			fixedValue(mongoSourceAttribute, "properties.replica.sourceResourceId", ""),
			fixedValue("storage_type", "properties.storage.type", "PremiumSSD").in(since(4, 55)),
			enabledFlag("data_api_mode_enabled", "properties.dataApi.mode", oneWay("the Data API", Span{})).in(since(4, 55)),
			optionalBlock("customer_managed_key", keyPath, alwaysReplace).in(since(4, 55)),
			{
				Name: "identity.#", Versions: since(4, 55), ARM: []string{"identity.type"}, Default: "0", Class: ClassSetting, Rules: alwaysReplace,
				Read: func(properties Values) string { return blockCount(same(properties["identity.type"], "UserAssigned")) },
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{{key: "storage_type", atLeast: v(4, 55)}},
	})
}

func mongoCause(_ Values, changes Changes) string {
	if c := changes[mongoSourceAttribute]; (c.Live == "") != (c.State == "") {
		return "Likely cause: a replica was promoted."
	}
	return ""
}
