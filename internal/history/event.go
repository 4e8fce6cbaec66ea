// Package history is the record of what happened to findings and locks: its events,
// its bounds and its file format. It does no I/O.
package history

import (
	"cmp"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// Kind says what happened.
type Kind string

// The kinds.
const (
	Opened  Kind = "opened"
	Changed Kind = "changed"
	// Attributed means that azdrift learned who made the change behind a finding.
	Attributed   Kind = "attributed"
	Told         Kind = "told"
	Acknowledged Kind = "acknowledged"
	Locked       Kind = "locked"
	Unlocked     Kind = "unlocked"
	// Replaced means that the resource was deleted and created again.
	Replaced Kind = "replaced"
	Closed   Kind = "closed"
)

// ByPass is [Event.By] for a lock that a pass set or released.
const ByPass = "azdrift"

// maxText bounds the free text of an event, and so the size of the file.
const maxText = 400

// Event is one line of the record. Its JSON is both stored and a compatibility promise.
type Event struct {
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"event"`
	Source  string    `json:"source"`
	Address string    `json:"address"`
	// ID is that of the finding's resource, or of the one that carries the lock.
	ID       string           `json:"id"`
	Severity compare.Severity `json:"severity,omitempty"`
	Outcome  compare.Outcome  `json:"outcome,omitempty"`
	Class    compare.Class    `json:"class,omitempty"`
	// Notifier is a notifier's name, and Message what it was told: "new", "lock-placed".
	Notifier string `json:"notifier,omitempty"`
	Message  string `json:"message,omitempty"`
	Lock     string `json:"lock,omitempty"`
	// By is empty for a lock that a pass found set or removed by someone else.
	By     string    `json:"by,omitempty"`
	Until  time.Time `json:"until,omitzero"`
	Detail string    `json:"detail,omitempty"`
}

// Ack is an acknowledgement that is in force. One that an earlier release stored has no Time or By.
type Ack struct {
	Source  string    `json:"source"`
	Address string    `json:"address"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time,omitzero"`
	By      string    `json:"by,omitempty"`
	Reason  string    `json:"reason"`
	Until   time.Time `json:"until"`
}

// At returns the event as it is stored: with a time, and of bounded size.
func (e Event) At(t time.Time) Event {
	e.Time, e.Until, e.By, e.Detail = t.UTC(), e.Until.UTC(), clip(e.By), clip(e.Detail)
	return e
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

// resource falls back on the address, for an import whose id is not known.
func (e *Event) resource() string { return compare.Key(cmp.Or(e.ID, e.Address)) }

// Subject names what the event is about.
func (e Event) Subject() string { return subject(e.Source, e.Address, e.ID) }

// Subject names what was acknowledged.
func (a Ack) Subject() string { return subject(a.Source, a.Address, a.ID) }

func subject(source, address, id string) string {
	name := cmp.Or(address, id)
	if name == "" || source == "" {
		return cmp.Or(name, source, "azdrift")
	}
	return name + " in " + source
}

// Text says the rest, in words that follow the kind and the subject.
func (e Event) Text() string {
	var head string
	switch e.Kind {
	case Opened, Changed:
		head = string(e.Severity) + ", " + string(e.Outcome) + ", " + string(e.Class)
	case Told:
		return plaintext.Join(": ", "to "+e.Notifier, e.Message)
	case Acknowledged:
		head = plaintext.Join(" ", by(e.By), "until "+Timestamp(e.Until))
	default:
		head = plaintext.Join(", ", by(e.By), e.Lock)
	}
	return plaintext.Join(": ", head, e.Detail)
}

// Text says by whom, until when and why.
func (a Ack) Text() string {
	return Event{Kind: Acknowledged, By: a.By, Until: a.Until, Detail: a.Reason}.Text()
}

// Timestamp spells a time for people.
func Timestamp(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

func by(who string) string {
	if who == "" {
		return ""
	}
	return "by " + who
}
