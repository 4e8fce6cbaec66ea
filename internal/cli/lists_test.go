package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

var crossRegionOn = props(`"redundancySettings": {"standardTierStorageRedundancy": "GeoRedundant", "crossRegionRestore": "Enabled"}`)

// withEachInventory runs a test on lists, and again on Resource Graph.
func withEachInventory(t *testing.T, test func(*clitest.World)) {
	for _, inventory := range []string{"arm", "graph"} {
		t.Run(inventory, func(t *testing.T) {
			t.Parallel()
			w := clitest.New(t)
			w.Write("azdrift.toml", contentOf(w, "azdrift.toml")+fmt.Sprintf("inventory = %q\n", inventory))
			test(w)
		})
	}
}

func getsOf(w *clitest.World, id string) int {
	return len(slices.DeleteFunc(w.Azure.ARMRequests(), func(r armsim.Request) bool { return !strings.EqualFold(r.Path, id) }))
}

func TestAVaultIsReadByID(t *testing.T) {
	t.Parallel()
	withEachInventory(t, func(w *clitest.World) {
		vault := staged{specimen: plainRecoveryVault, change: crossRegionOn}
		vault.drift(w)
		w.Azure.ClearRequests()
		if f := vault.finding(w); f.Outcome != compare.Replace || f.Severity != compare.Critical {
			w.Errorf("cross-region restore was switched on, but: %+v", f)
		}
		for _, r := range w.Azure.ARMRequests() {
			if strings.HasSuffix(r.Path, "/vaults") {
				w.Errorf("a list was of no use: %v", r)
			}
		}
	})
}

func TestAHealthyVaultIsLeftAlone(t *testing.T) {
	t.Parallel()
	withEachInventory(t, func(w *clitest.World) {
		staged{specimen: plainRecoveryVault, with: `"cross_region_restore_enabled": true`, applied: crossRegionOn, change: "{}"}.drift(w)
		if out := w.Run("fix", w.Path("infra")); out.Code != 0 || out.Stdout != "" {
			w.Errorf("%+v", out)
		}
	})
}

func TestAFieldThatAListLacksIsConfirmed(t *testing.T) {
	t.Parallel()
	lake := staged{specimen: plainAccount, with: `"is_hns_enabled": true`, applied: props(`"isHnsEnabled": true`)}
	withEachInventory(t, func(w *clitest.World) {
		lake.apply(w)
		w.Azure.OmitFromLists("isHnsEnabled")
		if r := w.Report("scan", w.Path("infra")); !r.Complete || len(r.Findings) > 0 || getsOf(w, lake.id()) != 1 {
			w.Errorf("after %d GETs of a healthy account: %s", getsOf(w, lake.id()), r.Stdout)
		}

		// The list now agrees with the configuration, and only state knows better.
		staged{specimen: plainAccount}.configure(w, "")
		if f := lake.finding(w); f.Outcome != compare.Replace {
			w.Errorf("the argument was dropped, but: %+v", f)
		}

		w.Azure.Inject(armsim.Fault{PathSuffix: lake.id(), Status: http.StatusForbidden})
		if r := w.Report("scan", w.Path("infra")); r.Code != 1 || r.Summary.Unchecked != 1 || len(r.Findings) > 0 {
			w.Errorf("the GET failed, but: %s", r.Stdout)
		}
	})
}

func TestStateDoesNotStandInForAFieldThatAListLacks(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	vault := staged{specimen: plainBackupVault, change: props(`"securitySettings": {"softDeleteSettings": {"state": "AlwaysOn"}}`)}
	vault.drift(w)
	w.Azure.OmitFromLists("securitySettings")
	if f := vault.finding(w); f.Outcome != compare.Replace {
		t.Errorf("%+v", f)
	}
}

func TestWhatAListSettlesTakesNoGET(t *testing.T) {
	t.Parallel()
	for _, s := range []specimen{
		plainAccount, plainPostgres, plainMySQL, plainCosmos, plainRedis, plainDatabase, plainPool, plainInstance, plainDisk,
		plainBackupVault, plainBus, plainRegistry,
	} {
		w := clitest.New(t)
		staged{specimen: s, change: "{}"}.drift(w)
		if n := getsOf(w, s.id()); n > 0 {
			t.Errorf("%d GETs of a healthy %s", n, s.kind)
		}
	}
	w := clitest.New(t)
	converted := staged{specimen: plainAccount, change: `{"sku": {"name": "Standard_ZRS"}}`}
	converted.drift(w)
	if f := converted.finding(w); f.Outcome != compare.Replace || getsOf(w, converted.id()) > 0 {
		t.Errorf("%s, after %d GETs", f.Outcome, getsOf(w, converted.id()))
	}
}

func TestFixEditsOnlyWhatAGETConfirms(t *testing.T) {
	t.Parallel()
	for name, account := range map[string]clitest.Account{
		"a value":        {Name: "stdata", Config: "LRS", State: "LRS"},
		"ignore_changes": {Name: "stdata", Config: "ZRS", State: "ZRS", Extra: "lifecycle {\n    ignore_changes = [account_replication_type]\n  }"},
	} {
		t.Run(name, func(t *testing.T) {
			w := clitest.New(t)
			w.Terraform("prod", account)
			w.SetLive("stdata", "ZRS")
			before := contentOf(w, "prod/main.tf")
			allow := w.Azure.Inject(armsim.Fault{PathSuffix: clitest.ID("stdata"), Status: http.StatusForbidden})
			if out := w.Run("fix", w.Path("prod"), "--write"); out.Code != 1 || contentOf(w, "prod/main.tf") != before {
				t.Errorf("the GET failed, but: %+v", out)
			}
			allow()
			if out := w.Run("fix", w.Path("prod"), "--write"); out.Code != 0 || contentOf(w, "prod/main.tf") == before {
				t.Errorf("the GET agreed, but: %+v", out)
			}
		})
	}
}

func TestEachProvidersNotFoundIsADeletion(t *testing.T) {
	t.Parallel()
	for _, s := range []specimen{plainDisk, plainBus, plainBackupVault, plainRecoveryVault} {
		t.Run(s.kind, func(t *testing.T) {
			t.Parallel()
			w, gone := clitest.New(t), staged{specimen: s}
			gone.apply(w)
			w.Must(w.Azure.Delete(s.id()))
			if f := gone.finding(w); f.Outcome != compare.Create {
				t.Errorf("%+v", f)
			}
		})
	}
}

func TestAnUnknownRouteIsNoDeletion(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"NotFound", "SubscriptionNotFound", "InvalidResourceType"} {
		for _, s := range []specimen{plainDisk, plainRecoveryVault} {
			w := clitest.New(t)
			staged{specimen: s}.apply(w)
			w.Azure.Inject(armsim.Fault{Status: http.StatusNotFound, Code: code})
			if r := w.Report("scan", w.Path("infra")); r.Code != 1 || len(r.Findings) > 0 {
				t.Errorf("%s, %s: %s", code, s.kind, r.Stdout)
			}
		}
	}
}

func TestAValueOfAzuresOwnCanFailThePlan(t *testing.T) {
	t.Parallel()
	for _, s := range []staged{
		{
			specimen: plainAccount, with: `"account_kind": "BlockBlobStorage", "account_tier": "Premium"`,
			applied: `{"kind": "BlockBlobStorage", "sku": {"name": "Premium_LRS", "tier": "Premium"}}`, change: props(`"accessTier": "Premium"`),
		},
		{specimen: plainPool, change: props(`"highAvailabilityReplicaCount": 1`)},
	} {
		w := clitest.New(t)
		s.drift(w)
		if f := s.finding(w); f.Outcome != compare.PlanError {
			t.Errorf("%s: %+v", s.kind, f)
		}
	}
}

func TestStorageIsReadAtTheProvidersAPIVersion(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	smart := staged{specimen: plainAccount, with: `"access_tier": "Smart"`, applied: props(`"accessTier": "Smart"`), change: "{}"}
	smart.drift(w)
	w.Azure.HideFromLists(smart.id())
	if r := w.Report("scan", w.Path("infra")); !r.Complete || len(r.Findings) > 0 {
		t.Error(r.Stdout)
	}
	for _, r := range w.Azure.ARMRequests() {
		if version := r.Query.Get("api-version"); strings.Contains(r.Path, "/storageAccounts") && version != "2025-08-01" {
			t.Errorf("%s was read at %s", r.Path, version)
		}
	}
}
