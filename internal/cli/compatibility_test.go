package cli_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

var recordInto = flag.String("record-compatibility", "", "write this release's ledger, locks and report into a new `directory`")

// eventful is a world with a finding of each sort that is stored. Its history
// is in the ledger: stunconfirmed was LRS in state until a refresh.
func eventful(t *testing.T) watched {
	t.Parallel()
	w := watched{World: clitest.New(t)}
	w.hook, w.Environ = w.Webhook(), append(w.Environ, "USER=alice")
	w.Configure(withConfig + "[[source]]\nname = \"bare\"\nstate = \"bare/terraform.tfstate\"\n[[source]]\nname = \"lost\"\nstate = \"lost\"\n" +
		"[locks]\nmode = \"enforce\"\n" + w.hook.Table(`name = "team"`))
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"}, clitest.Account{Name: "stacked", Config: "LRS", State: "LRS"})
	w.Terraform("bare", clitest.Account{Name: "stunconfirmed", State: "ZRS"})
	for name, live := range map[string]string{"stdata": "ZRS", "stacked": "GRS", "stunconfirmed": "ZRS"} {
		w.SetLive(name, live)
		w.Must(w.Azure.Patch(clitest.ID(name), `{"properties":{"creationTime":"2029-01-01T00:00:00Z"}}`))
	}
	return w
}

func TestRecordCompatibility(t *testing.T) {
	if *recordInto == "" {
		t.Skip("only with -record-compatibility")
	}
	w := eventful(t)
	w.Terraform("bare", clitest.Account{Name: "stunconfirmed", State: "LRS"})
	w.pass("new stacked", "new stdata", "new stunconfirmed", "source-failing")
	w.Terraform("bare", clitest.Account{Name: "stunconfirmed", State: "ZRS"})
	w.expect(0, "ack", "azurerm_storage_account.stacked", "--for", "7d", "--reason", "planned")
	report := w.pass().Stdout
	stored, err := os.ReadFile(w.Path("ledger/ledger.json"))
	w.Must(err)
	locks, err := json.MarshalIndent(w.Azure.Locks(), "", "  ")
	w.Must(err)
	w.Must(os.Mkdir(*recordInto, 0o755))
	for name, data := range map[string]string{"ledger.json": string(stored), "locks.json": string(locks), "report.json": report, "history.json": contentOf(w.World, "ledger/history.json")} {
		w.Must(os.WriteFile(filepath.Join(*recordInto, name), []byte(withoutDirectory(data, w.Dir)), 0o644))
	}
}

func withoutDirectory(text, dir string) string {
	return strings.ReplaceAll(text, dir+string(filepath.Separator), "")
}

func TestWhatEarlierReleasesStoredStillHolds(t *testing.T) {
	t.Parallel()
	releases, err := filepath.Glob("../../testdata/compatibility/*/ledger.json")
	if err != nil || len(releases) == 0 {
		t.Fatalf("no stored releases: %v", err)
	}
	for _, ledger := range releases {
		dir := filepath.Dir(ledger)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			w := eventful(t)
			read := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(dir, name))
				w.Must(err)
				return data
			}
			w.Write("ledger/ledger.json", string(read("ledger.json")))
			if recorded, err := os.ReadFile(filepath.Join(dir, "history.json")); err == nil {
				w.Write("ledger/history.json", string(recorded))
				expectHistory(w.World, "opened, told team, acknowledged alice", "azurerm_storage_account.stacked")
			}
			var locks []armsim.Lock
			w.Must(json.Unmarshal(read("locks.json"), &locks))
			for _, lock := range locks {
				w.Must(w.Azure.AddLock(lock))
			}

			// At the time of the recording, there is not even a newer date to store.
			w.Advance(time.Minute)
			w.Azure.ClearRequests()
			w.pass()
			if stored := contentOf(w.World, "ledger/ledger.json"); stored != string(read("ledger.json")) {
				t.Errorf("the ledger was written:\n%s", stored)
			}
			r := w.pass()
			if writes := w.Azure.Writes(); len(writes) > 0 || w.hook.Calls() > 0 {
				t.Errorf("%d messages, and the writes %v", w.hook.Calls(), writes)
			}
			remembered := r.About(clitest.ID("stunconfirmed"))
			if !remembered.Unconfirmed || remembered.Lock != compare.LockOurs || r.Summary.Silenced != 1 || !slices.Equal(w.Azure.Locks(), locks) {
				t.Errorf("something was lost:\n%s", r.Stdout)
			}
			var then, now any
			w.Must(json.Unmarshal(read("report.json"), &then))
			w.Must(json.Unmarshal([]byte(r.Stdout), &now))
			fields := fieldsOf("", now)
			for field, kind := range fieldsOf("", then) {
				if fields[field] != kind {
					t.Errorf("the report's %s was a %s, and is now %s", field, kind, fields[field])
				}
			}
		})
	}
}

// fieldsOf gives the kind of each path in a decoded JSON value.
func fieldsOf(path string, value any) map[string]reflect.Kind {
	fields := map[string]reflect.Kind{path: reflect.ValueOf(value).Kind()}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			maps.Copy(fields, fieldsOf(path+"."+name, member))
		}
	case []any:
		for _, element := range value {
			maps.Copy(fields, fieldsOf(path+"[]", element))
		}
	}
	return fields
}
