package state

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

const oldState = `{"version":3,"modules":[{"resources":{"a.b":{"id":"CANARY"}}}]}`

func serial(n int) string { return fmt.Sprintf(`{"version":4,"serial":%d,"resources":[]}`, n) }

func mustList(t *testing.T, location Location, options Options) []Entry {
	t.Helper()
	entries, err := List(t.Context(), location, options)
	must(t, err)
	for _, entry := range entries {
		if shown := location.String() + entry.Where; strings.Contains(shown, "CANARY") || strings.Contains(shown, "sig=") {
			t.Errorf("a secret is shown: %s", shown)
		}
	}
	return entries
}

// fetch lists one state and reads it.
func fetch(t *testing.T, location Location, options Options, known string) (*State, Status, error) {
	entries, err := List(t.Context(), location, options)
	if err != nil {
		return nil, Status{}, err
	}
	return entries[0].Read(t.Context(), known)
}

func wantFailure(t *testing.T, err error, part string) {
	t.Helper()
	_, skipped := errors.AsType[*Skipped](err)
	if err == nil || skipped || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "CANARY") || strings.Contains(err.Error(), "\n") {
		t.Errorf("want one line with %q and no secret, got %v", part, err)
	}
}

// fates reads every entry, and says by name what came of it.
func fates(t *testing.T, location Location, options Options) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, entry := range mustList(t, location, options) {
		_, _, err := entry.Read(t.Context(), "")
		if _, skipped := errors.AsType[*Skipped](err); skipped {
			all[entry.Name] = "skipped"
		} else if all[entry.Name] = strings.TrimSpace("read " + entry.Workspace); err != nil {
			all[entry.Name] = "error"
			wantFailure(t, err, entry.Where)
		}
	}
	return all
}

func TestEveryBackend(t *testing.T) {
	for backend, start := range fakes {
		for name, check := range map[string]func(*testing.T, fake){
			"reads": checkReads, "fails": checkFails, "versions": checkVersions, "holds": checkHolds, "expands": checkExpands,
		} {
			t.Run(backend+"/"+name, func(t *testing.T) {
				t.Parallel() // HCP's rate limit makes it wait.
				check(t, start(t))
			})
		}
	}
}

func checkReads(t *testing.T, f fake) {
	content := string(fixture(t, "storage.tfstate"))
	f.put("app", content)
	entries := mustList(t, f.one("app"), f.options)
	if len(entries) != 1 || entries[0].Name != "" {
		t.Fatalf("one state gave %+v", entries)
	}
	read, status, err := entries[0].Read(t.Context(), "")
	must(t, err)
	equal(t, read, mustRead(t, content))
	equal(t, status.Held, false)
}

func checkFails(t *testing.T, f fake) {
	for name, content := range map[string]string{"empty": "", "old": oldState, "page": "<html>CANARY", "cut": `{"version":4,"CANARY`} {
		f.put(name, content)
	}
	for _, name := range []string{"missing", "empty", "old", "page", "cut"} {
		_, _, err := fetch(t, f.one(name), f.options, "")
		wantFailure(t, err, f.one(name).String()+": ")
	}
}

func checkVersions(t *testing.T, f fake) {
	f.put("app", serial(1))
	_, first, err := fetch(t, f.one("app"), f.options, "")
	must(t, err)
	again, _, err := fetch(t, f.one("app"), f.options, first.Version)
	must(t, err)
	equal(t, again == nil, first.Version != "")
	if f.all != nil {
		equal(t, mustList(t, *f.all, f.options)[0].Version, first.Version)
	}
	if f.downloads != nil {
		equal(t, f.downloads(), 1)
	}
	f.put("app", serial(22))
	changed, _, err := fetch(t, f.one("app"), f.options, first.Version)
	if err != nil || changed == nil || changed.Serial != 22 {
		t.Errorf("a changed state gave %+v, %v", changed, err)
	}
}

func checkHolds(t *testing.T, f fake) {
	f.put("app", serial(1))
	before := mustList(t, f.one("app"), f.options)[0]
	var since time.Time
	if f.hold != nil {
		since = time.Date(2029, time.May, 4, 3, 2, 1, 0, time.UTC)
		f.hold("app", since)
	}
	later, err := before.Stat(t.Context())
	must(t, err)
	read, during, err := fetch(t, f.one("app"), f.options, "")
	must(t, err)
	equal(t, read.Serial, 1)
	for _, status := range []Status{later, during} {
		equal(t, status.Held, f.hold != nil)
		equal(t, status.HeldSince, since)
	}
}

func checkExpands(t *testing.T, f fake) {
	if f.all == nil {
		t.Skip("it holds one state")
	}
	_, err := List(t.Context(), *f.all, f.options)
	wantFailure(t, err, "matches no state")
	for name, content := range map[string]string{"a": serial(1), "b": "", "c": oldState, "d-state": "CANARY", "e": serial(1)} {
		f.put(name, content)
	}
	got := fates(t, *f.all, f.options)
	for name, fate := range got {
		got[name] = strings.TrimSuffix(fate, " "+name) // HCP's workspaces are their names.
	}
	equal(t, got, map[string]string{"a": "read", "b": "skipped", "c": "error", "d-state": "error", "e": "read"})
}

func TestBadAddressesAreRefusedWithoutARequest(t *testing.T) {
	for address, want := range map[string]string{
		"s3://bucket/key":                                              "no backend reads s3://",
		"https://u:CANARY%zz@127.0.0.1/x":                              "not a valid URL",
		"https:/st.blob.core.windows.net/tfstate?sig=CANARY":           "not a valid URL",
		"st.blob.core.windows.net/tfstate/*?sig=CANARY":                "no such file",
		"http://st.blob.core.windows.net/tfstate?sig=CANARY":           "must start with https://",
		"https://st.blob.core.windows.net/?sig=CANARY":                 "name one container",
		"https://st.blob.core.windows.net/tfstate/a?.tfstate":          "no wildcard",
		"https://st.blob.core.windows.net/tfs/a?sig=CANARY&snapshot=1": "no snapshot",
		"azblob+https://example.invalid/account/tfstate?sig=CANARY":    "on loopback",
		"hcp://u:CANARY@127.0.0.1/acme":                                "token goes in the environment",
		"hcp://127.0.0.1/acme/app":                                     "no token for 127.0.0.1",
		"states/[a*":                                                   "not a valid glob",
	} {
		_, err := List(t.Context(), Location{Address: address}, Options{})
		wantFailure(t, err, want)
	}
}

func TestAnOversizeAnswerOfHCPNamesTheLimit(t *testing.T) {
	server := newStateStore().serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"data":[]}` + strings.Repeat(" ", maxHCPAnswerSize)))
	})
	host := server.Listener.Addr().String()
	options := Options{HTTPClient: server.Client(), Environ: []string{"TFE_HOSTNAME=" + host, "TFE_TOKEN=CANARY"}}
	_, err := List(t.Context(), Location{Address: "hcp://" + host + "/acme"}, options)
	wantFailure(t, err, "limit of 16 MiB")
}

func TestBlobGlobs(t *testing.T) {
	service, options := startBlobs(t)
	for name, content := range map[string]string{
		"prod/app.tfstate": serial(1), "prod/app.tfstateenv:blue": serial(1), "prod/app.tfstateenv:new": "", "prod/app.tfstate.backup": serial(1),
		"prod/eu/a b#%+&ü\x01.tfstate": serial(1), "prod/README.md": "# States", "prod/package.json": `{"version":1}`, "production.tfstate": serial(1),
	} {
		service.Put("tfstate", name, []byte(content))
	}
	equal(t, fates(t, blobAddress(service, "prod/*.tfstate"), options),
		map[string]string{"app.tfstate": "read", "app.tfstateenv:blue": "read blue", "app.tfstateenv:new": "skipped"})
	equal(t, fates(t, blobAddress(service, "prod/app.tfstateenv:blue"), options), map[string]string{"": "read blue"})
	equal(t, fates(t, blobAddress(service, "prod/"), options), map[string]string{
		"app.tfstate": "read", "app.tfstateenv:blue": "read blue", "app.tfstateenv:new": "skipped", "app.tfstate.backup": "skipped",
		"eu/a b#%+&ü\x01.tfstate": "read", "README.md": "skipped", "package.json": "skipped",
	})
}
