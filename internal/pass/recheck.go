package pass

import (
	"context"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
)

// Target is something to read again: a resource by its [compare.Key], or else a state by its name.
type Target struct{ Resource, State string }

// Targets has who changed each, or nil.
type Targets map[Target]*compare.Attribution

// Recheck makes a pass over some resources and states. It may be called while a full
// pass is under way, and then waits only while that one stores, locks and notifies.
func (r *Runner) Recheck(ctx context.Context, targets Targets) Result {
	q := request{targets: targets, wholeStates: map[string]bool{}, inventory: r.Azure.NewInterimInventory()}
	var ids []string
	for target := range targets {
		if target.State != "" {
			q.wholeStates[target.State] = true
		} else {
			ids = append(ids, target.Resource)
		}
	}
	if len(q.wholeStates) > 0 {
		for key := range r.Ledger.Snapshot().Resources() {
			if q.wholeStates[key.Source] {
				ids = append(ids, key.Resource)
			}
		}
	}
	q.scope = Resources(ids...)
	return r.run(ctx, q)
}

// StatesIn returns the watched states that a blob holds. It takes ACCOUNT/CONTAINER/NAME.
func (r *Runner) StatesIn(blob string) []string {
	snapshot := r.Ledger.Snapshot()
	return slices.DeleteFunc(r.Cache.statesIn(blob), func(name string) bool { return !snapshot.Watches(name) })
}

// catchUpTimeout bounds the second check of the states that changed during a full scan.
const catchUpTimeout = 2 * time.Minute

// scanUnlocked makes a full scan, and lets scoped passes run meanwhile. What they have
// stored is newer than the scan, so their states are checked once more.
func (r *Runner) scanUnlocked(ctx, scanning context.Context, q request) *Scan {
	rechecked := Scope{}
	q.inventory = r.Azure.NewInventory()
	scan := func() *Scan {
		r.rechecked = rechecked
		r.mutex.Unlock()
		defer func() {
			r.mutex.Lock()
			r.rechecked = nil
		}()
		return r.checkAll(scanning, q)
	}()
	if len(rechecked) > 0 {
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		q.wholeStates, q.inventory = map[string]bool{}, q.inventory.Renewed()
		for _, snapshot := range []ledger.Snapshot{scan.before, r.Ledger.Snapshot()} {
			for _, name := range r.statesOf(rechecked, snapshot) {
				q.wholeStates[name] = true
			}
		}
		scan.replaceWith(r.checkAll(ctx, q))
		scan.locks.Forget(ctx, rechecked)
	}
	return r.across(scan)
}

func (s *Scan) replaceWith(newer *Scan) {
	s.before = newer.before
	for _, r := range newer.results {
		if at := slices.IndexFunc(s.results, func(old result) bool { return old.Name == r.Name }); at >= 0 {
			s.results[at] = r
		}
	}
}

// settleScope changes a scope for what the scan has shown. It adds what is new in the states that
// were read whole. It returns what it takes out: while Terraform runs, a difference is likely
// its own work, and events show each one. Only what needs a lock can't wait for the run's end.
func (s *Scan) settleScope(wholeStates map[string]bool) (postponed []string) {
	for _, r := range s.results {
		if r.Result == nil || !wholeStates[r.Name] {
			continue
		}
		for _, resource := range slices.Concat(r.Result.Resources, r.Result.Groups) {
			// One that another state holds too is left to a full pass, which reads both.
			if resource.ID != "" && !s.scope[compare.Key(resource.ID)] && len(s.before.SourcesOf(compare.Key(resource.ID))) == 0 {
				s.scope[compare.Key(resource.ID)] = true
			}
		}
	}
	for _, r := range s.results {
		for i := 0; r.Busy && i < len(r.Result.Findings); i++ {
			if f := r.Result.Findings[i]; !lockable(f) && s.scope[compare.Key(f.ID)] {
				delete(s.scope, compare.Key(f.ID))
				postponed = append(postponed, compare.Key(f.ID))
			}
		}
	}
	return postponed
}

// unsettled returns the resources that will change with no event to tell of it: a conversion
// ends by itself, and a lock counts as removed only when a second pass misses it.
func (s *Scan) unsettled(after ledger.Snapshot) (keys []string) {
	for _, resource := range s.resources(func(r *compare.Resource) bool { return r.Converting }) {
		keys = append(keys, compare.Key(resource.ID))
	}
	converting := func(key ledger.Key) bool {
		return s.scope.Has(key.Resource) && after.Finding(key).Class == compare.ClassConverting
	}
	for _, e := range after.Open(converting) {
		if e.Staleness != "" { // A read that failed does not end it.
			keys = append(keys, compare.Key(e.Finding.ID))
		}
	}
	for key, locked := range after.Locks().Resources {
		if locked.Missing && s.scope.Has(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// failedTargets returns the targets that could not be read, locked or announced.
func (s *Scan) failedTargets(targets Targets, after ledger.Snapshot, deliveries []Delivery) map[Target]bool {
	failed := map[Target]bool{}
	if len(targets) == 0 {
		return failed
	}
	undelivered := slices.ContainsFunc(deliveries, func(d Delivery) bool { return d.Err != nil })
	fail := func(source, id string) {
		failed[Target{State: source}], failed[Target{Resource: compare.Key(id)}] = true, true
	}
	unread := map[string]bool{}
	for _, r := range s.results {
		unread[r.Name], failed[Target{State: r.Name}] = r.Unread() || r.Unanswered(), r.Unread()
	}
	for _, resource := range s.resources(func(r *compare.Resource) bool { return !r.Checked }) {
		fail(resource.Source, resource.ID)
	}
	for _, f := range s.findings() {
		if locked := after.Locked(compare.Key(f.ID)); undelivered || locked != nil && locked.RefusalNotified {
			fail(f.Source, f.ID)
		}
	}
	for target := range targets {
		failed[target] = failed[target] || slices.ContainsFunc(s.before.SourcesOf(target.Resource), func(name string) bool { return unread[name] })
	}
	return failed
}
