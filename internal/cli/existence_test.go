package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/clitest"
)

// stateWorld is a state without a configuration, and the same resources in Azure.
type stateWorld struct {
	*clitest.World
	hook      *clitest.Webhook
	resources []map[string]any
}

func newStateWorld(t *testing.T, settings string) *stateWorld {
	t.Parallel()
	h := &stateWorld{World: clitest.New(t)}
	h.hook = h.Webhook()
	h.Configure("[[source]]\nname = \"prod\"\nstate = \"*.tfstate\"\n" + settings + h.hook.Table(""))
	return h
}

func topLevelID(armType, name string) string {
	return string(armid.New(armsim.SubscriptionID, armid.ID(clitest.ID(name)).Group(), armType, name))
}

// create puts a resource in Azure, with all that it lies in.
func (h *stateWorld) create(id string) string {
	if _, found := h.Azure.Get(id); found || armid.ID(id).Type() == "" {
		return id
	}
	h.create(string(armid.ID(id).Parent()))
	if armid.ID(id).Type() == "Microsoft.Storage/storageAccounts" {
		h.SetLive(armid.ID(id).Name(), "LRS")
	} else {
		h.Must(h.Azure.Put(id, `{"location": "westeurope"}`))
	}
	return id
}

// manage takes attributes as names and values.
func (h *stateWorld) manage(terraformType, name, id string, attributes ...string) {
	values := map[string]any{"id": id}
	for pair := range slices.Chunk(attributes, 2) {
		values[pair[0]] = pair[1]
	}
	h.manageValues(terraformType, name, values)
}

func (h *stateWorld) manageValues(terraformType, name string, values map[string]any) {
	h.resources = append(h.resources, map[string]any{
		"mode": "managed", "type": terraformType, "name": name, "provider": `provider["registry.terraform.io/hashicorp/azurerm"]`,
		"instances": []any{map[string]any{"attributes": values}},
	})
}

// save writes what was managed since the last call as one state.
func (h *stateWorld) save(name string) {
	data, err := json.Marshal(map[string]any{"version": 4, "lineage": name, "resources": h.resources})
	h.Must(err)
	h.Write(name+".tfstate", string(data))
	h.resources = nil
}

func containerID(account, name string) string {
	return clitest.ID(account) + "/blobServices/default/containers/" + name
}

// account manages one, and containers c0, c1... in it.
func (h *stateWorld) account(name string, containers int) {
	h.manage("azurerm_storage_account", name, h.create(clitest.ID(name)),
		"name", name, "account_tier", "Standard", "account_kind", "StorageV2", "account_replication_type", "LRS")
	for n := range containers {
		h.manage("azurerm_storage_container", fmt.Sprint(name, "_", n), h.create(containerID(name, fmt.Sprint("c", n))))
	}
}

func (h *stateWorld) report(args ...string) clitest.Report {
	h.Azure.ClearRequests()
	return h.Report(args...)
}

func (h *stateWorld) requests(part string) (n int) {
	for _, request := range h.Azure.ARMRequests() {
		if strings.Contains(request.Path, part) {
			n++
		}
	}
	return n
}

func (h *stateWorld) hears(want ...string) {
	h.Helper()
	if got := h.hook.Heard(); !slices.Equal(got, want) {
		h.Fatalf("the webhook heard %q, want %q", got, want)
	}
}

func TestEveryTypeIsFoundInItsListAndMissedWhenGone(t *testing.T) {
	h := newStateWorld(t, "")
	var ids []string
	existenceOnly := 0
	for n, typ := range catalog.Watched() {
		if typ.MustRead() {
			continue
		}
		segments := strings.Split(typ.ARM, "/")
		id := topLevelID(segments[0]+"/"+segments[1], fmt.Sprint("top", n))
		for _, collection := range segments[2:] {
			id += "/" + collection + "/default"
		}
		ids = append(ids, h.create(id))
		h.manage(typ.Terraform, "it", id)
		if typ.ExistenceOnly() {
			existenceOnly++
		}
	}
	h.save("all")
	if r := h.report("scan"); !r.Complete || r.Summary.Checked != len(ids) || r.Summary.NotConfirmed != existenceOnly {
		t.Fatalf("%+v %v", r.Summary, r.Errors)
	}
	for _, id := range ids {
		h.Must(h.Azure.Delete(id))
	}
	r := h.report("scan")
	for _, id := range ids {
		if f := r.About(id); f.Severity != compare.Critical || f.Class != compare.ClassDeleted {
			t.Errorf("%s: %+v", id, f)
		}
	}
}

func TestChildrenAreFoundUnderAnyIDThatStateHas(t *testing.T) {
	h := newStateWorld(t, "")
	h.account("stdata", 0)
	account, other, vault := clitest.ID("stdata"), clitest.ID("stother"), topLevelID("Microsoft.KeyVault/vaults", "kv")
	inAzure := map[string]string{}
	child := func(terraformType, id, armID string, attributes ...string) {
		h.manage("azurerm_"+terraformType, fmt.Sprint("n", len(inAzure)), id, attributes...)
		inAzure[id] = h.create(armID)
	}
	child("storage_container", containerID("stother", "a"), containerID("stother", "a"))
	child("storage_container", "https://stdata.blob.core.windows.net/b", containerID("stdata", "b"), "storage_account_name", "stdata")
	child("storage_container", "https://stdata.blob.core.windows.net/containers", containerID("stdata", "containers"))
	child("storage_share", "https://stother.file.core.windows.net/c", other+"/fileServices/default/shares/c",
		"resource_manager_id", other+"/fileServices/default/fileshares/c")
	child("storage_share", account+"/fileServices/default/fileshares/d", account+"/fileServices/default/shares/d")
	child("storage_queue", "https://stdata.queue.core.windows.net/e", account+"/queueServices/default/queues/e")
	child("storage_table", "https://stdata.table.core.windows.net/Tables('f')", account+"/tableServices/default/tables/f")
	child("storage_data_lake_gen2_filesystem", "https://stother.dfs.core.windows.net/g", containerID("stother", "g"), "storage_account_id", other)
	child("key_vault_secret", "https://kv.vault.azure.net/secrets/h/0123", vault+"/secrets/h", "key_vault_id", vault)
	h.manage("azurerm_storage_table", "lost", "https://stunknown.table.core.windows.net/Tables('i')")
	h.manage("azurerm_storage_blob", "blob", "https://stdata.blob.core.windows.net/b/j")
	h.save("all")
	if r := h.report("scan"); r.Code != 0 || len(r.Findings) > 0 || len(r.Summary.NotConfirmedReasons) != 3 || r.Summary.NotConfirmed != 3 {
		t.Fatalf("%+v %+v", r.Summary, r.Findings)
	}
	for _, id := range inAzure {
		h.Must(h.Azure.Delete(id))
	}
	r := h.report("scan")
	for id := range inAzure {
		if f := r.About(id); f.ID != id || f.Severity != compare.Critical || f.Outcome != compare.Create {
			t.Errorf("%s: %+v", id, f)
		}
	}
	if steps := r.About(containerID("stother", "a")).Steps; len(r.Findings) != len(inAzure) || !strings.Contains(steps[0], "az storage container restore") {
		t.Errorf("%d findings; steps %q", len(r.Findings), steps)
	}
}

func TestOnlyADirectReadOrASoftDeleteMeansGone(t *testing.T) {
	h := newStateWorld(t, "")
	h.account("stdata", 3)
	h.save("all")
	h.Azure.SetPageSize(1)
	h.Azure.HideFromLists(containerID("stdata", "c0"))
	h.Must(h.Azure.Patch(containerID("stdata", "c1"), `{"properties": {"deleted": true}}`))
	if r := h.report("scan"); len(r.Findings) != 1 || r.Findings[0].ID != containerID("stdata", "c1") || r.Summary.NotConfirmed > 0 {
		t.Errorf("%+v %+v", r.Summary, r.Findings)
	}
}

func TestChildrenOfAParentThatIsGoneCostNothing(t *testing.T) {
	h := newStateWorld(t, "")
	h.account("stdata", 3)
	namespace := h.create(topLevelID("Microsoft.EventHub/namespaces", "events"))
	h.manage("azurerm_eventhub_namespace", "events", namespace)
	h.manage("azurerm_eventhub", "hub", h.create(namespace+"/eventhubs/hub"))
	h.save("all")
	h.Must(h.Azure.Delete(clitest.ID("stdata")))
	h.Must(h.Azure.Delete(namespace))
	r := h.report("scan")
	if len(r.Findings) != 2 || len(r.About(clitest.ID("stdata")).Children) != 3 || h.requests("/containers")+h.requests("/eventhubs") > 0 {
		t.Errorf("%+v\n%v", r.Findings, h.Azure.ARMRequests())
	}
}

func TestRequestsDoNotGrowWithChildren(t *testing.T) {
	for _, children := range []int{5, 50} {
		t.Run(fmt.Sprint(children), func(t *testing.T) {
			h := newStateWorld(t, "")
			for _, name := range []string{"sta", "stb", "stc"} {
				h.account(name, children)
			}
			vault := h.create(topLevelID("Microsoft.KeyVault/vaults", "kv"))
			for n := range children {
				name := fmt.Sprint("s", n)
				h.create(vault + "/secrets/" + name)
				h.manage("azurerm_key_vault_secret", name, "https://kv.vault.azure.net/secrets/"+name+"/1", "key_vault_id", vault)
			}
			h.save("all")
			if r := h.report("scan"); r.Summary.NotConfirmed > 0 || h.requests("/Microsoft.Storage/") != 1+3 || h.requests("/Microsoft.KeyVault/") != 1 {
				t.Errorf("%+v\n%v", r.Summary, h.Azure.ARMRequests())
			}
		})
	}
}

func TestJobsTakeTurnsWithinTheQuota(t *testing.T) {
	const accounts, perPass = 80, 30
	h := newStateWorld(t, "")
	for n := range accounts {
		if h.account(fmt.Sprintf("st%02d", n), 1); n%20 == 19 {
			h.save(fmt.Sprint(n))
		}
	}
	for n := range accounts {
		h.Must(h.Azure.Delete(containerID(fmt.Sprintf("st%02d", n), "c0")))
	}
	h.Azure.EnforceQuotas(true)
	for pass := 1; pass <= 3; pass++ {
		r, found := h.report("run", "--once"), min(pass*perPass, accounts)
		if r.Code != 0 || !r.Complete || r.Summary.Critical != found || r.Summary.NotConfirmed != accounts-found || len(h.hook.Heard()) > perPass+1 {
			t.Fatalf("pass %d: %+v %v", pass, r.Summary, r.Errors)
		}
		if lists, _ := h.Azure.StorageQuotaSpent(armsim.SubscriptionID); lists != pass*(1+perPass) {
			t.Fatalf("pass %d: %d lists", pass, lists)
		}
	}
}

func TestAThrottledListOfChildrenFailsOnlyStrict(t *testing.T) {
	h := newStateWorld(t, "")
	h.account("sta", 2)
	h.account("stb", 2)
	h.save("all")
	h.Azure.Inject(armsim.Fault{Path: "/containers", Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"200"}}})
	if r := h.report("run", "--once"); r.Code != 0 || !r.Complete || r.Summary.NotConfirmed != 4 || h.requests("/containers") != 1 {
		t.Errorf("%+v %v", r.Summary, h.Azure.ARMRequests())
	}
	h.hears()
	if r := h.report("scan", "--strict"); r.Code != 1 {
		t.Errorf("--strict exits %d", r.Code)
	}
}

func TestAnOlderRoleGetsOneHintAndFewRefusals(t *testing.T) {
	h := newStateWorld(t, "")
	for n := range 40 {
		h.account(fmt.Sprint("st", n), 2)
		h.manage("azurerm_key_vault", fmt.Sprint("kv", n), topLevelID("Microsoft.KeyVault/vaults", fmt.Sprint("kv", n)))
	}
	h.save("all")
	h.Azure.Deny("Microsoft.KeyVault/*", "")
	h.Azure.Deny("Microsoft.Storage/storageAccounts/blobServices/*", "")
	r := h.report("run", "--once")
	hints := slices.DeleteFunc(r.Hints, func(hint string) bool { return !strings.Contains(hint, "watch role") })
	if r.Code != 0 || !r.Complete || r.Summary.NotConfirmed != 120 || len(hints) != 1 || h.requests("/containers") != 5 || h.requests("/vaults") != 2 {
		t.Errorf("%+v %q %v", r.Summary, hints, h.Azure.ARMRequests())
	}
	h.hears()
	if out := h.Run("doctor"); out.Code != 0 || !strings.Contains(out.Stdout, "Microsoft.KeyVault/vaults/read") {
		t.Errorf("%+v", out)
	}
}

func TestADeletionStaysOpenUntilAzureShowsItBack(t *testing.T) {
	h := newStateWorld(t, "")
	h.account("stdata", 1)
	h.save("all")
	id := containerID("stdata", "c0")
	h.Must(h.Azure.Delete(id))
	h.report("run", "--once")
	if heard := h.hook.Heard(); len(heard) != 1 {
		t.Fatalf("heard %q", heard)
	}
	allow := h.Azure.Deny("Microsoft.Storage/storageAccounts/blobServices/*", "")
	if r := h.report("run", "--once"); r.About(id).Class != compare.ClassDeleted || !r.Complete {
		t.Fatalf("%+v", r.Report)
	}
	h.hears()
	allow()
	h.create(id)
	if r := h.report("run", "--once"); len(r.Findings) > 0 || len(h.hook.Heard()) != 1 {
		t.Fatalf("%+v", r.Findings)
	}
}

func TestAChildFollowsItsParentToAnotherGroup(t *testing.T) {
	h := newStateWorld(t, "")
	// The account was imported again after its move, and the container's state still names the old group.
	h.account("stdata", 0)
	old := strings.Replace(h.create(containerID("stdata", "c")), armid.ID(clitest.ID("stdata")).Group(), "rg-old", 1)
	h.manage("azurerm_storage_container", "c", "https://stdata.blob.core.windows.net/c", "storage_account_name", "stdata", "resource_manager_id", old)

	const secret = "https://kv.vault.azure.net/secrets/s/1"
	vault := topLevelID("Microsoft.KeyVault/vaults", "kv")
	h.create(vault + "/secrets/s")
	h.manage("azurerm_key_vault_secret", "s", secret, "key_vault_id", strings.Replace(vault, armid.ID(vault).Group(), "rg-old", 1))
	h.save("all")

	r := h.report("scan")
	if f := r.About(secret); len(r.Findings) != 1 || f.LockID != vault || !strings.Contains(strings.Join(f.Steps, "\n"), "import azurerm_key_vault_secret.s "+secret) {
		t.Errorf("%+v", r.Findings)
	}
}

func TestAnUnknownRouteOrSubscriptionIsNoDeletion(t *testing.T) {
	for name, fault := range map[string]armsim.Fault{
		"route":        {Path: "/eventhubs", Status: http.StatusNotFound, Code: "NotFound"},
		"subscription": {Path: "/Microsoft.EventHub/", Status: http.StatusNotFound, Code: "SubscriptionNotFound"},
		"tenant":       {Path: "/Microsoft.EventHub/", Status: http.StatusUnauthorized, Code: "InvalidAuthenticationTokenTenant"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newStateWorld(t, "")
			h.account("stdata", 0)
			h.manage("azurerm_eventhub", "hub", h.create(topLevelID("Microsoft.EventHub/namespaces", "events")+"/eventhubs/hub"), "partition_count", "2")
			h.save("all")
			h.Azure.Inject(fault)
			if r := h.report("scan"); r.Code != 0 || len(r.Findings) > 0 || r.Summary.NotConfirmed != 1 {
				t.Errorf("%+v %+v %v", r.Summary, r.Findings, r.Errors)
			}
		})
	}
}
