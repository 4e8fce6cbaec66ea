package inspect

import (
	"fmt"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/history"
)

var statusTexts = map[guard.Status]string{
	guard.Endangered: "a destroy is pending, or a conversion is running",
	guard.Quiet:      "no danger shows",
	guard.Unchecked:  "not checked against a state",
	guard.Orphan:     "an orphan: its source does not hold it, so no pass releases it",
}

// Lines is the list for people.
func (l *LockList) Lines(now time.Time) []string {
	var lines []string
	for _, e := range l.Locks {
		if e.Address != "" {
			lines = append(lines, e.Address+" in "+e.Source, "  "+e.ID)
		} else {
			lines = append(lines, e.ID)
		}
		lines = append(lines,
			"  lock    "+e.Name,
			"  age     "+age(now.Sub(e.Since))+", since "+history.Timestamp(e.Since),
			"  reason  "+e.Reason,
			"  now     "+statusTexts[e.Status])
		if e.Status == guard.Orphan {
			lines = append(lines, "  remove  "+l.guard.UnlockCommand(e.ID))
		}
		lines = append(lines, "")
	}
	for _, foreign := range l.Foreign {
		lines = append(lines, "Not ours: "+foreign.Name+" on "+foreign.ID+": "+whose(foreign))
	}
	total := fmt.Sprintf("Locks of the owner %q: %d.", l.Owner, len(l.Locks))
	if !l.Complete {
		total += " Not everything could be checked, so there may be more."
	}
	return append(lines, total)
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return fmt.Sprintf("%dd %dh", d/day, d%day/time.Hour)
	case d >= time.Hour:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dm", max(d, 0)/time.Minute)
}

// StillLocked says whose lock it is that stays on the resource with this id.
func StillLocked(g guard.Guard, lock guard.Lock, id string) string {
	text := "Still locked by " + lock.Name
	if compare.Key(lock.Scope) != compare.Key(id) {
		text += " on " + lock.Scope
	}
	if foreign, is := g.Foreign(lock); is {
		return text + ": " + whose(foreign)
	}
	if lock.Mark != nil {
		return text + ". To remove that too: " + g.UnlockCommand(lock.Scope)
	}
	return text + ", which is not azdrift's."
}

func whose(foreign guard.ForeignLock) string {
	if foreign.Owner == "" {
		return "it was edited, or written by a newer azdrift, so remove it in the portal."
	}
	return "it has another owner (--owner " + shellescape.Quote(foreign.Owner) + ")."
}
