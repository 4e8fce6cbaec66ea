package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

// maxStalledLists is how many lists may run out of time before the rest are not
// tried: each would hold the warnings back further.
const maxStalledLists = 3

// Lister reads locks for one pass. It lists a subscription once, when it is first
// needed; only that list is known to include nested resources' locks.
type Lister struct {
	guard   Guard
	stalled atomic.Int32

	mutex sync.Mutex
	lists map[string]func() list
}

// Locks is the locks that Azure has shown.
type Locks struct {
	bySubscription map[string]list
	// byName has, by resource, the remembered locks that a list lacked and a GET found.
	byName map[string]list
}

// list is locks by the [compare.Key] of their scope, or why they are not known.
type list struct {
	byScope map[string][]Lock
	err     error
}

var errNotListed = errors.New("its subscription was not listed")

// on returns the locks on a resource, and those on its parents, group and subscription.
func (l Locks) on(key string) (own, inherited []Lock, err error) {
	listed, tried := l.bySubscription[armid.ID(key).Subscription()]
	switch {
	case !tried:
		return nil, nil, errNotListed
	case listed.err != nil:
		return nil, nil, listed.err
	case l.byName[key].err != nil:
		return nil, nil, l.byName[key].err
	}
	for scope := range armid.ID(key).Ancestors() {
		inherited = append(inherited, listed.byScope[string(scope)]...)
	}
	return slices.Concat(listed.byScope[key], l.byName[key].byScope[key]), inherited, nil
}

// listedOn returns the locks that a list has on a resource itself.
func (l Locks) listedOn(key string) []Lock {
	return l.bySubscription[armid.ID(key).Subscription()].byScope[key]
}

// errors says why subscriptions could not be listed, in their order.
func (l Locks) errors() (errs []error) {
	for _, subscription := range slices.Sorted(maps.Keys(l.bySubscription)) {
		if err := l.bySubscription[subscription].err; err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// all returns every lock that was listed.
func (l Locks) all() []Lock {
	var locks []Lock
	for _, listed := range l.bySubscription {
		for _, onScope := range listed.byScope {
			locks = append(locks, onScope...)
		}
	}
	return locks
}

// NewLister returns a lister, without calling Azure.
func (g Guard) NewLister() *Lister { return &Lister{guard: g, lists: map[string]func() list{}} }

// list returns the locks in the subscriptions of these ids, side by side.
func (l *Lister) list(ctx context.Context, ids ...string) Locks {
	wanted := map[string]func() list{}
	l.mutex.Lock()
	for _, id := range ids {
		subscription := armid.ID(id).Subscription()
		if subscription == "" {
			continue
		}
		if l.lists[subscription] == nil {
			giveUp := l.stalled.Load() >= maxStalledLists
			l.lists[subscription] = sync.OnceValue(func() list { return l.fetch(ctx, subscription, giveUp) })
			go l.lists[subscription]()
		}
		wanted[subscription] = l.lists[subscription]
	}
	l.mutex.Unlock()
	locks := Locks{bySubscription: map[string]list{}}
	for subscription, wait := range wanted {
		locks.bySubscription[subscription] = wait()
	}
	return locks
}

// Forget drops our locks on some resources from the lists, which another pass has
// outdated. Those that are remembered are then asked for by name.
func (l *Lister) Forget(ctx context.Context, scope ledger.Scope) {
	locks := l.listWithEarlier(ctx, nil)
	for key := range scope {
		if listed := locks.bySubscription[armid.ID(key).Subscription()].byScope; listed[key] != nil {
			listed[key] = slices.DeleteFunc(listed[key], l.guard.owner().owns)
		}
	}
}

// listWithEarlier is list, with every subscription that has been listed before.
func (l *Lister) listWithEarlier(ctx context.Context, ids []string) Locks {
	l.mutex.Lock()
	for subscription := range l.lists {
		ids = append(ids, string(armid.OfSubscription(subscription)))
	}
	l.mutex.Unlock()
	return l.list(ctx, ids...)
}

func (l *Lister) fetch(ctx context.Context, subscription string, giveUp bool) list {
	late := list{err: fmt.Errorf("subscription %s: Azure did not list locks within %s (locks.timeout)", subscription, l.guard.timeout())}
	if giveUp {
		return late
	}
	limited, cancel := context.WithTimeout(ctx, l.guard.timeout())
	defer cancel()
	locks, err := l.guard.Azure.Locks(limited, subscription)
	switch {
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		l.stalled.Add(1)
		return late
	case err != nil:
		return list{err: err}
	}
	listed := list{byScope: make(map[string][]Lock, len(locks))}
	for _, lock := range locks {
		key := compare.Key(lock.Scope)
		listed.byScope[key] = append(listed.byScope[key], recognise(lock))
	}
	return listed
}

// Read returns the locks that [Decide] needs. Only a critical finding, or a
// remembered lock, is worth a list of its own.
func (l *Lister) Read(ctx context.Context, in Input) Locks {
	remembered := in.Ledger.Locks().Resources
	maps.DeleteFunc(remembered, func(key string, _ *ledger.LockedResource) bool {
		return l.guard.Settings.Mode == settings.LocksOff || !in.Scope.Has(key)
	})
	keys := slices.Collect(maps.Keys(remembered))
	locks := l.listWithEarlier(ctx, append(criticalIDs(in.Findings), keys...))

	ctx, cancel := context.WithTimeout(ctx, l.guard.timeout())
	defer cancel()
	found := make([]list, len(keys))
	inParallel(len(keys), func(i int) { found[i] = l.getUnlisted(ctx, locks, keys[i], remembered[keys[i]]) })
	locks.byName = make(map[string]list, len(keys))
	for i, key := range keys {
		locks.byName[key] = found[i]
	}
	return locks
}

// getUnlisted asks by name for each remembered lock that its list lacks: lists lag.
func (l *Lister) getUnlisted(ctx context.Context, locks Locks, key string, remembered *ledger.LockedResource) list {
	listed, _, err := locks.on(key)
	if err != nil {
		return list{}
	}
	var unlisted []Lock
	for name := range remembered.Locks {
		if _, found := named(listed, name); found {
			continue
		}
		switch lock, found, err := l.guard.getLock(ctx, remembered.ID, name); {
		case err != nil:
			return list{err: l.guard.nameTimeout(err)}
		case found:
			unlisted = append(unlisted, lock)
		}
	}
	return list{byScope: map[string][]Lock{key: unlisted}}
}

func criticalIDs(findings []compare.Finding) []string {
	var ids []string
	for i := range findings {
		if findings[i].Severity == compare.Critical {
			ids = append(ids, carrierOf(&findings[i]))
		}
	}
	return ids
}
