package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
)

// Locks is what the guard remembers of azdrift's locks. Whose a lock is, and why it
// is there, is written in the lock: losing this only restarts clocks and repeats
// notices.
type Locks struct {
	// Resources is indexed by [compare.Key].
	Resources map[string]*LockedResource `json:"resources,omitempty"`
	// CapNotified means that reaching the cap has been announced.
	CapNotified bool `json:"cap_told,omitempty"`
}

// LockedResource is a resource that is locked, or should be.
type LockedResource struct {
	// These name it in notices, even once no state holds it.
	Source  string `json:"source,omitempty"`
	Address string `json:"address,omitempty"`
	ID      string `json:"id"`
	// Locks is indexed by the lock's name in lower case.
	Locks map[string]*Lock `json:"held,omitempty"`
	// Missing means that the last pass to look found none of them.
	Missing bool `json:"missing,omitempty"`
	// LeftAloneUntil is set when a person has removed them.
	LeftAloneUntil time.Time `json:"left_alone_until,omitzero"`
	// RefusalNotified means that the failure to lock it has been announced.
	RefusalNotified bool `json:"refusal_told,omitempty"`
}

// Lock is one lock that a pass placed or found.
type Lock struct {
	Automatic bool `json:"automatic,omitempty"`
	// UnseenSince is when it was written, until a read shows it.
	UnseenSince time.Time `json:"unseen_since,omitzero"`
	// DangerAt is the last pass that found it needed.
	DangerAt time.Time `json:"danger_at,omitzero"`
	// SafeSince starts the unbroken run of passes that found it no longer needed.
	SafeSince time.Time `json:"safe_since,omitzero"`
	// Releasing is stored before the lock is deleted, so that after a crash its
	// absence is not taken for a person's wish.
	Releasing bool `json:"releasing,omitempty"`
	// LastNotice is the kind of the last notice about it.
	LastNotice string `json:"told,omitempty"`
}

// clone returns a copy that shares nothing, and whose maps can be written to.
func (l Locks) clone() Locks {
	clone := Locks{Resources: make(map[string]*LockedResource, len(l.Resources)), CapNotified: l.CapNotified}
	for key, resource := range l.Resources {
		if resource == nil {
			continue
		}
		copied := *resource
		copied.Locks = make(map[string]*Lock, len(resource.Locks))
		for name, lock := range resource.Locks {
			if lock != nil {
				copied.Locks[name] = new(*lock)
			}
		}
		clone.Resources[key] = &copied
	}
	return clone
}

// Locks returns a copy of what is remembered of locks, for the caller to change.
func (s Snapshot) Locks() Locks { return s.contents.Locks.clone() }

// Locked returns what is remembered of one resource's locks, or nil.
func (s Snapshot) Locked(key string) *LockedResource { return s.contents.Locks.Resources[key] }

// Protection says whether a lock would stop the delete that a finding fears.
type Protection struct {
	Status compare.LockStatus
	// Headline is news of the lock, if there is any, and Notes enlarge on Status.
	Headline string
	Notes    []string
}

// equal leaves out the wording, and a headline that version 1 can't tell from a note.
func (p Protection) equal(other Protection) bool {
	count := func(p Protection) int { return min(len(p.Headline), 1) + len(p.Notes) }
	return p.Status == other.Status && count(p) == count(other)
}

// AddTo returns a finding with the status, and with the texts as notes that start
// with label. The headline goes first, since messages show only the first few.
func (p Protection) AddTo(f compare.Finding, label string) compare.Finding {
	notes := make([]string, 0, 1+len(f.Notes)+len(p.Notes))
	if p.Headline != "" {
		notes = append(notes, label+p.Headline)
	}
	notes = append(notes, f.Notes...)
	for _, text := range p.Notes {
		notes = append(notes, label+text)
	}
	f.Lock, f.Notes = cmp.Or(p.Status, f.Lock), notes
	return f
}

// LockUpdate is what came of the guard's work.
type LockUpdate struct {
	Locks      Locks
	Notices    []Notice
	Events     []history.Event
	Protection map[Key]Protection
}

// RecordLocks stores what came of the guard's work.
func (l *Ledger) RecordLocks(ctx context.Context, update LockUpdate) error {
	return l.update(ctx, func(c *contents) {
		c.Locks = update.Locks.clone()
		c.addEvents(l.now(), update.Events...)
		for _, notice := range update.Notices {
			c.announce(notice, l.now())
		}
		for key, protection := range update.Protection {
			c.Sources[key.Source].editOpen(key.Resource, func(o *openFinding) { o.Finding.protection = protection })
		}
	})
}
