package armsim_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/azdrift/azdrift/internal/armsim"
)

const (
	subscription = "/subscriptions/" + armsim.SubscriptionID
	group        = subscription + "/resourceGroups/rg"
	accounts     = "/providers/Microsoft.Storage/storageAccounts"
	locks        = "/providers/Microsoft.Authorization/locks"
	account      = group + accounts + "/stone"
)

type simulator struct {
	*armsim.Server
	t testing.TB
}

// start runs a simulator with an LRS account of each name in the group rg.
func start(t testing.TB, names ...string) simulator {
	t.Helper()
	server, err := armsim.Start()
	must(t, err)
	t.Cleanup(server.Close)
	for _, name := range names {
		server.AddStorageAccount(armsim.SubscriptionID, "rg", name, "Standard_LRS")
	}
	return simulator{server, t}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type answer struct {
	status int
	header http.Header
	gjson.Result
}

func (s simulator) send(method, link, token, body string) (answer, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, link, strings.NewReader(body))
	must(s.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := s.Client().Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, gjson.ParseBytes(text)}, err
}

func (s simulator) link(path string) string { return s.URL() + path + "?api-version=2024-01-01" }

// expect sends a request and checks its status and error code.
func (s simulator) expect(method, path, body string, status int, code string) answer {
	s.t.Helper()
	got, err := s.send(method, s.link(path), s.Token(), body)
	must(s.t, err)
	if got.status != status || got.Get("error.code").String() != code {
		s.t.Errorf("%s %s = %d %s, want %d %s", method, path, got.status, got.Raw, status, code)
	}
	return got
}

func (s simulator) get(path, field string) string {
	s.t.Helper()
	return s.expect("GET", path, "", 200, "").Get(field).String()
}

// pages follows a list and returns the names on each page.
func (s simulator) pages(path string) []string {
	s.t.Helper()
	var pages []string
	for link := s.link(path); link != ""; {
		page, err := s.send("GET", link, s.Token(), "")
		must(s.t, err)
		equal(s.t, "status of a page", page.status, 200)
		var names []string
		for _, name := range page.Get("value.#.name").Array() {
			names = append(names, name.String())
		}
		pages, link = append(pages, strings.Join(names, " ")), page.Get("nextLink").String()
	}
	return pages
}

func (s simulator) coreOptions() azcore.ClientOptions {
	return azcore.ClientOptions{
		Transport: s.Client(),
		Retry:     policy.RetryOptions{MaxRetries: -1},
		Cloud: cloud.Configuration{
			ActiveDirectoryAuthorityHost: s.URL(),
			Services:                     map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: s.URL(), Audience: s.URL()}},
		},
	}
}

func (s simulator) armOptions() *arm.ClientOptions {
	return &arm.ClientOptions{ClientOptions: s.coreOptions(), DisableRPRegistration: true}
}

func (s simulator) secretCredential(tenant, client, secret string) azcore.TokenCredential {
	credential, err := azidentity.NewClientSecretCredential(tenant, client, secret,
		&azidentity.ClientSecretCredentialOptions{ClientOptions: s.coreOptions(), DisableInstanceDiscovery: true})
	must(s.t, err)
	return credential
}

func (s simulator) credential() azcore.TokenCredential {
	return s.secretCredential(armsim.TenantID, armsim.ClientID, armsim.ClientSecret)
}
