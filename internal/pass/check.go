package pass

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/discover"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/state"
)

// checker is what the checks of one scan share.
type checker struct {
	*Scanner
	request
	before ledger.Snapshot
	locks  *guard.Lister
	names  *guard.SourceNames
	routes routes
	// upstreams has an [upstream] for each [sources.Upstream.Key].
	upstreams sync.Map
}

// result is what came of one source.
type result struct {
	guard.Source
	// unit is nil for a source that only the ledger, or its matches, tell of.
	unit    *sources.Unit
	skipped bool
	// errors are all that kept it from being checked in full, configErrors among them.
	errors, configErrors []report.Error
	// staleLock is an error of the report, but not of the check.
	staleLock error
	notes     []string
	pairing   *report.Pairing
	// supplying are var files that set what it lacks.
	supplying []discover.VarFile
	// live has the properties behind each finding that can be attributed.
	live map[ledger.Key]compare.Values
	// fromGraph means that some of it was read from Resource Graph alone.
	fromGraph bool
	work      Work
}

func failed(name string, err error) (r result) {
	r.Name, r.Failure, r.errors = name, err.Error(), []report.Error{report.ErrorOf(name, err)}
	return r
}

func excluded(name, reason string) (r result) {
	r.Name, r.Excluded, r.notes = name, true, []string{"excluded: " + reason}
	return r
}

// check turns a panic or a timeout into an error of the one source.
func (c *checker) check(ctx context.Context, unit *sources.Unit) (r result) {
	timeout := cmp.Or(unit.Listing, sources.Timed(ctx, func() (err error) {
		if bug := parallel.Catch(func() { r, err = c.checkUnit(ctx, unit) }); bug != nil {
			c.Logger.Error("panic while checking a source", "source", unit.Name, "panic", bug.Type, "stack", bug.Stack)
			r = failed(unit.Name, errors.New("a bug in azdrift stopped the check; the log has the details"))
		} else if len(r.errors) > 0 && unit.Err == nil {
			return cmp.Or(err, ctx.Err())
		}
		return nil
	}))
	r.unit, r.Stalled, r.Unreached = unit, timeout.Stalled, timeout.Unreached
	if len(r.errors) > 0 {
		r.errors = c.nameTimeout(r.errors, unit, timeout)
		r.Failure = r.errors[0].Message
	}
	return r
}

// checkUnit reads a source's state, configuration and live values, and judges them.
// The error is that of reading the state, which the result has too.
func (c *checker) checkUnit(ctx context.Context, unit *sources.Unit) (result, error) {
	switch {
	case unit.Excluded != "":
		return excluded(unit.Name, unit.Excluded), nil
	case unit.Err != nil:
		return failed(unit.Name, hint.With(unit.Err, unit.Hint)), unit.Err
	}
	var work Work
	cached, giveBack := c.Cache.borrow(unit.Name, unit.Entry.Where)
	defer giveBack()
	configuration := openConfiguration(ctx, c, unit, cached)
	read, status, err := cached.readState(ctx, &unit.Entry, configuration.keep, &work)
	if err != nil {
		return c.unreadable(unit, err), err
	}
	var j *judgement
	if read == nil {
		j = c.repeat(ctx, unit, cached, configuration)
	}
	if j == nil {
		if read == nil {
			read = cached.state.expand()
		}
		j = c.judgeUnit(ctx, unit, configuration, read, &work)
		c.keepVerdict(cached, j)
	}
	input, verdict := j.input, &j.verdict
	lock := c.stateLockOf(ctx, unit, status, cached, j.locked || anyGone(input.Live))
	r := result{
		errors: slices.Concat([]report.Error(j.configErrors), problemsOf(unit.Name, verdict)), configErrors: j.configErrors,
		staleLock: lock.stale, notes: slices.Concat(j.notes, lock.notes, unit.Environment.Notes),
		live: liveBehind(verdict.Findings, input.Live), fromGraph: j.fromGraph, work: work, pairing: pairingOf(unit, input.Config, verdict),
	}
	if len(j.lacking) > 0 {
		r.supplying = unit.VarFilesSetting(ctx, j.lacking)
	}
	r.SourceResult = ledger.SourceResult{
		Name: unit.Name, Result: c.complete(*verdict, unit), Failure: c.lesserFailure(j.memory.refs, lock),
		Doubtful: len(j.configErrors) > 0 || verdict.Mismatch, Busy: lock.busy, ExcludedKeys: j.excludedKeys, Routing: c.routing(ctx, j),
	}
	// The input is large, so it is kept only if the guard may take a second look.
	if j.locked || c.mayLock(verdict) {
		r.Input = input
	}
	return r, nil
}

func (c *checker) mayLock(verdict *compare.Result) bool {
	return c.Settings.Locks.Mode == settings.LocksEnforce && slices.ContainsFunc(verdict.Findings, lockable)
}

func lockable(f compare.Finding) bool { return guard.Lockable(&f) }

func (c *checker) unreadable(unit *sources.Unit, err error) (r result) {
	switch skipped, isSkipped := errors.AsType[*state.Skipped](err); {
	case !isSkipped:
		return failed(unit.Name, hint.With(err, unit.Hint))
	case c.before.HasResources(unit.Name):
		return failed(unit.Name, hint.New("it held resources on an earlier pass, and now it is "+skipped.Reason,
			"Restore the state. If it is retired, delete it or add it to the source's exclude."))
	default:
		r.Name, r.skipped, r.notes = unit.Name, true, []string{skipped.Error()}
		return r
	}
}

func problemsOf(name string, verdict *compare.Result) []report.Error {
	var errs []report.Error
	for _, problem := range verdict.Problems {
		errs = append(errs, report.Error{Source: name, Message: problem.Message, Hint: problem.Hint, Unanswered: problem.Unanswered})
	}
	return errs
}

// complete gives the findings their commit, and the attribution that is at hand.
func (c *checker) complete(verdict compare.Result, unit *sources.Unit) *compare.Result {
	for i := range verdict.Findings {
		f := &verdict.Findings[i]
		f.Commit, f.CodeURL, f.ChangedBy = unit.Commit, unit.CodeURL(f.Position), c.changedBy(f)
	}
	return &verdict
}

// lesserFailure is what notifiers hear of a source that has no error.
func (c *checker) lesserFailure(refs []compare.Ref, lock stateLock) string {
	switch {
	case c.Azure.Rationed(refs): // Or they would hear "failing" and "recovered" by turns.
		return "it is read less often than the schedule asks, to spare Storage's quota"
	case lock.stale != nil:
		return lock.stale.Error()
	}
	return ""
}
