package checkout

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/gittest"
	"github.com/azdrift/azdrift/internal/secret"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serve(t *testing.T, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return must(url.Parse(server.URL + "/infra.git"))
}

// fetch is one pass: it returns the commit and the file a/v.
func fetch(t *testing.T, dir string, r Remote) (commit, text string, err error) {
	cache := Open(dir, nil)
	defer cache.Close()
	tree, err := cache.Git(t.Context(), r)
	if err != nil {
		return "", "", err
	}
	content, err := os.ReadFile(filepath.Join(tree.Dir, "a", "v"))
	return tree.Label, string(content), err
}

func kept(dir string) []string { return must(filepath.Glob(filepath.Join(dir, entriesName, "*"))) }

func TestRefs(t *testing.T) {
	t.Setenv("PATH", "")
	repo := gittest.Init(t, t.TempDir())
	commits := map[string]string{}
	for _, text := range []string{"1", "2", "3"} {
		commits[text] = repo.Commit(map[string]string{"a/v": text})
	}
	repo.Tag("v1", commits["1"])
	repo.Tag("main", commits["1"])
	for _, u := range []*url.URL{repo.URL(), serve(t, repo.ServeHTTP)} {
		dir := t.TempDir()
		for ref, want := range map[string]string{"": "3", "main": "3", "v1": "1", "refs/tags/main": "1", commits["2"]: "2", commits["2"][:9]: "2"} {
			if commit, text, err := fetch(t, dir, Remote{URL: u, Ref: ref}); err != nil || text != want || commit != commits[want] {
				t.Errorf("%s at %q: got %s, %q, %v", u, ref, commit, text, err)
			}
		}
		for _, ref := range []string{"nope", "../../config", "abcdef0", strings.Repeat("a", 40)} {
			if _, _, err := fetch(t, dir, Remote{URL: u, Ref: ref}); err == nil || !strings.Contains(err.Error(), "no branch, tag or commit") {
				t.Errorf("%s at %q: got %v", u, ref, err)
			}
		}
	}
}

func TestTokenStaysWithItsHost(t *testing.T) {
	repo := gittest.Init(t, t.TempDir())
	repo.Commit(map[string]string{"a/v": "1"})
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect")
		}
		repo.ServeHTTP(w, r)
	})
	moved := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+elsewhere.Host+r.RequestURI, http.StatusFound)
	})
	private := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, token, _ := r.BasicAuth(); token {
		case "CANARY":
			repo.ServeHTTP(w, r)
		case "CANARYecho":
			fmt.Fprint(w, "0012ERR CANARYecho")
		default:
			http.Error(w, token, http.StatusUnauthorized)
		}
	})
	for _, u := range []*url.URL{moved, private} {
		if _, _, err := fetch(t, t.TempDir(), Remote{URL: u, Token: secret.New("CANARY")}); err != nil {
			t.Error(err)
		}
	}
	for token, want := range map[string]string{"CANARYwrong": "wants a token", "CANARYecho": "is not git's"} {
		_, _, err := fetch(t, t.TempDir(), Remote{URL: private, Token: secret.New(token)})
		if err == nil || strings.Contains(err.Error(), "CANARY") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCacheIsSharedRepairedAndPruned(t *testing.T) {
	repo, dir := gittest.Init(t, t.TempDir()), t.TempDir()
	remote := Remote{URL: repo.URL(), Ref: "main"}
	expect := func(want string) {
		if _, text, err := fetch(t, dir, remote); err != nil || text != want {
			t.Errorf("got %q, %v, want %q", text, err, want)
		}
	}
	repo.Commit(map[string]string{"a/v": "1"})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { expect("1") })
	}
	group.Wait()

	slow := Open(dir, nil)
	inUse := must(slow.Git(t.Context(), remote))
	repo.Commit(map[string]string{"a/v": "2"})
	expect("2")
	if _, err := os.Stat(filepath.Join(inUse.Dir, "a", "v")); err != nil {
		t.Errorf("a checkout in use was pruned: %v", err)
	}
	slow.Close()
	if len(kept(dir)) != 1 {
		t.Fatalf("the cache holds %v", kept(dir))
	}

	if err := os.Truncate(filepath.Join(kept(dir)[0], filesName, "a", "v"), 0); err != nil {
		t.Fatal(err)
	}
	expect("2")

	if prune(filepath.Join(dir, entriesName), 0); len(kept(dir)) != 0 {
		t.Error("a checkout outlived the budget")
	}
	expect("2")
	if err := os.Chtimes(filepath.Join(kept(dir)[0], manifestName), time.Time{}, time.Now().Add(-2*maxIdle)); err != nil {
		t.Fatal(err)
	}
	if prune(filepath.Join(dir, entriesName), maxCacheBytes); len(kept(dir)) != 0 {
		t.Error("an idle checkout was kept")
	}
}

func TestLinksNeverLeadOut(t *testing.T) {
	repo, outside := gittest.Init(t, t.TempDir()), t.TempDir()
	links := map[string]string{"inside": "a/v", "here": ".", "absolute": outside, "up": "..", "chained": "here/.."}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	repo.Commit(map[string]string{"a/v": "1"})
	tree := must(Open(t.TempDir(), nil).Git(t.Context(), Remote{URL: repo.URL()}))
	for name := range links {
		if _, err := os.Stat(filepath.Join(tree.Dir, name)); (err == nil) != (name == "inside" || name == "here") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
