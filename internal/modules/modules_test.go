package modules

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/azdrift/azdrift/internal/checkout"
	"github.com/azdrift/azdrift/internal/gittest"
	"github.com/azdrift/azdrift/internal/secret"
)

func TestGitSourcesAreRead(t *testing.T) {
	for source, want := range map[string]string{
		"github.com/org/repo//sub/dir?ref=v1":                   "https://github.com/org/repo v1 sub/dir",
		"github.com/org/repo/sub":                               "https://github.com/org/repo  sub",
		"git@github.com:org/repo.git?ref=a%2Fb&depth=1":         "https://github.com/org/repo.git a/b ",
		"git::ssh://git@example.test:2222/repo.git//m":          "https://example.test/repo.git  m",
		"git::git@ssh.dev.azure.com:v3/org/project/repo?ref=v2": "https://dev.azure.com/org/project/_git/repo v2 ",
		"git::https://user:CANARY@example.test/repo":            "https://example.test/repo  ",
		"git::file:///srv/repo//m":                              "file:///srv/repo  m",
	} {
		address, subdir := splitSubdir(source)
		remote, err := parseGit(address)
		if _, isRegistry := parseRegistry(address); err != nil || isRegistry || fmt.Sprint(remote, " ", remote.Ref, " ", subdir) != want {
			t.Errorf("%s: got %v %s %s, %v", source, remote, remote.Ref, subdir, err)
		}
	}
}

func TestRegistrySourcesAreRead(t *testing.T) {
	for source, want := range map[string]string{
		"Acme/storage/azurerm":                "registry.terraform.io/Acme/storage/azurerm",
		"TFE.example.test:443/acme/a_b/azure": "tfe.example.test/acme/a_b/azure",
		"tfe.example.test:8443/acme/a/azure":  "tfe.example.test:8443/acme/a/azure",
		"github.com/acme/a/azure":             "",
		"user@example.test/acme/a/azure":      "",
		"acme/storage/azurerm?ref=v1":         "",
	} {
		if m, ok := parseRegistry(source); ok != (want != "") || ok && m.String() != want {
			t.Errorf("%s: got %s, %t", source, m, ok)
		}
	}
}

// servers are a registry, and another host that holds what it points at.
type servers struct {
	registry, store *httptest.Server
	repo            *gittest.Repository
	cache           string
	down            atomic.Bool
}

func newServers(t *testing.T) *servers {
	e := &servers{repo: gittest.Init(t, t.TempDir()), cache: t.TempDir()}
	e.repo.Tag("v1", e.repo.Commit(map[string]string{"inner/m/v": "git"}))
	files := http.NewServeMux()
	files.Handle("/repo.git/", e.repo)
	files.HandleFunc("/a.zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		_ = archive.AddFS(fstest.MapFS{"m/v": {Data: []byte("zip")}})
	})
	files.HandleFunc("/one", tarball("one"))
	files.HandleFunc("/one,two", tarball("one", "two"))
	e.store = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("a token reached another host, at %s", r.URL.Path)
		}
		files.ServeHTTP(w, r)
	}))
	locations := map[string]string{
		"1.0.0": "git::" + e.store.URL + "/repo.git//inner?ref=v1", "v1.2.0": e.store.URL + "/a.zip", "2.0.0": "./file?archive=tgz",
		"0.1.0": "git::" + e.repo.URL().String(), "0.2.0": e.store.URL + "/missing?sig=CANARY", "3.0.0-beta": "", "0.6.0": "",
		"0.3.0": e.store.URL + "/one//*?archive=tar.gz", "0.4.0": e.store.URL + "/one//*/m?archive=tar.gz", "0.5.0": e.store.URL + "/one,two//*?archive=tar.gz",
	}
	api := http.NewServeMux()
	api.HandleFunc("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"modules.v1":"/api/"}`) })
	api.HandleFunc("/api/org/store/azurerm/versions", func(w http.ResponseWriter, _ *http.Request) {
		var versions []string
		for version := range locations {
			versions = append(versions, fmt.Sprintf(`{"version":%q}`, version))
		}
		fmt.Fprintf(w, `{"modules":[{"versions":[%s]}]}`, strings.Join(versions, ","))
	})
	api.HandleFunc("/api/org/store/azurerm/0.6.0/download", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxAnswerBytes+1)) })
	api.HandleFunc("/api/org/store/azurerm/{version}/download", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Terraform-Get", locations[r.PathValue("version")])
		w.WriteHeader(http.StatusNoContent)
	})
	api.HandleFunc("/api/org/store/azurerm/2.0.0/file", func(w http.ResponseWriter, _ *http.Request) {
		packed := gzip.NewWriter(w)
		defer packed.Close()
		archive := tar.NewWriter(packed)
		defer archive.Close()
		_ = archive.AddFS(fstest.MapFS{"m/v": {Data: []byte("tar")}})
	})
	e.registry = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if e.down.Load() || r.Header.Get("Authorization") != "Bearer CANARY" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		api.ServeHTTP(w, r)
	}))
	t.Cleanup(e.registry.Close)
	t.Cleanup(e.store.Close)
	return e
}

// tarball serves an archive with these top folders.
func tarball(tops ...string) http.HandlerFunc {
	files := fstest.MapFS{"README": {}}
	for _, top := range tops {
		files[top+"/v"], files[top+"/m/v"] = &fstest.MapFile{Data: []byte("top")}, &fstest.MapFile{Data: []byte("sub")}
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		packed := gzip.NewWriter(w)
		defer packed.Close()
		archive := tar.NewWriter(packed)
		defer archive.Close()
		_ = archive.AddFS(files)
	}
}

// fetch is one pass. It returns the module's file v.
func (e *servers) fetch(t *testing.T, call Call) (string, error) {
	cache := checkout.Open(e.cache, e.registry.Client())
	defer cache.Close()
	host := e.registry.Listener.Addr().String()
	call.Source = strings.Replace(call.Source, "REGISTRY", host+"/org/store/azurerm", 1)
	call.GitHost, call.GitToken = host, secret.New("CANARY")
	module, err := New(cache, func(string) (secret.Value, error) { return secret.New("CANARY"), nil }).Fetch(t.Context(), call)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(module.Dir, module.Subdir, "v"))
	return string(text), err
}

func TestVersionsAreChosenAndCached(t *testing.T) {
	e := newServers(t)
	for version, want := range map[string]string{"": "tar", "~> 1.0": "zip", ">= 1.0, < 1.1": "git", "= 1.0.0": "git", "1.2.0": "zip"} {
		if got, err := e.fetch(t, Call{Source: "REGISTRY//m", Version: version}); err != nil || got != want {
			t.Errorf("version %q: got %q, %v, want %q", version, got, err, want)
		}
	}
	for _, u := range []string{e.store.URL + "/repo.git", e.repo.URL().String()} {
		if got, err := e.fetch(t, Call{Source: "git::" + u + "//inner/m?ref=v1", Local: true}); err != nil || got != "git" {
			t.Errorf("%s: got %q, %v", u, got, err)
		}
	}
	e.down.Store(true)
	if got, err := e.fetch(t, Call{Source: "REGISTRY//m", Version: "1.2.0"}); err != nil || got != "zip" {
		t.Errorf("a pinned version needed the registry: got %q, %v", got, err)
	}
}

func TestAStarIsTheArchivesTopFolder(t *testing.T) {
	e := newServers(t)
	for call, want := range map[Call]string{
		{Source: "REGISTRY", Version: "0.3.0"}:    "top",
		{Source: "REGISTRY//m", Version: "0.3.0"}: "sub",
		{Source: "REGISTRY", Version: "0.4.0"}:    "sub",
	} {
		if got, err := e.fetch(t, call); err != nil || got != want {
			t.Errorf("%+v: got %q, %v, want %q", call, got, err, want)
		}
	}
}

func TestFailuresGiveAReasonAndNoSecret(t *testing.T) {
	e := newServers(t)
	for _, c := range []struct {
		call    Call
		want    string
		lasting bool
	}{
		{Call{Source: "REGISTRY", Version: "~> 9.0"}, "no version fits", false},
		{Call{Source: "REGISTRY", Version: "0.2.0"}, "404 Not Found", false},
		{Call{Source: "REGISTRY//gone", Version: "0.3.0"}, "matches 0", false},
		{Call{Source: "REGISTRY", Version: "0.5.0"}, "matches 2", false},
		{Call{Source: "REGISTRY", Version: "0.6.0"}, "limit of 16 MiB", false},
		{Call{Source: "REGISTRY", Version: "soon"}, "not a valid constraint", true},
		{Call{Source: "REGISTRY", Version: "0.1.0", Local: true}, "may not name a file URL", true},
		{Call{Source: "git::" + e.repo.URL().String()}, "may not name a file URL", true},
		{Call{Source: "s3::" + e.store.URL + "/m.zip?key=CANARY"}, "only git and registry", true},
	} {
		_, err := e.fetch(t, c.call)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "CANARY") || errors.Is(err, ErrUnsupported) != c.lasting {
			t.Errorf("%+v: got %v", c.call, err)
		}
	}
}
