// Package starter writes a first settings file, from the root modules in a directory.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/plaintext"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

const head = `# Written by azdrift init. Relative paths start at this file.
schedule = "*/15 * * * *"

[locks]
mode = "off" # dry-run, enforce
`

// maxTables is how many states get a [[source]] each. More share one.
const maxTables = 10

// Result says what went into the file.
type Result struct {
	// Sources counts the states, as far as they are known without listing any.
	Sources int
	// Unpaired are the root modules whose state was not found. Each is written as a comment,
	// unless OneTable says that one source stands for all root modules.
	Unpaired []report.Error
	OneTable bool
}

// draft is the settings file being written.
type draft struct {
	strings.Builder
	Result
	// dir is where the file goes.
	dir string
}

// Write creates the file at path, for the root modules below dir.
// The result holds even with an error.
func Write(ctx context.Context, path, dir string, environ []string) (Result, error) {
	exists := hint.New(path+": it exists, and init overwrites nothing", "name another file with -c")
	if _, err := os.Lstat(path); err == nil {
		return Result{}, exists
	}
	memo := &tfmodule.Memo{}
	roots, err := discover.Roots(ctx, discover.Search{Base: dir, Pattern: "**", Memo: memo})
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", dir, err)
	}
	d := &draft{dir: filepath.Dir(path)}
	var modules []module
	finder, names := &discover.Finder{}, discover.NamesOf(roots)
	for _, root := range roots {
		if root.CalledBy != "" || root.Unit && !root.Matters {
			continue
		}
		place := discover.Module{Options: tfmodule.Options{Dir: root.Dir, Environ: environ, Memo: memo}, Name: root.Name, Roots: names}
		place.Top, place.Path = sources.PathInRepository(root.Dir, dir, path)
		m := survey(ctx, finder, root, place)
		if m.err != nil && m.Matters {
			d.Unpaired = append(d.Unpaired, report.ErrorOf(root.Name, m.err))
		}
		d.Sources += len(m.workspaces) + m.states
		modules, d.OneTable = append(modules, m), d.OneTable || m.varies || d.Sources > maxTables
	}
	if d.OneTable {
		d.addAll(dir, modules)
	}
	for i := 0; i < len(modules) && !d.OneTable; i++ {
		d.add(modules[i])
	}
	if d.Sources == 0 {
		return d.Result, hint.New(dir+": no root module's state was found, so nothing was written", "run terraform init in a root module, and try again")
	}
	if err = createFile(path, head+d.String()); errors.Is(err, fs.ErrExist) {
		err = exists
	}
	return d.Result, err
}

func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // Half a file would stop the next try.
	}
	return err
}

// sourceTable is the part of a [[source]] that init writes.
type sourceTable struct {
	Name          string   `toml:"name"`
	TFDir         string   `toml:"tf_dir"`
	Workspace     string   `toml:"workspace,omitempty"`
	Recursive     bool     `toml:"recursive,omitempty"`
	BackendConfig []string `toml:"backend_config,omitempty"`
	VarFiles      []string `toml:"var_files,omitempty"`
}

// addAll writes one source for all root modules. Its name leaves each of them its path for a name.
func (d *draft) addAll(dir string, modules []module) {
	l := commonLayout(modules)
	d.WriteString("\n" + sourceTable{Name: ".", TFDir: d.relative(dir), Recursive: true, BackendConfig: l.backendConfig, VarFiles: l.varFiles}.text())
	if len(l.varFiles) > 0 {
		d.comment("These files count as what the pipeline passes, so check that it does.")
	}
	if slices.ContainsFunc(modules, func(m module) bool { return m.Remote }) {
		d.comment(fetchModules)
	}
}

const fetchModules = "fetch_modules = true # for remote modules that terraform init has not installed here"

func (d *draft) add(m module) {
	source := sourceTable{Name: m.Name, TFDir: d.relative(m.Dir)}
	if absolute, _ := filepath.Abs(m.Dir); m.Name == "." {
		source.Name = filepath.Base(absolute) + " (top)"
	}
	if m.err != nil && m.Matters {
		d.WriteString("\n")
		d.comment("Not watched yet: "+m.err.Error(), hint.Of(m.err))
		d.comment(strings.Split(source.text(), "\n")...)
	}
	for _, workspace := range m.workspaces {
		one := source
		// A workspace that is named here shows in every printed command.
		if workspace != tfmodule.DefaultWorkspace || len(m.workspaces) > 1 || m.selected != "" {
			one.Workspace = workspace
		}
		if workspace != tfmodule.DefaultWorkspace && len(m.workspaces) > 1 {
			one.Name += "/env:" + workspace
		}
		d.WriteString("\n" + one.text())
		d.suggest(m.Root)
	}
}

// suggest adds, as comments, what only the user can decide.
func (d *draft) suggest(root discover.Root) {
	entries, _ := os.ReadDir(root.Dir) // It was read a moment ago.
	var files []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		if strings.HasSuffix(name, ".tfvars") && name != "terraform.tfvars" && !strings.HasSuffix(name, ".auto.tfvars") {
			files = append(files, d.relative(filepath.Join(root.Dir, entry.Name())))
		}
	}
	if len(files) > 0 {
		line, _ := toml.Marshal(map[string][]string{"var_files": files}) // Text always encodes.
		d.comment(strings.TrimSpace(string(line)) + " # keep those that the pipeline passes")
	}
	if root.Remote {
		d.comment(fetchModules)
	}
}

func (d *draft) comment(lines ...string) {
	for _, line := range slices.DeleteFunc(lines, func(line string) bool { return line == "" }) {
		d.WriteString("# " + plaintext.Line(line) + "\n")
	}
}

func (d *draft) relative(path string) string {
	from, _ := filepath.Abs(d.dir)
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(from, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (s sourceTable) text() string {
	keys, _ := toml.Marshal(s) // Text always encodes.
	return "[[source]]\n" + string(keys)
}
