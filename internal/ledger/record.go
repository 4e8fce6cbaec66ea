package ledger

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Key identifies a finding: a source's name, and a resource's [compare.Key].
type Key struct{ Source, Resource string }

// KeyOf returns a finding's key. An import whose id is not known goes by its address.
func KeyOf(f *compare.Finding) Key { return Key{f.Source, compare.Key(cmp.Or(f.ID, f.Address))} }

// keyOfResource is empty for an instance of the state that lacks its id, and so was not checked.
func keyOfResource(r *compare.Resource) string {
	if !r.Checked {
		return compare.Key(r.ID)
	}
	return compare.Key(cmp.Or(r.ID, r.Address))
}

// record is what is remembered of one resource in one source.
type record struct {
	Seen    compare.Seen `json:"-"`
	Routing Routing      `json:"routing,omitzero"`

	Open *openFinding `json:"open,omitempty"`
	Ack  *ack         `json:"ack,omitempty"`
	// Closed is kept until each notifier that knew of the finding has heard of its end.
	Closed *closedFinding `json:"closed,omitempty"`
	// Notified is what each notifier last heard.
	Notified map[string]notification `json:"told,omitempty"`
	// ResolvedAt is when someone last closed a finding by hand.
	ResolvedAt time.Time `json:"resolved_at,omitzero"`
	// UnmanagedAt is when the state was first seen not to hold the resource.
	UnmanagedAt time.Time `json:"unmanaged_at,omitzero"`

	// ending and endedBy say, for the history, why the last finding ended and who ended it.
	ending, endedBy string
}

// finding is the judge's verdict, with the guard's beside it.
type finding struct {
	compare.Finding
	protection Protection
}

// openFinding has not been seen to end.
type openFinding struct {
	Finding   finding   `json:"finding"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	// Unknown is why the configuration was unknown when the finding was last seen, if it was.
	Unknown string `json:"gap,omitempty"`
	// Carried means that the last pass could neither confirm nor close it.
	Carried bool `json:"carried,omitzero"`
}

type closedFinding struct {
	Finding finding `json:"finding"`
	Reason  string  `json:"reason"`
}

// ack silences a finding until a time, unless it gets worse than it was.
type ack struct {
	Reason string      `json:"reason"`
	Until  time.Time   `json:"until"`
	Was    fingerprint `json:"was"`
	By     string      `json:"by,omitempty"`
	At     time.Time   `json:"at,omitzero"`
	// deferral means that a pass set it, for the next one to take back.
	deferral bool
}

type notification struct {
	At  time.Time   `json:"at"`
	Was fingerprint `json:"was"`
	// Page is the key of the page that has the finding, if the notifier is a pager.
	Page string `json:"page,omitempty"`
}

func (r *record) equal(other *record) bool {
	return r == other || sameSeen(r.Seen, other.Seen) && r.Routing == other.Routing && r.Open.equal(other.Open) && reflect.DeepEqual(r.Ack, other.Ack) &&
		reflect.DeepEqual(r.Closed, other.Closed) && r.ResolvedAt.Equal(other.ResolvedAt) && r.UnmanagedAt.Equal(other.UnmanagedAt) &&
		maps.EqualFunc(r.Notified, other.Notified, func(a, b notification) bool { return reflect.DeepEqual(a, b) })
}

func sameSeen(a, b compare.Seen) bool {
	return a.Created == b.Created && maps.Equal(a.Values, b.Values) && maps.Equal(a.Expected, b.Expected) &&
		maps.Equal(a.Overridden, b.Overridden) && slices.Equal(a.Agreed, b.Agreed) && maps.Equal(a.Trusted, b.Trusted) && a.Serial == b.Serial
}

// equal leaves out the wording and LastSeen, which [Ledger.save] stores now and then.
func (o *openFinding) equal(other *openFinding) bool {
	if o == other || o == nil || other == nil {
		return o == other
	}
	return o.FirstSeen.Equal(other.FirstSeen) && o.Carried == other.Carried && o.Unknown == other.Unknown && o.Finding.equal(&other.Finding)
}

// equal covers all that a later pass, or another process, decides by.
func (f *finding) equal(other *finding) bool {
	sameChange := func(a, b compare.Change) bool {
		a.Reason, a.Position = b.Reason, b.Position
		return a == b
	}
	sameAddress := func(a, b compare.Link) bool { return a.Address == b.Address }
	return f.Address == other.Address && f.Severity == other.Severity && f.Outcome == other.Outcome && f.Class == other.Class && f.Basis == other.Basis &&
		f.Unconfirmed == other.Unconfirmed && f.Shared == other.Shared && f.LockID == other.LockID && f.NoLock == other.NoLock &&
		slices.EqualFunc(f.Changes, other.Changes, sameChange) && slices.EqualFunc(f.Chain, other.Chain, sameAddress) && slices.Equal(f.Children, other.Children) &&
		reflect.DeepEqual(f.Origin, other.Origin) && reflect.DeepEqual(f.ChangedBy, other.ChangedBy) && f.protection.equal(other.protection)
}

func (o *openFinding) critical() bool { return o != nil && o.Finding.Severity == compare.Critical }

// outranks reports whether the open finding is more severe than f, which may be nil.
func (o *openFinding) outranks(f *compare.Finding) bool {
	return o != nil && (f == nil || f.Severity.Rank() < o.Finding.Severity.Rank())
}

// silence returns the acknowledgement that covers a finding, or nil.
func (r *record) silence(f *compare.Finding, now time.Time) *compare.Silence {
	if r == nil || r.Ack == nil || r.Ack.expired(now) || fingerprintOf(f).worseThan(r.Ack.Was) {
		return nil
	}
	return &compare.Silence{By: compare.SilencedByAck, Reason: r.Ack.Reason, Until: r.Ack.Until}
}

// expired holds for an ack that is kept only until each notifier has heard so.
func (a *ack) expired(now time.Time) bool { return a != nil && !now.Before(a.Until) }

func (r *record) close(reason string) {
	if r.Open != nil && len(r.Notified) > 0 {
		r.Closed = &closedFinding{r.Open.Finding, reason}
	}
	r.Open, r.Ack, r.ending, r.endedBy = nil, nil, reason, ""
}

// drop lets go of a finding without calling it resolved.
func (r *record) drop(reason string) {
	r.close(reason)
	r.Closed, r.Notified = nil, nil
}

func (r *record) exclude() { r.drop("It is now excluded, so azdrift has stopped watching it.") }
