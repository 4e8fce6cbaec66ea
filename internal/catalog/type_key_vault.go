package catalog

import "strings"

func init() {
	recovery := func(noun string) string {
		return "Recover it first: a deleted " + noun + " is kept for 7 to 90 days (az keyvault " + noun + " recover). Do not purge it."
	}
	watch(&Type{
		Terraform:  "azurerm_key_vault",
		ARM:        "Microsoft.KeyVault/vaults",
		APIVersion: "2023-02-01",
		Noun:       "key vault",
		Created:    systemCreatedPath,
		Recovery:   "Recover it first: a deleted vault is kept with its keys and secrets for 7 to 90 days (az keyvault recover). Do not purge it.",
		Paths:      map[string]string{"location": "location"},
		Attributes: []Attribute{{
			Name: "sku_name", ARM: []string{"properties.sku.name"}, Sticky: true, Canonical: strings.ToLower, Class: ClassSKU, Rules: alwaysUpdate,
		}},
		// These are read through ARM, which never returns a secret's value, and has no certificates.
		Children: inVault("key_vault_id", append(contents("azurerm_key_vault_", "certificate"),
			inside("azurerm_key_vault_key", "keys", recovery("key")), inside("azurerm_key_vault_secret", "secrets", recovery("secret")))),
	})
}
