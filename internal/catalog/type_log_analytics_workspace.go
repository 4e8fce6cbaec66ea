package catalog

func init() {
	const perGB, reserved, clustered = "PerGB2018", "CapacityReservation", "LACluster"
	watch(&Type{
		Terraform:  "azurerm_log_analytics_workspace",
		ARM:        "Microsoft.OperationalInsights/workspaces",
		APIVersion: "2023-09-01",
		Noun:       "Log Analytics workspace",
		Created:    "properties.createdDate",
		Recovery:   "Recover it first: a deleted workspace is kept with its data for 14 days (az monitor log-analytics workspace recover).",
		Attributes: []Attribute{
			{
				Name: "sku", ARM: []string{"properties.sku.name"}, Sticky: true, Omitted: Computed, Class: ClassSKU,
				Known: []string{perGB, reserved, clustered, "Free", "PerNode", "Premium", "Standalone", "Standard", "Unlimited"},
				Rules: []Rule{
					{Versions: since(3, 45), When: liveIs(clustered), Outcome: Update, Why: "Leaving the SKU of a linked cluster is planned as an update."},
					{
						Versions: since(3, 69), When: func(d difference) bool { return oneOf(d.live, perGB, reserved) && oneOf(d.wanted, perGB, reserved) },
						Outcome: Update, Why: "A commitment tier is taken up or left in place.",
					},
					{Outcome: Replace, Why: "Any other change of SKU replaces the workspace."},
				},
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
		Checks: []Check{{
			Versions: since(4, 36), Attribute: "sku", Why: "No workspace can take the Standard or Premium SKU any more.",
			When: func(d difference) bool { return d.live != d.wanted && oneOf(d.wanted, "Standard", "Premium") },
		}},
		Hints: []versionHint{{key: "immediate_data_purge_on_30_days_enabled", atLeast: v(3, 85)}},
	})
}
