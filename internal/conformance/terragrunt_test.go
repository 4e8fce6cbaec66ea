//go:build conformance

package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/azdrift/azdrift/internal/gittest"
)

// The versions that install.sh installs.
const oldTerragrunt, newTerragrunt = "0.67.16", "1.0.6"

const (
	remoteStateBlock = `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }
  config   = { path = local.state }
}`
	generatedBackend = `generate "backend" {
  path      = "backend.tf"
  if_exists = "overwrite"
  contents  = "terraform {\n  backend \"local\" { path = \"${local.state}\" }\n}"
}`
)

// upstreamFiles are a unit of the older kind: its own module, with a root that is
// named terragrunt.hcl and a backend that terraform init is given.
var upstreamFiles = map[string]string{
	"up/terragrunt.hcl":         "remote_state {\n  backend = \"local\"\n  config  = { path = \"${get_parent_terragrunt_dir()}/up.tfstate\" }\n}\n",
	"up/outputs/terragrunt.hcl": "include {\n  path = find_in_parent_folders()\n}\n",
	"up/outputs/main.tf": fmt.Sprintf("terraform {\n  backend \"local\" {}\n}\noutput \"skus\" {\n  value = { for sku in split(\" \", %q) : sku => sku }\n}\n",
		strings.Join(unitSKUs, " ")),
}

// TestTerragrunt applies generated units with one version, changes accounts in Azure, and
// holds scan --recursive to the plans of both. It then lets fix edit the units.
func TestTerragrunt(t *testing.T) {
	t.Parallel()
	seed := seedOf(t)
	random := rand.New(rand.NewPCG(seed, 0))
	local, remote := newUnit("a", random), newUnit("b", random)
	e := newUnitEnv(t, local, remote)
	e.terragrunt(oldTerragrunt, "up/outputs", "apply", "-auto-approve").succeeded(t)

	applied := map[string]string{}
	for version, u := range map[string]*unit{oldTerragrunt: local, newTerragrunt: remote} {
		e.terragrunt(version, "live/"+u.name, "apply", "-auto-approve", parallelism).succeeded(t)
		state, err := os.ReadFile(filepath.Join(e.dir, "states", "live", u.name+".tfstate"))
		must(t, err)
		for _, account := range gjson.GetBytes(state, "resources.#.instances.0.attributes").Array() {
			applied[account.Get("name").String()] = account.Get("account_replication_type").String()
		}
	}
	everything := append([]string{"--recursive", e.dir}, e.current.flags...)
	if found := e.scanWith(everything).Findings; len(found) > 0 {
		t.Errorf("after the apply: %+v", found)
	}

	for _, name := range append(local.accounts, remote.accounts...) {
		must(t, e.azure.SetStorageSKU(unitAccountID(name), "Standard_"+unitSKUs[random.IntN(len(unitSKUs))]))
	}
	scanned := map[string]outcome{}
	for _, f := range e.scanWith(everything).Findings {
		name := strings.TrimPrefix(f.Address, "azurerm_storage_account.")
		if scanned[name] = f.Outcome; f.Basis != "config" || f.Changes[0].Config != applied[name] {
			t.Errorf("%s: Terragrunt applied %s, and azdrift has %+v", name, applied[name], f)
		}
	}
	for _, version := range []string{oldTerragrunt, newTerragrunt} {
		for _, u := range []*unit{local, remote} {
			planned := changesIn(e.terragrunt(version, "live/"+u.name, "plan", "-json", parallelism).succeeded(t))
			for _, name := range u.accounts {
				if got, want := cmp.Or(scanned[name], none), cmp.Or(planned[name], none); got != want {
					t.Errorf("%s: Terragrunt %s plans %s, and azdrift says %s", name, version, want, got)
				}
			}
		}
	}

	// What fix says it has fixed must be gone from the plan, and it may harm nothing.
	// This plan is the command that azdrift prints.
	fixed := e.azdrift(append([]string{"fix", "--write"}, everything...)...)
	left, printed := map[string]outcome{}, ""
	for _, f := range e.scanWith(everything).Findings {
		if f.Outcome != none {
			left[strings.TrimPrefix(f.Address, "azurerm_storage_account.")] = f.Outcome
		}
	}
	for _, step := range gjson.GetBytes(e.azdrift(append([]string{"scan", "--format", "json"}, everything...)...).stdout, "findings.#.steps|@flatten").Array() {
		if _, command, found := strings.Cut(step.String(), "alone: "); found && strings.Contains(command, "live/"+local.name) {
			printed = command
		}
	}
	planned := changesIn(e.run("/bin/sh", "-c", "export TF_CLI_ARGS_plan=-json TG_TF_FORWARD_STDOUT=true PATH="+terragruntDir(newTerragrunt)+":$PATH; "+printed).succeeded(t))
	for _, name := range local.accounts {
		if planned[name] != left[name] || planned[name] != "" && planned[name] != scanned[name] {
			t.Errorf("%s: %q before the fix; after it, Terragrunt plans %q and azdrift says %q", name, scanned[name], planned[name], left[name])
		}
	}
	if len(left) > len(scanned)*2/3 {
		t.Errorf("fix left %d of %d findings:\n%s", len(left), len(scanned), fixed.stderr)
	}
	fmt.Printf("\nTerragrunt, seed %d: %d accounts, %d findings, %d after fix\n", seed, len(applied), len(scanned), len(left))
}

func unitAccountID(name string) string {
	return groupID("rg-units") + "/providers/Microsoft.Storage/storageAccounts/" + name
}

// newUnitEnv gives one unit a local source, and the other one in git, which azdrift finds in Terragrunt's cache.
func newUnitEnv(t *testing.T, local, remote *unit) *testEnv {
	t.Helper()
	e := newTestEnv(t)
	must(t, e.azure.Put(groupID("rg-units"), `{"location": "westeurope"}`))
	e.dir = filepath.Join(e.home, "units")
	modules := gittest.Init(t, filepath.Join(e.home, "modules"))
	inGit, files := map[string]string{}, maps.Clone(upstreamFiles)
	for name, text := range remote.moduleFiles() {
		inGit["account/"+name], files["modules/account/"+name] = text, local.moduleFiles()[name]
	}
	modules.Tag("v1", modules.Commit(inGit))
	maps.Copy(files, local.files(`source = "../../modules//account"`, "deep", remoteStateBlock))
	maps.Copy(files, remote.files(fmt.Sprintf(`source = "git::%s//account?ref=v1"`, modules.URL()), "shallow", generatedBackend))
	for name, text := range files {
		e.write(filepath.Join(e.dir, name), text)
	}
	settings := filepath.Join(e.home, "terraformrc")
	e.write(settings, fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(prefix, "plugins")))
	e.current.flags = slices.Concat(local.flags, remote.flags)
	e.current.env = append(slices.Concat(local.env, remote.env), "TF_CLI_CONFIG_FILE="+settings, "PATH="+filepath.Join(prefix, "bin")+":/usr/bin:/bin")
	return e
}

func (e *testEnv) terragrunt(version, dir string, args ...string) result {
	e.t.Helper()
	inUnit := *e
	inUnit.dir = filepath.Join(e.dir, dir)
	return inUnit.run(filepath.Join(terragruntDir(version), "terragrunt"), args...)
}

func terragruntDir(version string) string { return filepath.Join(prefix, "terragrunt", version, "bin") }

// changesIn returns the changes of a plan, by the account's name.
func changesIn(plan result) map[string]outcome {
	planned := map[string]outcome{}
	for line := range bytes.Lines(plan.stdout) {
		if event := gjson.ParseBytes(line); json.Valid(line) && event.Get("type").String() == "planned_change" {
			planned[event.Get("change.resource.resource_name").String()] = outcome(event.Get("change.action").String())
		}
	}
	return planned
}
