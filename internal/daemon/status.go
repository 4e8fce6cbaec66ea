package daemon

import (
	"errors"
	"fmt"
	"time"

	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
)

const (
	// longestSilence is how long the loop may go without waking.
	longestSilence = time.Minute
	// afterScan is ample for what follows a scan: the ledger and the messages.
	afterScan = 5 * time.Minute
	// failuresForgiven keeps one bad pass from raising an alarm.
	failuresForgiven = 1
)

var errNoPassYet = errors.New("the first pass has not finished")

// status is what the loop knows. A published copy is never changed.
type status struct {
	setup
	// last has no report until the first pass ends.
	last        pass.Result
	lastSuccess time.Time
	// failures counts the passes since lastSuccess.
	failures      int
	next          time.Time
	reloadFailure error
	// queueFailure is how the last poll for events went, if there was one.
	polled       bool
	queueFailure error
	// awakeAt and busySince are on the monotonic clock, which nobody can set.
	awakeAt, busySince time.Time
}

func (s *status) busy() bool { return !s.busySince.IsZero() }

func (s *status) report() *report.Report { return s.last.Report }

func (s *status) record(result pass.Result) {
	s.last = result
	if s.failures++; result.Succeeded {
		s.lastSuccess, s.failures = result.Finished, 0
	}
}

// liveness says why only a restart would bring another pass. A slow Azure is no
// such reason, since a pass gives up on it in time.
func (s *status) liveness() error {
	if silent := time.Since(s.awakeAt); silent > longestSilence {
		return fmt.Errorf("the scheduler has been stuck for %s", silent.Round(time.Second))
	}
	// A pass may wait out one timeout for its turn, and scan for another.
	if running := time.Since(s.busySince); s.busy() && running > 2*s.passTimeout+afterScan {
		return fmt.Errorf("a pass has been stuck for %s", running.Round(time.Second))
	}
	return nil
}

// readiness says why the daemon's silence is not to be trusted.
func (s *status) readiness(now time.Time) error {
	switch {
	case s.report() == nil:
		return errNoPassYet
	case s.lastSuccess.IsZero():
		return errors.New("no pass has succeeded")
	case s.failures > failuresForgiven || now.After(s.endOfPassAfter(s.schedule.Next(s.lastSuccess))):
		return errors.New("no pass has succeeded since " + s.lastSuccess.UTC().Format(time.RFC3339))
	}
	return nil
}

// endOfPassAfter returns when the first pass to start after t has had its time.
func (s *status) endOfPassAfter(t time.Time) time.Time {
	return s.schedule.Next(t).Add(s.passTimeout)
}

// line is for systemctl status.
func (s *status) line() string {
	line := "Making the first pass"
	if r := s.report(); r != nil {
		line = fmt.Sprintf("Last pass %s: %d critical, %d warning, %d checked, %d unchecked, %d errors",
			outcomeOf(s.last), r.Summary.Critical, r.Summary.Warning, r.Summary.Checked, r.Summary.Unchecked, len(r.Errors))
		if unverified := r.Summary.Unverified(); unverified != "" {
			line += "; not fully verified: " + unverified
		}
	}
	if s.reloadFailure != nil {
		line += "; the last reload failed"
	}
	return line
}

// page returns what the status page says beside the report.
func (s *status) page(now time.Time, version string) report.Page {
	watch := &report.Watch{
		Version: version, Now: now, Schedule: s.runner.Settings.Schedule, Next: s.next, Running: s.busy(),
		Took: s.last.Finished.Sub(s.last.Started),
	}
	if s.runner.Resources != nil {
		watch.Resources, watch.History = s.runner.Resources.Load(), s.runner.Ledger.RecentHistory()
	}
	warn := func(text string) { watch.Warnings = append(watch.Warnings, text) }
	if err := s.liveness(); err != nil {
		warn("azdrift needs a restart: " + err.Error() + ".")
	}
	if s.report() != nil {
		watch.Stale = now.After(s.endOfPassAfter(s.last.Finished))
		if !s.last.Succeeded {
			warn("The last pass could check nothing. " + s.lastSuccessPhrase())
		}
	}
	if s.reloadFailure != nil {
		warn("The last reload failed, so the old settings stay in force: " + s.reloadFailure.Error())
	}
	if s.queueFailure != nil {
		warn("The event queue fails, so changes are found only on schedule: " + s.queueFailure.Error())
	}
	if len(s.runner.Notifiers) == 0 {
		warn("There is no notifier, so nobody is told of a finding.")
	}
	return report.Page{Report: s.report(), Time: s.last.Finished, Watch: watch}
}

func (s *status) lastSuccessPhrase() string {
	if s.lastSuccess.IsZero() {
		return "None has succeeded since azdrift started."
	}
	return "The last that succeeded ended at " + history.Timestamp(s.lastSuccess) + "."
}

// outcome is how a pass went, as logs and metrics put it.
type outcome string

const (
	complete   outcome = "complete"
	incomplete outcome = "incomplete"
	failed     outcome = "failed"
)

func outcomeOf(result pass.Result) outcome {
	switch {
	case !result.Succeeded:
		return failed
	case !result.Report.Complete:
		return incomplete
	}
	return complete
}
