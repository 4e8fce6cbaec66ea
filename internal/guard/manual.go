package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
)

// Locking is the plan to set one lock that a person asked for.
type Locking struct {
	Name string
	// Present means that the lock is already there as it should be.
	Present bool

	guard Guard
	id    string
	mark  Mark
}

var errUnwatched = errors.New("azdrift locks only resources that hold data, never a group or a subscription; name a container or the like by its address")

// PlanLock plans a lock that stays until it is unlocked.
func (g Guard) PlanLock(ctx context.Context, resource compare.Resource, now time.Time) (*Locking, error) {
	id, mark := Carrier(resource), g.owner().newMark(kindManual, resource, now)
	if !isResource(id) || resource.LockID == "" && !compare.ARMTypeHoldsData(armid.ID(id).Type()) {
		return nil, errUnwatched
	}
	if resource.LockID != "" {
		mark = mark.withContent(contentDigest(resource.ID))
	}
	if _, err := g.Read(ctx, id, false); err != nil {
		return nil, err
	}
	return g.planLocking(ctx, id, mark)
}

func (g Guard) planLocking(ctx context.Context, id string, mark Mark) (*Locking, error) {
	lock, err := g.claim(ctx, id, mark, nil)
	if err != nil {
		return nil, err
	}
	present := lock.Mark != nil && lock.Mark.Target == mark.Target
	if present {
		mark = *lock.Mark
	}
	return &Locking{Name: lock.Name, Present: present, guard: g, id: id, mark: mark}, nil
}

// Apply sets the lock, and reports whether Azure shows it yet.
func (l *Locking) Apply(ctx context.Context) (seen bool, err error) {
	if l.Present {
		return true, nil
	}
	return l.Write(ctx)
}

// Write is Apply, even if the lock seems to be there.
func (l *Locking) Write(ctx context.Context) (seen bool, err error) {
	return l.guard.put(ctx, l.id, l.Name, l.mark)
}

// Unlocking is the plan to remove all of our locks from one resource.
type Unlocking struct {
	Ours []Lock
	// Others will still stop a delete.
	Others []Lock
	// Unlisted is why the locks could not be listed, if so. Ours then holds only
	// those that were found by name.
	Unlisted error

	guard Guard
}

// PlanUnlock finds a resource's locks. Sources are those that may have locked it.
func (g Guard) PlanUnlock(ctx context.Context, id string, sources []string) (*Unlocking, error) {
	// A new lock can be missing from the list, and the list needs a wider right.
	marks := []Mark{{Kind: kindManual}, {Kind: kindConversion}}
	for _, source := range sources {
		marks = append(marks, Mark{Kind: kindAutomatic, Source: source})
	}
	var locks []Lock
	for _, mark := range marks {
		mark.Owner = g.Settings.Owner
		lock, found, err := g.getLock(ctx, id, mark.lockName(0))
		if err != nil {
			return nil, err
		}
		if found {
			locks = append(locks, lock)
		}
	}
	key := compare.Key(id)
	listed, inherited, err := g.NewLister().list(ctx, key).on(key)
	u := &Unlocking{Unlisted: err, guard: g}
	met := map[[2]string]bool{}
	for _, lock := range slices.Concat(locks, listed, inherited) {
		identity := [2]string{compare.Key(lock.Scope), lock.key()}
		switch {
		case met[identity]:
		case g.owner().owns(lock) && identity[0] == key:
			u.Ours = append(u.Ours, lock)
		case lock.stopsDelete():
			u.Others = append(u.Others, lock)
		}
		met[identity] = true
	}
	return u, nil
}

// Apply removes the locks, and returns those that are gone.
func (u *Unlocking) Apply(ctx context.Context) ([]Lock, error) {
	for i, lock := range u.Ours {
		if err := u.guard.remove(ctx, lock); err != nil {
			return u.Ours[:i], fmt.Errorf("the lock %s could not be removed: %w", lock.Name, err)
		}
	}
	return u.Ours, nil
}
