// Package terragrunt reads a Terragrunt unit as Terragrunt would hand it to Terraform:
// a working directory, values for its variables, and a backend.
//
// Nothing is ever run, and what only running could tell is unknown. Paths are absolute
// here, as Terragrunt's functions give them, until [Unit.diskPath] takes them to the disk.
package terragrunt

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Upstream returns the outputs of the state that a backend holds, or why there are none.
type Upstream func(backend *tfmodule.Backend, at hcl.Range) (outputs map[string]tfeval.Value, problem string)

// Unit is a directory with a terragrunt.hcl.
type Unit struct {
	*tfeval.Evaluator
	loader *tfmodule.Loader
	// bodies are by path. The units that one depends on share them.
	bodies map[string]*hclsyntax.Body

	dir, path string
	main      *config
	// configs are by path, and nil while their includes are being found.
	configs map[string]*config
	// upstream is nil until states can be read.
	upstream Upstream
	// overrides are what extra_arguments set, once they have been read.
	overrides *overrides

	// workspace is the one that Terragrunt is run with, which dependencies share.
	workspace string
	// env has what get_env has given, by the call.
	env map[string]tfeval.Value
	// confirmed are the [Unit.Selectors] of the state at hand. A pipeline with other values
	// has another state, so their defaults hold for this one.
	confirmed map[string]string
	// chosen has the marks of what decided which files and blocks count, and needed has
	// the paths of the files that it cannot do without.
	chosen tfeval.Marks
	needed []tfeval.Value

	// Defaults names those of get_env and of features that chose the unit's module, includes
	// or workspace. Any value may differ where a pipeline overrides one.
	Defaults []string
}

// IsUnit reports whether the root module of a loader is Terragrunt's to run.
func IsUnit(l *tfmodule.Loader) bool {
	dir := l.Options.RootDir()
	// In the cache, a unit's files are copies beside what Terraform runs.
	if absolute, _ := l.Abs(dir); isBelow(absolute, tfmodule.CacheDirName) {
		return false
	}
	return slices.ContainsFunc([]string{unitFile, unitFile + ".json", StackFile}, func(name string) bool {
		_, err := l.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// IsGenerated reports whether a stack generated a directory, and will again.
func IsGenerated(dir string) bool {
	absolute, _ := filepath.Abs(dir) // Without a current directory, it could not have been read.
	_, err := os.Stat(filepath.Join(dir, valuesFile))
	return isBelow(absolute, StackDirName) || err == nil
}

func isBelow(path, dirName string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), dirName)
}

// Load reads the unit of a loader, and makes its working directory stand for the
// root module. It returns nil for a directory that is not Terragrunt's.
func Load(e *tfeval.Evaluator, l *tfmodule.Loader) (*Unit, error) {
	if !IsUnit(l) {
		return nil, nil
	}
	u := newUnit(e, l)
	if err := u.open(); err != nil {
		return nil, err
	}
	_, err := u.assemble(l)
	if u.ReadOutside { // The source of a generated module call could carry it off to any host.
		l.Options.Fetch = nil
	}
	// Even if the module is missing, whoever records the reads learns what the unit uses.
	u.main.inputs(u.main.layers)
	if u.readOverrides(); l.Options.FollowsBackend {
		u.confirmed = u.Selectors()
	}
	selected, _, errWorkspace := u.selectWorkspace(l)
	if selected && l.Options.Env["TF_WORKSPACE"] == "" {
		u.workspace = "" // Its env_vars are for itself alone.
	}
	u.Defaults = slices.DeleteFunc(slices.Clone(u.chosen.DefaultNames()), func(name string) bool { return u.confirmed[name] != "" })
	return u, cmp.Or(err, errWorkspace, u.Err)
}

// choose notes settings that decide what is read, and returns their marks.
func (u *Unit) choose(object tfeval.Value, names ...string) (marks tfeval.Marks) {
	for _, name := range names {
		v, _ := get(object, name)
		marks = marks.With(v.Marks)
	}
	u.chosen = u.chosen.With(marks)
	return marks
}

// ReadDependencies lets dependency blocks have outputs, and forgets what was worked out without.
func (u *Unit) ReadDependencies(upstream Upstream) error {
	u.upstream = upstream
	return u.open()
}

func newUnit(e *tfeval.Evaluator, l *tfmodule.Loader) *Unit {
	dir, _ := l.Abs(l.Options.RootDir()) // Without a current directory, the first read fails.
	return &Unit{
		Evaluator: e, loader: l, configs: map[string]*config{}, bodies: map[string]*hclsyntax.Body{},
		dir: dir, workspace: l.Options.Workspace, env: map[string]tfeval.Value{},
	}
}

// other returns a unit that this one depends on, not yet opened.
func (u *Unit) other(path string) *Unit {
	other := *u
	other.dir, other.path, other.upstream = filepath.Dir(path), path, nil
	return &other
}

func (u *Unit) open() (err error) {
	if u.configs, u.overrides = map[string]*config{}, nil; u.path == "" {
		u.path = u.configPath(u.dir)
	}
	if !u.exists(u.path) && u.exists(filepath.Join(u.dir, StackFile)) {
		return hint.New(u.diskPath(u.dir)+": it is a Terragrunt stack, not a unit", "for its units, run terragrunt stack generate and add --recursive, or use a glob in tf_dir")
	}
	if u.main, err = u.read(u.path); err != nil {
		return err
	}
	return u.checkGenerated(u.dir)
}

// configPath returns the file that a path stands for: a directory's own, or else itself.
func (u *Unit) configPath(path string) string {
	if info, err := u.loader.Stat(u.diskPath(path)); err != nil || !info.IsDir() {
		return path
	}
	if inJSON := filepath.Join(path, unitFile+".json"); u.exists(inJSON) {
		return inJSON
	}
	return filepath.Join(path, unitFile)
}

// diskPath spells an absolute path as the user spelled the unit's directory.
func (u *Unit) diskPath(path string) string {
	options := u.loader.Options
	base, _ := u.loader.Abs(options.RootDir())
	relative, err := filepath.Rel(base, path)
	onDisk := filepath.Join(options.RootDir(), relative)
	// From a current directory that is a link, ".." leads elsewhere.
	if err != nil || options.Root == "" && strings.HasPrefix(onDisk, "..") && tfmodule.RealPath(onDisk) != tfmodule.RealPath(path) {
		return path
	}
	return onDisk
}

func (u *Unit) exists(path string) bool {
	_, err := u.loader.Stat(u.diskPath(path))
	return err == nil
}

// parents lists the directories above one, up to the top of its repository.
func (u *Unit) parents(dir string) (parents []string) {
	for !u.isRepository(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		parents = append(parents, dir)
	}
	return parents
}

func (u *Unit) isRepository(dir string) bool {
	if u.loader.Options.Root != "" {
		return u.diskPath(dir) == "."
	}
	return u.exists(filepath.Join(dir, ".git"))
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

var layout = tfmodule.Layout{
	"locals": 0, "include": 0, "terraform": 0, "remote_state": 0, "dependency": 1, "generate": 1, "feature": 1, "unit": 1, "stack": 1,
}

// parse reads a file of Terragrunt's, or with a nil layout one of variables.
func (u *Unit) parse(onDisk string, layout tfmodule.Layout) (*hclsyntax.Body, error) {
	if body := u.bodies[onDisk]; body != nil {
		return body, nil
	}
	body, err := u.loader.ParseFile(onDisk, layout)
	if err != nil || u.loader.Options.IsGenerated(onDisk) {
		return body, err
	}
	if layout != nil && isTerragrunts(body) {
		u.loader.Admit(filepath.Dir(onDisk))
	}
	outside, _ := u.loader.LeavesProject(onDisk, "")
	u.bodies[onDisk], u.ReadOutside = body, u.ReadOutside || outside
	return body, nil
}

// isTerragrunts tells a file of the project from another program's, beside which secrets may lie.
func isTerragrunts(body *hclsyntax.Body) bool {
	return body.Attributes["inputs"] != nil || slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		_, known := layout[block.Type]
		return known
	})
}
