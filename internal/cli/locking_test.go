package cli_test

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/cli"
	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/notify"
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
	w.setValues("LRS", "LRS", "LRS", "")
	return w
}

// newLockedWorld has the account converted to ZRS, locked and announced.
func newLockedWorld(t *testing.T, locks string) lockWorld {
	t.Helper()
	w := newLockWorld(t, configured, locks)
	w.SetLive("stdata", "ZRS")
	w.pass(1, "new stdata")
	return w
}

func (w lockWorld) settle(sources, locks string) {
	w.Configure(sources + w.hook.Table("") + "[locks]\n" + locks)
}

func (w lockWorld) setValues(config, state, live, extra string) {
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

func TestLocksAreOnlyReadUnlessEnforced(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.pass(0)
	if w.requests(http.MethodGet, lockPath) != 0 {
		t.Error("locks were listed with nothing at stake")
	}
	w.SetLive("stdata", "ZRS")
	w.lockIs(w.pass(0, "new stdata"), compare.LockNone, 0)
	w.settle(configured, `mode = "dry-run"`)
	wantText(w, w.pass(0).About(lockedID).Notes[0], "would lock")
	if out := w.Run("run", "--once"); strings.Count(strings.Join(strings.Fields(out.Stdout+out.Stderr), " "), "While the lock is on") != 1 {
		t.Errorf("want the lock's side effects once: %+v", out)
	}
	w.wroteNothing()

	w.settle(configured, enforceAtOnce)
	w.lockIs(w.Report("scan"), compare.LockNone, 2)
	w.wroteNothing()
	w.pass(1, "lock-placed")
	w.lockIs(w.Report("scan", w.Path("prod")), compare.LockOurs, 2)
	wantText(w, w.command(0, "explain", lockedAddress, "--format", "json"), `"lock": "ours"`)
	allow := w.Azure.Deny("Microsoft.Authorization/locks/read", "")
	if r := w.Report("scan"); r.About(lockedID).Lock != compare.LockUnknown || !r.Complete {
		t.Errorf("without the right to read locks: %+v", r)
	}
	allow()

	w.setValues("ZRS", "ZRS", "ZRS", "")
	w.settle(configured, "mode = \"dry-run\"\nrelease_after = \"0s\"")
	wantText(w, w.pass(1, "resolved stdata").Hints[0], "would release")
	w.wroteNothing()
}

func TestLockOnADiskSaysThatItIsStillDetached(t *testing.T) {
	w := newLockWorld(t, "", "")
	disk := "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg/providers/Microsoft.Compute/disks/data"
	w.Must(w.Azure.Put(disk, "{}"))
	wantText(w, w.command(0, "lock", disk), "detaching the disk")
}

func TestOrphanIsListedAndLeft(t *testing.T) {
	w := newLockedWorld(t, enforceAtOnce)
	w.Terraform("prod")
	w.pass(1, "lock-orphaned", "resolved stdata")
	w.Advance(50 * time.Hour)
	w.pass(1)
	wantText(w, w.command(0, "locks"), lockedAddress, "2d 2h", "an orphan", "account_replication_type = LRS", "azdrift unlock "+lockedID)
	wantText(w, w.command(0, "locks", "--format", "json"), `"status": "orphan"`)
	w.wroteNothing()
}

func TestLockByHand(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	wantText(w, w.command(0, "lock", lockedAddress, "--dry-run"), "Would lock")
	w.wroteNothing()
	w.command(0, "lock", lockedAddress)
	wantText(w, w.command(0, "lock", strings.ToUpper(lockedID)), "already locked")
	w.wroteNothing()
	w.pass(1)
	w.SetLive("stdata", "ZRS")
	w.lockIs(w.pass(1, "new stdata"), compare.LockOurs, 0)
	w.SetLive("stdata", "LRS")
	w.pass(1, "resolved stdata")

	w.Configure("")
	w.loseLedger()
	wantText(w, w.command(0, "locks", lockedID), "set by hand", ": 1.")
	wantText(w, w.command(0, "unlock", lockedID, "--owner", "them"), "--owner default")
	w.wroteNothing()
	wantText(w, w.command(0, "unlock", lockedID, "--dry-run"), "Would remove")
	w.wroteNothing()
	wantText(w, w.command(0, "unlock", lockedID), "Removed")
	wantText(w, w.command(0, "unlock", lockedID), "has no lock")
	for _, id := range []string{clitest.ID("absent"), "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg", lockedID + "/../x"} {
		w.command(1, "lock", id)
		w.wroteNothing()
	}
	w.Azure.Deny("Microsoft.Authorization/locks/read", "")
	wantText(w, w.command(1, "locks", lockedID), "there may be more")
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
	wantText(w, w.command(0, "locks", server), "My App", ": 1.")
	wantText(w, w.command(0, "unlock", server), "has no lock")
	wantText(w, w.command(0, "unlock", database), "Removed")
}

func TestUnlockLeavesALockThatOnlyHasOurName(t *testing.T) {
	w := newLockedWorld(t, enforceAtOnce)
	theirs := w.Azure.Locks()[0]
	theirs.Notes = "mine"
	w.Must(w.Azure.AddLock(theirs))
	w.Azure.HideFromLists(theirs.ID())
	w.loseLedger()
	w.pass(2, "new stdata")
	wantText(w, w.command(0, "unlock", lockedAddress), "Still locked by "+theirs.Name)
	if left := w.Azure.Locks(); !slices.Equal(left, []armsim.Lock{theirs}) {
		t.Errorf("left: %v", left)
	}
}

func TestUnlockRefusesAnAmbiguousAddress(t *testing.T) {
	w := newLockWorld(t, configured+strings.ReplaceAll(configured, "prod", "twin"), "")
	w.Terraform("twin", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	wantText(w, w.command(1, "unlock", lockedAddress), "ambiguous")
}

// chatLimit is where a chat message starts to cut a text.
const chatLimit = 500

// notices makes a pass, and returns the texts of its notices by kind.
func (w lockWorld) notices() map[string][]string {
	w.Helper()
	w.Advance(time.Second)
	w.Run("run", "--once")
	texts := map[string][]string{}
	for _, message := range w.hook.Take() {
		for _, notice := range message.Notices {
			w.readable(notice)
			texts[notice.Kind] = append(texts[notice.Kind], notice.Text)
		}
	}
	return texts
}

func (w lockWorld) readable(notice notify.Notice) {
	w.Helper()
	if strings.HasPrefix(notice.Kind, "lock-") && (len(notice.Text) > chatLimit || strings.Contains(notice.Text, w.Dir)) {
		w.Fatalf("not fit for chat: %s", notice.Text)
	}
}

// one returns the only notice of a kind.
func (w lockWorld) one(notices map[string][]string, kind string) string {
	w.Helper()
	if len(notices[kind]) != 1 {
		w.Fatalf("want one %s, got %q", kind, notices)
	}
	return notices[kind][0]
}

// follow runs the command that ends a text, with no source and no owner set.
func (w lockWorld) follow(text, verb string) string {
	w.Helper()
	wantText(w, text, "azdrift "+verb+" /")
	_, id, _ := strings.Cut(text, "azdrift "+verb+" ")
	w.Configure("")
	return w.command(0, strings.Fields(verb+" "+id)...)
}

func TestDryRunSaysWhatElseALockBlocks(t *testing.T) {
	blocked := []string{"role assignments", "diagnostic settings", "private endpoints", "containers", "resource group"}
	w := newLockWorld(t, configured, `mode = "dry-run"`)
	w.SetLive("stdata", "ZRS")
	r := w.Report("run", "--once")
	wantText(w, strings.Join(w.hook.Take()[0].Items[0].Finding.Notes[:2], "\n"), append(blocked, "data plane")...)
	wantText(w, strings.Join(r.About(lockedID).Notes, "\n"), blocked...)
	wantText(w, w.command(0, "lock", lockedAddress, "--dry-run"), append(blocked, "data plane")...)
	w.wroteNothing()
}

func TestCommandsInNoticesWorkOnAnotherMachine(t *testing.T) {
	const locks = enforceAtOnce + "\nowner = \"platform\""
	t.Run("lock", func(t *testing.T) {
		w := newLockedWorld(t, locks)
		w.command(0, "unlock", lockedID)
		w.pass(0)
		wantText(w, w.follow(w.one(w.notices(), "lock-missing"), "lock"), "Locked", "azdrift-platform-")
	})
	t.Run("unlock", func(t *testing.T) {
		w := newLockedWorld(t, locks)
		w.settle(strings.Replace(configured, "prod", "next", 1), locks)
		if w.follow(w.one(w.notices(), "lock-orphaned"), "unlock"); len(w.Azure.Locks()) > 0 {
			t.Errorf("left: %v", w.Azure.Locks())
		}
	})
	t.Run("convert", func(t *testing.T) {
		w := newLockWorld(t, configured, locks)
		w.command(0, "convert", lockedID, "--to", "ZRS", "--yes")
		w.Must(w.Azure.FailConversion(lockedID, "archived blobs"))
		wantText(w, w.follow(w.one(w.notices(), "lock-held"), "convert"), "Standard_ZRS")
	})
}

// watchedTransport calls after with each request that has had its answer.
type watchedTransport struct {
	http.RoundTripper
	mutex sync.Mutex
	after func(*http.Request)
}

func (t *watchedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(r)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.after(r)
	return response, err
}

// runWatched runs a command, and lets the test act between its requests.
func runWatched(ctx context.Context, w *clitest.World, after func(*http.Request), args ...string) clitest.Output {
	var stdout, stderr strings.Builder
	client := &http.Client{Transport: &watchedTransport{RoundTripper: w.Azure.Client().Transport, after: after}}
	code := cli.Main(ctx, cli.Host{Args: args, Environ: w.Environ, Stdout: &stdout, Stderr: &stderr, Now: w.Now, HTTPClient: client})
	return clitest.Output{Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}
