package tfmodule

import (
	"encoding/json"
	"path"
	"path/filepath"
	"strings"
)

// LocalSource returns the directory of a source that is a relative path.
func LocalSource(address string) (dir string, isLocal bool) {
	dir = strings.ReplaceAll(address, `\`, "/")
	return dir, strings.HasPrefix(dir, "./") || strings.HasPrefix(dir, "../")
}

// installedModule is a record that terraform init left in modules.json.
type installedModule struct{ Key, Source, Version, Dir string }

// FindInstalled returns the directory and version of what terraform init installed
// for a call, whose key is "outer.inner". If there is none, problem says why.
func (l *Loader) FindInstalled(key, source string) (dir, version, problem string) {
	if l.installed == nil {
		l.installed = l.readManifest()
	}
	installed, found := l.installed[key]
	switch {
	case !found:
		return "", "", "is not installed"
	case canonicalSource(installed.Source) != canonicalSource(source):
		return "", "", "was installed from another source"
	}
	return filepath.ToSlash(installed.Dir), installed.Version, ""
}

// readManifest takes a damaged manifest for none: terraform init repairs both.
func (l *Loader) readManifest() map[string]installedModule {
	installed := map[string]installedModule{}
	var manifest struct{ Modules []installedModule }
	if text, err := l.ReadText(filepath.Join(l.Options.DataDir(), "modules", "modules.json")); err == nil && json.Unmarshal(text, &manifest) == nil {
		for _, record := range manifest.Modules {
			if record.Dir != "" {
				installed[record.Key] = record
			}
		}
	}
	return installed
}

// canonicalSource undoes what terraform init adds to the shorthands of a source.
func canonicalSource(source string) string {
	source, query, _ := strings.Cut(source, "?")
	for _, prefix := range []string{"git::", "https://", "ssh://", "file://", "git@", "registry.terraform.io/", "registry.opentofu.org/"} {
		source = strings.TrimPrefix(source, prefix)
	}
	repository, subdirectory, _ := strings.Cut(source, "//")
	repository = strings.TrimSuffix(strings.Replace(repository, ":", "/", 1), ".git")
	return path.Join(repository, subdirectory) + "?" + strings.ReplaceAll(query, "%2F", "/")
}

// PackageOf returns what the sources of all modules in one repository have in common.
func PackageOf(source string) string {
	source, _, _ = strings.Cut(source, "?")
	if scheme, rest, found := strings.Cut(source, "://"); found {
		rest, _, _ = strings.Cut(rest, "//")
		return canonicalSource(scheme + "://" + rest)
	}
	source, _, _ = strings.Cut(source, "//")
	return canonicalSource(source)
}
