package ledger

import (
	"context"

	"github.com/azdrift/azdrift/compare"
)

// NoticeQueueRecovered goes wherever the failure did, but is good news.
const NoticeQueueRecovered = "events-recovered"

// QueueFailing reports whether the event queue was last known to fail.
func (s Snapshot) QueueFailing() bool { return s.contents.QueueFailing }

// RecordQueue announces that the event queue has begun to fail, or with nil that it works again.
func (l *Ledger) RecordQueue(ctx context.Context, failure error) error {
	return l.update(ctx, func(c *contents) {
		notice := Notice{Kind: NoticeQueueRecovered, Severity: compare.Warning, Text: "The event queue can be read again."}
		if failure != nil {
			notice.Kind, notice.Text = "events-failing", "Changes are found only on schedule, since the event queue fails: "+failure.Error()
		}
		if c.QueueFailing != (failure != nil) {
			c.QueueFailing = failure != nil
			c.announce(notice, l.now())
		}
	})
}
