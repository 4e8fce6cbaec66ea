// Package discover finds the root modules in a tree of directories, and where
// each one keeps its state.
package discover

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Root is a directory of configuration that a search matched.
type Root struct {
	// Dir is its path, and Name its path below the search's base, with slashes.
	Dir, Name string
	// Matters says that it declares a backend or, itself or through local
	// modules, a watched resource or a remote module; or that it could not be read.
	Matters bool
	// Optional says, unless it matters, why it is no loss if it has no state.
	Optional string
	// Remote says that it calls a module that is not local.
	Remote bool
	// Unit says that Terragrunt runs it.
	Unit bool
	// CalledBy is set if it is no root after all, but a module that has a backend.
	CalledBy string
	Err      error
}

// NamesOf returns the names of the roots that may have a state. It is never nil.
func NamesOf(roots []Root) []string {
	names := []string{}
	for _, root := range roots {
		if root.Matters && root.CalledBy == "" {
			names = append(names, root.Name)
		}
	}
	return names
}

// Search says where to look.
type Search struct {
	// Checkout, if set, is the directory that Base is in and cannot leave.
	Checkout string
	Base     string
	// Pattern is a glob below Base. "**" matches Base too.
	Pattern string
	// Env is what Terragrunt's get_env sees.
	Env map[string]string
	// Memo may be nil.
	Memo *tfmodule.Memo
}

// directory is one with configuration, matched or not.
type directory struct {
	Root
	outline *tfmodule.Outline
	isLink  bool
}

// Roots lists, by name, the matching directories that no other one below the
// base calls as a module, and those that are called but have a state of their own.
// A link to a directory can be a root, but nothing below it is searched.
func Roots(ctx context.Context, search Search) ([]Root, error) {
	if !doublestar.ValidatePattern(search.Pattern) {
		return nil, errors.New("not a valid glob: a [ or { is not closed")
	}
	all, err := walk(ctx, search)
	if err != nil {
		return nil, err
	}
	byID, callers, uses := map[string]*tfmodule.Outline{}, map[string]string{}, usesOf(all)
	for _, d := range all {
		byID[d.outline.ID] = d.outline
		for _, called := range d.outline.Calls {
			if called != d.outline.ID {
				callers[called] = d.Dir
			}
		}
	}
	libraries := map[string]bool{} // The folders that hold a module which is called.
	for _, d := range all {
		if callers[d.outline.ID] != "" && d.Name != "." {
			libraries[path.Dir(d.Name)] = true
		}
	}
	var roots []Root
	for _, d := range matching(all, search.Pattern) {
		use := uses[d.outline.ID]
		if d.outline.StackErr != nil && use != tfmodule.Template {
			roots = append(roots, Root{Dir: d.Dir, Name: path.Join(d.Name, terragrunt.StackFile), Matters: true, Err: d.outline.StackErr})
		}
		if d.isOnlyUsed(use) && (d.outline.Unit || !hasState(ctx, search, d.Dir)) {
			if d.Optional = d.mayBeApplied(ctx, search, use); d.Optional != "" {
				roots = append(roots, d.Root)
			}
			continue
		}
		// An example or a test may call a root module.
		if caller := callers[d.outline.ID]; caller != "" && !d.outline.Unit && !hasState(ctx, search, d.Dir) {
			d.CalledBy = caller
		}
		if d.CalledBy == "" || d.outline.Backend {
			d.classify(reach(d.outline, byID), libraries[path.Dir(d.Name)])
			roots = append(roots, d.Root)
		}
	}
	if len(roots) == 0 {
		return nil, errors.New("no root module is there")
	}
	return roots, nil
}

var isModuleWord = setOf("module modules")

// classify decides whether a directory matters, by the modules that it reaches.
func (d *directory) classify(reached []*tfmodule.Outline, amongModules bool) {
	reaches := func(test func(*tfmodule.Outline) bool) bool { return slices.ContainsFunc(reached, test) }
	d.Remote = reaches(func(o *tfmodule.Outline) bool { return o.Remote })
	switch {
	case d.Err != nil || d.Unit || d.outline.Backend:
	case !d.Remote && !reaches(func(o *tfmodule.Outline) bool { return o.Watched }):
		d.Optional = "declares no watched resource"
	// Terraform cannot plan for azurerm without a provider block, unless a pipeline adds one.
	case !reaches(func(o *tfmodule.Outline) bool { return o.Provider }) && (amongModules && path.Dir(d.Name) != "." || hasWord(path.Dir(d.Name), isModuleWord)):
		d.Optional = "is a module that nothing calls: it lies among modules, and configures no provider"
	}
	d.Matters = d.Optional == ""
}

// matching leaves out a link to a directory that is matched under another name.
func matching(all []directory, pattern string) []directory {
	all = slices.DeleteFunc(all, func(d directory) bool {
		stack, _, _ := strings.Cut(d.Name, terragrunt.StackDirName+"/") // A stack stands for its units.
		return !doublestar.MatchUnvalidated(pattern, d.Name) && !doublestar.MatchUnvalidated(pattern, path.Clean(stack))
	})
	seen := map[string]bool{}
	for _, d := range all {
		seen[d.outline.ID] = seen[d.outline.ID] || !d.isLink
	}
	return slices.DeleteFunc(all, func(d directory) bool {
		repeated := d.isLink && seen[d.outline.ID]
		seen[d.outline.ID] = true
		return repeated
	})
}

// hasState reports whether a directory has a state file, or a backend that is complete.
func hasState(ctx context.Context, search Search, dir string) bool {
	backend, err := terragrunt.ReadBackend(ctx, tfmodule.Options{Root: search.Checkout, Dir: dir, Env: search.Env, Memo: search.Memo}, nil)
	if err == nil {
		_, err = Locate(backend, Setting{Dir: dir, Checkout: search.Checkout, EveryWorkspace: true})
	}
	return err == nil
}

// reach lists a module and those below it. One outside the base was not read, so
// it may hold anything.
func reach(root *tfmodule.Outline, byID map[string]*tfmodule.Outline) []*tfmodule.Outline {
	reached, seen := []*tfmodule.Outline{root}, map[string]bool{root.ID: true}
	for i := 0; i < len(reached); i++ {
		for _, id := range reached[i].Calls {
			if called := byID[id]; called == nil {
				reached = append(reached, &tfmodule.Outline{Watched: true})
			} else if !seen[id] {
				reached, seen[id] = append(reached, called), true
			}
		}
	}
	return reached
}
