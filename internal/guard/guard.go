// Package guard makes every write of a lock, and knows whose each lock is. A pass
// reads locks with a [Lister], gets a plan from [Decide], which is a pure function,
// and hands that to [Guard.Apply], which writes nothing in a dry run.
package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/settings"
)

// Azure is what locking needs of Azure.
type Azure interface {
	Get(ctx context.Context, ref compare.Ref) compare.Live
	Locks(ctx context.Context, subscription string) ([]azure.Lock, error)
	GetLock(ctx context.Context, resourceID, name string) (azure.Lock, bool, error)
	PutLock(ctx context.Context, resourceID, name, notes string) error
	DeleteLock(ctx context.Context, resourceID, name string) error
}

// Guard acts for one owner of locks.
type Guard struct {
	Azure    Azure
	Settings settings.Locks
}

const (
	canNotDelete = "CanNotDelete"
	readOnly     = "ReadOnly"
	// maxNames bounds the names tried for one lock when others have taken them.
	maxNames = 3
)

// Lock is a management lock, azdrift's or anyone's.
type Lock struct {
	azure.Lock
	// Mark is nil unless the lock is exactly as some azdrift wrote it.
	Mark *Mark
}

func recognise(lock azure.Lock) Lock {
	if !strings.EqualFold(lock.Level, canNotDelete) {
		return Lock{Lock: lock}
	}
	return Lock{lock, parseMark(lock.Scope, lock.Name, lock.Notes)}
}

func (l Lock) key() string { return strings.ToLower(l.Name) }

func (l Lock) stopsDelete() bool {
	return strings.EqualFold(l.Level, canNotDelete) || strings.EqualFold(l.Level, readOnly)
}

// answersTo reports whether a source has a say in a lock of ours.
func (l Lock) answersTo(source string) bool {
	return l.Mark.Kind != kindAutomatic || l.Mark.isFrom(source)
}

// guards reports whether a lock of ours is there for the resource that a verdict is about.
// One that could not be read may be there for any.
func (l Lock) guards(v *verdict) bool {
	return l.Mark == nil || v.inside && l.Mark.isFor(v.digest) || !v.inside && l.Mark.forItself()
}

// named finds a lock by its name in lower case.
func named(locks []Lock, name string) (Lock, bool) {
	if i := slices.IndexFunc(locks, func(lock Lock) bool { return lock.key() == name }); i >= 0 {
		return locks[i], true
	}
	return Lock{}, false
}

// owner is the name of an installation, in its locks.
type owner string

func (g Guard) owner() owner { return owner(g.Settings.Owner) }

func (o owner) owns(lock Lock) bool {
	return lock.Mark != nil && lock.Mark.Owner == clip(string(o), maxOwner)
}

func (o owner) ownsKind(lock Lock, kind Kind) bool { return o.owns(lock) && lock.Mark.Kind == kind }

func (o owner) newMark(kind Kind, resource compare.Resource, now time.Time) Mark {
	return Mark{Kind: kind, Owner: string(o), Source: resource.Source, Address: resource.Address, Since: now}
}

func (g Guard) timeout() time.Duration { return time.Duration(g.Settings.Timeout) }

// nameTimeout has an error name the setting that ran out, if one did.
func (g Guard) nameTimeout(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer from Azure within %s (locks.timeout); the next pass tries again", g.timeout())
	}
	return err
}

func (g Guard) getLock(ctx context.Context, id, name string) (Lock, bool, error) {
	lock, found, err := g.Azure.GetLock(ctx, id, name)
	return recognise(lock), found, err
}

// ErrGone is the error of reading a resource that is not there.
var ErrGone = errors.New("it does not exist in Azure")

// Read asks for a resource afresh, and fails unless it is there. Of a type that
// is not read from Azure, or that may be refused and is, it returns nothing.
func (g Guard) Read(ctx context.Context, id string, askConversion bool) (compare.Live, error) {
	t := compare.TypeOf(id)
	if t == nil {
		return compare.Live{}, nil
	}
	live := g.Azure.Get(ctx, compare.Ref{ID: id, Type: t, AskConversion: askConversion})
	switch live.Status {
	case compare.Found:
		return live, nil
	case compare.Gone:
		return live, ErrGone
	}
	if live.Refused && !catalog.Of(t.Terraform(), "").MustRead() {
		return compare.Live{}, nil
	}
	return live, errors.New(live.Problem)
}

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
