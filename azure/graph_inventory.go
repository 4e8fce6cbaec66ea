package azure

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/parallel"
)

const (
	// relistPeriod bounds how long Resource Graph's lag can hide a change from a
	// client that is kept: each subscription is listed through ARM that often.
	relistPeriod = 6 * time.Hour
	// readsPerPage is how many single reads are worth one page of a list.
	readsPerPage = 4
	// usualPage is the longest page of accounts that Azure was seen to send.
	usualPage = 461
)

// graphInventory is an inventory's view of Resource Graph.
type graphInventory struct {
	// session is its own, so that a failure of Resource Graph stops no call to ARM.
	session *session
	// scopes has each type's groups of subscriptions, or nil for the whole tenant.
	scopes  parallel.OnceMap[*compare.Type, [][]string]
	results cache[scopeKey, graphResult]
	// deadline leaves ARM half of the time that the first caller had.
	deadline     time.Time
	deadlineOnce sync.Once

	mu sync.Mutex
	// singleReads counts, by subscription and type, the reads that still cost less than a list.
	singleReads map[pathKey]int
	// readSingly has the resources that those were spent on. To ask for one again costs nothing.
	readSingly map[pathKey]bool
}

// scopeKey is a type and the index of one of its scopes, or -1 for the tenant.
type scopeKey struct {
	typ   *compare.Type
	scope int
}

// Skim returns what Resource Graph has on the refs, by [compare.Key]. That may
// be out of date, so whatever is concluded from it must be confirmed by
// [Inventory.Read]. All callers share a few queries for each type.
//
// It leaves to Read: what Resource Graph lacks or failed to give, what must be
// read by id, a type that [compare.Types] lacks, most children, anything to do with a conversion,
// and each subscription once in six hours.
func (i *Inventory) Skim(ctx context.Context, refs []compare.Ref) (result map[string]compare.Live) {
	result = make(map[string]compare.Live, len(refs))
	defer i.recoverPanic()
	bySubscription := map[pathKey][]*resource{}
	for _, ref := range refs {
		if r, err := newResource(ref); err == nil && !r.byID && isWatched(r.typ) && !entryOf(r.typ).Deferrable() {
			key := pathKey{r.id.Subscription(), r.typ}
			bySubscription[key] = append(bySubscription[key], r)
		}
	}
	for key, members := range bySubscription {
		subscription, usage := key.path, i.session.graphUsageOf(key.typ)
		if usage.listIsDue(subscription, i.session.pass, i.session.pacer.quotas.now()) {
			continue
		}
		rows := i.graph.resultFor(ctx, subscription, key.typ)
		usage.recordSubscription(subscription, rows.sizes[subscription])
		i.graph.allowSingleReads(subscription, key.typ, rows.sizes[subscription])
		for _, r := range members {
			r.live = rows.live(r.key)
			if _, lacking := r.lookup(); r.live.Properties != nil && !lacking && !r.needsConversion() {
				result[r.key] = r.live
			}
		}
	}
	return result
}

// resultFor returns no rows for a subscription that no query covers.
func (g *graphInventory) resultFor(ctx context.Context, subscription string, typ *compare.Type) graphResult {
	usage := g.session.graphUsageOf(typ)
	scopes := g.scopes.Get(typ, usage.scopes)
	at := slices.IndexFunc(scopes, func(scope []string) bool {
		_, found := slices.BinarySearch(scope, subscription)
		return found
	})
	if at < 0 && scopes != nil {
		return graphResult{}
	}
	// The rows that came before an error are still good.
	rows, _ := g.results.get(ctx, scopeKey{typ, at}, func() (graphResult, error) {
		var scope []string
		if at >= 0 {
			scope = scopes[at]
		}
		limited, cancel := g.withDeadline(ctx)
		defer cancel()
		rows, err := g.session.queryResources(limited, typ, scope)
		if err != nil && ctx.Err() == nil {
			g.session.logger.WarnContext(ctx, "Resource Graph gave no whole answer, so ARM is asked instead", "type", typ.ARM(), "cause", err)
		}
		if scope == nil {
			usage.recordTenant(rows.total, err != nil)
		}
		return rows, err
	})
	return rows
}

func (g *graphInventory) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	g.deadlineOnce.Do(func() {
		if deadline, bounded := ctx.Deadline(); bounded {
			g.deadline = time.Now().Add(time.Until(deadline) / 2)
		}
	})
	if g.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, g.deadline)
}

// allowSingleReads works out how many are worth making, from the length of the list that they spare.
func (g *graphInventory) allowSingleReads(subscription string, typ *compare.Type, rows int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := pathKey{subscription, typ}
	if _, set := g.singleReads[key]; !set {
		g.singleReads[key] = min(readsPerPage*((rows+usualPage-1)/usualPage), maxSingleReads/2)
	}
}

// prefersSingleReads reports whether the resources that Resource Graph left in
// doubt are too few to be worth their list.
func (g *graphInventory) prefersSingleReads(subscription string, typ *compare.Type, members []*resource) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := pathKey{subscription, typ}
	left, set := g.singleReads[key]
	if !set {
		return false
	}
	unread := slices.DeleteFunc(slices.Clone(members), func(r *resource) bool { return g.readSingly[pathKey{r.key, typ}] })
	// Once the list is read, it serves later callers too.
	if g.singleReads[key] = max(left-len(unread), 0); len(unread) > left {
		return false
	}
	for _, r := range unread {
		g.readSingly[pathKey{r.key, typ}] = true
	}
	return true
}

// graphUsage is what a client's passes have learned about one type in Resource Graph.
type graphUsage struct {
	mu sync.Mutex
	// rows has the subscriptions that were asked about, and their number of rows.
	rows map[string]int
	// tenantRows and tenantFailed describe the last query over the whole tenant.
	tenantRows   int
	tenantFailed bool
	relists      map[string]relist
}

// relist is when a subscription is next listed through ARM, and the pass that last had to.
type relist struct {
	next time.Time
	pass int64
}

func (c *Client) graphUsageOf(typ *compare.Type) *graphUsage {
	return c.graphUsage.Get(typ, func() *graphUsage { return &graphUsage{rows: map[string]int{}, relists: map[string]relist{}} })
}

// scopes returns the groups of subscriptions to query, or nil if asking for the
// whole tenant takes fewer queries. That is also the only way to batch a first
// pass, which learns its subscriptions one state at a time.
func (u *graphUsage) scopes() [][]string {
	u.mu.Lock()
	defer u.mu.Unlock()
	groups := slices.Collect(slices.Chunk(slices.Sorted(maps.Keys(u.rows)), maxGraphSubscriptions))
	rows := 0
	for _, n := range u.rows {
		rows += n
	}
	if !u.tenantFailed && len(groups)+rows/graphPageSize > 1+u.tenantRows/graphPageSize {
		return nil
	}
	return groups
}

func (u *graphUsage) recordSubscription(subscription string, rows int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.rows[subscription] = rows
}

func (u *graphUsage) recordTenant(rows int, failed bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.tenantRows, u.tenantFailed = rows, failed
}

// listIsDue reports whether this pass must list a subscription through ARM. The
// first such lists are spread over the period.
func (u *graphUsage) listIsDue(subscription string, pass int64, now time.Time) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch r, known := u.relists[subscription]; {
	case !known:
		u.relists[subscription] = relist{next: now.Add(rand.N(relistPeriod))}
	case pass > 1 && now.After(r.next):
		u.relists[subscription] = relist{now.Add(relistPeriod), pass}
	}
	return u.relists[subscription].pass == pass
}

// retryList has a list that was due, and failed, tried again soon.
func (u *graphUsage) retryList(subscription string, pass int64, now time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.relists[subscription].pass == pass {
		u.relists[subscription] = relist{now.Add(quotaWindow), pass}
	}
}
