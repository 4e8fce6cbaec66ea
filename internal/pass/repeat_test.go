package pass_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
)

func TestAPassWithACacheReportsWhatOneWithoutDoes(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 0))
			changes := w.inBlobWithChanges(func() string { return []string{"LRS", "ZRS", "GRS"}[random.IntN(3)] })
			cached, uncached := w.runner(), w.runner()
			cached.Cache, uncached.Ledger = &pass.Cache{}, ledger.New(ledger.Directory(w.Path("other")), w.Now)
			var made []int
			repeats := 0
			for n := range 22 {
				if n%3 == 0 && n > 0 {
					made = append(made, random.IntN(len(changes)))
					changes[made[len(made)-1]]()
				}
				w.Advance(time.Minute)
				got, want := cached.Run(t.Context(), pass.All), uncached.Run(t.Context(), pass.All)
				if diff := cmp.Diff(w.asJSON(want.Report), w.asJSON(got.Report)); diff != "" {
					t.Fatalf("pass %d, after changes %v:\n%s", n, made, diff)
				}
				repeats += want.Work.PlansPredicted - got.Work.PlansPredicted
			}
			if repeats == 0 {
				t.Error("no verdict was repeated")
			}
		})
	}
}

// inBlobWithChanges watches two accounts whose state has an ETag, and returns ways to change that.
func (w world) inBlobWithChanges(replication func() string) []func() {
	blobs := w.Blobs()
	blobs.AddContainer("tfstate")
	store := func(state []byte) { blobs.Put("tfstate", "prod.tfstate", state) }
	declare := func(data clitest.Account) { w.Terraform("prod", data, clitest.Account{Name: "stlogs", Config: "LRS"}) }
	store(clitest.StateOf("stdata", "stlogs"))
	declare(clitest.Account{Name: "stdata", Config: "LRS"})
	w.Write("prod/variables.tf", `variable "sku" { default = "LRS" }`)
	w.SetLive("stdata", "LRS")
	w.SetLive("stlogs", "LRS")
	w.Configure(withConfig + "state = 'azblob+" + blobs.URL() + "/tfstate/prod.tfstate'\n")
	// A change that the account is in no condition for is refused, and is then no change.
	return []func(){
		func() { w.SetLive("stdata", replication()) },
		func() { _ = w.Azure.Delete(dataID) },
		func() { _ = w.Azure.StartConversion(dataID, "Standard_ZRS") },
		func() { _ = w.Azure.CompleteConversion(dataID) },
		func() {
			_ = w.Azure.Patch(dataID, `{"properties":{"isHnsEnabled":true}}`)
			w.Azure.OmitFromLists("isHnsEnabled")
		},
		func() { w.Azure.Inject(armsim.Fault{Path: "/storageAccounts", Status: http.StatusForbidden}) },
		w.Azure.ClearFaults,
		func() { declare(clitest.Account{Name: "stdata", Config: replication()}) },
		func() { declare(clitest.Account{Name: "stdata", Config: "var.sku"}) },
		func() { w.Write("prod/variables.tf", `variable "sku" { default = "`+replication()+`" }`) },
		func() {
			store(bytes.Replace(clitest.StateOf("stdata", "stlogs"), []byte("LRS"), []byte(replication()), 1))
		},
		func() { store(clitest.StateOf("stlogs")) },
	}
}

func TestAVerdictIsNotRepeatedPastTheLedgerOrAnUpstreamState(t *testing.T) {
	w := newWorld(t)
	upstream, own := w.stateServer(outputs("LRS")), w.stateServer(string(clitest.StateOf("stdata")))
	w.borrow(upstreamSKU, upstream.block("/a"))
	w.configure(withConfig + "state = '" + own.URL + "'\n")
	daemon := w.runner()
	daemon.Cache = &pass.Cache{}
	settle := func(after string, critical int) {
		t.Helper()
		for n := range 3 {
			if r := daemon.Run(t.Context(), pass.All); r.Report.Summary.Critical != critical || n == 2 && r.Work.PlansPredicted > 0 {
				t.Fatalf("pass %d after %s: %+v, %+v", n, after, r.Report.Summary, r.Work)
			}
		}
	}
	settle("the start", 0)
	upstream.next(outputs("ZRS"))
	settle("an upstream change", 1)
	w.code("var.unset", "LRS")
	w.Write("prod/data.tf", `variable "unset" {}`)
	w.SetLive("stdata", "ZRS")
	settle("a conversion", 1)
	own.next(strings.Replace(string(clitest.StateOf("stdata")), "LRS", "ZRS", 1))
	settle("a refresh", 1)
	w.Must(w.resolve("prod"))
	settle("resolving it", 0)
}

func TestAVerdictIsNotRepeatedOnceAStateLosesOrGainsItsRootModule(t *testing.T) {
	w := newWorld(t)
	blobs := w.Blobs()
	blobs.AddContainer("tfstate")
	blobs.Put("tfstate", "a-prod.tfstate", clitest.StateOf("stdata"))
	w.SetLive("stdata", "LRS")
	w.Terraform("roots/a", clitest.Account{Name: "stdata", Config: "var.sku"})
	w.Write("roots/a/variables.tf", `variable "sku" {}`)
	w.Write("roots/a/prod.tfvars", `sku = "ZRS"`)
	w.Write("roots/a/dev.tfvars", `sku = "LRS"`)
	w.Write("roots/a/backend.tf", "terraform {\n backend \"azurerm\" {}\n}")
	w.Write("roots/b/main.tf", "terraform {\n backend \"azurerm\" { key = \"other\" }\n}")
	w.Configure("[[source]]\nname = 'all'\ntf_dir = 'roots/*'\nstate = 'azblob+" + blobs.URL() + "/tfstate/*'\n")
	cached, uncached := w.runner(), w.runner()
	cached.Cache, uncached.Ledger = &pass.Cache{}, ledger.New(ledger.Directory(w.Path("other")), w.Now)
	agree := func(after string) {
		t.Helper()
		for n := range 3 {
			got, want := cached.Run(t.Context(), pass.All), uncached.Run(t.Context(), pass.All)
			if diff := cmp.Diff(w.asJSON(want.Report), w.asJSON(got.Report)); diff != "" || n == 2 && got.Work != (pass.Work{}) || want.Report.Summary.Checked != 1 {
				t.Errorf("pass %d after %s: %+v\n%s", n, after, got.Work, diff)
			}
		}
	}
	agree("the start")
	w.Must(os.Rename(w.Path("roots/a"), w.Path("away")))
	agree("the root module went")
	w.Must(os.Rename(w.Path("away"), w.Path("roots/a")))
	agree("it came back")
}

// The first few groups are read one by one, and the rest from their list.
func TestGroupsDoNotKeepAVerdictFromBeingRepeated(t *testing.T) {
	w := newWorld(t)
	var state, code []string
	for _, name := range []string{"a", "b", "c"} {
		id := "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/" + name
		w.Must(w.Azure.Put(id, `{"location":"westeurope"}`))
		state = append(state, fmt.Sprintf(`{"mode":"managed","type":"azurerm_resource_group","name":%[1]q,
"provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]","instances":[{"attributes":{"id":%q,"name":%[1]q,"location":"westeurope"}}]},`, name, id))
		code = append(code, fmt.Sprintf("resource \"azurerm_resource_group\" %[1]q {\n name = %[1]q\n location = \"westeurope\"\n}\n", name))
	}
	w.Write("prod/groups.tf", strings.Join(code, ""))
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS",
		Extra: "lifecycle { replace_triggered_by = [azurerm_resource_group.a, azurerm_resource_group.b, azurerm_resource_group.c] }"})
	own := w.stateServer(strings.Replace(string(clitest.StateOf("stdata")), `"resources":[`, `"resources":[`+strings.Join(state, ""), 1))
	w.configure(withConfig + "state = '" + own.URL + "'\n")
	w.SetLive("stdata", "LRS")
	daemon := w.runner()
	daemon.Cache = &pass.Cache{}
	for n := range 8 {
		if n == 3 {
			w.SetLive("stdata", "GRS")
		}
		w.Azure.ClearRequests()
		r := daemon.Run(t.Context(), pass.All)
		if lists := w.requests("/resourcegroups") + w.requests("/resourceGroups"); lists > 0 || w.requests("/a") != 1 || n == 7 && r.Work.PlansPredicted > 0 {
			t.Errorf("pass %d: %d lists of groups, %d reads of one, %+v", n, lists, w.requests("/a"), r.Work)
		}
	}
}
