// Package parallel runs work side by side without letting a panic end the process.
package parallel

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Panic stands for a panic on another goroutine. It leaves the value out, which
// could quote a state.
type Panic struct {
	Type, Stack string
}

func (p Panic) Error() string { return "panic of type " + p.Type + "\n" + p.Stack }

// Each calls do for 0 to n-1, at most limit at a time. If a call panics, the
// others finish, and Each panics with a [Panic] where its caller can recover.
func Each(n, limit int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = Panic{Type: fmt.Sprintf("%T", cause), Stack: string(debug.Stack())}
				}
			}()
			do(i)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}
