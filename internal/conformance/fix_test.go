//go:build conformance

package conformance

import (
	"testing"
)

// TestFixEndsInAPlanWithoutChanges changes accounts in Azure whose values are set
// in different ways, lets fix edit the code, and asks Terraform.
func TestFixEndsInAPlanWithoutChanges(t *testing.T) {
	t.Parallel()
	const (
		group   = "rg-fix"
		account = `resource "azurerm_storage_account" %q {
  name                     = %s
  resource_group_name      = "rg-fix"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = %s
  %s
}`
	)
	c := newConfig()
	c.add("main.tf", account, "block", `"stblock"`, `"LRS"`, "")
	c.add("main.tf", account, "omitted", `"stomitted"`, `"LRS"`, "")
	c.add("main.tf", account, "ignored", `"stignored"`, `"LRS"`, "lifecycle {\n    ignore_changes = [account_replication_type]\n  }")
	c.add("main.tf", account, "local", `"stlocal"`, "local.sku", "")
	c.add("main.tf", account, "default", `"stdefault"`, "var.sku", "")
	c.add("main.tf", account, "each", "each.key", "each.value.sku", "for_each = var.accounts")
	c.add("main.tf", "locals { sku = \"LRS\" }\nvariable \"sku\" { default = \"LRS\" }")
	c.add("main.tf", `variable "accounts" { type = map(object({ sku = optional(string, "LRS") })) }`)
	c.add("terraform.tfvars", `accounts = { ststeady = { sku = "LRS" }, sttfvars = { sku = "LRS" }, stoptional = {} }`)
	c.add("m/main.tf", account, "this", "var.name", "var.sku", "")
	c.add("m/main.tf", "variable \"name\" {}\nvariable \"sku\" { default = \"LRS\" }")
	for name, argument := range map[string]string{"stcall": `sku = "LRS"`, "stfallback": "", "stuntouched": ""} {
		c.add("calls.tf", "module %q {\n  source = \"./m\"\n  name   = %[1]q\n  %s\n}", name, argument)
	}
	c.add("more.tf.json", `{"resource": {"azurerm_storage_account": {"json": {"name": "stjson", "resource_group_name": %q, "location": "westeurope",
"account_tier": "Standard", "account_replication_type": "LRS"}}}}`, group)

	e := newTestEnv(t)
	must(t, e.azure.Put(groupID(group), `{"location": "westeurope"}`))
	e.configure(c)
	e.apply().succeeded(t)
	id := func(name string) string {
		return groupID(group) + "/providers/Microsoft.Storage/storageAccounts/" + name
	}
	converted := []string{"stblock", "stignored", "stlocal", "stdefault", "sttfvars", "stoptional", "stcall", "stfallback", "stjson"}
	for _, name := range converted {
		must(t, e.azure.SetStorageSKU(id(name), "Standard_ZRS"))
	}
	for _, name := range []string{"stomitted", "stjson"} {
		must(t, e.azure.Patch(id(name), `{"properties": {"isHnsEnabled": true}}`))
	}
	replaced := 0
	for _, planned := range e.plan(nil) {
		if planned == replace {
			replaced++
		}
	}
	// One more is stomitted, and one less is stignored.
	if replaced != len(converted) {
		t.Fatalf("before the fix Terraform replaces %d accounts, want %d", replaced, len(converted))
	}

	fixed := e.azdrift("fix", "--write").succeeded(t)
	if planned := e.terraform("plan", "-detailed-exitcode", parallelism); planned.exit != 0 {
		t.Errorf("terraform plan: exit %d\n%s%s\nafter\n%s", planned.exit, planned.stdout, planned.stderr, fixed.stdout)
	}
	if again := e.azdrift("fix").succeeded(t); len(again.stdout) > 0 {
		t.Errorf("a second fix does more:\n%s", again.stdout)
	}
}
