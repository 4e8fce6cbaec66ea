package catalog

const busZonesAttribute = "zone_redundant"

// crossesPremium holds for the namespaces of Event Hubs too.
var crossesPremium = Rule{
	When:    func(d difference) bool { return d.live == "Premium" || d.wanted == "Premium" },
	Outcome: Replace, Why: "A change to or from Premium replaces the namespace.",
}

func init() {
	watch(&Type{
		Terraform:  "azurerm_servicebus_namespace",
		ARM:        "Microsoft.ServiceBus/namespaces",
		APIVersion: "2024-01-01",
		Noun:       "Service Bus namespace",
		Created:    "properties.createdAt",
		Attributes: []Attribute{
			{
				Name: "sku", ARM: []string{skuNamePath}, Omitted: Required, Known: []string{"Basic", "Standard", "Premium"}, Class: ClassSKU,
				Rules: []Rule{
					crossesPremium,
					{Versions: before(3, 5), Outcome: Replace, Why: "So does a change between Basic and Standard."},
					{
						When: wantedIs("Basic"), Outcome: Update, Why: "Standard becomes Basic in place.",
						Effect: "The apply fails if the namespace has topics, which Basic lacks.",
					},
					{Outcome: Update, Why: "Basic becomes Standard in place."},
				},
			},
			{
				Name: "capacity", ARM: []string{"sku.capacity"}, Absent: "0", Default: "0", Class: ClassSKU,
				Rules: []Rule{
					{
						When:    func(d difference) bool { return (d.wanted == "0") == (d.allWanted["sku"] == "Premium") },
						Outcome: Update, Why: "Premium needs a capacity, and the other SKUs may have none.",
						Effect: "The apply then fails: the capacity does not fit the SKU.",
					},
					{Outcome: Update, Why: "Messaging units are scaled in place."},
				},
			},
			optionalBlock("customer_managed_key", "properties.encryption", oneWay("a customer-managed key", since(3, 1))),
			fixedValue("premium_messaging_partitions", "properties.premiumMessagingPartitions", "0").in(since(3, 93)),
			fixedFlag(busZonesAttribute, "properties.zoneRedundant").in(before(3, 113)),
			{
				Name: busZonesAttribute, Versions: Span{v(3, 113), v(4, 0)}, ARM: []string{"properties.zoneRedundant"}, Absent: no,
				Omitted: Computed, Class: ClassSetting, Rules: alwaysReplace,
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{
			{key: "premium_messaging_partitions", atLeast: v(3, 93)},
			{key: busZonesAttribute, dropped: true, atLeast: v(4, 0)},
		},
		Children: settings("azurerm_servicebus_",
			"namespace_authorization_rule", "namespace_disaster_recovery_config", "queue_authorization_rule",
			"subscription_rule", "topic_authorization_rule"),
	})
}
