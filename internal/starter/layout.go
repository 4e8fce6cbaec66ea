package starter

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/terragrunt"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// layout is where a root module keeps the files of its environments, by placeholders.
type layout struct{ varFiles, backendConfig []string }

func (l *layout) equal(other *layout) bool {
	return other != nil && slices.Equal(l.varFiles, other.varFiles) && slices.Equal(l.backendConfig, other.backendConfig)
}

// module is what can be told of a root module's states without listing a remote one.
type module struct {
	discover.Root
	// workspaces are those of its own backend, and err says why there is none.
	workspaces []string
	err        error
	// selected is the workspace that TF_WORKSPACE or the directory selects, if any.
	selected string
	// varies means that it has environments, of which states have a backend of their own.
	varies bool
	states int
	// layout is nil unless placeholders can say all that was found.
	layout *layout
}

func survey(ctx context.Context, finder *discover.Finder, root discover.Root, place discover.Module) module {
	m := module{Root: root}
	backend, err := terragrunt.ReadBackend(ctx, place.Options, nil)
	if m.err = cmp.Or(root.Err, err); m.err != nil {
		return m
	}
	m.selected = backend.Workspace
	m.workspaces, m.err = knownWorkspaces(backend, place.Options)
	found := finder.Environments(ctx, place)
	var environments []discover.Environment
	for _, env := range found.All {
		completed, err := backend.With(tfmodule.NewLoader(ctx, place.Options), env.Backend)
		if len(env.Backend) > 0 && err == nil && (discover.IsComplete(completed) || discover.LacksOnlyKey(completed)) {
			m.states++
			environments = append(environments, found.Of(ctx, discover.State{Among: []discover.Environment{env}, Workspace: env.Workspace}))
		}
	}
	for _, workspace := range m.workspaces {
		env := found.Of(ctx, discover.State{Own: true, Workspace: workspace, Workspaces: m.workspaces})
		if len(env.Vars) > 0 || m.states > 0 || cmp.Or(workspace, tfmodule.DefaultWorkspace) != tfmodule.DefaultWorkspace {
			m.varies, environments = m.varies || len(env.Vars) > 0, append(environments, env)
		}
	}
	if m.states == 0 && discover.LacksOnlyKey(backend) {
		m.states++
	}
	// A remote backend's workspaces are not listed, so var files are the only sign of them.
	if m.varies = m.varies || m.states > 0 || m.err == nil && backend.Type != "local" && len(found.Names()) > 0; m.states > 0 {
		m.err = nil
	}
	if len(environments) >= len(found.Names()) {
		m.layout = layoutOf(ctx, root.Dir, environments)
	}
	return m
}

// knownWorkspaces returns every local workspace that has a state, or the
// selected one of another backend.
func knownWorkspaces(backend *tfmodule.Backend, options tfmodule.Options) ([]string, error) {
	places, err := discover.Locate(backend, discover.Setting{Dir: options.Dir, Environ: options.Environ, EveryWorkspace: backend.Type == "local"})
	if err != nil {
		return nil, err
	}
	if backend.Type != "local" {
		return []string{backend.Workspace}, nil
	}
	workspaces := make([]string, len(places))
	for i, place := range places {
		workspaces[i] = place.Workspace
	}
	return workspaces, nil
}

func layoutOf(ctx context.Context, dir string, environments []discover.Environment) (common *layout) {
	var names []string
	for _, env := range environments {
		if env.Name == "" || env.DeclaredIn != "" || env.StateGuessed {
			return nil
		}
		templates := func(args []tfmodule.VarArg) (paths []string) {
			for _, arg := range args {
				relative, _ := filepath.Rel(dir, arg.File) // It was found from there.
				paths = append(paths, settings.Dir+"/"+strings.ReplaceAll(filepath.ToSlash(relative), env.Name, settings.Env))
			}
			return paths
		}
		own := &layout{templates(env.Vars), templates(env.Backend)}
		if common, names = cmp.Or(common, own), append(names, env.Name); !own.equal(common) {
			return nil
		}
	}
	if common == nil {
		return nil
	}
	// The placeholder must find these again, and no others.
	paths := slices.Concat(common.backendConfig, common.varFiles)
	at := slices.IndexFunc(paths, settings.HasEnv)
	if at < 0 {
		return nil
	}
	found := discover.Matching(ctx, "", path.Join(filepath.ToSlash(dir), strings.TrimPrefix(paths[at], settings.Dir)), settings.Env)
	if slices.Sort(names); !slices.Equal(slices.Sorted(slices.Values(found)), names) {
		return nil
	}
	return common
}

// commonLayout returns the one that all root modules with environments have, or an empty one.
func commonLayout(modules []module) *layout {
	var common *layout
	hasPlain := false
	for _, m := range modules {
		if !m.varies {
			hasPlain = hasPlain || m.Matters
		} else if common = cmp.Or(common, m.layout); m.layout == nil || !m.layout.equal(common) {
			return &layout{}
		}
	}
	// A path without {env} would be passed to every root module.
	if common == nil || hasPlain && slices.ContainsFunc(slices.Concat(common.varFiles, common.backendConfig), func(path string) bool { return !settings.HasEnv(path) }) {
		return &layout{}
	}
	return common
}
