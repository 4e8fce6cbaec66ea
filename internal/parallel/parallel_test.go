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

func TestOnceMapComputesEachKeyOnce(t *testing.T) {
	var squares OnceMap[int, int]
	var calls atomic.Int32
	Each(100, 8, func(i int) {
		key := i % 5
		if got := squares.Get(key, func() int { calls.Add(1); return key * key }); got != key*key {
			t.Errorf("got %d for %d", got, key)
		}
	})
	if calls.Load() != 5 {
		t.Errorf("computed %d times", calls.Load())
	}
}
