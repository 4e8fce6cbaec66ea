package ledger

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
)

// addEvents queues events for the history. They are stored with the change that
// they describe, so that a crash can't keep one and lose the other.
func (c *contents) addEvents(at time.Time, events ...history.Event) {
	for _, e := range events {
		c.Events = append(c.Events, e.At(at))
	}
}

// addSentEvents queues an event for each thing that a notifier has had.
func (c *contents) addSentEvents(notifier string, sent Due, at time.Time) {
	for i := range sent.News {
		e := eventOf(history.Told, &sent.News[i].Finding)
		e.Notifier, e.Message = notifier, string(sent.News[i].Event)
		c.addEvents(at, e)
	}
	for _, n := range sent.Notices {
		c.addEvents(at, history.Event{Kind: history.Told, Source: n.Source, Address: n.Address, ID: n.ID, Notifier: notifier, Message: n.Kind})
	}
}

// recordChanges queues an event for each way in which a finding differs from before.
func (c *contents) recordChanges(before *contents, now time.Time) {
	var events []history.Event
	for name, s := range c.Sources {
		if !s.ownsRecords {
			continue
		}
		for key, r := range s.Records {
			if old := before.record(Key{name, key}); old != r {
				events = append(events, r.changesSince(old)...)
			}
		}
	}
	for name, s := range before.Sources {
		if c.Sources[name] != nil {
			continue
		}
		for _, old := range s.Records {
			events = append(events, (&record{ending: "Its source has not been watched for 30 days, and is forgotten."}).changesSince(old)...)
		}
	}
	slices.SortStableFunc(events, bySourceAndAddress)
	c.addEvents(now, events...)
	if !c.HasHistory && len(c.Events) > 0 {
		c.HasHistory, c.Events = true, append(before.pastEvents(), c.Events...)
	}
}

func bySourceAndAddress(a, b history.Event) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Address, b.Address))
}

// changesSince takes a nil old for a resource that is new.
func (r *record) changesSince(old *record) (events []history.Event) {
	if old == nil {
		old = &record{}
	}
	if r.Open == nil {
		if old.Open == nil {
			return nil
		}
		e := eventOf(history.Closed, &old.Open.Finding.Finding)
		e.By, e.Detail = r.endedBy, r.ending
		return []history.Event{e}
	}
	f := &r.Open.Finding.Finding
	switch {
	case old.Open == nil:
		events = append(events, verdictEvent(history.Opened, f))
	case old.Open != r.Open && verdictChanged(&old.Open.Finding.Finding, f):
		events = append(events, verdictEvent(history.Changed, f))
	}
	if by := f.ChangedBy; by != nil && by.Who != "" && (old.Open == nil || !reflect.DeepEqual(by, old.Open.Finding.ChangedBy)) {
		e := eventOf(history.Attributed, f)
		e.By, e.Detail = by.Who, "changed "+compare.Attribution{When: by.When, Client: by.Client}.String()
		events = append(events, e)
	}
	if a := r.Ack; a != nil && a != old.Ack && !a.deferral {
		e := eventOf(history.Acknowledged, f)
		e.By, e.Until, e.Detail = a.By, a.Until, a.Reason
		events = append(events, e)
	}
	return events
}

// verdictChanged leaves out the wording, and state's values, which a refresh changes.
func verdictChanged(a, b *compare.Finding) bool {
	return a.Address != b.Address || a.Severity != b.Severity || a.Outcome != b.Outcome || a.Class != b.Class ||
		!slices.Equal(differences(a), differences(b))
}

// differences has only values that reports show too.
func differences(f *compare.Finding) (texts []string) {
	for _, c := range f.Changes {
		live := cmp.Or(c.Live, "(none)")
		if c.ConvertingTo != "" {
			live += " (becoming " + c.ConvertingTo + ")"
		}
		texts = append(texts, c.Attribute+" is "+live+", and Terraform wants "+cmp.Or(c.Wanted(), "(none)"))
	}
	return texts
}

func eventOf(kind history.Kind, f *compare.Finding) history.Event {
	return history.Event{Kind: kind, Source: f.Source, Address: f.Address, ID: f.ID, Severity: f.Severity}
}

func verdictEvent(kind history.Kind, f *compare.Finding) history.Event {
	e := eventOf(kind, f)
	e.Outcome, e.Class, e.Detail = f.Outcome, f.Class, f.Summary
	if slices.ContainsFunc(f.Changes, func(c compare.Change) bool { return c.Wanted() != c.Live || c.ConvertingTo != "" }) {
		e.Detail = strings.Join(differences(f), "; ")
	}
	return e
}

// pastEvents are what the open findings themselves show: when each opened, and when each
// notifier last heard. They stand in for what an earlier release did not record.
func (c *contents) pastEvents() (events []history.Event) {
	for _, s := range c.Sources {
		for _, r := range s.Records {
			if r.Open == nil {
				continue
			}
			f := &r.Open.Finding.Finding
			events = append(events, verdictEvent(history.Opened, f).At(r.Open.FirstSeen))
			for _, notifier := range slices.Sorted(maps.Keys(r.Notified)) {
				e := eventOf(history.Told, f)
				e.Notifier, e.Severity = notifier, r.Notified[notifier].Was.Severity
				events = append(events, e.At(r.Notified[notifier].At))
			}
		}
	}
	slices.SortStableFunc(events, bySourceAndAddress)
	return events
}

// acks returns those that are in force, the first to end first.
func (c *contents) acks(now time.Time) (acks []history.Ack) {
	for _, s := range c.Sources {
		for _, r := range s.Records {
			if a := r.Ack; a != nil && !a.deferral && r.Open != nil && r.silence(&r.Open.Finding.Finding, now) != nil {
				f := &r.Open.Finding
				acks = append(acks, history.Ack{Source: f.Source, Address: f.Address, ID: f.ID, Time: a.At, By: a.By, Reason: a.Reason, Until: a.Until})
			}
		}
	}
	slices.SortFunc(acks, func(a, b history.Ack) int {
		return cmp.Or(a.Until.Compare(b.Until), cmp.Compare(a.Subject(), b.Subject()))
	})
	return acks
}
