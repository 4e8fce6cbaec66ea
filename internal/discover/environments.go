package discover

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Module is a root module, and its place in a repository.
type Module struct {
	Options tfmodule.Options
	// Top is the name of the repository, and Path leads from there to the module, with
	// slashes. Nothing above the repository is looked at.
	Top, Path string
	// Name is its [Root.Name], and Roots has those of all that the same search found.
	// Without a search there are none.
	Name  string
	Roots []string
}

// above returns the directory so many levels above the module.
func (m *Module) above(levels int) string {
	return filepath.Join(m.Options.RootDir(), strings.Repeat("../", levels))
}

func (m *Module) folders() []string {
	return slices.DeleteFunc(strings.Split(m.Path, "/"), func(name string) bool { return name == "." || name == "" })
}

// Variables returns those that the root module declares.
func (m *Module) Variables(ctx context.Context) (names []string, known bool) {
	outline, err := terragrunt.ReadOutline(ctx, tfmodule.Options{Root: m.Options.Root, Dir: m.Options.Dir, Env: m.Options.Env, Memo: m.Options.Memo})
	if err != nil || outline == nil || outline.Unit {
		return nil, false
	}
	return outline.Variables, true
}

// Environment is one way in which a root module is run.
type Environment struct {
	Name string
	// DeclaredIn is the file that declares it, with its Workspace. Without one, it goes by names.
	DeclaredIn, Workspace string
	// Backend is what terraform init is given, and Vars what terraform plan is.
	Backend, Vars []tfmodule.VarArg
	// Env is what Terragrunt is run with. Only a unit has any.
	Env []tfmodule.VarArg
	// Optional means that only a file's name suggests it, so it need not have a state.
	Optional bool
	// WorkspaceUnsure means that Workspace may be only Atlantis's, which a run step need not select.
	WorkspaceUnsure bool
	// StateGuessed means that nothing shows its state to be this root module's, and no other's.
	StateGuessed bool
	// Notes say what could not be followed.
	Notes []string

	label label
	// closed means that no var file is to be guessed.
	closed bool
	// project tells one that is declared from the others. hidden says why the tool's file
	// may not show all that chooses its state.
	project, hidden string
}

// ChoosesBackend reports whether it may lead to another state than the root module's own.
func (env *Environment) ChoosesBackend() bool { return len(env.Backend)+len(env.Env) > 0 }

func (env *Environment) runsIn(workspace string) bool {
	return env.Workspace == workspace || env.WorkspaceUnsure && workspace == tfmodule.DefaultWorkspace
}

// Environments is what a repository says about those of one root module.
type Environments struct {
	// All are those that a tool's file declares, and then those that have a backend file.
	All []Environment
	// Unreadable has the error of each tool's file that could not be read, by its name.
	Unreadable map[string]error

	// Unit says that Terragrunt runs the root module.
	Unit bool

	module   Module
	varFiles []file
}

// file may hold variables or backend settings.
type file struct {
	path string
	// label is that of its path from the root module, or from the folder above that it is
	// in. folder is that of its directory.
	label, folder label
	// inside is for a file in or below the root module, and named for one named after it.
	inside, named bool
	// name is the path that the label was made of.
	name string
	// hasKey is for a backend file that says which state it is.
	hasKey bool
}

// Environments reads a root module only if there is a file that may complete its backend.
func (f *Finder) Environments(ctx context.Context, m Module) *Environments {
	e := &Environments{module: m, Unreadable: map[string]error{}}
	e.Unit = terragrunt.IsUnit(e.loader(ctx))
	if f.addDeclared(ctx, e); e.Unit { // It says itself which files it passes.
		e.module.Roots = nil
		e.addSelected(ctx)
		return e
	}
	var backendFiles []file
	for up := min(len(m.folders()), maxLevelsUp); up >= 0; up-- {
		folder := f.folder(ctx, m.Options.Root, m.above(up))
		for _, name := range folder.files {
			if up > 0 && folder.configured || up == 0 && automaticName.MatchString(name) {
				continue // It is another module's, or Terraform reads it anyway.
			}
			found := file{path: filepath.Join(m.above(up), name), name: name, inside: up == 0}
			found.label, found.named = m.labelOf(name)
			found.folder, _ = m.labelOf(path.Dir(name))
			if varFileName.MatchString(name) {
				e.varFiles = append(e.varFiles, found)
			}
			if !varFileName.MatchString(name) || hasWord(name, isBackendWord) {
				backendFiles = append(backendFiles, found)
			}
		}
	}
	e.addBackendFiles(ctx, backendFiles)
	return e
}

func (e *Environments) loader(ctx context.Context) *tfmodule.Loader {
	return tfmodule.NewLoader(ctx, e.module.Options)
}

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
	slices.SortStableFunc(declared, func(a, b Environment) int { return min(len(a.hidden), 1) - min(len(b.hidden), 1) })
	if at := max(0, slices.IndexFunc(declared, func(d Environment) bool { return d.label.is(env.label) })); len(declared) > 0 {
		d := declared[at]
		env.DeclaredIn, env.Vars, env.Notes, env.closed, env.project = d.DeclaredIn, d.Vars, d.Notes, d.closed, d.project
		if len(declared) > 1 && !d.label.is(env.label) {
			env.Vars = asGuesses(d.Vars)
		}
		if env.Name == "" && s.Workspace == tfmodule.DefaultWorkspace {
			env.Name, env.label = d.Name, d.label
		}
	}
	if !env.closed {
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
	if env.project == "" || env.hidden == "" && (own || env.ChoosesBackend()) || slices.ContainsFunc(paired, has) {
		return ""
	}
	return cmp.Or(env.hidden, "its workflow gives init no -backend-config")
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
