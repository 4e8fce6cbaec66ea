package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
)

// maxLines bounds a pass's lines of each kind, so that journald's rate limit
// doesn't drop the line that sums the pass up.
const maxLines = 200

// journal logs each pass in one line, after what has changed since the last.
type journal struct {
	logger   *slog.Logger
	previous report.Report
}

// entry is a line that is logged when it first applies, when it changes, and
// when it stops applying.
type entry struct {
	identity [2]string
	level    slog.Level
	// subject says what it is about, and facts how that stands.
	subject, facts []slog.Attr
}

func (j *journal) record(result pass.Result, next time.Time) {
	r := result.Report
	j.changes(r)
	level := map[outcome]slog.Level{complete: slog.LevelInfo, incomplete: slog.LevelWarn, failed: slog.LevelError}[outcomeOf(result)]
	j.logger.Log(context.Background(), level, "pass", "result", outcomeOf(result),
		"checked", r.Summary.Checked, "unchecked", r.Summary.Unchecked, "critical", r.Summary.Critical, "warning", r.Summary.Warning,
		"info", r.Summary.Info, "silenced", r.Summary.Silenced, "errors", len(r.Errors),
		"state_only", r.Summary.StateOnly, "not_confirmed", r.Summary.NotConfirmed, "unwatched", r.Summary.Unwatched,
		"states_read", result.Work.StatesRead, "configurations_evaluated", result.Work.ConfigurationsEvaluated, "plans_predicted", result.Work.PlansPredicted,
		"took", result.Finished.Sub(result.Started).Round(time.Millisecond).String(), "next", next.Format(time.RFC3339))
}

func (j *journal) changes(r *report.Report) {
	j.logDiff("finding", "finding closed", findingEntries(&j.previous), findingEntries(r))
	j.logDiff("problem", "problem cleared", errorEntries(&j.previous), errorEntries(r))
	j.previous = *r
}

// recordRecheck logs a scoped pass. Merged is the last report with it, or nil.
func (j *journal) recordRecheck(result pass.Result, merged *report.Report) {
	r, level := result.Report, slog.LevelInfo
	if merged != nil {
		j.changes(merged)
	} else {
		j.logDiff("problem", "", nil, errorEntries(r))
	}
	if !r.Complete {
		level = slog.LevelWarn
	}
	j.logger.Log(context.Background(), level, "event pass", "result", recheckOutcome(result), "checked", r.Summary.Checked,
		"unchecked", r.Summary.Unchecked, "critical", r.Summary.Critical, "warning", r.Summary.Warning, "errors", len(r.Errors),
		"states_read", result.Work.StatesRead, "configurations_evaluated", result.Work.ConfigurationsEvaluated, "plans_predicted", result.Work.PlansPredicted,
		"took", result.Finished.Sub(result.Started).Round(time.Millisecond).String())
}

func (j *journal) logDiff(begun, ended string, before, after []entry) {
	known := make(map[[2]string]entry, len(before))
	for _, e := range before {
		known[e.identity] = e
	}
	lines := 0
	log := func(level slog.Level, message string, fields []slog.Attr) {
		if lines++; lines <= maxLines {
			j.logger.LogAttrs(context.Background(), level, message, fields...)
		}
	}
	current := make(map[[2]string]bool, len(after))
	for _, e := range after {
		current[e.identity] = true
		if old, found := known[e.identity]; !found || !slices.EqualFunc(old.facts, e.facts, slog.Attr.Equal) {
			log(e.level, begun, slices.Concat(e.subject, e.facts))
		}
	}
	for _, e := range before {
		if !current[e.identity] {
			log(slog.LevelInfo, ended, e.subject)
		}
	}
	if lines > maxLines {
		j.logger.Warn("more has changed than is logged", "kind", begun, "omitted", lines-maxLines)
	}
}

func findingEntries(r *report.Report) []entry {
	entries := make([]entry, len(r.Findings))
	for i := range r.Findings {
		f := &r.Findings[i]
		e := entry{
			identity: [2]string{f.Source, ledger.KeyOf(f).Resource},
			subject:  []slog.Attr{slog.String("source", f.Source), slog.String("address", f.Address)},
			facts: []slog.Attr{
				slog.String("severity", string(f.Severity)), slog.String("outcome", string(f.Outcome)),
				slog.String("class", string(f.Class)), slog.String("lock", string(f.Lock)),
			},
		}
		if len(f.Changes) > 0 {
			e.facts = append(e.facts, slog.String("changes", describeChanges(f.Changes)))
		}
		if f.Origin != nil && f.Origin.Address != "" {
			e.facts = append(e.facts, slog.String("origin", f.Origin.Address))
		}
		if f.Unconfirmed {
			e.facts = append(e.facts, slog.Bool("unconfirmed", true))
		}
		if f.Unrouted {
			e.facts = append(e.facts, slog.Bool("unrouted", true))
		}
		if f.Silenced != nil {
			e.facts = append(e.facts, slog.String("silenced", f.Silenced.By))
		} else if f.Severity != compare.Info {
			e.level = slog.LevelWarn
		}
		entries[i] = e
	}
	return entries
}

func describeChanges(changes []compare.Change) string {
	parts := make([]string, len(changes))
	for i, c := range changes {
		if c.Basis == compare.BasisState {
			c.Config = "unknown"
		}
		if c.NotRead {
			c.Live = "not read"
		}
		parts[i] = fmt.Sprintf("%s: config %s, state %s, live %s", c.Attribute, c.Config, c.State, c.Live)
	}
	return strings.Join(parts, "; ")
}

func errorEntries(r *report.Report) []entry {
	entries := make([]entry, len(r.Errors))
	for i, e := range r.Errors {
		entries[i] = errorEntry(e)
	}
	return entries
}

func errorEntry(e report.Error) entry {
	logged := entry{identity: [2]string{e.Source, e.Message}, level: slog.LevelError}
	if e.Source != "" {
		logged.subject = append(logged.subject, slog.String("source", e.Source))
	}
	logged.subject = append(logged.subject, slog.String("error", e.Message))
	if e.Hint != "" {
		logged.facts = append(logged.facts, slog.String("hint", e.Hint))
	}
	return logged
}

func (j *journal) failure(message string, err error) {
	e := errorEntry(report.ErrorOf("", err))
	j.logger.LogAttrs(context.Background(), e.level, message, slices.Concat(e.subject, e.facts)...)
}
