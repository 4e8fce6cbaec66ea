package tfmodule

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/environ"
)

// Options says which configuration to read, and with which inputs.
type Options struct {
	// Dir is the root module. Empty means the current directory.
	Dir string
	// Vars are in command-line order: the last one wins.
	Vars []VarArg
	// Environ holds NAME=VALUE pairs, as from os.Environ.
	Environ []string
	// Workspace outranks TF_WORKSPACE and the one selected in the directory.
	Workspace string
	// Environment is the name that a variable such as env takes if it has no value.
	Environment string
	// TrustDefaults says that no pipeline overrides the default of a root variable.
	TrustDefaults bool
	// Env is all that Terragrunt's get_env sees.
	Env map[string]string
	// DeclaredEnv names the variables that a tool's file sets, which may be secrets. One
	// that is not in Env is known only when the pipeline runs.
	DeclaredEnv []string
	// FollowsBackend says that the state is the one that the configuration alone names.
	FollowsBackend bool
	// Root, if set, is a checkout. Dir, the variable files and every position are
	// then relative to it, and nothing outside it is read.
	Root string
	// Fetch, if set, gets the remote modules that terraform init has not installed.
	Fetch Fetch
	// Memo, if set, serves [ReadOutline] and [ReadBackend].
	Memo *Memo
	// Parser, if set, reads the files and keeps them.
	Parser *Parser

	dependencies *Dependencies
	workDir      *WorkDir
}

// VarArg is one --var-file or one --var.
type VarArg struct {
	// File is a path, relative to the current directory.
	File string
	// Assignment is NAME=VALUE.
	Assignment string
	// Origin is where an assignment is written. The default is "--var".
	Origin string
	// Expression makes VALUE one, even for a variable that would take it as text.
	Expression bool
	// Withheld means that VALUE may be a secret.
	Withheld bool
	// Optional means that the root module need not declare NAME.
	Optional bool
	// Unknown means that only the pipeline knows VALUE.
	Unknown bool
	// Exported ranks it as a TF_VAR_ variable, below every file.
	Exported bool
	// Discovered means that the repository gives it, not the user, and Guess that
	// only its name pairs it with the state.
	Discovered, Guess bool
}

// RootDir is the root module, never empty.
func (o Options) RootDir() string { return filepath.Clean(o.Dir) }

// RealPath returns where a path lies on this machine, past every link.
func (o Options) RealPath(path string) string { return RealPath(filepath.Join(o.Root, path)) }

// DataDir is where terraform init keeps its files.
func (o Options) DataDir() string {
	if dir := environ.Get(o.Environ, "TF_DATA_DIR"); dir != "" && o.Root == "" {
		return o.Resolve(dir)
	}
	return o.Resolve(".terraform")
}

// Resolve finds a path as Terraform would when run in the root module.
func (o Options) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if o.workDir != nil {
		return o.resolveInWorkDir(path)
	}
	joined := filepath.Join(o.RootDir(), path)
	if o.Root == "" && strings.HasPrefix(filepath.Clean(path), "..") {
		// Terraform leaves a linked root module by way of the link's target.
		d := disk{dependencies: o.dependencies}
		if target := filepath.Join(d.realPath(o.RootDir()), path); d.realPath(target) != d.realPath(joined) {
			return target
		}
	}
	return joined
}

// HasVarFile reports whether a file was given with --var-file.
func (o Options) HasVarFile(file string) bool {
	return slices.ContainsFunc(o.Vars, func(arg VarArg) bool { return arg.File == file })
}
