package tfconfig

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
)

// node is a module call in the static tree, before count and for_each.
type node struct {
	parent   *node
	call     *definition
	children map[string]*node // by "module.NAME"
	// key names the call in the manifest of terraform init: "outer.inner".
	key string
	// path is the value of path.module.
	path string
	// module is nil if its files are not at hand, and missing then says why.
	module  *module
	missing string
	// watched says whether the subtree has a resource with a schema.
	watched bool
	// origin is the fetched package that holds the module, if one does, and
	// mountedAt is that package's path.
	origin    *Package
	mountedAt string
}

// loadCalls loads the modules below n. A source may use variables and locals;
// sample is an instance of n for those, which nothing else shares.
func (e *evaluator) loadCalls(n *node, sample *moduleInstance) error {
	if e.nodes = append(e.nodes, n); len(e.nodes)-1 > maxModuleCalls { // The root is no call.
		return errorAt(n.call.at, "more than %d module calls", maxModuleCalls)
	}
	for _, resource := range n.module.resources {
		n.watched = n.watched || resource.schema() != nil
	}
	n.children = make(map[string]*node, len(n.module.calls))
	for _, call := range n.module.calls {
		child := &node{parent: n, call: call, key: strings.TrimPrefix(n.key+"."+call.label, ".")}
		if err := e.find(child, sample); err != nil {
			return err
		}
		n.children[call.name] = child
		if child.module == nil {
			continue
		}
		for ancestor := n; ancestor != nil; ancestor = ancestor.parent {
			if ancestor.module == child.module {
				return errorAt(call.at, "%s calls itself, directly or through other modules", call.name)
			}
		}
		if err := e.loadCalls(child, &moduleInstance{node: child, caller: &scope{module: sample}}); err != nil {
			return err
		}
		n.watched = n.watched || child.watched
	}
	return e.err
}

// find fills in the module of a call, or why it is missing.
func (e *evaluator) find(n *node, caller *moduleInstance) error {
	if n.call.body.Attributes["source"] == nil {
		return errorAt(n.call.at, "%s has no source", n.call.name)
	}
	if n.path, n.missing = e.locate(n, &scope{module: caller}); n.missing != "" {
		n.missing = n.call.name + " " + n.missing
		return nil
	}
	var err error
	n.module, err = e.loadModule(e.options.resolve(n.path))
	if errors.Is(err, errNoConfiguration) || errors.Is(err, fs.ErrNotExist) {
		n.missing = n.call.name + " has no configuration files in its directory"
		return nil
	}
	if errors.Is(err, errOutside) {
		n.missing = n.call.name + " " + errOutside.Error()
		return nil
	}
	return err
}

func (e *evaluator) locate(n *node, caller *scope) (dir, problem string) {
	source := e.eval(n.call.body.Attributes["source"].Expr, caller)
	if !source.isString() {
		return "", "has a source that is not known"
	}
	address := source.exact.AsString()
	if local, isLocal := localSource(address); isLocal {
		n.origin, n.mountedAt = n.parent.origin, n.parent.mountedAt
		return n.inPackage(path.Join(n.parent.path, local))
	}
	// What was installed below a module that is now fetched is of another version.
	if n.parent.origin == nil {
		if dir, problem = e.findInstalled(n, address, caller); problem == "" || e.options.Fetch == nil {
			return dir, problem
		}
	}
	return e.fetch(n, caller)
}

func localSource(address string) (dir string, isLocal bool) {
	dir = strings.ReplaceAll(address, `\`, "/")
	return dir, strings.HasPrefix(dir, "./") || strings.HasPrefix(dir, "../")
}

func (e *evaluator) findInstalled(n *node, address string, caller *scope) (dir, problem string) {
	installed, found := e.installed[n.key]
	if !found {
		return "", "is not installed"
	}
	if canonicalSource(installed.Source) != canonicalSource(address) {
		return "", "was installed from another source"
	}
	if wanted := n.call.body.Attributes["version"]; wanted != nil && !installed.satisfies(e.eval(wanted.Expr, caller)) {
		return "", "is installed in a version that the call does not allow"
	}
	return filepath.ToSlash(installed.Dir), ""
}

// installedModule is a record that terraform init left in modules.json.
type installedModule struct{ Key, Source, Version, Dir string }

func (m installedModule) satisfies(constraint value) bool {
	if !constraint.isString() {
		return constraint.isNull()
	}
	allowed, err := version.NewConstraint(constraint.exact.AsString())
	if err != nil {
		return false
	}
	installed, err := version.NewVersion(m.Version)
	return err == nil && allowed.Check(installed)
}

// readManifest takes a damaged manifest for none: terraform init mends both.
func readManifest(options Options) map[string]installedModule {
	var manifest struct{ Modules []installedModule }
	text, err := options.disk().readText(filepath.Join(options.dataDir(), "modules", "modules.json"))
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return nil
	}
	installed := map[string]installedModule{}
	for _, record := range manifest.Modules {
		if record.Dir != "" {
			installed[record.Key] = record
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
