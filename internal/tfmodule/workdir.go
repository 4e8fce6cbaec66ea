package tfmodule

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// WorkDir is the directory that Terragrunt would assemble for Terraform to run in: a
// module, with the unit's own and generated files laid over it. It is never on disk.
type WorkDir struct {
	// Files has the path of each file at its top, by name.
	Files map[string]string
	// Module is the directory of the module.
	Module string
	// Package, if set, is the download that holds Module, and that no path may leave.
	Package string
	// Initialized is the directory whose .terraform serves.
	Initialized string
	// Generated has the text of each generated file, by a path from [Options.GeneratedPath].
	Generated map[string]string

	// parsed makes every reader of a generated file see the same expressions.
	parsed map[string]*hclsyntax.Body
}

// CacheDirName is where Terragrunt assembles a unit's working directory.
const CacheDirName = ".terragrunt-cache"

// GeneratedPath is what positions call a generated file.
func (o Options) GeneratedPath(name string) string {
	return filepath.Join(o.RootDir(), CacheDirName, "generated", name)
}

// IsGenerated reports whether a path is from [Options.GeneratedPath].
func (o Options) IsGenerated(path string) bool {
	return o.workDir != nil && strings.HasPrefix(path, o.GeneratedPath(""))
}

func (w *WorkDir) generatedText(path string) ([]byte, error) {
	text, found := w.Generated[path]
	if !found {
		return nil, pathError(path, ErrOutside)
	}
	return []byte(text), nil
}

// RunIn makes a working directory stand for the root module.
func (l *Loader) RunIn(w *WorkDir) { l.Options.workDir, w.parsed = w, map[string]*hclsyntax.Body{} }

// Layers returns what a path can stand for. Of those that exist, Terraform sees the
// first if they are files, and all in one if they are directories.
func (o Options) Layers(path string) []string {
	w, path := o.workDir, filepath.Clean(path)
	if w == nil || filepath.IsAbs(path) {
		return []string{o.Resolve(path)}
	}
	inModule := filepath.Join(w.Module, path)
	switch first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); {
	case w.Files[path] != "":
		return []string{w.Files[path]}
	case first == ".terraform":
		return []string{filepath.Join(w.Initialized, path)}
	case filepath.IsLocal(path):
		return slices.Compact([]string{filepath.Join(o.RootDir(), path), inModule})
	case w.Package != "" && !Within(w.Package, inModule):
		return []string{o.GeneratedPath("")} // Nothing can be read there.
	}
	return []string{inModule}
}

func (o Options) resolveInWorkDir(path string) string {
	layers := o.Layers(path)
	if len(layers) > 1 {
		if _, err := (disk{root: o.Root, dependencies: o.dependencies}).Stat(layers[0]); err != nil {
			return layers[1]
		}
	}
	return layers[0]
}

// filesIn lists the paths of a module's files, in the order of their names.
func (l *Loader) filesIn(dir string) (paths []string, err error) {
	if w := l.Options.workDir; w != nil && dir == l.Options.RootDir() {
		for _, name := range slices.Sorted(maps.Keys(w.Files)) {
			paths = append(paths, w.Files[name])
		}
		return paths, nil
	}
	return l.ListFiles(dir)
}
