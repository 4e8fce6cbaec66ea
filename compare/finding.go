package compare

import (
	"cmp"
	"time"

	"github.com/azdrift/azdrift/internal/remedy"
)

// Severity says how urgently a finding needs a person.
type Severity string

// The severities, worst first.
const (
	// Critical means that data is lost or about to be, and nobody seems to mean it.
	Critical Severity = "critical"
	// Warning means that an apply undoes a change, stops, or destroys what someone asked it to.
	Warning Severity = "warning"
	// Info is only worth knowing.
	Info Severity = "info"
)

// Rank orders severities: the worse, the higher. Anything else ranks 0.
func (s Severity) Rank() int {
	switch s {
	case Critical:
		return 3
	case Warning:
		return 2
	case Info:
		return 1
	}
	return 0
}

// Outcome is what the next plan shows for the watched attributes.
type Outcome string

// The outcomes.
const (
	Replace Outcome = "replace"
	Update  Outcome = "update"
	// Create means that the resource is gone from Azure.
	Create Outcome = "create"
	// Delete means that the resource is gone from the configuration.
	Delete Outcome = "delete"
	// Blocked means that prevent_destroy stops the plan.
	Blocked Outcome = "blocked"
	// PlanError means that the provider fails the plan.
	PlanError Outcome = "error"
	None      Outcome = "none"
	Unknown   Outcome = "unknown"
)

// Class is the kind of a finding's most dangerous change.
type Class string

// The classes. Later releases may add more.
const (
	ClassCrossZonal Class = "cross-zonal"
	ClassSameFamily Class = "same-family"
	ClassKind       Class = "kind"
	ClassSKU        Class = "sku"
	ClassSetting    Class = "setting"
	ClassConverting Class = "converting"
	ClassDeleted    Class = "deleted"
	ClassMoved      Class = "moved"
	ClassRemoved    Class = "removed"
	ClassRenamed    Class = "renamed"
	ClassIndexShift Class = "index-shift"
	ClassLifecycle  Class = "lifecycle"
	// ClassParent is for what is deleted with its group, server or account.
	ClassParent Class = "parent"
)

// Basis says what stood for the value that Terraform wants.
type Basis string

// The bases.
const (
	BasisConfig Basis = "config"
	// BasisState means that the configuration's value is not known.
	BasisState Basis = "state"
	// BasisPlan means that Terraform's own plan says so.
	BasisPlan Basis = "plan"
)

// Cause says why a plan changes a resource. Only findings about a plan have one.
type Cause string

// The causes. Later releases may add more.
const (
	// CauseDrift is a change made outside Terraform.
	CauseDrift Cause = "drift"
	// CauseEdit is a configuration that differs from the state: an edit, or an
	// outside change that an earlier refresh has recorded.
	CauseEdit Cause = "edit"
	// CauseDependency is a value that comes from another resource's change.
	CauseDependency Cause = "dependency"
	CauseTaint      Cause = "taint"
	// CauseRequest is -replace or -destroy.
	CauseRequest Cause = "request"
	// CauseTrigger is replace_triggered_by.
	CauseTrigger Cause = "trigger"
	CauseDeposed Cause = "deposed"
	// CauseUnstated means that the plan gives no reason.
	CauseUnstated Cause = "unstated"
)

// LockStatus says whether a management lock would stop a delete.
type LockStatus string

// The lock statuses.
const (
	LockNone    LockStatus = "none"
	LockOurs    LockStatus = "ours"
	LockOther   LockStatus = "other"
	LockUnknown LockStatus = "unknown"
)

// Finding is what the next apply would do to one resource, and what to do
// about it. Its source and the [Key] of its id identify it.
//
// Its texts hold names that users chose: escape them for wherever they go.
type Finding struct {
	Source   string   `json:"source"`
	Address  string   `json:"address"`
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Severity Severity `json:"severity"`
	Outcome  Outcome  `json:"outcome"`
	Class    Class    `json:"class"`
	Basis    Basis    `json:"basis"`
	// Cause is set where Basis is [BasisPlan].
	Cause Cause `json:"cause,omitempty"`
	// Rule names the audit rule that gave the finding, if one did.
	Rule string `json:"rule,omitempty"`
	// Position is the resource's block, or the line at fault, where that is known.
	Position Position `json:"position,omitzero"`
	// Commit is set by callers, if the configuration came from a git repository.
	// Positions and commands are then relative to that repository.
	Commit string `json:"commit,omitempty"`
	// CodeURL is set by callers: the page of Position at its commit, on the repository's host.
	CodeURL string `json:"code_url,omitempty"`
	// Summary says in a sentence or two what would happen.
	Summary string   `json:"summary"`
	Changes []Change `json:"changes"`
	// Chain leads from a change to something else, link by link, to this one.
	Chain []Link `json:"chain,omitempty"`
	// Origin is the same for all findings of one source that have one cause.
	Origin *Origin `json:"origin,omitempty"`
	// Notes give causes, assumptions and side effects.
	Notes []string `json:"notes"`
	// Children are the objects in the same state that go with the resource.
	Children []Child    `json:"children"`
	Lock     LockStatus `json:"lock"`
	Steps    []string   `json:"steps"`
	// LockID is the resource that carries the lock, where this one cannot. NoLock
	// means that azdrift places none for this finding.
	LockID string `json:"lock_id,omitempty"`
	NoLock bool   `json:"no_lock,omitempty"`
	// Unconfirmed marks a replace that only memory keeps open: state now equals
	// Azure, and the configuration's value is not known.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// ChangedBy is set by callers, where Azure has a record. See [Finding.TraceIn].
	ChangedBy *Attribution `json:"changed_by,omitempty"`
	// Silenced is set by callers, for a finding that someone has accepted.
	Silenced *Silence `json:"silenced,omitempty"`
	// Unrouted is set by callers, for a critical finding that no notifier takes.
	Unrouted bool `json:"unrouted,omitempty"`
	// Shared is set by [MarkShared], which also adds a note that names the other states.
	Shared bool `json:"shared,omitempty"`

	// remedy is nil for a finding that brings its own Steps.
	remedy *remedy.Remedy
}

// Change is one attribute on which configuration, state and Azure disagree, in the provider's
// spelling. A sensitive value reads "(sensitive)".
type Change struct {
	Attribute string `json:"attribute"`
	// Config is empty when Basis is [BasisState].
	Config string `json:"config"`
	State  string `json:"state"`
	Live   string `json:"live"`
	Basis  Basis  `json:"basis"`
	// NotRead means that Azure was not asked for the attribute, and Live repeats State.
	NotRead bool `json:"not_read,omitempty"`
	// Expected is what an earlier pass saw Terraform want, where state has lost it.
	Expected string `json:"expected,omitempty"`
	// ConvertingTo is what Live will be once a running conversion ends.
	ConvertingTo string `json:"converting_to,omitempty"`
	// Outcome is what this difference alone does to the plan, or would do if it
	// were not Ignored.
	Outcome Outcome `json:"outcome"`
	// Ignored means that ignore_changes hides the difference.
	Ignored bool `json:"ignored,omitempty"`
	// Reason says why the configuration's value is not known.
	Reason string `json:"reason,omitempty"`
	// Position is where the value is set, or where evaluation stopped.
	Position Position `json:"position,omitzero"`
}

// Link is one step of a [Finding.Chain].
type Link struct {
	Address string `json:"address"`
	// Text says what happens there: "length 6 → 8", "name is unknown until apply", "replaced".
	Text     string   `json:"text"`
	Position Position `json:"position,omitzero"`
}

// Origin is the one cause of several findings.
type Origin struct {
	// Address is the resource whose change starts it. It is empty if the cause is the
	// input as a whole.
	Address string `json:"address,omitempty"`
	// Text is a sentence that heads the findings.
	Text string `json:"text"`
}

// Child is an object that is lost with its parent.
type Child struct {
	Address string `json:"address"`
	// DataPlane means that Terraform deletes it in a way that no lock stops.
	DataPlane bool `json:"data_plane,omitempty"`
}

// Silence records that someone accepted a finding.
type Silence struct {
	// By is one of the SilencedBy constants.
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Until  time.Time `json:"until,omitzero"`
}

// The ways to silence a finding.
const (
	// SilencedByAck is azdrift ack, SilencedByIgnore an [[ignore]] rule, SilencedByAllow
	// plan-check's --allow, and SilencedByComment a comment in the code, for audit.
	SilencedByAck     = "ack"
	SilencedByIgnore  = "ignore"
	SilencedByAllow   = "allow"
	SilencedByComment = "comment"
)

// What stands in a [Change] for a value that is secret, that a plan doesn't have, or that azdrift doesn't print.
const (
	hiddenValue    = "(sensitive)"
	unknownValue   = "(known after apply)"
	unwatchedValue = "(not shown)"
)

// Sensitive reports whether the change's values are withheld.
func (c Change) Sensitive() bool { return c.State == hiddenValue }

// AfterApply reports whether the wanted value is known only after apply.
func (c Change) AfterApply() bool { return c.Config == unknownValue }

// Withheld reports whether [Change.Wanted] returns a placeholder rather than a value.
func (c Change) Withheld() bool {
	return c.Sensitive() || c.AfterApply() || c.Wanted() == unwatchedValue
}

// LiveWithheld reports whether Live is a placeholder rather than a value.
func (c Change) LiveWithheld() bool { return c.Live == hiddenValue || c.Live == unwatchedValue }

// Wanted returns the value that stood for Terraform's wish.
func (c Change) Wanted() string {
	if c.Basis == BasisState {
		return cmp.Or(c.Expected, c.State)
	}
	return c.Config
}
