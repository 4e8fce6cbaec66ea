// Package modules fetches the Terraform modules that git and registry sources name.
//
// A source is text from a repository, so it chooses the host but never the
// credential: each token goes only to the host that it was set for.
package modules

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/checkout"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/secret"
)

// ErrUnsupported is matched by the error of a source that no later try will fetch.
var ErrUnsupported = errors.New("unsupported source")

type unsupported string

func (u unsupported) Error() string      { return string(u) }
func (unsupported) Is(target error) bool { return target == ErrUnsupported }

// Call is a module block, and what its author may reach.
type Call struct {
	Source, Version string
	// Local says that the block came from this machine, so it may name a file URL.
	Local bool
	// GitToken goes to GitHost, which may have a port, and nowhere else.
	GitToken secret.Value
	GitHost  string
}

// Module is a fetched package, and the module's place in it.
type Module struct {
	Dir, Subdir string
	// Local says that it came from this machine.
	Local bool
}

// Fetcher serves one pass. It is safe for concurrent use.
type Fetcher struct {
	cache   *checkout.Cache
	token   func(host string) (secret.Value, error)
	answers parallel.OnceMap[string, answer]
}

// New returns a Fetcher. token gives the user's token for a registry's host, if any.
func New(cache *checkout.Cache, token func(host string) (secret.Value, error)) *Fetcher {
	return &Fetcher{cache: cache, token: token}
}

// Fetch gets a module. An error holds no secret of the source's.
func (f *Fetcher) Fetch(ctx context.Context, call Call) (Module, error) {
	address, subdir := splitSubdir(call.Source)
	if module, isRegistry := parseRegistry(address); isRegistry {
		tree, err := f.fromRegistry(ctx, module, call)
		if err != nil {
			return Module{}, err
		}
		subdir, err = expandSubdir(tree.Dir, path.Join(tree.Label, subdir))
		return Module{Dir: tree.Dir, Subdir: subdir}, err
	}
	remote, err := call.remote(address)
	if err != nil {
		return Module{}, err
	}
	tree, err := f.cache.Git(ctx, remote)
	if err != nil {
		return Module{}, err
	}
	subdir, err = expandSubdir(tree.Dir, subdir)
	return Module{Dir: tree.Dir, Subdir: subdir, Local: remote.URL.Scheme == "file"}, err
}

// expandSubdir finds the one folder that a subdirectory with a * stands for, as
// Terraform does. Registries use it for an archive's top folder.
func expandSubdir(dir, subdir string) (string, error) {
	if !strings.Contains(subdir, "*") {
		return subdir, nil
	}
	files := os.DirFS(dir)
	matches, _ := fs.Glob(files, path.Clean(subdir)) // A bad pattern matches nothing.
	matches = slices.DeleteFunc(matches, func(name string) bool {
		info, err := fs.Stat(files, name)
		return err != nil || !info.IsDir()
	})
	if len(matches) != 1 {
		return "", fmt.Errorf("its subdirectory %.100q must match one folder of the download, and matches %d", subdir, len(matches))
	}
	return matches[0], nil
}

func (c Call) remote(address string) (checkout.Remote, error) {
	remote, err := parseGit(address)
	switch {
	case err != nil:
		return remote, err
	case remote.URL.Scheme == "file" && !c.Local:
		return remote, unsupported("what came over the network may not name a file URL")
	case c.GitHost != "" && locator.SameHost(remote.URL.Host, c.GitHost):
		remote.Token = c.GitToken
	}
	return remote, nil
}
