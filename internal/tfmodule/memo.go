package tfmodule

import (
	"context"
	"fmt"
	"sync"
)

// Memo keeps outlines and backends for as long as their [Dependencies] are unchanged.
// Callers share them, and must not change them. It is safe for concurrent use.
type Memo struct {
	outlines cache[*Outline]
	backends cache[*Backend]
}

// Age drops what nobody has asked for since the last call.
func (m *Memo) Age() {
	m.outlines.age()
	m.backends.age()
}

// ReadOutline returns nil for a directory that holds no configuration. With an
// error, it still returns the ID if it can.
func ReadOutline(ctx context.Context, options Options) (*Outline, error) {
	return ReadOutlineWith(ctx, options, (*Loader).Outline)
}

// ReadOutlineWith is [ReadOutline] by another reader.
func ReadOutlineWith(ctx context.Context, options Options, read func(*Loader) (*Outline, error)) (*Outline, error) {
	if options.Memo == nil {
		return read(NewLoader(ctx, options))
	}
	return options.Memo.outlines.get(ctx, options, nil, read)
}

// ReadBackend returns the backend block with overrides laid over it: files and
// KEY=VALUE, as for -backend-config. With none, what terraform init recorded in
// the data directory takes their place.
func ReadBackend(ctx context.Context, options Options, overrides []VarArg) (*Backend, error) {
	return ReadBackendWith(ctx, options, overrides, (*Loader).Backend)
}

// ReadBackendWith is [ReadBackend] by another reader.
func ReadBackendWith(ctx context.Context, options Options, overrides []VarArg, read func(*Loader, []VarArg) (*Backend, error)) (*Backend, error) {
	if options.Memo == nil {
		return read(NewLoader(ctx, options), overrides)
	}
	return options.Memo.backends.get(ctx, options, overrides, func(l *Loader) (*Backend, error) { return read(l, overrides) })
}

type cache[T any] struct {
	mutex             sync.Mutex
	current, previous map[string]cached[T]
}

type cached[T any] struct {
	value        T
	dependencies *Dependencies
}

func (c *cache[T]) age() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.current, c.previous = nil, c.current
}

func (c *cache[T]) get(ctx context.Context, options Options, overrides []VarArg, read func(*Loader) (T, error)) (value T, err error) {
	key := fmt.Sprintf("%q %q %q %q %q %#v %#v", options.Root, options.Dir, options.Workspace, options.Env, options.DeclaredEnv, options.Vars, overrides)
	c.mutex.Lock()
	kept, found := c.current[key]
	if !found {
		kept, found = c.previous[key]
	}
	c.mutex.Unlock()
	if !found || !kept.dependencies.Unchanged(ctx, options) {
		options, kept.dependencies = Track(options)
		if kept.value, err = read(NewLoader(ctx, options)); err != nil {
			return kept.value, err
		}
		kept.dependencies.Close()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == nil {
		c.current = map[string]cached[T]{}
	}
	c.current[key] = kept
	return kept.value, nil
}
