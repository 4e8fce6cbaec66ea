package sources

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/settings"
)

// Flags are the command line's say on what to look at, in place of the file's
// sources or on top of them.
type Flags struct {
	// Dir is the command's argument.
	Dir             string
	States          []string
	TFDir           string
	Vars            []settings.Var
	Workspace       string
	ProviderVersion string
	// Only is the name of one source, or of the states in one.
	Only          string
	BackendConfig []string
	// Env holds NAME=VALUE pairs.
	Env           []string
	TrustHosts    []string
	Recursive     bool
	FetchModules  bool
	TrustDefaults bool
}

// NamesSources reports whether the flags name a directory or a state.
func (f Flags) NamesSources() bool { return f.Dir != "" || len(f.States) > 0 || f.TFDir != "" }

// SelectsNothing reports whether neither the flags nor the file have a source.
func (f Flags) SelectsNothing(file *settings.Settings) bool {
	return !f.NamesSources() && !f.Recursive && len(file.Sources) == 0
}

// OrHere returns flags that select the current directory as a last resort.
func (f Flags) OrHere(file *settings.Settings) Flags {
	if f.SelectsNothing(file) {
		f.Dir = "."
		// A source that was given as DIR is named after it.
		if info, err := os.Stat(f.Only); err == nil && info.IsDir() {
			f.Dir = f.Only
		}
	}
	return f
}

// Apply returns a copy of the settings, with the sources that the flags select.
func (f Flags) Apply(file *settings.Settings) (*settings.Settings, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if f.SelectsNothing(file) {
		return nil, hint.New(
			"nothing to look at: give a Terraform directory, --state, or a settings file with a [[source]]",
			"try azdrift scan . in a Terraform directory, or azdrift demo",
		)
	}
	all := f.candidates(file.Sources)
	selected, err := narrow(all, f.Only)
	if err != nil {
		return nil, err
	}
	if f.TFDir != "" && len(f.States) == 0 && len(selected) > 1 {
		return nil, hint.New("--tf-dir fits one source, and the file has several", "choose one with --source")
	}
	for i := range selected {
		if err := f.override(&selected[i]); err != nil {
			return nil, err
		}
	}
	s := *file
	// Another source's root modules may hold the configuration of the states that are selected.
	for _, source := range all {
		if isRootGlob(&source) && !slices.ContainsFunc(selected, func(other settings.Source) bool { return other.Name == source.Name }) && f.override(&source) == nil {
			s.Unselected = append(s.Unselected, source)
		}
	}
	if !AnyConfigured(slices.Concat(selected, s.Unselected)) && (len(f.Vars) > 0 || f.Workspace != "" || f.TrustDefaults) {
		return nil, errors.New("--trust-defaults, --var, --var-file and --workspace need a configuration: give its directory")
	}
	s.Sources = selected
	return &s, nil
}

// AnyConfigured reports whether any source has a configuration.
func AnyConfigured(sources []settings.Source) bool {
	return slices.ContainsFunc(sources, func(source settings.Source) bool { return source.TFDir != "" })
}

func (f Flags) check() error {
	if f.Dir != "" && f.TFDir != "" {
		return errors.New("give the directory as an argument or as --tf-dir, not both")
	}
	if err := settings.CheckProviderVersion(f.ProviderVersion); err != nil {
		return fmt.Errorf("--provider-version: %w", err)
	}
	if err := cmp.Or(settings.CheckPaths("DIR", f.Dir), settings.CheckPaths("--tf-dir", f.TFDir)); err != nil {
		return hint.With(err, "a state's URL goes after --state, and a repository's in the settings file")
	}
	for _, v := range f.Vars {
		if err := settings.CheckPaths("--var-file", v.File); err != nil {
			return err
		}
	}
	if info, err := os.Stat(f.Dir); err == nil && !info.IsDir() {
		return hint.With(fmt.Errorf("%s: not a directory", f.Dir), "a state file goes after --state")
	}
	if f.Recursive && slices.ContainsFunc(f.States, func(state string) bool { return !settings.MayBeMany(state) }) {
		return errors.New("--recursive pairs each root module with its state, so give a container or a glob, or leave --state out")
	}
	if slices.ContainsFunc(f.Env, func(pair string) bool { return strings.Index(pair, "=") < 1 }) {
		return errors.New("--env takes NAME=VALUE")
	}
	if err := settings.CheckHosts(f.TrustHosts...); err != nil {
		return fmt.Errorf("--trust-host %w", err)
	}
	return nil
}

// candidates returns the flags' own sources, or else a copy of the file's.
func (f Flags) candidates(inFile []settings.Source) []settings.Source {
	dir := cmp.Or(f.Dir, f.TFDir)
	name := filepath.ToSlash(filepath.Clean(dir))
	switch {
	case f.Recursive:
		roots := settings.Source{Name: name, TFDir: cmp.Or(dir, "."), Pattern: "**", Recursive: true}
		states := f.stateSources("")
		for i := range states {
			states[i].Pairing, roots.Pairing = name, name
		}
		return append(states, roots)
	case len(f.States) == 0 && (f.Dir != "" || len(inFile) == 0):
		return []settings.Source{{Name: name, TFDir: dir}}
	case len(f.States) == 0:
		return slices.Clone(inFile)
	}
	return f.stateSources(dir)
}

func (f Flags) stateSources(dir string) (sources []settings.Source) {
	for _, state := range f.States {
		name := settings.NameOfState(state)
		if state == "-" {
			name = "stdin"
		}
		if !slices.ContainsFunc(sources, func(s settings.Source) bool { return s.State == state }) {
			sources = append(sources, settings.Source{Name: name, State: state, TFDir: dir})
		}
	}
	return sources
}

// narrow keeps the source with a name, or else the nearest one that the name lies under.
func narrow(sources []settings.Source, name string) ([]settings.Source, error) {
	if name == "" {
		return sources, nil
	}
	var names []string
	var nearest []settings.Source
	for _, source := range sources {
		switch {
		case !isUnder(name, source.Name) && (!source.Recursive || source.Name != "."):
		case nearest == nil || len(source.Name) > len(nearest[0].Name) || source.Name == name && nearest[0].Name != name:
			nearest = []settings.Source{source}
		case source.Name == nearest[0].Name: // The states and the root modules of a pairing.
			nearest = append(nearest, source)
		}
		names = append(names, source.Name)
	}
	if nearest == nil {
		return nil, hint.With(fmt.Errorf("no source is named %q", name), "the sources are "+strings.Join(slices.Compact(names), ", "))
	}
	return nearest, nil
}

func (f Flags) override(source *settings.Source) error {
	switch {
	case source.Pairing != "" && source.TFDir == "":
		source.ProviderVersion = cmp.Or(f.ProviderVersion, source.ProviderVersion)
		return nil // The rest is for the source of root modules.
	case f.TFDir != "" && source.Repo != "":
		return hint.New("--tf-dir does not fit a source with a repo", "give the clone's directory as the argument, with --state if it has no backend")
	case len(f.BackendConfig) > 0 && !source.FollowsBackend():
		return fmt.Errorf("--backend-config is for finding the state, and %s names its own", source.Name)
	}
	source.Vars, source.TFDir = f.Vars, cmp.Or(f.TFDir, source.TFDir)
	source.Workspace = cmp.Or(f.Workspace, source.Workspace)
	source.ProviderVersion = cmp.Or(f.ProviderVersion, source.ProviderVersion)
	source.BackendConfig = slices.Concat(source.BackendConfig, f.BackendConfig)
	source.TrustHosts = slices.Concat(source.TrustHosts, f.TrustHosts)
	env := map[string]string{}
	maps.Copy(env, source.Env)
	for _, pair := range f.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name], source.Env = value, env
	}
	source.FetchModules = source.FetchModules || f.FetchModules
	source.TrustDefaults = source.TrustDefaults || f.TrustDefaults
	return nil
}
