package sources

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/locator"
)

// rootsOf fetches a source's configuration, and returns a unit with no state
// yet for each of its root modules. Those of a glob are named SOURCE/path.
func (r *Resolver) rootsOf(ctx context.Context, whole Unit) []Unit {
	source := whole.Source
	whole.base = source.TFDir
	if err := r.fetch(ctx, &whole); err != nil {
		whole.ConfigErr = fmt.Errorf("the configuration could not be fetched: %w", err)
	}
	if source.Pattern != "" || source.FollowsBackend() {
		whole.Err = whole.ConfigErr
	}
	if source.Pattern == "" || whole.Err != nil {
		return []Unit{whole}
	}
	search := discover.Search{Checkout: whole.checkout, Base: source.TFDir, Pattern: source.Pattern, Env: whole.envOf(cmp.Or(source.Environments...)), Memo: r.options.Memo}
	roots, err := discover.Roots(ctx, search)
	if err != nil {
		whole.Err = fmt.Errorf("%s: %w", filepath.Join(source.TFDir, source.Pattern), err)
		return []Unit{whole}
	}
	whole.roots = discover.NamesOf(roots)
	var units []Unit
	for _, root := range roots {
		u := whole
		u.rootName = root.Name
		u.Parent, u.TFDir, u.Err, u.optional = source.Name, root.Dir, root.Err, root.Optional
		if u.Name = source.Name + "/" + root.Name; root.Name == "." || source.Recursive {
			u.Name = path.Join(source.Name, root.Name)
		}
		if u.Excluded = Exclusion(&source, root.Name, u.Name); root.CalledBy != "" {
			u.skip("it has a backend, but " + root.CalledBy + " calls it as a module")
		}
		if u.mayBeWanted() {
			units = append(units, u)
		}
	}
	if len(units) == 0 {
		whole.Err = fmt.Errorf("it has no root module named %q", whole.only)
		return []Unit{whole}
	}
	return units
}

// module says where a unit's root module is in its repository.
func (u *Unit) module() discover.Module {
	m := discover.Module{Top: u.repositoryName(), Path: filepath.ToSlash(filepath.Clean(u.TFDir)), Name: u.rootName, Roots: u.roots}
	m.Options = u.ConfigOptions()
	m.Options.Memo, m.Options.Fetch = u.resolver.options.Memo, u.ModuleFetcher(func(string, error) {}) // A unit's module may hold its backend.
	if u.checkout == "" {
		m.Top, m.Path = PathInRepository(u.TFDir, u.base, u.resolver.options.Settings.Path)
	}
	return m
}

// PathInRepository returns the name of the repository around a directory of this machine,
// and the path from there. Without one, the settings file's directory or the source's stands in.
func PathInRepository(dir, base, settingsFile string) (top, path string) {
	home := ""
	if settingsFile != "" {
		home = absolute(filepath.Dir(settingsFile))
	}
	top = baseOf(absolute(base), home)
	path, _ = filepath.Rel(top, absolute(dir)) // Both are absolute.
	return filepath.Base(top), filepath.ToSlash(path)
}

func (u *Unit) repositoryName() string {
	return strings.TrimSuffix(path.Base(locator.Redact(u.Repo)), ".git")
}
