package azure

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
)

// childList is the wanted members of one parent's list, and its path in lower case.
type childList struct {
	path    string
	members []*resource
}

// readChildren goes down one level at a time, so that what lies in a parent that
// is gone costs no request. all has the parents.
func (i *Inventory) readChildren(ctx context.Context, lists []childList, all map[pathKey]*resource) {
	levels := map[int][]childList{}
	for _, list := range lists {
		depth := strings.Count(list.members[0].key, "/")
		levels[depth] = append(levels[depth], list)
	}
	for _, depth := range slices.Sorted(maps.Keys(levels)) {
		gone := map[string]*resource{}
		for _, r := range all {
			if r.live.Status == compare.Gone {
				gone[r.key] = r
			}
		}
		for n := range levels[depth] {
			list := &levels[depth][n]
			list.members = slices.DeleteFunc(list.members, func(r *resource) bool { return r.goesWith(gone) })
		}
		i.readLevel(ctx, levels[depth])
	}
}

// goesWith marks a resource as gone, or moved, with its parent, and reports whether it did.
func (r *resource) goesWith(gone map[string]*resource) bool {
	for ancestor := range r.id.Ancestors() {
		if parent := gone[ancestor.Key()]; parent != nil {
			if r.live.Status = compare.Gone; parent.live.MovedTo != "" {
				r.live.MovedTo = parent.live.MovedTo + string(r.id[len(ancestor):])
			}
			return true
		}
	}
	return false
}

// readLevel starts with the lists that have waited longest. Those that share one of
// Storage's quotas go one at a time, so that it is known how many pages each took.
func (i *Inventory) readLevel(ctx context.Context, lists []childList) {
	slices.SortFunc(lists, func(a, b childList) int {
		return cmp.Or(cmp.Compare(i.waiting.place(a.path), i.waiting.place(b.path)), cmp.Compare(a.path, b.path))
	})
	type queue struct{ subscription, armType string }
	queues := map[queue][]childList{}
	for _, list := range lists {
		if len(list.members) == 0 {
			i.waiting.begin(list.path)
			continue
		}
		key := queue{list.members[0].id.Subscription(), list.members[0].typ.ARM()}
		if hasQuota(key.armType) {
			key.armType = storageAccountType
		}
		queues[key] = append(queues[key], list)
	}
	var all sync.WaitGroup
	for key, queued := range queues {
		all.Go(func() {
			var reads errgroup.Group
			if reads.SetLimit(maxCallsPerQueue); hasQuota(key.armType) {
				reads.SetLimit(1)
			}
			for _, list := range queued {
				reads.Go(func() error { i.readMembers(ctx, list.members); return nil })
			}
			_ = reads.Wait() // Failures are in the results.
		})
	}
	all.Wait()
}

// listChildren reads one parent's list, unless it must wait for a later pass.
func (i *Inventory) listChildren(ctx context.Context, member armid.ID, path string, typ *compare.Type) (all table, err error) {
	op := readOf(member.Subscription(), entryOf(typ).ListType())
	op.deferrable, op.list = true, "any"
	lists := i.budgetOf(op, budgetLimits{math.MaxInt, maxRefusals, maxRefusedLists})
	key := strings.ToLower(path)
	op.ahead = i.waiting.begin(key)
	err = lists.spend(member.Group(), nil, func() (err error) {
		all, err = i.session.listResources(ctx, op, path, typ)
		return err
	})
	if mustWait(err) {
		i.waiting.postpone(key)
	}
	return all, err
}

// mustWait reports whether a read failed for want of quota or time.
func mustWait(err error) bool {
	return failureOf(err).deferred || failureOf(err).throttled() || errors.Is(err, context.DeadlineExceeded)
}
