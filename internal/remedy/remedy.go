// Package remedy writes the steps that a person takes about a finding.
package remedy

import (
	"fmt"
	"slices"
	"strings"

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
