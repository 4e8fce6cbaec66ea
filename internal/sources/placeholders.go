package sources

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfmodule"
	"github.com/azdrift/azdrift/state"
)

// fill replaces the placeholders in a text.
func (u *Unit) fill(text, env string) string {
	if !settings.HasPlaceholder(text) {
		return text
	}
	dir := filepath.Clean(u.TFDir)
	if u.checkout == "" {
		dir, _ = filepath.Rel(absolute(filepath.Dir(u.resolver.options.Settings.Path)), absolute(dir))
	}
	root := filepath.Base(absolute(u.TFDir))
	if u.checkout != "" && dir == "." {
		root = u.repositoryName()
	}
	return strings.NewReplacer(settings.Env, env, settings.Dir, filepath.ToSlash(dir), settings.Root, root).Replace(text)
}

func (u *Unit) fillPath(path, env string) string {
	if !settings.HasPlaceholder(path) {
		return path
	}
	return filepath.Clean(u.fill(path, env))
}

// envOf returns the source's env for an environment. With none, it leaves out what needs one.
func (u *Unit) envOf(env string) map[string]string {
	filled := map[string]string{}
	for name, value := range u.Env {
		if env != "" || !settings.HasEnv(value) {
			filled[name] = strings.ReplaceAll(value, settings.Env, env)
		}
	}
	return filled
}

// inEnv reports whether the source's env has a placeholder.
func (u *Unit) inEnv() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(u.Env)), settings.HasEnv)
}

// addEnv adds the environments of a Terragrunt unit whose env has a placeholder. Unless
// they are listed, they are those that were found.
func (u *Unit) addEnv(found *discover.Environments, names []string) error {
	if len(names) > 0 {
		found.All = nil
	} else if len(found.All) == 0 && u.Pattern == "" {
		return errNoEnvironment
	}
	for _, name := range names {
		env := discover.Environment{Name: name, Backend: u.backendArgs(name)}
		for variable, value := range u.envOf(name) {
			env.Env = append(env.Env, tfmodule.VarArg{Assignment: variable + "=" + value})
		}
		found.All = append(found.All, env)
	}
	return nil
}

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

// backendArgs returns backend_config for an environment. With none, it leaves out what needs one.
func (u *Unit) backendArgs(env string) (args []tfmodule.VarArg) {
	for _, item := range u.BackendConfig {
		// What the repository's files fill in does not count as given by the user.
		arg := tfmodule.VarArg{Discovered: settings.HasPlaceholder(item)}
		if len(u.Environments) > 0 {
			arg.Discovered = settings.HasPlaceholder(strings.ReplaceAll(item, settings.Env, ""))
		}
		if settings.IsAssignment(item) {
			arg.Assignment = u.fill(item, env)
		} else {
			arg.File = u.fillPath(item, env)
		}
		if env != "" || !settings.HasEnv(item) {
			args = append(args, arg)
		}
	}
	return args
}

// namesFrom returns the environments that the first file with {env} in its path exists for.
func (u *Unit) namesFrom(ctx context.Context, items []string) (names []string, hasFile bool) {
	at := slices.IndexFunc(items, func(item string) bool { return settings.HasEnv(item) && !settings.IsAssignment(item) })
	if at < 0 {
		return nil, false
	}
	if len(u.Environments) > 0 {
		return u.Environments, true
	}
	return slices.DeleteFunc(discover.Matching(ctx, u.checkout, u.fill(items[at], settings.Env), settings.Env), func(name string) bool {
		path := u.fillPath(items[at], name)
		// A file that is passed anyway is no environment's.
		return path == filepath.Join(u.TFDir, "terraform.tfvars") || slices.ContainsFunc(slices.Concat(u.VarFiles, u.BackendConfig), func(other string) bool {
			return !settings.HasEnv(other) && filepath.Clean(u.fill(other, "")) == path
		})
	}), true
}

var errNoEnvironment = hint.New("nothing gives "+settings.Env+" a value: no file or state fits the path that it is in",
	"check the path, which starts at the settings file or the repository, or list the names in environments")

// addPlaceholders adds the environments that {env} stands for. Among many root modules,
// one that has no such files is paired as though the source did not name them.
func (u *Unit) addPlaceholders(ctx context.Context, found *discover.Environments) error {
	byVarFile, hasVarFile := u.namesFrom(ctx, u.VarFiles)
	names, hasBackendFile := u.namesFrom(ctx, u.BackendConfig)
	if !hasBackendFile {
		names = byVarFile
	}
	if len(u.Environments) > 0 {
		names = u.Environments
	}
	if found.Unit && u.inEnv() && u.FollowsBackend() {
		return u.addEnv(found, names)
	}
	inBackend := slices.ContainsFunc(u.BackendConfig, settings.HasEnv)
	if u.Pattern == "" && len(names) == 0 && (inBackend || hasVarFile) || inBackend && len(names) == 0 && !hasBackendFile && !hasVarFile {
		return errNoEnvironment
	}
	if u.Pattern != "" && len(byVarFile) == 0 {
		u.VarFiles = slices.DeleteFunc(slices.Clone(u.VarFiles), settings.HasEnv)
	}
	if len(names) == 0 {
		u.BackendConfig, names, inBackend = slices.DeleteFunc(slices.Clone(u.BackendConfig), settings.HasEnv), byVarFile, false
	}
	if inBackend {
		found.All = nil
	}
	for _, name := range names {
		env := discover.Environment{Name: name}
		if inBackend {
			env.Backend = u.backendArgs(name)
		} else if len(u.Environments) > 0 || name == tfmodule.DefaultWorkspace {
			env.Workspace = name
		}
		found.All = append(found.All, env)
	}
	return nil
}

// eachEnvironment lists the states of a source that names them by a placeholder.
func (r *Resolver) eachEnvironment(ctx context.Context, root Unit) (units []Unit) {
	names, err := r.namesInState(ctx, &root)
	if names == nil && err == nil {
		names, _ = root.namesFrom(ctx, root.VarFiles)
	}
	if len(names) == 0 {
		root.Err = cmp.Or(err, errNoEnvironment)
		return []Unit{root}
	}
	for _, name := range names {
		u := root
		u.Name, u.Parent, u.Environment.Name = root.Name+"/env:"+name, cmp.Or(root.Parent, root.Name), name
		if u.Workspace = u.fill(u.Workspace, name); u.mayBeWanted() {
			units = append(units, r.listed(ctx, u)...)
		}
	}
	return orNoSuchState(root, units)
}

// namesInState returns nil if the state's backend cannot list them.
func (r *Resolver) namesInState(ctx context.Context, root *Unit) (names []string, err error) {
	if len(root.Environments) > 0 {
		return root.Environments, nil
	}
	template := root.stateAddress(settings.Env)
	blob, err := locator.ParseBlob(template)
	inBlobName := err == nil && settings.HasEnv(blob.Path)
	if !settings.HasEnv(template) || locator.IsURL(template) && !strings.HasPrefix(template, "hcp://") && !inBlobName {
		return nil, nil
	}
	location := state.Location{Address: root.stateAddress("*"), Timeout: time.Duration(root.StateTimeout)}
	entries, err := state.List(ctx, location, r.stateOptions(r.options.Environ))
	if err != nil {
		return nil, err
	}
	plain := filepath.ToSlash(locator.Redact(template))
	fixed, _, _ := strings.Cut(strings.ReplaceAll(plain, settings.Env, "*"), "*")
	pattern := discover.NamePattern(plain[strings.LastIndex(fixed, "/")+1:], settings.Env)
	for _, entry := range entries {
		if match := pattern.FindStringSubmatch(entry.Name); match != nil && entry.Skip == "" && !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return names, nil
}

func (u *Unit) stateAddress(env string) string {
	if locator.IsURL(u.State) {
		return u.fill(u.State, env)
	}
	return u.fillPath(u.State, env)
}
