package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/plaintext"
)

// maxReasons bounds the reasons of one kind that a summary names. JSON has them all.
const maxReasons = 3

// Tally counts resources, by type or by reason.
type Tally map[string]int

// add returns how many resources the other tally has.
func (t *Tally) add(other Tally) (total int) {
	for name, n := range other {
		if *t == nil {
			*t = Tally{}
		}
		(*t)[name] += n
		total += n
	}
	return total
}

// reasons names the commonest first.
func (t Tally) reasons() string {
	reasons := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b]-t[a], cmp.Compare(a, b)) })
	var parts []string
	for _, reason := range reasons[:min(len(reasons), maxReasons)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", strings.TrimSuffix(reason, "."), t[reason]))
	}
	if more := len(reasons) - len(parts); more > 0 {
		parts = append(parts, "and "+plaintext.Count(more, "more reason"))
	}
	return strings.Join(parts, "; ")
}

// Unverified counts what holds data and was not fully verified, in a phrase. It is
// empty if there is nothing of the kind.
func (s Summary) Unverified() string {
	return counts(
		counted{s.StateOnly, fmt.Sprintf("%d judged from state alone", s.StateOnly)},
		counted{s.NotConfirmed, fmt.Sprintf("%d not confirmed in Azure", s.NotConfirmed)},
		counted{s.Unwatched, fmt.Sprintf("%d with no rules", s.Unwatched)},
		counted{s.MoreStates, plaintext.Count(s.MoreStates, "Terragrunt unit") + " whose other states were not read"},
	)
}

// whyUnverified has a line for each part of [Summary.Unverified].
func (s Summary) whyUnverified() (lines []string) {
	if s.StateOnly > 0 {
		line := fmt.Sprintf("Configuration unknown, wholly or in part: %d of %d. State stands in for it", s.StateOnly, s.Checked)
		lines = append(lines, plaintext.Join(": ", line, s.StateOnlyReasons.reasons())+".")
	}
	if s.NotConfirmed > 0 {
		lines = append(lines, "Not confirmed in Azure, so a change made there would be missed: "+s.NotConfirmedReasons.reasons()+".")
	}
	if s.Unwatched > 0 {
		var types []string
		for _, name := range slices.Sorted(maps.Keys(s.UnwatchedTypes)) {
			types = append(types, fmt.Sprintf("%d %s", s.UnwatchedTypes[name], name))
		}
		lines = append(lines, "Not checked, since azdrift has no rules for them, though they hold data: "+strings.Join(types, ", ")+".")
	}
	return lines
}
