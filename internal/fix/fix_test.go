package fix_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/fix"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// inState is an account with its replication type in state and in Azure. A name
// of "s/a" is the instance "a" of the resource s.
type inState struct{ module, name, state, live string }

// newInput is what a scan would have read of some accounts.
func newInput(accounts ...inState) *compare.Source {
	input := &compare.Source{Name: "test", ProviderVersion: "4.74.0", Live: map[string]compare.Live{}}
	for _, a := range accounts {
		label, name, keyed := strings.Cut(a.name, "/")
		address := strings.TrimPrefix(a.module+".azurerm_storage_account."+label, ".")
		if keyed {
			address += `["` + name + `"]`
		} else {
			name = label
		}
		addResource(input, address, "Microsoft.Storage/storageAccounts", name,
			compare.Values{"account_tier": "Standard", "account_kind": "StorageV2", "account_replication_type": a.state},
			compare.Values{"kind": "StorageV2", "sku.name": "Standard_" + a.live, "sku.tier": "Standard"})
	}
	return input
}

func addResource(input *compare.Source, address, armType, name string, state, live compare.Values) {
	id := "/subscriptions/s/resourceGroups/rg/providers/" + armType + "/" + name
	for _, values := range []compare.Values{state, live} {
		values["id"], values["name"], values["location"] = id, name, "westeurope"
	}
	state["resource_group_name"] = "rg"
	parsed, _ := addrs.Parse(address)
	input.State = append(input.State, compare.Instance{Address: address, Type: parsed.Type(), ID: id, SchemaVersion: 4, Values: state})
	input.Live[compare.Key(id)] = compare.Live{Status: compare.Found, Properties: live}
}

// fixCase has files in which «old|new» marks an edit. Nothing else may change.
type fixCase struct {
	files tree
	// accounts is by default one named a, converted from LRS to ZRS. input outranks it.
	accounts   []inState
	input      *compare.Source
	names, env []string
	vars       []tfmodule.VarArg
	// left says that something needs a person.
	left bool
	says string
}

// accountHCL declares an account that is named after its label.
func accountHCL(label, replication string, more ...string) string {
	return fmt.Sprintf(`resource "azurerm_storage_account" %[1]q {
  name                     = %[1]q
  resource_group_name      = "rg"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = %s
%s}
`, label, replication, strings.Join(append(more, ""), "\n"))
}

func forEachHCL(collection, replication string, more ...string) string {
	return strings.Replace(accountHCL("s", replication, append(more, "  for_each = "+collection)...), `= "s"`, "= each.key", 1)
}

func unmark(text string) (before, after string) {
	for {
		same, rest, marked := strings.Cut(text, "«")
		if before, after = before+same, after+same; !marked {
			return before, after
		}
		edit, rest, _ := strings.Cut(rest, "»")
		old, replacement, _ := strings.Cut(edit, "|")
		before, after, text = before+old, after+replacement, rest
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (files tree) writeTo(t *testing.T, dir string) {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func (files tree) expectIn(t *testing.T, dir, when string) {
	t.Helper()
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
			t.Errorf("%s %s (-want +got): %v\n%s", name, when, err, diff)
		}
	}
}

// run plans, writes and plans again, and applies the diff with the tools that are installed.
func (c fixCase) run(t *testing.T) {
	dir, before, want := filepath.Join(t.TempDir(), "my infra"), tree{}, tree{}
	for name, text := range c.files {
		before[name], want[name] = unmark(text)
	}
	before.writeTo(t, dir)
	if c.accounts == nil {
		c.accounts = []inState{{"", "a", "LRS", "ZRS"}}
	}
	if c.input == nil {
		c.input = newInput(c.accounts...)
	}
	sources := []fix.Source{{Name: "test", Input: c.input, Options: tfmodule.Options{Dir: dir, Environ: c.env, Vars: c.vars}}}
	result, err := fix.Make(t.Context(), sources, c.names)
	must(t, err)
	diff, err := result.Diff()
	_, isWithheld := errors.AsType[*fix.WithheldError](err)
	said := fmt.Sprintln(strings.Join(append(result.Lines(), diff.HowToApply()...), "\n"), err)
	if len(result.Left) > 0 != c.left || !strings.Contains(said, c.says) || isWithheld != (c.says == withheld) || strings.Contains(said+diff.Text, "CANARY") {
		t.Errorf("want left: %t, and %q:\n%s%s", c.left, c.says, said, diff.Text)
	}
	before.expectIn(t, dir, "before Write")
	_, err = result.Write()
	must(t, err)
	want.expectIn(t, dir, "after Write")
	again, err := fix.Make(t.Context(), sources, c.names)
	must(t, err)
	if len(again.Edits) > 0 || len(again.Left) > 0 != c.left {
		t.Errorf("a second run says:\n%s", strings.Join(again.Lines(), "\n"))
	}
	git := []string{"git", "-c", "core.autocrlf=false", "apply"}
	if diff.Tight {
		git = append(git, "--unidiff-zero")
	}
	for _, tool := range [][]string{git, {"patch", "-p1", "--binary", "--fuzz=0"}} {
		if _, err := exec.LookPath(tool[0]); err != nil || diff.Text == "" {
			continue
		}
		before.writeTo(t, dir)
		command := exec.CommandContext(t.Context(), tool[0], tool[1:]...)
		command.Dir, command.Stdin = diff.Base, strings.NewReader(diff.Text)
		if said, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s\n%s", tool[0], err, said, diff.Text)
		}
		want.expectIn(t, dir, "after "+tool[0])
	}
}

func runCases(t *testing.T, cases map[string]fixCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.run(t)
		})
	}
}

const (
	toZRS       = `"«LRS|ZRS»"`
	skuVariable = "variable \"sku\" {}\n"
	withheld    = "the diff is withheld"
	addressOfA  = "azurerm_storage_account.a"
)

var (
	inModule    = []inState{{"module.m", "a", "LRS", "ZRS"}}
	oneOfTwo    = []inState{{"", "a", "LRS", "ZRS"}, {"", "b", "LRS", "LRS"}}
	oneInstance = []inState{{"", "s/a", "LRS", "ZRS"}, {"", "s/b", "LRS", "LRS"}}
)

func TestEditsWhereTheValueIsSet(t *testing.T) {
	runCases(t, map[string]fixCase{
		"block":         {says: withheld, files: tree{"main tf.tf": "# LRS\n" + accountHCL("a", toZRS+`   # was "LRS"`, "  tags={kind=\"LRS\"}")}},
		"CRLF and mark": {files: tree{"main.tf": "\ufeff" + strings.ReplaceAll(accountHCL("a", toZRS, "«\n  lifecycle {\n    ignore_changes = [account_replication_type]\n  }\n|»  # end"), "\n", "\r\n")}},
		"local":         {files: tree{"main.tf": accountHCL("a", "local.sku") + "locals { sku = " + toZRS + " }"}},
		"default":       {files: tree{"main.tf": accountHCL("a", "var.sku") + `variable "sku" { default = ` + toZRS + " }\n"}, says: "pipeline"},
		"tfvars over a default": {files: tree{
			"main.tf": accountHCL("a", "var.sku") + "variable \"sku\" { default = \"LRS\" }\n", "terraform.tfvars": "sku = " + toZRS,
		}},
		"one of two equal elements": {says: withheld, accounts: oneInstance, files: tree{
			"main.tf":            skuVariable + forEachHCL("var.sku", "each.value.type"),
			"a.auto.tfvars.json": `{"sku": {"b": {"type": "LRS"}, "a": {"type": ` + toZRS + "}}}\n",
		}},
		"optional attribute": {accounts: oneInstance, files: tree{
			"main.tf":          "variable \"sku\" { type = map(object({ note = string, type = optional(string, \"LRS\") })) }\n" + forEachHCL("var.sku", "each.value.type"),
			"terraform.tfvars": "sku = {\n  a = {\n    note = \"x\" # why\n«|    type = \"ZRS\"\n»  }\n  b = { note = \"y\" }\n}\n",
		}},
		"beside an unknown": {accounts: oneInstance, files: tree{
			"main.tf": "locals {\n  all = {\n    a = { type = " + toZRS + ", id = data.x.y.id }\n    b = { type = \"LRS\", id = data.x.y.id }\n  }\n}\n" +
				forEachHCL("local.all", "each.value.type", `  tags = { a = "${each.value.id}!", b = lookup(each.value, "id", ""), c = try(local.all[each.key].id, "") }`),
		}},
		"module call": {accounts: inModule, files: tree{
			"main.tf": "module \"m\" {\n  source = \"../m\"\n  sku    = " + toZRS + "\n}\n", "../m/main.tf": skuVariable + accountHCL("a", "var.sku"),
		}},
		"module default": {accounts: inModule, files: tree{
			"main.tf":   "module \"m\" {\n  source = \"./m\"\n«|  sku    = \"ZRS\"\n»}\n",
			"m/main.tf": "variable \"sku\" { default = \"LRS\" }\n" + accountHCL("a", "var.sku"),
		}},
		"two that both changed": {accounts: []inState{{"", "a", "LRS", "ZRS"}, {"", "b", "LRS", "ZRS"}}, files: tree{
			"main.tf": accountHCL("a", "local.sku") + accountHCL("b", "local.sku") + "locals { sku = " + toZRS + " }\n",
		}},
		"only the one named": {accounts: []inState{{"", "a", "LRS", "ZRS"}, {"", "b", "LRS", "ZRS"}}, names: []string{addressOfA}, files: tree{
			"main.tf": accountHCL("a", toZRS) + accountHCL("b", `"LRS"`),
		}},
		"output of the resource": {files: tree{"main.tf": accountHCL("a", toZRS) + "output \"o\" { value = " + addressOfA + ".account_replication_type }\n"}},
		"after a refresh":        {accounts: []inState{{"", "a", "ZRS", "ZRS"}}, files: tree{"main.tf": accountHCL("a", toZRS)}, says: "edited ahead"},
		"before a sensitive value": {says: "--unidiff-zero", files: tree{
			"main.tf": accountHCL("a", "var.sku") + skuVariable + "variable \"x\" { sensitive = true }\n", "terraform.tfvars": "y = 1\nsku = " + toZRS + "\nx = \"CANARY\"\n",
		}},
	})
}

func TestExplainsWhatItMustNotEdit(t *testing.T) {
	shared := func(more string) tree {
		return tree{"main.tf": accountHCL("a", "var.sku") + skuVariable + more, "terraform.tfvars": "sku = \"LRS\"\n"}
	}
	byDefault := accountHCL("a", "var.sku") + `variable "sku" { default = %s }` + "\n"
	refreshed := []inState{{"", "a", "ZRS", "ZRS"}}
	runCases(t, map[string]fixCase{
		"another account":  {left: true, says: "feeds azurerm_storage_account.b,", accounts: oneOfTwo, files: shared(accountHCL("b", "var.sku"))},
		"another instance": {left: true, says: `s["b"]`, accounts: oneInstance, files: tree{"main.tf": forEachHCL(`toset(["a", "b"])`, `"LRS"`)}},
		"unwatched type":   {left: true, says: "rule of azurerm_x.y", files: shared("resource \"azurerm_x\" \"y\" {\n  rule { sku = var.sku }\n}\n")},
		"through an unknown": {left: true, says: "name of azurerm_x.y", files: shared(
			"locals { n = lower(\"${random_id.r.hex}${var.sku}\") }\nresource \"azurerm_x\" \"y\" { name = local.n }\n")},
		"unknown blocks": {left: true, says: "rule of azurerm_x.y", files: shared(
			"resource \"azurerm_x\" \"y\" {\n  dynamic \"rule\" {\n    for_each = data.a.b.c\n    content { sku = \"${rule.value}${var.sku}\" }\n  }\n}\n")},
		"key of a data source": {left: true, says: "name of azurerm_x.y", files: shared(
			"data \"a\" \"b\" { for_each = toset([]) }\nresource \"azurerm_x\" \"y\" { name = data.a.b[var.sku].id }\n")},
		"chooses between unknowns": {left: true, says: "name of azurerm_x.y", files: shared(
			"locals { by = { LRS = { n = lower(a.b.id) }, ZRS = { n = upper(a.b.id) } } }\nresource \"azurerm_x\" \"y\" { name = local.by[var.sku].n }\n")},
		"chooses an attribute": {left: true, says: "name of azurerm_x.y", files: shared(
			"locals { by = { LRS = { n = data.a.b.one }, ZRS = { n = data.a.b.two } } }\nresource \"azurerm_x\" \"y\" { name = local.by[var.sku].n }\n")},
		"loop over an unknown": {left: true, says: "name of azurerm_x.y", files: shared(
			"resource \"azurerm_x\" \"y\" { name = [for x in data.a.b.c : { k = x, sku = var.sku }] }\n")},
		"unknown instances": {left: true, says: "azurerm_x.y", files: shared("resource \"azurerm_x\" \"y\" {\n  for_each = data.a.b.c\n  sku = var.sku\n}\n")},
		"a count":           {left: true, says: "azurerm_x.y[0]", files: shared("resource \"azurerm_x\" \"y\" {\n  count = var.sku == \"LRS\" ? 1 : 0\n  name = \"y\"\n}\n")},
		"data source":       {left: true, says: "data.a.b", files: shared("data \"a\" \"b\" { sku = var.sku }\n")},
		"missing module":    {left: true, says: "sku of module.far", files: shared("module \"far\" {\n  source = \"a/b/c\"\n  sku = var.sku\n}\n")},
		"output":            {left: true, says: "output.o", files: shared("output \"o\" { value = var.sku }\n")},
		"validation": {left: true, says: "validation of var.sku", files: tree{
			"main.tf":          accountHCL("a", "var.sku") + "variable \"sku\" {\n  validation {\n    condition = contains([\"LRS\"], var.sku)\n  }\n}\n",
			"terraform.tfvars": "sku = \"LRS\"\n",
		}},
		"computed":  {left: true, says: "computed", files: tree{"main.tf": accountHCL("a", `upper("lrs")`)}},
		"condition": {left: true, says: "condition", files: tree{"main.tf": accountHCL("a", `terraform.workspace == "prod" ? "ZRS" : "LRS"`)}},
		"unknown":   {left: true, says: "var.sku has no value", files: tree{"main.tf": accountHCL("a", "var.sku") + skuVariable}},
		"sensitive": {left: true, says: "is sensitive", files: tree{"main.tf": accountHCL("a", `sensitive("LRS")`)}},
		"--var":     {left: true, says: "from --var", vars: []tfmodule.VarArg{{Assignment: "sku=LRS"}}, files: shared("")},
		"TF_VAR_":   {left: true, says: "from TF_VAR_sku", env: []string{"TF_VAR_sku=LRS"}, files: tree{"main.tf": fmt.Sprintf(byDefault, `"LRS"`)}},
		"fetched module": {left: true, says: "fetched module", accounts: inModule, files: tree{
			"main.tf":                         "module \"m\" { source = \"a/b/c\" }\n",
			".terraform/modules/modules.json": `{"Modules":[{"Key":"m","Source":"a/b/c","Dir":".terraform/modules/m"}]}`,
			".terraform/modules/m/main.tf":    accountHCL("a", `"LRS"`),
		}},
		"shared module": {left: true, says: "other root modules", accounts: inModule, files: tree{
			"main.tf": "module \"m\" { source = \"../m\" }\n", "../m/main.tf": accountHCL("a", `"LRS"`),
		}},
		"default never applied":  {left: true, says: "pipeline may override", accounts: refreshed, files: tree{"main.tf": fmt.Sprintf(byDefault, `"LRS"`)}},
		"default, but asked for": {names: []string{addressOfA}, accounts: refreshed, files: tree{"main.tf": fmt.Sprintf(byDefault, toZRS)}},
		"pending update":         {says: "waits to be applied", accounts: []inState{{"", "a", "LRS", "LRS"}}, files: tree{"main.tf": accountHCL("a", `"GRS"`)}},
		"rename":                 {left: true, says: "name differs", files: tree{"main.tf": strings.Replace(accountHCL("a", `"LRS"`), `= "a"`, `= "new"`, 1)}},
	})
}

func TestRemovesTheStopgapOnlyWithOrAfterTheValue(t *testing.T) {
	const entry = "  lifecycle { ignore_changes = [account_replication_type] }"
	converted, unconverted := []inState{{"", "a", "ZRS", "ZRS"}}, []inState{{"", "a", "LRS", "LRS"}}
	withLifecycle := func(body string) tree { return tree{"main.tf": accountHCL("a", toZRS, "  lifecycle {", body, "  }")} }
	runCases(t, map[string]fixCase{
		"after the value": {accounts: converted, files: tree{"main.tf": accountHCL("a", `"ZRS"`, "«"+entry+"\n|»  # end")}},
		"first of a list": {files: withLifecycle("    ignore_changes = [«account_replication_type, |»tags]")},
		"line of a list":  {says: withheld, files: withLifecycle("    ignore_changes = [\n      tags, # policy\n«      account_replication_type # converting\n|»    ]")},
		"guard stays":     {files: withLifecycle("«    ignore_changes  = [account_replication_type]\n|»    prevent_destroy = true")},
		"comment stays":   {files: withLifecycle("«    ignore_changes = [account_replication_type]\n|»    # a note")},
		"all stays":       {files: withLifecycle("    ignore_changes = all")},
		"value is left":   {left: true, files: tree{"main.tf": accountHCL("a", `upper("lrs")`, entry)}},
		"value unknown":   {accounts: converted, says: "var.sku has no value", files: tree{"main.tf": accountHCL("a", "var.sku", entry) + skuVariable + accountHCL("b", `"LRS"`)}},
		"prepared":        {accounts: unconverted, says: "preparation", files: tree{"main.tf": accountHCL("a", `"ZRS"`, entry)}},
		"another instance needs it": {left: true, says: "stays in ignore_changes", accounts: oneInstance, files: tree{
			"main.tf": forEachHCL(`toset(["a", "b"])`, `"LRS"`, entry),
		}},
		"an override uncovers one": {accounts: converted, says: "overridden list", files: tree{
			"main.tf": accountHCL("a", `"ZRS"`, entry), "override.tf": "resource \"azurerm_storage_account\" \"a\" {\n" + entry + "\n}\n",
		}},
	})
}

func TestSparesALocalWorkspaceThatItWasNotGiven(t *testing.T) {
	files := tree{
		"main.tf": skuVariable + forEachHCL("toset([terraform.workspace])", "var.sku"), "terraform.tfvars": `sku = "LRS"`,
		"terraform.tfstate.d/dev/terraform.tfstate": "{}",
	}
	accounts := []inState{{"", "s/default", "LRS", "ZRS"}}
	fixCase{files: files, accounts: accounts, left: true, says: `s["dev"] in workspace dev`}.run(t)

	own := tree{"own.tfvars": `sku = "LRS"`}
	dir := t.TempDir()
	files.writeTo(t, dir)
	own.writeTo(t, dir)
	options := tfmodule.Options{Dir: dir, Vars: []tfmodule.VarArg{{File: filepath.Join(dir, "own.tfvars")}}}
	result, err := fix.Make(t.Context(), []fix.Source{{Name: "test", Input: newInput(accounts...), Options: options}}, nil)
	must(t, err)
	_, err = result.Write()
	must(t, err)
	files["own.tfvars"] = `sku = "ZRS"`
	files.expectIn(t, dir, "after Write")
}

func TestEditsNestedBlocksAndKeepsDeliberateEntries(t *testing.T) {
	const (
		head = "resource \"azurerm_mysql_flexible_server\" \"db\" {\n\tname = \"db\"\n\tresource_group_name = \"rg\"\n\tlocation = \"westeurope\"\n"
		geo  = "«|\tgeo_redundant_backup_enabled = true\n»"
	)
	input := newInput()
	addResource(input, "azurerm_mysql_flexible_server.db", "Microsoft.DBforMySQL/flexibleServers", "db", compare.Values{"storage.size_gb": "20"},
		compare.Values{"properties.storage.storageSizeGB": "40", "properties.backup.geoRedundantBackup": "Enabled"})
	with := func(rest string) fixCase { return fixCase{input: input, files: tree{"main.tf": head + rest + "}\n"}} }
	runCases(t, map[string]fixCase{
		"block":   with(geo + "\tstorage { size_gb = «20|40» }\n"),
		"dynamic": with(geo + "\tdynamic \"storage\" {\n\t\tfor_each = [{ size = «20|40» }]\n\t\tcontent { size_gb = storage.value.size }\n\t}\n"),
		"null":    with("\tgeo_redundant_backup_enabled = «null|true»\n"),
		"ignored": {says: withheld, input: input, files: tree{"main.tf": head + geo + "\tstorage { size_gb = 20 }\n\tlifecycle { ignore_changes = [storage[0].size_gb] }\n}\n"}},
	})
}

func TestANameInTwoSourcesIsAmbiguous(t *testing.T) {
	var sources []fix.Source
	for _, name := range []string{"dev", "prod"} {
		dir := t.TempDir()
		tree{"main.tf": literal}.writeTo(t, dir)
		sources = append(sources, fix.Source{Name: name, Input: newInput(inState{"", "a", "LRS", "ZRS"}), Options: tfmodule.Options{Dir: dir}})
	}
	if _, err := fix.Make(t.Context(), sources, []string{addressOfA}); !strings.Contains(fmt.Sprint(err), "it is in dev, prod") || hint.Of(err) == "" {
		t.Errorf("got %v", err)
	}
}
