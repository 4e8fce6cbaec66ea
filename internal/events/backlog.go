package events

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/azdrift/azdrift/internal/pass"
)

// These keep events from spending the quota that Terraform needs too.
const (
	// The rate limit for reads of one target.
	targetBurst    = 5
	targetInterval = 20 * time.Second
	// The rate limit for all targets together. A pass over more than overallBurst reads
	// lists instead, so it counts as no more than that.
	overallBurst    = 30
	overallInterval = 2 * time.Second
	// Polls are counted apart, so that many conversions hold no event back.
	pollBurst   = 10
	pollSpacing = 10 * time.Second
	// cooldownPerResource is how long a state is left alone for each resource in it. An apply writes it again and again.
	cooldownPerResource = 5 * time.Second

	// The waits between retries, and between polls of what is unsettled, double.
	firstWait   = 5 * time.Second
	longestWait = 2 * time.Minute
	// maxFailures is how often a target is tried before its messages are deleted all the same.
	maxFailures = 5
)

// backlog has the targets that are to be read, or were lately.
type backlog struct {
	entries        map[pass.Target]*entry
	overall, polls *rate.Limiter
}

type entry struct {
	// messages wait for it to be read.
	messages []*message
	blame    blame
	// due is zero if there is no reason to read it.
	due, cooldownEnd time.Time
	limiter          *rate.Limiter
	// repeats counts the reads since its last event.
	repeats int
	// failing means that it is due only because the last read of it failed.
	failing bool
}

func newBacklog() backlog {
	return backlog{
		map[pass.Target]*entry{}, rate.NewLimiter(rate.Every(overallInterval), overallBurst), rate.NewLimiter(rate.Every(pollSpacing), pollBurst),
	}
}

func (b backlog) entry(target pass.Target) *entry {
	if b.entries[target] == nil {
		b.entries[target] = &entry{limiter: rate.NewLimiter(rate.Every(targetInterval), targetBurst)}
	}
	return b.entries[target]
}

// add has a message wait for a target.
func (b backlog) add(target pass.Target, m *message, now time.Time) *entry {
	e := b.entry(target)
	if len(e.messages) == 0 {
		e.blame = blame{}
	}
	e.messages, e.due, e.repeats, e.failing = append(e.messages, m), now, 0, false
	m.waiting++
	return e
}

// leaveToSchedule gives up on what keeps failing, which a full pass has now tried and reported.
func (b backlog) leaveToSchedule() {
	for _, e := range b.entries {
		if e.failing {
			e.due, e.failing = time.Time{}, false
		}
	}
}

// poll has some resources read again in a while.
func (b backlog) poll(keys []string, now time.Time) {
	for _, key := range keys {
		if e := b.entry(pass.Target{Resource: key}); e.due.IsZero() {
			e.due = now.Add(e.wait())
		}
	}
}

func (e *entry) wait() time.Duration {
	return min(firstWait<<min(max(e.repeats-1, 0), 10), longestWait)
}

// take returns the targets to read now, if the limits allow any.
func (b backlog) take(now time.Time) pass.Targets {
	var named, polled []pass.Target
	for target, e := range b.entries {
		switch tokens := e.limiter.TokensAt(now); {
		case now.Before(e.cooldownEnd):
		case e.due.IsZero() && tokens >= targetBurst:
			delete(b.entries, target)
		case e.due.IsZero() || now.Before(e.due) || tokens < 1:
		case len(e.messages) > 0:
			named = append(named, target)
		default:
			polled = append(polled, target)
		}
	}
	if !b.overall.AllowN(now, min(len(named), overallBurst)) {
		named = nil
	}
	slices.SortFunc(polled, func(x, y pass.Target) int { return b.entries[x].due.Compare(b.entries[y].due) })
	polled = polled[:min(len(polled), int(b.polls.TokensAt(now)))]
	b.polls.AllowN(now, len(polled))
	targets := pass.Targets{}
	for _, target := range append(named, polled...) {
		e := b.entries[target]
		targets[target] = e.blame.result()
		e.limiter.AllowN(now, 1)
	}
	return targets
}

// finish frees for deletion the messages whose targets a pass has dealt with, if its result was stored.
func (b backlog) finish(targets pass.Targets, result pass.Result, now time.Time) {
	for target := range targets {
		e := b.entries[target]
		if e.repeats++; !result.Stored || result.Failed[target] && e.repeats < maxFailures {
			e.due = now.Add(e.wait())
			continue
		}
		for _, m := range e.messages {
			m.waiting--
		}
		e.messages, e.due, e.failing = nil, time.Time{}, result.Failed[target]
		if e.failing {
			e.due = now.Add(e.wait())
		} else if result.Scope.Has(target.Resource) { // Otherwise the pass deferred it.
			e.blame = blame{} // What a later poll finds is someone else's work.
		}
	}
	for _, source := range result.Report.Sources {
		if _, whole := targets[pass.Target{State: source.Name}]; whole {
			b.entries[pass.Target{State: source.Name}].cooldownEnd = now.Add(min(cooldownPerResource*time.Duration(source.Checked), longestWait))
		}
	}
	b.poll(result.Unsettled, now)
}
