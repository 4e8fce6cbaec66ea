// Package pass makes one pass: resolve, read, judge, remember, guard, notify. A scan
// stops after judging. A source that fails becomes an error in the result, and the
// others go on.
package pass

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/notify"
)

// Runner makes whole passes: the daemon's, and the one of run --once. Its scanner
// must have a ledger.
type Runner struct {
	Scanner
	Notifiers []Notifier
	// Heartbeat may be nil.
	Heartbeat *notify.Heartbeat
	// Queue is nil unless the daemon is to read events.
	Queue *azure.Queue
	Now   func() time.Time
	// Resources, if set, is kept up to date for the status page.
	Resources *atomic.Pointer[report.ResourceTable]

	// mutex is held for a whole pass, except while a full one scans.
	mutex sync.Mutex
	// rechecked is nil but for that time. It gathers the scopes of the passes made meanwhile.
	rechecked Scope
	// paths are those of the last full pass.
	paths sources.Paths
}

// Result is what came of a pass.
type Result struct {
	// Report has the findings that could not be confirmed this time as well.
	Report            *report.Report
	Started, Finished time.Time
	// Succeeded is false only if nothing could be checked.
	Succeeded  bool
	Deliveries []Delivery
	Work       Work
	// Scope is what it was about in the end.
	Scope Scope
	// Stored means that the ledger's store has all that came of it.
	Stored bool
	// Failed says which targets of a recheck are worth another try.
	Failed map[Target]bool
	// Unsettled are resources, by key, that should be read again soon.
	Unsettled []string
}

// Run makes one pass over a scope. If ctx ends it stops early, and concludes nothing
// from a scan that was cut short. No other failure stops it: warnings must go out.
func (r *Runner) Run(ctx context.Context, scope Scope) Result {
	return r.run(ctx, request{scope: maps.Clone(scope)})
}

func (r *Runner) run(ctx context.Context, q request) Result {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var errs errorList
	if r.rechecked == nil { // Or else the full pass under way holds the lease.
		release, err := r.lease(ctx)
		defer release()
		errs.add("", err)
	}
	started, scope := r.Now(), q.scope
	q.now, q.forLedger = started, true
	errs.add("", r.Ledger.Sync(ctx))

	// The deadline is the scan's alone, so that a slow one still warns.
	scanning, cancel := context.WithTimeout(ctx, time.Duration(r.Settings.PassTimeout))
	defer cancel()
	var scan *Scan
	var postponed []string
	if scope == nil {
		scan = r.scanUnlocked(ctx, scanning, q)
	} else {
		scan = r.scan(scanning, q)
		if postponed = scan.settleScope(q.wholeStates); r.rechecked != nil {
			maps.Copy(r.rechecked, scope)
		}
	}
	if ctx.Err() != nil {
		errs.add("", errors.New("the pass was interrupted"))
		findings := scan.findings()
		for i, f := range findings {
			findings[i] = r.present(ledger.Entry{Finding: f}, scan.before, started)
		}
		return Result{Report: scan.report(findings, errs, nil), Started: started, Finished: r.Now()}
	}

	errs.add("", r.Ledger.Observe(ctx, ledger.Observation{
		Started: started, Sources: sourceResults(scan.results), Scope: scope, AllSources: r.Only == "", Waiting: scan.waiting,
	}))
	scan.dropSeen()
	observed := r.Ledger.Snapshot()
	findings, deferred := r.openIn(observed, scope)
	errs = append(errs, deferred...)

	// Locks come before messages, which say whether the lock is on, and wait for nothing else.
	locked := r.lock(ctx, scan, findings, observed)
	errs.add("", r.Ledger.RecordLocks(ctx, locked.LockUpdate))
	errs = append(errs, locked.Problems...)
	if changedBy := r.attribute(ctx, scan, findings, false); len(changedBy) > 0 {
		errs.add("", r.Ledger.RecordAttributions(ctx, changedBy))
	}

	deliveries, failures := r.notify(ctx, scan)
	errs.add("", failures...)
	errs.add("", r.Ledger.FlushHistory(ctx))
	result := Result{Started: started, Succeeded: scan.succeeded(), Deliveries: deliveries, Work: scan.work()}
	if result.Succeeded && scope == nil {
		errs.add("", r.beat(ctx))
	}

	locked.Remarks = append(locked.Remarks, r.updateResources(ctx, scan, locked)...)
	after := r.Ledger.Snapshot()
	result.Scope, result.Stored = scope, r.Ledger.Stored() && ctx.Err() == nil
	result.Failed, result.Unsettled = scan.failedTargets(q.targets, after, deliveries), slices.Concat(postponed, scan.unsettled(after))
	findings, _ = r.openIn(after, scope) // Now with their locks, and who is behind them.
	result.Report, result.Finished = scan.report(findings, errs, locked.Remarks), r.Now()
	return result
}

// lease keeps two processes on one ledger from both announcing. If it fails, a
// repeated warning is better than none.
func (r *Runner) lease(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.Settings.PassTimeout))
	defer cancel()
	store := r.Ledger.Store()
	if release, err = store.Lease(ctx); err == nil {
		return release, nil
	}
	if ctx.Err() != nil {
		err = errors.New("another process is still making its pass")
	}
	return func() {}, fmt.Errorf("%s: %w", store, err)
}

// openIn returns the open findings that are this pass's business, and an error for each that is deferred.
func (r *Runner) openIn(snapshot ledger.Snapshot, scope Scope) (findings []compare.Finding, deferred errorList) {
	open := snapshot.Open(func(key ledger.Key) bool { return scope.Has(key.Resource) && r.covers(key.Source) })
	findings = slices.Grow(findings, len(open))
	for _, e := range open {
		if findings = append(findings, r.present(e, snapshot, r.Now())); e.Deferred {
			deferred.add(e.Finding.Source, errors.New(e.Finding.Address+" is gone from Azure while a Terraform run has the state; the next pass decides"))
		}
	}
	return findings, deferred
}

// lock places and releases locks.
func (r *Runner) lock(ctx context.Context, scan *Scan, findings []compare.Finding, observed ledger.Snapshot) guard.Outcome {
	input := scan.guardInput(findings, observed)
	plan := guard.Decide(r.Settings.Locks, input, scan.locks.Read(ctx, input), r.Now())
	outcome := r.Guard().Apply(ctx, plan, func(update ledger.LockUpdate) error { return r.Ledger.RecordLocks(ctx, update) })
	for _, remark := range outcome.Remarks {
		r.Logger.Info("locks", "remark", remark)
	}
	return outcome
}

// updateResources comes after the messages, since it may have to list more locks.
func (r *Runner) updateResources(ctx context.Context, scan *Scan, locked guard.Outcome) (hints []string) {
	if r.Resources == nil {
		return nil
	}
	resources, hints := scan.listResources(ctx, locked)
	if scan.scope == nil {
		r.Resources.Store(report.NewResourceTable(resources))
	} else {
		outside := func(r report.Resource) bool { return !scan.scope.Has(compare.Key(r.ID)) }
		r.Resources.Store(r.Resources.Load().With(slices.DeleteFunc(slices.Collect(resources), outside)))
	}
	return hints
}

// beat tells the monitor that azdrift is at work.
func (r *Runner) beat(ctx context.Context) error {
	if r.Heartbeat == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err := r.Heartbeat.Beat(ctx); err != nil {
		return fmt.Errorf("heartbeat: %w", err)
	}
	return nil
}
