package tfmodule

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"reflect"
)

// Dependencies is all that one evaluation depended on besides state: its options, and
// each thing it asked of the disk or fetched, whether found or not.
//
// Files are compared by content. That costs little beside parsing them, and no
// clock or copied timestamp can hide a change.
type Dependencies struct {
	options Options
	fetches bool
	// checks run each operation again, in order, and report whether the result held.
	checks   []func(context.Context, Fetch) bool
	recorded map[diskRead]bool
}

type checksum [sha256.Size]byte

type diskRead struct {
	operation, path string
	result          checksum
}

// Track returns options that record what is read with them, until [Dependencies.Close].
func Track(options Options) (Options, *Dependencies) {
	dependencies := &Dependencies{options: options.inputs(), fetches: options.Fetch != nil, recorded: map[diskRead]bool{}}
	options.dependencies = dependencies
	if fetch := options.Fetch; fetch != nil {
		options.Fetch = func(ctx context.Context, call RemoteModule) (Package, error) {
			fetched, err := fetch(ctx, call)
			dependencies.checks = append(dependencies.checks, func(ctx context.Context, fetch Fetch) bool {
				again, againErr := fetch(ctx, call)
				return again == fetched && fmt.Sprint(againErr) == fmt.Sprint(err)
			})
			return fetched, err
		}
	}
	return options, dependencies
}

// Close frees what only the recording needs.
func (d *Dependencies) Close() { d.recorded = nil }

// Unchanged reports whether evaluating again would give the same result.
func (d *Dependencies) Unchanged(ctx context.Context, options Options) bool {
	if d.fetches != (options.Fetch != nil) || !reflect.DeepEqual(d.options, options.inputs()) {
		return false
	}
	for _, holds := range d.checks {
		if !holds(ctx, options.Fetch) {
			return false
		}
	}
	return true
}

// inputs are the options that can be compared.
func (o Options) inputs() Options {
	o.Fetch, o.Memo, o.Parser = nil, nil, nil
	return o
}

// tracked runs an operation on a path, and records the result if dependencies are
// tracked. write writes all of a result that an evaluation may use.
func tracked[T any](d disk, operation, path string, look func(disk, string) (T, error), write func(io.Writer, T)) (T, error) {
	dependencies := d.dependencies
	d.dependencies = nil
	result, err := look(d, path)
	if dependencies == nil {
		return result, err
	}
	checksumOf := func(result T, err error) checksum {
		hash := sha256.New()
		if fmt.Fprintln(hash, err); err == nil {
			write(hash, result)
		}
		return checksum(hash.Sum(nil))
	}
	if first := (diskRead{operation, path, checksumOf(result, err)}); !dependencies.recorded[first] {
		dependencies.recorded[first], d.mounts = true, maps.Clone(d.mounts)
		dependencies.checks = append(dependencies.checks, func(context.Context, Fetch) bool { return checksumOf(look(d, path)) == first.result })
	}
	return result, err
}

func writePlain[T string | bool](w io.Writer, result T) { fmt.Fprint(w, result) }
