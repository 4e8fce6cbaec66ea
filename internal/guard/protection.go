package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/ledger"
)

// Describe says for each finding whether a lock protects it, and writes nothing.
func (l *Lister) Describe(ctx context.Context, in Input) map[ledger.Key]ledger.Protection {
	owner := l.guard.owner()
	return owner.protections(owner.resources(in, l.listWithEarlier(ctx, criticalIDs(in.Findings)), ledger.Locks{}))
}

func (o owner) protections(resources []*resource) map[ledger.Key]ledger.Protection {
	protections, byKey := map[ledger.Key]ledger.Protection{}, map[string]*resource{}
	for _, r := range resources {
		// This pass may have locked or released a parent, which comes first.
		byKey[r.key] = r
		r.inherited = slices.DeleteFunc(r.inherited, func(lock Lock) bool { return byKey[compare.Key(lock.Scope)] != nil })
		for ancestor := range armid.ID(r.key).Ancestors() {
			if parent := byKey[string(ancestor)]; parent != nil {
				r.inherited = append(r.inherited, parent.locks...)
			}
		}
		for _, v := range r.verdicts {
			if v.finding == nil {
				continue
			}
			status, notes := o.statusOf(r, v)
			if v.unsure && status == compare.LockNone && !inDataPlane(v.resource) {
				status = compare.LockUnknown
			}
			if v.wouldLock && inDataPlane(v.resource) {
				notes = append(notes, sideEffects(r.id))
			} else if v.wouldLock {
				notes = slices.Insert(notes, 0, sideEffects(r.id)+" "+limits(v.resource, v.finding.Children))
			}
			protections[v.key] = ledger.Protection{Status: status, Headline: v.headline, Notes: notes}
		}
	}
	return protections
}

func (o owner) statusOf(r *resource, v *verdict) (compare.LockStatus, []string) {
	f := v.finding
	effective, managed := r.blocking(v)
	unlock := o.unlockCommands(r, effective)
	switch ours := unlock != ""; {
	case inDataPlane(v.resource) && destroys(f) && ours:
		return compare.LockNone, []string{beyondLocks, "azdrift has locked what contains it all the same. " + sideEffects(r.id) + " To remove it: " + unlock}
	case inDataPlane(v.resource) && destroys(f):
		return compare.LockNone, []string{beyondLocks}
	case r.unknown != nil:
		return compare.LockUnknown, nil
	case v.gone():
		return compare.LockNone, nil
	case inDataPlane(v.resource):
		return compare.LockUnknown, nil // No lock has a bearing on it.
	case ours && destroys(f):
		return compare.LockOurs, []string{limits(v.resource, f.Children) + " " + sideEffects(r.id), "If the destroy is meant: " + unlock}
	case ours && keepsLock(f) && !v.resource.Converting:
		return compare.LockOurs, []string{"It stays until the configuration and Azure agree. To remove it now: " + unlock}
	case ours:
		return compare.LockOurs, nil
	case !destroys(f) && f.Severity != compare.Critical:
		return compare.LockUnknown, nil // Other locks have no bearing on it.
	case len(effective) > 0:
		return compare.LockOther, []string{fmt.Sprintf("%s is on %s. %s", effective[0].Name, placeOf(effective[0], v.key.Resource), limits(v.resource, f.Children))}
	case len(managed) > 0:
		return compare.LockNone, []string{managed[0].Name + " does not count: this state manages it, so Terraform can remove it first."}
	}
	return compare.LockNone, nil
}

func placeOf(lock Lock, key string) string {
	if compare.Key(lock.Scope) == key {
		return "the resource"
	}
	return lock.Scope
}
