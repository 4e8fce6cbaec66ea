package azure

import (
	"errors"
	"fmt"
	"runtime/debug"
)

var errBug = errors.New("a bug in azdrift stopped the read; the log has the details")

// survive, when deferred, turns a panic into unchecked resources. No caller can
// recover from one on a goroutine that this package starts.
func (c *Client) survive(affected ...*wanted) {
	cause := recover()
	if cause == nil {
		return
	}
	// Only its type: a panic's value could quote an answer.
	c.logger.Error("panic while reading Azure", "panic", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
	for _, w := range affected {
		w.live = unchecked(errBug)
	}
}
