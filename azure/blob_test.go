package azure

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/armsim"
)

const blobContent = "the content of a blob"

type blobFixture struct {
	*fixture
	service *armsim.BlobService
	env     variables
}

func newBlobFixture(t *testing.T) blobFixture {
	env := secretVariables()
	f := newFixture(t, func(o *Options) { o.Getenv = env.get })
	service, err := f.StartBlobService()
	must(t, err)
	t.Cleanup(service.Close)
	service.Put("tfstate", "a", []byte(blobContent))
	return blobFixture{f, service, env}
}

func (f blobFixture) open(query string) *Container {
	container, err := f.client.Container("azblob+" + f.service.URL() + "/tfstate" + query)
	must(f.t, err)
	return container
}

func (f blobFixture) download(query string) error {
	body, _, err := f.open(query).Open(f.t.Context(), "a")
	if err != nil {
		return err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	if err == nil && string(content) != blobContent {
		f.t.Errorf("downloaded %q", content)
	}
	return err
}

func TestBlobCredentials(t *testing.T) {
	const sas, wrongKey = "SAS", "Q0FOQVJZ"
	for name, c := range map[string]struct {
		env         variables
		query, want string
		role        armsim.BlobRole
	}{
		"entra":                 {role: armsim.BlobReader},
		"no role":               {want: "Storage Blob Data Reader"},
		"key":                   {env: variables{keyVariable: armsim.BlobKey}},
		"sas":                   {env: variables{sasVariable: sas}},
		"sas in the url":        {query: sas},
		"wrong sas in the url":  {query: "?sig=CANARY", role: armsim.BlobReader, want: "does not accept the SAS in the URL"},
		"another account's key": {env: variables{keyVariable: wrongKey}, role: armsim.BlobReader},
		"both refused":          {env: variables{keyVariable: wrongKey}, want: "ARM_ACCESS_KEY; it is wrong"},
		"entra asked for":       {env: variables{keyVariable: armsim.BlobKey, "ARM_USE_AZUREAD": "true"}, want: "Data Reader"},
		"meant for another":     {env: variables{sasVariable: sas, "AZURE_STORAGE_ACCOUNT": "other"}, want: "Data Reader"},
		"no sign-in":            {env: variables{"ARM_CLIENT_SECRET": "CANARY"}, want: "the secret is wrong"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newBlobFixture(t)
			f.service.SetRole(c.role)
			signed := strings.NewReplacer(sas, "?"+f.service.SAS("tfstate", "r"))
			for name, value := range c.env {
				f.env[name] = signed.Replace(value)
			}
			err := f.download(signed.Replace(c.query))
			if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "CANARY")) {
				t.Errorf("want %q, got %v", c.want, err)
			}
		})
	}
}

// Opening a container sends nothing, so none of these hosts is called.
func TestEntraTokenStaysInItsCloud(t *testing.T) {
	for address, options := range map[string]Options{
		"https://st.blob.core.chinacloudapi.cn/tfstate": {},
		"https://st.blob.core.windows.net/tfstate":      {Cloud: "usgovernment"},
		"azblob+https://127.0.0.1:1/st/tfstate":         {},
		"azblob+https://127.0.0.1:2/st/tfstate":         {Authority: "https://127.0.0.1:1", Credential: "cli"},
		"http://127.0.0.1:1/devstoreaccount1/tfstate":   {Authority: "https://127.0.0.1:1"},
	} {
		options.Getenv = secretVariables().get
		client, err := New(options)
		must(t, err)
		if _, err := client.Container(address); err == nil {
			t.Errorf("%s would be sent a token", address)
		}
	}
}

func TestBlobFaults(t *testing.T) {
	for name, c := range map[string]struct {
		fault armsim.Fault
		want  string
	}{
		"busy once":    {armsim.Fault{Status: http.StatusServiceUnavailable, Times: 1}, ""},
		"cut off once": {armsim.Fault{CutOff: true, Times: 1}, ""},
		"reset":        {armsim.Fault{Reset: true}, "no whole answer"},
		"stalled":      {armsim.Fault{Stall: time.Hour}, "time ran out"},
		"firewall":     {armsim.Fault{Status: http.StatusForbidden, Code: "AuthorizationFailure"}, "network rules"},
		"redirect":     {armsim.Fault{Status: http.StatusFound, Times: 1, Header: http.Header{"Location": {"/simulated/tfstate/a"}}}, "redirect"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newBlobFixture(t)
			if f.service.Inject(c.fault); c.fault.Stall > 0 {
				f.client.timeout = 50 * time.Millisecond
			}
			err := f.download("?" + f.service.SAS("tfstate", "r"))
			if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "sig=")) {
				t.Errorf("want %q, got %v", c.want, err)
			}
		})
	}
}

func TestBlobCallsOutliveTheirToken(t *testing.T) {
	f := newBlobFixture(t)
	must(t, f.download(""))
	f.ExpireTokens()
	must(t, f.download(""))
	f.ExpireTokens()
	_, err := f.open("").Put(t.Context(), "b", []byte(blobContent), "")
	if stored, _ := f.service.Get("tfstate", "b"); err != nil || string(stored) != blobContent {
		t.Errorf("stored %q: %v", stored, err)
	}
}

func TestListingThatFailsHalfwayIsAnError(t *testing.T) {
	f := newBlobFixture(t)
	f.service.Put("tfstate", "b", nil)
	f.service.SetPageSize(1)
	f.service.Inject(armsim.Fault{Skip: 1, Status: http.StatusInternalServerError})
	seen := 0
	if err := f.open("").List(t.Context(), "", func(Blob) error { seen++; return nil }); err == nil || seen != 1 {
		t.Errorf("%d blobs, %v", seen, err)
	}
}

func TestOnlyAMissingBlobIsNotExist(t *testing.T) {
	f := newBlobFixture(t)
	if _, err := f.open("").Stat(t.Context(), "b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing blob: %v", err)
	}
	if _, err := f.open("-typo").Stat(t.Context(), "a"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing container: %v", err)
	}
}
