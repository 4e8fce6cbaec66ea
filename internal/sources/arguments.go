package sources

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Arguments are what Terraform needs to be given for a unit, without any secret.
// The files are relative to the root module.
type Arguments struct {
	BackendConfig, VarFiles []string
	// Vars has NAME, or NAME=VALUE where the value is the environment's name.
	Vars []string
}

// Arguments returns what printed commands pass for the unit.
func (u *Unit) Arguments(ctx context.Context) (a Arguments) {
	// Terraform refuses a -var that the root module does not declare.
	declared := sync.OnceValues(func() ([]string, bool) { m := u.module(); return m.Variables(ctx) })
	declares := func(name string) bool {
		variables, known := declared()
		return !known || slices.Contains(variables, name)
	}
	relative := func(file string) string {
		if path, err := filepath.Rel(absolute(u.TFDir), absolute(file)); err == nil {
			return path
		}
		return file
	}
	for _, arg := range u.backend {
		if arg.File != "" {
			a.BackendConfig = append(a.BackendConfig, relative(arg.File))
		} else {
			a.BackendConfig = append(a.BackendConfig, u.printable(arg))
		}
	}
	for _, arg := range u.ConfigOptions().Vars {
		switch name, value, _ := strings.Cut(arg.Assignment, "="); {
		case arg.File != "":
			a.VarFiles = append(a.VarFiles, relative(arg.File))
		case arg.Optional && !declares(name):
		case value != "" && value == u.Environment.Name:
			a.Vars = append(a.Vars, arg.Assignment)
		default:
			a.Vars = append(a.Vars, name)
		}
	}
	return a
}

// plainSettings are those of a backend that hold no secret, and do not show in a state's address.
var plainSettings = []string{
	"resource_group_name", "subscription_id", "tenant_id", "client_id", "use_azuread_auth", "use_oidc", "use_msi", "environment", "workspace_dir",
}

// printable hides the value of a backend's setting, unless a report has it anyway.
func (u *Unit) printable(arg tfmodule.VarArg) string {
	name, value, _ := strings.Cut(arg.Assignment, "=")
	isPlace, isPlain := slices.Contains(tfmodule.PlaceSettings, name), slices.Contains(plainSettings, name)
	isShown := isPlace && strings.Contains(u.Entry.Where, path.Base(filepath.ToSlash(value)))
	switch {
	case (isShown || isPlain) && !arg.Unknown && locator.Redact(value) == value:
		return arg.Assignment
	case isPlace || isPlain || slices.Contains(tfmodule.CredentialSettings, name) || strings.HasPrefix(name, "client_"):
		return name + "=VALUE"
	}
	return "KEY=VALUE" // A key on its own reads as a name.
}

// Program is the one that a person runs in the root module.
func (u *Unit) Program() string {
	if u.isTerragrunt {
		return "terragrunt"
	}
	return "terraform"
}

// Terragrunt says how printed commands run Terragrunt, or returns nil if they run Terraform.
func (u *Unit) Terragrunt() *compare.TerragruntUnit {
	if !u.isTerragrunt {
		return nil
	}
	options := u.ConfigOptions()
	unit := &compare.TerragruntUnit{Dir: options.RootDir()}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(options.DeclaredEnv, maps.Keys(options.Env))))) {
		switch value := options.Env[name]; {
		case !tfmodule.IsIdentifier(name) || strings.Contains(name, "-"): // No shell could pass it.
		case value != "" && (value == u.Environment.Name || strings.Contains(u.Entry.Where, value)):
			unit.Env = append(unit.Env, name+"="+value)
		default: // It may be a secret, since the report does not show it anyway.
			unit.Env = append(unit.Env, name)
		}
	}
	return unit
}
