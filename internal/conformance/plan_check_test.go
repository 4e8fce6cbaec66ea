//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// listForm is how the blocks of listedConfig are written.
type listForm struct {
	// suffix ends the label of each repeated block.
	suffix  string
	forEach bool
}

// listedConfig repeats blocks over lists in each way that can shift: at the root,
// behind a parent's id, inside a module, as a module, and with no name at all.
func listedConfig(form listForm, names, reordered string) *config {
	repeat := func(list string) string { return "count = length(" + list + ")" }
	item := func(list string) string { return list + "[count.index]" }
	key := "count.index"
	if form.forEach {
		repeat = func(list string) string { return "for_each = toset(" + list + ")" }
		item, key = func(string) string { return "each.key" }, "each.key"
	}
	c := newConfig()
	c.add("main.tf", `variable "names" { default = %s }
locals { reordered = %s }
resource "azurerm_resource_group" "main" {
  name     = "rg-lists"
  location = "westeurope"
}
module "inner" {
  source   = "./inner"
  for_each = { shifted = var.names, steady = ["x", "y"] }
  names    = [for name in each.value : "rg-${each.key}-${name}"]
}`, names, reordered)
	c.add("main.tf", `resource "azurerm_storage_account" "data%[1]s" {
  %[2]s
  name                     = "stlist${%[3]s}"
  resource_group_name      = azurerm_resource_group.main.name
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = "LRS"
}
module "outer%[1]s" {
  source = "./outer"
  %[2]s
  name   = "rg-outer-${%[3]s}"
}`, form.suffix, repeat("var.names"), item("var.names"))
	c.add("main.tf", `resource "azurerm_resource_group" "reordered%s" {
  %s
  name     = %s
  location = "westeurope"
}`, form.suffix, repeat("local.reordered"), item("local.reordered"))
	c.add("main.tf", `resource "azurerm_storage_container" "data%[1]s" {
  %[2]s
  name               = "blobs"
  storage_account_id = azurerm_storage_account.data%[1]s[%[3]s].id
}`, form.suffix, repeat("var.names"), key)
	c.add("inner/main.tf", `variable "names" {}
resource "azurerm_resource_group" "group%s" {
  %s
  name     = %s
  location = "westeurope"
}`, form.suffix, repeat("var.names"), item("var.names"))
	c.add("outer/main.tf", `variable "name" {}
resource "azurerm_resource_group" "group" {
  name     = var.name
  location = "westeurope"
}
resource "terraform_data" "bystander" {}`)
	// With no name there are no keys to offer, so this one is only ever renamed.
	suffix := form.suffix
	if form.forEach {
		suffix = "_v2"
	}
	c.add("main.tf", `resource "terraform_data" "nameless%s" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}`, suffix)
	return c
}

type planReport struct {
	Complete bool
	Findings []struct {
		Address, Class, Cause string
		Steps                 []string
	}
}

// checkPlan plans, and returns what azdrift makes of it and what Terraform would
// do to each address that it doesn't leave alone.
func (e *testEnv) checkPlan(flags ...string) (planReport, []string) {
	e.t.Helper()
	saved, shown := filepath.Join(e.home, "plan"), filepath.Join(e.home, "plan.json")
	e.terraform(append([]string{"plan", "-out", saved, parallelism}, flags...)...).succeeded(e.t)
	text := e.terraform("show", "-json", saved).succeeded(e.t).stdout
	e.write(shown, string(text))
	var plan tfjson.Plan
	must(e.t, json.Unmarshal(text, &plan))
	var actions []string
	for _, c := range plan.ResourceChanges {
		if !c.Change.Actions.NoOp() {
			actions = append(actions, fmt.Sprint(c.Change.Actions, " ", c.Address))
		}
	}
	slices.Sort(actions)
	var checked planReport
	must(e.t, json.Unmarshal(e.azdrift("plan-check", shown, "--format", "json").stdout, &checked))
	return checked, actions
}

var printedMove = regexp.MustCompile(`(?s)moved \{\n.*?\n\}`)

// movedBlocks gathers from each finding its first step with moved blocks, or its last.
func (r planReport) movedBlocks(first bool) string {
	var blocks []string
	for _, f := range r.Findings {
		var chosen []string
		for _, step := range f.Steps {
			if found := printedMove.FindAllString(step, -1); found != nil && (chosen == nil || !first) {
				chosen = found
			}
		}
		blocks = append(blocks, chosen...)
	}
	slices.Sort(blocks)
	return strings.Join(slices.Compact(blocks), "\n")
}

func TestPrintedMovesLeaveOnlyTheRemovedItem(t *testing.T) {
	t.Parallel()
	const names, reordered = `["alpha", "charlie", "delta"]`, `["rg-new", "rg-two", "rg-one"]`
	e := newTestEnv(t)
	e.configure(listedConfig(listForm{}, `["alpha", "bravo", "charlie", "delta"]`, `["rg-one", "rg-two"]`))
	e.apply().succeeded(t)
	e.configure(listedConfig(listForm{}, names, reordered))
	checked, _ := e.checkPlan()
	for _, f := range checked.Findings {
		if f.Class != "index-shift" {
			t.Errorf("%s is of class %s", f.Address, f.Class)
		}
	}

	for _, form := range []listForm{{forEach: true}, {suffix: "_v2"}} {
		cured := listedConfig(form, names, reordered)
		cured.add("moved.tf", "%s", checked.movedBlocks(form.forEach))
		e.configure(cured)
		added := `reordered_v2[0]`
		if form.forEach {
			added = `reordered["rg-new"]`
		}
		want := []string{
			"[create] azurerm_resource_group." + added,
			"[delete] azurerm_storage_account.data[1]",
			"[delete] azurerm_storage_container.data[1]",
			`[delete] module.inner["shifted"].azurerm_resource_group.group[1]`,
			"[delete] module.outer[1].azurerm_resource_group.group",
			"[delete] module.outer[1].terraform_data.bystander",
			"[delete] terraform_data.nameless[1]",
		}
		if _, got := e.checkPlan(); !slices.Equal(got, want) {
			t.Errorf("with %+v, Terraform plans\n%s\nafter\n%s", form, strings.Join(got, "\n"), cured.files["moved.tf"])
		}
	}
}

func TestPrintedMovesFinishARefactoring(t *testing.T) {
	t.Parallel()
	const names, groups = `["alpha", "bravo"]`, `["rg-one", "rg-two"]`
	e := newTestEnv(t)
	e.configure(listedConfig(listForm{}, names, groups))
	e.apply().succeeded(t)
	for _, form := range []listForm{{forEach: true}, {suffix: "_renamed"}} {
		next := listedConfig(form, names, groups)
		e.configure(next)
		checked, _ := e.checkPlan()
		next = listedConfig(form, names, groups)
		next.add("moved.tf", "%s", checked.movedBlocks(true))
		e.configure(next)
		if _, got := e.checkPlan(); len(got) > 0 {
			t.Errorf("with %+v, Terraform plans\n%s\nafter\n%s", form, strings.Join(got, "\n"), next.files["moved.tf"])
		}
	}
}

func TestPlanCheckTellsTerraformsReasonsApart(t *testing.T) {
	t.Parallel()
	groups := func(trigger, location, forgotten string) *config {
		c := newConfig()
		c.add("main.tf", `resource "terraform_data" "trigger" { input = %q }`, trigger)
		for label, more := range map[string]string{
			"edit": "", "taint": "", "request": "", "trigger": "lifecycle { replace_triggered_by = [terraform_data.trigger] }",
		} {
			c.add("main.tf", "resource \"azurerm_resource_group\" %q {\n name = \"rg-%[1]s\"\n location = %q\n %s\n}",
				label, cmp.Or(map[string]string{"edit": location}[label], "westeurope"), more)
		}
		c.add("main.tf", "%s", forgotten)
		return c
	}
	e := newTestEnv(t)
	e.configure(groups("one", "westeurope", "resource \"azurerm_resource_group\" \"old\" {\n name = \"rg-old\"\n location = \"westeurope\"\n}"))
	e.apply().succeeded(t)
	for _, flag := range []string{"-refresh-only", "-target=terraform_data.trigger"} {
		if checked, _ := e.checkPlan(flag); checked.Complete {
			t.Errorf("a plan made with %s passes for complete", flag)
		}
	}
	e.terraform("taint", "azurerm_resource_group.taint").succeeded(t)
	e.configure(groups("two", "northeurope", "removed {\n from = azurerm_resource_group.old\n lifecycle { destroy = false }\n}"))
	checked, _ := e.checkPlan("-replace=azurerm_resource_group.request")
	var got []string
	for _, f := range checked.Findings {
		got = append(got, strings.TrimPrefix(f.Address, "azurerm_resource_group.")+" "+f.Class+" "+f.Cause)
	}
	want := []string{"edit setting edit", "request lifecycle request", "taint lifecycle taint", "trigger lifecycle trigger", "old removed edit"}
	if !checked.Complete || !slices.Equal(got, want) {
		t.Errorf("complete %t, findings %q", checked.Complete, got)
	}
}
