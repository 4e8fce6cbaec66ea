package guard

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/report"
)

// Why a write is dropped once the resource has been read again.
var (
	errNeedless = errors.New("it no longer needs a lock")
	errUnsafe   = errors.New("a second look shows a change, or a conversion")
)

// inParallel keeps a slow call from using up the time of all the others.
func inParallel(n int, do func(i int)) {
	const callsAtOnce = 16
	parallel.Each(n, callsAtOnce, do)
}

// Outcome is what came of a plan.
type Outcome struct {
	ledger.LockUpdate
	// Problems make the pass incomplete.
	Problems []report.Error
	// Remarks are about locks, and belong to no finding.
	Remarks []string

	// locks are those that are now on each resource of the plan, by [compare.Key].
	locks map[string][]Lock
}

// Apply carries a plan out if the mode is enforce, and otherwise says what that
// would do. It uses the plan up. Before any release it calls save, which must store
// its argument; if that fails, nothing is released.
func (g Guard) Apply(ctx context.Context, p *Plan, save func(ledger.LockUpdate) error) Outcome {
	if p.enforcing() {
		ctx, cancel := context.WithTimeout(ctx, g.timeout())
		defer cancel()
		g.applyPlacements(ctx, p)
		g.applyReleases(ctx, p, save)
	} else {
		p.preview()
	}
	locks := map[string][]Lock{}
	for _, r := range p.resources {
		if r.unknown == nil {
			locks[r.key] = r.locks
		}
	}
	return Outcome{ledger.LockUpdate{Locks: p.locksToStore(), Notices: p.notices, Events: p.events, Protection: p.owner.protections(p.resources)}, p.problems, p.remarks, locks}
}

func (p *Plan) locksToStore() ledger.Locks {
	kept := ledger.Locks{Resources: maps.Clone(p.memory.Resources), CapNotified: p.memory.CapNotified}
	maps.DeleteFunc(kept.Resources, func(_ string, r *ledger.LockedResource) bool {
		return len(r.Locks) == 0 && !r.RefusalNotified && !p.now.Before(r.LeftAloneUntil)
	})
	return kept
}

func (p *Plan) preview() {
	for _, step := range p.placements {
		if !step.renewal {
			for _, v := range step.verdicts {
				v.wouldLock, v.headline = true, `Dry run: with mode = "enforce", azdrift would lock it now.`
			}
			p.remark(step.resource, "dry run: would lock it.")
		}
	}
	for _, step := range p.releases {
		p.remark(step.resource, "dry run: would release the lock %s.", step.lock.Name)
	}
}

// placed is what came of a placement. The name is set once there is one to write to.
type placed struct {
	name string
	seen bool
	err  error
}

func (g Guard) applyPlacements(ctx context.Context, p *Plan) {
	results := make([]placed, len(p.placements))
	inParallel(len(results), func(i int) { results[i] = g.place(ctx, p.placements[i]) })
	for i, result := range results {
		result.err = g.nameTimeout(result.err)
		p.recordPlacement(p.placements[i], result)
	}
}

// place reads the resource and the lock once more, and then writes the lock.
func (g Guard) place(ctx context.Context, step *placement) placed {
	r := step.resource
	switch live, err := g.Read(ctx, r.id, false); {
	case errors.Is(err, ErrGone) || err == nil && !slices.ContainsFunc(step.verdicts, func(v *verdict) bool { return v.stillNeedsLock(live) }):
		return placed{err: errNeedless}
	case err != nil:
		return placed{err: err}
	}
	lock, err := g.claim(ctx, r.id, step.mark, r.locks)
	if err != nil {
		return placed{err: err}
	}
	switch remembered := r.memory.Locks[lock.key()]; {
	case remembered != nil && remembered.Releasing:
	case lock.Mark == nil && step.renewal:
		return placed{err: errNeedless} // Someone has just unlocked it.
	case lock.Mark != nil && lock.Mark.sameDanger(step.mark):
		return placed{name: lock.key(), seen: true} // Only the list was behind.
	}
	seen, err := g.put(ctx, r.id, lock.key(), step.mark)
	return placed{lock.key(), seen, err}
}

func (v *verdict) stillNeedsLock(live compare.Live) bool {
	again, changed := v.judgeAgain(live)
	// A conversion that only its status shows was not asked about this time.
	return !changed || v.source.Doubtful || v.resource.Converting ||
		slices.ContainsFunc(again, func(x compare.Explanation) bool { return Lockable(x.Finding) })
}

func (p *Plan) recordPlacement(step *placement, result placed) {
	r, v := step.resource, primary(step.verdicts)
	switch {
	case errors.Is(result.err, errNeedless):
		if !step.renewal {
			setHeadline(step.verdicts, "Not locked: the resource has changed since it was checked, and needs no lock now.", false)
		}
		return
	case result.err != nil && step.renewal:
		p.fail(v.source.Name, "the lock of "+v.resource.Address+" could not be renewed: "+result.err.Error(), "")
		return
	case result.err != nil:
		p.refuse(r, step.verdicts, result.err, result.name != "" && !errors.Is(result.err, azure.ErrForbidden))
		return
	}
	remembered := &ledger.Lock{Automatic: true, DangerAt: p.now}
	if !result.seen {
		remembered.UnseenSince = p.now
		setHeadline(step.verdicts, "Azure accepted the lock, and can take a few minutes to enforce it.", false)
	}
	r.memory.Locks[result.name], r.memory.RefusalNotified = remembered, false
	if step.renewal {
		return
	}
	mark := step.mark
	mark.Owner = clip(mark.Owner, maxOwner)
	r.locks = append(r.locks, Lock{azure.Lock{Scope: r.id, Name: result.name, Level: canNotDelete}, &mark})
	p.remark(r, "locked.")
	p.record(r, history.Locked, result.name, history.ByPass, mark.reason())
	if v := p.firstNotified(step.verdicts); v != nil {
		p.announce(r, v, noticePlaced, compare.Warning, placedText(r.id, v))
	}
}

func (g Guard) applyReleases(ctx context.Context, p *Plan, save func(ledger.LockUpdate) error) {
	if len(p.releases) == 0 {
		return
	}
	for _, step := range p.releases {
		step.remembered.Releasing = true
	}
	errs := slices.Repeat([]error{save(ledger.LockUpdate{Locks: p.locksToStore()})}, len(p.releases))
	tried := make([]bool, len(errs))
	if errs[0] == nil {
		inParallel(len(errs), func(i int) { tried[i], errs[i] = g.release(ctx, p, p.releases[i]) })
	}
	for i, step := range p.releases {
		r := step.resource
		step.remembered.Releasing = tried[i] || step.remembered.LastNotice == NoticeReleased
		switch err := g.nameTimeout(errs[i]); {
		case errors.Is(err, errUnsafe) || errors.Is(err, errChanged):
			p.remark(r, "not released: %s.", err)
		case err != nil:
			p.fail(r.memory.Source, "the lock of "+r.memory.Address+" could not be released: "+err.Error(), "")
		default:
			r.locks = slices.DeleteFunc(r.locks, func(lock Lock) bool { return lock.key() == step.lock.key() })
		}
	}
	// Only now is it known which locks are left.
	for i, step := range p.releases {
		if errs[i] == nil {
			p.announceRelease(step.resource, step.lock.key(), step.remembered)
		}
	}
}

// release reads the resource and the lock once more, and then deletes the lock.
// Unless that was tried, the lock is sure to be still there.
func (g Guard) release(ctx context.Context, p *Plan, step *release) (tried bool, err error) {
	switch live, err := g.Read(ctx, step.resource.id, step.lock.Mark.Kind == kindConversion); {
	case errors.Is(err, ErrGone) || err == nil && !p.stillSafe(step, live):
		return false, errUnsafe
	case err != nil:
		return false, err
	}
	err = g.remove(ctx, step.lock)
	return !errors.Is(err, errChanged) && !errors.Is(err, azure.ErrForbidden), err
}

func (p *Plan) stillSafe(step *release, live compare.Live) bool {
	if status := live.Conversion.Status; status == compare.ConversionRunning || status == compare.ConversionUnknown || live.Properties[ConvertingPath] == "true" {
		return false
	}
	return !step.resource.any(func(v *verdict) bool {
		again, _ := v.judgeAgain(live)
		return slices.ContainsFunc(again, func(x compare.Explanation) bool {
			return Lockable(x.Finding) || step.lock.guards(v) && (keepsLock(x.Finding) || x.Resource.Converting ||
				step.lock.answersTo(v.source.Name) && step.lock.Mark.missingEvidence(x, live, p.resolved(step, v)) != "")
		})
	})
}
