package azure

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/azdrift/azdrift/compare"
)

// Inventory is one pass's view of Azure. It asks for nothing twice, however
// many callers want it, so each pass needs a new one. It is safe for concurrent
// use, and changes nothing in Azure.
type Inventory struct {
	session     *session
	listings    lazyMap[listKey, shared[listing]]
	singles     lazyMap[refKey, shared[compare.Live]]
	conversions lazyMap[string, shared[compare.Conversion]]
	allowances  lazyMap[operation, allowance]
}

// listKey and refKey hold lower-cased paths. The type decides what is kept of a body.
type (
	listKey struct {
		path string
		kind *compare.Type
	}
	refKey listKey
)

// wanted is a resource to read, and then the result.
type wanted struct {
	compare.Ref
	key  string
	id   resourceID
	live compare.Live
}

// NewInventory starts a view. It makes no network call.
func (c *Client) NewInventory() *Inventory { return &Inventory{session: c.newSession()} }

// Read returns an entry for every ref, by [compare.Key] of its id. Callers must
// not change the Properties, which are shared.
//
// It lists each type once per subscription, or per parent if the type is nested,
// and reads singly what a list lacks or failed to give. Whatever it could not
// settle is [compare.Unchecked], with the cause in Problem.
func (i *Inventory) Read(ctx context.Context, refs []compare.Ref) map[string]compare.Live {
	result := make(map[string]compare.Live, len(refs))
	byKey := make(map[string]*wanted, len(refs))
	byList := map[listKey][]*wanted{}
	for _, ref := range refs {
		key := compare.Key(ref.ID)
		id, err := parseRef(ref)
		switch earlier := byKey[key]; {
		case err != nil:
			result[key] = unchecked(err)
		case earlier != nil:
			earlier.AskConversion = earlier.AskConversion || ref.AskConversion
		default:
			byKey[key] = &wanted{Ref: ref, key: key, id: id}
			list := listKey{strings.ToLower(id.listPath()), ref.Type}
			byList[list] = append(byList[list], byKey[key])
		}
	}
	var lists sync.WaitGroup
	for _, members := range byList {
		lists.Go(func() { i.settle(ctx, members) })
	}
	lists.Wait()
	for key, w := range byKey {
		result[key] = w.live
	}
	return result
}

// settle fills in the results of resources that belong in one list.
func (i *Inventory) settle(ctx context.Context, members []*wanted) {
	all := i.listingOf(ctx, members[0].id, members[0].Type)
	var followUps errgroup.Group
	followUps.SetLimit(maxCallsPerLane)
	for _, w := range members {
		found, listed := all.items[w.key]
		switch {
		case listed:
			w.live = compare.Live{Status: compare.Found, Properties: found.values}
			if !needsConversion(w.Ref, w.live) {
				continue
			}
		case !all.worthSingleReads():
			w.live = unchecked(all.err)
			continue
		}
		followUps.Go(func() error {
			if !listed {
				w.live = i.single(ctx, w, all.err)
			}
			if needsConversion(w.Ref, w.live) {
				w.live.Conversion = i.conversion(ctx, w)
			}
			return nil
		})
	}
	_ = followUps.Wait() // Failures are in the results.
}

// worthSingleReads is false when they would fail as the list did, or add to a
// load that Azure has asked to be spared.
func (l listing) worthSingleReads() bool {
	failed := failureOf(l.err)
	if failed.silent {
		return len(l.items) > 0
	}
	return l.err == nil || failed.status == http.StatusForbidden || failed.gone() || failed.transient() || failed.garbled ||
		(len(l.items) > 0 && failed.status != 0 && failed.status != http.StatusTooManyRequests)
}

// listingOf returns the list that a resource belongs in, read as kind says.
func (i *Inventory) listingOf(ctx context.Context, id resourceID, kind *compare.Type) listing {
	path := id.listPath()
	all, err := i.listings.at(listKey{strings.ToLower(path), kind}).get(ctx, func() listing {
		return i.session.list(ctx, readOf(id.subscription, kind.ARM()), i.session.link(path, kind.APIVersion()), kind.ARMPaths())
	})
	if err != nil {
		return listing{err: err}
	}
	return all
}

// single reads a resource that its list lacks. listErr is why, if the list failed.
func (i *Inventory) single(ctx context.Context, w *wanted, listErr error) compare.Live {
	live, err := i.singles.at(refKey{w.key, w.Type}).get(ctx, func() compare.Live {
		op := readOf(w.id.subscription, w.Type.ARM())
		allowed := i.allowances.at(op)
		if err := allowed.take(op, w.id.group, maxSingleReads, listErr); err != nil {
			return unchecked(err)
		}
		live, err := i.session.read(ctx, w.id, w.Type)
		allowed.note(w.id.group, err)
		if live.Status == compare.Gone {
			live.MovedTo = i.movedTo(ctx, w)
		}
		return live
	})
	if err != nil {
		return unchecked(err)
	}
	return live
}

func (i *Inventory) conversion(ctx context.Context, w *wanted) compare.Conversion {
	conversion, err := i.conversions.at(w.key).get(ctx, func() compare.Conversion {
		op := readOf(w.id.subscription, migrationType)
		allowed := i.allowances.at(op)
		if err := allowed.take(op, w.id.group, maxConversionReads, nil); err != nil {
			return unknownConversion(err)
		}
		conversion, err := i.session.conversion(ctx, w.id)
		allowed.note(w.id.group, err)
		return conversion
	})
	if err != nil {
		return unknownConversion(err)
	}
	return conversion
}

// movedTo returns the id of the one resource of the same name in another group.
// With several, the name is too common to mean anything. A nested resource
// moves with its parent, so that is looked for first.
func (i *Inventory) movedTo(ctx context.Context, w *wanted) string {
	top := w.id
	top.steps = w.id.steps[:2]
	suffix := strings.ToLower("/" + top.name())
	var namesakes []resourceID
	for key, found := range i.listingOf(ctx, top, w.Type).items {
		if !strings.HasSuffix(key, suffix) {
			continue
		}
		if id, err := parseID(found.id); err == nil && !strings.EqualFold(id.group, top.group) {
			namesakes = append(namesakes, id)
		}
	}
	if len(namesakes) != 1 {
		return ""
	}
	moved := namesakes[0]
	moved.steps = slices.Concat(moved.steps, w.id.steps[2:])
	return i.listingOf(ctx, moved, w.Type).items[compare.Key(moved.String())].id
}
