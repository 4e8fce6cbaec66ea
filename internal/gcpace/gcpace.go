// Package gcpace paces the garbage collector for passes, which make much garbage
// and keep little. Go's default collects too often while the heap is small, and
// lets a large one double.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// percent applies until the limit is near.
	percent = 400
	// budget keeps the process, with its code, under 200 MB for as long as what is
	// live allows.
	budget = 155_000_000
	// leastRoom is what garbage gets when the budget is tightest.
	leastRoom = 30_000_000
)

// Start takes over for the life of the process, unless GOGC or GOMEMLIMIT is set.
func Start() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		adjust(struct{}{})
	}
}

// adjust runs after each collection. The limit gives way to what is live, and nears
// twice that, since a fixed one would have a large estate collect without pause.
func adjust(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(budget, 2*(int64(live[0].Value.Uint64())+leastRoom)-budget))
	runtime.AddCleanup(new(*byte), adjust, struct{}{})
}
