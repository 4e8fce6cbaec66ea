package remedy

import (
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Terraform is how Terraform is run for one source.
type Terraform struct {
	Dir, Workspace string
	// VarFiles are relative to Dir.
	VarFiles, VarNames []string
	// Terragrunt means that it runs Terraform, with Env: NAME=VALUE, or NAME for a value from the shell.
	Terragrunt bool
	Env        []string
	// BackendConfig is what terraform init takes to reach this state.
	BackendConfig []string
	// Untargetable means that a move is pending, beside which Terraform refuses -target.
	Untargetable bool
	// SavedPlan means that the findings are about a saved plan. How it was made is not known.
	SavedPlan bool
}

// command returns a command that runs in the configuration's directory.
func (t Terraform) command(words ...string) string {
	if t.Terragrunt {
		return t.terragrunt(words)
	}
	command := []string{"terraform"}
	if t.Workspace != "" {
		command = []string{"TF_WORKSPACE=" + shellescape.Quote(t.Workspace), "terraform"}
	}
	if t.Dir != "" && t.Dir != "." {
		command = append(command, "-chdir="+shellescape.Quote(t.Dir))
	}
	return strings.Join(append(command, words...), " ")
}

// terragrunt returns a command for any version: they have no flag for the directory in common.
func (t Terraform) terragrunt(words []string) string {
	var env string
	if t.Workspace != "" {
		env = "TF_WORKSPACE=" + shellescape.Quote(t.Workspace) + " "
	}
	for _, pair := range t.Env {
		if name, value, shown := strings.Cut(pair, "="); shown {
			env += name + "=" + shellescape.Quote(value) + " "
		} else {
			env += name + `="${` + name + `?}" `
		}
	}
	arguments := strings.Join(words, " ")
	command := env + "terragrunt " + arguments
	if words[0] == "untaint" { // Newer versions pass it on only through run, which older ones lack.
		command = "{ " + env + "terragrunt run -- " + arguments + " || " + command + "; }"
	}
	if t.Dir == "" || t.Dir == "." {
		return command
	}
	return "(cd " + shellescape.Quote(t.Dir) + " && " + command + ")"
}

// needsInit reports whether a step would otherwise run on whichever state the directory was last pointed at.
func (t Terraform) needsInit(step Step) bool {
	return len(t.BackendConfig) > 0 && strings.HasPrefix(step.Code, t.command()+" ")
}

// init has -reconfigure, or Terraform would offer to copy the last state over this one.
func (t Terraform) init() string {
	words := []string{"init", "-reconfigure"}
	for _, item := range t.BackendConfig {
		words = append(words, "-backend-config="+shellescape.Quote(item))
	}
	return t.command(words...)
}

// withVariables returns a command that needs the variables.
func (t Terraform) withVariables(words ...string) string {
	return t.command(append(words, t.variables()...)...)
}

func (t Terraform) variables() (flags []string) {
	for _, file := range t.VarFiles {
		quoted := shellescape.Quote(file)
		if t.Terragrunt && !filepath.IsAbs(file) { // It runs Terraform in another directory.
			quoted = `"$PWD"/` + quoted
		}
		flags = append(flags, "-var-file="+quoted)
	}
	for _, name := range t.VarNames {
		if !strings.Contains(name, "=") {
			name += "=VALUE" // The value may be a secret.
		}
		flags = append(flags, "-var="+shellescape.Quote(name))
	}
	return flags
}

// Standalone returns a command that takes the variables, and first points the directory at the state.
func (t Terraform) Standalone(words ...string) string {
	return t.afterInit(t.withVariables(words...))
}

func (t Terraform) afterInit(command string) string {
	if len(t.BackendConfig) > 0 {
		return t.init() + " && " + command
	}
	return command
}

// ImportAfterInit returns the command that adopts a resource at an address, and first points the directory at the state.
func (t Terraform) ImportAfterInit(address, id string) string {
	return t.afterInit(t.importCommand(address, id))
}

func (t Terraform) importCommand(address, id string) string {
	return t.command(slices.Concat([]string{"import"}, t.variables(), []string{shellescape.Quote(address), shellescape.Quote(id)})...)
}
