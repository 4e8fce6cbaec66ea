package compare

import (
	"cmp"
	"slices"
)

// Result is the verdict on one source.
type Result struct {
	// Findings are in the order of [SortFindings].
	Findings []Finding
	// Resources has an entry for each instance that holds data and has rules, in state order.
	Resources []Resource
	// Groups are the resource groups, which can have findings but are not counted.
	Groups []Resource
	// Problems say what could not be checked, each cause once.
	Problems []Problem
	// Mismatch means that the configuration seems to belong to another state, so
	// that state stood in for it. Problems says so too.
	Mismatch bool
	// Unconfirmed lists the guesses that the names in state do not bear out.
	Unconfirmed []string
	// NeedsGet has, by [Key], the resources whose verdict rests on a field that their
	// list lacks. Read those again with [Ref.ByID], and judge again.
	NeedsGet map[string]bool
	// Seen is for the next pass, by [Key]. It covers what was found in Azure.
	// Entries share their Values, so callers must not change them.
	Seen map[string]Seen
	// Unwatched counts, by type, the resources that hold data but have no rules.
	Unwatched map[string]int
	// ManagedLocks are the ids of the management locks in this state. They
	// protect nothing from it: Terraform removes them first.
	ManagedLocks []string
}

// Resource says how far one watched instance was checked.
type Resource struct {
	Source  string `json:"source"`
	Address string `json:"address"`
	ID      string `json:"id"`
	Type    string `json:"type"`
	Checked bool   `json:"checked"`
	// Outcome is [Unknown] for a resource that was not checked.
	Outcome Outcome `json:"outcome"`
	// Basis is [BasisState] if state stood in for any of the configuration.
	Basis Basis `json:"basis"`
	// Reason says why it was not checked, or else why Basis is [BasisState].
	Reason   string   `json:"reason,omitempty"`
	Position Position `json:"position,omitzero"`
	// NotConfirmed says why a checked resource was judged without Azure.
	NotConfirmed string `json:"not_confirmed,omitempty"`
	// ExistenceOnly means that Azure did confirm that it exists.
	ExistenceOnly bool `json:"-"`
	// Unreached means that its type is read from Azure, though not this time. Refused is as in [Live].
	Unreached, Refused bool `json:"-"`
	// LockID is as in [Finding], whether or not it has one: a lock outlasts its finding.
	LockID string `json:"lock_id,omitempty"`
	// Replaced means that its creation time is not the one seen before.
	Replaced bool `json:"-"`
	// Converting means that a conversion is running, or may be.
	Converting bool `json:"-"`
	// PreventDestroy is what its block says today.
	PreventDestroy PreventDestroy `json:"-"`
}

// PreventDestroy says whether lifecycle.prevent_destroy covers a resource.
type PreventDestroy string

// The answers.
const (
	PreventDestroySet     PreventDestroy = "set"
	PreventDestroyUnset   PreventDestroy = "unset"
	PreventDestroyUnknown PreventDestroy = "unknown"
)

// Problem is a reason why a source was not checked in full.
type Problem struct {
	Message string
	Hint    string
	// Unanswered means that Azure was asked about some resources, and did not tell.
	Unanswered bool
}

// SortFindings orders findings worst first, then by source and address.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return findingOrder(&a, &b) })
}

func findingOrder(a, b *Finding) int {
	return cmp.Or(
		cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
		cmp.Compare(b.Outcome.harm(), a.Outcome.harm()),
		cmp.Compare(a.Source, b.Source),
		cmp.Compare(a.Address, b.Address),
	)
}

var outcomesByHarm = []Outcome{None, Update, PlanError, Unknown, Blocked, Delete, Create, Replace}

// harm orders outcomes: the higher, the more there is to fear.
func (o Outcome) harm() int { return slices.Index(outcomesByHarm, o) }
