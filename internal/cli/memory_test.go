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
	"github.com/azdrift/azdrift/internal/armsim"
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

func TestEachChangeIsToldOnce(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "GRS")
	w.pass("new stdata")
	w.pass()
	w.SetLive("stdata", "GZRS")
	if r := w.pass("worse stdata"); r.Code != 0 {
		t.Errorf("a job that found drift exited %d", r.Code)
	}
	w.code("LRS", "GZRS") // A refresh is no news.
	w.pass()
	w.Advance(24 * time.Hour)
	w.pass("reminder stdata")
	w.pass()
	w.code("GZRS", "GZRS")
	w.pass("resolved stdata")
	w.pass()

	stored, err := os.ReadFile(w.Path("ledger/ledger.json"))
	w.Must(err)
	if strings.Contains(string(stored), "CANARY") {
		t.Error("the ledger holds a secret")
	}
}

func TestDroppingBelowMinSeverityResolves(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS", Extra: "lifecycle { ignore_changes = all }"})
	w.pass("resolved stdata")
	w.pass()
	w.code("LRS", "LRS")
	w.pass("new stdata")
}

func TestRefreshDoesNotCloseAReplace(t *testing.T) {
	closers := map[string]func(watched){
		"Azure goes back":          func(w watched) { w.SetLive("stdata", "LRS"); w.code("LRS", "LRS") },
		"someone resolves it":      func(w watched) { w.expect(0, "resolve", dataAt) },
		"the configuration agrees": func(w watched) { w.Configure(withConfig + w.hook.Table("")); w.code("ZRS", "ZRS") },
	}
	for name, closeIt := range closers {
		t.Run(name, func(t *testing.T) {
			w := watch(t, stateAlone)
			w.SetLive("stdata", "ZRS")
			w.pass("new stdata")
			w.expect(1, "resolve", dataAt) // It would come straight back.
			w.code("LRS", "ZRS")
			w.pass()
			for _, r := range []clitest.Report{w.pass(), w.Report("scan")} {
				if f := r.About(clitest.ID("stdata")); !f.Unconfirmed || f.Severity != compare.Critical || f.Changes[0].Expected != "LRS" {
					t.Fatalf("after a refresh: %+v", f)
				}
			}
			closeIt(w)
			w.pass("resolved stdata")
			w.pass()
		})
	}
}

func TestConversionAndRefreshBetweenTwoPasses(t *testing.T) {
	w := watch(t, stateAlone)
	w.SetLive("stdata", "GRS") // Terraform can do this in place, so it may have.
	w.code("GRS", "GRS")
	w.pass()
	w.SetLive("stdata", "GZRS")
	w.code("GRS", "GZRS")
	w.pass("new stdata")
}

func TestRenamedSourceKeepsItsMemory(t *testing.T) {
	w := watch(t, stateAlone)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.code("LRS", "ZRS")
	w.Configure(strings.Replace(stateAlone, `"prod"`, `"live"`, 1) + w.hook.Table(""))
	w.pass("new stdata")
	w.Advance(time.Hour)
	w.pass("source-dropped")
	w.pass()
}

func TestDefaultIsTrustedOnceAzureWasSeenToChange(t *testing.T) {
	w := watch(t, withConfig)
	w.Write("prod/variables.tf", `variable "sku" { default = "LRS" }`)
	w.code("var.sku", "ZRS")
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	if f := w.pass().About(clitest.ID("stdata")); f.Severity != compare.Critical {
		t.Errorf("with memory: %s", f.Severity)
	}
	w.Must(os.RemoveAll(w.Path("ledger")))
	w.pass("new stdata")
	if f := w.pass().About(clitest.ID("stdata")); f.Severity != compare.Warning || !strings.Contains(f.Notes[0], "var.sku") {
		t.Errorf("without memory: %s %q", f.Severity, f.Notes)
	}
}

func TestUncheckedIsNeverResolved(t *testing.T) {
	blinds := map[string]func(watched) (restore func()){
		"state": func(w watched) func() {
			w.Write("prod/terraform.tfstate", "")
			return func() { w.code("LRS", "ZRS") }
		},
		"configuration": func(w watched) func() {
			w.Write("prod/main.tf", "{")
			return func() { w.code("LRS", "ZRS") }
		},
		"Azure": func(w watched) func() { return w.Azure.Deny("Microsoft.Storage/*", "") },
	}
	for name, blind := range blinds {
		t.Run(name, func(t *testing.T) {
			w := watch(t, withConfig)
			w.code("LRS", "ZRS")
			w.SetLive("stdata", "ZRS")
			w.pass("new stdata")
			restore := blind(w)
			w.pass("source-failing")
			if r := w.pass(); r.Code != 1 || r.Complete || r.Summary.Critical != 1 {
				t.Errorf("blind: exit %d, %+v", r.Code, r.Summary)
			}
			restore()
			w.pass("source-recovered")
		})
	}
}

func TestOneBadSourceStopsNeitherTheOthersNorTheHeartbeat(t *testing.T) {
	w := watch(t, withConfig)
	monitor := w.Webhook()
	bad := "[[source]]\nname = \"bad\"\nstate = \"missing\"\n"
	rest := withConfig + w.hook.Table("") + "[heartbeat]\nurl = \"" + monitor.URL + "\"\n"
	w.Configure(bad + rest)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata", "source-failing")
	w.code("ZRS", "ZRS")
	w.pass("resolved stdata")

	w.Configure(bad + "exclude = [{ state = \"missing\", reason = \"being rebuilt\" }]\n" + rest)
	if r := w.pass(); r.Code != 0 || r.Summary.ExcludedStates != 1 {
		t.Errorf("excluded: exit %d, %+v", r.Code, r.Summary)
	}
	w.Azure.Deny("Microsoft.Storage/*", "")
	w.pass("source-failing")
	if monitor.Calls() != 3 {
		t.Errorf("%d heartbeats for the 3 passes that checked something", monitor.Calls())
	}
}

func TestExcludedSubscriptionIsCountedAndNotResolved(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.Configure(withConfig + "exclude = [{ subscription = \"" + armsim.SubscriptionID + "\", reason = \"closing\" }]\n" + w.hook.Table(""))
	w.Azure.ClearRequests()
	if r := w.pass(); r.Summary.Excluded != 1 || len(r.Findings) != 0 || len(w.Azure.ARMRequests()) != 0 {
		t.Errorf("%+v after %v", r.Summary, w.Azure.ARMRequests())
	}
}

func TestResourceThatLeavesTheStateIsClosed(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.Terraform("prod")
	w.Report("run", "--once")
	if messages := w.hook.Take(); len(messages) != 1 || !strings.Contains(messages[0].Items[0].Detail, "no longer managed") {
		t.Errorf("heard %+v", messages)
	}
	w.pass()
}

func TestReplacementIsToldOnce(t *testing.T) {
	w := watch(t, stateAlone)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.Must(w.Azure.Patch(clitest.ID("stdata"), `{"sku":{"name":"Standard_LRS"},"properties":{"creationTime":"2031-01-01T00:00:00Z"}}`))
	w.pass("replaced", "resolved stdata")
	w.pass()
}

func TestOneReceiverDownNeitherBlocksNorRepeatsAnother(t *testing.T) {
	w := watch(t, withConfig)
	down, pager, elsewhere := w.Webhook(), w.Webhook(), w.Webhook()
	w.Terraform("dev")
	w.Configure(withConfig + "[[source]]\ntf_dir = \"dev\"\n" + w.hook.Table("") + down.Table("") +
		pager.Table(`min_severity = "critical"`) + elsewhere.Table(`sources = ["dev"]`))
	down.Answer(http.StatusTooManyRequests, "600")
	w.SetLive("stdata", "GRS")
	if r := w.pass("new stdata"); r.Code != 1 {
		t.Errorf("an undelivered warning exited %d", r.Code)
	}
	down.Answer(http.StatusOK, "")
	if w.pass(); down.Calls() != 1 {
		t.Errorf("%d calls despite Retry-After", down.Calls())
	}
	// What it missed arrives even though the source can't be checked by then.
	w.Advance(10 * time.Minute)
	w.Write("prod/terraform.tfstate", "")
	w.pass("source-failing")
	for hook, want := range map[*clitest.Webhook][]string{down: {"new stdata", "source-failing"}, pager: {"source-failing"}, elsewhere: nil} {
		if got := hook.Heard(); !slices.Equal(got, want) {
			t.Errorf("heard %q, want %q", got, want)
		}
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

func TestNewerLedgerIsNotOverwritten(t *testing.T) {
	w := watch(t, withConfig)
	const newer = `{"version":99,"sources":[]}`
	w.Write("ledger/ledger.json", newer)
	w.SetLive("stdata", "ZRS")
	if r := w.pass("new stdata"); r.Code != 1 || !strings.Contains(r.Stderr, "newer azdrift") {
		t.Errorf("exit %d: %s", r.Code, r.Stderr)
	}
	if stored, _ := os.ReadFile(w.Path("ledger/ledger.json")); string(stored) != newer {
		t.Errorf("it now holds %s", stored)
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

func TestDeletedResourceStaysOpenWhileItIsDeclared(t *testing.T) {
	w := watch(t, withConfig)
	w.Must(w.Azure.Delete(clitest.ID("stdata")))
	w.pass("new stdata")
	w.code("LRS", "") // A refresh drops it from state.
	w.pass()
	w.expect(2, "scan")
	w.SetLive("stdata", "LRS")
	w.Report("run", "--once")
	if f := w.Report("scan").About(clitest.ID("stdata")); !strings.Contains(f.Steps[0], "import "+dataAt) {
		t.Errorf("once restored: %+v", f)
	}
	w.hook.Take()
	w.code("LRS", "LRS")
	w.pass("resolved stdata")
}

func TestLosingAVariableResolvesNothing(t *testing.T) {
	w := watch(t, withConfig)
	w.Write("prod/variables.tf", `variable "sku" {}`)
	w.Write("prod/terraform.tfvars", `sku = "GRS"`)
	w.code("var.sku", "LRS")
	w.pass("new stdata")
	w.Must(os.Remove(w.Path("prod/terraform.tfvars")))
	w.pass()
	w.pass()
	w.Write("prod/terraform.tfvars", `sku = "LRS"`)
	w.pass("resolved stdata")
}

func TestSyntaxErrorPagesNobody(t *testing.T) {
	w := watch(t, stateAlone+"tf_dir = \"prod\"\n")
	w.code("ZRS", "LRS")
	w.SetLive("stdata", "ZRS")
	w.pass()
	w.Write("prod/broken.tf", "{")
	w.pass("source-failing")
	w.SetLive("stdata", "GZRS") // But a change in Azure is still news.
	w.pass("new stdata")
}

func TestGreaterFailureIsToldToo(t *testing.T) {
	w := watch(t, stateAlone+"tf_dir = \"prod\"\n")
	w.Write("prod/broken.tf", "{")
	w.pass("source-failing")
	w.Write("prod/terraform.tfstate", "{")
	w.pass("source-failing")
	w.code("LRS", "LRS")
	w.pass()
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

func TestImportBringsAPendingReplaceBack(t *testing.T) {
	w := watch(t, stateAlone)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.code("LRS", "")
	w.pass("resolved stdata")
	w.code("LRS", "ZRS")
	w.pass("new stdata")
}

func TestRunningConversionIsRemembered(t *testing.T) {
	w := watch(t, stateAlone+"provider_version = \"5.4.0\"\n")
	w.Must(w.Azure.StartConversion(clitest.ID("stdata"), "Standard_ZRS"))
	w.pass("new stdata")
	w.Must(w.Azure.CompleteConversion(clitest.ID("stdata")))
	w.code("LRS", "ZRS")
	w.pass("worse stdata")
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
