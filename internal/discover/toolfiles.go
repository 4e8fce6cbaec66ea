package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// The limits on a tool's file. Its values are counted with every alias written out.
const (
	maxToolFile = 2 << 20
	maxValues   = 500_000
	maxKeys     = 5_000
)

var toolFileNames = []string{"atlantis.yaml", "atlantis.yml", "digger.yml", "digger.yaml"}

// toolFile is what azdrift reads of the file of Atlantis or Digger, which are much alike.
// Any text in it may be a secret.
type toolFile struct {
	Projects  []project
	Workflows map[string]*workflow
	Generated struct {
		Project project `yaml:",inline"`
		Blocks  []project
	} `yaml:"generate_projects"`

	err error
}

type project struct {
	Name, Dir, Workspace, Workflow string
	// Include and Exclude are globs, in place of Dir.
	Include, Exclude string
}

type workflow struct {
	Plan struct{ Steps []step }
	Env  struct{ State, Commands []variable } `yaml:"env_vars"`
}

// variable has no value if a command or the runner gives it.
type variable struct {
	Name  string
	Value *string
}

type step struct {
	// kind is init, plan, env, or anything else.
	kind      string
	arguments []string
	variable  variable
}

func (s *step) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		s.kind = node.Value
		return nil
	}
	var bodies map[string]yaml.Node
	if err := node.Decode(&bodies); err != nil {
		return err
	}
	for _, s.kind = range []string{"init", "plan", "env", "multienv", "run", ""} {
		body, found := bodies[s.kind]
		switch {
		case !found:
			continue
		case s.kind == "env":
			return body.Decode(&s.variable)
		case s.kind != "init" && s.kind != "plan":
			return nil
		}
		// Digger also takes extra_args beside the step's name.
		var inner, outer struct {
			Arguments []string `yaml:"extra_args"`
		}
		err := errors.Join(body.Decode(&inner), node.Decode(&outer))
		s.arguments = slices.Concat(inner.Arguments, outer.Arguments)
		return err
	}
	return nil
}

var yamlLine = regexp.MustCompile(`(?m)^\s*(?:yaml: )?(line \d+):`)

func readToolFile(loader *tfmodule.Loader, path string) (file toolFile) {
	text, err := loader.ReadText(path)
	if err != nil {
		return toolFile{err: err}
	}
	if err := file.decode(text); err != nil {
		return toolFile{err: fmt.Errorf("%s: %w", path, err)}
	}
	return file
}

func (t *toolFile) decode(text []byte) error {
	switch {
	case len(text) > maxToolFile:
		return fmt.Errorf("larger than the limit of %d MiB", maxToolFile>>20)
	case !utf8.Valid(text) || slices.Contains(text, 0):
		return errors.New("not text in UTF-8; save it as that")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return atLineOf(err, "not valid YAML")
	}
	if err := checkLimits(&document, new(maxValues)); err != nil || document.IsZero() {
		return err
	}
	if err := document.Decode(t); err != nil {
		return atLineOf(err, "a key is repeated, or a value is not of the kind that the tool takes")
	}
	return nil
}

// atLineOf keeps only the line of the library's error, whose text may quote a secret.
func atLineOf(err error, cause string) error {
	if line := yamlLine.FindStringSubmatch(err.Error()); line != nil {
		cause = line[1] + ": " + cause
	}
	return errors.New(cause)
}

func checkLimits(node *yaml.Node, budget *int) error {
	switch *budget--; {
	case *budget < 0:
		return fmt.Errorf("more than the limit of %d values, with its aliases written out", maxValues)
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return fmt.Errorf("line %d: more than the limit of %d keys in one map", node.Line, maxKeys)
	case node.Alias != nil:
		return checkLimits(node.Alias, budget)
	}
	for _, child := range node.Content {
		if err := checkLimits(child, budget); err != nil {
			return err
		}
	}
	return nil
}

// addDeclared adds the projects that the tools' files at or above a root module have for it.
func (f *Finder) addDeclared(ctx context.Context, e *Environments) {
	folders := e.module.folders()
	for up := range len(folders) + 1 {
		dir := path.Join(append([]string{"."}, folders[len(folders)-up:]...)...)
		for _, name := range toolFileNames {
			at := filepath.Join(e.module.above(up), name)
			file := f.toolFiles.Get(checkoutPath{e.module.Options.Root, at}, func() toolFile { return readToolFile(e.loader(ctx), at) })
			if file.err != nil && !errors.Is(file.err, fs.ErrNotExist) {
				e.Unreadable[name] = hint.With(file.err, "until it is fixed, environments are paired by name alone")
			}
			for _, p := range file.projectsOf(dir) {
				e.All = append(e.All, e.declare(ctx, at, p, file.workflowOf(p, strings.HasPrefix(name, "digger"))))
			}
		}
	}
}

func (t *toolFile) projectsOf(dir string) (projects []project) {
	for _, p := range slices.Concat(t.Projects, t.Generated.Blocks, []project{t.Generated.Project}) {
		matches := func(pattern string) bool {
			return pattern != "" && doublestar.MatchUnvalidated(path.Clean(pattern), dir)
		}
		if p.Dir != "" && path.Clean(strings.TrimLeft(p.Dir, "/")) == dir || matches(p.Dir) || matches(p.Include) && !matches(p.Exclude) {
			p.Dir, p.Workspace = dir, cmp.Or(p.Workspace, tfmodule.DefaultWorkspace)
			projects = append(projects, p)
		}
	}
	return projects
}

// workflowOf returns nil for one that is on the Atlantis server.
func (t *toolFile) workflowOf(p project, isDigger bool) *workflow {
	if isDigger {
		return cmp.Or(t.Workflows[cmp.Or(p.Workflow, "default")], &workflow{})
	}
	if w, found := t.Workflows[p.Workflow]; found {
		return cmp.Or(w, &workflow{})
	}
	return nil
}
