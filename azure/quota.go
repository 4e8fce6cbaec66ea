package azure

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/httpx"
)

const (
	quotaWindow = 5 * time.Minute
	// headerLifetime is how long a header is believed. Only a request brings a newer
	// one, and a one-minute schedule should get to make it.
	headerLifetime = 45 * time.Second
	// burstPages may be spent at once. After that lists are spread over the
	// window, so that the gaps between them are short and even.
	burstPages = 10
	// smallList can be read singly instead, even every five seconds.
	smallList = 30
	// betweenPasses is the pass number of [Client.NewInterimInventory].
	betweenPasses = -1

	leftForSchedule = "the rest of azdrift's share of Storage's quota of %d %s in five minutes is kept for the schedule"
	leftForLater    = "Storage's quota of %d %s in five minutes leaves no room to read it in this pass"
	nearlyUsedUp    = "Storage's quota of %d %s in five minutes is nearly used up, and azdrift leaves the rest to Terraform; try again in a few minutes"
	overShare       = "azdrift held back, to take less than half of Storage's quota of %d %s in five minutes; " +
		`lengthen the schedule, or set inventory = "graph"`
)

// quota is one of Storage's limits for a subscription, which the user's
// Terraform runs draw on too.
type quota struct {
	noun string
	// limit is Azure's, and share what inventories may take of it. Children get
	// at most childShare, and that only as far as the accounts leave it.
	limit, share, childShare int
}

var (
	listQuota = quota{"lists", 100, 49, 30}
	// The rest of the half is for [Client.Get], which precedes a lock and is never held back.
	readQuota = quota{"reads", 800, 360, 200}
)

func hasQuota(armType string) bool { return strings.HasPrefix(armType, storageAccountType) }

// quotas counts a client's requests in sliding windows, as Storage does. A token
// bucket that never took more than the share would allow far fewer.
type quotas struct {
	now func() time.Time
	// known means that the endpoint is a cloud of Microsoft's, which has these quotas.
	known bool

	mu      sync.Mutex
	windows map[windowKey]*window
	// heldBack says, by subscription, when something last went unread.
	heldBack map[string]time.Time
}

type windowKey struct {
	quota
	subscription string
}

// window is the use of one quota in one subscription.
type window struct {
	windowKey
	// sent has the times of the requests, oldest first.
	sent []time.Time
	// sentBetween are those of them that interim inventories made.
	sentBetween []time.Time
	// sentForChildren are counted apart, so that they never hold back a read of the accounts.
	sentForChildren []time.Time
	// throttledUntil is when Storage's last 429 ends.
	throttledUntil time.Time
	// enforced is false for a private cloud or a test server that shows no sign of the quota.
	enforced bool
	// remaining is what a header said at headerAt, less what was sent since.
	remaining int
	headerAt  time.Time
	// lists has, by path, the last read of each list that reached its end.
	lists map[string]listSize
	// exempt is a pass that found the window empty. It may finish a list of any
	// length, which could otherwise never be read.
	exempt int64
}

type listSize struct {
	pass         int64
	began        time.Time
	pages, items int
}

// update runs f on the window that op counts against, if there is one.
func (q *quotas) update(op operation, f func(w *window, now time.Time) error) error {
	if op.isWrite() || op.isGraph() || !hasQuota(op.action) {
		return nil
	}
	key := windowKey{readQuota, op.subscription}
	if op.list != "" {
		key.quota = listQuota
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.windows[key] == nil {
		q.windows[key] = &window{windowKey: key, enforced: q.known, lists: map[string]listSize{}}
	}
	w, now := q.windows[key], q.now()
	expired := func(at time.Time) bool { return now.Sub(at) >= quotaWindow }
	w.sent, w.sentForChildren = slices.DeleteFunc(w.sent, expired), slices.DeleteFunc(w.sentForChildren, expired)
	w.sentBetween = slices.DeleteFunc(w.sentBetween, expired)
	return f(w, now)
}

// ask is update for a request that may be refused. It notes what a pass had to leave unread.
func (q *quotas) ask(op operation, pass int64, f func(w *window, now time.Time) error) error {
	return q.update(op, func(w *window, now time.Time) error {
		err := f(w, now)
		if err != nil && !failureOf(err).readSingly && !op.deferrable && pass != betweenPasses {
			q.heldBack[op.subscription] = now
		}
		return err
	})
}

// allow says why so many more requests would be too many. Only inventories are held back.
func (w *window) allow(op operation, pass int64, requests int, now time.Time) error {
	// A first pass may be the only one, so it gives way later.
	reserve := w.limit / 4
	if pass == 1 {
		reserve = w.limit / 10
	}
	switch {
	case pass == 0 || !w.enforced:
		return nil
	case now.Sub(w.headerAt) < headerLifetime && w.remaining-requests < reserve:
		return w.refuse(op, nearlyUsedUp)
	case pass == betweenPasses && (len(w.sentBetween)+requests > w.share/2 || len(w.sent)+requests > w.share):
		return w.refuse(op, leftForSchedule)
	case len(w.sent)+requests > w.share && w.exempt != pass:
		return w.refuse(op, overShare)
	}
	return nil
}

func (w *window) refuse(op operation, format string) error {
	last, known := w.lists[op.list]
	return &failure{text: op.scope() + ": " + fmt.Sprintf(format, w.limit, w.noun), readSingly: known && last.items <= smallList}
}

// spend counts one request, or says why it must not be sent.
func (q *quotas) spend(op operation, pass int64) error {
	return q.ask(op, pass, func(w *window, now time.Time) error {
		if op.deferrable && pass != 0 {
			return w.spendOnChildren(op, now)
		}
		if err := w.allow(op, pass, 1, now); err != nil {
			return err
		}
		if w.sent, w.remaining = append(w.sent, now), w.remaining-1; pass == betweenPasses {
			w.sentBetween = append(w.sentBetween, now)
		}
		return nil
	})
}

// spendOnChildren holds on any endpoint: by the time a quota shows, children would have used it up.
func (w *window) spendOnChildren(op operation, now time.Time) error {
	// Even the shortest schedule leaves them a little.
	room := min(w.childShare, max(w.share-len(w.sent), w.limit/10)) - op.ahead
	if op.continued {
		room = w.share // Half a list would be wasted.
	}
	if len(w.sentForChildren) >= room || now.Before(w.throttledUntil) || now.Sub(w.headerAt) < headerLifetime && w.remaining <= w.limit/2 {
		return &failure{text: op.scope() + ": " + fmt.Sprintf(leftForLater, w.limit, w.noun), deferred: true}
	}
	w.sentForChildren, w.remaining = append(w.sentForChildren, now), w.remaining-1
	return nil
}

// beginList refuses a list that would not fit, going by its last read, so that
// no quota goes on half a list.
func (q *quotas) beginList(op operation, pass int64) error {
	if op.deferrable {
		return nil
	}
	return q.ask(op, pass, func(w *window, now time.Time) error {
		if len(w.sent) == 0 {
			w.exempt = pass
		}
		last, known := w.lists[op.list]
		if !known {
			return nil
		}
		spacing := quotaWindow / time.Duration(max(w.share/last.pages, 1))
		tooSoon := len(w.sent) > 0 && len(w.sent)+last.pages > burstPages && now.Sub(last.began) < spacing
		if w.enforced && tooSoon && last.items > smallList && last.pass != pass && pass != betweenPasses {
			return w.refuse(op, overShare)
		}
		return w.allow(op, pass, last.pages, now)
	})
}

func (q *quotas) endList(op operation, size listSize) {
	_ = q.update(op, func(w *window, _ time.Time) error {
		if last := w.lists[op.list]; size.pass == betweenPasses { // It must not make the next pass too soon.
			size.pass, size.began = last.pass, last.began
		}
		if !op.deferrable {
			w.lists[op.list] = size
		}
		return nil
	})
}

// observe takes in what a response says of the quota. Which of the two headers
// Storage sends for what is not documented, and none of 1,274 recorded GETs had
// either, so the first sign of a spent quota is usually a 429.
func (q *quotas) observe(op operation, response *http.Response) {
	_ = q.update(op, func(w *window, now time.Time) error {
		for _, name := range []string{"resource-requests", "resource-entities-read"} {
			// A larger number is about some other limit.
			if remaining, ok := remainingIn(response.Header, name); ok && remaining <= w.limit {
				w.enforced, w.remaining, w.headerAt = true, remaining, now
			}
		}
		switch n := len(w.sentForChildren); {
		case response.StatusCode == http.StatusTooManyRequests:
			w.throttledUntil = now.Add(min(httpx.RetryAfter(response.Header), quotaWindow))
		case response.StatusCode == http.StatusForbidden && op.deferrable && n > 0:
			w.sentForChildren = w.sentForChildren[:n-1] // ARM refused it, so Storage never saw it.
		}
		// A 429 that azdrift cannot have caused says nothing about its share.
		w.enforced = w.enforced || response.StatusCode == http.StatusTooManyRequests && len(w.sent) > w.share
		return nil
	})
}

// Rationed reports whether, in the last five minutes, some subscription of these
// resources went unread to spare its quota.
func (c *Client) Rationed(refs []compare.Ref) bool {
	q := c.pacer.quotas
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.heldBack) > 0 && slices.ContainsFunc(refs, func(ref compare.Ref) bool {
		at, found := q.heldBack[armid.ID(ref.ID).Subscription()]
		return found && ref.Type != nil && ref.Type.ARM() == storageAccountType && q.now().Sub(at) < quotaWindow
	})
}
