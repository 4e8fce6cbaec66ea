package gcpace

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestLimitFollowsWhatIsLive(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	t.Setenv("GOGC", "50")
	before := debug.SetMemoryLimit(-1)
	if Start(); debug.SetMemoryLimit(-1) != before {
		t.Fatal("it overrode the user's GOGC")
	}
	t.Setenv("GOGC", "")
	Start()
	await := func(want string, reached func(limit int64) bool) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !reached(debug.SetMemoryLimit(-1)); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the limit is %d, and not %s", debug.SetMemoryLimit(-1), want)
			}
		}
	}
	large := make([]byte, 2*budget)
	await("above what is live", func(limit int64) bool { return limit > 2*budget+leastRoom })
	runtime.KeepAlive(large)
	await("the budget again", func(limit int64) bool { return limit == budget })
}
