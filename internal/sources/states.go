package sources

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/environ"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
	"github.com/azdrift/azdrift/internal/wildcard"
	"github.com/azdrift/azdrift/state"
)

// States lists a root module's states. A single state keeps the root's name, and so
// does a root that can't be listed; the states of a glob are SOURCE/relative-name.
func (r *Resolver) States(ctx context.Context, root Unit) []Unit {
	switch {
	case root.isSettled():
		return []Unit{root}
	case root.FollowsBackend():
		return r.follow(ctx, root)
	case settings.HasEnv(root.State) || root.Workspace == settings.Env:
		return r.eachEnvironment(ctx, root)
	}
	return r.listed(ctx, root)
}

// listed returns the states of a source that names its own.
func (r *Resolver) listed(ctx context.Context, root Unit) []Unit {
	source := root.Source
	source.State = root.stateAddress(root.Environment.Name)
	location, err := r.locate(&source)
	var entries []state.Entry
	if root.namedHost = hostOf(location.Address); err == nil {
		entries, err = state.List(ctx, location, r.stateOptions(r.options.Environ))
	}
	var units []Unit
	for _, entry := range entries {
		if u := unitOf(root, entry); u.isWanted() {
			units = append(units, u)
		}
	}
	switch {
	case len(units) > 0:
		return r.withEnvironments(ctx, root, units)
	case err == nil:
		return orNoSuchState(root, nil)
	case strings.Contains(location.Address, "*"): // Its exclusions are about what it matches.
		root.Err = err
	default:
		root.Err, root.Excluded = err, Exclusion(&source, source.Name, location.String())
	}
	return []Unit{root}
}

// withEnvironments pairs the states that share one root module.
func (r *Resolver) withEnvironments(ctx context.Context, root Unit, units []Unit) []Unit {
	if root.TFDir == "" || root.ConfigErr != nil {
		return units
	}
	found, err := r.environmentsOf(ctx, &root)
	var backends []*rootBackend
	if slices.ContainsFunc(found.All, func(env discover.Environment) bool { return env.ChoosesBackend() }) {
		backends = slices.DeleteFunc(backendsOf(ctx, &root, found), func(b *rootBackend) bool { return b.err != nil })
	}
	matches, states := make([]match, len(units)), make([]*Unit, len(units))
	var stored []discover.Stored
	var workspaces []string
	for i := range units {
		u := &units[i]
		states[i], stored, workspaces = u, append(stored, discover.StoredAt(u.Entry.Where, u.Entry.Name, u.Workspace)), append(workspaces, u.Workspace)
	}
	for _, b := range backends {
		b.matchByBackend(matches, states, stored)
	}
	for i, u := range states {
		s, b := discover.State{Workspace: u.Workspace, Workspaces: workspaces}, matches[i].rootBackend
		if b == nil {
			b = &rootBackend{root: &root, found: found, own: u.Entry.Name == ""}
		}
		if u.Entry.Name != "" && u.Entry.Workspace == "" && len(b.environments) != 1 {
			s.Key = stored[i].Name
		}
		if name := root.Environment.Name; name != "" {
			b.environments = []discover.Environment{{Name: name}}
		}
		u.VarFiles, u.Err = root.VarFiles, err
		b.pair(ctx, u, s)
		u.Environment.StateGuessed, u.Hints = false, nil
	}
	return units
}

func unitOf(u Unit, entry state.Entry) Unit {
	source := u.Source
	u.Entry = entry
	if entry.Name == "" {
		u.Workspace = cmp.Or(source.Workspace, entry.Workspace)
		u.Excluded = Exclusion(&source, source.Name, entry.Where)
		return u
	}
	u.Parent, u.Name = source.Name, source.Name+"/"+entry.Name
	// The workspace that is selected in the directory says nothing about these.
	u.Workspace = cmp.Or(entry.Workspace, source.Workspace, tfmodule.DefaultWorkspace)
	u.Excluded = Exclusion(&source, entry.Name)
	for _, exclude := range source.Exclude { // The full name counts only if the pattern spells the source out.
		if wildcard.Match(exclude.State, u.Name) && strings.HasPrefix(exclude.State, source.Name+"/") {
			u.Excluded = exclude.Reason
		}
	}
	return u
}

// locate says where a source keeps its state.
func (r *Resolver) locate(source *settings.Source) (state.Location, error) {
	location := state.Location{Address: source.State, Timeout: time.Duration(source.StateTimeout)}
	switch {
	case len(source.StateCommand) > 0:
		location.Command, location.Dir = source.StateCommand, filepath.Dir(r.options.Settings.Path)
		if source.TFDir != "" && source.Repo == "" { // No program runs in fetched code.
			location.Dir = source.TFDir
		}
		if source.Workspace != "" {
			location.Environ = []string{"TF_WORKSPACE=" + source.Workspace}
		}
	case source.StateEnv != "":
		location.Address = strings.TrimSpace(r.getenv(source.StateEnv))
		if !locator.IsURL(location.Address) {
			return state.Location{}, errors.New("the variable that state_env names is not set, or holds no URL")
		}
	}
	return location, nil
}

func (r *Resolver) stateOptions(variables []string) state.Options {
	return state.Options{
		Environ: variables, Stdin: r.options.Stdin,
		OpenContainer: func(url string) (state.Container, error) {
			return r.options.Azure.ContainerWith(url, func(name string) string { return environ.Get(variables, name) })
		},
	}
}

// Exclusion returns the reason why the state with these names is passed over, or "".
func Exclusion(source *settings.Source, names ...string) string {
	for _, exclude := range source.Exclude {
		fits := func(name string) bool {
			name = filepath.ToSlash(name)
			return wildcard.Match(exclude.State, name) || wildcard.Match("*/"+exclude.State, name)
		}
		if exclude.State != "" && slices.ContainsFunc(names, fits) {
			return exclude.Reason
		}
	}
	return ""
}
