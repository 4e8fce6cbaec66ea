package tfconfig

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"reflect"

	"github.com/azdrift/azdrift/compare"
)

// Reads is all that one evaluation depended on: its options, the addresses in
// state, and each thing it asked of the disk or fetched, whether found or not.
//
// Files are compared by content. That costs little beside parsing them, and no
// clock or copied timestamp can hide a change.
type Reads struct {
	options Options
	fetches bool
	state   checksum
	// repeats ask each question again, in order, and report whether the answer held.
	repeats []func(context.Context, Fetch) bool
	asked   map[answered]bool
}

type checksum [sha256.Size]byte

type answered struct {
	question, path string
	answer         checksum
}

// EvaluateNoting is [Evaluate], and also returns what the result depends on.
func EvaluateNoting(ctx context.Context, options Options, state []compare.Instance) (*compare.Config, *Reads, error) {
	return noting(options, state, func(options Options) (*compare.Config, error) { return Evaluate(ctx, options, state) })
}

func noting[T any](options Options, state []compare.Instance, read func(Options) (T, error)) (T, *Reads, error) {
	reads := &Reads{options: options.inputs(), state: addressChecksum(state), asked: map[answered]bool{}}
	options.reads = reads
	if fetch := options.Fetch; fetch != nil {
		options.Fetch = func(ctx context.Context, call RemoteModule) (Package, error) {
			fetched, err := fetch(ctx, call)
			reads.repeats = append(reads.repeats, func(ctx context.Context, fetch Fetch) bool {
				again, againErr := fetch(ctx, call)
				return again == fetched && fmt.Sprint(againErr) == fmt.Sprint(err)
			})
			return fetched, err
		}
	}
	result, err := read(options)
	reads.asked, reads.fetches = nil, options.Fetch != nil
	return result, reads, err
}

// Unchanged reports whether evaluating again would give the same result.
func (r *Reads) Unchanged(ctx context.Context, options Options, state []compare.Instance) bool {
	if r.fetches != (options.Fetch != nil) || !reflect.DeepEqual(r.options, options.inputs()) || r.state != addressChecksum(state) {
		return false
	}
	for _, holds := range r.repeats {
		if !holds(ctx, options.Fetch) {
			return false
		}
	}
	return true
}

// inputs are the options that can be compared.
func (o Options) inputs() Options {
	o.Fetch, o.Memo = nil, nil
	return o
}

// addressChecksum covers what an evaluation uses of state.
func addressChecksum(state []compare.Instance) checksum {
	hash := sha256.New()
	for i := range state {
		fmt.Fprintf(hash, "%d:%s%d:%s", len(state[i].Address), state[i].Address, len(state[i].Type), state[i].Type)
	}
	return checksum(hash.Sum(nil))
}

// ask puts a question about a path to the disk, and notes the answer if reads are
// being noted. spell writes all of an answer that an evaluation may use.
func ask[T any](d disk, question, path string, look func(disk, string) (T, error), spell func(io.Writer, T)) (T, error) {
	reads := d.reads
	d.reads = nil
	answer, err := look(d, path)
	if reads == nil {
		return answer, err
	}
	checksumOf := func(answer T, err error) checksum {
		hash := sha256.New()
		if fmt.Fprintln(hash, err); err == nil {
			spell(hash, answer)
		}
		return checksum(hash.Sum(nil))
	}
	if first := (answered{question, path, checksumOf(answer, err)}); !reads.asked[first] {
		reads.asked[first], d.mounts = true, maps.Clone(d.mounts)
		reads.repeats = append(reads.repeats, func(context.Context, Fetch) bool { return checksumOf(look(d, path)) == first.answer })
	}
	return answer, err
}

func spellPlainly[T string | bool](w io.Writer, answer T) { fmt.Fprint(w, answer) }
