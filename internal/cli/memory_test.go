package cli_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/clitest"
)

const (
	withConfig = "[[source]]\nname = \"prod\"\ntf_dir = \"prod\"\n"
	stateAlone = "[[source]]\nname = \"prod\"\nstate = \"prod/terraform.tfstate\"\n"
	dataAt     = "azurerm_storage_account.stdata"
)

// watched is one account, stdata, that is LRS on every side, and a webhook.
type watched struct {
	*clitest.World
	hook *clitest.Webhook
}

func watch(t *testing.T, source string) watched {
	t.Parallel()
	w := watched{World: clitest.New(t)}
	w.hook = w.Webhook()
	w.Configure(source + w.hook.Table(""))
	w.code("LRS", "LRS")
	w.SetLive("stdata", "LRS")
	w.pass()
	return w
}

func (w watched) code(config, state string) {
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: config, State: state})
}

// pass makes one pass, in which the webhook must hear just this.
func (w watched) pass(heard ...string) clitest.Report {
	w.Helper()
	w.Advance(time.Minute)
	r := w.Report("run", "--once")
	if got := w.hook.Heard(); !slices.Equal(got, heard) {
		w.Fatalf("the webhook heard %q, want %q\n%s", got, heard, r.Stderr)
	}
	return r
}

func (w watched) expect(code int, args ...string) {
	w.Helper()
	if out := w.Run(args...); out.Code != code {
		w.Fatalf("azdrift %v exited %d, want %d\n%s", args, out.Code, code, out.Stderr)
	}
}

func TestAck(t *testing.T) {
	w := watch(t, withConfig)
	ack := []string{"ack", dataAt, "--for", "7d", "--reason", "planned"}
	w.expect(1, ack...) // There is nothing to silence yet.
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.expect(0, ack...)
	w.Advance(6 * 24 * time.Hour)
	if r := w.pass(); r.Summary.Silenced != 1 || r.Summary.Critical != 0 || r.Findings[0].Silenced.Reason != "planned" {
		t.Errorf("acknowledged: %+v", r.Report)
	}
	w.expect(0, "scan")
	w.Advance(24 * time.Hour)
	w.expect(2, "scan")
	w.pass("reminder stdata")

	w.expect(0, ack...)
	w.Must(w.Azure.Delete(clitest.ID("stdata")))
	w.pass("worse stdata")

	w.Must(os.RemoveAll(w.Path("ledger")))
	w.expect(1, ack...)
	if _, err := os.Stat(w.Path("ledger")); err == nil {
		t.Error("ack started a ledger of its own")
	}
}

func TestAckRefusesAnAmbiguousAddress(t *testing.T) {
	w := watch(t, withConfig)
	w.Configure(withConfig + strings.Replace(stateAlone, `"prod"`, `"copy"`, 1))
	w.SetLive("stdata", "ZRS")
	w.pass()
	w.expect(1, "ack", dataAt, "--for", "1h", "--reason", "r")
	w.expect(0, "ack", dataAt, "--for", "1h", "--reason", "r", "--source", "copy")
	if r := w.pass(); r.Summary.Silenced != 1 || r.Summary.Critical != 1 {
		t.Errorf("%+v", r.Summary)
	}
}

func TestIgnoreRuleCoversOnlyItsAttribute(t *testing.T) {
	w := watch(t, withConfig+"[[ignore]]\naddress = \"*.stdata\"\nattribute = \"account_replication_type\"\nreason = \"policy\"\n")
	w.SetLive("stdata", "ZRS")
	if r := w.pass(); r.Summary.Silenced != 1 {
		t.Errorf("%+v", r.Summary)
	}
	w.expect(0, "scan", "--fail-on", "info")
	w.Must(w.Azure.Patch(clitest.ID("stdata"), `{"properties":{"isHnsEnabled":true}}`))
	w.pass("new stdata")
}

func TestIgnoreRuleForAnAttributeHidesNoDelete(t *testing.T) {
	w := watch(t, withConfig+"[[ignore]]\nattribute = \"account_replication_type\"\nreason = \"policy\"\n")
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS", Extra: "count = var.accounts"})
	w.Write("prod/variables.tf", `variable "accounts" { default = 0 }`)
	w.pass("new stdata")
	w.SetLive("stdata", "ZRS")
	if f := w.Report("run", "--once").About(clitest.ID("stdata")); f.Outcome != compare.Delete || len(f.Changes) == 0 || f.Silenced != nil {
		t.Errorf("%+v", f)
	}
}

func TestDamagedLedgerIsKeptAsideAndWarningsGoOut(t *testing.T) {
	w := watch(t, withConfig)
	const damaged = `{"version":1,"sources":{"prod":`
	w.Write("ledger/ledger.json", damaged)
	w.expect(1, "scan")
	w.SetLive("stdata", "ZRS")
	if r := w.pass("ledger-damaged", "new stdata"); r.Code != 1 {
		t.Errorf("exit %d", r.Code)
	}
	aside, _ := filepath.Glob(w.Path("ledger/ledger.damaged-*"))
	if len(aside) != 1 {
		t.Fatalf("kept aside: %v", aside)
	}
	if kept, _ := os.ReadFile(aside[0]); string(kept) != damaged {
		t.Errorf("kept aside: %s", kept)
	}
	if r := w.pass(); r.Code != 0 {
		t.Errorf("the next pass exited %d: %s", r.Code, r.Stderr)
	}
}

func TestOverlappingJobsAnnounceOnce(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	var jobs sync.WaitGroup
	for range 4 {
		jobs.Go(func() { w.Run("run", "--once") })
	}
	jobs.Wait()
	stored, err := os.ReadFile(w.Path("ledger/ledger.json"))
	if heard := w.hook.Heard(); err != nil || !json.Valid(stored) || !slices.Equal(heard, []string{"new stdata"}) {
		t.Errorf("heard %q; ledger: %v %s", heard, err, stored)
	}
}

func TestNotifyTest(t *testing.T) {
	w := watch(t, withConfig)
	w.expect(0, "notify", "test")
	if messages := w.hook.Take(); len(messages) != 1 {
		t.Errorf("heard %+v", messages)
	}
	w.hook.Answer(http.StatusNotFound, "")
	w.expect(1, "notify", "test", "webhook")
	w.expect(1, "notify", "test", "teams")
}

func TestNewNotifierDoesNotInheritDeliveries(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	above := w.Webhook()
	w.Configure(withConfig + above.Table("") + w.hook.Table(""))
	if w.pass(); !slices.Equal(above.Heard(), []string{"new stdata"}) {
		t.Error("the new notifier never heard of the open finding")
	}
}

func TestNarrowedPassLeavesOtherSourcesAlone(t *testing.T) {
	w := watch(t, withConfig)
	w.Terraform("dev")
	w.Configure(withConfig + "[[source]]\ntf_dir = \"dev\"\n" + w.hook.Table(""))
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	if r := w.Report("run", "--once", "--source", "dev"); len(r.Findings) != 0 {
		t.Errorf("%+v", r.Findings)
	}
	w.expect(0, "ack", dataAt, "--for", "1h", "--reason", "r")
}

func TestResolve(t *testing.T) {
	w := watch(t, stateAlone)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.expect(1, "resolve", dataAt) // It would come straight back.
	w.code("LRS", "ZRS")
	w.pass()
	w.expect(2, "scan")
	w.expect(0, "resolve", dataAt)
	w.expect(1, "resolve", dataAt)
	w.pass("resolved stdata")
}
