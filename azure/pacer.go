package azure

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/azdrift/azdrift/internal/parallel"
)

const (
	maxCalls         = 64
	maxCallsPerQueue = 4
	// Azure's longest quota window is an hour.
	maxPause = time.Hour
	// readRefill is how many of a subscription's 250 reads ARM gives back each second.
	readRefill = 25
)

// pacer is the pipeline policy that decides when each try of each call to ARM
// is sent: it bounds concurrency, counts quota, and remembers Retry-After from
// one call to the next.
type pacer struct {
	slots  *semaphore.Weighted
	queues parallel.OnceMap[queueKey, *queue]
	// readRates has a limiter for each subscription, which all types draw on.
	readRates parallel.OnceMap[string, *rate.Limiter]
	quotas    *quotas
}

// newPacer takes Storage's quotas as given on Microsoft's clouds, and elsewhere waits for a sign of them.
func newPacer(isAzure bool) *pacer {
	return &pacer{
		slots:  semaphore.NewWeighted(maxCalls),
		quotas: &quotas{now: time.Now, known: isAzure, windows: map[windowKey]*window{}, heldBack: map[string]time.Time{}},
	}
}

// queueKey tells apart calls that Azure throttles separately.
type queueKey struct {
	subscription, action string
	list                 bool
}

// queue holds the calls that Azure throttles together.
type queue struct {
	slots *semaphore.Weighted
	mu    sync.Mutex
	// resume is when the pause that Azure asked for ends.
	resume time.Time
}

func (p *pacer) queueOf(op operation) *queue {
	key := queueKey{op.subscription, op.action, op.list != ""}
	if op.isGraph() && op.action != changesAction {
		// All types share one quota. Histories use what they leave, and need not queue.
		key.action = ""
	}
	return p.queues.Get(key, func() *queue { return &queue{slots: semaphore.NewWeighted(maxCallsPerQueue)} })
}

func (p *pacer) readRate(op operation) *rate.Limiter {
	return p.readRates.Get(op.subscription, func() *rate.Limiter { return rate.NewLimiter(rate.Inf, 1) })
}

// pause holds the queue back for at least d, and returns for how long it is held.
func (q *queue) pause(d time.Duration) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	if until := now.Add(min(d, maxPause)); until.After(q.resume) {
		q.resume = until
	}
	return q.resume.Sub(now)
}

// Do implements the SDK's Policy. It runs once for each try.
func (p *pacer) Do(request *policy.Request) (*http.Response, error) {
	ctx := request.Raw().Context()
	c, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return nil, nonRetriable{errors.New("a request to ARM was made outside a session")}
	}
	if err := p.admit(ctx, c); err != nil {
		return nil, nonRetriable{err}
	}
	// The SDK's TryTimeout would count the wait for admission.
	ctx, cancel := context.WithTimeout(ctx, min(time.Until(c.deadline), max(minTryTimeout, c.session.timeout/maxTries)))
	defer cancel()
	response, err := request.WithContext(ctx).Next()
	c.tries, c.failed = c.tries+1, nil
	if err != nil {
		c.failed = c.op.networkFailure(request.Raw().URL.Host, err)
		return nil, c.failed
	}
	if !succeeded(response) {
		c.failed = c.op.responseFailure(response)
	}
	p.observe(c, response)
	// A call keeps its slot through an outage, so that few requests go out before
	// the session stops. A throttled one must not delay other subscriptions.
	if !failureOf(c.failed).transient() {
		c.clientSlot.release()
	}
	return response, nil
}

// admit waits until a try may be sent, or says why it must not be.
func (p *pacer) admit(ctx context.Context, c *call) error {
	// Besides the retry policy, the SDK resends a request whose token is challenged.
	if c.failed != nil && (c.op.once || !c.canWait(ctx, 0)) {
		return c.failed
	}
	if err := c.acquire(ctx, &c.queueSlot); err != nil {
		return err
	}
	wait := c.queue.pause(0)
	if !c.op.isWrite() && wait == 0 {
		wait = p.readRate(c.op).Reserve().Delay()
	}
	for ; wait > 0; wait = c.queue.pause(0) {
		if !c.canWait(ctx, wait) || !c.session.canWaitForThrottle(c.op, wait) {
			return c.op.throttled()
		}
		c.clientSlot.release()
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return interrupted(ctx)
		}
	}
	if err := c.acquire(ctx, &c.clientSlot); err != nil {
		return err
	}
	if err := c.session.stop(nil); err != nil {
		return err
	}
	return p.quotas.spend(c.op, c.session.pass)
}

// observe slows later calls down as a response asks, or before Azure has to.
func (p *pacer) observe(c *call, response *http.Response) {
	p.quotas.observe(c.op, response)
	if response.StatusCode == http.StatusTooManyRequests {
		c.queue.pause(c.retryDelay())
	}
	if c.op.isGraph() {
		c.queue.pause(graphPause(response.Header))
	} else if remaining, ok := remainingIn(response.Header, "reads"); ok {
		limit := rate.Inf
		if remaining < readRefill {
			limit = readRefill / 2.0 // The rest refills the bucket.
		}
		p.readRate(c.op).SetLimit(limit)
	}
}

func remainingIn(header http.Header, name string) (int, bool) {
	remaining, err := strconv.Atoi(header.Get("x-ms-ratelimit-remaining-subscription-" + name))
	return remaining, err == nil && remaining >= 0
}

// slot is a call's place in a semaphore, which it may give up and take again.
type slot struct {
	of   *semaphore.Weighted
	held bool
}

func (s *slot) release() {
	if s.held {
		s.of.Release(1)
		s.held = false
	}
}

// acquire takes a slot unless the call holds it. The wait uses none of the timeout.
func (c *call) acquire(ctx context.Context, s *slot) error {
	start := time.Now()
	if !s.held && s.of.Acquire(ctx, 1) != nil {
		return interrupted(ctx)
	}
	s.held, c.deadline = true, c.deadline.Add(time.Since(start))
	return nil
}
