package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

// containerWorld watches a container as the source "all". Its states a and b
// hold the accounts sta and stb, which are in sync.
type containerWorld struct {
	*clitest.World
	blobs *armsim.BlobService
	hook  *clitest.Webhook
	url   string
}

func newContainerWorld(t *testing.T, more string) containerWorld {
	t.Parallel()
	w := containerWorld{World: clitest.New(t)}
	w.blobs, w.hook = w.Blobs(), w.Webhook()
	w.url = "azblob+" + w.blobs.URL() + "/tfstate"
	for _, name := range []string{"a", "b"} {
		w.SetLive("st"+name, "LRS")
		w.put(name, clitest.StateOf("st"+name))
	}
	w.watch(w.url, more)
	t.Cleanup(func() {
		for _, write := range w.blobs.Writes() {
			if strings.Contains(write.Path, "/tfstate") {
				t.Errorf("state was written or leased: %v", write)
			}
		}
	})
	return w
}

func (w containerWorld) put(name string, content []byte) { w.blobs.Put("tfstate", name, content) }

func (w containerWorld) watch(url, more string) {
	w.Configure(fmt.Sprintf("%s[[source]]\nname = \"all\"\nstate = %q\n%s\n", w.hook.Table(""), url, more))
}

func (w containerWorld) pass(code int, told ...string) clitest.Report {
	w.Helper()
	w.Advance(time.Minute)
	r := w.Report("run", "--once")
	if heard := w.hook.Heard(); r.Code != code || !slices.Equal(heard, told) {
		w.Fatalf("want exit %d and %q, got %d and %q\n%s", code, told, r.Code, heard, r.Stderr)
	}
	return r
}

func wantHealths(t testing.TB, r clitest.Report, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, source := range r.Sources {
		got[source.Name] = string(source.Health)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s%s", diff, r.Stderr)
	}
}

func TestOneBadStateStopsNoOther(t *testing.T) {
	w := newContainerWorld(t, `exclude = [{ state = "retired/*", reason = "retired" }]`)
	w.SetLive("stb", "ZRS")
	w.put("new.tfstate", nil)
	w.put("bad.tfstate", []byte(`{"version":4,"CANARY`))
	w.put("retired/x.tfstate", []byte("CANARY"))
	r := w.Report("scan")
	wantHealths(t, r, map[string]string{
		"all/a": "ok", "all/b": "ok", "all/new.tfstate": "skipped", "all/bad.tfstate": "failed", "all/retired/x.tfstate": "excluded",
	})
	if r.Code != 2 || r.Complete || r.About(clitest.ID("stb")).Source != "all/b" {
		t.Errorf("exit %d\n%s", r.Code, r.Stdout)
	}
	wantHealths(t, w.Report("scan", "--source", "all/a"), map[string]string{"all/a": "ok"})
	wantHealths(t, w.Report("scan", "--source", "all/typo"), map[string]string{"all": "failed"})
	wantHealths(t, w.Report("scan", "--state", w.url+"/new*"), map[string]string{w.url: "failed", w.url + "/new.tfstate": "skipped"})
}

func TestSASIsNeitherShownNorStored(t *testing.T) {
	w := newContainerWorld(t, "")
	sas := "?" + w.blobs.SAS("tfstate", "rl") + "&x=CANARY"
	w.SetLive("sta", "ZRS")
	w.Environ = append(w.Environ, "B_URL="+w.url+"/b"+sas)
	w.Configure(fmt.Sprintf("[[source]]\nstate = %q\n[[source]]\nstate = %q\n[[source]]\nname = \"b\"\nstate_env = \"B_URL\"\n", w.url+"/a*"+sas, w.url+"/typo"+sas))
	r := w.Report("run", "--once", "--log-level", "debug")
	wantHealths(t, r, map[string]string{w.url + "/a": "ok", w.url + "/typo": "failed", "b": "ok"})
	stored, err := os.ReadFile(w.Path("ledger/ledger.json"))
	w.Must(err)
	if all := string(stored) + r.Stdout + r.Stderr; strings.Contains(all, "sig=") {
		t.Errorf("the SAS is in:\n%s", all)
	}
}

func TestStatesThatGoOutOfSightResolveNothing(t *testing.T) {
	w := newContainerWorld(t, "")
	w.SetLive("sta", "ZRS")
	w.pass(0, "new sta")
	w.blobs.SetRole(armsim.NoBlobRole)
	if r := w.pass(1, "source-failing"); r.About(clitest.ID("sta")).Outcome != compare.Replace {
		t.Errorf("the finding is gone:\n%s", r.Stdout)
	}
	w.blobs.SetRole(armsim.BlobReader)
	w.pass(0, "source-recovered")
	w.put("a", nil)
	if r := w.pass(1, "source-failing"); r.About(clitest.ID("sta")).Outcome != compare.Replace {
		t.Errorf("the finding is gone:\n%s", r.Stdout)
	}
}

func TestDeletionDuringARunWaitsOnePass(t *testing.T) {
	w := newContainerWorld(t, "")
	for _, name := range []string{"a", "b"} {
		w.blobs.LockState("tfstate", name, w.Now())
		w.Must(w.Azure.Delete(clitest.ID("st" + name)))
	}
	if r := w.Report("scan"); r.Summary.Critical != 2 {
		t.Errorf("scan waited: %+v", r.Summary)
	}
	w.pass(1)
	w.put("b", clitest.StateOf()) // The run meant this one, and has recorded it.
	w.pass(0, "new sta")
}

func TestRunThatBeginsAfterTheStateWasRead(t *testing.T) {
	w := newContainerWorld(t, "")
	w.Must(w.Azure.Delete(clitest.ID("sta")))
	w.blobs.OnRequest(func(r armsim.Request) {
		if r.Method == http.MethodHead {
			w.blobs.LockState("tfstate", "a", w.Now())
		}
	})
	w.pass(1)
}

func TestHeldStateGetsLocksAndLosesNone(t *testing.T) {
	w := newContainerWorld(t, "[locks]\nmode = \"enforce\"\nrelease_after = \"0s\"")
	unlock := w.blobs.LockState("tfstate", "a", w.Now())
	w.SetLive("sta", "ZRS")
	w.pass(0, "new sta")
	w.SetLive("sta", "LRS")
	w.pass(0, "resolved sta")
	w.Advance(time.Hour)
	if r := w.pass(1, "source-failing"); !strings.Contains(r.Stderr, "force-unlock") || len(w.Azure.Locks()) != 1 {
		t.Errorf("%v\n%s", w.Azure.Locks(), r.Stderr)
	}
	w.pass(1)
	unlock()
	w.pass(0, "lock-released", "source-recovered")
}

func TestResourceInTwoStates(t *testing.T) {
	w := newContainerWorld(t, "")
	w.put("b", clitest.StateOf("sta", "stb"))
	if f := w.pass(0, "new sta", "new sta").Findings[0]; f.Class != compare.ClassShared || !strings.Contains(f.Notes[0], "all/b as azurerm_storage_account.sta") {
		t.Errorf("%+v", f)
	}
	w.put("b", []byte("{"))
	w.pass(1, "source-failing")
	w.put("b", clitest.StateOf("stb"))
	w.pass(0, "resolved sta", "resolved sta", "source-recovered")

	w.watch(w.url, fmt.Sprintf("[[source]]\nname = \"again\"\nstate = %q", w.url+"/a"))
	if r := w.Report("scan"); len(r.Findings) != 0 {
		t.Errorf("one state under two names: %+v", r.Findings)
	}
}

func TestEachWorkspaceIsEvaluatedAsItself(t *testing.T) {
	w := newContainerWorld(t, "")
	w.Terraform("app", clitest.Account{Name: "sta", Config: `terraform.workspace == "blue" ? "ZRS" : "LRS"`})
	w.Environ = append(w.Environ, "TF_WORKSPACE=blue")
	w.watch(w.url+"/a*", `tf_dir = "app"`)
	if r := w.Report("scan"); r.Code != 0 {
		t.Errorf("the default workspace:\n%s", r.Stdout)
	}
	w.blobs.Delete("tfstate", "a")
	w.put("aenv:blue", clitest.StateOf("sta"))
	w.Environ = append(w.Environ, "TF_WORKSPACE=")
	if f := w.Report("scan").About(clitest.ID("sta")); f.Outcome != compare.Replace || f.Source != "all/aenv:blue" {
		t.Errorf("%+v", f)
	}
}

func TestStateCommandRunsInItsDirectory(t *testing.T) {
	w := newContainerWorld(t, "")
	w.Terraform("app", clitest.Account{Name: "sta", Config: "LRS", State: "LRS"})
	w.Write("pull.sh", "#!/bin/sh\ntest \"$TF_WORKSPACE\" = blue && cat terraform.tfstate\n")
	w.Must(os.Chmod(w.Path("pull.sh"), 0o700))
	w.Environ = append(w.Environ, "PATH="+os.Getenv("PATH"))
	w.Configure("[[source]]\ntf_dir = \"app\"\nworkspace = \"blue\"\nstate_command = [\"./pull.sh\"]\n")
	wantHealths(t, w.Report("scan"), map[string]string{"app": "ok"})
}

func TestOverlappingJobsOnABlobLedgerAnnounceOnce(t *testing.T) {
	w := newContainerWorld(t, "")
	w.blobs.AddContainer("azdrift")
	w.watch(w.url, fmt.Sprintf("[ledger]\npath = %q", "azblob+"+w.blobs.URL()+"/azdrift/prod"))
	w.SetLive("sta", "ZRS")
	if w.Run("scan"); len(w.blobs.Writes()) > 0 {
		t.Errorf("scan wrote %v", w.blobs.Writes())
	}
	var jobs sync.WaitGroup
	for range 2 {
		jobs.Go(func() { w.Run("run", "--once") })
	}
	jobs.Wait()
	w.pass(0, "new sta")
	if out := w.Run("ack", "azurerm_storage_account.sta", "--for", "1h", "--reason", "known"); out.Code != 0 || w.Report("scan").Summary.Silenced != 1 {
		t.Errorf("ack: %+v", out)
	}
}

func TestLedgerThatCannotBeOpenedStillLetsWarningsOut(t *testing.T) {
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(refusing.Close)
	w := newContainerWorld(t, "[ledger]\npath = \""+refusing.URL+"/devstoreaccount1/azdrift\"")
	if r := w.Report("scan"); r.Complete {
		t.Error("scan kept quiet about its ledger")
	}
	w.SetLive("sta", "ZRS")
	w.pass(1, "new sta")
}
