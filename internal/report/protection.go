package report

import (
	"cmp"
	"fmt"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// Protection is the strongest thing that would stop a destroy today.
type Protection string

// The protections.
const (
	ByLock            Protection = "lock"
	ByPreventDestroy  Protection = "prevent_destroy"
	Unprotected       Protection = "none"
	ProtectionUnknown Protection = "unknown"
)

// Resource is one that holds data, with what would stop its destroy.
type Resource struct {
	compare.Resource
	Protection     Protection             `json:"protection"`
	PreventDestroy compare.PreventDestroy `json:"prevent_destroy"`
	Locking
}

// Locking says whether a management lock would stop a resource's delete.
type Locking struct {
	Lock compare.LockStatus `json:"lock"`
	// LockName and LockScope name the lock that would, which may be on what contains the resource.
	LockName  string `json:"lock_name,omitempty"`
	LockScope string `json:"lock_scope,omitempty"`
	// LockNote says why a lock does not count, or why locks are not known.
	LockNote string `json:"lock_note,omitempty"`
}

// ResourceOf claims no protection only if both the locks and the configuration are known.
func ResourceOf(resource compare.Resource, locking Locking) Resource {
	r := Resource{resource, ProtectionUnknown, cmp.Or(resource.PreventDestroy, compare.PreventDestroyUnknown), locking}
	switch {
	case r.LockName != "":
		r.Protection = ByLock
	case r.PreventDestroy == compare.PreventDestroySet:
		r.Protection = ByPreventDestroy
	case r.Lock == compare.LockNone && r.PreventDestroy == compare.PreventDestroyUnset:
		r.Protection = Unprotected
	}
	return r
}

// protectionStatus says what would stop a destroy, for the list of all resources.
func protectionStatus(r *Resource) (status, why string) {
	status, notes := string(r.Protection), []string{r.LockNote}
	switch r.Protection {
	case ByLock:
		if r.Lock == compare.LockOurs {
			status = "azdrift's lock"
		}
		if notes[0] = "lock " + r.LockName; compare.Key(r.LockScope) != compare.Key(r.ID) {
			notes[0] += ", inherited from " + armid.ID(r.LockScope).Name()
		}
		if r.PreventDestroy == compare.PreventDestroySet {
			notes = append(notes, "prevent_destroy too")
		}
	case Unprotected:
		if status = "nothing"; r.Outcome == compare.Blocked {
			notes = append(notes, "only another resource's prevent_destroy stops this plan")
		}
	case ProtectionUnknown:
		if r.Lock == compare.LockNone {
			notes[0] = cmp.Or(notes[0], "no lock")
		}
		if r.PreventDestroy == compare.PreventDestroyUnknown {
			notes = append(notes, "prevent_destroy is not known")
		}
	}
	return status, plaintext.Join("; ", notes...)
}

// protectionCounts counts resources by their protection.
type protectionCounts map[Protection]int

func countProtections(resources []Resource) protectionCounts {
	counts := protectionCounts{}
	for i := range resources {
		counts[resources[i].Protection]++
	}
	return counts
}

// summary takes the number of resources that hold data and have no rules, and so are in no list.
func (c protectionCounts) summary(unwatched int) string {
	text := fmt.Sprintf("What would stop a destroy: a lock for %d, prevent_destroy for %d, nothing for %d", c[ByLock], c[ByPreventDestroy], c[Unprotected])
	if n := c[ProtectionUnknown]; n > 0 {
		text += fmt.Sprintf("; unknown for %d", n)
	}
	if unwatched > 0 {
		text += fmt.Sprintf("; not looked at for %d with no rules", unwatched)
	}
	if c[ByPreventDestroy] > 0 {
		text += ". prevent_destroy does not help once the block is removed"
	}
	return text + "."
}
