package pass

import (
	"cmp"
	"context"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/state"
)

const (
	// longestRun is how long Terraform may hold a state before that is reported.
	longestRun = time.Hour
	// waitingReason marks the acknowledgement by which a deletion waits one pass.
	// The next pass takes it back; longestWait only bounds it if none comes.
	waitingReason = "a Terraform run has the state, so azdrift waits one pass"
	longestWait   = 24 * time.Hour
)

// hold is what is known of a Terraform run on a state.
type hold struct {
	state.Status
	// busy means that the state that was read may lag behind Azure.
	busy bool
}

// lookForRun is called once Azure has been read. Where it matters it asks the
// backend again, since a run can begin, or even end, between the two reads.
func (c *checked) lookForRun(ctx context.Context, entry *state.Entry, input *compare.Source) {
	c.hold.busy = c.hold.Held
	matters := c.input != nil // It has a lock that could be released.
	for _, live := range input.Live {
		matters = matters || live.Status == compare.Gone
	}
	if matters && !c.hold.busy {
		now, err := entry.Stat(ctx)
		c.hold.busy = err != nil || now.Held || now.Version != "" && now.Version != c.hold.Version
		c.hold.Status = now
	}
	c.releaseNothing = c.releaseNothing || c.hold.busy
	switch {
	case c.hold.Held:
		c.notes = append(c.notes, "a Terraform run holds the state, which may lag behind Azure until the run ends")
	case c.hold.busy:
		c.notes = append(c.notes, "the state may have changed while it was checked")
	}
}

// staleHold reports a lock that has outlasted any likely run.
func (c *checked) staleHold(now time.Time) (report.Error, bool) {
	if c.Result == nil || !c.hold.Held || c.hold.HeldSince.IsZero() || now.Sub(c.hold.HeldSince) <= longestRun {
		return report.Error{}, false
	}
	return report.Error{
		Source: c.Source,
		Message: "Terraform's lock or lease has held the state since " + c.hold.HeldSince.UTC().Format(time.DateTime) +
			" UTC, so a run may have crashed and left it out of date",
		Hint: "If no run is active, run `terraform force-unlock`. Until then azdrift releases no lock of this source.",
	}, true
}

// timeHolds dates the locks that carry no time, and has notifiers told of stale ones.
func (r *Runner) timeHolds(scan *Scan) {
	now, firstHeld := r.Now(), map[string]time.Time{}
	for _, c := range scan.sources {
		if c.hold.Held && c.hold.HeldSince.IsZero() {
			c.hold.HeldSince = cmp.Or(r.firstHeld[c.Source], now)
			firstHeld[c.Source] = c.hold.HeldSince
		}
		if stale, is := c.staleHold(now); is {
			c.Failure = cmp.Or(c.Failure, stale.Message)
		}
	}
	r.firstHeld = firstHeld
}

// deletionsToWait returns the new deletions that a run may be about to record in
// its state. One that was feared already does not wait.
func (s *Scan) deletionsToWait(l *ledger.Ledger) []*compare.Finding {
	var waiting []*compare.Finding
	for _, c := range s.sources {
		if !c.hold.busy || c.Result == nil {
			continue
		}
		for _, f := range pointers(c.Result.Findings) {
			record := l.Record(c.Source, f.ID)
			feared := record != nil && record.Open != nil && record.Open.Finding.Severity == compare.Critical
			if f.Class == compare.ClassDeleted && !feared {
				waiting = append(waiting, f)
			}
		}
	}
	return waiting
}

// putOff ends the last pass's waits, and silences these findings until the next.
func putOff(l *ledger.Ledger, waiting []*compare.Finding, now time.Time) {
	for _, source := range l.Sources {
		for _, record := range source.Resources {
			if record.Ack != nil && record.Ack.Reason == waitingReason {
				record.Ack = nil
			}
		}
	}
	for _, f := range waiting {
		if record := l.Record(f.Source, f.ID); record != nil && record.Open != nil {
			record.Acknowledge(waitingReason, now.Add(longestWait))
		}
	}
}
