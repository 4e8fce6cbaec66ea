package sources

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// environmentsOf may drop placeholders from the unit: see [Unit.addPlaceholders].
func (r *Resolver) environmentsOf(ctx context.Context, root *Unit) (*discover.Environments, error) {
	found := r.finder.Environments(ctx, root.module())
	if !found.Unit && root.inEnv() { // Only Terragrunt reads it.
		if root.Env = nil; !root.PerEnvironment() {
			root.Environments = nil
		}
	}
	if !root.PerEnvironment() || root.Environment.Name != "" {
		return found, nil
	}
	return found, root.addPlaceholders(ctx, found)
}

// pair gives a unit the environment that its state is of.
func (b *rootBackend) pair(ctx context.Context, u *Unit, s discover.State) {
	s.Among, s.Own = b.environments, b.own
	u.Environment, u.backendID, u.isTerragrunt = b.found.Of(ctx, s), b.id(), b.found.Unit
	env := &u.Environment
	if b.backend != nil {
		u.Hints = b.backend.Hints
	}
	if u.backend = env.Backend; b.own && len(u.BackendConfig) > 0 {
		u.backend, env.StateGuessed = u.backendArgs(""), false
	}
	for _, name := range slices.Sorted(maps.Keys(b.found.Unreadable)) {
		if err := b.found.Unreadable[name]; u.Pattern == "" {
			env.Notes = append(slices.Clip(env.Notes), err.Error()+"; "+hint.Of(err))
		}
	}
	// With var files of its own, a source says what its pipeline passes.
	hasVarFile := len(u.VarFiles) > 0 || slices.ContainsFunc(u.Vars, func(v settings.Var) bool { return v.File != "" })
	if slices.ContainsFunc(u.VarFiles, settings.HasEnv) || hasVarFile && u.Pattern == "" && (b.own || !u.FollowsBackend()) {
		env.Vars, env.Notes, env.DeclaredIn = nil, nil, ""
	}
	if env.Name == "" && slices.ContainsFunc(u.VarFiles, settings.HasEnv) {
		env.Notes = []string{"nothing names its environment, so it did not get the var_files with " + settings.Env}
	}
	if len(u.Environments) > 0 && !slices.Contains(u.Environments, env.Name) && (env.Name != "" || len(b.environments) < 2) {
		u.Excluded = "it is not among the source's environments"
	}
}

// WithEnvironments returns a root module with the inputs of each of its environments, or as
// it is if it has none. It looks for no state.
func (u *Unit) WithEnvironments(ctx context.Context) (units []Unit) {
	root := *u
	if root.isSettled() || root.TFDir == "" || root.ConfigErr != nil {
		return []Unit{root}
	}
	found, err := root.resolver.environmentsOf(ctx, &root)
	if root.Err = err; found.Unit && root.optional != "" {
		root.skip("it " + root.optional)
	}
	environments := found.All
	for _, name := range found.Names() {
		if !root.PerEnvironment() && !slices.ContainsFunc(environments, func(env discover.Environment) bool { return env.Name == name }) {
			environments = append(environments, discover.Environment{Name: name})
		}
	}
	for i := 0; i < len(environments) && !root.isSettled(); i++ {
		one, b := root, rootBackend{root: &root, found: found, environments: environments[i : i+1], own: !root.hasMany()}
		if one.Workspace == "" || one.Workspace == settings.Env {
			one.Workspace = environments[i].Workspace
		}
		b.pair(ctx, &one, discover.State{Workspace: one.Workspace})
		isSame := func(other Unit) bool { return reflect.DeepEqual(other.inputs(), one.inputs()) }
		if one.Excluded == "" && !slices.ContainsFunc(units, isSame) {
			units = append(units, one)
		}
	}
	if len(units) == 0 {
		return []Unit{root}
	}
	return units
}

// inputs leaves out the environment's name, which alone is no reason to evaluate again.
func (u *Unit) inputs() tfmodule.Options {
	options := u.ConfigOptions()
	options.Environment, options.FollowsBackend = "", false
	return options
}

// VarFilesSetting returns the var files near the root module that set any of these variables.
func (u *Unit) VarFilesSetting(ctx context.Context, variables []string) []discover.VarFile {
	return u.resolver.finder.Environments(ctx, u.module()).Setting(ctx, variables)
}
