package ledger

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
)

// Snapshot is the ledger at one moment, and never changes. The zero value is empty.
// What it returns shares maps and slices with it, so callers must not write to them.
type Snapshot struct{ contents contents }

// Entry is an open finding, as the judge gave it, with what else is known of it.
type Entry struct {
	Finding    compare.Finding
	Protection Protection
	// Staleness says when it was last confirmed, if the last pass could not.
	Staleness string
	// Deferred means that it is a deletion which waits one pass for a Terraform run.
	Deferred bool
}

func (r *record) entry() Entry {
	e := Entry{Finding: r.Open.Finding.Finding, Protection: r.Open.Finding.protection, Deferred: r.Ack != nil && r.Ack.deferral}
	if r.Open.Carried {
		e.Staleness = "Last confirmed at " + history.Timestamp(r.Open.LastSeen) + "; it could not be checked since."
	}
	return e
}

// Open returns the wanted open findings of the sources that are still watched, by source and address.
func (s Snapshot) Open(wanted func(Key) bool) []Entry {
	var records []*record
	for name, source := range s.contents.Sources {
		for key, r := range source.Records {
			if r.Open != nil && !source.absent() && wanted(Key{name, key}) {
				records = append(records, r)
			}
		}
	}
	slices.SortFunc(records, func(a, b *record) int {
		return cmp.Or(cmp.Compare(a.Open.Finding.Source, b.Open.Finding.Source), cmp.Compare(a.Open.Finding.Address, b.Open.Finding.Address))
	})
	open := make([]Entry, len(records))
	for i, r := range records {
		open[i] = r.entry()
	}
	return open
}

// Finding returns an open finding, or nil.
func (s Snapshot) Finding(key Key) *compare.Finding {
	if o := s.contents.open(key); o != nil {
		return &o.Finding.Finding
	}
	return nil
}

// FirstSeen returns when an open finding was first seen, or else the zero time.
func (s Snapshot) FirstSeen(key Key) time.Time {
	if o := s.contents.open(key); o != nil {
		return o.FirstSeen
	}
	return time.Time{}
}

// Findings returns a source's open findings, worst first, even if it is no longer watched.
func (s Snapshot) Findings(source string) []compare.Finding {
	var findings []compare.Finding
	for _, r := range s.records(source) {
		if r.Open != nil {
			findings = append(findings, r.Open.Finding.Finding)
		}
	}
	compare.SortFindings(findings)
	return findings
}

func (s Snapshot) records(source string) map[string]*record {
	if known := s.contents.Sources[source]; known != nil {
		return known.Records
	}
	return nil
}

// Silence returns the acknowledgement that covers a finding, or nil.
func (s Snapshot) Silence(f *compare.Finding, now time.Time) *compare.Silence {
	return s.contents.record(KeyOf(f)).silence(f, now)
}

// NotifiedAsCritical reports whether any notifier last heard of a finding as critical.
func (s Snapshot) NotifiedAsCritical(key Key) bool {
	r := s.contents.record(key)
	critical := func(n notification) bool { return n.Was.Severity == compare.Critical }
	return r != nil && slices.ContainsFunc(slices.Collect(maps.Values(r.Notified)), critical)
}

// ResolvedAt returns when someone last resolved a resource's finding, and whether
// the source was ever seen to hold the resource.
func (s Snapshot) ResolvedAt(key Key) (at time.Time, known bool) {
	if r := s.contents.record(key); r != nil {
		return r.ResolvedAt, true
	}
	return time.Time{}, false
}

// Converting reports whether there is a conversion to ask Azure about, whatever
// the resource's body shows: one that failed leaves no trace there.
func (s Snapshot) Converting(key Key) bool {
	_, started := s.contents.Conversions[key.Resource]
	f := s.Finding(key)
	return started || f != nil && f.Class == compare.ClassConverting
}

// Waiting returns the lists of children that the last full pass left for the next.
func (s Snapshot) Waiting() []string { return s.contents.Waiting }

// Sources returns the name of every source, in order.
func (s Snapshot) Sources() []string { return slices.Sorted(maps.Keys(s.contents.Sources)) }

// SourcesOf returns the watched sources that have a record of a resource, in any order.
func (s Snapshot) SourcesOf(resource string) []string {
	return slices.DeleteFunc(slices.Clone(s.contents.sourcesOf(resource)), func(name string) bool { return s.contents.Sources[name].absent() })
}

// Resources yields the resources of the sources that are still watched, in any order.
func (s Snapshot) Resources() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for name, source := range s.contents.Sources {
			for resource := range source.Records {
				if !source.absent() && !yield(Key{name, resource}) {
					return
				}
			}
		}
	}
}

// Watches reports whether a full pass has met a source, and the last one still did.
func (s Snapshot) Watches(source string) bool {
	known := s.contents.Sources[source]
	return known != nil && !known.absent()
}

// RecentlyAbsent returns the sources that have gone missing too lately for that to be news.
func (s Snapshot) RecentlyAbsent() []string {
	var names []string
	for name, source := range s.contents.Sources {
		if source.absent() && !source.AbsenceNotified && len(source.Records) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// HasResources reports whether a source held any resource when it was last read.
func (s Snapshot) HasResources(source string) bool {
	for _, r := range s.records(source) {
		if r.UnmanagedAt.IsZero() {
			return true
		}
	}
	return false
}

// Failing reports whether a source failed last time. Stall is the higher, the more
// lately it ran into a timeout.
func (s Snapshot) Failing(source string) (stall int64, failing bool) {
	if known := s.contents.Sources[source]; known != nil && known.Failure != "" {
		return known.Stall, true
	}
	return 0, false
}

// Seen returns what is remembered of some resources of a source. The newest record
// counts, whichever source has it, so that renaming a source, or moving a resource
// between states, forgets no pending replace.
func (s Snapshot) Seen(source string, refs []compare.Ref) map[string]compare.Seen {
	seen := make(map[string]compare.Seen, len(s.records(source)))
	for _, ref := range refs {
		key := compare.Key(ref.ID)
		if r := s.contents.newest(Key{source, key}); r != nil {
			seen[key] = r.Seen
		}
	}
	return seen
}

func (c *contents) newest(key Key) *record {
	best, bestName := c.record(key), key.Source
	if best != nil && c.Sources[bestName].watchedUntil(best).Equal(stillWatched) {
		return best
	}
	for _, name := range c.sourcesOf(key.Resource) {
		other := c.Sources[name]
		r := other.Records[key.Resource]
		if best == nil || cmp.Or(
			other.watchedUntil(r).Compare(c.Sources[bestName].watchedUntil(best)),
			cmp.Compare(len(r.Seen.Expected), len(best.Seen.Expected)),
			cmp.Compare(bestName, name),
		) > 0 {
			best, bestName = r, name
		}
	}
	return best
}

var stillWatched = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// watchedUntil returns when the source went missing or let go of the resource.
func (s *source) watchedUntil(r *record) time.Time {
	return cmp.Or(r.UnmanagedAt, s.AbsentSince, stillWatched)
}

// Unrecorded returns a result's Seen without what observing it would only confirm.
// A pass holds every result until its end, and nearly all resources are as they were.
func (s Snapshot) Unrecorded(source string, result *compare.Result) map[string]compare.Seen {
	records := s.records(source)
	if len(records) == 0 {
		return result.Seen
	}
	news := map[string]compare.Seen{}
	for i := range result.Resources {
		key := compare.Key(result.Resources[i].ID)
		seen, found := result.Seen[key]
		// record.verdictStands needs all whose configuration is unknown.
		if r := records[key]; found && (r == nil || result.Resources[i].Basis == compare.BasisState ||
			len(seen.Expected)+len(seen.Overridden) > 0 || !sameSeen(r.Seen, seen)) {
			news[key] = seen
		}
	}
	return news
}
