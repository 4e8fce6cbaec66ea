package fix

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// otherWorkspaces returns the local workspaces that have a state beside a checked
// source's, and that no source stands for. Their variable files are not known.
func otherWorkspaces(ctx context.Context, sources []Source) []Source {
	type workspace struct{ dir, name string }
	covered := map[workspace]bool{}
	for _, s := range sources {
		if backend, err := terragrunt.ReadBackend(ctx, s.Options, nil); err == nil {
			covered[workspace{tfmodule.RealPath(s.Options.Dir), cmp.Or(backend.Workspace, tfmodule.DefaultWorkspace)}] = true
		}
	}
	var others []Source
	for _, s := range sources {
		if s.Input == nil || s.Options.Root != "" {
			continue
		}
		dir := tfmodule.RealPath(s.Options.Dir)
		for _, name := range localWorkspaces(dir) {
			if !covered[workspace{dir, name}] {
				covered[workspace{dir, name}] = true
				other := Source{Name: "workspace " + name, Options: s.Options}
				other.Options.Workspace, other.Options.Vars = name, nil
				others = append(others, other)
			}
		}
	}
	return others
}

// localWorkspaces lists those with a state, in a directory that uses workspaces.
func localWorkspaces(dir string) []string {
	entries, err := os.ReadDir(filepath.Join(dir, "terraform.tfstate.d"))
	if err != nil {
		return nil
	}
	folders := map[string]string{tfmodule.DefaultWorkspace: dir}
	for _, entry := range entries {
		folders[entry.Name()] = filepath.Join(dir, "terraform.tfstate.d", entry.Name())
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(folders)), func(name string) bool {
		info, err := os.Stat(filepath.Join(folders[name], tfmodule.StateFileName))
		return err != nil || info.Size() == 0
	})
}

func (p *fixer) hasOtherEnvironments(dir string) bool {
	entries, _ := os.ReadDir(dir) // It was read a moment ago.
	for _, entry := range entries {
		if entry.Name() == "terraform.tfstate.d" || tfmodule.IsVarFile(entry.Name()) && p.files.byPath[tfmodule.RealPath(filepath.Join(dir, entry.Name()))] == nil {
			return true
		}
	}
	return false
}
