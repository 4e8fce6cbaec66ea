package compare

const busZonesAttribute = "zone_redundant"

func init() {
	watch(&Type{
		terraform:  "azurerm_servicebus_namespace",
		arm:        "Microsoft.ServiceBus/namespaces",
		apiVersion: "2024-01-01",
		noun:       "Service Bus namespace",
		created:    "properties.createdAt",
		attributes: []attribute{
			{
				name: "sku", arm: []string{skuNamePath}, omitted: required, known: []string{"Basic", "Standard", "Premium"}, class: ClassSKU,
				rules: []rule{
					{
						when:    func(d difference) bool { return d.live == "Premium" || d.wanted == "Premium" },
						outcome: Replace, why: "A change to or from Premium replaces the namespace.",
					},
					{versions: before(3, 5), outcome: Replace, why: "So does a change between Basic and Standard."},
					{
						when: wantedIs("Basic"), outcome: Update, why: "Standard becomes Basic in place.",
						effect: "The apply fails if the namespace has topics, which Basic lacks.",
					},
					{outcome: Update, why: "Basic becomes Standard in place."},
				},
			},
			{
				name: "capacity", arm: []string{"sku.capacity"}, absent: "0", fallback: "0", class: ClassSKU,
				rules: []rule{
					{
						when:    func(d difference) bool { return (d.wanted == "0") == (d.allWanted["sku"] == "Premium") },
						outcome: Update, why: "Premium needs a capacity, and the other SKUs may have none.",
						effect: "The apply then fails: the capacity does not fit the SKU.",
					},
					{outcome: Update, why: "Messaging units are scaled in place."},
				},
			},
			optionalBlock("customer_managed_key", "properties.encryption", oneWay("a customer-managed key", since(3, 1))),
			fixedValue("premium_messaging_partitions", "properties.premiumMessagingPartitions", "0").in(since(3, 93)),
			fixedFlag(busZonesAttribute, "properties.zoneRedundant").in(before(3, 113)),
			{
				name: busZonesAttribute, versions: span{v(3, 113), v(4, 0)}, arm: []string{"properties.zoneRedundant"}, absent: no,
				omitted: computed, class: ClassSetting, rules: alwaysReplace,
			},
			nameRow, groupRow, locationRow,
		},
		hints: []hint{
			{key: "premium_messaging_partitions", atLeast: v(3, 93)},
			{key: busZonesAttribute, dropped: true, atLeast: v(4, 0)},
		},
		children: childrenBelow("azurerm_servicebus_",
			"namespace_authorization_rule", "namespace_disaster_recovery_config", "queue", "queue_authorization_rule",
			"subscription", "subscription_rule", "topic", "topic_authorization_rule"),
	})
}
