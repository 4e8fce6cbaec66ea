//go:build conformance

package conformance

import (
	"fmt"
	"testing"
)

func TestServiceBusVerdicts(t *testing.T) {
	const partitions, key = "premium_messaging_partitions", "customer_managed_key.key_vault_key_id"
	premium := values{"sku": "Premium", "capacity": "2", partitions: "1"}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_servicebus_namespace", armType: "Microsoft.ServiceBus/namespaces",
		minimumCases: 20, everyTransition: true, brief: true,
		required: values{"sku": "Standard"},
		dimensions: []dimension{
			{attribute: "sku", values: []string{"Basic", "Standard", "Premium"}, notAtCreation: "Premium"},
			{attribute: "sku", values: []string{"Premium", "Standard"}, base: premium, onlyInAzure: true},
			{attribute: "capacity", values: []string{"2", "4"}, base: premium},
			{attribute: "capacity", values: []string{"", "1"}, onlyInAzure: true},
			{attribute: partitions, values: []string{"1", "2"}, base: premium},
			{attribute: partitions, values: []string{"", "1"}, onlyInAzure: true},
			{attribute: key, values: []string{"", vaultKey}, base: premium, onlyInAzure: true},
		},
		portal: func(attribute string, live values) string {
			if attribute == key {
				return at("properties.encryption", fmt.Sprintf(`{"keySource": "Microsoft.KeyVault", "keyVaultProperties":
					[{"keyName": "data", "keyVaultUri": "https://vault.vault.azure.net", "identity": {"userAssignedIdentity": %q}}]}`, userIdentity))
			}
			return at(values{"sku": "sku.name", "capacity": "sku.capacity", partitions: "properties.premiumMessagingPartitions"}[attribute], literal(live[attribute]))
		},
	})
}
