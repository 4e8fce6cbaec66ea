package notify

import (
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Digest is everything that one destination is sent at one time, in any order.
type Digest struct {
	Time    time.Time
	Items   []Item
	Notices []Notice
	// OpenCritical is how many critical findings are open, whether or not they
	// are among Items. It keeps the warning against auto-apply on a message
	// about something else. It may be left zero.
	OpenCritical int
	// Test marks the message as a sample that nobody needs to act on.
	Test bool
}

// Event is why a finding is in a digest.
type Event string

// The events.
const (
	// EventNew means that the destination has not heard of the finding.
	EventNew Event = "new"
	// EventWorse means that it has become more dangerous since.
	EventWorse Event = "worse"
	// EventReminder means that it is still open.
	EventReminder Event = "reminder"
	// EventResolved means that it no longer concerns the destination.
	EventResolved Event = "resolved"
)

// Item is news about one finding.
type Item struct {
	Event   Event
	Finding compare.Finding
	// Detail adds to the event, such as why the finding is resolved.
	Detail string
	// StillOpen qualifies [EventResolved]: the finding has not ended, and has only
	// become milder than what the destination wants to hear.
	StillOpen bool
}

// Notice is news that is no finding: a source can't be checked, say.
type Notice struct {
	// Kind names the sort of notice for programs, and picks its heading in chat.
	Kind     string           `json:"kind"`
	Severity compare.Severity `json:"severity"`
	// Source, Address and ID say what the notice is about. Each may be empty.
	Source  string `json:"source,omitempty"`
	Address string `json:"address,omitempty"`
	ID      string `json:"id,omitempty"`
	// Text is a sentence or two for people.
	Text string `json:"text"`
}

// Sent lists what a message covered, by index in its digest's Items and Notices.
type Sent struct{ Items, Notices []int }

func (i Item) open() bool { return i.Event != EventResolved }

// downgraded holds for a resolved item that an apply still bears on, which is no all-clear.
func (i Item) downgraded() bool {
	return !i.open() && i.StillOpen && i.Finding.Severity != compare.Info
}

// unprotected reports whether the resource still exists and no lock is known to protect it.
func unprotected(f compare.Finding) bool {
	return f.Outcome != compare.Create && f.Lock != compare.LockOurs && f.Lock != compare.LockOther
}
