package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// State is one that has been found for a root module.
type State struct {
	// Among are the environments whose backend leads to it. Own says that the root
	// module's does, without any of them.
	Among []Environment
	Own   bool
	// Key is its name among many, if that may tell its environment.
	Key       string
	Workspace string
	// Workspaces are all that its backend has.
	Workspaces []string
}

// Of returns the environment that a state is of, with the inputs that go with it.
func (e *Environments) Of(ctx context.Context, s State) Environment {
	s.Workspace = cmp.Or(s.Workspace, tfmodule.DefaultWorkspace)
	env := e.choose(s)
	if env.label == nil {
		env.label, _ = e.module.labelOf(env.Name)
	}
	declared := slices.DeleteFunc(slices.Clone(e.All), func(d Environment) bool {
		fits := s.Own || s.Workspace != tfmodule.DefaultWorkspace || d.label.is(env.label)
		return env.DeclaredIn != "" || d.ChoosesBackend() || !d.runsIn(s.Workspace) || !fits
	})
	slices.SortStableFunc(declared, func(a, b Environment) int { return min(len(a.whyUnsure), 1) - min(len(b.whyUnsure), 1) })
	if at := max(0, slices.IndexFunc(declared, func(d Environment) bool { return d.label.is(env.label) })); len(declared) > 0 {
		d := declared[at]
		env.DeclaredIn, env.Vars, env.Notes, env.varFilesKnown, env.project = d.DeclaredIn, d.Vars, d.Notes, d.varFilesKnown, d.project
		if len(declared) > 1 && !d.label.is(env.label) {
			env.Vars = asGuesses(d.Vars)
		}
		if env.Name == "" && s.Workspace == tfmodule.DefaultWorkspace {
			env.Name, env.label = d.Name, d.label
		}
	}
	if !env.varFilesKnown {
		var guessed []tfmodule.VarArg
		for _, f := range e.varFilesOf(ctx, env, s) {
			guessed = append(guessed, tfmodule.VarArg{File: f.path, Discovered: true, Guess: true})
		}
		env.Vars = append(guessed, env.Vars...)
	}
	if env.Name == "" && s.Workspace != tfmodule.DefaultWorkspace {
		env.Name = s.Workspace
	}
	folders := e.module.folders()
	if at := slices.IndexFunc(folders, func(name string) bool { return isEnvironmentFolder[fold(name)] }); at >= 0 && at+1 < len(folders) && e.module.Roots != nil {
		env.Name = cmp.Or(env.Name, folders[at+1])
	}
	return env
}

// WhyUnpaired says what is missing for a declared environment, unless one of the paired
// ones is sure to have its state. own says that the root module's own backend has a state.
func (env *Environment) WhyUnpaired(paired []Environment, own bool) string {
	has := func(other Environment) bool {
		return other.project == env.project || other.project == "" && len(env.label) == 0
	}
	if env.project == "" || env.whyUnsure == "" && (own || env.ChoosesBackend()) || slices.ContainsFunc(paired, has) {
		return ""
	}
	return cmp.Or(env.whyUnsure, "its workflow gives init no -backend-config")
}

func asGuesses(args []tfmodule.VarArg) []tfmodule.VarArg {
	args = slices.Clone(args)
	for i := range args {
		args[i].Guess = true
	}
	return args
}

// choose picks among the environments that share a backend.
func (e *Environments) choose(s State) Environment {
	workspace, _ := e.module.labelOf(s.Workspace)
	inKey := e.namedIn(s.Key)
	for _, fits := range []func(Environment) bool{
		func(env Environment) bool { return env.runsIn(s.Workspace) && env.label.is(inKey) },
		func(env Environment) bool { return env.runsIn(s.Workspace) && inKey == nil },
		func(env Environment) bool {
			return env.DeclaredIn == "" && (workspace.is(label{env.Name}) || inKey.is(label{env.Name}))
		},
	} {
		if at := slices.IndexFunc(s.Among, fits); at >= 0 {
			return s.Among[at]
		}
	}
	if len(s.Among) == 0 {
		return Environment{Name: inKey.String(), label: inKey}
	}
	first := s.Among[0]
	env := Environment{Name: first.Name, Backend: first.Backend, Env: first.Env, StateGuessed: first.StateGuessed, label: first.label}
	switch other := slices.IndexFunc(s.Among, func(other Environment) bool { return other.Name != first.Name }); {
	case inKey != nil:
		env.Name, env.label = inKey.String(), inKey
	case other >= 0:
		env.Name, env.label, env.Env = "", nil, nil
		if s.Workspace == tfmodule.DefaultWorkspace {
			env.Notes = []string{"the backends of " + first.Name + " and " + s.Among[other].Name + " both name this state, so it got the inputs of neither"}
		}
	}
	return env
}

// Names returns those that var files and backend files give environments.
func (e *Environments) Names() (names []string) {
	for _, l := range e.labels() {
		names = append(names, l.String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (e *Environments) labels() (labels []label) {
	for _, env := range e.All {
		if env.label == nil {
			env.label = label{env.Name}
		}
		labels = append(labels, env.label)
	}
	for _, f := range e.varFiles {
		labels = append(labels, f.label)
	}
	return slices.DeleteFunc(labels, func(l label) bool { return l.String() == "" || isShared[fold(l[len(l)-1])] })
}

// namedIn returns the longest name of an environment that is in a state's key, or nil.
func (e *Environments) namedIn(key string) (best label) {
	words, most := wordsOf(key), 0
	for _, word := range ownName(e.module.Path) {
		if at := slices.Index(words, word); at >= 0 {
			words = slices.Delete(words, at, at+1)
		}
	}
	for _, l := range e.labels() {
		switch own := wordsOf(l.String()); {
		case !hasAll(words, own):
		case len(own) > most:
			best, most = l, len(own)
		case len(own) == most && !l.is(best):
			best = nil
		}
	}
	return best
}
