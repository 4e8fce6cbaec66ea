package catalog

func init() {
	const apiVersion = "2024-01-01"
	watch(&Type{
		Terraform:  "azurerm_eventhub_namespace",
		ARM:        "Microsoft.EventHub/namespaces",
		APIVersion: apiVersion,
		Noun:       "Event Hubs namespace",
		Created:    "properties.createdAt",
		Recovery:   "Azure cannot restore a namespace. Only what Capture wrote to storage is left of its events.",
		Paths:      map[string]string{"dedicated_cluster_id": "properties.clusterArmId", busZonesAttribute: "properties.zoneRedundant"},
		Attributes: []Attribute{
			{
				Name: "sku", ARM: []string{skuNamePath}, Omitted: Required, Known: []string{"Basic", "Standard", "Premium"}, Class: ClassSKU,
				Rules: []Rule{
					crossesPremium,
					{Outcome: Update, Why: "A change between Basic and Standard happens in place."},
				},
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{{key: busZonesAttribute, dropped: true, atLeast: v(4, 0)}},
	})
	watch(&Type{
		Terraform:  "azurerm_eventhub",
		ARM:        "Microsoft.EventHub/namespaces/eventhubs",
		APIVersion: apiVersion,
		Noun:       "event hub",
		Recovery:   "Azure cannot restore an event hub. Only what Capture wrote to storage is left of its events.",
		Paths:      map[string]string{"retention_description.cleanup_policy": "properties.retentionDescription.cleanupPolicy"},
		Attributes: []Attribute{
			{
				Name: "partition_count", ARM: []string{"properties.partitionCount"}, Sticky: true, Omitted: Required, Class: ClassSetting,
				Rules: []Rule{
					{Versions: Span{v(3, 44), v(3, 76)}, Outcome: Replace, Why: "Any change of the partitions replaces the hub."},
					{
						When: lowered, Outcome: Update, Why: "Fewer partitions are planned as an update.",
						Effect: "The apply then fails: partitions cannot be taken away.",
					},
					{Outcome: None, Why: "Adding partitions loses no data, and is not reported."},
				},
			},
			parentAttribute("namespace_id").in(since(5, 0)),
			nameAttribute,
		},
		Hints: []versionHint{{key: "namespace_id", atLeast: v(4, 12)}},
	})
}
