package parallel

import (
	"strings"
	"sync/atomic"
	"testing"
)

func TestPanicReachesTheCallerWithoutItsValue(t *testing.T) {
	var finished atomic.Int32
	defer func() {
		cause, is := recover().(Panic)
		if !is || finished.Load() != 9 || strings.Contains(cause.Error(), "CANARY") || !strings.Contains(cause.Stack, "parallel_test.go") {
			t.Errorf("%d finished; recovered %v", finished.Load(), cause)
		}
	}()
	Each(10, 3, func(i int) {
		if i == 4 {
			panic("CANARY")
		}
		finished.Add(1)
	})
}
