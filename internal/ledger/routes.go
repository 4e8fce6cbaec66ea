package ledger

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// Route is what one notifier wants to hear.
type Route struct {
	Name string
	// Key stands for Name in the ledger, if it is set.
	Key         string
	MinSeverity compare.Severity
	// Sources are patterns; none means every source.
	Sources []string
	// A resource must be in one of Subscriptions, if there are any, and have all of Tags.
	// The subscriptions and the tags' keys are in lower case.
	Subscriptions []string
	Tags          map[string]string
	// RemindAfter is zero for no reminders.
	RemindAfter time.Duration
	// Pager marks one that takes pages. If it Forgets, it is sent all that are open each time.
	Pager, Forgets bool
}

// Routing is what routes ask of a resource, as it was last seen. It outlasts the resource.
type Routing struct {
	// Tags are as [compare.Live.KeptTags]. A key may have several values.
	Tags string `json:"tags,omitempty"`
	// Subscription is set only where the resource's id does not name it.
	Subscription string `json:"subscription,omitempty"`
}

func (r Route) id() string { return cmp.Or(r.Key, r.Name) }

func (r Route) covers(source string) bool {
	return source == "" || len(r.Sources) == 0 ||
		slices.ContainsFunc(r.Sources, func(pattern string) bool { return wildcard.MatchSource(pattern, source) })
}

func (r Route) wants(severity compare.Severity) bool { return severity.Rank() >= r.MinSeverity.Rank() }

func (r Route) matches(id string, routing Routing) bool {
	subscription := compare.Key(cmp.Or(routing.Subscription, armid.ID(id).Subscription()))
	if len(r.Subscriptions) > 0 && !slices.Contains(r.Subscriptions, subscription) {
		return false
	}
	tags, _ := url.ParseQuery(routing.Tags) // What can't be parsed matches nothing.
	for key, value := range r.Tags {
		if !slices.Contains(tags[key], value) {
			return false
		}
	}
	return true
}

// Takes reports whether a new finding would go to the route.
func (r Route) Takes(f *compare.Finding, routing Routing) bool {
	return r.covers(f.Source) && r.wants(f.Severity) && r.matches(f.ID, routing)
}

// last returns what the notifier last heard of a finding.
func (r Route) last(record *record) (last notification, notified bool) {
	last, notified = record.Notified[r.id()]
	return last, notified && (!r.Pager || last.Page != "") // Its name may have been a chat's.
}

// concerns holds until the end of a finding that the notifier has heard of, whatever becomes of the tags.
func (r Route) concerns(open *record) bool {
	_, notified := r.last(open)
	return notified || r.matches(open.Open.Finding.ID, open.Routing)
}

// awaits reports whether a notifier has yet to hear a notice.
func (c *contents) awaits(route Route, n *Notice) bool {
	if !route.covers(n.Source) || !route.wants(n.Severity) || slices.Contains(n.SentTo, route.id()) || route.Pager && n.Kind != kindReplaced {
		return false
	}
	if n.ID == "" {
		return true
	}
	r := c.newest(Key{n.Source, compare.Key(n.ID)})
	if r == nil { // Its tags are not known, and a notice is sent only once.
		return Route{Subscriptions: route.Subscriptions}.matches(n.ID, Routing{})
	}
	_, notified := route.last(r)
	return notified || route.matches(n.ID, r.Routing)
}

// Routing returns what is remembered of a resource, by any source. Own reports whether the key's source has it.
func (s Snapshot) Routing(key Key) (routing Routing, own bool) {
	r := s.contents.newest(key)
	if r == nil {
		return Routing{}, false
	}
	return r.Routing, r == s.contents.record(key)
}

func (s *source) observeRouting(routings map[string]Routing, scope Scope) {
	for key, routing := range routings {
		if r := s.Records[key]; r != nil && r.Routing != routing && scope.Has(key) {
			s.edit(key, func(r *record) { r.Routing = routing })
		}
	}
}
