package compare

import "cmp"

const registryZonesAttribute = "zone_redundancy_enabled"

func init() {
	watch(&Type{
		terraform:  "azurerm_container_registry",
		arm:        "Microsoft.ContainerRegistry/registries",
		apiVersion: "2025-11-01",
		noun:       "container registry",
		created:    "properties.creationDate",
		attributes: []attribute{
			{
				name: "sku", arm: []string{"sku.tier", skuNamePath}, omitted: required, class: ClassSKU,
				read: func(properties Values) string { return cmp.Or(properties["sku.tier"], properties[skuNamePath]) },
				rules: []rule{
					{
						when: liveIs("Premium"), outcome: Update, why: "A registry leaves Premium in place.",
						effect: "The apply fails while the registry uses a Premium feature, such as geo-replication.",
					},
					{outcome: Update, why: "Any other change of SKU happens in place."},
				},
			},
			enabledFlag(registryZonesAttribute, "properties.zoneRedundancy", alwaysReplace),
			nameRow, groupRow, locationRow,
		},
		checks: []check{{
			attribute: registryZonesAttribute, why: "Only a Premium registry may ask for zone redundancy.",
			when: func(d difference) bool { return d.wanted == yes && !same(d.allWanted["sku"], "Premium") },
		}},
		children: childrenBelow("azurerm_container_registry_",
			"agent_pool", "cache_rule", "credential_set", "scope_map", "task", "token", "webhook"),
	})
}
