package guard

import (
	"context"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

// Recalled is what the notes of our locks say of a resource.
type Recalled struct {
	// Converting means that one of them guards a conversion.
	Converting bool
	// wanted is what Terraform wanted, where the ledger may have lost that.
	wanted compare.Values
}

// AddTo returns what the ledger has seen, with the wanted values that it lacks.
func (r Recalled) AddTo(seen compare.Seen) compare.Seen {
	if len(r.wanted) > 0 {
		expected := maps.Clone(r.wanted)
		maps.Copy(expected, seen.Expected)
		seen.Expected = expected
	}
	return seen
}

// Recall returns, by [compare.Key], an entry for each of a source's resources that
// has, or had, a lock of ours. With locking off it reads nothing.
func (l *Lister) Recall(ctx context.Context, source string, refs []compare.Ref, before ledger.Snapshot, names *SourceNames) map[string]Recalled {
	if l.guard.Settings.Mode == settings.LocksOff {
		return nil
	}
	keys := make([]string, len(refs))
	for i, ref := range refs {
		keys[i] = compare.Key(ref.ID)
	}
	locks, recalled := l.list(ctx, keys...), map[string]Recalled{}
	for _, key := range keys {
		ours, remembered := slices.DeleteFunc(slices.Clone(locks.listedOn(key)), func(lock Lock) bool { return !l.guard.owner().owns(lock) }), before.Locked(key)
		if remembered == nil && len(ours) == 0 {
			continue
		}
		r := Recalled{}
		resolvedAt, known := before.ResolvedAt(ledger.Key{Source: source, Resource: key})
		for _, lock := range ours {
			r.Converting = r.Converting || lock.Mark.Kind == kindConversion
			// A source that is new to the resource may be the lock's own, renamed.
			renamed := !known && names.lack(lock.Mark)
			if (lock.answersTo(source) || renamed) && resolvedAt.Before(lock.Mark.Since) && (remembered == nil || remembered.Locks[lock.key()] == nil) {
				wanted := maps.Clone(lock.Mark.Wanted)
				maps.Copy(wanted, r.wanted)
				r.wanted = wanted
			}
		}
		recalled[key] = r
	}
	return recalled
}

// Involves reports whether a source's resources, or what carries their locks, have or
// had a lock of ours. Unlike [Lister.Recall] it covers what is not read from Azure. With
// locking off it reads nothing.
func (l *Lister) Involves(ctx context.Context, resources []compare.Resource, before ledger.Snapshot) bool {
	if l.guard.Settings.Mode == settings.LocksOff {
		return false
	}
	keys := make([]string, len(resources))
	for i := range resources {
		keys[i] = compare.Key(Carrier(resources[i]))
	}
	locks := l.list(ctx, keys...)
	return slices.ContainsFunc(keys, func(key string) bool {
		return before.Locked(key) != nil || slices.ContainsFunc(locks.listedOn(key), l.guard.owner().owns)
	})
}
