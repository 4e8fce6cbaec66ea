package guard

import (
	"context"
	"errors"
	"fmt"

	"github.com/azdrift/azdrift/azure"
)

// maxNames bounds the names tried for one lock when others have taken them.
const maxNames = 3

// claim finds the name for a mark: a free one, or that of the lock which already
// stands for it. Azure's PUT overwrites blindly, so each name is read first. The
// lock's Mark is nil if the name is free.
func (g Guard) claim(ctx context.Context, id string, mark Mark, listed []Lock) (Lock, error) {
	for attempt := range maxNames {
		name := mark.lockName(attempt)
		if lock, taken := named(listed, name); taken && !g.owner().owns(lock) {
			continue
		}
		lock, found, err := g.getLock(ctx, id, name)
		switch {
		case err != nil:
			return Lock{}, err
		case !found:
			return Lock{Lock: azure.Lock{Scope: id, Name: name}}, nil
		case g.owner().ownsKind(lock, mark.Kind):
			return lock, nil
		}
	}
	return Lock{}, fmt.Errorf("locks that are not azdrift's to change have taken the name %s and its spares", mark.lockName(0))
}

// put writes a lock and reads it back once, which also tells whether a write
// that seemed to fail took effect. A new lock may not be seen at once.
func (g Guard) put(ctx context.Context, id, name string, mark Mark) (seen bool, err error) {
	notes := mark.notes(id, name)
	err = g.Azure.PutLock(ctx, id, name, notes)
	if errors.Is(err, azure.ErrForbidden) {
		return false, err
	}
	if lock, found, _ := g.Azure.GetLock(ctx, id, name); found && lock.Notes == notes {
		return true, nil
	}
	return false, err
}

var errChanged = errors.New("the lock has been changed since it was read, so it stays")

// remove deletes a lock of ours, provided that it is still as it was read.
func (g Guard) remove(ctx context.Context, lock Lock) error {
	current, found, err := g.getLock(ctx, lock.Scope, lock.Name)
	switch {
	case err != nil || !found:
		return err
	case !g.owner().owns(current) || current.Notes != lock.Notes:
		return errChanged
	}
	if err = g.Azure.DeleteLock(ctx, lock.Scope, lock.Name); err != nil && !errors.Is(err, azure.ErrForbidden) {
		if _, found, readErr := g.Azure.GetLock(ctx, lock.Scope, lock.Name); readErr == nil && !found {
			return nil
		}
	}
	return err
}
