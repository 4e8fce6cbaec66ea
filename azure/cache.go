package azure

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/azdrift/azdrift/internal/parallel"
)

// cache loads each key once, however many callers want it at the same time.
type cache[K comparable, V any] struct {
	entries parallel.OnceMap[K, *cacheEntry[V]]
}

type cacheEntry[V any] struct {
	loading *semaphore.Weighted
	loaded  bool
	value   V
	err     error
}

// get returns what load returned, an error included. The result of a caller
// whose context ended is not kept, so that it cannot spoil that of the others.
func (c *cache[K, V]) get(ctx context.Context, key K, load func() (V, error)) (V, error) {
	e := c.entries.Get(key, func() *cacheEntry[V] { return &cacheEntry[V]{loading: semaphore.NewWeighted(1)} })
	// What is loaded is still served after the deadline, which Acquire would refuse.
	if !e.loading.TryAcquire(1) && e.loading.Acquire(ctx, 1) != nil {
		var none V
		return none, interrupted(ctx)
	}
	defer e.loading.Release(1)
	if !e.loaded {
		e.value, e.err = load()
		e.loaded = ctx.Err() == nil
	}
	return e.value, e.err
}
