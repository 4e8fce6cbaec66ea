// Package tfmodule loads the files of Terraform modules: their blocks with overrides
// merged in, variable files, the backend, and what terraform init left. It evaluates
// nothing. Every read is bounded, and can be confined to a checkout.
package tfmodule

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/hint"
)

// ErrNoConfiguration is the error for a directory without configuration files.
var ErrNoConfiguration = hint.New("no Terraform configuration (.tf, .tf.json or .tofu files) in this directory",
	"for the root modules below it, add --recursive, or use a glob in tf_dir")

// Loader reads the files of one root module and of the modules that it calls.
type Loader struct {
	disk
	Options Options

	ctx                 context.Context
	modules             map[string]*Module         // by real directory
	loaded              map[string]*Module         // by the directory as it was named
	installed           map[string]installedModule // see FindInstalled
	project             string                     // see projectDir
	inGit               bool
	admitted            []string // see Admit
	sourceBytes, tokens int
}

// NewLoader reads nothing yet.
func NewLoader(ctx context.Context, options Options) *Loader {
	return &Loader{
		disk:    disk{root: options.Root, mounts: map[string]string{}, dependencies: options.dependencies},
		Options: options, ctx: ctx, modules: map[string]*Module{}, loaded: map[string]*Module{},
	}
}

// LoadModule returns the same module for every path to one directory.
func (l *Loader) LoadModule(dir string) (*Module, error) {
	if m := l.loaded[dir]; m != nil {
		return m, nil
	}
	resolved, err := l.Identity(dir)
	if err != nil {
		return nil, pathError(dir, err)
	}
	if l.modules[resolved] == nil {
		m, err := l.readModule(dir)
		if err != nil {
			return nil, err
		}
		l.modules[resolved] = m
	}
	l.loaded[dir] = l.modules[resolved]
	return l.modules[resolved], nil
}

func (l *Loader) readModule(dir string) (*Module, error) {
	files, err := l.configurationFiles(dir)
	if err != nil {
		return nil, err
	}
	// Counting is far quicker than parsing, so a module past a limit is refused first.
	texts := make([][]byte, len(files))
	for i, file := range files {
		if texts[i], err = l.readSource(file.path); err != nil {
			return nil, err
		}
	}
	loaded := &Module{
		Definitions: map[string]*Definition{},
		KeyTypes:    map[string]cty.Type{},
		Locals:      map[string]*hclsyntax.Attribute{},
		Required:    map[string]*hclsyntax.Attribute{},
	}
	for i, file := range files {
		body, err := l.parseSource(texts[i], file.path, ModuleLayout)
		if err != nil {
			return nil, err
		}
		if stray := SortedAttributes(body); len(stray) > 0 && !IsJSON(file.path) {
			return nil, ErrorAt(stray[0].NameRange, "syntax error: an argument outside any block")
		}
		loaded.OpenTofu = loaded.OpenTofu || file.openTofu
		for _, block := range body.Blocks {
			if err := loaded.add(block, file.override); err != nil {
				return nil, err
			}
		}
	}
	return loaded, loaded.checkLocals()
}

type configurationFile struct {
	path               string
	override, openTofu bool
}

// configurationFiles lists what Terraform would read, in the order it would.
func (l *Loader) configurationFiles(dir string) ([]configurationFile, error) {
	paths, err := l.filesIn(dir)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") })
	present := map[string]bool{}
	for _, path := range paths {
		present[filepath.Base(path)] = true
	}
	var primary, overrides []configurationFile
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		extension := filepath.Ext(name)
		stem := strings.TrimSuffix(name, extension)
		shadowed := present[stem+".tofu"+filepath.Base(path)[len(name):]]
		if extension != ".tofu" && (extension != ".tf" || shadowed) {
			continue
		}
		file := configurationFile{path: path, openTofu: extension == ".tofu"}
		if file.override = stem == "override" || strings.HasSuffix(stem, "_override"); file.override {
			overrides = append(overrides, file)
		} else {
			primary = append(primary, file)
		}
	}
	if len(primary)+len(overrides) == 0 {
		return nil, pathError(dir, ErrNoConfiguration)
	}
	return append(primary, overrides...), nil
}

// ForDir returns a loader of another root module, whose reads are recorded with this one's.
func (l *Loader) ForDir(dir string) *Loader {
	options := l.Options
	options.Dir, options.Vars, options.workDir = dir, nil, nil
	return NewLoader(l.ctx, options)
}
