package cli_test

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

const startPath = "/startAccountMigration"

func (w lockWorld) convert(code int, to string, flags ...string) string {
	w.Helper()
	return w.command(code, append([]string{"convert", lockedAddress, "--to", to}, flags...)...)
}

func (w lockWorld) wrote(methods ...string) {
	w.Helper()
	var got []string
	for _, write := range w.Azure.Writes() {
		got = append(got, write.Method)
	}
	if !slices.Equal(got, methods) {
		w.Fatalf("want the writes %v, got %v", methods, w.Azure.Writes())
	}
}

func TestConvertLocksThenStartsOnce(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	wantText(w, w.convert(0, "zrs"), "cannot be cancelled", "archived blobs", "ignore_changes = [account_replication_type]", "--yes")
	w.wroteNothing()
	w.setValues("LRS", "LRS", "LRS", ignoringSKU)
	if plan := w.convert(0, "ZRS"); strings.Contains(plan, "ignore_changes") {
		t.Errorf("it asks for what is there:\n%s", plan)
	}

	w.Azure.SetLockDelay(2)
	w.convert(0, "ZRS", "--yes")
	w.wrote(http.MethodPut, http.MethodPost)
	requests, name := w.Azure.ARMRequests(), w.Azure.Locks()[0].Name
	readBack := slices.IndexFunc(requests, func(r armsim.Request) bool {
		return r.Method == http.MethodGet && path.Base(r.Path) == name && r.Status == http.StatusOK
	})
	if readBack < 0 || readBack > slices.IndexFunc(requests, func(r armsim.Request) bool { return r.Method == http.MethodPost }) {
		t.Fatalf("it started before the lock read back: %v", requests)
	}
	wantText(w, w.convert(0, "Standard_ZRS", "--yes", "--format", "json"), `"status": "running"`, `"locked": true`)
	w.wroteNothing()

	w.pass(1)
	w.Must(w.Azure.CompleteConversion(lockedID))
	w.pass(1)
	w.setValues("GZRS", "ZRS", "ZRS", ignoringSKU)
	w.pass(1, "lock-held")
	w.setValues("ZRS", "ZRS", "ZRS", "")
	w.pass(0, "lock-released")
	wantText(w, w.convert(0, "ZRS", "--yes"), "already")
	w.wroteNothing()
}

// The simulator refuses any step that Azure would.
func TestConvertFindsAWayBetweenAnyTwoSKUs(t *testing.T) {
	all := []string{"LRS", "GRS", "RAGRS", "ZRS", "GZRS", "RAGZRS"}
	w := newLockWorld(t, "", "")
	has := func(replication string) bool {
		body, _ := w.Azure.Get(lockedID)
		return strings.Contains(string(body), `"Standard_`+replication+`"`)
	}
	for _, from := range all {
		for _, to := range all {
			w.SetLive("stdata", from)
			for step := 0; !has(to); step++ {
				w.command(0, "convert", lockedID, "--to", to, "--yes")
				if w.requests(http.MethodPost, startPath) > 0 {
					w.Must(w.Azure.CompleteConversion(lockedID))
				}
				if step == 2 || has("LRS") && to != "LRS" {
					t.Fatalf("%s to %s takes a third step, or passes through LRS", from, to)
				}
			}
		}
	}
}

func TestConvertKeepsItsLockBetweenTwoSteps(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	wantText(w, w.convert(0, "RA-GZRS", "--yes"), "72 hours", "Convert Standard_LRS to Standard_ZRS")
	wantText(w, w.Azure.Locks()[0].Notes, "to=Standard_RAGZRS")
	w.Must(w.Azure.CompleteConversion(lockedID))
	w.setValues("ZRS", "ZRS", "ZRS", "")
	w.Advance(72 * time.Hour)
	w.pass(1, "lock-held")
	w.convert(0, "RA-GZRS", "--yes")
	w.wrote(http.MethodPut, http.MethodPatch)
	wantText(w, w.Azure.Locks()[0].Notes, "want.account_replication_type=LRS")
	w.setValues("RAGZRS", "RAGZRS", "RAGZRS", "")
	w.pass(0, "lock-released")
}

func TestConvertRefuses(t *testing.T) {
	t.Parallel()
	patch := func(body string) func(lockWorld) { return func(w lockWorld) { w.Must(w.Azure.Patch(lockedID, body)) } }
	for _, c := range []struct {
		to, reason string
		prepare    func(lockWorld)
	}{
		{"XRS", "not a redundancy", func(lockWorld) {}},
		{"Premium_ZRS", "new account", func(lockWorld) {}},
		{"ZRS", "StorageV2", patch(`{"kind":"Storage"}`)},
		{"ZRS", "NFSv3", patch(`{"properties":{"isNfsV3Enabled":true}}`)},
		{"ZRS", "failed over", patch(`{"properties":{"primaryLocation":"northeurope"}}`)},
		{"GRS", "is running", func(w lockWorld) { w.Must(w.Azure.StartConversion(lockedID, "Standard_ZRS")) }},
		{"ZRS", "cannot be locked", func(w lockWorld) { w.Azure.Deny("Microsoft.Authorization/*", "") }},
		{"ZRS", "ReadOnly", func(w lockWorld) {
			w.Must(w.Azure.AddLock(armsim.Lock{Scope: "/subscriptions/" + armsim.SubscriptionID, Name: "freeze", Level: armsim.ReadOnly}))
		}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			w := newLockWorld(t, configured, "")
			c.prepare(w)
			wantText(w, w.convert(1, c.to, "--yes"), c.reason)
			w.wroteNothing()
		})
	}
	t.Run("no lock, no conversion", func(t *testing.T) {
		w := newLockWorld(t, configured, "")
		w.Azure.Deny("Microsoft.Authorization/locks/write", "")
		wantText(w, w.convert(1, "ZRS", "--yes"), "nothing was started")
		w.wrote(http.MethodPut)
	})
}

func TestConvertChecksAnErrorAgainstTheStatus(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.Azure.Inject(armsim.Fault{PathSuffix: startPath, Times: 1, Status: http.StatusForbidden})
	wantText(w, w.convert(1, "ZRS", "--yes"), "refused", "the lock stays")
	w.Azure.Inject(armsim.Fault{PathSuffix: startPath, Status: http.StatusBadGateway, AfterWrite: true})
	wantText(w, w.convert(0, "ZRS", "--yes"), "has started")
	w.wrote(http.MethodPut, http.MethodPost)
}

func TestConvertDoesNotTrustALockThatWasJustRemoved(t *testing.T) {
	w := newLockWorld(t, "", "")
	w.Azure.Inject(armsim.Fault{PathSuffix: startPath, Times: 1, Status: http.StatusForbidden})
	w.command(1, "convert", lockedID, "--to", "ZRS", "--yes")
	lock := w.Azure.Locks()[0]
	out := runWatched(t.Context(), w.World, func(r *http.Request) {
		if path.Base(r.URL.Path) == lock.Name {
			w.Azure.Call(http.MethodDelete, lock.ID(), "")
			lock.Name = ""
		}
	}, "convert", lockedID, "--to", "ZRS", "--yes")
	if out.Code != 0 || lock.Name != "" || len(w.Azure.Locks()) != 1 {
		t.Errorf("locks: %v\n%+v", w.Azure.Locks(), out)
	}
}

func TestConvertSaysWhatIsLeftOnceAzureHasTheSKU(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.convert(0, "ZRS", "--yes")
	w.Must(w.Azure.CompleteConversion(lockedID))
	wantText(w, w.convert(0, "ZRS", "--yes", "--wait"), "already", "The next apply destroys", `account_replication_type = "ZRS"`, "azdrift unlock")
	w.wroteNothing()
	wantText(w, w.convert(0, "ZRS", "--format", "json"), `"locked": true`)
	w.setValues("ZRS", "ZRS", "ZRS", "")
	w.command(0, "unlock", lockedID)
	wantText(w, w.convert(0, "ZRS", "--format", "json"), `"locked": false`, `"warnings": []`, `"next": []`)
}

func TestConvertPromisesNoReleaseWithoutAConfiguration(t *testing.T) {
	w := newLockWorld(t, unconfigured, enforceAtOnce)
	wantText(w, w.convert(0, "GRS", "--yes"), "cannot see the configuration keeps")
}

func TestConversionsLockWaitsForEverySource(t *testing.T) {
	t.Parallel()
	for name, passWithoutTwin := range map[string]func(lockWorld){
		"unreadable": func(w lockWorld) { w.Write("twin/terraform.tfstate", "{"); w.Run("run", "--once") },
		"left out":   func(w lockWorld) { w.Run("run", "--once", "--source", "prod") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newLockWorld(t, configured+strings.ReplaceAll(configured, "prod", "twin"), enforceAtOnce)
			w.Terraform("twin", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
			w.convert(0, "ZRS", "--yes", "--source", "prod")
			w.Must(w.Azure.CompleteConversion(lockedID))
			w.pass(1, "new stdata", "new stdata")
			w.setValues("ZRS", "ZRS", "ZRS", "")
			passWithoutTwin(w)
			w.wroteNothing()
			w.Terraform("twin", clitest.Account{Name: "stdata", Config: "ZRS", State: "ZRS"})
			if w.Run("run", "--once"); len(w.Azure.Locks()) > 0 {
				t.Error("the lock stays although both sources are safe")
			}
		})
	}
}

func TestFailedConversionIsSeenWithLocksOff(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.pass(0)
	w.convert(0, "ZRS", "--yes")
	w.Must(w.Azure.FailConversion(lockedID, "archived blobs"))
	wantText(w, w.command(0, "scan"), "archived blobs")
}

func TestConvertWaits(t *testing.T) {
	t.Parallel()
	for code, end := range []func(*armsim.Server) error{
		func(s *armsim.Server) error { return s.CompleteConversion(lockedID) },
		func(s *armsim.Server) error { return s.FailConversion(lockedID, "archived blobs") },
	} {
		t.Run("", func(t *testing.T) {
			w := newLockWorld(t, "", "")
			w.Must(w.Azure.StartConversion(lockedID, "Standard_ZRS"))
			looks := 0
			out := runWatched(t.Context(), w.World, func(r *http.Request) {
				if path.Base(r.URL.Path) == "default" {
					if looks++; looks == 2 {
						w.Must(end(w.Azure))
					}
				}
			}, "convert", lockedID, "--to", "ZRS", "--yes", "--wait")
			wantText(w, out.Stdout+out.Stderr, "converting to Standard_ZRS", []string{"is now Standard_ZRS", "archived blobs"}[code])
			if out.Code != code {
				t.Errorf("%+v", out)
			}
		})
	}
}
