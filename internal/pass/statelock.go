package pass

import (
	"cmp"
	"context"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/state"
)

// longestRun is how long Terraform may hold a state before that is reported.
const longestRun = time.Hour

// stateLock is what is known of a Terraform run on a state.
type stateLock struct {
	// busy means that the state that was read may lag behind Azure.
	busy  bool
	notes []string
	// stale is set if the lock has outlasted any likely run.
	stale error
}

// stateLockOf is called once Azure has been read. If it matters it asks the backend
// again, since a run can begin, or even end, between the two reads.
func (c *checker) stateLockOf(ctx context.Context, unit *sources.Unit, status state.Status, cached *cached, matters bool) stateLock {
	changed := false
	if matters && !status.Held {
		again, err := unit.Entry.Stat(ctx)
		status, changed = again, err != nil || again.Version != "" && again.Version != status.Version
	}
	since := cached.lockedSince(status, c.now)
	switch {
	case !status.Held && changed:
		return stateLock{busy: true, notes: []string{"the state may have changed while it was checked"}}
	case !status.Held:
		return stateLock{}
	}
	lock := stateLock{busy: true, notes: []string{"a Terraform run holds the state, which may lag behind Azure until the run ends"}}
	if c.now.Sub(since) > longestRun {
		lock.stale = hint.New(
			"Terraform's lock or lease has held the state since "+history.Timestamp(since)+", so a run may have crashed and left it out of date",
			"If no run is active, run `"+unit.Program()+" force-unlock`. Until then azdrift releases no lock of this source.")
	}
	return lock
}

// lockedSince dates a state lock. One that carries no time counts from when it was first seen.
func (c *cached) lockedSince(status state.Status, now time.Time) time.Time {
	switch {
	case c == nil:
		return cmp.Or(status.HeldSince, now)
	case !status.Held:
		c.firstLocked = time.Time{}
	case c.firstLocked.IsZero():
		c.firstLocked = now
	}
	return cmp.Or(status.HeldSince, c.firstLocked)
}

func anyGone(live map[string]compare.Live) bool {
	for _, resource := range live {
		if resource.Status == compare.Gone {
			return true
		}
	}
	return false
}
