package discover

import (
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
	// varFilesKnown means that no var file is to be guessed.
	varFilesKnown bool
	// project tells one that is declared from the others. whyUnsure says why the tool's file
	// may not show all that chooses its state.
	project, whyUnsure string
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
			if tfmodule.IsVarFile(name) {
				e.varFiles = append(e.varFiles, found)
			}
			if !tfmodule.IsVarFile(name) || hasWord(name, isBackendWord) {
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
