package pass

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/notify"
)

// sendTimeout bounds one delivery, with its retries.
const sendTimeout = 45 * time.Second

// Notifier is a destination, and what it wants to hear.
type Notifier struct {
	ledger.Route
	*notify.Notifier
}

// Delivery is one attempt to send a digest.
type Delivery struct {
	Notifier string
	// Err is nil if the digest arrived.
	Err error
}

var events = map[ledger.Reason]notify.Event{
	ledger.IsNew: notify.EventNew, ledger.IsWorse: notify.EventWorse,
	ledger.IsReminder: notify.EventReminder, ledger.IsResolved: notify.EventResolved,
}

// deliver sends each notifier what is due to it, side by side, so that one
// that is down holds no other back.
func (p *running) deliver(ctx context.Context) {
	var (
		sending sync.WaitGroup
		mutex   sync.Mutex
	)
	routes := make([]ledger.Route, len(p.Notifiers))
	for i, n := range p.Notifiers {
		routes[i] = n.Route
		sending.Go(func() {
			delivery, record := p.send(ctx, n)
			mutex.Lock()
			defer mutex.Unlock()
			if record != nil {
				p.remember(ctx, record)
			}
			if delivery == nil {
				return
			}
			if p.Deliveries = append(p.Deliveries, *delivery); delivery.Err != nil {
				p.fail("", prefixed("notifier "+n.Name, delivery.Err))
			}
		})
	}
	sending.Wait()
	p.remember(ctx, func(l *ledger.Ledger) { l.Tidy(routes, p.Now()) })
}

// send returns how it went, unless nothing was due, and what to record.
func (r *Runner) send(ctx context.Context, n Notifier) (*Delivery, func(*ledger.Ledger)) {
	now := r.Now()
	var (
		due  ledger.Due
		held time.Time
	)
	r.Memory.View(func(l *ledger.Ledger) { due, held = l.Due(n.Route, now), l.Held[n.ID()] })
	if due.IsEmpty() {
		return nil, nil
	}
	if now.Before(held) {
		return &Delivery{n.Name, fmt.Errorf("the receiver asked to wait until %s; the message goes out after that", held.UTC().Format(time.RFC3339))}, nil
	}
	err := r.sendDigest(ctx, n, digestOf(due, now))
	var throttled interface{ RetryAfter() time.Duration }
	switch {
	case err == nil:
		r.Logger.Info("notified", "notifier", n.Name, "findings", len(due.News), "notices", len(due.Notices))
		return &Delivery{Notifier: n.Name}, func(l *ledger.Ledger) { l.Delivered(n.ID(), due, now) }
	case errors.As(err, &throttled):
		return &Delivery{n.Name, err}, func(l *ledger.Ledger) { l.Hold(n.ID(), r.Now().Add(throttled.RetryAfter())) }
	}
	return &Delivery{n.Name, err}, nil
}

// sendDigest runs on a goroutine of its own, where a panic would end the process.
func (r *Runner) sendDigest(ctx context.Context, n Notifier, digest notify.Digest) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.Logger.Error("panic while notifying", "notifier", n.Name, "panic", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			err = errors.New("a bug in azdrift stopped the message; the log has the details")
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return n.Send(ctx, digest)
}

func digestOf(due ledger.Due, now time.Time) notify.Digest {
	digest := notify.Digest{Time: now, OpenCritical: due.OpenCritical}
	for _, news := range due.News {
		digest.Items = append(digest.Items, notify.Item{Event: events[news.Reason], Finding: news.Finding, Detail: news.Detail})
	}
	for _, n := range due.Notices {
		if n.Kind == "lock-released" {
			n.Severity = compare.Info // It goes wherever warnings do, but it is good news.
		}
		digest.Notices = append(digest.Notices, notify.Notice{
			Kind: n.Kind, Severity: n.Severity, Source: n.Source, Address: n.Address, ID: n.ID, Text: n.Text,
		})
	}
	return digest
}
