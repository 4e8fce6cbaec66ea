package ledger

import (
	"maps"
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Locks is what passes remember of azdrift's locks. Whose a lock is, and why it
// is there, is written in the lock: losing this only restarts clocks and repeats
// notices.
type Locks struct {
	// Resources is indexed by [compare.Key].
	Resources map[string]*Guarded `json:"resources,omitempty"`
	// CapTold means that reaching the cap has been announced.
	CapTold bool `json:"cap_told,omitempty"`
}

// Guarded is a resource that is locked, or should be.
type Guarded struct {
	// These name it in notices, even once no state holds it.
	Source  string `json:"source,omitempty"`
	Address string `json:"address,omitempty"`
	ID      string `json:"id"`
	// Held is indexed by the lock's name in lower case.
	Held map[string]*HeldLock `json:"held,omitempty"`
	// Missing means that the last pass to look found none of them.
	Missing bool `json:"missing,omitempty"`
	// LeftAloneUntil is set when a person has removed them.
	LeftAloneUntil time.Time `json:"left_alone_until,omitzero"`
	// RefusalTold means that the failure to lock it has been announced.
	RefusalTold bool `json:"refusal_told,omitempty"`
}

// HeldLock is one lock that a pass placed or found.
type HeldLock struct {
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
	// Told is the kind of the last notice about it.
	Told string `json:"told,omitempty"`
}

// Clone returns a copy that shares nothing, and whose maps can be written to.
func (l Locks) Clone() Locks {
	clone := Locks{Resources: make(map[string]*Guarded, len(l.Resources)), CapTold: l.CapTold}
	for key, guarded := range l.Resources {
		if guarded == nil {
			continue
		}
		copied := *guarded
		copied.Held = make(map[string]*HeldLock, len(guarded.Held))
		for name, held := range guarded.Held {
			if held != nil {
				copied.Held[name] = new(*held)
			}
		}
		clone.Resources[key] = &copied
	}
	return clone
}

// Holds reports whether a pass has placed or found a lock.
func (l Locks) Holds(key, name string) bool {
	guarded := l.Resources[key]
	return guarded != nil && guarded.Held[name] != nil
}

// NoteConversion records that azdrift has started to convert a resource.
func (l *Ledger) NoteConversion(id string, now time.Time) {
	if l.Conversions == nil {
		l.Conversions = map[string]time.Time{}
	}
	l.Conversions[compare.Key(id)] = now
}

// FollowsConversion reports whether there is a conversion to ask Azure about,
// whatever the resource's body shows: one that failed leaves no trace there.
func (l *Ledger) FollowsConversion(source, key string) bool {
	if _, started := l.Conversions[key]; started {
		return true
	}
	record := l.Record(source, key)
	return record != nil && record.Open != nil && record.Open.Finding.Class == compare.ClassConverting
}

// ForgetConversions drops the old ones. If one still runs, its open finding
// keeps the question alive.
func (l *Ledger) ForgetConversions(now time.Time) {
	const memory = 30 * 24 * time.Hour
	maps.DeleteFunc(l.Conversions, func(_ string, started time.Time) bool { return now.Sub(started) > memory })
}
