// Package gittest makes git repositories for tests, and serves them on loopback,
// without a git program.
package gittest

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/server"
)

// Repository is a work tree on the branch main.
type Repository struct {
	*git.Repository
	Dir string
	t   testing.TB
}

var author = &object.Signature{Name: "test", Email: "test@example.test", When: time.Unix(1e9, 0)}

// Init makes dir a repository.
func Init(t testing.TB, dir string) *Repository {
	t.Helper()
	inner, err := git.PlainInitWithOptions(dir, &git.PlainInitOptions{InitOptions: git.InitOptions{DefaultBranch: plumbing.Main}})
	r := &Repository{inner, dir, t}
	r.must(err)
	return r
}

func (r *Repository) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// URL returns the repository's file URL.
func (r *Repository) URL() *url.URL { return &url.URL{Scheme: "file", Path: filepath.ToSlash(r.Dir)} }

// Commit writes files, commits the whole work tree and returns the commit's id.
func (r *Repository) Commit(files map[string]string) string {
	r.t.Helper()
	for name, text := range files {
		path := filepath.Join(r.Dir, name)
		r.must(os.MkdirAll(filepath.Dir(path), 0o700))
		r.must(os.WriteFile(path, []byte(text), 0o600))
	}
	tree, err := r.Worktree()
	r.must(err)
	r.must(tree.AddWithOptions(&git.AddOptions{All: true}))
	hash, err := tree.Commit("Change", &git.CommitOptions{Author: author, AllowEmptyCommits: true})
	r.must(err)
	return hash.String()
}

// Tag puts an annotated tag on a commit.
func (r *Repository) Tag(name, commit string) {
	r.t.Helper()
	_, err := r.CreateTag(name, plumbing.NewHash(commit), &git.CreateTagOptions{Tagger: author, Message: name})
	r.must(err)
}

// ServeHTTP speaks git's protocol for fetching, under any path.
func (r *Repository) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if err := r.serve(w, request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func (r *Repository) serve(w http.ResponseWriter, request *http.Request) error {
	own, err := git.PlainOpen(r.Dir) // A store is not safe for concurrent use.
	if err != nil {
		return err
	}
	endpoint := &transport.Endpoint{Protocol: "file"}
	session, err := server.NewServer(server.MapLoader{endpoint.String(): own.Storer}).NewUploadPackSession(endpoint, nil)
	if err != nil {
		return err
	}
	if strings.HasSuffix(request.URL.Path, "/info/refs") {
		refs, err := session.AdvertisedReferencesContext(request.Context())
		if err != nil {
			return err
		}
		refs.Prefix = [][]byte{[]byte("# service=git-upload-pack"), pktline.Flush}
		return refs.Encode(w)
	}
	wanted := packp.NewUploadPackRequest()
	if err := wanted.Decode(request.Body); err != nil {
		return err
	}
	pack, err := session.UploadPack(request.Context(), wanted)
	if err != nil {
		return err
	}
	return pack.Encode(w)
}
