package tfmodule

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// RemoteModule is a call of a module that is not at hand.
type RemoteModule struct {
	// Address is the call's, without instance keys: "module.a.module.b".
	Address string
	// Source and Version are as written. The source may hold a secret.
	Source, Version string
	// Caller is the fetched package that makes the call, if one does.
	Caller *Package
}

// Package is a fetched repository or archive that holds a module.
type Package struct {
	// Dir is on this machine. Subdir is the module within it, with slashes.
	Dir, Subdir string
	// Local says that it came from this machine.
	Local bool
}

// Fetch gets a remote module. Its error is shown, so it must hold no secret.
type Fetch func(context.Context, RemoteModule) (Package, error)

// Fetch gets a remote module, and makes its package readable at a path.
func (l *Loader) Fetch(call RemoteModule, mountAt string) (Package, error) {
	fetched, err := l.Options.Fetch(l.ctx, call)
	if err == nil {
		l.mounts[mountAt] = fetched.Dir
	}
	return fetched, err
}

// FetchOnBehalfOf makes a package the caller of the root module's calls. It is for
// the source of a unit, which was itself fetched.
func (l *Loader) FetchOnBehalfOf(caller *Package) {
	fetch := l.Options.Fetch
	l.Options.Fetch = func(ctx context.Context, call RemoteModule) (Package, error) {
		call.Caller = cmp.Or(call.Caller, caller)
		return fetch(ctx, call)
	}
}

// IsFetched reports whether a file's name shows that it was downloaded, and will be again.
func (l *Loader) IsFetched(file string) bool {
	downloaded := Within(l.Options.DataDir(), file) || slices.Contains(strings.Split(filepath.ToSlash(file), "/"), CacheDirName)
	return l.isMounted(file) || downloaded && !l.Options.HasVarFile(file)
}
