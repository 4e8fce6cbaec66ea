package parallel

import "sync"

// OnceMap computes the result for each key once, an error included. Callers that
// want the same key wait for the first. The zero value is ready to use.
type OnceMap[K comparable, V any] struct{ results sync.Map }

// Do returns the result of the first compute that was given for a key.
func (m *OnceMap[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}

// Get is [OnceMap.Do] for what cannot fail.
func (m *OnceMap[K, V]) Get(key K, compute func() V) V {
	value, _ := m.Do(key, func() (V, error) { return compute(), nil })
	return value
}
