package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/remedy"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
	"github.com/azdrift/azdrift/state"
)

// follow finds a root module's states by its backend, and by those of its environments.
// A source of one directory takes those only if the directory has no state of its own.
func (r *Resolver) follow(ctx context.Context, root Unit) []Unit {
	found, err := r.environmentsOf(ctx, &root)
	if root.Err = err; err != nil {
		return []Unit{root}
	}
	many := root.hasMany()
	if root.Workspace == settings.Env {
		root.Workspace = ""
	}
	backends := backendsOf(ctx, &root, found)
	var units []Unit
	hasOwn := false
	for _, b := range backends {
		if !b.own && (hasOwn && (!many || b.environments[0].Name == "") || !b.mayBeWanted()) {
			continue
		}
		states, absent := r.statesOf(ctx, b, many || !b.own, len(backends) > 1)
		if hasOwn = hasOwn || b.own && !absent; !absent || len(backends) == 1 || b.mustHaveState() {
			units = addDistinct(units, states, root.Name)
		}
	}
	if many || !hasOwn {
		units = append(units, missingStates(&root, found, backends, units, hasOwn)...)
	}
	units = slices.DeleteFunc(units, func(u Unit) bool { return !u.isWanted() && (u.Err == nil || !u.mayBeWanted()) })
	if units = orNoSuchState(root, units); root.Pattern != "" || !hasOwn {
		units = append(units, unreadable(&root, found)...)
	}
	return units
}

// mustHaveState is for a root module that has other backends too.
func (b *rootBackend) mustHaveState() bool {
	if b.own {
		return len(b.environments) > 0 && b.root.Pairing == ""
	}
	return b.root.optional == "" && !b.environments[0].Optional || !discover.IsComplete(b.backend)
}

func orNoSuchState(root Unit, units []Unit) []Unit {
	if len(units) == 0 {
		root.Err = fmt.Errorf("it has no state named %q", root.only)
		return []Unit{root}
	}
	return units
}

// unreadable fails a unit for a tool's file, which may declare states that are then missed.
func unreadable(root *Unit, found *discover.Environments) (units []Unit) {
	for _, name := range slices.Sorted(maps.Keys(found.Unreadable)) {
		u := *root
		u.Parent = cmp.Or(root.Parent, root.Name)
		if u.Name, u.Err = path.Join(u.Parent, name), found.Unreadable[name]; u.isWanted() {
			u.Excluded = Exclusion(&u.Source, u.Name)
			units = append(units, u)
		}
	}
	return units
}

// mayBeWanted spares --source the listing of other environments.
func (b *rootBackend) mayBeWanted() bool {
	u := b.unit()
	return len(b.environments) != 1 || b.backend == nil || discover.LacksOnlyKey(b.backend) || u.mayBeWanted()
}

// unit stands for all of a backend's states.
func (b *rootBackend) unit() Unit {
	u := *b.root
	if u.backendID, u.discovered, u.ownBackend = b.id(), !b.own, b.own; !b.own || u.PerEnvironment() {
		u.Parent = cmp.Or(u.Parent, u.Name)
	}
	if !b.own && b.environments[0].Name != "" {
		u.Name += "/env:" + b.environments[0].Name
	}
	return u
}

// addDistinct leaves out a state that is there already, and renames one whose name is taken.
func addDistinct(units, more []Unit, root string) []Unit {
	locations, names := map[string]bool{}, map[string]bool{}
	for i := range units {
		locations[units[i].Entry.Where], names[units[i].Name] = true, true
	}
	for _, u := range more {
		if u.Err == nil && locations[u.Entry.Where] {
			continue
		}
		if names[u.Name] {
			u.Name = root + "/state:" + cmp.Or(u.Entry.Name, path.Base(cmp.Or(filepath.ToSlash(u.Entry.Where), u.Name)))
		}
		units, names[u.Name] = append(units, u), true
	}
	return units
}

// missingStates fails each environment that is declared, and has no state.
func missingStates(root *Unit, found *discover.Environments, backends []*rootBackend, units []Unit, hasOwn bool) (missing []Unit) {
	if root.Workspace+root.only != "" && len(units) > 0 || slices.ContainsFunc(units, hidesStates) {
		return nil // What else is missing was not asked for, or cannot be told.
	}
	var paired []discover.Environment
	for i := range units {
		if units[i].Err == nil {
			paired = append(paired, units[i].Environment)
		}
	}
	check := func(env discover.Environment, b *rootBackend) {
		inBackend := func(u Unit) bool { return b == nil || u.backendID == b.id() }
		hasWorkspace := slices.ContainsFunc(units, func(u Unit) bool {
			return inBackend(u) && cmp.Or(u.Workspace, tfmodule.DefaultWorkspace) == env.Workspace
		})
		u := *root
		switch why := env.WhyUnpaired(paired, hasOwn); {
		case env.Workspace == "" || b != nil && slices.ContainsFunc(units, func(u Unit) bool { return inBackend(u) && u.Err != nil }):
			return
		case !hasWorkspace && !env.WorkspaceUnsure && (b != nil || env.Workspace != tfmodule.DefaultWorkspace):
			u.Name += "/env:" + env.Workspace
			u.Err = hint.New(fmt.Sprintf("%s names the workspace %s, which has no state", cmp.Or(env.DeclaredIn, "environments"), env.Workspace), neverApplied)
		case why != "":
			u.Name += "/env:" + cmp.Or(env.Name, env.Workspace)
			u.Err = hint.New(env.DeclaredIn+" declares this project, but not which state it has: "+why,
				"give it a [[source]] with its backend_config or its state, and exclude it from this one; "+neverApplied)
		default:
			return
		}
		u.Parent, u.Excluded = cmp.Or(root.Parent, root.Name), Exclusion(&u.Source, u.Name)
		missing = append(missing, u)
	}
	for _, b := range backends {
		for _, env := range b.environments {
			check(env, b)
		}
	}
	for _, env := range found.All {
		if !env.ChoosesBackend() {
			check(env, nil)
		}
	}
	return missing
}

// hidesStates reports whether a unit stands for states that could not be listed.
func hidesStates(u Unit) bool {
	return u.Err != nil && u.Excluded == "" || u.Entry.Skip != "" && u.Entry.Where == u.Name
}

const neverApplied = "if it is never applied, add it to the source's exclude"

// statesOf lists a backend's states. absent means that there is nothing to find, as opposed
// to a failure to look.
func (r *Resolver) statesOf(ctx context.Context, b *rootBackend, many, hasOthers bool) (units []Unit, absent bool) {
	whole := b.unit()
	if whole.Err = b.err; b.err == nil {
		setting := r.settingOf(b.root)
		setting.EveryWorkspace = many && whole.Workspace == ""
		places, err := discover.Locate(b.backend, setting)
		whole.Err, absent = err, err != nil
		if discover.LacksOnlyKey(b.backend) && whole.Pattern != "" && whole.Pairing == "" && (!b.own || !hasOthers) {
			units = r.statesByName(ctx, b, &whole)
		}
		for _, place := range places {
			found, err := r.statesAt(ctx, &whole, place)
			units, whole.Err = append(units, found...), cmp.Or(whole.Err, err)
			absent = errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotGiven) || err == nil
		}
	}
	if len(units) > 0 {
		if whole.Err != nil && !absent {
			units = append(units, whole)
		}
		return b.name(ctx, units), false
	}
	b.explainNoState(&whole, absent)
	return []Unit{whole}, absent
}

// explainNoState skips or fails a backend for which no state was found.
func (b *rootBackend) explainNoState(whole *Unit, absent bool) {
	whole.Err = cmp.Or(whole.Err, errors.New("its backend holds no state for it"))
	switch names := b.found.Names(); {
	case whole.optional != "" && b.found.Unit && absent:
		whole.skip("it has no state, and " + whole.optional)
		whole.Err = nil
	case whole.optional != "" && errors.Is(whole.Err, discover.ErrNoState):
		whole.skip(whole.Err.Error() + ", and " + whole.optional)
		whole.Err = nil
	case errors.Is(whole.Err, discover.ErrNoState):
		whole.Err = hint.With(whole.Err, "give it a [[source]] with its state; or, "+neverApplied)
	case b.own && absent && len(names) > 0 && whole.Pairing == "" && b.backend.Type == "azurerm" && discover.Key(b.backend) == "":
		whole.Hint = cmp.Or(whole.Hint, hint.Of(whole.Err)+". For all of "+remedy.SomeOf(names)+" at once, add --recursive --state CONTAINER_URL")
	}
	whole.Excluded = Exclusion(&whole.Source, whole.Name)
}

func (r *Resolver) settingOf(u *Unit) discover.Setting {
	return discover.Setting{
		Dir: filepath.Clean(u.TFDir), Checkout: u.checkout, Cloud: r.options.Settings.Azure.Cloud, Environ: r.options.Environ, TrustedHosts: u.TrustHosts,
	}
}

var errNotGiven = hint.New("is not among the states that were given", "give its container too; or, "+neverApplied)

// list returns what is at a place, and notes on the unit what goes with its host.
func (r *Resolver) list(ctx context.Context, u *Unit, place discover.Place) ([]state.Entry, error) {
	if u.Pairing != "" && place.Host != "" {
		return nil, fmt.Errorf("%s %w", strings.TrimSuffix(locator.Redact(place.Address.Reveal()), "%2A"), errNotGiven)
	}
	if u.Hint = place.Withheld; place.Trusted {
		u.namedHost = place.Host
	}
	location := state.Location{Address: place.Address.Reveal(), Timeout: time.Duration(u.StateTimeout)}
	entries, err := state.List(ctx, location, r.stateOptions(place.Environ(r.options.Environ)))
	if err != nil {
		return nil, u.withoutCheckout(err)
	}
	return entries, nil
}

func (r *Resolver) statesAt(ctx context.Context, whole *Unit, place discover.Place) (units []Unit, err error) {
	entries, err := r.list(ctx, whole, place)
	for _, entry := range entries {
		u, own := *whole, entry.Name == ""
		if u.Err, u.Entry, u.Workspace, u.oneOfMany = nil, entry, place.Workspace, place.OneOfMany; place.WorkspaceOf != nil {
			u.Workspace, own = place.WorkspaceOf(entry.Name)
		}
		if inside, found := strings.CutPrefix(entry.Where, u.checkout); found && u.Repo != "" {
			u.Entry.Where = locator.Redact(u.Repo) + "/" + filepath.ToSlash(inside)
		}
		if own {
			units = append(units, u)
		}
	}
	return units, err
}

// statesByName looks in a backend's container for the keys that a pipeline has built.
func (r *Resolver) statesByName(ctx context.Context, b *rootBackend, whole *Unit) (units []Unit) {
	setting := r.settingOf(b.root)
	setting.WholeContainer = true
	places, err := discover.Locate(b.backend, setting)
	if err != nil {
		return nil
	}
	entries, err := r.list(ctx, whole, places[0])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		whole.Err = fmt.Errorf("%w, and its container could not be searched: %w", whole.Err, err)
	}
	entries = slices.DeleteFunc(entries, func(entry state.Entry) bool { return entry.Skip != "" })
	stored := make([]discover.Stored, len(entries))
	for i, entry := range entries {
		stored[i] = discover.StoredAt(entry.Where, entry.Name, entry.Workspace)
	}
	for _, i := range b.found.Claim(stored) {
		u := *whole
		u.Err, u.Entry, u.Workspace = nil, entries[i], cmp.Or(stored[i].Workspace, tfmodule.DefaultWorkspace)
		if u.oneOfMany, u.discovered, u.byName = true, true, &stored[i]; whole.Workspace == "" || whole.Workspace == u.Workspace {
			units = append(units, u)
		}
	}
	return units
}

// name pairs the states of a backend with their environments. A workspace is ROOT/env:NAME,
// and so is an environment that has a backend of its own.
func (b *rootBackend) name(ctx context.Context, units []Unit) []Unit {
	var workspaces []string
	for i := range units {
		workspaces = append(workspaces, units[i].Workspace)
	}
	for i := range units {
		u := &units[i]
		if u.Err != nil {
			continue
		}
		s := discover.State{Workspace: u.Workspace, Workspaces: workspaces}
		if u.byName != nil {
			s.Key = u.byName.Name
		}
		b.pair(ctx, u, s)
		name, isDefault := u.Environment.Name, u.Workspace == tfmodule.DefaultWorkspace
		if u.byName != nil {
			b.guessState(u)
			name = u.Environment.Name
		}
		if (!b.own || u.byName != nil) && name != "" && (u.byName != nil || b.environments[0].Name != "") {
			u.Name = b.root.Name + "/env:" + name
		}
		isNamed := u.Name == b.root.Name+"/env:"+u.Workspace && (len(b.environments) > 1 || !slices.Contains(workspaces, tfmodule.DefaultWorkspace))
		switch {
		case u.oneOfMany && !isDefault && !isNamed:
			u.Name += "/env:" + u.Workspace
		case !u.oneOfMany && isDefault: // Printed commands need not select it.
			u.Workspace = b.root.Workspace
		}
		u.Excluded = cmp.Or(u.Excluded, Exclusion(&u.Source, u.Name, u.Entry.Where))
	}
	return units
}

// guessState marks a unit whose state has nothing but its key to go by.
func (b *rootBackend) guessState(u *Unit) {
	u.Environment.StateGuessed = true
	u.Environment.Name = cmp.Or(u.Environment.Name, b.found.NameOf(u.byName))
	u.backend = append(slices.Clip(u.backend), u.byName.Settings(b.backend)...)
}
