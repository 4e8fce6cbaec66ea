package azure

import (
	"context"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"

	"github.com/azdrift/azdrift/internal/parallel"
)

// ARM is taken to be down when calls for this many subscriptions in a row got no response.
const maxUnreachable = 3

// session is a run of calls that give up together when sign-in fails or ARM is down.
type session struct {
	*Client
	// pass numbers the client's inventories from 1, or is [betweenPasses]. It is 0 for any other session.
	pass int64
	// tagKeys are those of [Inventory.KeepTags].
	tagKeys []string
	// throttleDeadlines says, by subscription, when [Options.ThrottleWait] ends.
	throttleDeadlines parallel.OnceMap[string, time.Time]
	signingIn         *semaphore.Weighted
	// renewal lets a session sign in once more if ARM no longer takes its token.
	renewal sync.Once

	mu      sync.Mutex
	stopped error
	// unreachable holds the subscriptions that got no response since any last did.
	unreachable map[string]bool
}

func (c *Client) newSession() *session {
	return &session{Client: c, signingIn: semaphore.NewWeighted(1), unreachable: map[string]bool{}}
}

// signIn makes sure of a token, which the pipeline then finds in the cache.
func (s *session) signIn(ctx context.Context) error {
	if s.signingIn.Acquire(ctx, 1) != nil {
		return interrupted(ctx)
	}
	defer s.signingIn.Release(1)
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
	if s.stopped == nil {
		s.stopped = err
	}
	return s.stopped
}

func (s *session) recordOutcome(subscription string, failed *failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !failed.noResponse {
		clear(s.unreachable)
		return
	}
	s.unreachable[subscription] = true
	if len(s.unreachable) >= maxUnreachable && s.stopped == nil {
		s.stopped = failed
	}
}

// canWaitForThrottle reports whether a wait fits in what is left of [Options.ThrottleWait].
func (s *session) canWaitForThrottle(op operation, wait time.Duration) bool {
	if op.deferrable && hasQuota(op.action) {
		return false // The wait would be minutes, and the quota is better left to others.
	}
	if s.throttleWait == 0 || s.pass == 0 && op.list == "" {
		return true
	}
	return wait < time.Until(s.throttleDeadlines.Get(op.subscription, func() time.Time { return time.Now().Add(s.throttleWait) }))
}
