package cli

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// progressDelay is how long a scan may take in silence.
const progressDelay = 2 * time.Second

// showProgress reports on a long scan until stop is called.
func (a *app) showProgress(total int) (update func(done, total int), stop func()) {
	var (
		counts atomic.Value
		shown  sync.WaitGroup
	)
	update = func(done, total int) { counts.Store(fmt.Sprintf("%d of %d", done, total)) }
	update(0, total)
	stopped, started := make(chan struct{}), a.Now()
	shown.Go(func() {
		for wait := progressDelay; ; wait = min(2*wait, 15*time.Second) {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
				if elapsed := a.Now().Sub(started); elapsed >= progressDelay {
					a.progress(fmt.Sprintf("scanning, %s states done after %s", counts.Load(), elapsed.Round(time.Second)))
				}
			}
		}
	})
	return update, func() {
		close(stopped)
		shown.Wait()
	}
}
