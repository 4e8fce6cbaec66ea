package ledger

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/azdrift/azdrift/internal/history"
)

// contents is everything that outlasts a pass. Only a fresh clone is ever changed,
// and it shares the records that stay the same. So a snapshot costs nothing, and
// comparing two contents costs little.
type contents struct {
	Sources map[string]*source `json:"sources"`
	// Notices wait here until every notifier has had them.
	Notices    []Notice `json:"notices,omitempty"`
	LastNotice int      `json:"last_notice,omitzero"`
	// RetryAfter maps a notifier to the time until which its receiver asked for quiet.
	RetryAfter map[string]time.Time `json:"held,omitempty"`
	// Pages maps a pager to what is open there. Its slices are replaced, never changed.
	Pages map[string][]openPage `json:"pages,omitempty"`

	Locks Locks `json:"locks,omitzero"`
	// Conversions maps a [compare.Key] to when azdrift started to convert it.
	Conversions map[string]time.Time `json:"conversions,omitempty"`
	// Waiting are the lists of children that the next pass reads first. It is replaced, never changed.
	Waiting []string `json:"waiting,omitempty"`
	// QueueFailing means that the event queue's failure has been announced.
	QueueFailing bool `json:"queue_failing,omitzero"`

	// Events wait here for the end of a pass, which moves them to the history.
	Events []history.Event `json:"events,omitempty"`
	// HasHistory is unset in a ledger that an earlier release wrote last.
	HasHistory bool `json:"has_history,omitzero"`

	// sourcesByResource is built when it is first needed, and anew after each change.
	sourcesByResource func() map[string][]string
	// confirmedAt is when this process last saw an open finding again.
	confirmedAt time.Time
}

// source is what is remembered of one state.
type source struct {
	// Records is indexed by [compare.Key]. Change it only through edit and remove.
	Records map[string]*record `json:"resources"`
	// Failure says why the last pass could not check all of it, and Mask how it fails.
	Failure string      `json:"failure,omitempty"`
	Mask    failureMask `json:"blindness,omitzero"`
	// NotifiedMasks is what each notifier has heard of that.
	NotifiedMasks map[string]failureMask `json:"told_failing,omitempty"`
	// Stall is the higher, the more lately it ran into a timeout.
	Stall int64 `json:"stalled_ms,omitzero"`
	// AbsentSince is when a pass first did not cover it.
	AbsentSince     time.Time `json:"absent_since,omitzero"`
	AbsenceNotified bool      `json:"absence_told,omitzero"`

	// ownsRecords means that no other clone has the same map.
	ownsRecords bool
}

func (c *contents) clone() *contents {
	clone := *c
	clone.Sources = make(map[string]*source, len(c.Sources))
	for name, s := range c.Sources {
		copied := *s
		copied.ownsRecords, clone.Sources[name] = false, &copied
	}
	clone.Notices, clone.RetryAfter, clone.Conversions = slices.Clone(c.Notices), maps.Clone(c.RetryAfter), maps.Clone(c.Conversions)
	clone.Events = slices.Clip(c.Events)
	clone.Pages = maps.Clone(c.Pages)
	clone.reindex()
	return &clone
}

func (c *contents) reindex() {
	c.sourcesByResource = sync.OnceValue(func() map[string][]string {
		names := map[string][]string{}
		for name, s := range c.Sources {
			for key := range s.Records {
				names[key] = append(names[key], name)
			}
		}
		return names
	})
}

// sourcesOf returns the sources that have a record of a resource, watched or not, in any order.
func (c *contents) sourcesOf(resource string) []string {
	if len(c.Sources) == 0 {
		return nil
	}
	return c.sourcesByResource()[resource]
}

func (c *contents) equal(other *contents) bool {
	return maps.EqualFunc(c.Sources, other.Sources, (*source).equal) && c.LastNotice == other.LastNotice &&
		slices.EqualFunc(c.Notices, other.Notices, func(a, b Notice) bool { return reflect.DeepEqual(a, b) }) &&
		maps.EqualFunc(c.Pages, other.Pages, slices.Equal) &&
		maps.Equal(c.RetryAfter, other.RetryAfter) && maps.Equal(c.Conversions, other.Conversions) && slices.Equal(c.Waiting, other.Waiting) && c.QueueFailing == other.QueueFailing &&
		c.HasHistory == other.HasHistory && slices.Equal(c.Events, other.Events) && reflect.DeepEqual(c.Locks.clone(), other.Locks.clone())
}

// equal leaves out the wording of a failure, which can differ from one pass to the next.
func (s *source) equal(other *source) bool {
	return s.Mask == other.Mask && maps.Equal(s.NotifiedMasks, other.NotifiedMasks) && s.Stall == other.Stall &&
		s.AbsentSince.Equal(other.AbsentSince) && s.AbsenceNotified == other.AbsenceNotified && maps.EqualFunc(s.Records, other.Records, (*record).equal)
}

func (s *source) absent() bool { return !s.AbsentSince.IsZero() }

// record returns nil if the resource is not known.
func (c *contents) record(key Key) *record {
	if s := c.Sources[key.Source]; s != nil {
		return s.Records[key.Resource]
	}
	return nil
}

// open returns nil if the resource has no open finding.
func (c *contents) open(key Key) *openFinding {
	if r := c.record(key); r != nil {
		return r.Open
	}
	return nil
}

// editOpen changes a copy of an open finding, if there is one.
func (s *source) editOpen(key string, change func(*openFinding)) {
	if s != nil && s.Records[key] != nil && s.Records[key].Open != nil {
		s.edit(key, func(r *record) {
			r.Open = new(*r.Open)
			change(r.Open)
		})
	}
}

// edit changes a copy of a record, or a new one. The copy shares its maps and
// pointers, so change must replace those rather than write through them.
func (s *source) edit(key string, change func(*record)) {
	var r record
	if old := s.Records[key]; old != nil {
		r = *old
	}
	change(&r)
	s.ownRecords()[key] = &r
}

func (s *source) remove(key string) { delete(s.ownRecords(), key) }

func (s *source) ownRecords() map[string]*record {
	if !s.ownsRecords {
		s.Records, s.ownsRecords = maps.Clone(s.Records), true
	}
	return s.Records
}

// with returns a copy of a map, which may be nil, with one entry set.
func with[V any](m map[string]V, key string, value V) map[string]V {
	copied := make(map[string]V, len(m)+1)
	maps.Copy(copied, m)
	copied[key] = value
	return copied
}

// without returns a copy of a map that lacks one entry.
func without[V any](m map[string]V, key string) map[string]V {
	copied := maps.Clone(m)
	delete(copied, key)
	return copied
}
