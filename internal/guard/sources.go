package guard

import (
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// Source is what one pass learned of one state. While it is doubtful, nothing is
// released and the wait for release starts again. While it is busy, a release is only deferred.
type Source struct {
	ledger.SourceResult
	// Input is what Result was judged from. It is needed only if [Lister.Involves]
	// says so, or a finding is [Lockable].
	Input *compare.Source
}

func (s *Source) manages(lock Lock) bool {
	return slices.ContainsFunc(s.Result.ManagedLocks, func(id string) bool { return compare.Key(id) == compare.Key(lock.ID) })
}

// SourceNames is every source that the owner has, which shows a lock whose source
// was renamed or dropped. It is nil in a pass over only some of them.
type SourceNames struct {
	All []string
	// Unlisted may stand for states of unknown names.
	Unlisted []string
}

// lack reports whether the source that a mark names is known to be no more.
func (n *SourceNames) lack(m *Mark) bool {
	return n != nil && !slices.ContainsFunc(n.All, m.isFrom) && !slices.ContainsFunc(n.Unlisted, m.mayBeUnder)
}

// failedToRead reports whether a source, or the listing that yields it, failed.
func (in *Input) failedToRead(name string) bool {
	return slices.ContainsFunc(in.Sources, func(s Source) bool { return s.Unread() && wildcard.MayBeUnder(name+"/", s.Name) })
}

// leftOut reports whether this pass was not meant to read a source, as with --source.
func (in *Input) leftOut(name string) bool {
	return !in.failedToRead(name) && !slices.ContainsFunc(in.Sources, func(s Source) bool { return s.Name == name })
}

// unreadSourceMayNeed reports whether a source that this pass has not seen may need
// a resource's locks. It has none of its own if a conversion's lock covered it.
func (in *Input) unreadSourceMayNeed(r *resource) bool {
	return slices.ContainsFunc(in.Ledger.SourcesOf(r.key), func(name string) bool {
		return in.failedToRead(name) || in.leftOut(name) && keepsLock(in.Ledger.Finding(ledger.Key{Source: name, Resource: r.key}))
	})
}

// neededUnseen returns the resources whose contents were endangered when last seen, and
// that this pass has not looked at.
func (in *Input) neededUnseen() map[string]bool {
	seen, needed := map[string]bool{}, map[string]bool{}
	for i := range in.Sources {
		seen[in.Sources[i].Name] = !in.Sources[i].Unread()
	}
	for _, e := range in.Ledger.Open(func(key ledger.Key) bool { return !seen[key.Source] || !in.Scope.Has(key.Resource) }) {
		if e.Finding.LockID != "" && Lockable(&e.Finding) {
			needed[compare.Key(e.Finding.LockID)] = true
		}
	}
	return needed
}

// missesContents reports whether a lock is there for contents that may lie outside the scope.
func (in *Input) missesContents(lock Lock) bool { return in.Scope != nil && lock.Mark.Contents != "" }

// onlyInOtherSources reports whether a resource is for passes over other sources to judge.
func (in *Input) onlyInOtherSources(r *resource) bool {
	names := in.Ledger.SourcesOf(r.key)
	if len(names) == 0 && in.Names == nil {
		names = []string{r.memory.Source} // No state manages it, but that one may manage its contents.
	}
	return len(r.verdicts) == 0 && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !in.leftOut(name) })
}

// orphaned reports whether no source answers for a lock of ours any more. No pass
// releases such a lock: a rename looks just like a source that is still applied
// but no longer watched, or like another installation with the same owner.
func (in *Input) orphaned(r *resource, lock Lock) bool {
	if lock.Mark.Kind == kindManual || in.missesContents(lock) || len(r.verdictsOn(lock)) > 0 {
		return false
	}
	if i := slices.IndexFunc(in.Sources, func(s Source) bool { return lock.Mark.isFrom(s.Name) }); i >= 0 {
		return !in.Sources[i].Unread()
	}
	// Any source can answer for a conversion's lock.
	mayAnswer := func(s Source) bool {
		return s.Unread() && (lock.Mark.Kind == kindConversion || lock.Mark.mayBeUnder(s.Name))
	}
	if slices.ContainsFunc(in.Sources, mayAnswer) {
		return false
	}
	// Unless another has the resource now, a source may only be away for a few passes.
	return in.Names.lack(lock.Mark) && (r.any(lock.guards) || !slices.ContainsFunc(in.Ledger.RecentlyAbsent(), lock.Mark.isFrom))
}
