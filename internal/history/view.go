package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// View is what people are shown. Its JSON is a compatibility promise.
type View struct {
	FormatVersion string `json:"format_version"`
	// Events are newest first.
	Events       []Event   `json:"events"`
	Acks         []Ack     `json:"acks"`
	DroppedUntil time.Time `json:"dropped_until,omitzero"`

	// about is the address or id that it was narrowed to, if any.
	about string
}

// View returns the log with the acks in force.
func (l Log) View(acks []Ack) View {
	events := slices.Clone(l.Events)
	slices.Reverse(events)
	return View{FormatVersion: "1.0", Events: events, Acks: acks, DroppedUntil: l.DroppedUntil}
}

// Where keeps the events and acks that are wanted.
func (v View) Where(wanted func(Event) bool) View {
	v.Events = slices.DeleteFunc(slices.Clone(v.Events), func(e Event) bool { return !wanted(e) })
	v.Acks = slices.DeleteFunc(slices.Clone(v.Acks), func(a Ack) bool {
		return !wanted(Event{Source: a.Source, Address: a.Address, ID: a.ID})
	})
	return v
}

// About keeps what concerns an address or a resource id. It follows a resource
// through a change of address, and to a lock that was set by id.
func (v View) About(name string) View {
	v.about = name
	resources := map[string]bool{compare.Key(name): true}
	for _, e := range v.Events {
		// A lock may be on what contains the resource, whose own findings are left out.
		if e.Address == name && (e.Kind == Opened || e.Kind == Changed || e.Kind == Closed) {
			resources[e.resource()] = true
		}
	}
	return v.Where(func(e Event) bool { return e.Address == name || resources[e.resource()] })
}

// Lines is the text form.
func (v View) Lines() []string {
	var lines []string
	if len(v.Acks) > 0 {
		lines = append(lines, "Acks in force:")
		for _, ack := range v.Acks {
			lines = append(lines, "  "+ack.Subject()+"  "+ack.Text())
		}
		lines = append(lines, "")
	}
	for _, e := range v.Events {
		lines = append(lines, fmt.Sprintf("%s  %-12s  %s", Timestamp(e.Time), e.Kind, plaintext.Join("  ", e.Subject(), e.Text())))
	}
	switch days := MaxAge / (24 * time.Hour); {
	case len(v.Events) > 0:
	case v.about != "":
		lines = append(lines, fmt.Sprintf("Nothing was recorded about %s in the last %d days. Only a whole address or id matches.", v.about, days))
	default:
		lines = append(lines, fmt.Sprintf("Nothing was recorded in the last %d days.", days))
	}
	if !v.DroppedUntil.IsZero() {
		lines = append(lines, "Some events up to "+Timestamp(v.DroppedUntil)+" were dropped, to keep the history within its size.")
	}
	return lines
}
