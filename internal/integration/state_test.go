//go:build integration

package integration

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/google/go-cmp/cmp"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/clitest"
)

func TestKeyAndSAS(t *testing.T) {
	w := newWorld(t)
	w.SetLive("stdata", "ZRS")
	states := w.container("signed", map[string][]byte{"eu/my app.tfstateenv:prod": clitest.StateOf("stdata")})
	signed, err := states.GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(time.Hour), nil)
	w.Must(err)
	_, query, _ := strings.Cut(signed, "?")
	scan := func(path string, code int) {
		t.Helper()
		if r := w.azdrift("scan", "--state", w.url+path); r.Code != code || r.Complete != (code == 2) {
			t.Errorf("want exit %d, got %d\n%s", code, r.Code, r.Stdout)
		}
	}
	scan("signed/eu/my app.tfstateenv:prod", 2)
	scan("signed/typo.tfstate", 1)
	scan("signed/*.tfstate", 1)
	scan("typo", 1)
	w.Environ = append(w.Environ, "ARM_ACCESS_KEY=d3Jvbmc=")
	scan("signed", 1)
	scan("signed/**/*.tfstate?"+query, 2)
	w.Environ = append(w.Environ, "ARM_ACCESS_KEY=", "ARM_SAS_TOKEN=?"+query)
	scan("signed", 2)
	w.onlyRead("signed")
}

// lockState does what Terraform does, and returns the lease.
func lockState(t *testing.T, state *blob.Client, since time.Time) *lease.BlobClient {
	held, err := lease.NewBlobClient(state, nil)
	if err == nil {
		_, err = held.AcquireLease(t.Context(), -1, nil)
	}
	if err == nil {
		info := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, `{"Who":"CANARY","Created":%q}`, since.Format(time.RFC3339Nano)))
		_, err = state.SetMetadata(t.Context(), map[string]*string{"terraformlockid": &info},
			&blob.SetMetadataOptions{AccessConditions: &blob.AccessConditions{LeaseAccessConditions: &blob.LeaseAccessConditions{LeaseID: held.LeaseID()}}})
	}
	if err != nil {
		t.Error(err)
	}
	return held
}

func TestStateLeasedWhileItIsRead(t *testing.T) {
	w := newWorld(t)
	w.SetLive("stdata", "ZRS")
	state := w.container("leased", map[string][]byte{"app.tfstate": clitest.StateOf("stdata", "stgone")}).NewBlobClient("app.tfstate")
	w.Configure(w.hook.Table("") + fmt.Sprintf("[locks]\nmode = \"enforce\"\nrelease_after = \"0s\"\n[[source]]\nname = \"all\"\nstate = %q\n", w.url+"leased"))
	leases := make(chan *lease.BlobClient, 1)
	w.before = func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "app.tfstate") { // After the listing, which showed no lease.
			leases <- lockState(t, state, time.Now())
			w.before = nil
		}
	}
	pass := func(code, locks int, heard ...string) clitest.Report {
		t.Helper()
		r := w.azdrift("run", "--once")
		if r.Code != code || len(w.Azure.Locks()) != locks {
			t.Fatalf("want exit %d and %d locks, got %d and %v\n%s", code, locks, r.Code, w.Azure.Locks(), r.Stdout)
		}
		w.wantHeard(heard...)
		return r
	}
	pass(1, 1, "new stdata")
	before, err := state.GetProperties(t.Context(), nil)
	w.Must(err)
	w.SetLive("stdata", "LRS")
	pass(0, 1, "new stgone", "resolved stdata")

	after, err := state.GetProperties(t.Context(), nil)
	w.Must(err)
	if *after.ETag != *before.ETag {
		t.Error("the state was changed")
	}
	_, err = (<-leases).ReleaseLease(t.Context(), nil) // This fails unless the lease is still Terraform's.
	w.Must(err)
	crashed := lockState(t, state, time.Now().Add(-2*time.Hour))
	if r := pass(1, 1, "source-failing"); !strings.Contains(r.Stdout, "force-unlock") {
		t.Errorf("the old lease is not reported:\n%s", r.Stdout)
	}
	_, err = crashed.ReleaseLease(t.Context(), nil)
	w.Must(err)
	pass(0, 0, "lock-released", "source-recovered")
	w.onlyRead("leased")
}

func TestContainerOf400StatesWithJunk(t *testing.T) {
	const states = 400
	w := newWorld(t)
	blobs, want := map[string][]byte{}, map[string]string{}
	for i := range states {
		account, name := fmt.Sprintf("st%03d", i), fmt.Sprintf("team%d/app%03d.tfstate", i%7, i)
		if i%10 == 0 {
			name += "env:prod"
		}
		w.SetLive(account, "LRS")
		blobs[name], want[name] = clitest.StateOf(account), "ok"
	}
	w.SetLive("st123", "ZRS")
	for name, oddity := range map[string]struct{ content, health string }{
		"placeholder.tfstate":         {"", "skipped"},
		"team1/app001.tfstate.backup": {string(clitest.StateOf("st001")), "skipped"},
		"README.md":                   {"# CANARY", "skipped"},
		"plans/prod.tfplan":           {"PK\x03\x04CANARY", "skipped"},
		"inventory.json":              {`{"version":2,"hosts":["CANARY"]}`, "skipped"},
		"pointer.tfstate":             {`{"version":3,"backend":{"config":{"access_key":"CANARY"}}}`, "skipped"},
		"ancient.tfstate":             {`{"version":3,"modules":[{"resources":{"a.b":{}}}]}`, "failed"},
		"cut.tfstate":                 {string(clitest.StateOf("st002")[:200]), "failed"},
		"encrypted":                   {`{"encrypted_data":"CANARY","encryption_version":"v0"}`, "failed"},
		"page.tfstate":                {"<html>CANARY", "failed"},
		"copy of app003.tfstate":      {string(clitest.StateOf("st003")), "ok"},
	} {
		blobs[name], want[name] = []byte(oddity.content), oddity.health
	}
	w.container("many", blobs)
	w.Configure(fmt.Sprintf("[[source]]\nname = \"all\"\nstate = %q\n", w.url+"many"))

	start := time.Now()
	r := w.azdrift("scan")
	t.Logf("%d blobs in %s", len(blobs), time.Since(start))
	explained, got := map[string]bool{}, map[string]string{}
	for _, e := range r.Errors {
		explained[e.Source] = true
	}
	for _, source := range r.Sources {
		got[strings.TrimPrefix(source.Name, "all/")] = string(source.Health)
		if source.Health != "ok" && !explained[source.Name] && len(source.Notes) == 0 {
			t.Errorf("%s is %s for no reason", source.Name, source.Health)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if r.Code != 2 || r.Complete || r.Summary.Checked != states+1 || len(r.Findings) != 3 ||
		r.About(clitest.ID("st123")).Outcome != compare.Replace || r.About(clitest.ID("st003")).Class != compare.ClassShared {
		t.Errorf("exit %d, %+v, %+v", r.Code, r.Summary, r.Findings)
	}
	w.onlyRead("many")
}
