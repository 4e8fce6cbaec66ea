package catalog

import "slices"

// searchTiers are those that a service can move up through, in rising order.
var searchTiers = []string{"basic", "standard", "standard2", "standard3"}

func init() {
	watch(&Type{
		Terraform:  "azurerm_search_service",
		ARM:        "Microsoft.Search/searchServices",
		APIVersion: "2025-05-01",
		Noun:       "search service",
		Recovery:   "Azure cannot restore a search service. Its indexes must be built again from their sources.",
		Paths:      map[string]string{"hosting_mode": "properties.hostingMode"},
		Attributes: []Attribute{
			{
				Name: "sku", ARM: []string{skuNamePath}, Omitted: Required, Class: ClassSKU,
				Known: slices.Concat(searchTiers, []string{"free", "storage_optimized_l1", "storage_optimized_l2"}),
				Rules: []Rule{
					{Versions: since(4, 49), When: raisesSearchTier, Outcome: Update, Why: "A higher tier, from basic up to standard3, is reached in place."},
					{Outcome: Replace, Why: "Any other change of tier replaces the service."},
				},
			},
			searchReplicas(Computed, "").in(before(3, 54)), searchReplicas(Defaulted, "1").in(since(3, 54)),
			nameAttribute, groupAttribute, locationAttribute,
		},
		Hints: []versionHint{{key: "endpoint", atLeast: v(4, 66)}},
	})
}

func searchReplicas(omitted Omission, fallback string) Attribute {
	a := adjustable("replica_count", "properties.replicaCount", omitted, ClassSKU)
	a.Absent, a.Default = "1", fallback
	return a
}

func raisesSearchTier(d difference) bool {
	from := slices.Index(searchTiers, d.live)
	return from >= 0 && slices.Index(searchTiers, d.wanted) > from
}
