package discover

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// addressSettings has, for each backend that takes -backend-config, the settings that lead to a
// state. The last is its key: the one that tells the states of one store apart.
var addressSettings = map[string][]string{
	"azurerm": {"storage_account_name", "container_name", "key"},
	"http":    {"address"},
	"local":   {"path"},
	"remote":  {"organization", "workspaces"},
}

// settingText is empty for a setting that is missing or not known.
func settingText(backend *tfmodule.Backend, name string) string {
	switch value := backend.Settings[name].Value.Reveal(); {
	case name == "workspaces":
		return settingText(backend, "workspaces.name") + settingText(backend, "workspaces.prefix")
	case backend.Settings[name].Computed:
		return ""
	case name == "path" && value != "":
		return filepath.Clean(value)
	default:
		return value
	}
}

// Key returns the setting that tells a backend's state from the others in its store.
// It may hold a secret.
func Key(backend *tfmodule.Backend) string {
	if names := addressSettings[backend.Type]; names != nil {
		return settingText(backend, names[len(names)-1])
	}
	return ""
}

// Identity is the same for backends that lead to the same states. It may hold a secret.
func Identity(backend *tfmodule.Backend) string {
	values := []string{backend.Type, settingText(backend, "workspace_dir"), settingText(backend, "hostname")}
	if backend.OneWorkspace {
		values = append(values, backend.Workspace)
	}
	for _, name := range addressSettings[backend.Type] {
		values = append(values, settingText(backend, name))
	}
	return fmt.Sprintf("%q", values)
}

// IsComplete reports whether a backend has all that leads to a state.
func IsComplete(backend *tfmodule.Backend) bool {
	return !slices.ContainsFunc(addressSettings[backend.Type], func(name string) bool { return settingText(backend, name) == "" })
}

// LacksOnlyKey reports whether a backend names a container, but no blob in it.
func LacksOnlyKey(backend *tfmodule.Backend) bool {
	return backend.Type == "azurerm" && !backend.Terragrunt && Key(backend) == "" && settingText(backend, "storage_account_name") != "" && settingText(backend, "container_name") != ""
}
