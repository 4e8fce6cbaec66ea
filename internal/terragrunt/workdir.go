package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// assembly is a working directory in the making.
type assembly struct {
	*Unit
	*tfmodule.WorkDir
	// into is the loader that it is for.
	into *tfmodule.Loader
	// runDir is the directory in which Terragrunt runs Terraform on this machine, if it has.
	runDir string
	// generatedBy has the block behind each generated file, by its path.
	generatedBy map[string]hcl.Range
	// keptBackend means that remote_state leaves the module's own backend file as it is.
	keptBackend bool
	// sourceMarks are those of terraform.source.
	sourceMarks tfeval.Marks
}

// assemble lays the unit's files and the generated ones over the module. It does all
// that it can, and returns the first error.
func (u *Unit) assemble(l *tfmodule.Loader) (*assembly, error) {
	dir := l.Options.RootDir()
	a := &assembly{Unit: u, into: l, generatedBy: map[string]hcl.Range{}, WorkDir: &tfmodule.WorkDir{
		Files: map[string]string{}, Generated: map[string]string{}, Module: dir, Initialized: dir,
	}}
	l.RunIn(a.WorkDir)
	s, err := u.source()
	isOwnModule := s == nil && err == nil
	if isOwnModule {
		s, _ = parseSource(".", u.dir)
	}
	if s != nil {
		a.runDir, a.sourceMarks = filepath.Join(u.cachedCopy(s), s.subdir), s.marks
		if l.Options.Root == "" && u.exists(filepath.Join(a.runDir, ".terraform")) {
			a.Initialized = u.diskPath(a.runDir)
		}
		var paths []string
		paths, err = u.module(l, s, a.WorkDir)
		for _, path := range paths {
			a.Files[filepath.Base(path)] = path
		}
	}
	err = cmp.Or(err, a.copyUnit())
	hasFiles := slices.ContainsFunc(slices.Collect(maps.Keys(a.Files)), tfmodule.IsConfiguration)
	for _, g := range generates(u.main.layers) {
		err = cmp.Or(err, a.generate(g))
	}
	if err = cmp.Or(err, a.generateBackend()); err == nil && !hasFiles {
		err = a.checkGeneratedModule()
	}
	return a, err
}

// ErrEmpty is the error for a terragrunt.hcl that has nothing to apply.
var ErrEmpty = hint.New("it has no Terraform files, of its own or from terraform.source",
	"for the units below it, add --recursive, or use a glob in tf_dir; if it is never applied, add it to the source's exclude")

// checkGeneratedModule refuses a directory that has only a provider and a backend, as
// a file for others to include has. It would read as the removal of every resource.
func (a *assembly) checkGeneratedModule() error {
	m, err := a.into.LoadModule(a.into.Options.RootDir())
	if errors.Is(err, tfmodule.ErrNoConfiguration) || err == nil && len(m.Resources)+len(m.Calls) == 0 {
		return fmt.Errorf("%s: %w", a.diskPath(a.path), ErrEmpty)
	}
	return err
}

func (a *assembly) copyUnit() error {
	var excluded []tfeval.Value
	for _, found := range merged(a.main.layers, "terraform", "", "exclude_from_copy") {
		patterns := found.value()
		if !patterns.IsKnown() {
			return notKnown(found.NameRange, found.Name, patterns.AsUnknown().Reason)
		}
		if patterns.IsListLike() {
			excluded = append(excluded, patterns.Items()...)
		}
	}
	paths, err := a.into.ListFiles(a.into.Options.RootDir())
	for _, path := range paths {
		name := filepath.Base(path)
		switch {
		case slices.ContainsFunc(excluded, func(v tfeval.Value) bool {
			return v.IsString() && doublestar.MatchUnvalidated(v.Exact.AsString(), name)
		}):
			if a.Files[name] == path {
				delete(a.Files, name)
			}
		case !strings.HasPrefix(name, ".") || name == ".terraform.lock.hcl":
			a.Files[name] = path
		}
	}
	return err
}
