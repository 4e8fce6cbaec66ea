package sources

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/modules"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
	"github.com/azdrift/azdrift/state"
)

// Unit is one state, with the root module and inputs that go with it.
type Unit struct {
	// Source has this state's own name, directory and workspace.
	settings.Source
	// Parent is the name of the source that matched it, if that can match many.
	Parent string
	Entry  state.Entry
	// Err says why there is no entry.
	Err error
	// Listing is the timeout behind Err, if there is one.
	Listing Timeout
	// Excluded is the reason for passing it over, if there is one.
	Excluded string
	// Hint outranks that of any failure to read the state.
	Hint string
	// Hints say what a clean verdict on it leaves out.
	Hints []string
	// Commit is that of the configuration, if it came from a repository.
	Commit string
	// ConfigErr says why the configuration is not at hand.
	ConfigErr error
	// Environment has the inputs that the repository holds for this state.
	Environment discover.Environment
	// Adopted means that another source listed the state, and this root module's backend names it.
	Adopted bool

	// checkout is the repository's directory, if there is one.
	checkout string
	// namedHost is that of the state, if the user named it and not the configuration.
	namedHost string
	// call holds what the configuration's module calls may reach.
	call     modules.Call
	resolver *Resolver
	// only is the name of the states that are wanted, unless all are.
	only string
	// optional is as in [discover.Root].
	optional string
	// base is the source's own tf_dir. rootName and roots are as in [discover.Module].
	base, rootName string
	roots          []string
	// backend is what terraform init is given for this state, and backendID the result.
	backend      []tfmodule.VarArg
	backendID    backendID
	isTerragrunt bool
	// ownBackend means that the root module's own backend led to it, and discovered that another did.
	ownBackend, discovered bool
	// oneOfMany is as in [discover.Place], and byName is set if only its key led to the state.
	oneOfMany bool
	byName    *discover.Stored
}

// Names returns the name of each unit.
func Names(units []Unit) []string {
	names := make([]string, len(units))
	for i := range units {
		names[i] = units[i].Name
	}
	return names
}

// ConfigOptions says how to evaluate the configuration, without fetching modules.
func (u *Unit) ConfigOptions() tfmodule.Options {
	env := u.Environment.Name
	options := tfmodule.Options{
		Root: u.checkout, Dir: u.TFDir, Environ: u.resolver.options.Environ, Workspace: u.fill(u.Workspace, env),
		Vars: slices.Clone(u.Environment.Vars), Environment: env, TrustDefaults: u.TrustDefaults,
	}
	options.Env, options.FollowsBackend = u.envOf(env), u.FollowsBackend() && len(u.BackendConfig)+len(u.backend) == 0
	for _, arg := range slices.Backward(u.Environment.Env) {
		name, value, _ := strings.Cut(arg.Assignment, "=")
		if _, isSet := options.Env[name]; isSet || slices.Contains(options.DeclaredEnv, name) {
			continue
		}
		if arg.Withheld {
			options.DeclaredEnv = append(options.DeclaredEnv, name)
		}
		if !arg.Unknown {
			options.Env[name] = value
		}
	}
	for _, file := range u.VarFiles {
		if env != "" || !settings.HasEnv(file) {
			options.Vars = append(options.Vars, tfmodule.VarArg{File: u.fillPath(file, env)})
		}
	}
	for _, v := range u.Variables {
		if env != "" || !settings.HasEnv(v.Text) {
			options.Vars = append(options.Vars, tfmodule.VarArg{
				Assignment: v.Name + "=" + u.fill(v.Text, env), Origin: "vars", Expression: v.Collection,
				Withheld: v.Text != settings.Env, Optional: u.Pattern != "",
			})
		}
	}
	for _, arg := range u.Vars {
		options.Vars = append(options.Vars, tfmodule.VarArg{File: arg.File, Assignment: arg.Assignment})
	}
	return options
}

func (u *Unit) isWanted() bool { return u.only == "" || isUnder(u.Name, u.only) }

// mayBeWanted also holds for a unit that stands for the wanted ones.
func (u *Unit) mayBeWanted() bool { return u.isWanted() || isUnder(u.only, u.Name) }

// isUnder reports whether a name is the parent's, or that of a unit below it.
func isUnder(name, parent string) bool { return strings.HasPrefix(name+"/", parent+"/") }

// isSettled reports whether there is no state to look for.
func (u *Unit) isSettled() bool { return u.Err != nil || u.Excluded != "" || u.Entry.Skip != "" }

func (u *Unit) skip(reason string) {
	u.Entry = state.Entry{Name: u.Name, Where: u.Name, Skip: reason}
}

// hasMany reports whether a root module stands for all its states, and not just its own.
func (u *Unit) hasMany() bool { return u.Parent != "" || u.PerEnvironment() }
