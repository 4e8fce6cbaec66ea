package ledger

import (
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Scope is a set of resources, by [compare.Key]. The nil scope is every resource.
type Scope map[string]bool

// Has reports whether the resource with a key is in the scope.
func (s Scope) Has(key string) bool { return s == nil || s[key] }

// Observation is what one pass learned.
type Observation struct {
	Started time.Time
	Sources []SourceResult
	// Scope, if not nil, is all that the results speak of, and all that changes.
	Scope Scope
	// AllSources means that a source which is missing here is no longer watched.
	AllSources bool
	// Waiting are the lists of children that a full pass leaves for the next.
	Waiting []string
}

// SourceResult is what one pass learned of one state.
type SourceResult struct {
	Name string
	// Result is nil if the state was not read.
	Result *compare.Result
	// Routing has the resources that have a finding, or whose routing has changed.
	Routing map[string]Routing
	// Failure says why some of it could not be checked.
	Failure string
	// Doubtful means that a milder verdict can't be trusted, as when the
	// configuration did not load.
	Doubtful bool
	// Busy means that a Terraform run may have left the state behind Azure.
	Busy bool
	// Excluded means that the whole state was passed over on purpose.
	Excluded bool
	// ExcludedKeys are resources that were.
	ExcludedKeys []string
	// Stalled means that it ran into a timeout, and Unreached that the pass ran out
	// of time before it came to it.
	Stalled, Unreached bool
}

// Unread reports whether the state should have been read, and was not.
func (r *SourceResult) Unread() bool { return r.Result == nil && !r.Excluded }

// Confirmed reports whether a resource was checked against Azure.
func Confirmed(r compare.Resource) bool {
	return r.Checked && (r.NotConfirmed == "" || r.ExistenceOnly)
}

func unchecked(r compare.Resource) bool { return !r.Checked }

// Unanswered reports whether Azure told of none of the resources that it was asked
// about. Those that are judged without it must not make an outage look small.
func (r *SourceResult) Unanswered() bool {
	return r.Result != nil && slices.ContainsFunc(r.Result.Resources, unchecked) && !slices.ContainsFunc(r.Result.Resources, Confirmed)
}

// failureMask is a set of ways in which a source is not checked. A lasting small
// failure must not hide a greater one that follows.
type failureMask uint

const (
	failsSomehow failureMask = 1 << iota
	failsConfiguration
	failsSomeResources
	failsEverything
)

func (r *SourceResult) mask() failureMask {
	if r.Failure == "" {
		return 0
	}
	if r.Result == nil || r.Unanswered() {
		return failsSomehow | failsConfiguration | failsSomeResources | failsEverything
	}
	mask := failsSomehow
	if r.Doubtful {
		mask |= failsConfiguration
	}
	if slices.ContainsFunc(r.Result.Resources, unchecked) {
		mask |= failsSomeResources
	}
	return mask
}
