package azure

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armlocks"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

const (
	lockType       = "Microsoft.Authorization/locks"
	lockAPIVersion = "2020-05-01"
	lockWriterRole = "User Access Administrator"
	lockLevelPath  = "properties.level"
	lockNotesPath  = "properties.notes"
	maxLockNotes   = 512
)

var (
	lockPaths = []string{lockLevelPath, lockNotesPath}
	lockID    = regexp.MustCompile(`(?i)^(/.+)/providers/Microsoft\.Authorization/locks/([^/]+)$`)
	lockName  = regexp.MustCompile(`^[\w.()-]{0,89}[\w()-]$`)
)

// Lock is a management lock.
type Lock struct {
	ID string
	// Scope is the id of the subscription, group or resource that the lock is
	// on, in whatever letter case Azure gave it.
	Scope string
	Name  string
	// Level is "CanNotDelete", "ReadOnly" or "NotSpecified".
	Level string
	Notes string
}

func lockOf(found item) (Lock, bool) {
	parts := lockID.FindStringSubmatch(found.id)
	if parts == nil {
		return Lock{}, false
	}
	return Lock{ID: found.id, Scope: parts[1], Name: parts[2], Level: found.values[lockLevelPath], Notes: found.values[lockNotesPath]}, true
}

// Locks lists the locks on a subscription, given by its GUID, and on everything
// in it, ordered by id. It returns all of them or an error.
func (c *Client) Locks(ctx context.Context, subscription string) ([]Lock, error) {
	if !isGUID(subscription) {
		return nil, errNoSubscription
	}
	op := readOf(subscription, lockType)
	all := c.newSession().list(ctx, op, c.link("/subscriptions/"+subscription+"/providers/"+lockType, lockAPIVersion), lockPaths)
	if all.err != nil {
		return nil, all.err
	}
	locks := make([]Lock, 0, all.items.size())
	byKey := func(a, b string) int { return strings.Compare(compare.Key(a), compare.Key(b)) }
	for _, id := range slices.SortedFunc(all.items.ids(), byKey) {
		lock, ok := lockOf(all.items.get(compare.Key(id)))
		if !ok {
			return nil, op.unintelligible()
		}
		locks = append(locks, lock)
	}
	return locks, nil
}

// GetLock reads a lock on a resource. It reports false if there is no such
// lock or no such resource. A new lock can take minutes to show.
func (c *Client) GetLock(ctx context.Context, resourceID, name string) (Lock, bool, error) {
	at, err := c.lockSite(resourceID, name)
	if err != nil {
		return Lock{}, false, err
	}
	op := readOf(at.subscription, lockType)
	body, err := c.newSession().call(ctx, op, func(ctx context.Context) error {
		_, err := at.locks.GetAtResourceLevel(ctx, at.group, at.namespace, at.parent, at.kind, at.name(), name, nil)
		return err
	})
	if err != nil {
		return Lock{}, false, unlessAbsent(err)
	}
	found, err := newBodyReader(lockPaths).item(jsonpath.FromBytes(body))
	lock, ok := lockOf(found)
	if err != nil || !ok {
		return Lock{}, false, op.unintelligible()
	}
	return lock, true, nil
}

// PutLock sets a CanNotDelete lock on a resource. It overwrites any lock of
// that name there, so the caller must first make sure that it owns the name.
func (c *Client) PutLock(ctx context.Context, resourceID, name, notes string) error {
	at, err := c.lockSite(resourceID, name)
	if err != nil {
		return err
	}
	if len(utf16.Encode([]rune(notes))) > maxLockNotes {
		return fmt.Errorf("a lock's notes are limited to %d characters", maxLockNotes)
	}
	lock := armlocks.ManagementLockObject{
		Properties: &armlocks.ManagementLockProperties{Level: new(armlocks.LockLevelCanNotDelete), Notes: &notes},
	}
	_, err = c.newSession().call(ctx, writeTo(at.resourceID, lockType+"/write", lockWriterRole), func(ctx context.Context) error {
		_, err := at.locks.CreateOrUpdateAtResourceLevel(ctx, at.group, at.namespace, at.parent, at.kind, at.name(), name, lock, nil)
		return err
	})
	return err
}

// DeleteLock removes a lock from a resource, whoever set it: the caller must
// first make sure that it is its own. A lock that is absent is no error.
func (c *Client) DeleteLock(ctx context.Context, resourceID, name string) error {
	at, err := c.lockSite(resourceID, name)
	if err != nil {
		return err
	}
	_, err = c.newSession().call(ctx, writeTo(at.resourceID, lockType+"/delete", lockWriterRole), func(ctx context.Context) error {
		_, err := at.locks.DeleteAtResourceLevel(ctx, at.group, at.namespace, at.parent, at.kind, at.name(), name, nil)
		return err
	})
	return unlessAbsent(err)
}

func unlessAbsent(err error) error {
	if failed := failureOf(err); failed.gone() || failed.notFound("LockNotFound") {
		return nil
	}
	return err
}

// lockSite is a resource in the parts that armlocks wants. Its ByScope methods
// would take the id whole, but they escape the slashes in it.
type lockSite struct {
	resourceID
	parent, kind string
	locks        *armlocks.ManagementLocksClient
}

func (c *Client) lockSite(resource, name string) (lockSite, error) {
	id, err := parseID(resource)
	if err != nil {
		return lockSite{}, err
	}
	if !lockName.MatchString(name) {
		return lockSite{}, fmt.Errorf("%q is not a lock's name: 1 to 90 letters, digits and ._-() with no period at the end", name)
	}
	locks, err := armlocks.NewManagementLocksClient(strings.ToLower(id.subscription), c.tokens, &c.options)
	if err != nil {
		return lockSite{}, fmt.Errorf("set up the locks client: %w", err)
	}
	last := len(id.steps) - 2
	return lockSite{resourceID: id, parent: escapePath(id.steps[:last]), kind: id.steps[last], locks: locks}, nil
}
