package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

const preventsDestroy = "lifecycle {\n prevent_destroy = true\n}"

// newProtectedWorld has accounts that are named after what protects them.
func newProtectedWorld(t *testing.T) *clitest.World {
	t.Parallel()
	w := clitest.New(t)
	accounts := []clitest.Account{
		{Name: "stbare"}, {Name: "stours"}, {Name: "stother"}, {Name: "stmanaged"}, {Name: "stremoved"},
		{Name: "stprevent", Extra: preventsDestroy}, {Name: "stmaybe", Extra: "lifecycle {\n prevent_destroy = var.keep\n}"},
	}
	for i, account := range accounts {
		if accounts[i].State = "LRS"; account.Name != "stremoved" {
			accounts[i].Config = "LRS"
		}
		w.SetLive(account.Name, "LRS")
	}
	w.Terraform("prod", accounts...)
	w.Write("prod/variables.tf", `variable "keep" {}`)
	managed := armsim.Lock{Scope: clitest.ID("stmanaged"), Name: "terraform", Level: "CanNotDelete"}
	w.Write("prod/terraform.tfstate", strings.Replace(contentOf(w, "prod/terraform.tfstate"), `"resources":[`,
		`"resources":[{"mode":"managed","type":"azurerm_management_lock","name":"l","provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]",`+
			`"instances":[{"attributes":{"id":"`+managed.ID()+`"}}]},`, 1))
	w.Must(w.Azure.AddLock(managed))
	w.Must(w.Azure.AddLock(armsim.Lock{Scope: clitest.ID("stother"), Name: "freeze", Level: "ReadOnly"}))
	if out := w.Run("lock", clitest.ID("stours")); out.Code != 0 {
		t.Fatal(out.Stderr)
	}
	w.Azure.ClearRequests()
	return w
}

func expectProtection(w *clitest.World, want map[string]string, args ...string) clitest.Report {
	w.Helper()
	r, got := w.Report(append([]string{"scan", "--all"}, args...)...), map[string]string{}
	for _, resource := range r.Resources {
		if name := strings.TrimPrefix(resource.Address, "azurerm_storage_account."); want[name] != "" {
			got[name] = string(resource.Protection) + " " + string(resource.Lock) + " " + string(resource.PreventDestroy)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.Error(diff)
	}
	return r
}

func TestScanSaysWhatWouldStopADestroy(t *testing.T) {
	w := newProtectedWorld(t)
	expectProtection(w, map[string]string{
		"stbare": "none none unset", "stours": "lock ours unset", "stother": "lock other unset", "stmanaged": "none none unset",
		"stremoved": "none none unset", "stprevent": "prevent_destroy none set", "stmaybe": "unknown none unknown",
	}, w.Path("prod"))
	lists := 0
	for _, request := range w.Azure.Requests() {
		if strings.Contains(strings.ToLower(request.Path), "/locks") {
			lists++
		}
	}
	if lists != 1 {
		t.Errorf("%d requests for locks in one subscription", lists)
	}
	expectProtection(w, map[string]string{"stprevent": "unknown none unknown", "stours": "lock ours unknown"}, "--state", w.Path("prod/terraform.tfstate"))

	w.Write("prod/broken.tf", "resource {")
	expectProtection(w, map[string]string{"stbare": "unknown none unknown", "stother": "lock other unknown"},
		"--state", w.Path("prod/terraform.tfstate"), "--tf-dir", w.Path("prod"))
	w.Write("prod/broken.tf", "")

	group, _, _ := strings.Cut(clitest.ID("stbare"), "/providers")
	w.Must(w.Azure.AddLock(armsim.Lock{Scope: group, Name: "keep", Level: "CanNotDelete"}))
	if r := expectProtection(w, map[string]string{"stbare": "lock other unset", "stmanaged": "lock other unset"}, w.Path("prod")); r.Resources[0].LockScope != group {
		t.Errorf("the lock is said to be on %q", r.Resources[0].LockScope)
	}

	w.Azure.Inject(armsim.Fault{Path: "/locks", Status: http.StatusForbidden})
	r := expectProtection(w, map[string]string{"stours": "unknown unknown unset", "stprevent": "prevent_destroy unknown set"}, w.Path("prod"))
	if !strings.Contains(strings.Join(r.Hints, " "), "locks could not be read") {
		t.Errorf("hints: %q", r.Hints)
	}
}

func TestStatusPageShowsALockOfThisPassAndItsHistory(t *testing.T) {
	w := clitest.New(t)
	w.Configure("[locks]\nmode = \"enforce\"\n")
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "LRS")
	drivePasses(w, 2, []string{w.Path("prod")}, func(n int, line logLine) {
		page := readRoute(w, line.URL)
		for _, want := range map[int][]string{1: {"a lock for 0, prevent_destroy for 0, nothing for 1"}, 2: {"a lock for 1,", ">opened<", ">locked<"}}[n] {
			if !strings.Contains(page, want) || strings.Contains(page, "<script") {
				t.Errorf("after pass %d, the page lacks %q:\n%s", n, want, page)
			}
		}
		w.SetLive("stdata", "ZRS")
	})
}
