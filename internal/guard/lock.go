package guard

import (
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
)

const (
	canNotDelete = "CanNotDelete"
	readOnly     = "ReadOnly"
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
