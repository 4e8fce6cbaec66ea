package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

const (
	maxPageBytes    = 16_000
	maxSummaryBytes = 1000
	// sampleLasts outlasts the wait with which Alertmanager gathers a group.
	sampleLasts = 5 * time.Minute
)

// Action is what is done to a page.
type Action string

// The actions, as PagerDuty spells them.
const (
	// ActionTrigger opens a page, or adds to the one that is open.
	ActionTrigger Action = "trigger"
	// ActionAcknowledge quiets a page whose findings are still open.
	ActionAcknowledge Action = "acknowledge"
	// ActionResolve ends a page.
	ActionResolve Action = "resolve"
)

// Page is one alert in a paging service. It may cover many findings.
type Page struct {
	Action Action
	// Key identifies the page. Alertmanager tells pages apart by Severity, Source and ID
	// too, so those must not change between a trigger and its resolve.
	Key      string
	Severity compare.Severity
	// Source and ID are empty unless all that it covers has the same.
	Source, ID string
	Since      time.Time
	// Until is set for a page that no resolve will follow.
	Until time.Time
	// Digest is what it covers.
	Digest Digest
}

// pager sends the pages of one destination.
type pager interface {
	// send returns how many of the first pages arrived, and how many may have.
	send(ctx context.Context, pages []Page, now time.Time) (sent, tried int, err error)
}

// Pages reports whether the destination is a paging service, which takes [Notifier.SendPages].
func (n *Notifier) Pages() bool { return n.pager != nil }

// Resends reports whether the destination forgets its pages. Each call of
// [Notifier.SendPages] must then have all that are open.
func (n *Notifier) Resends() bool {
	_, resends := n.pager.(*alertmanager)
	return resends
}

// SendPages sends pages in order, until one fails. The first sent of them arrived, and
// the first tried may have. It retries and fails as [Notifier.Send] does.
func (n *Notifier) SendPages(ctx context.Context, pages []Page, now time.Time) (sent, tried int, err error) {
	if n.pager == nil {
		return 0, 0, errors.New("this type of notifier takes no pages")
	}
	return n.pager.send(ctx, pages, now)
}

// Resend repeats the pages of the last [Notifier.SendPages], where [Notifier.Resends] holds.
// Call it at least once a minute. It returns how many there are.
func (n *Notifier) Resend(ctx context.Context, now time.Time) (int, error) {
	if a, resends := n.pager.(*alertmanager); resends {
		return a.resend(ctx, now)
	}
	return 0, nil
}

// wholePage makes one page of a sorted digest. All digests of a destination share it.
func wholePage(d Digest) Page {
	p := Page{Action: ActionTrigger, Key: "azdrift", Severity: compare.Critical, Since: d.Time, Digest: d}
	if d.Test {
		p.Key, p.Until = "azdrift-test", d.Time.Add(sampleLasts)
	}
	if t := count(d.Items, d.Notices); t.open()+t.Notices+d.OpenCritical == 0 {
		p.Action = ActionResolve
	}
	return p
}

// pageText is a page in plain text. It is escaped as for chat, where paging services pass it on to.
type pageText struct {
	summary, description string
	// links are those of the first entry.
	links []link
}

func textOf(p Page, portal portal) (text pageText, err error) {
	if len(p.Digest.Items)+len(p.Digest.Notices) == 0 {
		return pageText{summary: "azdrift has nothing more to report on this"}, nil
	}
	d, _ := p.Digest.worstFirst()
	_, err = fit(d, portal, func(m message) ([]byte, bool, error) {
		lead := slices.Concat(m.findings, m.notices)[0]
		text.summary = truncate(plaintext.Join(": ", m.title, plaintext.Join(separator, lead.name, lead.where, lead.status)), maxSummaryBytes)
		text.description = plaintext.Join("\n\n", m.caution, plainList(m.findings), m.more, m.footer, plainList(m.notices), m.moreNotices)
		text.links = lead.links
		return nil, len(text.description) <= maxPageBytes, nil
	})
	if p.Action == ActionAcknowledge {
		text.summary = truncate("Still open, but silenced by azdrift ack. "+text.summary, maxSummaryBytes)
	}
	return text, err
}

func plainList(entries []entry) string {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = plaintext.Join("\n", slices.Concat([]string{e.status}, e.lines(), e.steps)...)
	}
	return strings.Join(texts, "\n\n")
}
