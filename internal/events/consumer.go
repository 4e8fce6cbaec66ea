package events

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/pass"
)

const (
	// pollInterval is short because a queue has no long poll.
	pollInterval        = 500 * time.Millisecond
	failingPollInterval = 5 * time.Second
	// visibility is how soon a message comes back if this process dies.
	visibility = 30 * time.Second
	// longestRound bounds receiving, and deleting, so that a storm holds no pass back for long.
	longestRound  = time.Second
	deletesAtOnce = 16
	// maxInFlight bounds the messages in memory. The rest wait in the queue.
	maxInFlight = 50_000
	// noticeAfter is how long the queue may fail before people are told.
	noticeAfter = 30 * time.Second
)

// Queue is what is needed of an [azure.Queue].
type Queue interface {
	Receive(ctx context.Context, hide time.Duration) ([]azure.Message, error)
	Delete(ctx context.Context, m azure.Message) error
}

// Outcome is what a message turned out to be.
type Outcome string

// The outcomes. Ignored messages are events about nothing that is watched.
const (
	Matched Outcome = "matched"
	Ignored Outcome = "ignored"
	Invalid Outcome = "invalid"
)

// Consumer polls one queue. A message is deleted once a pass has stored what came of it.
type Consumer struct {
	Queue  Queue
	Ledger *ledger.Ledger
	// StatesIn and Recheck are as in [pass.Runner].
	StatesIn func(blob string) []string
	Recheck  func(pass.Targets) pass.Result
	// OnMessage is told of each message, and OnPoll how each use of the queue went.
	OnMessage func(Outcome)
	OnPoll    func(error)

	// unsettled is from the last full pass, until it is taken.
	unsettled atomic.Pointer[[]string]

	backlog  backlog
	inFlight map[string]*message
	// early are the messages that matched nothing before the first full pass had said what is watched.
	early        []*message
	ready        bool
	failingSince time.Time
}

// message is one that has been received, and not deleted.
type message struct {
	azure.Message
	events []event
	// waiting counts what must happen before it is deleted.
	waiting int
}

// Follow tells the consumer of a full pass. Any goroutine may call it.
func (c *Consumer) Follow(result pass.Result) { c.unsettled.Store(new(result.Unsettled)) }

// Run polls until ctx ends.
func (c *Consumer) Run(ctx context.Context) {
	c.backlog, c.inFlight = newBacklog(), map[string]*message{}
	for ctx.Err() == nil {
		if unsettled := c.unsettled.Swap(nil); unsettled != nil {
			c.backlog.leaveToSchedule()
			c.backlog.poll(*unsettled, time.Now())
			early := c.early
			c.ready, c.early = true, nil
			c.match(early)
		}
		more, err := c.receive(ctx)
		if targets := c.backlog.take(time.Now()); len(targets) > 0 && ctx.Err() == nil {
			result := c.Recheck(targets)
			c.backlog.finish(targets, result, time.Now())
		}
		if err == nil {
			err = c.deleteFinished(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		c.trackHealth(ctx, err)
		switch {
		case err != nil:
			sleep(ctx, min(max(time.Since(c.failingSince), pollInterval), failingPollInterval))
		case !more:
			sleep(ctx, pollInterval)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// receive takes messages until there are none, or reports that there may be more.
func (c *Consumer) receive(ctx context.Context) (more bool, err error) {
	var fresh []*message
	defer func() { c.match(fresh) }()
	for began := time.Now(); len(c.inFlight) < maxInFlight; {
		received, err := c.Queue.Receive(ctx, visibility)
		if err != nil || len(received) == 0 {
			return false, err
		}
		for _, m := range received {
			if known := c.inFlight[m.ID]; known != nil {
				known.Receipt = m.Receipt // Its visibility timeout ran out while it waited.
				continue
			}
			c.inFlight[m.ID] = &message{azure.Message{ID: m.ID, Receipt: m.Receipt}, parse(m.Text), 1}
			fresh = append(fresh, c.inFlight[m.ID])
		}
		if time.Since(began) > longestRound {
			return true, nil
		}
	}
	return false, nil
}

// match has each message wait for what it is about.
func (c *Consumer) match(messages []*message) {
	if len(messages) == 0 {
		return
	}
	var all []event
	for _, m := range messages {
		all = append(all, m.events...)
	}
	matcher, now := newMatcher(c.Ledger.Snapshot(), c.StatesIn, all), time.Now()
	for _, m := range messages {
		outcome := Invalid
		for _, e := range m.events {
			if outcome == Invalid {
				outcome = Ignored
			}
			for target, caller := range matcher.targets(e) {
				outcome = Matched
				c.backlog.add(target, m, now).blame.add(caller, e.converts())
			}
		}
		if outcome == Ignored && !c.ready {
			c.early = append(c.early, m)
			continue
		}
		m.events = nil
		m.waiting--
		c.OnMessage(outcome)
	}
}

// deleteFinished deletes messages that wait for nothing, for a while.
func (c *Consumer) deleteFinished(ctx context.Context) error {
	var finished []*message
	for _, m := range c.inFlight {
		if m.waiting == 0 {
			finished = append(finished, m)
		}
	}
	began := time.Now()
	for some := range slices.Chunk(finished, deletesAtOnce) {
		errs := make([]error, len(some))
		parallel.Each(len(some), deletesAtOnce, func(i int) { errs[i] = c.Queue.Delete(ctx, some[i].Message) })
		for i, m := range some {
			if errs[i] == nil {
				delete(c.inFlight, m.ID)
			}
		}
		if err := cmp.Or(errs...); err != nil {
			return fmt.Errorf("a message cannot be deleted: %w", err)
		}
		if time.Since(began) > longestRound {
			break
		}
	}
	return nil
}

// trackHealth announces a lasting failure once, and its end.
func (c *Consumer) trackHealth(ctx context.Context, err error) {
	c.OnPoll(err)
	if err == nil {
		c.failingSince = time.Time{}
	} else if c.failingSince.IsZero() {
		c.failingSince = time.Now()
	}
	announced := c.Ledger.Snapshot().QueueFailing()
	if err == nil && announced || err != nil && !announced && time.Since(c.failingSince) >= noticeAfter {
		_ = c.Ledger.RecordQueue(ctx, err) // It holds in memory, and the pass reports a ledger that can't be written.
		c.Recheck(nil)
	}
}
