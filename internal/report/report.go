// Package report holds the result of a check and renders it, one file per format.
package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
)

// formatVersion changes its first number only if a field goes or changes meaning.
const formatVersion = "1.0"

// Report is the result of a check. Its JSON is a compatibility promise.
type Report struct {
	FormatVersion string `json:"format_version"`
	// Complete means that there is no error: everything was checked.
	Complete bool              `json:"complete"`
	Summary  Summary           `json:"summary"`
	Findings []compare.Finding `json:"findings"`
	Errors   []Error           `json:"errors"`
	Sources  []Source          `json:"sources"`
	// Hints say how to get a surer verdict.
	Hints []string `json:"hints"`
	// Resources lists every watched instance, if that was asked for.
	Resources []Resource `json:"resources,omitzero"`
	// Unchecked lists the instances that the summary counts as unchecked.
	Unchecked []compare.Resource `json:"-"`
	// OfPlan marks the check of a saved plan, which is worded differently.
	OfPlan bool `json:"-"`
	// OfCode marks an audit, which has seen neither state nor Azure.
	OfCode bool `json:"-"`
}

// Summary counts instances of watched types, and findings that aren't silenced.
type Summary struct {
	Checked   int `json:"checked"`
	Unchecked int `json:"unchecked"`
	Critical  int `json:"critical"`
	Warning   int `json:"warning"`
	Info      int `json:"info"`
	Silenced  int `json:"silenced"`
	// StateOnly is how many of the checked have a configuration that is unknown, wholly or in part.
	StateOnly        int   `json:"state_only"`
	StateOnlyReasons Tally `json:"state_only_reasons,omitempty"`
	// NotConfirmed is how many of the checked were judged without Azure.
	NotConfirmed        int   `json:"not_confirmed"`
	NotConfirmedReasons Tally `json:"not_confirmed_reasons,omitempty"`
	// MoreStates counts the sources that may have other states, which were not read.
	MoreStates int `json:"more_states,omitempty"`
	// Excluded and ExcludedStates count what an exclude list dropped.
	Excluded       int `json:"excluded"`
	ExcludedStates int `json:"excluded_states"`
	// Unwatched counts the resources that hold data but have no rules.
	Unwatched      int   `json:"unwatched"`
	UnwatchedTypes Tally `json:"unwatched_types,omitempty"`
}

// Error is something that could not be checked or done.
type Error struct {
	Source  string `json:"source"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Unanswered is as in [compare.Problem].
	Unanswered bool `json:"-"`
}

// ErrorOf turns an error into an entry, with its hint if it has one.
func ErrorOf(source string, err error) Error {
	return Error{Source: source, Message: err.Error(), Hint: hint.Of(err)}
}

// String returns the error in one line, without its hint.
func (e Error) String() string {
	if e.Source == "" || strings.HasPrefix(e.Message, e.Source+": ") {
		return e.Message
	}
	return e.Source + ": " + e.Message
}

// Health says how much of a source was checked.
type Health string

// The states of health.
const (
	Healthy  Health = "ok"
	Partial  Health = "incomplete"
	Failed   Health = "failed"
	Excluded Health = "excluded"
	// Skipped is for a match of a glob that is no state.
	Skipped Health = "skipped"
)

// Source is the result for one state.
type Source struct {
	Name         string `json:"name"`
	Health       Health `json:"health"`
	Checked      int    `json:"checked"`
	Unchecked    int    `json:"unchecked"`
	StateOnly    int    `json:"state_only"`
	NotConfirmed int    `json:"not_confirmed"`
	Excluded     int    `json:"excluded"`
	// Commit is that of the configuration, if it came from a git repository.
	Commit  string   `json:"commit,omitempty"`
	Pairing *Pairing `json:"pairing,omitempty"`
	// MoreStates means that a default or a hook chose this state among others.
	MoreStates bool `json:"more_states,omitempty"`
	// These are summed up in the summary.
	Unwatched, StateOnlyReasons, NotConfirmedReasons Tally `json:"-"`
	// Notes give the reasons for exclusions, and other remarks.
	Notes []string `json:"notes"`
}

// Finish puts the lists in order and works out the rest from them. It may be
// called again after a change.
func (r *Report) Finish() {
	r.FormatVersion, r.Summary = formatVersion, Summary{}
	compare.SortFindings(r.Findings)
	slices.SortStableFunc(r.Errors, func(a, b Error) int { return cmp.Compare(a.Source, b.Source) })
	slices.SortStableFunc(r.Sources, func(a, b Source) int { return cmp.Compare(a.Name, b.Name) })
	for i := range r.Findings {
		r.Summary.count(&r.Findings[i])
	}
	for i := range r.Sources {
		source := &r.Sources[i]
		r.Summary.Checked += source.Checked
		r.Summary.Unchecked += source.Unchecked
		r.Summary.StateOnly += source.StateOnly
		r.Summary.Excluded += source.Excluded
		r.Summary.NotConfirmed += source.NotConfirmed
		r.Summary.Unwatched += r.Summary.UnwatchedTypes.add(source.Unwatched)
		r.Summary.StateOnlyReasons.add(source.StateOnlyReasons)
		r.Summary.NotConfirmedReasons.add(source.NotConfirmedReasons)
		if source.MoreStates {
			r.Summary.MoreStates++
		}
		if source.Health == Excluded {
			r.Summary.ExcludedStates++
		}
	}
	r.Complete = len(r.Errors) == 0 && r.Summary.Unchecked == 0
}

func (s *Summary) count(f *compare.Finding) {
	switch {
	case f.Silenced != nil:
		s.Silenced++
	case f.Severity == compare.Critical:
		s.Critical++
	case f.Severity == compare.Warning:
		s.Warning++
	default:
		s.Info++
	}
}

// Reaches reports whether a finding that isn't silenced is this severe or worse.
func (r *Report) Reaches(severity compare.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f compare.Finding) bool {
		return f.Silenced == nil && f.Severity.Rank() >= severity.Rank()
	})
}
