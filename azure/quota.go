package azure

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
)

const (
	quotaWindow = 5 * time.Minute
	// readingLife is how long a header is believed. Only a request brings a newer
	// one, and a one-minute schedule should get to make it.
	readingLife = 45 * time.Second
	// burstPages may be spent at once. After that lists are spread over the
	// window, so that the gaps between them are short and even.
	burstPages = 10
	// smallList can be read singly instead, even every five seconds.
	smallList = 30
	// lowBucket is a tenth of ARM's own bucket of reads, which refills that much in a second.
	lowBucket = 25
)

// quota is one of Storage's limits for a subscription, which the user's
// Terraform runs draw on too.
type quota struct {
	noun string
	// limit is Azure's, and share what inventories may take of it.
	limit, share int
}

var (
	listQuota = quota{"lists", 100, 49}
	// The rest of the half is for [Client.Get], which precedes a lock and is never held back.
	readQuota = quota{"reads", 800, 360}
)

type meterKey struct {
	quota
	subscription string
}

// meter is a client's account of one quota.
type meter struct {
	mu sync.Mutex
	// spent has the times of the requests in the window, oldest first.
	spent []time.Time
	// enforced means that the endpoint has shown that it has this quota.
	enforced bool
	// remaining is what a header said at readAt, less what was spent since.
	remaining int
	readAt    time.Time
	// lastList is the last list that was read to its end.
	lastList listSize
	// exempt is an inventory that found the window empty. It may finish a list of
	// any length, which could otherwise never be read.
	exempt   int64
	heldBack time.Time
}

type listSize struct {
	pass         int64
	began        time.Time
	pages, items int
}

// tab is one session's use of a meter.
type tab struct {
	*meter
	meterKey
	by *session
}

// tabFor returns a tab without a meter if the call counts against no quota of Storage's.
func (s *session) tabFor(op operation) tab {
	if op.target != "" || op.graph || !strings.HasPrefix(op.right, storageAccountType) {
		return tab{}
	}
	key := meterKey{readQuota, op.subscription}
	if op.list {
		key.quota = listQuota
	}
	return tab{s.meters.at(key), key, s}
}

// locked runs f with the window brought up to date, if there is a meter.
func (t tab) locked(f func(now time.Time) error) error {
	if t.meter == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.by.now()
	t.spent = slices.DeleteFunc(t.spent, func(at time.Time) bool { return now.Sub(at) >= quotaWindow })
	return f(now)
}

// limited leaves alone a private cloud or a test server that shows no sign of the quota.
func (t tab) limited() bool { return t.by.pass > 0 && (t.enforced || t.by.isAzure) }

// afford says why so many more requests would be too many.
func (t tab) afford(requests int, now time.Time) error {
	// A first pass may be the only one, so it gives way later.
	reserve := t.limit / 4
	if t.by.pass == 1 {
		reserve = t.limit / 10
	}
	switch {
	case !t.limited():
		return nil
	case now.Sub(t.readAt) < readingLife && t.remaining-requests < reserve:
		return t.withhold(now, "Storage's quota of %d %s in five minutes is nearly used up, and azdrift leaves the rest to Terraform; try again in a few minutes")
	case len(t.spent)+requests > t.share && t.exempt != t.by.pass:
		return t.overShare(now)
	}
	return nil
}

func (t tab) overShare(now time.Time) error {
	return t.withhold(now, "azdrift held back, to take less than half of Storage's quota of %d %s in five minutes; "+
		`lengthen the schedule, or set inventory = "graph"`)
}

func (t tab) withhold(now time.Time, format string) error {
	small := t.quota == listQuota && t.lastList.pages > 0 && t.lastList.items <= smallList
	if !small {
		t.heldBack = now
		t.by.everHeldBack.Store(true)
	}
	return &failure{text: "subscription " + t.subscription + ": " + fmt.Sprintf(format, t.limit, t.noun), readSingly: small}
}

// beginList refuses a list that would not fit, going by the last one, so that
// no quota goes on half a list.
func (t tab) beginList() error {
	return t.locked(func(now time.Time) error {
		last := t.lastList
		if len(t.spent) == 0 {
			t.exempt = t.by.pass
		}
		if last.pages == 0 {
			return nil
		}
		spacing := quotaWindow / time.Duration(max(t.share/last.pages, 1))
		tooSoon := len(t.spent) > 0 && len(t.spent)+last.pages > burstPages && now.Sub(last.began) < spacing
		if t.limited() && tooSoon && last.items > smallList && last.pass != t.by.pass {
			return t.overShare(now)
		}
		return t.afford(last.pages, now)
	})
}

func (t tab) endList(began time.Time, pages, items int) {
	_ = t.locked(func(time.Time) error {
		t.lastList = listSize{t.by.pass, began, pages, items}
		return nil
	})
}

// spend counts one request, or says why it must not be sent.
func (t tab) spend() error {
	return t.locked(func(now time.Time) error {
		err := t.afford(1, now)
		if err == nil {
			t.spent, t.remaining = append(t.spent, now), t.remaining-1
		}
		return err
	})
}

// heed takes in what an answer says of the quota. Which of the two headers
// Storage sends for what is not documented.
func (t tab) heed(response *http.Response) {
	_ = t.locked(func(now time.Time) error {
		for _, name := range []string{"resource-requests", "resource-entities-read"} {
			// A larger number is about some other limit.
			if remaining, ok := remainingIn(response.Header, name); ok && remaining <= t.limit {
				t.enforced, t.remaining, t.readAt = true, remaining, now
			}
		}
		// A 429 that azdrift cannot have caused says nothing about its share.
		t.enforced = t.enforced || response.StatusCode == http.StatusTooManyRequests && len(t.spent) > t.share
		return nil
	})
}

func remainingIn(header http.Header, name string) (int, bool) {
	remaining, err := strconv.Atoi(header.Get("x-ms-ratelimit-remaining-subscription-" + name))
	return remaining, err == nil && remaining >= 0
}

// heed slows a call's lane down before Azure has to.
func (s *session) heed(op operation, response *http.Response) {
	s.tabFor(op).heed(response)
	if op.graph {
		s.lane(op).pause(graphPause(response.Header))
	} else if remaining, ok := remainingIn(response.Header, "reads"); ok && remaining < lowBucket {
		s.lane(op).pause(time.Second)
	}
}

// Rationed reports whether, in the last five minutes, some subscription of these
// resources went unread to spare its quota.
func (c *Client) Rationed(refs []compare.Ref) bool {
	if !c.everHeldBack.Load() {
		return false
	}
	s, asked := c.newSession(), map[operation]bool{}
	for _, ref := range refs {
		if w, err := want(ref); err == nil {
			op := readOf(w.id.subscription, w.kind.ARM())
			asked[op] = true
			op.list = true
			asked[op] = true
		}
	}
	rationed := false
	for op := range asked {
		t := s.tabFor(op)
		_ = t.locked(func(now time.Time) error {
			rationed = rationed || now.Sub(t.heldBack) < quotaWindow
			return nil
		})
	}
	return rationed
}
