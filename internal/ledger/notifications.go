package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/notify"
)

// Notice is news that is sent once and is no finding.
type Notice struct {
	Number   int              `json:"number"`
	At       time.Time        `json:"at"`
	Kind     string           `json:"kind"`
	Severity compare.Severity `json:"severity"`
	Source   string           `json:"source,omitempty"`
	Address  string           `json:"address,omitempty"`
	ID       string           `json:"id,omitempty"`
	Text     string           `json:"text"`
	// SentTo names the notifiers that have had it.
	SentTo []string `json:"told_to,omitempty"`
}

// Notices of these kinds follow from a source's failure mask, and have no number.
const (
	kindFailing   = "source-failing"
	kindRecovered = "source-recovered"
)

// announce queues a notice for every notifier that it concerns.
func (c *contents) announce(notice Notice, now time.Time) {
	c.LastNotice++
	notice.Number, notice.At = c.LastNotice, now
	c.Notices = append(c.Notices, notice)
}

// News is one finding that is due.
type News struct {
	Entry
	Event  notify.Event
	Detail string
	// StillOpen marks one that is resolved only for this notifier, by being too mild for it.
	StillOpen bool
	// page is the key of the page that has it, if it goes to a pager.
	page string
}

// Due is what one notifier has yet to hear.
type Due struct {
	News         []News
	Notices      []Notice
	OpenCritical int
	// RetryAfter is the time until which the receiver asked not to be called.
	RetryAfter time.Time
}

// IsEmpty reports whether there is nothing to send.
func (d Due) IsEmpty() bool { return len(d.News) == 0 && len(d.Notices) == 0 }

// Ignores returns the silence that the [[ignore]] rules put on a finding, or nil.
type Ignores func(*compare.Finding) *compare.Silence

// Due says what to send to a notifier. It stays due until [Ledger.RecordSent].
func (s Snapshot) Due(route Route, ignores Ignores, now time.Time) Due {
	due := Due{RetryAfter: s.contents.RetryAfter[route.id()]}
	for _, name := range s.Sources() {
		source := s.contents.Sources[name]
		// Whatever its min_severity, a notifier's silence has to mean "checked".
		switch notified := source.NotifiedMasks[route.id()]; {
		case !route.covers(name):
			continue
		case source.absent():
		case source.Mask&^notified != 0:
			due.Notices = append(due.Notices, source.failing(name))
		case source.Mask == 0 && notified != 0:
			due.Notices = append(due.Notices, Notice{Kind: kindRecovered, Severity: compare.Info, Source: name, Text: "It can be checked again."})
		}
		for _, r := range source.Records {
			switch {
			case r.Open == nil && r.Closed != nil:
				if _, notified := route.last(r); notified {
					due.News = append(due.News, r.Closed.news())
				}
			case r.Open != nil && !source.absent():
				if r.Open.critical() && route.concerns(r) {
					due.OpenCritical++
				}
				if news := r.news(route, ignores, now); news.Event != "" {
					due.News = append(due.News, news)
				}
			}
		}
	}
	for i := range s.contents.Notices {
		if notice := &s.contents.Notices[i]; s.contents.awaits(route, notice) {
			due.Notices = append(due.Notices, *notice)
		}
	}
	return due
}

func (s *source) failing(name string) Notice {
	return Notice{
		Kind: kindFailing, Severity: compare.Warning, Source: name,
		Text: "It cannot be checked in full, so silence about it is no all-clear: " + s.Failure,
	}
}

func (c *closedFinding) news() News {
	return News{Entry: Entry{Finding: c.Finding.Finding, Protection: c.Finding.protection}, Event: notify.EventResolved, Detail: c.Reason}
}

// news has no event if nothing about an open finding is due.
func (r *record) news(route Route, ignores Ignores, now time.Time) News {
	last, notified := route.last(r)
	f, news := &r.Open.Finding.Finding, News{Entry: r.entry()}
	switch news.Detail = news.Staleness; {
	case !route.concerns(r):
	case !route.wants(f.Severity):
		if notified && !r.Open.Carried {
			news.Event, news.Detail, news.StillOpen = notify.EventResolved, easing(f, last.Was), true
		}
	case ignores(f) != nil || r.silence(f, now) != nil:
	case !notified:
		news.Event = notify.EventNew
	case fingerprintOf(f).worseThan(last.Was):
		news.Event = notify.EventWorse
	case !route.Pager && !route.matches(f.ID, r.Routing): // Whoever has it now is reminded.
	case r.Ack.expired(now) && last.At.Before(r.Ack.Until):
		news.Event = notify.EventReminder
		news.Detail = strings.TrimSpace("Its ack (" + r.Ack.Reason + ") ran out at " + history.Timestamp(r.Ack.Until) + ". " + news.Detail)
	case f.Severity == compare.Critical && route.RemindAfter > 0 && now.Sub(last.At) >= route.RemindAfter:
		news.Event = notify.EventReminder
	}
	return news
}

// easing says what holds now for a finding that has become too mild for a notifier.
func easing(f *compare.Finding, was fingerprint) string {
	change := "It stays open as " + string(f.Severity)
	if was.Severity.Rank() > f.Severity.Rank() {
		change = "It was " + string(was.Severity) + ", and stays open as " + string(f.Severity)
	}
	return strings.TrimSpace(f.Summary + " " + change + ", which is below this notifier's min_severity.")
}

// RecordSent records that a notifier has had some of what was due at a time.
func (l *Ledger) RecordSent(ctx context.Context, route Route, sent Due, at time.Time) error {
	return l.update(ctx, func(c *contents) { c.recordSent(route, sent, at) })
}

func (c *contents) recordSent(route Route, sent Due, at time.Time) {
	delete(c.RetryAfter, route.id())
	c.addSentEvents(route.Name, sent, at)
	for i := range sent.News {
		if key := KeyOf(&sent.News[i].Finding); c.record(key) != nil {
			c.Sources[key.Source].edit(key.Resource, func(r *record) { r.recordSent(route.id(), &sent.News[i], at) })
		}
	}
	numbers := map[int]bool{}
	for _, notice := range sent.Notices {
		switch s := c.Sources[notice.Source]; {
		case notice.Number != 0:
			numbers[notice.Number] = true
		case s == nil:
		case notice.Kind == kindFailing:
			s.NotifiedMasks = with(s.NotifiedMasks, route.id(), s.NotifiedMasks[route.id()]|s.Mask)
		default:
			s.NotifiedMasks = without(s.NotifiedMasks, route.id())
		}
	}
	for i, notice := range c.Notices {
		if numbers[notice.Number] {
			c.Notices[i].SentTo = append(slices.Clip(notice.SentTo), route.id())
		}
	}
}

func (r *record) recordSent(notifier string, news *News, at time.Time) {
	if news.Event == notify.EventResolved {
		r.Notified = without(r.Notified, notifier)
		return
	}
	r.Notified = with(r.Notified, notifier, notification{at, fingerprintOf(&news.Finding), news.page})
	if r.Open == nil && r.Closed == nil {
		r.Closed = &closedFinding{finding{news.Finding, news.Protection}, "It ended while it was being announced."}
	}
}

// RecordRetryAfter records that a notifier's receiver asked not to be called for a while.
func (l *Ledger) RecordRetryAfter(ctx context.Context, route Route, wait time.Duration) error {
	return l.update(ctx, func(c *contents) { c.RetryAfter = with(c.RetryAfter, route.id(), l.now().Add(wait)) })
}

// Prune drops what is too old, and what none of the routes still has to hear.
func (l *Ledger) Prune(ctx context.Context, routes []Route) error {
	return l.update(ctx, func(c *contents) {
		now := l.now()
		c.Notices = slices.DeleteFunc(c.Notices, func(n Notice) bool {
			return now.Sub(n.At) > retention || !slices.ContainsFunc(routes, func(route Route) bool { return c.awaits(route, &n) })
		})
		maps.DeleteFunc(c.RetryAfter, func(_ string, until time.Time) bool { return !now.Before(until) })
		maps.DeleteFunc(c.Pages, func(id string, _ []openPage) bool {
			return !slices.ContainsFunc(routes, func(route Route) bool { return route.Pager && route.id() == id })
		})
		// If a conversion still runs by then, its open finding keeps the question alive.
		maps.DeleteFunc(c.Conversions, func(_ string, started time.Time) bool { return now.Sub(started) > retention })
		for name, s := range c.Sources {
			if !s.absent() {
				s.prune(slices.DeleteFunc(slices.Clone(routes), func(route Route) bool { return !route.covers(name) }), now)
			}
		}
	})
}

func (s *source) prune(routes []Route, now time.Time) {
	for key, r := range s.Records {
		if len(r.Notified) > 0 || r.Ack != nil || r.Closed != nil {
			pruned := *r
			if pruned.prune(routes, now); !pruned.equal(r) {
				s.edit(key, func(r *record) { *r = pruned })
				r = s.Records[key]
			}
		}
		// A pending replace comes back with the resource, as after state rm and import.
		pending := r.Seen.Expected != nil && now.Sub(r.UnmanagedAt) < retention
		if !r.UnmanagedAt.IsZero() && r.Closed == nil && !pending {
			s.remove(key)
		}
	}
}

func (r *record) prune(routes []Route, now time.Time) {
	kept, expiryIsDue := map[string]notification{}, false
	for _, route := range routes {
		last, notified := r.Notified[route.id()]
		if !notified {
			continue
		}
		if r.Open != nil && r.Open.Finding.Severity.Rank() < last.Was.Severity.Rank() {
			last.Was = fingerprintOf(&r.Open.Finding.Finding) // It has eased without a message, so a relapse is news again.
		}
		kept[route.id()], expiryIsDue = last, expiryIsDue || r.Ack != nil && last.At.Before(r.Ack.Until)
	}
	if r.Ack.expired(now) && !expiryIsDue {
		r.Ack = nil
	}
	if r.Notified = kept; len(kept) == 0 {
		r.Closed, r.Notified = nil, nil
	}
}
