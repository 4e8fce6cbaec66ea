package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

const (
	lockedAddress = "azurerm_storage_account.stdata"
	lockPath      = "/Microsoft.Authorization/locks"
	configured    = "[[source]]\nname = \"prod\"\ntf_dir = \"prod\"\n"
	unconfigured  = "[[source]]\nname = \"prod\"\nstate = \"prod/terraform.tfstate\"\n"
	enforceAtOnce = "mode = \"enforce\"\nrelease_after = \"0s\""
	ignoringSKU   = "lifecycle { ignore_changes = [account_replication_type] }"
)

var lockedID = clitest.ID("stdata")

// lockWorld is one account, at first LRS everywhere, and a webhook.
type lockWorld struct {
	*clitest.World
	hook *clitest.Webhook
}

func newLockWorld(t *testing.T, sources, locks string) lockWorld {
	t.Helper()
	t.Parallel()
	w := lockWorld{World: clitest.New(t)}
	w.hook = w.Webhook()
	w.settle(sources, locks)
	w.views("LRS", "LRS", "LRS", "")
	return w
}

// newLockedWorld has the account converted to ZRS, locked and announced.
func newLockedWorld(t *testing.T, sources, locks string) lockWorld {
	t.Helper()
	w := newLockWorld(t, sources, locks)
	w.SetLive("stdata", "ZRS")
	w.pass(1, "new stdata")
	return w
}

func (w lockWorld) settle(sources, locks string) {
	w.Configure(sources + w.hook.Table("") + "[locks]\n" + locks)
}

func (w lockWorld) views(config, state, live, extra string) {
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: config, State: state, Extra: extra})
	w.SetLive("stdata", live)
}

// pass makes one, and checks how many locks Azure then has and what was told.
func (w lockWorld) pass(locks int, told ...string) clitest.Report {
	w.Helper()
	w.Advance(time.Second)
	w.Azure.ClearRequests()
	r := w.Report("run", "--once")
	if got := w.Azure.Locks(); len(got) != locks {
		w.Fatalf("want %d locks, got %v\n%s", locks, got, r.Stderr)
	}
	if heard := w.hook.Heard(); !slices.Equal(heard, told) {
		w.Fatalf("want to hear %q, heard %q\n%s", told, heard, r.Stderr)
	}
	return r
}

func (w lockWorld) wroteNothing() {
	w.Helper()
	if writes := w.Azure.Writes(); len(writes) > 0 {
		w.Fatalf("wrote %v", writes)
	}
}

func (w lockWorld) says(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// command runs one, checks its exit code, and returns all that it printed.
func (w lockWorld) command(code int, args ...string) string {
	w.Helper()
	w.Azure.ClearRequests()
	out := w.Run(args...)
	if out.Code != code {
		w.Fatalf("%v: want exit %d, got %+v", args, code, out)
	}
	return out.Stdout + out.Stderr
}

func (w lockWorld) lockIs(r clitest.Report, want compare.LockStatus, code int) {
	w.Helper()
	if f := r.About(lockedID); f.Lock != want || r.Code != code {
		w.Fatalf("want lock %s and exit %d, got %s and %d: %q\n%s", want, code, f.Lock, r.Code, f.Notes, r.Stderr)
	}
}

func (w lockWorld) loseLedger() { w.Must(os.RemoveAll(w.Path("ledger"))) }

func (w lockWorld) requests(method, suffix string) (n int) {
	for _, r := range w.Azure.ARMRequests() {
		if r.Method == method && strings.HasSuffix(r.Path, suffix) {
			n++
		}
	}
	return n
}

// addToState appends a resource of any type to the state.
func (w lockWorld) addToState(terraformType, id string) {
	text, err := os.ReadFile(w.Path("prod/terraform.tfstate"))
	w.Must(err)
	w.Write("prod/terraform.tfstate", strings.TrimSuffix(string(text), "]}")+fmt.Sprintf(`,{"mode":"managed","type":%q,"name":"extra",
"provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]","instances":[{"attributes":{"id":%q}}]}]}`, terraformType, id))
}

func TestLockIsPlacedBeforeTheWarningAndOutlastsTheDanger(t *testing.T) {
	w := newLockWorld(t, configured, `mode = "enforce"`)
	w.pass(0)
	w.SetLive("stdata", "ZRS")
	w.addToState("azurerm_storage_table", "https://stdata.table.core.windows.net/Tables('t')")
	w.lockIs(w.Report("run", "--once"), compare.LockOurs, 0)
	told := w.hook.Take()[0]
	if f := told.Items[0].Finding; f.Lock != compare.LockOurs || len(told.Notices) > 0 {
		t.Fatalf("the first message: %+v", told)
	}
	w.says(strings.Join(told.Items[0].Finding.Notes, "\n"), "azurerm_storage_table.extra", "role assignments", "azdrift unlock "+lockedID)
	if status, _ := w.Azure.Call(http.MethodDelete, lockedID, ""); status != http.StatusConflict {
		t.Fatalf("a delete got %d", status)
	}
	w.pass(1)
	w.wroteNothing()
	if lists := w.requests(http.MethodGet, lockPath); lists != 1 {
		t.Errorf("%d lists of locks", lists)
	}

	w.views("LRS", "ZRS", "ZRS", "")
	w.Advance(48 * time.Hour)
	w.pass(1, "reminder stdata")
	w.views("ZRS", "ZRS", "ZRS", "")
	w.pass(1, "resolved stdata")
	w.Advance(23 * time.Hour)
	w.pass(1)
	w.Advance(time.Hour)
	w.pass(0, "lock-released")
	w.pass(0)
	w.pass(0)
	w.wroteNothing()
}

func TestLocksAreOnlyReadUnlessEnforced(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.pass(0)
	if w.requests(http.MethodGet, lockPath) != 0 {
		t.Error("locks were listed with nothing at stake")
	}
	w.SetLive("stdata", "ZRS")
	w.lockIs(w.pass(0, "new stdata"), compare.LockNone, 0)
	w.settle(configured, `mode = "dry-run"`)
	w.says(w.pass(0).About(lockedID).Notes[0], "would lock")
	w.wroteNothing()

	w.settle(configured, enforceAtOnce)
	w.lockIs(w.Report("scan"), compare.LockNone, 2)
	w.wroteNothing()
	w.pass(1, "lock-placed")
	w.lockIs(w.Report("scan", w.Path("prod")), compare.LockOurs, 2)
	w.says(w.command(0, "explain", lockedAddress, "--format", "json"), `"lock": "ours"`)
	allow := w.Azure.Deny("Microsoft.Authorization/locks/read", "")
	if r := w.Report("scan"); r.About(lockedID).Lock != compare.LockUnknown || !r.Complete {
		t.Errorf("without the right to read locks: %+v", r)
	}
	allow()

	w.views("ZRS", "ZRS", "ZRS", "")
	w.settle(configured, "mode = \"dry-run\"\nrelease_after = \"0s\"")
	w.says(w.pass(1, "resolved stdata").Hints[0], "would release")
	w.wroteNothing()
}

func TestWhatKeepsALock(t *testing.T) {
	for name, change := range map[string]func(lockWorld){
		"ignore_changes hides the replace": func(w lockWorld) { w.views("LRS", "ZRS", "ZRS", ignoringSKU) },
		"prevent_destroy blocks it":        func(w lockWorld) { w.views("LRS", "ZRS", "ZRS", "lifecycle { prevent_destroy = true }") },
		"it left the configuration":        func(w lockWorld) { w.views("", "ZRS", "ZRS", "") },
		"it left the state":                func(w lockWorld) { w.views("", "", "ZRS", "") },
		"the state is unreadable":          func(w lockWorld) { w.Write("prod/terraform.tfstate", "{") },
		"the configuration is broken":      func(w lockWorld) { w.Write("prod/main.tf", "resource {") },
		"the value is not known":           func(w lockWorld) { w.views("data.a.b.c", "ZRS", "ZRS", ""); w.loseLedger() },
		"Azure refuses the read":           func(w lockWorld) { w.Azure.Deny("Microsoft.Storage/*", "") },
		"a conversion runs": func(w lockWorld) {
			w.views("LRS", "ZRS", "ZRS", ignoringSKU)
			w.Must(w.Azure.StartConversion(lockedID, "Standard_LRS"))
		},
		"the owner is another":  func(w lockWorld) { w.settle(configured, enforceAtOnce+"\nowner = \"them\"") },
		"the source is another": func(w lockWorld) { w.settle(strings.Replace(configured, "prod", "next", 1), enforceAtOnce) },
		"its notes were edited": func(w lockWorld) {
			lock := w.Azure.Locks()[0]
			lock.Notes = "KEEP " + lock.Notes
			w.Must(w.Azure.AddLock(lock))
		},
		"it was made ReadOnly": func(w lockWorld) {
			lock := w.Azure.Locks()[0]
			lock.Level = armsim.ReadOnly
			w.Must(w.Azure.AddLock(lock))
		},
		"Terraform imported it": func(w lockWorld) { w.addToState("azurerm_management_lock", w.Azure.Locks()[0].ID()) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newLockedWorld(t, configured, enforceAtOnce)
			w.views("ZRS", "ZRS", "ZRS", "") // This alone would release it.
			change(w)
			w.Azure.ClearRequests()
			for range 3 {
				w.Advance(48 * time.Hour)
				w.Run("run", "--once")
			}
			w.wroteNothing()
		})
	}
}

func TestBlindPassRestartsTheWait(t *testing.T) {
	w := newLockedWorld(t, configured, `mode = "enforce"`)
	w.SetLive("stdata", "LRS")
	w.pass(1, "resolved stdata")
	w.Advance(25 * time.Hour)
	allow := w.Azure.Deny("Microsoft.Storage/*", "")
	w.pass(1, "source-failing")
	allow()
	w.pass(1, "source-recovered")
	w.Advance(25 * time.Hour)
	w.pass(0, "lock-released")
}

func TestPassOverAnotherSourceLeavesTheWaitAlone(t *testing.T) {
	w := newLockedWorld(t, configured, `mode = "enforce"`)
	w.settle(configured+strings.ReplaceAll(configured, "prod", "dev"), `mode = "enforce"`)
	w.SetLive("stdev", "LRS")
	w.Terraform("dev", clitest.Account{Name: "stdev", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "LRS")
	for _, source := range []string{"prod", "dev", "prod"} {
		w.command(0, "run", "--once", "--source", source)
		w.Advance(13 * time.Hour)
	}
	w.wrote(http.MethodDelete)
}

func TestLockStaysWhileASecondAttemptShowsOnlyInTheBody(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	w.Must(w.Azure.StartConversion(lockedID, "Standard_ZRS"))
	w.pass(1, "new stdata")
	w.Must(w.Azure.FailConversion(lockedID, "archived blobs"))
	w.Must(w.Azure.Patch(lockedID, `{"properties":{"accountMigrationInProgress":true}}`))
	w.command(0, "run", "--once")
	w.wroteNothing()
}

func TestLockOnADiskSaysThatItIsStillDetached(t *testing.T) {
	w := newLockWorld(t, "", "")
	disk := "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg/providers/Microsoft.Compute/disks/data"
	w.Must(w.Azure.Put(disk, "{}"))
	w.says(w.command(0, "lock", disk), "detaching the disk")
}

func TestLockRemembersWhatALostLedgerKnew(t *testing.T) {
	for name, end := range map[string]func(lockWorld){
		"resolve":       func(w lockWorld) { w.command(0, "resolve", lockedAddress) },
		"Azure is back": func(w lockWorld) { w.views("LRS", "LRS", "LRS", "") },
		"configuration": func(w lockWorld) { w.views("ZRS", "ZRS", "ZRS", ""); w.settle(configured, enforceAtOnce) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newLockedWorld(t, unconfigured, enforceAtOnce)
			w.views("LRS", "ZRS", "ZRS", "")
			w.loseLedger()
			w.says(strings.Join(w.pass(1, "new stdata").About(lockedID).Steps, "\n"), "azdrift resolve")
			w.pass(1)
			end(w)
			w.pass(0, "lock-released", "resolved stdata")
		})
	}
}

func TestNotesFollowANewDanger(t *testing.T) {
	w := newLockedWorld(t, configured, enforceAtOnce)
	w.views("ZRS", "LRS", "LRS", "")
	w.pass(1, "worse stdata")
	w.says(w.Azure.Locks()[0].Notes, "want.account_replication_type=ZRS")
	w.settle(unconfigured, enforceAtOnce)
	w.loseLedger()
	w.pass(1, "new stdata")
	w.wroteNothing()
}

func TestLockWithoutEvidenceSaysHowToEndIt(t *testing.T) {
	w := newLockedWorld(t, unconfigured, enforceAtOnce)
	w.views("GRS", "GRS", "GRS", "")
	w.loseLedger()
	w.says(strings.Join(w.pass(1, "lock-held").Hints, "\n"), "Terraform wanted account_replication_type = LRS", "azdrift unlock "+lockedID)
	w.pass(1)
}

func TestUnlockIsRespectedForADay(t *testing.T) {
	w := newLockedWorld(t, configured, enforceAtOnce)
	w.command(0, "unlock", lockedAddress)
	w.lockIs(w.pass(0), compare.LockNone, 0)
	w.pass(0, "lock-missing")
	w.Advance(23 * time.Hour)
	w.says(w.pass(0).About(lockedID).Notes[0], "not locked again before")
	w.Advance(time.Hour)
	w.pass(1, "lock-placed", "reminder stdata")
}

func TestLateLockIsNotTakenForRemoved(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	w.Azure.SetLockDelay(7)
	w.SetLive("stdata", "ZRS")
	w.pass(1, "new stdata")
	for range 3 {
		w.lockIs(w.pass(1), compare.LockUnknown, 0)
		w.wroteNothing()
	}
	w.lockIs(w.pass(1), compare.LockOurs, 0)
	w.Azure.HideFromLists(w.Azure.Locks()[0].ID())
	w.lockIs(w.pass(1), compare.LockOurs, 0)
	w.loseLedger()
	w.lockIs(w.pass(1, "new stdata"), compare.LockOurs, 0)
	w.wroteNothing()
}

func TestExistingLocks(t *testing.T) {
	subscription := "/subscriptions/" + armsim.SubscriptionID
	for _, scope := range []string{lockedID, subscription + "/resourceGroups/RG", subscription} {
		t.Run(scope, func(t *testing.T) {
			w := newLockWorld(t, configured, enforceAtOnce)
			theirs := armsim.Lock{Scope: scope, Name: "keep", Level: armsim.CanNotDelete}
			w.Must(w.Azure.AddLock(theirs))
			w.SetLive("stdata", "ZRS")
			w.lockIs(w.pass(1, "new stdata"), compare.LockOther, 0)
			w.addToState("azurerm_management_lock", theirs.ID())
			w.lockIs(w.Report("scan"), compare.LockNone, 2)
			w.lockIs(w.pass(2, "lock-placed"), compare.LockOurs, 0)
		})
	}
	t.Run("on a neighbour", func(t *testing.T) {
		w := newLockWorld(t, configured, enforceAtOnce)
		w.SetLive("stdat", "LRS")
		w.Must(w.Azure.AddLock(armsim.Lock{Scope: clitest.ID("stdat"), Name: "keep", Level: armsim.CanNotDelete}))
		w.SetLive("stdata", "ZRS")
		w.pass(2, "new stdata")
	})
	t.Run("under our name, and not listed", func(t *testing.T) {
		w := newLockedWorld(t, configured, enforceAtOnce)
		theirs := w.Azure.Locks()[0]
		theirs.Notes = "mine"
		w.Must(w.Azure.AddLock(theirs))
		w.Azure.HideFromLists(theirs.ID())
		w.loseLedger()
		w.pass(2, "new stdata")
		w.says(w.command(0, "unlock", lockedAddress), "Still locked by "+theirs.Name)
		if left := w.Azure.Locks(); !slices.Equal(left, []armsim.Lock{theirs}) {
			t.Errorf("left: %v", left)
		}
	})
}

func TestLockTroubleNeverHoldsTheWarningBack(t *testing.T) {
	for name, fault := range map[string]armsim.Fault{
		"refused":      {Method: http.MethodPut, Status: http.StatusForbidden},
		"stalled":      {Method: http.MethodPut, Stall: time.Hour, Status: http.StatusBadRequest},
		"list stalled": {PathSuffix: lockPath, Stall: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			w := newLockWorld(t, configured, enforceAtOnce+"\ntimeout = \"300ms\"")
			mend := w.Azure.Inject(fault)
			w.SetLive("stdata", "ZRS")
			r := w.pass(0, "new stdata")
			if w.says(r.About(lockedID).Notes[0], "could not be locked"); r.Code != 1 || r.About(lockedID).Lock == compare.LockOurs {
				t.Fatalf("%+v", r)
			}
			w.pass(0)
			mend()
			w.settle(configured, enforceAtOnce)
			w.pass(1, "lock-placed")
		})
	}
}

func TestRefusalOfAnAnnouncedFindingIsToldOnce(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.SetLive("stdata", "ZRS")
	w.pass(0, "new stdata")
	w.settle(configured, enforceAtOnce)
	w.Azure.Deny("Microsoft.Authorization/locks/write", "")
	r := w.pass(0, "lock-refused")
	w.lockIs(r, compare.LockNone, 1)
	w.says(r.Stderr, "Microsoft.Authorization/locks/write")
	w.lockIs(w.pass(0), compare.LockNone, 1)
}

func TestWritesThatFailAfterTakingEffect(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	for _, method := range []string{http.MethodPut, http.MethodDelete} {
		w.Azure.Inject(armsim.Fault{Method: method, Status: http.StatusBadRequest, AfterWrite: true})
	}
	w.SetLive("stdata", "ZRS")
	w.lockIs(w.pass(1, "new stdata"), compare.LockOurs, 0)
	w.SetLive("stdata", "LRS")
	if r := w.pass(0, "lock-released", "resolved stdata"); r.Code != 0 {
		t.Error(r.Stderr)
	}
	w.SetLive("stdata", "ZRS")
	w.pass(1, "new stdata")
}

func TestCapOnAutomaticLocks(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce+"\nmax_automatic = 2")
	var accounts []clitest.Account
	for _, name := range []string{"sta", "stb", "stc"} {
		accounts = append(accounts, clitest.Account{Name: name, Config: "LRS", State: "LRS"})
		w.SetLive(name, "ZRS")
	}
	w.Terraform("prod", accounts...)
	w.pass(2, "lock-cap", "new sta", "new stb", "new stc")
	if r := w.pass(2); r.Code != 1 {
		t.Errorf("exit %d with a resource left unlocked", r.Code)
	}
	w.SetLive("sta", "LRS")
	w.pass(1, "lock-released", "resolved sta")
	w.pass(2, "lock-placed")
}

func TestWhatIsLocked(t *testing.T) {
	t.Run("not a removal that someone meant", func(t *testing.T) {
		w := newLockWorld(t, configured, enforceAtOnce)
		w.SetLive("stkept", "LRS")
		w.Terraform("prod", clitest.Account{Name: "stdata", State: "LRS"}, clitest.Account{Name: "stkept", Config: "LRS", State: "LRS"})
		w.pass(0, "new stdata")
	})
	t.Run("not what an ignore rule accepts", func(t *testing.T) {
		w := newLockWorld(t, configured+"[[ignore]]\nsource = \"prod\"\nreason = \"scratch\"\n", enforceAtOnce)
		w.SetLive("stdata", "ZRS")
		w.pass(0)
	})
	t.Run("an acknowledged finding", func(t *testing.T) {
		w := newLockWorld(t, configured, "")
		w.SetLive("stdata", "ZRS")
		w.pass(0, "new stdata")
		w.command(0, "ack", lockedAddress, "--for", "7d", "--reason", "known")
		w.settle(configured, enforceAtOnce)
		w.pass(1, "lock-placed")
	})
	t.Run("a conversion, until it fails", func(t *testing.T) {
		w := newLockWorld(t, configured, enforceAtOnce)
		w.Must(w.Azure.StartConversion(lockedID, "Standard_ZRS"))
		w.pass(1, "new stdata")
		w.Must(w.Azure.FailConversion(lockedID, "archived blobs"))
		w.says(strings.Join(w.pass(0, "lock-released", "resolved stdata").About(lockedID).Notes, "\n"), "archived blobs")
	})
}

func TestTwoSourcesOnOneResource(t *testing.T) {
	w := newLockWorld(t, configured+strings.ReplaceAll(configured, "prod", "twin"), enforceAtOnce)
	w.Terraform("twin", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "ZRS")
	w.pass(2, "new stdata", "new stdata")
	w.says(w.command(1, "unlock", lockedAddress), "ambiguous")
	w.views("ZRS", "ZRS", "ZRS", "")
	w.pass(2, "resolved stdata")
	w.Terraform("twin", clitest.Account{Name: "stdata", Config: "ZRS", State: "ZRS"})
	w.pass(0, "lock-released", "lock-released", "resolved stdata")
}

func TestOrphanIsListedAndLeft(t *testing.T) {
	w := newLockedWorld(t, configured, enforceAtOnce)
	w.Terraform("prod")
	w.pass(1, "lock-orphaned", "resolved stdata")
	w.Advance(50 * time.Hour)
	w.pass(1)
	w.says(w.command(0, "locks"), lockedAddress, "2d 2h", "an orphan", "account_replication_type = LRS", "azdrift unlock "+lockedID)
	w.says(w.command(0, "locks", "--format", "json"), `"status": "orphan"`)
	w.wroteNothing()
}

func TestLockByHand(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	w.says(w.command(0, "lock", lockedAddress, "--dry-run"), "Would lock")
	w.wroteNothing()
	w.command(0, "lock", lockedAddress)
	w.says(w.command(0, "lock", strings.ToUpper(lockedID)), "already locked")
	w.wroteNothing()
	w.pass(1)
	w.SetLive("stdata", "ZRS")
	w.lockIs(w.pass(1, "new stdata"), compare.LockOurs, 0)
	w.SetLive("stdata", "LRS")
	w.pass(1, "resolved stdata")

	w.Configure("")
	w.loseLedger()
	w.says(w.command(0, "locks", lockedID), "set by hand", ": 1.")
	w.says(w.command(0, "unlock", lockedID, "--owner", "them"), "--owner default")
	w.wroteNothing()
	w.says(w.command(0, "unlock", lockedID, "--dry-run"), "Would remove")
	w.wroteNothing()
	w.says(w.command(0, "unlock", lockedID), "Removed")
	w.says(w.command(0, "unlock", lockedID), "has no lock")
	for _, id := range []string{clitest.ID("absent"), "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg", lockedID + "/../x"} {
		w.command(1, "lock", id)
		w.wroteNothing()
	}
	w.Azure.Deny("Microsoft.Authorization/locks/read", "")
	w.says(w.command(1, "locks", lockedID), "there may be more")
}

func TestLockThatLandsAfterARefusalIsTold(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	w.Azure.SetLockDelay(1)
	w.Azure.Inject(armsim.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, AfterWrite: true})
	w.SetLive("stdata", "ZRS")
	w.lockIs(w.pass(1, "new stdata"), compare.LockUnknown, 1)
	w.lockIs(w.pass(1, "lock-placed"), compare.LockOurs, 0)
	w.wroteNothing()
}

func TestNoReleaseUnlessTheLedgerCanSaySo(t *testing.T) {
	w := newLockedWorld(t, configured, enforceAtOnce)
	w.SetLive("stdata", "LRS")
	w.loseLedger()
	w.Write("ledger", "a file in the directory's place")
	w.says(w.command(1, "run", "--once"), "could not be released")
	w.wroteNothing()
}

func TestLockOnANestedResource(t *testing.T) {
	w := newLockWorld(t, "", "")
	server := "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg/providers/Microsoft.Sql/servers/sql"
	database := server + "/databases/My App"
	w.Must(w.Azure.Put(server, "{}"))
	w.Must(w.Azure.Put(database, "{}"))
	w.command(0, "lock", database)
	if locks := w.Azure.Locks(); len(locks) != 1 || !strings.EqualFold(locks[0].Scope, database) {
		t.Fatalf("locks: %v", locks)
	}
	w.says(w.command(0, "locks", server), "My App", ": 1.")
	w.says(w.command(0, "unlock", server), "has no lock")
	w.says(w.command(0, "unlock", database), "Removed")
}

func TestExcludedStateKeepsNoLock(t *testing.T) {
	const states = "[[source]]\nname = \"all\"\nstate = \"*/terraform.tfstate\"\n"
	w := newLockWorld(t, states, enforceAtOnce)
	w.Terraform("copy", clitest.Account{Name: "stdata", State: "LRS"})
	w.Run("run", "--once")
	w.settle(states+"exclude = [{ state = \"copy*\", reason = \"a backup\" }]\n", enforceAtOnce)
	w.SetLive("stdata", "ZRS")
	w.command(0, "run", "--once")
	w.wrote(http.MethodPut)
	w.SetLive("stdata", "LRS")
	w.command(0, "run", "--once")
	w.wrote(http.MethodDelete)
}
