//go:build conformance

package conformance

import (
	"fmt"
	"testing"
)

func TestContainerRegistryVerdicts(t *testing.T) {
	const zones = "zone_redundancy_enabled"
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_container_registry", armType: "Microsoft.ContainerRegistry/registries",
		minimumCases: 20, everyTransition: true, brief: true,
		required: values{"sku": "Premium"},
		dimensions: []dimension{
			{attribute: "sku", values: []string{"Basic", "Standard", "Premium"}},
			{attribute: "sku", values: []string{"Standard", "Premium"}, base: values{zones: "true"}, notAtCreation: "Standard"},
			{attribute: zones, values: switchValues},
		},
		portal: func(attribute string, live values) string {
			if attribute == zones {
				return at("properties.zoneRedundancy", enabled(live[zones]))
			}
			return fmt.Sprintf(`{"sku": {"name": %[1]q, "tier": %[1]q}}`, live["sku"])
		},
	})
}
