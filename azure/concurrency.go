package azure

import (
	"context"
	"sync"
	"time"
)

// semaphore admits as many holders as its capacity.
type semaphore chan struct{}

func (s semaphore) acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	}
}

func (s semaphore) release() { <-s }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	}
}

// lazyMap makes a zero value for each key that is asked for.
type lazyMap[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]*V
}

func (m *lazyMap[K, V]) at(key K) *V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[K]*V{}
	}
	if m.values[key] == nil {
		m.values[key] = new(V)
	}
	return m.values[key]
}

// shared is a result that is worked out once, for everyone who asks.
type shared[V any] struct {
	init  sync.Once
	turn  semaphore
	done  bool
	value V
}

// get returns the result, or an error if ctx ends while another caller works on
// it. What a caller whose context ended came up with is not kept, so that it
// cannot spoil the answer for the others.
func (s *shared[V]) get(ctx context.Context, work func() V) (V, error) {
	s.init.Do(func() { s.turn = make(semaphore, 1) })
	if err := s.turn.acquire(ctx); err != nil {
		var none V
		return none, err
	}
	defer s.turn.release()
	if !s.done {
		s.value = work()
		s.done = ctx.Err() == nil
	}
	return s.value, nil
}
