// Package sources resolves the sources in the settings to units: a root module,
// its inputs and its state. It lists states, and reads none.
package sources

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/internal/checkout"
	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/environ"
	"github.com/azdrift/azdrift/internal/modules"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/secret"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
	"github.com/azdrift/azdrift/internal/tftoken"
)

// Options are what resolving needs.
type Options struct {
	Settings *settings.Settings
	// Only, if set, is the name of the one source, or of the states in one, to resolve.
	Only string
	// Azure may be nil if no state is listed.
	Azure   *azure.Client
	Stdin   io.Reader
	Environ []string
	// Memo may be nil.
	Memo *tfmodule.Memo
	// Each calls do with the index of each name, in any order and maybe at once.
	// With nil, they go one by one.
	Each func(names []string, do func(i int))
}

// Resolver makes units. Their fetched configuration is on disk until it is closed.
type Resolver struct {
	options Options
	cache   *checkout.Cache
	modules *modules.Fetcher
	finder  discover.Finder
}

// Open returns a resolver, without fetching anything.
func Open(options Options) *Resolver {
	r := &Resolver{options: options}
	r.options.Memo = cmp.Or(options.Memo, &tfmodule.Memo{})
	r.cache = checkout.Open(options.Settings.Cache(r.getenv), nil)
	r.modules = modules.New(r.cache, func(host string) (secret.Value, error) { return tftoken.Find(host, options.Environ) })
	return r
}

// Close releases the cache.
func (r *Resolver) Close() { r.cache.Close() }

func (r *Resolver) getenv(name string) string { return environ.Get(r.options.Environ, name) }

// Units returns a unit for each state, in the sources' order and each with its own
// name. A source that cannot be listed gives one unit, with an error.
func (r *Resolver) Units(ctx context.Context, sources []settings.Source) []Unit {
	roots := r.Roots(ctx, sources)
	units := r.expand(ctx, roots, r.States)
	if r.options.Only != "" {
		roots = nil
	}
	return distinct(r.pairStates(ctx, skipOptionalDuplicates(units), roots))
}

// skipOptionalDuplicates skips a root module that needs no state, if its backend leads to that of one that does.
func skipOptionalDuplicates(units []Unit) []Unit {
	taken := map[string]bool{}
	for i := range units {
		if u := &units[i]; u.optional == "" && u.TFDir != "" && !u.isSettled() {
			taken[u.Entry.Where] = true
		}
	}
	for i := range units {
		if u := &units[i]; u.optional != "" && taken[u.Entry.Where] {
			u.skip("it has no state of its own, and " + u.optional)
		}
	}
	return units
}

// Roots returns a unit with no state yet for each root module.
func (r *Resolver) Roots(ctx context.Context, sources []settings.Source) []Unit {
	units := make([]Unit, len(sources))
	for i, source := range sources {
		if units[i].Source = source; source.Name != r.options.Only {
			units[i].only = r.options.Only
		}
	}
	return r.expand(ctx, units, r.rootsOf)
}

// expand replaces each unit with those that list returns for it, and keeps their order.
func (r *Resolver) expand(ctx context.Context, units []Unit, list func(context.Context, Unit) []Unit) []Unit {
	lists := make([][]Unit, len(units))
	do := func(i int) {
		timeout := Timed(ctx, func() error {
			if lists[i] = list(ctx, units[i]); units[i].Err != nil {
				return nil //nolint:nilerr // It had failed before, so no time was lost here.
			}
			return lists[i][0].Err
		})
		lists[i][0].Listing = cmp.Or(timeout, lists[i][0].Listing)
	}
	if r.options.Each != nil {
		r.options.Each(Names(units), do)
	} else {
		parallel.Each(len(units), 1, do)
	}
	return slices.Concat(lists...)
}

// distinct leaves one unit of each name, since the ledger goes by names.
func distinct(units []Unit) []Unit {
	index := make(map[string]int, len(units))
	var kept []Unit
	for _, u := range units {
		u.Name = string([]rune(u.Name)) // A file's name need not be UTF-8, and this is how the ledger would store it.
		i, taken := index[u.Name]
		switch {
		case !taken:
			index[u.Name], kept = len(kept), append(kept, u)
		case u.Err != nil || kept[i].Err != nil:
			kept[i].Err = cmp.Or(kept[i].Err, u.Err)
		case u.Entry.Where != kept[i].Entry.Where || u.TFDir != kept[i].TFDir:
			kept[i].Err = errors.New("two sources give a state this name; rename one of them, or narrow its glob")
		}
	}
	return kept
}
