package azure

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

const (
	maxCalls        = 64
	maxCallsPerLane = 4
	maxTries        = 4
	// Each later retry waits three times as long.
	firstRetryDelay = 300 * time.Millisecond
	minTryTimeout   = 30 * time.Second
	// Azure's longest quota window is an hour.
	maxRetryAfter = time.Hour
	// ARM is taken to be down when calls for this many subscriptions in a row
	// got no answer.
	maxSilentSubscriptions = 3
)

// operation describes a call, for pacing it and for explaining its failure.
type operation struct {
	subscription string
	// right is the RBAC action that the call needs, and role a built-in role that has it.
	right, role string
	list        bool
	// graph marks a query to Resource Graph, which is about no one subscription.
	graph bool
	// target is the id of what a write changes. It is empty for a read.
	target string
	// once marks a write that is not repeated if it may have been carried out.
	once bool
}

func readOf(subscription, armType string) operation {
	return operation{subscription: strings.ToLower(subscription), right: armType + "/read", role: "Reader"}
}

func writeTo(id resourceID, right, role string) operation {
	return operation{subscription: strings.ToLower(id.subscription), right: right, role: role, target: id.String()}
}

// laneKey tells apart calls that Azure counts against different quotas.
type laneKey struct {
	subscription, right string
	list                bool
}

// lane paces the calls that share a quota.
type lane struct {
	init  sync.Once
	slots semaphore
	mu    sync.Mutex
	// resume is when Azure's last Retry-After ends.
	resume time.Time
}

func (c *Client) lane(op operation) *lane {
	key := laneKey{op.subscription, op.right, op.list}
	if op.graph && op.right != changesRight {
		// All types share one quota. Histories use what they leave, and need not queue.
		key.right = ""
	}
	l := c.lanes.at(key)
	l.init.Do(func() { l.slots = make(semaphore, maxCallsPerLane) })
	return l
}

// pause holds the lane back for at least d, and returns for how long it is held.
func (l *lane) pause(d time.Duration) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if until := now.Add(d); until.After(l.resume) {
		l.resume = until
	}
	return l.resume.Sub(now)
}

// session is a run of calls that give up together when sign-in fails or ARM is down.
type session struct {
	*Client
	// pass numbers the client's inventories from 1. It is 0 for any other session.
	pass int64
	// waitsEnd holds, for a subscription that has been throttled, when patience with it ends.
	waitsEnd  lazyMap[string, patience]
	signingIn semaphore
	// renewal lets a session sign in once more if ARM no longer takes its token.
	renewal sync.Once

	mu   sync.Mutex
	halt error
	// silent holds the subscriptions that got no answer since any last did.
	silent map[string]bool
}

func (c *Client) newSession() *session {
	return &session{Client: c, signingIn: make(semaphore, 1), silent: map[string]bool{}}
}

// call runs send, which makes one request through an SDK pipeline, until it
// succeeds or may not be tried again. It returns the body of the answer.
func (s *session) call(ctx context.Context, op operation, send func(context.Context) error) ([]byte, error) {
	lane := s.lane(op)
	if err := lane.slots.acquire(ctx); err != nil {
		return nil, err
	}
	defer lane.slots.release()

	a := attempts{session: s, op: op, send: send, left: s.timeout}
	for {
		// This wait holds none of the client's slots, so it delays no other lane.
		if wait := lane.pause(0); wait > 0 {
			if !a.canWait(ctx, wait) || !s.tolerates(op, wait) {
				return nil, op.throttled()
			}
			if err := a.wait(ctx, wait); err != nil {
				return nil, err
			}
			continue
		}
		body, err := a.run(ctx)
		failed := failureOf(err)
		if failed.status != http.StatusTooManyRequests {
			return body, err
		}
		lane.pause(cmp.Or(failed.retryAfter, a.backoff()))
		if a.tries >= maxTries {
			return nil, err
		}
	}
}

type patience struct {
	init sync.Once
	end  time.Time
}

// tolerates reports whether a pass can afford to wait for a throttled subscription.
func (s *session) tolerates(op operation, wait time.Duration) bool {
	if s.throttleWait == 0 || s.pass == 0 && !op.list {
		return true
	}
	p := s.waitsEnd.at(op.subscription)
	p.init.Do(func() { p.end = time.Now().Add(s.throttleWait) })
	return wait < time.Until(p.end)
}

// attempts is the progress of one call.
type attempts struct {
	*session
	op    operation
	send  func(context.Context) error
	tries int
	// left is what remains of the timeout. Queueing for a slot uses none of it.
	left time.Duration
}

// run tries until there is an answer other than a passing fault.
func (a *attempts) run(ctx context.Context) ([]byte, error) {
	if err := a.slots.acquire(ctx); err != nil {
		return nil, err
	}
	defer a.slots.release()
	for {
		if err := a.ready(ctx); err != nil {
			return nil, err
		}
		body, err := a.try(ctx)
		if ctx.Err() != nil && err != nil {
			return nil, interrupted(ctx)
		}
		failed := failureOf(err)
		wait := cmp.Or(failed.retryAfter, a.backoff())
		again := failed.transient() && !a.op.once
		if failed.staleToken() && a.tries == 1 {
			a.renewal.Do(func() { a.tokens.forget(ctx) })
			again = true
		}
		if !again || a.tries >= maxTries || !a.canWait(ctx, wait) {
			a.noteOutcome(a.op.subscription, failed)
			return body, err
		}
		if err := a.wait(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (a *attempts) try(ctx context.Context) ([]byte, error) {
	if err := a.tabFor(a.op).spend(); err != nil {
		return nil, err
	}
	a.tries++
	start := time.Now()
	defer func() { a.left -= time.Since(start) }()
	ctx, cancel := context.WithTimeout(ctx, min(a.left, max(minTryTimeout, a.timeout/maxTries)))
	defer cancel()

	// The answer is judged here and not by the SDK, whose errors quote it whole.
	var response *http.Response
	err := a.send(policy.WithCaptureResponse(ctx, &response))
	if response == nil {
		return nil, a.op.unanswered(a.endpoint.Host, err)
	}
	a.heed(a.op, response)
	body, err := runtime.Payload(response)
	switch {
	case err != nil:
		return nil, a.op.unanswered(a.endpoint.Host, err)
	case response.StatusCode/100 != 2:
		return nil, a.op.refused(response, body)
	}
	return body, nil
}

func (a *attempts) backoff() time.Duration {
	delay := a.retryDelay
	for range a.tries - 1 {
		delay *= 3
	}
	return delay + rand.N(delay/4+1)
}

func (a *attempts) canWait(ctx context.Context, d time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return d < a.left && (!bounded || d < time.Until(deadline))
}

func (a *attempts) wait(ctx context.Context, d time.Duration) error {
	a.left -= d
	return sleep(ctx, d)
}

// ready makes sure of a token, which the pipeline then finds in the cache.
func (s *session) ready(ctx context.Context) error {
	if err := s.signingIn.acquire(ctx); err != nil {
		return err
	}
	defer s.signingIn.release()
	if err := s.stop(nil); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	_, err := s.tokens.GetToken(limited, policy.TokenRequestOptions{Scopes: []string{s.tokenScope}, EnableCAE: true})
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	return s.stop(err)
}

// stop ends the session if err is the first reason to, and returns that reason.
func (s *session) stop(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.halt == nil {
		s.halt = err
	}
	return s.halt
}

func (s *session) noteOutcome(subscription string, failed *failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !failed.silent {
		clear(s.silent)
		return
	}
	s.silent[subscription] = true
	if len(s.silent) >= maxSilentSubscriptions && s.halt == nil {
		s.halt = failed
	}
}

// get reads a URL on the ARM endpoint through the generic pipeline.
func (s *session) get(ctx context.Context, op operation, link string) ([]byte, error) {
	return s.call(ctx, op, func(ctx context.Context) error {
		request, err := runtime.NewRequest(ctx, http.MethodGet, link)
		if err != nil {
			return err
		}
		request.Raw().Header.Set("Accept", "application/json")
		_, err = s.pipeline.Do(request) //nolint:bodyclose // The pipeline reads and closes it.
		return err
	})
}

// link returns the URL of an escaped path.
func (c *Client) link(path, apiVersion string) string {
	return c.endpoint.String() + path + "?api-version=" + apiVersion
}

// retryAfter reads the header in seconds or as a date. It is 0 if there is none.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(text); err == nil {
		wait = time.Until(date)
	}
	return min(max(wait, 0), maxRetryAfter)
}
