package azure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/parallel"
)

// Inventory is one pass's view of Azure. It asks for nothing twice, however
// many callers want it, so each pass needs a new one. It is safe for concurrent
// use, and changes nothing in Azure.
type Inventory struct {
	session     *session
	lists       cache[pathKey, table]
	singles     cache[pathKey, compare.Live]
	conversions cache[string, compare.Conversion]
	budgets     parallel.OnceMap[operation, *budget]
	graph       graphInventory
	waiting     waitingLists
}

// pathKey is the lower-cased path of a list or a resource, and the type that it is read as.
type pathKey struct {
	path string
	typ  *compare.Type
}

// NewInventory starts a view. It makes no network call.
func (c *Client) NewInventory() *Inventory { return c.newInventory(c.passes.Add(1)) }

// NewInterimInventory starts a view between two scheduled passes. All such views
// together get half of the client's share of Storage's quota, and delay no pass.
func (c *Client) NewInterimInventory() *Inventory { return c.newInventory(betweenPasses) }

// Renewed starts an empty view for the same pass, which may repeat a list at once.
func (i *Inventory) Renewed() *Inventory { return i.session.newInventory(i.session.pass) }

func (c *Client) newInventory(pass int64) *Inventory {
	i := &Inventory{session: c.newSession(), graph: graphInventory{session: c.newSession(), singleReads: map[pathKey]int{}, readSingly: map[pathKey]bool{}}}
	i.session.pass = pass
	return i
}

// Read returns ARM's own answer for every ref, by [compare.Key] of its id. Callers must
// not change the Properties, which are shared.
//
// It lists each type once per subscription, or per parent if the type is nested,
// and reads singly what a list lacks or failed to give, and what a ref or its
// type wants read by id. So are the first few of a type that [compare.Types] lacks,
// such as resource groups. Refs of one id with two types get the properties of both.
// Children come last, as far as Storage's quota allows, and those of a parent that is gone are gone too.
// Whatever it could not read is [compare.Unchecked], with the cause in Problem.
func (i *Inventory) Read(ctx context.Context, refs []compare.Ref) map[string]compare.Live {
	refused := map[string]compare.Live{}
	byKey := make(map[pathKey]*resource, len(refs))
	byList := map[pathKey][]*resource{}
	for _, ref := range refs {
		r, err := newResource(ref)
		if err != nil {
			refused[compare.Key(ref.ID)] = unchecked(err)
		} else if first := byKey[pathKey{r.key, r.typ}]; first != nil {
			first.askConversion, first.byID, first.tags = first.askConversion || r.askConversion, first.byID || r.byID, first.tags || r.tags
			first.urgent = first.urgent || r.urgent
		} else {
			list := pathKey{strings.ToLower(listPath(r.id, r.typ)), r.typ}
			byKey[pathKey{r.key, r.typ}], byList[list] = r, append(byList[list], r)
		}
	}
	var lists sync.WaitGroup
	var children []childList
	for list, members := range byList {
		if entryOf(list.typ).Deferrable() {
			children = append(children, childList{list.path, members})
		} else {
			lists.Go(func() { i.readMembers(ctx, members) })
		}
	}
	lists.Wait()
	i.lookUp(ctx, byKey)
	i.readChildren(ctx, children, byKey)
	found := make(map[string]compare.Live, len(byKey))
	for _, r := range byKey {
		live := r.result()
		if other, twice := found[r.key]; twice {
			live = merged(other, live)
		}
		found[r.key] = live
	}
	for _, ref := range refs {
		if ref.ARMID != "" {
			found[compare.Key(ref.ID)] = found[compare.Key(ref.ARMID)]
		}
	}
	maps.Copy(found, refused)
	return found
}

// readMembers fills in the results of resources that belong in one list.
func (i *Inventory) readMembers(ctx context.Context, members []*resource) {
	defer i.recoverPanic(members...)
	id, typ := members[0].id, members[0].typ
	entry, asked := entryOf(typ), false
	var all table
	var listErr error
	if !isWatched(typ) {
		i.graph.allowSingleReads(id.Subscription(), typ, 1)
	}
	if slices.ContainsFunc(members, func(r *resource) bool { return !r.byID }) &&
		!i.graph.prefersSingleReads(id.Subscription(), typ, members) {
		all, listErr = i.listOf(ctx, id, typ)
		asked = true
	}
	if listErr != nil {
		i.session.graphUsageOf(typ).retryList(id.Subscription(), i.session.pass, i.session.pacer.quotas.now())
	}
	var followUps errgroup.Group
	followUps.SetLimit(maxCallsPerQueue)
	defer func() { _ = followUps.Wait() }() // Failures are in the results.
	for _, r := range members {
		found := all.get(r.key)
		listed := found.id != "" && !r.byID
		r.unlisted = asked && listErr == nil && found.id == "" && !entry.MustRead()
		switch {
		case listed:
			r.live = compare.Live{Status: compare.Found, Properties: found.values, KeptTags: found.keptTags, Listed: true}
			if !r.needsConversion() {
				continue
			}
		case r.wasGone && entry.Deferrable() && !r.byID && (r.unlisted || failureOf(listErr).gone()):
			r.live = compare.Live{Status: compare.Gone}
			continue
		case !r.worthSingleRead(entry, listErr, all.size() > 0):
			r.live = unchecked(listErr)
			continue
		}
		followUps.Go(func() error {
			defer i.recoverPanic(r)
			if !listed {
				r.live = orUnchecked(i.single(ctx, r, listErr))
			}
			if r.needsConversion() {
				r.live.Conversion = orUnknown(i.conversion(ctx, r))
			}
			return nil
		})
	}
}

// isWatched is false for a type that is read only for what it does to others.
func isWatched(typ *compare.Type) bool { return entryOf(typ).Watched() }

// worthSingleRead is false when that would fail as the list did, or add to a
// load that Azure has asked to be spared. partial means that some pages came.
func (r *resource) worthSingleRead(entry *catalog.Type, listErr error, partial bool) bool {
	failed := failureOf(listErr)
	if entry.Deferrable() {
		return listErr == nil || failed.missing() && !failed.refused() || r.urgent && mustWait(listErr)
	}
	if failed.noResponse {
		return partial
	}
	return listErr == nil || failed.readSingly || failed.status == http.StatusForbidden || failed.gone() || failed.transient() || failed.malformed ||
		partial && failed.status != 0 && !failed.throttled()
}

// listOf returns the list that a resource belongs in, read as typ says.
func (i *Inventory) listOf(ctx context.Context, id armid.ID, typ *compare.Type) (table, error) {
	path := listPath(id, typ)
	return i.lists.get(ctx, pathKey{strings.ToLower(path), typ}, func() (table, error) {
		if isNested(id) && entryOf(typ).Deferrable() {
			return i.listChildren(ctx, id, path, typ)
		}
		return i.session.listResources(ctx, readOf(id.Subscription(), typ.ARM()), path, typ)
	})
}

// single reads a resource by its id. listErr is why, if the list failed.
func (i *Inventory) single(ctx context.Context, r *resource, listErr error) (compare.Live, error) {
	limits, entry := budgetLimits{maxSingleReads, maxRefusals, 0}, entryOf(r.typ)
	if r.typ.ReadByID() || isGroup(r.id) {
		limits.limit = maxReadsByID
	}
	if entry.Watched() && !entry.MustRead() {
		limits.inGroup, limits.inAll = 1, maxRefusedProbes
	}
	if failureOf(listErr).gone() {
		listErr = nil // A list whose parent is gone did not fail.
	}
	return i.singles.get(ctx, pathKey{r.key, r.typ}, func() (live compare.Live, err error) {
		err = i.budgetOf(readOfType(r.id.Subscription(), r.typ), limits).spend(r.id.Group(), listErr, func() (err error) {
			if live, err = i.session.read(ctx, r.id, r.typ); r.unlisted && failureOf(err).missing() {
				live, err = compare.Live{Status: compare.Gone}, nil
			}
			return err
		})
		// A child's own list shows that its parent has not moved.
		if live.Status == compare.Gone && !isGroup(r.id) && (!r.unlisted || !isNested(r.id)) {
			return i.confirmGone(ctx, r, listErr)
		}
		return live, err
	})
}

func (i *Inventory) conversion(ctx context.Context, r *resource) (compare.Conversion, error) {
	return i.conversions.get(ctx, r.key, func() (conversion compare.Conversion, err error) {
		reads := i.budgetOf(readOf(r.id.Subscription(), migrationType), budgetLimits{maxConversionReads, maxRefusals, 0})
		err = reads.spend(r.id.Group(), nil, func() (err error) {
			conversion, err = i.session.conversion(ctx, r.id)
			return err
		})
		return conversion, err
	})
}

var errBug = errors.New("a bug in azdrift stopped the read; the log has the details")

// recoverPanic, when deferred, turns a panic into unchecked resources. No caller
// can recover from one on a goroutine that this package starts.
func (i *Inventory) recoverPanic(affected ...*resource) {
	cause := recover()
	if cause == nil {
		return
	}
	// Only its type: a panic's value could quote a response.
	i.session.logger.Error("panic while reading Azure", "panic", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
	for _, r := range affected {
		r.live = unchecked(errBug)
	}
}
