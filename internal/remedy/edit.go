package remedy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// Edit is an attribute in which the configuration has to follow Azure.
type Edit struct {
	Attribute string
	// Live is the value to write, unless it is Withheld.
	Live           string
	List, Withheld bool
	// FromAzure means that Live was read there, and is not merely what state has.
	FromAzure bool
	// OnlyIgnorable means that no configuration can say Live.
	OnlyIgnorable bool
	// Agrees means that the configuration has the live value already.
	Agrees bool
	// Position is where the value is written, and Through the variable or local
	// that holds it, if the attribute doesn't.
	Position, Through string
	// Stale means that state doesn't have the live value yet.
	Stale bool
	// Ahead means that the configuration asks for a replace that Azure gave no cause for.
	Ahead   bool
	Ignored bool
	// FromState means that state stood in for the configuration, and Unread that none was read.
	FromState, Unread bool
	// Literal is Live with its type, where that counts. InItems means that Live has a
	// value for each item of a list.
	Literal string
	InItems bool
	// IgnoredIn is the argument that hides it, if that is not ignore_changes.
	IgnoredIn string
	// Trigger is an argument of an azapi_resource that has to be null for one apply, or it
	// replaces the resource. Block is where that resource is.
	Trigger, Block string
	// Replaces is another resource that has the same value, and would not survive its edit.
	Replaces string
}

func (b batch) edits(keep func(Edit) bool) (edits []Edit) {
	for _, f := range b {
		for _, e := range f.Edits {
			if keep(e) {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// setValues spells out the edits, with their places, if they fit in one step.
func (b batch) setValues(lead string) Step {
	var lines []string
	for _, e := range b.edits(func(e Edit) bool { return !e.Agrees }) {
		line := e.assignment()
		switch {
		case e.Replaces != "":
			line += "  # for this resource alone: an edit at " + e.Position + " replaces " + e.Replaces
		case e.Through != "":
			line += "  # comes from " + e.Through + ", " + e.Position
		case e.Position != "":
			line += "  # " + e.Position
		}
		lines = append(lines, line)
	}
	switch lines = sortedSet(lines); {
	case len(lines) == 0:
		return Step{}
	case len(lines) > 1 && b.any(func(f Finding) bool { return f.Address != b[0].Address }):
		where := "in Azure"
		if len(b.edits(func(e Edit) bool { return !e.FromAzure })) > 0 {
			where = "in Azure or, where that was not read, in state"
		}
		text := lead + ": give each attribute above its value " + where + "."
		if shared := b.edits(func(e Edit) bool { return e.Replaces != "" }); len(shared) > 0 {
			text += " Give each resource a value of its own: an edit at " + shared[0].Position + " replaces " + shared[0].Replaces + "."
		}
		return Step{Text: text}
	}
	return Step{lead + ":", strings.Join(lines, "\n")}
}

// withoutTriggers puts around some edits the steps that keep an azapi_resource from being replaced.
func (b batch) withoutTriggers(edits ...Step) []Step {
	var names, lines []string
	for _, e := range b.edits(func(e Edit) bool { return e.Trigger != "" }) {
		names, lines = append(names, e.Trigger), append(lines, plaintext.Join("  # ", e.Trigger+" = null", e.Block))
	}
	if len(names) == 0 {
		return edits
	}
	arguments := strings.Join(sortedSet(names), " and ")
	return slices.Concat([]Step{{
		"Switch off " + arguments + " for one apply, since a change to what it holds replaces the resource. " +
			"(In a module that you cannot edit, remove the resource from state and import it again instead, just before that apply.)",
		strings.Join(sortedSet(lines), "\n"),
	}}, edits, []Step{{
		Text: "Apply, once the plan shows only updates in place. Then put " + arguments + " back and apply again, which replaces nothing.",
	}})
}

// bareLiteral leaves out decimals: the version 7.0 would be read as "7".
var bareLiteral = regexp.MustCompile(`^(true|false|\d+)$`)

func (e Edit) assignment() string {
	if e.OnlyIgnorable {
		return "lifecycle { ignore_changes = [" + strings.TrimSuffix(e.Attribute, ".#") + "] }"
	}
	if e.Withheld && !e.FromAzure {
		return "# " + strings.TrimSuffix(e.Attribute, ".#") + ": its value in state, which terraform state show prints"
	}
	if e.Withheld {
		return "# " + strings.TrimSuffix(e.Attribute, ".#") + ": its value in Azure"
	}
	if block, isCount := strings.CutSuffix(e.Attribute, ".#"); isCount {
		return "# " + block + " blocks: " + e.Live
	}
	value := addrs.Quote(e.Live)
	switch {
	case e.Literal != "":
		value = e.Literal
	case e.InItems:
		return "# " + e.Attribute + ", item by item: " + value
	case e.Live == "":
		return "# leave out " + e.Attribute
	case e.List:
		value = "[" + strings.ReplaceAll(value, catalog.ListSeparator, `", "`) + "]"
	case bareLiteral.MatchString(e.Live):
		value = e.Live
	}
	if block, name, nested := strings.Cut(e.Attribute, "."); nested && block != catalog.AzapiBody {
		return block + " { " + name + " = " + value + " }"
	}
	return e.Attribute + " = " + value
}

func (b batch) unignore() Step {
	if b.any(func(f Finding) bool { return f.Grown }) {
		return Step{Text: "Where auto-grow is on, leave the size out altogether, or keep it in ignore_changes: the next growth would undo any edit."}
	}
	if ignored := b.edits(func(e Edit) bool { return e.Ignored }); len(ignored) > 0 {
		take := "Only then take "
		if len(b.edits(func(e Edit) bool { return !e.Agrees || e.Stale })) == 0 {
			take = "Take " // No step comes before it.
		}
		return Step{Text: take + strings.Join(attributeNames(ignored), " and ") + " out of " + cmp.Or(ignored[0].IgnoredIn, "ignore_changes") + "."}
	}
	if unread := b.edits(func(e Edit) bool { return e.Unread && !e.OnlyIgnorable }); len(unread) > 0 {
		return Step{Text: "If ignore_changes lists " + strings.Join(attributeNames(unread), " or ") + ", take it out now, and no earlier."}
	}
	return Step{}
}

func attributeNames(edits []Edit) []string {
	names := make([]string, len(edits))
	for i, e := range edits {
		names[i] = strings.TrimSuffix(e.Attribute, ".#")
	}
	return sortedSet(names)
}
