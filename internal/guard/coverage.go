package guard

import (
	"context"
	"iter"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/report"
)

// Resources returns every resource of the sources, with what would stop its destroy, and
// why some locks are not known. It takes one list for each subscription. Outcome is what
// the pass has done to locks since, if anything.
func (l *Lister) Resources(ctx context.Context, sources []Source, outcome Outcome) (resources iter.Seq[report.Resource], hints []string) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.Result == nil })
	var ids []string
	for _, source := range sources {
		for i := range source.Result.Resources {
			ids = append(ids, source.Result.Resources[i].ID)
		}
	}
	locks := l.list(ctx, ids...)
	if errs := locks.errors(); len(errs) > 0 {
		hints = []string{"Some locks could not be read, so what would stop a destroy is not fully known: " + errs[0].Error()}
	}
	return func(yield func(report.Resource) bool) {
		for i := range sources {
			for _, r := range sources[i].Result.Resources {
				if !yield(report.ResourceOf(r, l.guard.owner().locking(&sources[i], r, locks, outcome.locks))) {
					return
				}
			}
		}
	}, hints
}

// locking names our lock before another, as a finding does. Newer overrides
// what was listed for some scopes.
func (o owner) locking(source *Source, r compare.Resource, locks Locks, newer map[string][]Lock) report.Locking {
	id := armid.ID(compare.Key(r.ID))
	listed, tried := locks.bySubscription[id.Subscription()]
	switch {
	case inDataPlane(r):
		return report.Locking{Lock: compare.LockNone, LockNote: "no lock stops a delete through the data plane"}
	case r.Outcome == compare.Create:
		return report.Locking{Lock: compare.LockNone, LockNote: "it is gone already, or no longer in state"}
	case !tried || listed.err != nil:
		return report.Locking{Lock: compare.LockUnknown, LockNote: "its locks could not be read"}
	}
	found := report.Locking{Lock: compare.LockNone}
	for _, scope := range slices.AppendSeq([]armid.ID{id}, id.Ancestors()) {
		onScope, isNewer := newer[string(scope)]
		if !isNewer {
			onScope = listed.byScope[string(scope)]
		}
		for _, lock := range onScope {
			switch {
			case !lock.stopsDelete():
			case source.manages(lock):
				found.LockNote = "lock " + lock.Name + " does not count: this state manages it, so Terraform can remove it first"
			case o.owns(lock):
				return report.Locking{Lock: compare.LockOurs, LockName: lock.Name, LockScope: lock.Scope}
			case found.LockName == "":
				found.Lock, found.LockName, found.LockScope = compare.LockOther, lock.Name, lock.Scope
			}
		}
	}
	if found.LockName != "" {
		found.LockNote = ""
	}
	return found
}
