package guard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/internal/ledger"
)

// Status says what a look at the states shows about a locked resource.
type Status string

// The statuses.
const (
	Endangered Status = "endangered"
	// Quiet means that no danger shows, which is less than a release takes.
	Quiet     Status = "quiet"
	Orphan    Status = "orphan"
	Unchecked Status = "unchecked"
)

// Entry is one of our locks, for people and scripts.
type Entry struct {
	// ID is that of the locked resource.
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Kind    Kind      `json:"kind"`
	Owner   string    `json:"owner"`
	Source  string    `json:"source"`
	Address string    `json:"address"`
	Since   time.Time `json:"since"`
	Reason  string    `json:"reason"`
	Target  string    `json:"target,omitempty"`
	Status  Status    `json:"status"`
}

// ForeignLock is a lock that some azdrift set, but that is not ours to change.
type ForeignLock struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Owner is empty if the lock was edited, or is of a newer format.
	Owner string `json:"owner"`
}

// Listing is the locks in some subscriptions.
type Listing struct {
	Locks   []Entry       `json:"locks"`
	Foreign []ForeignLock `json:"not_ours"`
	// Errors are those of the subscriptions that could not be listed.
	Errors []error `json:"-"`
	// Subscriptions counts those that were tried.
	Subscriptions int `json:"-"`
}

// List lists our locks in the subscriptions of these ids. Whole means that the sources
// are all that the owner has, so that a lock which none answers for is an orphan.
func (l *Lister) List(ctx context.Context, ids []string, in Input, whole bool) Listing {
	locks, owner := l.list(ctx, ids...), l.guard.owner()
	listing := Listing{Locks: []Entry{}, Foreign: []ForeignLock{}, Errors: locks.errors(), Subscriptions: len(locks.bySubscription)}
	for _, r := range owner.resources(in, locks, ledger.Locks{}) {
		for _, lock := range r.locks {
			if owner.owns(lock) {
				listing.Locks = append(listing.Locks, r.entry(lock, in.Sources, whole))
			}
		}
	}
	for _, lock := range locks.all() {
		if foreign, is := l.guard.Foreign(lock); is {
			listing.Foreign = append(listing.Foreign, foreign)
		}
	}
	slices.SortFunc(listing.Foreign, func(a, b ForeignLock) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Name, b.Name)) })
	return listing
}

// Foreign reports whether a lock looks like azdrift's, and is not ours.
func (g Guard) Foreign(lock Lock) (ForeignLock, bool) {
	foreign := ForeignLock{ID: lock.Scope, Name: lock.Name}
	if lock.Mark != nil {
		foreign.Owner = lock.Mark.Owner
	}
	return foreign, !g.owner().owns(lock) && strings.HasPrefix(lock.key(), namePrefix)
}

func (r *resource) entry(lock Lock, sources []Source, whole bool) Entry {
	m := lock.Mark
	e := Entry{
		ID: r.id, Name: lock.Name, Kind: m.Kind, Owner: m.Owner, Source: m.Source, Address: m.Address,
		Since: m.Since, Reason: m.reason(), Target: m.Target, Status: Quiet,
	}
	verdicts := r.verdictsOn(lock)
	if guarded := slices.DeleteFunc(slices.Clone(verdicts), func(v *verdict) bool { return !lock.guards(v) }); len(guarded) > 0 {
		e.Source, e.Address = primary(guarded).source.Name, primary(guarded).resource.Address
	}
	itsOwnRead := slices.ContainsFunc(sources, func(s Source) bool { return m.isFrom(s.Name) && s.Result != nil })
	allRead := whole && !slices.ContainsFunc(sources, func(s Source) bool { return s.Result == nil })
	switch {
	case len(verdicts) == 0 && (itsOwnRead || allRead):
		e.Status = Orphan
	case r.keeps(lock):
		e.Status = Endangered
	case len(r.verdicts) == 0 || r.any((*verdict).doubtful):
		e.Status = Unchecked
	}
	return e
}

func (m Mark) reason() string {
	switch m.Kind {
	case kindManual:
		return "set by hand"
	case kindConversion:
		return "a redundancy change to " + m.Target
	}
	if !m.forItself() {
		return "an apply would have destroyed something in it"
	}
	var wanted []string
	for _, attribute := range slices.Sorted(maps.Keys(m.Wanted)) {
		wanted = append(wanted, attribute+" = "+cmp.Or(m.Wanted[attribute], `""`))
	}
	reason := "an apply would have destroyed it"
	if len(wanted) > 0 {
		reason += ", to get " + strings.Join(wanted, ", ")
	}
	if m.Contents != "" {
		reason += "; and something in it"
	}
	return reason
}
