package tfconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/compare"
)

const (
	defaultWorkspace = "default"
	stateFileName    = "terraform.tfstate"
)

// RemoteBackendError says that a directory keeps its state somewhere else.
type RemoteBackendError struct {
	// Backend is the backend's type, or "cloud".
	Backend  string
	Position compare.Position
	dir      string
}

func (e *RemoteBackendError) Error() string {
	return fmt.Sprintf("%s: the state is kept in the %s backend, not in a local file", e.Position, e.Backend)
}

// Hint says how to scan the directory all the same.
func (e *RemoteBackendError) Hint() string {
	if e.dir == "." {
		return "terraform state pull | azdrift scan . --state -"
	}
	dir := shellescape.Quote(e.dir)
	return fmt.Sprintf("terraform -chdir=%s state pull | azdrift scan %s --state -", dir, dir)
}

// LocalState returns the path of the state file of the directory's workspace,
// whether or not it exists. Any backend but the local one gives a
// [RemoteBackendError].
func LocalState(options Options) (string, error) {
	root, err := (&meter{ctx: context.Background()}).readModule(options.dir())
	if err != nil {
		return "", err
	}
	settings := map[string]string{}
	if backend := root.backend; backend != nil {
		if backend.Type == "cloud" || backend.Labels[0] != "local" {
			name := backend.Type
			if name != "cloud" {
				name = backend.Labels[0]
			}
			return "", &RemoteBackendError{Backend: name, Position: position(backend.TypeRange), dir: options.dir()}
		}
		for _, attribute := range sortedAttributes(backend.Body) {
			text, ok := literalText(attribute.Expr)
			if !ok && (attribute.Name == "path" || attribute.Name == "workspace_dir") {
				return "", errorAt(attribute.NameRange, "the backend's %s is not a plain string", attribute.Name)
			}
			settings[attribute.Name] = text
		}
	}
	workspace, err := selectedWorkspace(options)
	if err != nil {
		return "", err
	}
	if workspace == "" || workspace == defaultWorkspace {
		return options.resolve(cmp.Or(settings["path"], stateFileName)), nil
	}
	return options.resolve(filepath.Join(cmp.Or(settings["workspace_dir"], stateFileName+".d"), workspace, stateFileName)), nil
}

// selectedWorkspace returns "" if nothing selects one.
func selectedWorkspace(options Options) (string, error) {
	name := cmp.Or(options.Workspace, options.getenv("TF_WORKSPACE"))
	if name == "" {
		text, err := options.disk().readText(filepath.Join(options.dataDir(), "environment"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		name = strings.TrimSpace(string(text))
	}
	if name != url.PathEscape(name) || name == "." || name == ".." {
		return "", fmt.Errorf("%s: the workspace name is not valid: it may hold only what is safe in a URL path segment", options.dir())
	}
	return name, nil
}

// workspaceValue is the value of terraform.workspace.
func workspaceValue(options Options, root *module) (value, error) {
	name, err := selectedWorkspace(options)
	if err != nil {
		return value{}, err
	}
	// HCP Terraform has no default workspace.
	if name == "" && root.backend != nil && root.backend.Type == "cloud" {
		if workspaces := firstBlock(root.backend.Body, "workspaces"); workspaces != nil {
			name = literalAttribute(workspaces.Body, "name")
		}
		if name == "" {
			return unknown("terraform.workspace is not known: no workspace is selected"), nil
		}
	}
	return known(cty.StringVal(cmp.Or(name, defaultWorkspace))), nil
}
