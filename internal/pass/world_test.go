package pass_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/environ"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/notify"
)

const (
	withConfig  = "[[source]]\nname = \"prod\"\ntf_dir = \"prod\"\n"
	stateAlone  = "[[source]]\nname = \"prod\"\nstate = \"prod/terraform.tfstate\"\n"
	enforcing   = "[locks]\nmode = \"enforce\"\nrelease_after = \"0s\"\n"
	dataAt      = "azurerm_storage_account.stdata"
	lockPath    = "/Microsoft.Authorization/locks"
	ignoringSKU = "lifecycle { ignore_changes = [account_replication_type] }"
)

var dataID = clitest.ID("stdata")

// world is a simulator, a settings file and a webhook. Its passes share a client, as
// the daemon's do, and each reads the settings and the ledger anew, as run --once does.
type world struct {
	*clitest.World
	hook   *clitest.Webhook
	client *azure.Client
}

func newWorld(t *testing.T) world {
	t.Parallel()
	w := world{World: clitest.New(t)}
	w.hook = w.Webhook()
	var err error
	w.client, err = azure.New(azure.Options{
		Credential: "environment", ResourceManager: w.Azure.URL(), Authority: w.Azure.URL(), HTTPClient: w.Azure.Client(),
		Getenv: func(name string) string { return environ.Get(w.Environ, name) }, ThrottleWait: time.Second,
	})
	w.Must(err)
	return w
}

// watch has one account, stdata, that is LRS on every side, and has made one pass.
func watch(t *testing.T, text string) world {
	w := newWorld(t)
	w.configure(text)
	w.code("LRS", "LRS")
	w.SetLive("stdata", "LRS")
	w.pass()
	return w
}

// watchLocked goes on to convert the account to ZRS, which is then locked and announced.
func watchLocked(t *testing.T, sources string) world {
	w := watch(t, sources+enforcing)
	w.SetLive("stdata", "ZRS")
	w.passLeaving(1, "new stdata")
	return w
}

// configure writes the settings, with the webhook.
func (w world) configure(text string) { w.Configure(text + w.hook.Table("")) }

func (w world) code(config, state string) {
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: config, State: state})
}

// addToState appends a resource of any type to prod's state.
func (w world) addToState(terraformType, id string) {
	w.Write("prod/terraform.tfstate", strings.TrimSuffix(w.read("prod/terraform.tfstate"), "]}")+fmt.Sprintf(`,{"mode":"managed","type":%q,"name":"extra",
"provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]","instances":[{"attributes":{"id":%q}}]}]}`, terraformType, id))
}

func (w world) read(name string) string {
	data, err := os.ReadFile(w.Path(name))
	w.Must(err)
	return string(data)
}

func (w world) ledger() *ledger.Ledger { return ledger.New(ledger.Directory(w.Path("ledger")), w.Now) }

func (w world) loseLedger() { w.Must(os.RemoveAll(w.Path("ledger"))) }

// ledgerWrites returns a function that reports whether the ledger has been written since.
func (w world) ledgerWrites() (written func() bool) {
	// While it is open, no new file can take its inode.
	file, err := os.Open(w.Path("ledger/ledger.json"))
	w.Must(err)
	w.Cleanup(func() { _ = file.Close() })
	return func() bool {
		was, err := file.Stat()
		w.Must(err)
		is, err := os.Stat(file.Name())
		w.Must(err)
		return !os.SameFile(was, is)
	}
}

func (w world) runner() *pass.Runner {
	w.Helper()
	s, err := settings.Load(w.Path("azdrift.toml"), settings.Names{Clouds: azure.Clouds(), Credentials: azure.Credentials(), Notifiers: notify.Types()})
	w.Must(err)
	r := &pass.Runner{
		Scanner: pass.Scanner{Settings: s, Azure: w.client, Ledger: w.ledger(), Environ: w.Environ, Logger: slog.New(slog.DiscardHandler)}, Now: w.Now,
	}
	for _, n := range s.Notify {
		url, err := s.URL(n.Endpoint, nil)
		w.Must(err)
		destination, err := notify.New(notify.Options{Type: n.Type, URL: url.Reveal(), RoutingKey: environ.Get(w.Environ, n.RoutingKeyEnv)})
		w.Must(err)
		r.Notifiers = append(r.Notifiers, pass.NewNotifier(n, destination))
	}
	if !s.Heartbeat.IsZero() {
		url, err := s.URL(s.Heartbeat, nil)
		w.Must(err)
		r.Heartbeat, err = notify.NewHeartbeat(url.Reveal(), nil)
		w.Must(err)
	}
	return r
}

func (w world) run(scope pass.Scope) clitest.Report {
	w.Helper()
	w.Advance(time.Minute)
	w.Azure.ClearRequests()
	return w.checked(w.runner().Run(w.Context(), scope).Report)
}

func (w world) scan() clitest.Report {
	w.Helper()
	r := w.runner()
	if err := r.Ledger.Load(w.Context()); !errors.Is(err, ledger.ErrMissing) {
		w.Must(err)
	}
	return w.checked(r.Scan(w.Context(), w.Now(), pass.ScanOptions{}))
}

// checked fails the test if a report holds a secret.
func (w world) checked(r *report.Report) clitest.Report {
	w.Helper()
	if text := w.asJSON(r); strings.Contains(text, "CANARY") || strings.Contains(text, armsim.ClientSecret) {
		w.Errorf("a secret is in:\n%s", text)
	}
	return clitest.Report{Report: *r}
}

func (w world) asJSON(r *report.Report) string {
	w.Helper()
	var text strings.Builder
	w.Must(report.WriteJSON(&text, r))
	return text.String()
}

// pass makes a full one, in which the webhook must hear just this.
func (w world) pass(heard ...string) clitest.Report {
	w.Helper()
	return w.passOver(pass.All, heard...)
}

func (w world) passOver(scope pass.Scope, heard ...string) clitest.Report {
	w.Helper()
	r := w.run(scope)
	if got := w.hook.Heard(); !slices.Equal(got, heard) {
		w.Fatalf("the webhook heard %q, want %q\n%v", got, heard, r.Errors)
	}
	return r
}

// passLeaving also checks how many locks Azure then has.
func (w world) passLeaving(locks int, heard ...string) clitest.Report {
	w.Helper()
	r := w.pass(heard...)
	if got := w.Azure.Locks(); len(got) != locks {
		w.Fatalf("want %d locks, got %v\n%v", locks, got, r.Errors)
	}
	return r
}

func (w world) resolve(source string) error {
	return w.ledger().Resolve(w.Context(), ledger.Key{Source: source, Resource: compare.Key(dataID)}, "alice")
}

// scanFinds checks the severity of stdata's finding in a scan.
func (w world) scanFinds(want compare.Severity) {
	w.Helper()
	if f := w.scan().About(dataID); f.Severity != want {
		w.Fatalf("want %s, got %+v", want, f)
	}
}

func (w world) wroteNothing() {
	w.Helper()
	if writes := w.Azure.Writes(); len(writes) > 0 {
		w.Fatalf("wrote %v", writes)
	}
}

func (w world) says(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
