package notify

import (
	"cmp"
	"fmt"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/plaintext"
)

const (
	maxChanges  = 4
	maxChildren = 3
	maxNotes    = 3
	maxSteps    = 8
)

// entry is one finding or notice in a chat message. Any field but status may
// be empty. Only status is wholly our own words; the others have been through
// [sanitize], and must stay out of markdown.
type entry struct {
	tone   tone
	status string
	// name is the resource's name in Azure, and where its source and address.
	name, where string
	text        string
	// command is what text ends by suggesting.
	command string
	facts   []fact
	steps   []string
	links   []link
	full    bool
	// explains means that it suggests azdrift explain.
	explains bool
}

// lines returns what an entry has between its status and its steps, in plain text.
func (e entry) lines() []string {
	lines := []string{plaintext.Join(separator, e.name, e.where), e.text, e.command}
	for _, f := range e.facts {
		lines = append(lines, f.label+": "+f.text)
	}
	return lines
}

type fact struct {
	label, text      string
	alarming, isLock bool
}

var (
	severityWords = map[compare.Severity]string{compare.Critical: "Critical", compare.Warning: "Warning"}
	eventWords    = map[Event]string{EventWorse: "got worse", EventReminder: "still open"}
	outcomeWords  = map[compare.Outcome]string{
		compare.Replace:   "apply would destroy and recreate",
		compare.Update:    "apply would change",
		compare.Create:    "gone from Azure",
		compare.Delete:    "apply would destroy",
		compare.Blocked:   "prevent_destroy stops the plan",
		compare.PlanError: "the plan would fail",
		compare.Unknown:   "effect of an apply unknown",
	}
)

func statusOf(item Item) (tone, string) {
	switch f := item.Finding; {
	case item.open():
		return toneOf(f.Severity), plaintext.Join(separator, severityWord(f.Severity), eventWords[item.Event], outcomeText(f))
	case item.downgraded():
		return toneWarning, plaintext.Join(separator, "No longer critical", outcomeText(f))
	}
	return toneGood, "Resolved"
}

func findingEntry(item Item, p portal, full bool) entry {
	f := item.Finding
	e := entry{name: resourceName(f.ID), where: where(f.Source, f.Address)}
	e.tone, e.status = statusOf(item)
	detail := sanitize(item.Detail, maxSentenceBytes)
	if !item.open() {
		if e.text = detail; item.StillOpen {
			e.facts = changeFacts(f.Changes, 1)
			e.pointToSteps("What is left to do", f)
		}
		return e
	}
	e.links, e.full = links(p.findingLink(f), f.CodeURL), full
	// In a list, the status and the change say what the summary would.
	if full || len(f.Changes) == 0 {
		e.text = sanitize(f.Summary, maxSentenceBytes)
	}
	if f.Origin != nil && f.Origin.Address == "" {
		e.text = plaintext.Join(" ", sanitize(f.Origin.Text, maxSentenceBytes), e.text)
	}
	e.text = plaintext.Join(" ", e.text, detail)
	changes := 1
	if full {
		changes = maxChanges
	}
	e.facts = append(chainFacts(f.Chain), changeFacts(f.Changes, changes)...)
	if f.ChangedBy != nil {
		e.facts = append(e.facts, fact{label: "Changed", text: sanitize(f.ChangedBy.String(), maxSentenceBytes)})
	}
	if f.Outcome != compare.Create {
		e.facts = append(e.facts, lockFact(f))
	}
	if !full {
		e.status = plaintext.Join(separator, e.status, counted(len(f.Children), "child object", "child objects"))
		e.pointToSteps("What to do", f)
		return e
	}
	if len(f.Children) > 0 {
		e.facts = append(e.facts, childrenFact(f.Children))
	}
	notes, _ := first(f.Notes, maxNotes)
	for _, note := range notes {
		e.facts = append(e.facts, fact{label: "Note", text: sanitize(note, maxSentenceBytes)})
	}
	e.addSteps(f)
	return e
}

func (e *entry) addSteps(f compare.Finding) {
	e.steps = numbered(f.Steps)
	if rest := len(f.Steps) - len(e.steps); rest > 0 {
		command := explainCommand(f)
		e.steps = append(e.steps, plaintext.Join(":\n    ", "… and "+counted(rest, "more step", "more steps"), command))
		e.explains = command != ""
	}
}

func (e *entry) pointToSteps(label string, f compare.Finding) {
	if command := explainCommand(f); command != "" {
		e.facts, e.explains = append(e.facts, fact{label: label, text: command}), true
	}
}

// outcomeText says what an apply would do and, if that is a loss, why it is not critical.
func outcomeText(f compare.Finding) string {
	words := outcomeWords[f.Outcome]
	if f.Unconfirmed {
		words += " (unconfirmed)"
	}
	if f.Severity != compare.Warning {
		return words
	}
	const only = separator + "only a warning: "
	switch destroys := f.Outcome == compare.Replace || f.Outcome == compare.Delete; {
	case f.Outcome == compare.Create:
		return "back in Azure but not in state, so an apply would fail"
	case f.Outcome == compare.None && f.IsShared():
		return "managed by more than one state"
	case !destroys || f.Origin != nil || len(f.Chain) > 0:
		return words
	case f.Class == compare.ClassLifecycle && f.Outcome == compare.Replace:
		return words + only + "it is tainted, so this may be meant"
	case f.Class == compare.ClassLifecycle:
		return words + only + "it is deposed, so this may be meant"
	case f.Class == compare.ClassRemoved:
		return words + only + "it is no longer declared, so this may be meant"
	}
	return words + only + "this depends on a variable's default, which a pipeline may override"
}

func severityWord(s compare.Severity) string { return cmp.Or(severityWords[s], "Info") }

func resourceName(id string) string {
	return sanitize(armid.ID(id).Name(), maxNameBytes)
}

func where(source, address string) string {
	return plaintext.Join(separator, sanitize(source, maxNameBytes), sanitize(address, maxAddressBytes))
}

func changeFacts(changes []compare.Change, most int) []fact {
	value := func(text string) string { return cmp.Or(sanitize(text, maxNameBytes), "unset") }
	shown, rest := first(changes, most)
	var facts []fact
	for _, c := range shown {
		config := value(c.Config)
		if c.Basis == compare.BasisState {
			config = plaintext.Join(", last seen as ", "unknown", sanitize(c.Expected, maxNameBytes))
		}
		live := plaintext.Join(" and converting to ", value(c.Live), sanitize(c.ConvertingTo, maxNameBytes))
		if c.NotRead {
			live = "not read"
		}
		text := fmt.Sprintf("Azure %s; configuration %s; state %s", live, config, value(c.State))
		if c.Ignored {
			text += " (in ignore_changes)"
		}
		facts = append(facts, fact{label: sanitize(c.Attribute, maxNameBytes), text: text})
	}
	if len(facts) > 0 && len(rest) > 0 {
		facts[len(facts)-1].text += " (and " + counted(len(rest), "more attribute", "more attributes") + ")"
	}
	return facts
}

func childrenFact(children []compare.Child) fact {
	addresses := make([]string, len(children))
	for i, child := range children {
		addresses[i] = child.Address
	}
	return fact{label: "Goes with it", text: names(addresses, maxChildren, maxAddressBytes)}
}

func lockFact(f compare.Finding) fact {
	lock := fact{label: "Lock", isLock: true, alarming: f.Severity == compare.Critical}
	carrier := resourceName(f.LockID)
	switch f.Lock {
	case compare.LockOurs:
		lock.text = plaintext.Join(" on ", "set by azdrift", carrier)
	case compare.LockOther:
		lock.text = "set by someone else"
	default:
		if lock.text = "unknown, so assume none"; f.Lock == compare.LockNone {
			lock.text = "none"
		}
		if carrier != "" && !f.NoLock {
			lock.text += ", and azdrift's goes on " + carrier
		}
		return lock
	}
	dataPlane := 0
	for _, child := range f.Children {
		if child.DataPlane {
			dataPlane++
		}
	}
	if dataPlane == 0 {
		lock.alarming = false
		return lock
	}
	lock.text += ", but it can't stop Terraform from deleting " + counted(dataPlane, "object", "objects") + " inside"
	return lock
}

// numbered returns as many of the first steps as can be shown whole.
func numbered(steps []string) []string {
	shown, _ := first(steps, maxSteps)
	var lines []string
	for i, step := range shown {
		line := indented(parseStep(step))
		// Half a command must not be there to paste, nor the steps that build on it.
		if len(line) > maxStepBytes {
			break
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, line))
	}
	return lines
}
