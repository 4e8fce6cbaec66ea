// Package remedy writes the steps that a person takes about a finding.
package remedy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/azdrift/azdrift/internal/moves"
)

// Step is one thing for a person to do. See compare.Step.
type Step struct{ Text, Code string }

// Remedy is what the steps of a finding are made from.
type Remedy struct {
	Kind Kind
	Terraform
	// Address is the one after moved blocks. Terraform's commands on state take StateAddress.
	Address, StateAddress string
	// Children are the addresses of the objects that go with the resource.
	Children []string
	Edits    []Edit
	// Grown means that auto-grow would undo an edit.
	Grown bool
	// ID is the resource to adopt.
	ID string
	// Recovery says how to get back what is gone, while that is possible.
	Recovery string
	// Variables are those whose default a pipeline may override.
	Variables []string
	Move      moves.Move
	// Blocks are the moved blocks of its children.
	Blocks []string
	// Upstream means that the remedy is that of another resource, whose change destroys this one.
	Upstream bool
	// Target is the resource whose pending change defers a data source.
	Target string
	Pin    Pin
	// Also has the remedies for further causes.
	Also []Remedy
}

// Split returns one remedy for each cause, its own first.
func (r *Remedy) Split() []Remedy {
	all := append([]Remedy{*r}, r.Also...)
	for i := range all {
		all[i].Also = nil
	}
	return all
}

// inherited reports whether the cause lies in another resource.
func (r *Remedy) inherited() bool { return r.Upstream || r.Kind == ApplyFirst }

// Pin is the ignore_changes entries that keep unknown values from replacing a resource.
type Pin struct {
	Attributes []string
	// Position is the resource's block.
	Position string
}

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

// Finding is what the steps need of a finding besides its remedy.
type Finding struct {
	*Remedy
	// Source and Label name it to azdrift.
	Source, Label string
	// Critical and Unconfirmed are as in the report.
	Critical, Unconfirmed bool
	// Replaced and Updated are two of its outcomes.
	Replaced, Updated bool
}

// Steps returns one list of steps for findings whose remedies are of one kind.
func Steps(findings []Finding) []Step {
	b := batch(findings)
	playbook := playbooks[b[0].Kind]
	steps := playbook.steps(b)
	at := slices.Index(steps, b.verify())
	if at < 0 {
		at = len(steps)
	}
	steps = slices.Insert(steps, at, slices.Concat(b.further(true), []Step{b.pin()}, b.further(false))...)
	if at := slices.IndexFunc(steps, b[0].needsInit); at >= 0 {
		steps = slices.Insert(steps, at, Step{"Point the directory at this state:", b[0].init()})
	}
	if b[0].SavedPlan && playbook.approvable {
		steps = append(steps, b.approve())
	}
	return slices.DeleteFunc(steps, func(step Step) bool { return step.Text == "" })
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

// maxNames bounds the names spelled out in one command or sentence.
const maxNames = 5

// SomeOf names the first few of a list.
func SomeOf(names []string) string {
	if more := len(names) - maxNames; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), more)
	}
	return strings.Join(names, ", ")
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
