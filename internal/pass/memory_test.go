package pass_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
)

func TestRefreshDoesNotCloseAReplace(t *testing.T) {
	closers := map[string]func(world){
		"Azure goes back":          func(w world) { w.SetLive("stdata", "LRS"); w.code("LRS", "LRS") },
		"someone resolves it":      func(w world) { w.Must(w.resolve("prod")) },
		"the configuration agrees": func(w world) { w.configure(withConfig); w.code("ZRS", "ZRS") },
	}
	for name, closeIt := range closers {
		t.Run(name, func(t *testing.T) {
			w := watch(t, stateAlone)
			w.SetLive("stdata", "ZRS")
			w.pass("new stdata")
			if err := w.resolve("prod"); !errors.Is(err, ledger.ErrConfirmed) {
				t.Fatalf("resolving what would come straight back: %v", err)
			}
			w.code("LRS", "ZRS")
			w.pass()
			for _, r := range []clitest.Report{w.pass(), w.scan()} {
				if f := r.About(dataID); !f.Unconfirmed || f.Severity != compare.Critical || f.Changes[0].Expected != "LRS" {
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
	w.configure(strings.Replace(stateAlone, `"prod"`, `"live"`, 1))
	w.pass("new stdata")
	w.Advance(time.Hour)
	w.pass("source-dropped")
	w.pass()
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
	w.Must(w.Azure.StartConversion(dataID, "Standard_ZRS"))
	w.pass("new stdata")
	w.Must(w.Azure.CompleteConversion(dataID))
	w.code("LRS", "ZRS")
	w.pass("worse stdata")
}

const glob = "[[source]]\nname = \"all\"\nstate = \"states/*.tfstate\"\n"

func TestStateThatDropsOutOfAGlobKeepsItsCriticalFinding(t *testing.T) {
	const pager = `min_severity = "critical"`
	endings := map[string]struct {
		end   func(world)
		heard []string
	}{
		"resolved": {func(w world) { w.Must(w.resolve("all/a.tfstate")) }, []string{"resolved stdata"}},
		"excluded": {func(w world) {
			w.Configure(glob + "exclude = [{ state = \"a.tfstate\", reason = \"retired\" }]\n" + w.hook.Table(pager))
		}, nil},
		"back":  {func(w world) { w.Write("states/a.tfstate", string(clitest.StateOf("stdata"))) }, []string{"source-recovered"}},
		"moved": {func(w world) { w.Write("states/c.tfstate", string(clitest.StateOf("stdata"))) }, []string{"new stdata"}},
	}
	for name, ending := range endings {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Configure(glob + w.hook.Table(pager))
			w.Write("states/a.tfstate", string(clitest.StateOf("stdata")))
			w.Write("states/b.tfstate", string(clitest.StateOf("stother")))
			w.SetLive("stdata", "ZRS")
			w.SetLive("stother", "LRS")
			w.pass("new stdata")

			w.Must(os.Remove(w.Path("states/a.tfstate")))
			w.pass("source-failing")
			w.Advance(2 * time.Hour)
			if r := w.pass(); r.Complete || r.Summary.Critical != 1 {
				t.Fatalf("%v, %+v", r.Errors, r.Summary)
			}
			if w.scan().Complete {
				t.Error("a scan is complete without it")
			}
			ending.end(w)
			if r := w.pass(ending.heard...); !r.Complete {
				t.Errorf("%v", r.Errors)
			}
			w.Advance(2 * time.Hour)
			w.pass()
		})
	}
}

func TestPagerHearsThatASourceWithACriticalFindingWasTakenOut(t *testing.T) {
	w := watch(t, withConfig)
	w.Terraform("dev")
	dev, pager := "[[source]]\ntf_dir = \"dev\"\n", w.hook.Table(`min_severity = "critical"`)
	w.Configure(withConfig + dev + pager)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.Configure(dev + pager)
	w.pass()
	w.Advance(time.Hour)
	w.pass("source-dropped")
}

func TestNewestRecordSurvivesRenames(t *testing.T) {
	for _, last := range []string{"a", "z", "prod"} {
		t.Run(last, func(t *testing.T) {
			w := watch(t, stateAlone+"provider_version = \"5.4.0\"\n")
			rename := func(name string) {
				w.configure(strings.Replace(stateAlone, `"prod"`, `"`+name+`"`, 1) + "provider_version = \"5.4.0\"\n")
			}
			rename("second")
			w.SetLive("stdata", "GZRS")
			w.pass("new stdata")
			w.code("LRS", "GZRS")
			w.pass()
			rename(last)
			w.pass("new stdata")
			if f := w.pass().About(dataID); f.Severity != compare.Critical || !f.Unconfirmed {
				t.Errorf("%+v", f)
			}
		})
	}
}

func TestNewestRecordWinsOverAnOlderOneThatSawNothing(t *testing.T) {
	w := watch(t, stateAlone)
	rename := func(name string) {
		w.configure(strings.Replace(stateAlone, `"prod"`, `"`+name+`"`, 1))
	}
	w.SetLive("stdata", "GRS")
	w.code("GRS", "GRS")
	w.pass()
	rename("second")
	w.SetLive("stdata", "RAGRS")
	w.code("RAGRS", "RAGRS")
	w.pass()
	w.SetLive("stdata", "RAGZRS")
	w.pass("new stdata")
	w.code("RAGRS", "RAGZRS")
	rename("third")
	if f := w.pass("new stdata").About(dataID); len(f.Changes) != 1 || f.Changes[0].Expected != "RAGRS" {
		t.Errorf("%+v", f)
	}
}

func TestRenamedAndFixedAtOnceIsResolved(t *testing.T) {
	w := watch(t, withConfig)
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	w.code("ZRS", "ZRS")
	w.configure(strings.Replace(withConfig, `"prod"`, `"live"`, 1))
	w.pass("resolved stdata")
	w.pass()
}

func TestAStateWhoseNameIsNotUTF8IsAnnouncedOnce(t *testing.T) {
	w := newWorld(t)
	if os.WriteFile(w.Path("caf\xe9.tfstate"), clitest.StateOf("stdata"), 0o600) != nil {
		t.Skip("this file system refuses such a name")
	}
	w.configure("[[source]]\nname = 'all'\nstate = '*.tfstate'\n")
	w.SetLive("stdata", "ZRS")
	w.pass("new stdata")
	for _, scope := range []pass.Scope{pass.All, pass.Resources(dataID)} {
		if r := w.passOver(scope); !r.Complete || r.Summary.Checked != 1 {
			t.Errorf("%v: %+v, %v", scope, r.Summary, r.Errors)
		}
	}
}
