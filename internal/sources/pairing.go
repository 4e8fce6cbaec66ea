package sources

import (
	"cmp"
	"context"
	"slices"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// A container of states is paired with a repository. Each state keeps the name that its own
// source gives it, and takes the configuration of the root module whose backend names it.

// isUnpaired reports whether a unit is one of many states, and has no configuration.
func (u *Unit) isUnpaired() bool {
	return u.TFDir == "" && u.Err == nil && u.Entry.Skip == "" && (u.Entry.Name != "" || u.Pairing != "")
}

// match is the backend that best fits an unpaired state.
type match struct {
	*rootBackend
	discover.Fit
	// tied means that another root module fits as well.
	tied bool
}

// pairStates takes nil for roots if they are not all at hand.
func (r *Resolver) pairStates(ctx context.Context, units, roots []Unit) []Unit {
	var unpaired []*Unit
	var stored []discover.Stored
	globs := slices.DeleteFunc(slices.Concat(r.options.Settings.Sources, r.options.Settings.Unselected), func(s settings.Source) bool { return !isRootGlob(&s) })
	for i := 0; i < len(units) && len(globs) > 0; i++ {
		if u := &units[i]; u.isUnpaired() {
			unpaired, stored = append(unpaired, u), append(stored, discover.StoredAt(u.Entry.Where, u.Entry.Name, u.Entry.Workspace))
		}
	}
	if len(unpaired) > 0 && roots == nil {
		for _, glob := range globs {
			roots = append(roots, r.rootsOf(ctx, Unit{Source: glob})...)
		}
	}
	matches, adopted, locations := make([]match, len(unpaired)), map[backendID]bool{}, map[string]bool{}
	backends := r.backendsOfAll(ctx, roots, unpaired)
	for _, b := range backends {
		b.matchByBackend(matches, unpaired, stored)
	}
	for _, b := range backends {
		b.matchByName(matches, unpaired, stored)
	}
	for i, u := range unpaired {
		if m := matches[i]; m.rootBackend != nil && (u.Pairing != "" || m.Sure && !m.tied) {
			*u = m.adopt(ctx, u, &stored[i])
			adopted[u.backendID], locations[u.Entry.Where] = true, true
		} else if u.ConfigErr == nil && slices.ContainsFunc(globs, func(glob settings.Source) bool { return glob.Pairing == u.Pairing }) {
			u.Environment.Notes = []string{"left over: no root module's backend names this state"}
		}
	}
	return r.withoutAdopted(units, adopted, locations)
}

// isRootGlob reports whether a source has many root modules, and takes their states from their backends.
func isRootGlob(s *settings.Source) bool { return s.Pattern != "" && s.FollowsBackend() }

// backendsOfAll also tells the unpaired states of a repository that could not be fetched,
// since it may be theirs.
func (r *Resolver) backendsOfAll(ctx context.Context, roots []Unit, unpaired []*Unit) (backends []*rootBackend) {
	for i := 0; i < len(roots) && len(unpaired) > 0; i++ {
		root := roots[i]
		switch {
		case !isRootGlob(&root.Source):
		case root.ConfigErr != nil:
			for _, u := range unpaired {
				if u.Pairing == root.Pairing {
					u.TFDir, u.base, u.ConfigErr = root.TFDir, root.base, root.ConfigErr
				}
			}
		case !root.isSettled():
			found, err := r.environmentsOf(ctx, &root)
			own := slices.DeleteFunc(backendsOf(ctx, &root, found), func(b *rootBackend) bool { return err != nil || b.err != nil })
			if len(own) > 1 && own[0].own && discover.Key(own[0].backend) == "" && own[0].backend.Type != "local" {
				own = own[1:] // Its environments say more.
			}
			backends = append(backends, own...)
		}
	}
	return backends
}

func (b *rootBackend) matchByBackend(matches []match, unpaired []*Unit, stored []discover.Stored) {
	target := b.target()
	for i := range stored {
		fit, best := target.Fit(&stored[i]), &matches[i]
		switch {
		case fit.Length == 0 || fit.Length < best.Length || unpaired[i].Pairing != b.root.Pairing:
		case fit.Length > best.Length:
			*best = match{rootBackend: b, Fit: fit}
		case best.root == b.root:
			// Two environments differ only in what the address lacks, so the rest of it decides.
			both := *best.rootBackend
			both.environments = slices.Concat(both.environments, b.environments)
			best.rootBackend = &both
		case len(b.found.Claim(stored[i:i+1])) > 0:
			*best = match{rootBackend: b, Fit: fit, tied: true}
		default:
			best.tied = true
		}
	}
}

// matchByName is for a backend whose key only the pipeline knows.
func (b *rootBackend) matchByName(matches []match, unpaired []*Unit, stored []discover.Stored) {
	target := b.target()
	var open []discover.Stored
	var indexes []int
	for i := range stored {
		if b.root.Pairing != "" && b.root.optional == "" && !b.backend.Terragrunt && unpaired[i].Pairing == b.root.Pairing && matches[i].Length == 0 && target.Fit(&stored[i]).Open {
			open, indexes = append(open, stored[i]), append(indexes, i)
		}
	}
	for _, i := range b.found.Claim(open) {
		if m := &matches[indexes[i]]; m.rootBackend == nil {
			*m = match{rootBackend: b, Fit: target.Fit(&open[i])}
		}
	}
}

// adopt returns the root module's unit for an unpaired state.
func (m match) adopt(ctx context.Context, unpaired *Unit, stored *discover.Stored) Unit {
	u := *m.root
	u.Name, u.Parent, u.Entry, u.namedHost, u.Excluded, u.Listing = unpaired.Name, unpaired.Parent, unpaired.Entry, unpaired.namedHost, unpaired.Excluded, unpaired.Listing
	u.Exclude, u.Workspace, u.Adopted = slices.Concat(unpaired.Exclude, u.Exclude), cmp.Or(m.Workspace, tfmodule.DefaultWorkspace), true
	u.ProviderVersion = cmp.Or(u.ProviderVersion, unpaired.ProviderVersion)
	s := discover.State{Workspace: u.Workspace}
	if m.Open || len(m.environments) != 1 && discover.Key(m.backend) != "" && (len(m.environments) > 1 || !discover.IsComplete(m.backend)) {
		s.Key = stored.Container + "/" + stored.Name
	}
	if m.pair(ctx, &u, s); m.Open {
		u.byName = stored
		m.guessState(&u)
	} else {
		u.backend = append(slices.Clip(u.backend), stored.Settings(m.backend)...)
		u.Environment.StateGuessed = u.Environment.StateGuessed || !m.Sure || m.tied
	}
	return u
}

// withoutAdopted drops what a root module's own source has for a state that was adopted.
// A state that its own backend leads to stays, since the ledger may know it by that name.
func (r *Resolver) withoutAdopted(units []Unit, adopted map[backendID]bool, locations map[string]bool) []Unit {
	roots, unlisted := map[backendID]bool{}, map[string]bool{}
	for id := range adopted {
		roots[backendID{id.checkout, id.dir, ""}] = true
	}
	for i := range units {
		if u := &units[i]; u.TFDir == "" && u.Err != nil || r.options.Only != "" && u.Err == nil {
			unlisted[u.Pairing] = u.Pairing != ""
		}
	}
	return slices.DeleteFunc(units, func(u Unit) bool {
		switch {
		case u.Adopted || u.TFDir == "" || u.ConfigErr != nil:
			return false
		case u.Err != nil:
			return adopted[u.backendID] || u.ownBackend && roots[backendID{u.checkout, u.TFDir, ""}] || unlisted[u.Pairing] && (u.backendID != backendID{} || r.options.Only != "")
		}
		return locations[u.Entry.Where] && (u.discovered || u.Pairing != "")
	})
}
