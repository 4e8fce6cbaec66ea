package daemon

import (
	"maps"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
)

// merger lays event passes over the report of a full one. What an event pass could not
// check stays in the report until it is tried again, whatever other passes come between.
type merger struct {
	scheduled *report.Report
	findings  []compare.Finding
	// failed has the report of each target's last try, if that failed.
	failed map[pass.Target]*report.Report
	// errors are those of the last pass that read each source. Any pass renews the ones of no source.
	errors map[string][]report.Error
}

func newMerger(scheduled *report.Report) *merger {
	return &merger{scheduled, scheduled.Findings, map[pass.Target]*report.Report{}, map[string][]report.Error{}}
}

func (m *merger) add(targets pass.Targets, result pass.Result) {
	if result.Scope != nil { // Otherwise the pass was cut short.
		inScope := func(f compare.Finding) bool { return result.Scope.Has(ledger.KeyOf(&f).Resource) }
		m.findings = append(slices.DeleteFunc(slices.Clone(m.findings), inScope), result.Report.Findings...)
	}
	for target := range targets {
		if delete(m.failed, target); result.Failed[target] || !result.Stored {
			m.failed[target] = result.Report
		}
	}
	delete(m.errors, "")
	for _, source := range result.Report.Sources {
		delete(m.errors, source.Name)
	}
	for _, err := range result.Report.Errors {
		m.errors[err.Source] = append(m.errors[err.Source], err)
	}
}

// report returns a new one each time, since the last may be being served.
func (m *merger) report() *report.Report {
	r := new(*m.scheduled)
	r.Findings, r.Sources, r.Errors, r.Unchecked = slices.Clone(m.findings), slices.Clone(r.Sources), slices.Clone(r.Errors), slices.Clone(r.Unchecked)
	errs, tries := slices.Concat(slices.Collect(maps.Values(m.errors))...), map[*report.Report]bool{}
	var unchecked []compare.Resource
	for _, try := range m.failed {
		if !tries[try] {
			tries[try], errs, unchecked = true, append(errs, try.Errors...), append(unchecked, try.Unchecked...)
		}
	}
	addFailures(r, errs, unchecked)
	outdated := pass.UnroutedHint(m.scheduled.Findings)
	r.Hints = slices.DeleteFunc(slices.Clone(r.Hints), func(hint string) bool { return slices.Contains(outdated, hint) })
	r.Hints = append(r.Hints, pass.UnroutedHint(r.Findings)...)
	r.Finish()
	return r
}

// addFailures adds the errors and unchecked resources that a report lacks, and updates its sources.
func addFailures(r *report.Report, errs []report.Error, unchecked []compare.Resource) {
	errs = without(errs, r.Errors, func(e *report.Error) [2]string { return [2]string{e.Source, e.Message} })
	unchecked = without(unchecked, r.Unchecked, func(r *compare.Resource) [2]string { return [2]string{r.Source, r.Address} })
	r.Errors, r.Unchecked = append(r.Errors, errs...), append(r.Unchecked, unchecked...)
	failing, lost := map[string]bool{}, map[string]int{}
	for _, err := range errs {
		failing[err.Source] = true
	}
	for i := range unchecked {
		lost[unchecked[i].Source]++
	}
	for i := range r.Sources {
		source := &r.Sources[i]
		source.Checked, source.Unchecked = max(source.Checked-lost[source.Name], 0), source.Unchecked+lost[source.Name]
		if source.StateOnly = min(source.StateOnly, source.Checked); failing[source.Name] && source.Health == report.Healthy {
			source.Health = report.Partial
		}
	}
}

// without returns the values that are not known, each once, in the order of their keys.
func without[T any](values, known []T, key func(*T) [2]string) (fresh []T) {
	byKey := map[[2]string]T{}
	for i := range values {
		byKey[key(&values[i])] = values[i]
	}
	for i := range known {
		delete(byKey, key(&known[i]))
	}
	for _, k := range slices.SortedFunc(maps.Keys(byKey), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		fresh = append(fresh, byKey[k])
	}
	return fresh
}
