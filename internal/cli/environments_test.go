package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/cli"
	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/gittest"
	"github.com/azdrift/azdrift/internal/report"
)

// writeRoot writes a root module with one account, main, whose name is an expression.
func writeRoot(w *clitest.World, dir, name, backend string) {
	w.Terraform(dir, clitest.Account{Name: "main", Config: "var.sku"})
	w.Must(os.Remove(w.Path(dir + "/terraform.tfstate")))
	w.Write(dir+"/main_override.tf", `resource "azurerm_storage_account" "main" { name = `+name+` }`)
	w.Write(dir+"/variables.tf", "variable \"sku\" {}\nvariable \"name\" {}\nvariable \"env\" {}\n")
	w.Write(dir+"/backend.tf", "terraform {\n"+backend+"\n}\n")
}

// stateWith returns a state in which main is an account.
func stateWith(name, sku string) string {
	return strings.NewReplacer(`account","name":"`+name, `account","name":"main`, `"LRS"`, `"`+sku+`"`).Replace(string(clitest.StateOf(name)))
}

const partialLocal = `backend "local" {}`

func writeEnvironment(w *clitest.World, dir, env, variables, state string) {
	w.Write(dir+"/env/"+env+"/backend.tfvars", `path = "`+env+`.tfstate"`)
	w.Write(dir+"/env/"+env+"/terraform.tfvars", strings.ReplaceAll(variables, ";", "\n"))
	w.Write(dir+"/"+env+".tfstate", state)
}

func TestOnlyAConfirmedGuessIsCritical(t *testing.T) {
	t.Parallel()
	const replace, update, none = compare.Replace, compare.Update, compare.None
	for name, c := range map[string]struct {
		name, variables, state, live, extra string
		severity                            compare.Severity
		outcome                             compare.Outcome
		unconfirmed                         string
	}{
		"the var file gives the name":      {"var.name", `name = "stone"; sku = "LRS"`, "ZRS", "ZRS", "", compare.Critical, replace, "var.env"},
		"the name has the environment's":   {`"st${var.env}"`, `sku = "LRS"`, "ZRS", "ZRS", "", compare.Critical, replace, ""},
		"the var file gives another name":  {"var.name", `name = "sttwo"; sku = "LRS"`, "ZRS", "ZRS", "", compare.Warning, replace, "var files,var.env"},
		"the name is not known":            {"var.name", `sku = "LRS"`, "ZRS", "ZRS", "", compare.Warning, replace, "var files,var.env"},
		"any var file gives that name":     {`"stone"`, `sku = "LRS"`, "ZRS", "ZRS", "", compare.Warning, replace, "var files,var.env"},
		"state and Azure alone show it":    {"var.name", `name = "sttwo"; sku = "LRS"`, "LRS", "ZRS", "", compare.Critical, replace, "var files,var.env"},
		"a guess would clear it":           {"var.name", `sku = "ZRS"`, "LRS", "ZRS", "", compare.Critical, replace, "var files,var.env"},
		"a guess would make it worse":      {"var.name", `sku = "ZRS"`, "LRS", "GRS", "", compare.Warning, replace, "var files,var.env"},
		"a confirmed one clears it":        {"var.name", `name = "stone"; sku = "ZRS"`, "LRS", "ZRS", "", compare.Info, none, "var.env"},
		"env is not the environment":       {`"st${var.env}x"`, `sku = "LRS"`, "LRS", "GRS", "", compare.Warning, update, "var files,var.env"},
		"only env decides":                 {"var.name", `name = "stone"; sku = "LRS"`, "LRS", "LRS", `is_hns_enabled = var.env == "prod"`, compare.Warning, replace, "var.env"},
		"the code decides, and not a file": {"var.name", `sku = "LRS"`, "LRS", "LRS", "is_hns_enabled = true", compare.Critical, replace, "var files,var.env"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, account := clitest.New(t), map[bool]string{true: "stprod", false: "stone"}[c.unconfirmed == ""]
			writeRoot(w, "app", c.name, partialLocal)
			w.Write("app/more_override.tf", "resource \"azurerm_storage_account\" \"main\" {\n"+c.extra+"\n}")
			writeEnvironment(w, "app", "prod", c.variables, stateWith(account, c.state))
			w.SetLive(account, c.live)
			w.Configure("[[source]]\nrecursive = true\n[locks]\nmode = \"enforce\"")
			r := w.Report("run", "--once")
			f, pairing := r.About(clitest.ID(account)), r.Sources[0].Pairing
			if f.Severity != c.severity || f.Outcome != c.outcome || (len(w.Azure.Locks()) > 0) != (c.severity == compare.Critical) || strings.Join(pairing.Unconfirmed, ",") != c.unconfirmed {
				t.Errorf("%d locks, and %s", len(w.Azure.Locks()), r.Stdout)
			}
			if text := w.Run("scan").Stdout; !strings.Contains(text, "paired by name with") || strings.Contains(text, "is not confirmed") == pairing.Confirmed {
				t.Errorf("the text does not tell of the pairing:\n%s", text)
			}
			if out := w.Run("fix"); c.severity == compare.Warning && out.Stdout != "" && c.outcome == replace && strings.Contains(out.Stdout, "+++") {
				t.Errorf("fix acts on a guess:\n%s", out.Stdout)
			}
		})
	}
}

func TestStepsCarryTheEnvironment(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	writeRoot(w, "repo/app", `"st${var.env}"`, partialLocal)
	for _, env := range []string{"dev", "prod"} {
		writeEnvironment(w, "repo/app", env, `sku = "LRS"`, stateWith("st"+env, "LRS"))
		w.SetLive("st"+env, "LRS")
	}
	w.SetLive("stprod", "ZRS")
	repo := gittest.Init(t, w.Path("repo"))
	repo.Commit(nil)
	w.Configure(fmt.Sprintf("cache_dir = \"cache\"\n[[source]]\nname = \"r\"\nrepo = %q\nrecursive = true", repo.URL()))
	r := w.Report("scan")
	f := r.About(clitest.ID("stprod"))
	steps := strings.Join(f.Steps, "\n")
	initAt := strings.Index(steps, "terraform -chdir=app init -reconfigure -backend-config=env/prod/backend.tfvars\n")
	if f.Source != "r/app/env:prod" || initAt != strings.Index(steps, "terraform ") || !strings.Contains(steps, "plan -var-file=env/prod/terraform.tfvars -var=env=prod") {
		t.Errorf("got %s", r.Stdout)
	}
	if out := w.Run("fix", "--source", f.Source); !strings.Contains(out.Stdout, "+++ b/app/env/prod/terraform.tfvars") || strings.Contains(out.Stdout, "env/dev") {
		t.Errorf("got %+v", out)
	}
}

func TestVarFileThatNothingPassesIsNamed(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	writeRoot(w, "app", `"stone"`, "")
	w.Write("app/terraform.tfstate", stateWith("stone", "LRS"))
	w.Write("app/live.tfvars", `sku = "CANARY"`)
	w.Write("app/tags.tfvars", `tags = {}`)
	w.SetLive("stone", "LRS")
	r := w.Report("scan", w.Path("app"))
	if hints := strings.Join(r.Hints, "\n"); r.Summary.StateOnly != 1 || !strings.Contains(hints, "var.sku") || !strings.Contains(hints, "live.tfvars") || strings.Contains(hints, "tags") {
		t.Errorf("got %s", r.Stdout)
	}
}

func TestDiscoveredBackendEarnsNoPassword(t *testing.T) {
	t.Parallel()
	var asked, signedIn atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if asked.Add(1); r.Header.Get("Authorization") != "" {
			signedIn.Add(1)
		}
		rw.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	w := clitest.New(t)
	w.Environ = append(w.Environ, "TF_HTTP_USERNAME=ci", "TF_HTTP_PASSWORD=CANARY")
	writeRoot(w, "app", "var.name", `backend "http" {}`)
	w.Write("app/dev.backend.tfvars", `address = "`+server.URL+`/dev"`)
	w.Write("atlantis.yaml", "projects: [{name: prod, dir: app, workflow: w}]\nworkflows: {w: {plan: {steps: [init: {extra_args: ['-backend-config=address="+server.URL+"/prod']}]}}}")
	for _, keys := range []string{"", `backend_config = ["{dir}/{env}.backend.tfvars"]`} {
		w.Configure("[[source]]\nrecursive = true\n" + keys)
		if out := w.Run("scan"); out.Code != 1 || !strings.Contains(out.Stderr, "--trust-host") {
			t.Errorf("got %+v", out)
		}
	}
	if asked.Load() != 3 || signedIn.Load() != 0 {
		t.Errorf("%d of %d requests had the password", signedIn.Load(), asked.Load())
	}
}

func healthByKey(r *report.Report) string {
	var all []string
	for _, source := range r.Sources {
		all = append(all, source.Name[strings.LastIndex(source.Name, "/")+1:]+" "+string(source.Health))
	}
	slices.Sort(all)
	return strings.Join(all, ",")
}

func blobBackend(key string) string {
	return "backend \"azurerm\" {\nstorage_account_name = \"acct\"\ncontainer_name = \"state\"\n" + key + "\n}"
}

func TestContainerAndRepositoryAreOneEstate(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	blobs := w.Blobs()
	for key, name := range map[string]string{"one.tfstate": "stone", "stray.tfstate": "ststray", "web-prod.tfstate": "stweb"} {
		blobs.Put("state", key, []byte(stateWith(name, "ZRS")))
		w.SetLive(name, "ZRS")
	}
	for dir, key := range map[string]string{"app": `key = "one.tfstate"`, "new": `key = "new.tfstate"`, "web": ""} {
		writeRoot(w, "repo/"+dir, `"stone"`, blobBackend(key))
		w.Write("repo/"+dir+"/terraform.tfvars", `sku = "LRS"`)
	}
	url := "azblob+" + blobs.URL() + "/state?" + blobs.SAS("state", "rl")
	w.Configure(fmt.Sprintf("[[source]]\nname = \"e\"\nstate = %q\ntf_dir = \"repo/**\"", url))
	for _, args := range [][]string{{"scan"}, {"scan", "--recursive", w.Path("repo"), "--state", url}} {
		r := w.Report(args...)
		// web's key has its name, but the resources in it are another module's.
		if got, want := healthByKey(&r.Report), "new failed,one.tfstate ok,stray.tfstate ok,web-prod.tfstate incomplete"; got != want || len(r.Findings) != 1 ||
			r.About(clitest.ID("stone")).Severity != compare.Critical || !strings.Contains(r.Stdout, "left over") {
			t.Errorf("got %s, want %s:\n%s", got, want, r.Stdout)
		}
	}
	if r := w.Report("audit"); r.Summary.Checked != 3 {
		t.Errorf("got %s", r.Stdout)
	}
}

func TestKeysThatAPipelineBuildsAreFoundInTheContainer(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	blobs := map[string]string{"other-prod.tfstate": "not this module's"}
	for _, env := range []string{"dev", "prod"} {
		blobs["app-"+env+".tfstate"] = stateWith("st"+env, "ZRS")
		w.SetLive("st"+env, "ZRS")
	}
	writeRoot(w, "code/app", `"st${var.env}"`, blobBackend(""))
	w.Write("code/app/dev.tfvars", `sku = "ZRS"`)
	w.Write("code/app/prod.tfvars", `sku = "LRS"`)
	var out strings.Builder
	code := cli.Main(t.Context(), cli.Host{
		Args: []string{"scan", "--recursive", w.Path("code"), "--format", "json"}, Environ: w.Environ, Stdout: &out, Stderr: io.Discard, Now: w.Now,
		HTTPClient: &http.Client{Transport: blobFake{w.Azure.Client().Transport, blobs, make(chan string, 10)}},
	})
	var r report.Report
	w.Must(json.Unmarshal([]byte(out.String()), &r))
	if code != 2 || healthByKey(&r) != "env:dev ok,env:prod ok" || len(r.Findings) != 1 || !strings.Contains(out.String(), "-backend-config=key=app-prod.tfstate") {
		t.Errorf("exit %d: %s", code, &out)
	}
}

func TestInitWritesOneSourceForManyEnvironments(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	for i := range 12 {
		dir := fmt.Sprint("stacks/app", i)
		writeRoot(w, dir, "var.name", partialLocal)
		for _, env := range []string{"dev", "prod"} {
			name := fmt.Sprint("st", env, i)
			writeEnvironment(w, dir, env, `sku = "LRS"; name = "`+name+`"`, stateWith(name, "LRS"))
			w.SetLive(name, "LRS")
		}
	}
	w.Terraform("bootstrap", clitest.Account{Name: "stboot", Config: "LRS", State: "LRS"})
	w.SetLive("stboot", "LRS")
	out := w.Run("init", w.Dir, "-c", w.Path("new.toml"))
	text := contentOf(w, "new.toml")
	if !strings.Contains(out.Stdout, "States: 25.\nNext: ") || strings.Count(text, "\n") > 13 || !strings.Contains(text, `var_files = ["{dir}/env/{env}/terraform.tfvars"]`) {
		t.Fatalf("%+v\n%s", out, text)
	}
	w.Configure(text)
	if r := w.Report("run", "--once"); !r.Complete || r.Summary.Checked != 25 || r.Summary.StateOnly != 0 || r.Sources[1].Name != "stacks/app0/env:dev" {
		t.Errorf("got %s", r.Stdout)
	}
	if r := w.Report("scan", "--source", "stacks/app3/env:prod"); !r.Complete || r.Summary.Checked != 1 {
		t.Errorf("got %s", r.Stdout)
	}
	if r := w.Report("audit"); !r.Complete {
		t.Errorf("got %s", r.Stdout)
	}
}

func TestRecursiveSourceThatCannotBeSearchedKeepsItsLocks(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	w.Terraform("repo/app", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "ZRS")
	w.Terraform("other", clitest.Account{Name: "stother", Config: "LRS", State: "LRS"})
	w.SetLive("stother", "LRS")
	w.Configure("[[source]]\nname = \".\"\ntf_dir = \"repo\"\nrecursive = true\n[[source]]\ntf_dir = \"other\"\n[locks]\nmode = \"enforce\"\nrelease_after = \"0s\"")
	w.Run("run", "--once")
	w.Must(os.Rename(w.Path("repo"), w.Path("away")))
	for range 3 {
		if r := w.Report("run", "--once"); len(w.Azure.Locks()) != 1 || r.Summary.Critical != 1 {
			t.Fatalf("%d locks after %s", len(w.Azure.Locks()), r.Stdout)
		}
		w.Advance(2 * time.Hour)
	}
}

func TestBadPlaceholdersAreRefused(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	for keys, want := range map[string]string{
		`tf_dir = "envs/{env}"`:                                           "tf_dir takes no placeholder",
		`state = "{env}.tfstate"`:                                         "needs tf_dir",
		"tf_dir = \"x\"\nenvironments = [\"a\"]":                          "environments needs {env}",
		"tf_dir = \"x\"\nworkspace = \"{env}\"\nenvironments = [\"../\"]": "takes names of letters",
		"tf_dir = \"x\"\nstate = \"https://{env}.test/s?sig=CANARY\"":     "needs environments",
		"tf_dir = \"x\"\nvars = \"CANARY\"":                               "takes a table",
		"tf_dir = \"x\"\nvars = { \"CANARY=\" = 1 }":                      "not the name of a variable",
	} {
		w.Configure("[[source]]\n" + keys)
		if out := w.Run("scan"); out.Code != 1 || !strings.Contains(out.Stderr, want) {
			t.Errorf("%s: got %+v", keys, out)
		}
	}
}

func TestAuditReviewsEachEnvironment(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	w.Write("repo/app/main.tf", `variable "grows" {}
resource "azurerm_postgresql_flexible_server" "db" {
  storage_mb        = 32768
  auto_grow_enabled = var.grows
}`)
	w.Write("repo/app/envs/dev.tfvars", `grows = false`)
	w.Write("repo/app/envs/prod.tfvars", `grows = true`)
	rules := func(args ...string) (found []string) {
		r := w.Report(append([]string{"audit"}, args...)...)
		for _, f := range r.Findings {
			found = append(found, f.Rule)
		}
		return append(found, r.Sources[0].Notes...)
	}
	dir := w.Path("repo/app")
	dev, prod := rules(dir, "--var-file", dir+"/envs/dev.tfvars"), rules(dir, "--var-file", dir+"/envs/prod.tfvars")
	if got := rules("--recursive", w.Path("repo")); !slices.Equal(got, prod) || slices.Equal(dev, prod) {
		t.Errorf("got %q; dev has %q, and prod %q", got, dev, prod)
	}
	w.Configure("[[source]]\ntf_dir = 'repo/app'\nvar_files = ['repo/app/envs/{env}.tfvars']")
	if got := rules(); !slices.Equal(got, prod) {
		t.Errorf("with a placeholder: got %q, want %q", got, prod)
	}
}

func TestModuleThatNothingCallsIsNoRoot(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	const account = `resource "azurerm_storage_account" "st" {}`
	w.Terraform("repo/prod", clitest.Account{Name: "stdata", State: "LRS", Config: "LRS"})
	w.SetLive("stdata", "LRS")
	w.Write("repo/prod/calls.tf", `module "m" { source = "../lib/used" }`)
	for _, dir := range []string{"lib/used", "lib/unused", "modules/db/unused", "modules/with-provider", "elsewhere"} {
		w.Write("repo/"+dir+"/main.tf", account)
	}
	w.Write("repo/modules/with-provider/provider.tf", `provider "azurerm" {}`)
	w.Configure("[[source]]\nname = 'r'\ntf_dir = 'repo/**'")
	const want = "r/elsewhere failed,r/lib/unused skipped,r/modules/db/unused skipped,r/modules/with-provider failed,r/prod ok"
	if got := healthOf(w.Report("scan")); got != want {
		t.Errorf("got %s", got)
	}
}
