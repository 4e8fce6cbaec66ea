package guard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
)

// Standing says what a look at the states shows about a locked resource.
type Standing string

// The standings.
const (
	Endangered Standing = "endangered"
	// Quiet means that no danger shows, which is less than a release takes.
	Quiet     Standing = "quiet"
	Orphan    Standing = "orphan"
	Unchecked Standing = "unchecked"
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
	Status  Standing  `json:"status"`
}

// Stranger is a lock that some azdrift set, but that is not ours to change.
type Stranger struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Owner is empty if the lock was edited, or is of a newer format.
	Owner string `json:"owner"`
}

// Listing is the locks in some subscriptions.
type Listing struct {
	Locks     []Entry    `json:"locks"`
	Strangers []Stranger `json:"not_ours"`
	// Errors are those of the subscriptions that could not be listed.
	Errors []error `json:"-"`
}

// List lists our locks in subscriptions. Whole means that the sources are all
// that the owner has, so that a lock which none answers for is an orphan.
func (s *Survey) List(ctx context.Context, subscriptions map[string]bool, sources []Source, findings []*compare.Finding, whole bool) Listing {
	s.load(ctx, subscriptions)
	listing := Listing{Locks: []Entry{}, Strangers: []Stranger{}}
	for _, subscription := range slices.Sorted(maps.Keys(subscriptions)) {
		if err := s.lists[subscription].err; err != nil {
			listing.Errors = append(listing.Errors, err)
		}
	}
	for _, at := range s.sites(sources, findings, ledger.Locks{}) {
		for _, lock := range at.locks {
			if s.Owns(lock) {
				listing.Locks = append(listing.Locks, at.entry(lock, sources, whole))
			}
		}
	}
	for _, lock := range s.listed() {
		if stranger, is := s.Stranger(lock); is {
			listing.Strangers = append(listing.Strangers, stranger)
		}
	}
	slices.SortFunc(listing.Strangers, func(a, b Stranger) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Name, b.Name)) })
	return listing
}

// Stranger reports whether a lock looks like azdrift's, and is not ours.
func (g Guard) Stranger(lock Lock) (Stranger, bool) {
	stranger := Stranger{ID: lock.Scope, Name: lock.Name}
	if lock.Mark != nil {
		stranger.Owner = lock.Mark.Owner
	}
	return stranger, !g.Owns(lock) && strings.HasPrefix(lock.key(), namePrefix)
}

func (at *site) entry(lock Lock, sources []Source, whole bool) Entry {
	m := lock.Mark
	e := Entry{
		ID: at.id, Name: lock.Name, Kind: m.Kind, Owner: m.Owner, Source: m.Source, Address: m.Address,
		Since: m.Since, Reason: m.reason(), Target: m.Target, Status: Quiet,
	}
	judges := at.judges(lock)
	if len(judges) > 0 {
		e.Source, e.Address = judges[0].source.Name, judges[0].resource.Address
	}
	itsOwnRead := slices.ContainsFunc(sources, func(s Source) bool { return m.isFrom(s.Name) && s.Result != nil })
	allRead := whole && !slices.ContainsFunc(sources, func(s Source) bool { return s.Result == nil })
	switch {
	case len(judges) == 0 && (itsOwnRead || allRead):
		e.Status = Orphan
	case at.any((*watcher).unsettled):
		e.Status = Endangered
	case len(at.watchers) == 0 || at.any((*watcher).blind):
		e.Status = Unchecked
	}
	return e
}

func (m Mark) reason() string {
	switch m.Kind {
	case Manual:
		return "set by hand"
	case Conversion:
		return "a redundancy change to " + m.Target
	}
	var wanted []string
	for _, attribute := range slices.Sorted(maps.Keys(m.Wanted)) {
		wanted = append(wanted, attribute+" = "+cmp.Or(m.Wanted[attribute], `""`))
	}
	if len(wanted) == 0 {
		return "an apply would have destroyed it"
	}
	return "an apply would have destroyed it, to get " + strings.Join(wanted, ", ")
}
