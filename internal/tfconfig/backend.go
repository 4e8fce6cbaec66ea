package tfconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

const (
	defaultWorkspace = "default"
	stateFileName    = "terraform.tfstate"
)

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
