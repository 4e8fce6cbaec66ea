package catalog

const (
	kustoNetworkAttribute = "virtual_network_configuration.#"
	kustoNetworkPath      = "properties.virtualNetworkConfiguration."
)

func init() {
	const apiVersion = "2024-04-13"
	watch(&Type{
		Terraform:  "azurerm_kusto_cluster",
		ARM:        "Microsoft.Kusto/clusters",
		APIVersion: apiVersion,
		Noun:       "Kusto cluster",
		ReadByID:   true, // The published example of a list has no zones.
		Recovery:   "Ask Azure support now: a deleted cluster that was in use is kept for 14 days.",
		Cause:      kustoCause,
		Paths:      map[string]string{"double_encryption_enabled": "properties.enableDoubleEncryption"},
		Attributes: []Attribute{
			adjustable(skuNamePath, skuNamePath, Required, ClassSKU),
			zonesAttribute,
			{
				Name: kustoNetworkAttribute, Versions: before(5, 0), ARM: []string{kustoNetworkPath + "subnetId", kustoNetworkPath + "state"},
				Default: "0", Class: ClassSetting, Rules: alwaysReplace,
				Read: func(properties Values) string {
					return blockCount(properties[kustoNetworkPath+"subnetId"] != "" && !same(properties[kustoNetworkPath+"state"], "Disabled"))
				},
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
	})
	// Azure's name for a database starts with its cluster's, so names are compared with state.
	watch(&Type{
		Terraform:  "azurerm_kusto_database",
		ARM:        "Microsoft.Kusto/clusters/databases",
		APIVersion: apiVersion,
		Noun:       "Kusto database",
		Recovery:   "Ask Azure support now: neither the portal nor the API can restore a deleted database.",
		Paths:      map[string]string{"location": "location"},
	})
}

func kustoCause(_ Values, changes Changes) string {
	if c := changes[kustoNetworkAttribute]; c.State == "1" && c.Live == "0" {
		return "Likely cause: the cluster was migrated from its virtual network to private endpoints."
	}
	return ""
}
