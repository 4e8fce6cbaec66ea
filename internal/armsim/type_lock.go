package armsim

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The levels of a management lock.
const (
	CanNotDelete = "CanNotDelete"
	ReadOnly     = "ReadOnly"
)

const (
	lockType         = "Microsoft.Authorization/locks"
	maxLockNotes     = 512
	maxLocksPerScope = 20
)

var lockNamePattern = regexp.MustCompile(`^[\pL\d._()-]{0,89}[\pL\d_()-]$`)

func init() {
	register(lockType, resourceType{accept: (*Server).acceptLock, notFoundCode: "LockNotFound"})
}

// Lock is a management lock on a subscription, a group or a resource.
type Lock struct {
	Scope, Name, Level, Notes string
}

// ID is the lock's own id, which Get and Delete take.
func (l Lock) ID() string { return l.Scope + "/providers/" + lockType + "/" + l.Name }

// AddLock sets a lock on an existing scope, in force at once.
func (s *Server) AddLock(lock Lock) error {
	return s.change(lock.Scope, func(scope *resource) error {
		r := scope.provided(lockType, lock.Name)
		delete(s.unseenLocks, r.key)
		s.store.put(r, object{"properties": object{"level": lock.Level, "notes": lock.Notes}})
		return nil
	})
}

// Locks returns every lock in order of id, including those still propagating.
func (s *Server) Locks() []Lock {
	s.mu.Lock()
	defer s.mu.Unlock()
	var locks []Lock
	var keys []string
	for _, subscription := range s.store.containers(subscriptionType) {
		keys = append(keys, s.store.keys(subscription, lockType)...)
	}
	slices.Sort(keys)
	for _, key := range keys {
		locks = append(locks, asLock(s.store.resources[key]))
	}
	return locks
}

// SetLockDelay makes each lock created through ARM from now on take time to
// propagate: so many reads of it, by id or in a list, miss it, and until then
// it protects nothing.
func (s *Server) SetLockDelay(reads int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lockDelay = reads
}

func asLock(stored *resource) Lock {
	body := stored.decoded()
	return Lock{
		Scope: stored.parent.id,
		Name:  stored.name,
		Level: stringAt(body, "properties.level"),
		Notes: stringAt(body, "properties.notes"),
	}
}

// missLock reports whether a read misses a lock that is still propagating, and
// counts the read.
func (s *Server) missLock(key string) bool {
	if s.unseenLocks[key] == 0 {
		return false
	}
	s.unseenLocks[key]--
	return true
}

// locksOn lists the locks set on exactly this scope.
func (s *Server) locksOn(scope *ref) []string {
	keys, prefix := s.store.keys(scope, lockType), scope.provided(lockType, "").key+"/"
	start, _ := slices.BinarySearch(keys, prefix)
	end := start
	for end < len(keys) && strings.HasPrefix(keys[end], prefix) {
		end++
	}
	return keys[start:end]
}

func (s *Server) acceptLock(r *ref, old, body object) *reply {
	switch level := stringAt(body, "properties.level"); {
	case !lockNamePattern.MatchString(r.name):
		return failure(http.StatusBadRequest, "InvalidLockName", "The lock name '%s' is not valid.", r.name)
	case level != CanNotDelete && level != ReadOnly:
		return failure(http.StatusBadRequest, "InvalidLockLevel", "The lock level '%s' is not valid.", level)
	case utf8.RuneCountInString(stringAt(body, "properties.notes")) > maxLockNotes:
		return failure(http.StatusBadRequest, "InvalidLockNotes", "Lock notes hold at most %d characters.", maxLockNotes)
	case old == nil && len(s.locksOn(r.parent)) >= maxLocksPerScope:
		return failure(http.StatusBadRequest, "LockQuotaExceeded", "A scope holds at most %d locks.", maxLocksPerScope)
	case old == nil:
		s.unseenLocks[r.key] = s.lockDelay
	}
	return nil
}

// checkLocks refuses what a lock forbids. Locks are inherited, and a delete
// also answers to the locks on whatever would go with it.
func (s *Server) checkLocks(c *call) *reply {
	if isRead(c.Method) || c.target.is(lockType) {
		return nil
	}
	operation, deleting := "write", c.Method == http.MethodDelete
	keys := s.locksOn(c.target)
	if deleting {
		operation, keys = "delete", s.store.keys(c.target, lockType)
	}
	for scope := c.target.parent; scope != nil; scope = scope.parent {
		keys = slices.Concat(keys, s.locksOn(scope))
	}
	var scopes []string
	for _, key := range keys {
		if lock := asLock(s.store.resources[key]); s.unseenLocks[key] == 0 && (deleting || lock.Level == ReadOnly) {
			scopes = append(scopes, lock.Scope)
		}
	}
	if len(scopes) == 0 {
		return nil
	}
	return failure(http.StatusConflict, "ScopeLocked",
		"The scope '%s' cannot perform %s operation because following scope(s) are locked: '%s'. Please remove the lock and try again.",
		c.target.id, operation, strings.Join(slices.Compact(scopes), ","))
}
