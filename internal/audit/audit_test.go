package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// review returns the findings as "SEVERITY RULE FILE:LINE", and all else that was said.
func review(t *testing.T, files map[string]string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	result, err := reviewModule(t.Context(), "test", tfmodule.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var said []string
	for _, f := range result.Findings {
		if f.Silenced != nil {
			f.Severity = "silenced"
		}
		said = append(said, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, filepath.ToSlash(f.Position.String())))
	}
	var missing []string
	for _, call := range result.Missing {
		missing = append(missing, call.Why)
	}
	return strings.Join(append(append(said, missing...), result.Undecided...), "; ")
}

func resource(kind string, lines ...string) string {
	return "resource \"azurerm_" + kind + "\" \"x\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func azapi(armType string, lines ...string) string {
	return "resource \"azapi_resource\" \"x\" {\ntype = \"" + armType + "\"\n" + strings.Join(lines, "\n") + "\n}\n"
}

func guarded(lifecycle string) string {
	return "lifecycle {\n" + lifecycle + "\nprevent_destroy = true\n}"
}

const (
	account  = "storage_account"
	postgres = "postgresql_flexible_server"
	mysql    = "mysql_flexible_server"
	names    = "variable \"names\" {}\n"
)

func TestEachRuleSpeaksAndKeepsQuiet(t *testing.T) {
	guard := guarded("")
	for name, c := range map[string]struct{ text, want string }{
		"no guard":            {resource(account), "warning prevent-destroy main.tf:1"},
		"guard switched off":  {resource(account, "lifecycle { prevent_destroy = false }"), "warning prevent-destroy main.tf:1"},
		"unwatched, no guard": {resource("key_vault"), "info prevent-destroy main.tf:1"},
		"guarded":             {resource(account, guard), ""},
		"no data":             {resource("subnet"), ""},
		"many instances":      {resource(account, "count = 5"), "warning prevent-destroy main.tf:1"},
		"no instance":         {resource(account, "count = 0"), "warning prevent-destroy main.tf:1"},

		"azapi, watched":   {azapi("microsoft.storage/storageAccounts@2023-05-01"), "warning prevent-destroy main.tf:1"},
		"azapi, unwatched": {azapi("Microsoft.KeyVault/vaults@2023-07-01"), "info prevent-destroy main.tf:1"},
		"azapi, no data":   {azapi("Microsoft.Network/virtualNetworks@2023-09-01"), ""},
		"azapi, trigger": {
			azapi("Microsoft.Storage/storageAccounts@2023-05-01", "lifecycle { replace_triggered_by = [terraform_data.t] }"),
			"warning prevent-destroy main.tf:1; critical replace-triggered-by main.tf:3",
		},
		"azapi, type not known":   {azapi("${var.names}") + names, "prevent-destroy could not be decided for azapi_resource.x: var.names has no value"},
		"azapi, unknown, guarded": {azapi("${var.names}", guard) + names, ""},

		"all":             {resource(account, guarded("ignore_changes = all")), "warning ignore-all main.tf:3"},
		"all, not Azure":  {"resource \"null_resource\" \"x\" {\n  lifecycle { ignore_changes = all }\n}\n", ""},
		"whole tags":      {resource(account, guarded("ignore_changes = [\ntags]")), "info ignore-whole-map main.tf:4"},
		"whole map":       {resource("linux_web_app", "app_settings = { a = 1 }", guarded("ignore_changes = [app_settings]")), "info ignore-whole-map main.tf:4"},
		"map not managed": {resource("linux_web_app", guarded("ignore_changes = [app_settings, tags]")), ""},
		"one key":         {resource(account, "tags = { a = 1 }", guarded(`ignore_changes = [tags["b"], access_tier]`)), ""},
		"replication":     {resource(account, guarded("ignore_changes = [account_replication_type]")), "warning ignore-replication main.tf:3"},

		"fixed name":    {resource(account, `name = "a"`, guarded("create_before_destroy = true")), "warning create-before-destroy main.tf:4"},
		"name as input": {resource(account, "name = var.names", guarded("create_before_destroy = true")) + names, "warning create-before-destroy main.tf:4"},
		"random name":   {resource(account, `name = "a${random_id.r.hex}"`, guarded("create_before_destroy = true")) + "resource \"random_id\" \"r\" {}\n", ""},
		"destroy first": {resource(account, `name = "a"`, guarded("create_before_destroy = false")), ""},

		"trigger":          {resource(account, "lifecycle { replace_triggered_by = [terraform_data.t] }"), "warning prevent-destroy main.tf:1; critical replace-triggered-by main.tf:2"},
		"trigger, guarded": {resource(account, guarded("replace_triggered_by = [terraform_data.t]")), "warning replace-triggered-by main.tf:3"},
		"trigger, no data": {resource("subnet", "lifecycle { replace_triggered_by = [terraform_data.t] }"), ""},

		"count of names":   {resource("subnet", "count = length(var.names)", "name = var.names[count.index]") + names, "warning count-over-list main.tf:2"},
		"count by element": {resource("subnet", "count = true ? length(var.names) : 0", `name = "s-${element(var.names, count.index)}"`) + names, "warning count-over-list main.tf:2"},
		"count as switch":  {resource("subnet", "count = length(var.names) > 0 ? 1 : 0", "name = var.names[count.index]") + names, ""},
		"numbered":         {resource("subnet", "count = length(var.names)", `name = "s${count.index}"`) + names, ""},
		"random suffixes":  {resource("subnet", "count = 3", "name = random_pet.p[count.index].id"), ""},
		"for_each":         {resource("subnet", "for_each = toset(var.names)", "name = each.key") + names, ""},

		"retired kind":    {resource(account, `account_kind = "BlobStorage"`), "warning prevent-destroy main.tf:1; critical retired-kind main.tf:2"},
		"one retired":     {resource(account, `for_each = toset(["FileStorage", "Storage"])`, "account_kind = each.key", guard), "warning retired-kind main.tf:3"},
		"current kind":    {resource(account, `account_kind = "BlockBlobStorage"`, guard), ""},
		"kind is ignored": {resource(account, `account_kind = "Storage"`, guarded("ignore_changes = [account_kind]")), ""},
		"kind not known":  {resource(account, "account_kind = var.names", guard) + names, "retired-kind could not be decided for azurerm_storage_account.x: var.names has no value"},

		"pinned":            {resource(postgres, "storage_mb = 32768", "auto_grow_enabled = true", guard), "warning auto-grow-size main.tf:2"},
		"pinned, no growth": {resource(postgres, "storage_mb = 32768", guard), ""},
		"growth, no size":   {resource(postgres, "auto_grow_enabled = true", guard), ""},
		"grows by default":  {resource(mysql, "storage { size_gb = 20 }", guard), "warning auto-grow-size main.tf:2"},
		"growth off":        {resource(mysql, "storage {\nsize_gb = 20\nauto_grow_enabled = false\n}", guard), ""},
		"size is ignored":   {resource(mysql, "storage { size_gb = 20 }", guarded("ignore_changes = [storage[0].size_gb]")), ""},

		"comment above":       {"# azdrift:ignore prevent-destroy scratch\n# more\n" + resource(account), "silenced prevent-destroy main.tf:3"},
		"comment inside":      {resource(account, "/* azdrift:ignore ignore-all */", "lifecycle { ignore_changes = all }"), "warning prevent-destroy main.tf:1; silenced ignore-all main.tf:3"},
		"comment apart":       {"# azdrift:ignore prevent-destroy\n\n" + resource(account), "warning prevent-destroy main.tf:3"},
		"neighbour's comment": {"locals {} # azdrift:ignore prevent-destroy\n" + resource(account), "warning prevent-destroy main.tf:2"},
		"text, no comment":    {resource(account, `name = "# azdrift:ignore prevent-destroy"`), "warning prevent-destroy main.tf:1"},
		"misspelled":          {"// azdrift:ignore prevent_destroy\n" + resource(account), "warning prevent-destroy main.tf:2; warning bad-comment main.tf:1"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := review(t, map[string]string{"main.tf": c.text}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestADataSourceThatCanBeDeferred(t *testing.T) {
	const (
		group  = "resource \"azurerm_resource_group\" \"g\" {\nname = \"g\"\n}\n"
		found  = "warning deferred-data-source main.tf:2"
		placed = "location = data.azurerm_resource_group.d.location"
	)
	data := func(name string, lines ...string) string {
		return "data \"azurerm_resource_group\" \"" + name + "\" {\n" + strings.Join(lines, "\n") + "\n}\n"
	}
	guard, waits := guarded(""), data("d", "name = azurerm_resource_group.g.name")+group
	fed := resource(account, placed, guard)
	for name, c := range map[string]struct{ text, want string }{
		"names a resource":          {fed + waits, found},
		"depends_on":                {fed + data("d", `name = "g"`, "depends_on = [azurerm_resource_group.g]") + group, found},
		"through a local":           {resource(account, "location = local.l", guard) + "locals { l = lower(data.azurerm_resource_group.d.location) }\n" + waits, found},
		"through another":           {fed + data("d", "name = data.azurerm_resource_group.e.managed_by") + data("e", "name = azurerm_resource_group.g.name") + group, found},
		"a generated name":          {fed + data("d", "name = local.n") + "locals { n = random_pet.p.id }\nresource \"random_pet\" \"p\" {}\n", found},
		"instances not known":       {resource(account, placed, "for_each = var.names", guard) + waits + names, found},
		"a container":               {resource("storage_container", "storage_account_id = data.azurerm_resource_group.d.id") + waits, found},
		"azapi":                     {strings.Replace(azapi("Microsoft.Storage/storageAccounts@2023-05-01", guard), "{\n", "{\n"+placed+"\n", 1) + waits, found},
		"never deferred":            {fed + data("d", `name = "g"`) + group, ""},
		"a name from a local":       {fed + data("d", "name = local.n") + "locals { n = azurerm_resource_group.g.name }\n" + group, ""},
		"its own argument":          {resource(account, "resource_group_name = data.azurerm_resource_group.d.name", guard) + waits, ""},
		"changed in place":          {resource(account, "tags = data.azurerm_resource_group.d.tags", guard) + waits, ""},
		"ignored":                   {resource(account, placed, guarded("ignore_changes = [location]")) + waits, ""},
		"no data":                   {resource("virtual_network", placed) + waits, ""},
		"a child has no other rule": {resource("storage_container", `name = "c"`, "lifecycle { replace_triggered_by = [terraform_data.t] }"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := review(t, map[string]string{"main.tf": c.text}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	for call, want := range map[string]string{"depends_on = [azurerm_resource_group.g]": "warning deferred-data-source m/m.tf:2", "": ""} {
		files := map[string]string{
			"main.tf": "module \"a\" { source = \"./m\" }\nmodule \"b\" {\nsource = \"./m\"\n" + call + "\n}\n" + group, "m/m.tf": fed + data("d", `name = "g"`),
		}
		if got := review(t, files); got != want {
			t.Errorf("with %q: got %q, want %q", call, got, want)
		}
	}
}

func TestModulesAndOtherSyntaxes(t *testing.T) {
	const manifest = `{"Modules":[{"Key":"a","Source":"x/y/z","Dir":".terraform/modules/a"},{"Key":"b","Source":"x/y/z","Dir":".terraform/modules/b"}]}`
	installed := func(root string) map[string]string {
		return map[string]string{
			"main.tf":                         root + "module \"a\" { source = \"x/y/z\" }\nmodule \"b\" { source = \"x/y/z\" }\n",
			".terraform/modules/modules.json": manifest, ".terraform/modules/a/m.tf": resource(account), ".terraform/modules/b/m.tf": resource(account),
		}
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"local, called twice": {map[string]string{
			"main.tf": "module \"a\" { source = \"./m\" }\nmodule \"b\" {\nsource = \"./m\"\nkind = \"Storage\"\n}\n",
			"m/m.tf":  resource(account, "account_kind = var.kind", guarded("")) + "variable \"kind\" { default = null }\n",
		}, "warning retired-kind m/m.tf:2"},
		"counted call": {map[string]string{
			"main.tf": "module \"a\" {\nsource = \"./m\"\ncount = length(var.names)\nsubnet_name = var.names[count.index]\n}\n" + names, "m/m.tf": "",
		}, "warning count-over-list main.tf:3"},
		"installed twice":      {installed(""), "info prevent-destroy .terraform/modules/a/m.tf:1"},
		"silenced at the call": {installed("# azdrift:ignore prevent-destroy\n"), "silenced prevent-destroy .terraform/modules/a/m.tf:1"},
		"not installed":        {map[string]string{"main.tf": "module \"a\" { source = \"x/y/z\" }\n"}, "main.tf:1: module.a is not installed"},
		"override":             {map[string]string{"main.tf": resource(account), "override.tf": resource(account, guarded(""))}, ""},
		"JSON": {map[string]string{"a.tf.json": `{"resource": {"azurerm_storage_account": {"x": {"//": "azdrift:ignore prevent-destroy",
"count": "${length(var.n)}", "name": "${var.n[count.index]}"}}}}`}, "silenced prevent-destroy a.tf.json:1; warning count-over-list a.tf.json:2"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := review(t, c.files); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
