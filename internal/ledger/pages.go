package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/notify"
)

const (
	// More than stormSize pages that are alike within stormWindow are taken to have one cause.
	stormSize   = 5
	stormWindow = time.Hour
	// kindReplaced is the one notice that pages: the data is gone, and no finding says so.
	kindReplaced  = "replaced"
	replacedLasts = 24 * time.Hour

	findingPrefix = "azdrift-"
	stormPrefix   = "azdrift-storm-"
	failingPrefix = "azdrift-unchecked-"
)

// openPage is a page that a pager has, or may have. It is kept apart from the findings,
// so that it is resolved however they leave the ledger.
type openPage struct {
	Key          string           `json:"key"`
	Severity     compare.Severity `json:"severity"`
	Source       string           `json:"source,omitempty"`
	ID           string           `json:"id,omitempty"`
	Since        time.Time        `json:"since"`
	Acknowledged bool             `json:"acknowledged,omitzero"`
	// Unsure means that the last attempt to send it failed, perhaps after it had arrived.
	Unsure bool `json:"unsure,omitzero"`
}

// Page is a page to send. Its digest is the caller's to fill from Covers.
type Page struct {
	notify.Page
	// Covers is all that it shows. fresh is the part that is news, and historyOnly what no record keeps.
	Covers, fresh, historyOnly Due
	// Changed is false for one that is only repeated.
	Changed bool
}

// Pages is what is due to a pager, the most urgent first.
type Pages struct {
	Pages      []Page
	RetryAfter time.Time
	// left are findings that have left a page which stays open.
	left []Key
}

// OnlyRepeats reports that the pager has had all of it before.
func (p Pages) OnlyRepeats() bool {
	return p.left == nil && !slices.ContainsFunc(p.Pages, func(page Page) bool { return page.Changed })
}

// members are what belongs to one page now.
type members struct {
	active, acknowledged, ended []News
	failing                     []Notice
	severity                    compare.Severity
}

func (m *members) raise(severity compare.Severity) {
	if severity.Rank() > m.severity.Rank() {
		m.severity = severity
	}
}

func (m *members) triggers() bool { return len(m.active)+len(m.failing) > 0 }

// paging works out the pages of one route.
type paging struct {
	*contents
	route   Route
	ignores Ignores
	now     time.Time
	byKey   map[string]*members
	// fresh are the findings that have no page yet, and recent the keys of the pages
	// that were sent within stormWindow. Both go by likeness.
	fresh  map[string][]News
	recent map[string][]string
}

// Pages says what to send to a pager. It stays due until [Ledger.RecordPages].
// A page is resolved when no finding is left on it, so never because a source failed.
func (s Snapshot) Pages(route Route, ignores Ignores, now time.Time) Pages {
	route.RemindAfter = 0 // That is the paging service's job.
	p := &paging{&s.contents, route, ignores, now, map[string]*members{}, map[string][]News{}, map[string][]string{}}
	var failing []Notice
	for _, name := range s.Sources() {
		source := s.contents.Sources[name]
		if !route.covers(name) {
			continue
		}
		if source.Mask > failsSomehow && !source.absent() && route.wants(compare.Warning) {
			failing = append(failing, source.failing(name))
		}
		for _, r := range source.Records {
			p.place(r, source.absent())
		}
	}
	for likeness, alike := range p.fresh {
		p.placeFresh(alike, likeness)
	}
	p.placeFailing(failing)
	return p.due()
}

func (p *paging) page(key string) *members {
	if p.byKey[key] == nil {
		p.byKey[key] = &members{}
	}
	return p.byKey[key]
}

// place keeps a finding on the page that it was first sent with.
func (p *paging) place(r *record, absent bool) {
	last, notified := p.route.last(r)
	if r.Open == nil {
		if notified && r.Closed != nil {
			m := p.page(last.Page)
			m.ended = append(m.ended, r.Closed.news())
		}
		return
	}
	news := News{Entry: r.entry()}
	if !absent {
		news = r.news(p.route, p.ignores, p.now)
	}
	f := &news.Finding
	// A storm's page may have been taken for a trifle, so what grows more severe leaves it.
	outgrown := news.Event == notify.EventWorse && strings.HasPrefix(last.Page, stormPrefix) && f.Severity.Rank() > last.Was.Severity.Rank()
	if !notified || outgrown {
		if news.Event != "" {
			p.fresh[p.likeness(f)] = append(p.fresh[p.likeness(f)], news)
		}
		return
	}
	if p.now.Sub(last.At) < stormWindow {
		p.recent[p.likeness(f)] = append(p.recent[p.likeness(f)], last.Page)
	}
	m := p.page(last.Page)
	switch news.page = last.Page; {
	case news.Event == notify.EventResolved:
		m.ended = append(m.ended, news)
	case p.ignores(f) != nil:
		news.Event, news.Detail, news.StillOpen = notify.EventResolved, "An [[ignore]] rule covers it now.", true
		m.ended = append(m.ended, news)
	case news.Deferred: // It stays as it was, until the next pass decides.
		m.active = append(m.active, news)
		m.raise(last.Was.Severity)
	case r.silence(f, p.now) != nil:
		m.acknowledged = append(m.acknowledged, news)
	default:
		m.active = append(m.active, news)
		m.raise(f.Severity)
	}
}

// likeness is the same for findings that one change to a policy or a shared module would explain.
func (p *paging) likeness(f *compare.Finding) string {
	var parts []string
	if p.route.Forgets { // Alertmanager routes by the source's label, and does its own grouping.
		parts = append(parts, f.Source)
	}
	if f.Origin != nil {
		return strings.Join(append(parts, f.Origin.Address), "\x00")
	}
	for _, danger := range fingerprintOf(f).Dangers {
		attribute, _, _ := strings.Cut(danger, "=")
		parts = append(parts, attribute)
	}
	return strings.Join(append(parts, string(f.Severity), string(f.Class)), "\x00")
}

// hashed keeps a key within PagerDuty's 255 characters.
func hashed(prefix string, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%s%x", prefix, sum[:16])
}

func ownPage(f *compare.Finding) string { return hashed(findingPrefix, f.Source, KeyOf(f).Resource) }

// placeFresh gives each finding its own page, or its origin's, unless they make a storm.
func (p *paging) placeFresh(alike []News, likeness string) {
	keys := p.recent[likeness]
	for i := range alike {
		f := &alike[i].Finding
		if alike[i].page = ownPage(f); f.Origin != nil {
			alike[i].page = hashed(findingPrefix, f.Source, f.Origin.Address)
		}
		keys = append(keys, alike[i].page)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	storm := ""
	if at := slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(key, stormPrefix) }); at >= 0 {
		storm = keys[at]
	} else if len(keys) > stormSize {
		storm = hashed(stormPrefix, append(keys, likeness)...)
	}
	for _, news := range alike {
		news.page = cmp.Or(storm, news.page)
		m := p.page(news.page)
		m.active = append(m.active, news)
		m.raise(news.Finding.Severity)
	}
}

// placeFailing puts all sources that can't be checked on one page: it is mostly one credential.
func (p *paging) placeFailing(failing []Notice) {
	if failing == nil {
		return
	}
	key := hashed(failingPrefix, failing[0].Source)
	for _, open := range p.Pages[p.route.id()] {
		if strings.HasPrefix(open.Key, failingPrefix) {
			key = open.Key
		}
	}
	p.byKey[key] = &members{failing: failing, severity: compare.Warning}
}

// due compares the pages that are open with those that should be.
func (p *paging) due() Pages {
	due := Pages{RetryAfter: p.RetryAfter[p.route.id()]}
	var ends []Page
	open := map[string][]openPage{}
	for _, old := range p.Pages[p.route.id()] {
		switch m := p.page(old.Key); {
		case m.triggers():
			open[old.Key] = append(open[old.Key], old)
		case m.acknowledged == nil:
			ends, m.ended = append(ends, old.resolve(m.ended)), nil
		case !old.Acknowledged || old.Unsure:
			ends = append(ends, old.acknowledge(m.acknowledged))
		}
	}
	due.Pages = p.replaced()
	for _, key := range slices.SortedFunc(maps.Keys(p.byKey), func(a, b string) int {
		return cmp.Or(p.byKey[b].severity.Rank()-p.byKey[a].severity.Rank(), cmp.Compare(a, b))
	}) {
		m := p.byKey[key]
		if m.triggers() {
			due.Pages = append(due.Pages, p.trigger(key, m, open[key])...)
		}
		for i := range m.ended {
			due.left = append(due.left, KeyOf(&m.ended[i].Finding))
		}
	}
	due.Pages = append(due.Pages, ends...)
	return due
}

func (o openPage) with(action notify.Action, covers []News, fresh Due) Page {
	return Page{
		Page:   notify.Page{Action: action, Key: o.Key, Severity: o.Severity, Source: o.Source, ID: o.ID, Since: o.Since},
		Covers: Due{News: covers}, fresh: fresh, Changed: true,
	}
}

func (o openPage) resolve(ended []News) Page {
	page := o.with(notify.ActionResolve, ended, Due{News: ended})
	if ended == nil {
		page.historyOnly.Notices = []Notice{{Kind: string(notify.EventResolved), Source: o.Source, ID: o.ID}}
	}
	return page
}

func (o openPage) acknowledge(silenced []News) Page {
	page := o.with(notify.ActionAcknowledge, silenced, Due{})
	for _, news := range silenced {
		news.Event = notify.Event(history.Acknowledged)
		page.historyOnly.News = append(page.historyOnly.News, news)
	}
	return page
}

// trigger returns a page if it is due, after the resolves of what it takes the place of.
func (p *paging) trigger(key string, m *members, open []openPage) (pages []Page) {
	page, changed := openPage{Key: key, Severity: m.severity, Since: p.now}, true
	if len(m.active) > 0 {
		f := &m.active[0].Finding
		if !slices.ContainsFunc(m.active, func(n News) bool { return n.Finding.Source != f.Source }) {
			page.Source = f.Source
		}
		if key == ownPage(f) {
			page.ID = f.ID
		}
	}
	for _, old := range open {
		// PagerDuty wakes nobody for an alert that is acknowledged. To Alertmanager, another severity is another alert.
		if old.Acknowledged || p.route.Forgets && old.Severity != m.severity {
			pages = append(pages, old.with(notify.ActionResolve, nil, Due{}))
		} else {
			page, changed = old, old.Unsure
		}
	}
	page.Severity = m.severity
	news := slices.DeleteFunc(slices.Clone(m.active), func(n News) bool { return n.Event == "" })
	next := page.with(notify.ActionTrigger, m.active, Due{News: news})
	next.Covers.Notices, next.historyOnly.Notices, next.Changed = m.failing, m.failing, changed || len(news) > 0
	if next.Changed || p.route.Forgets {
		pages = append(pages, next)
	}
	return pages
}

// replaced returns at most one page, which no resolve follows.
func (p *paging) replaced() []Page {
	notices := slices.DeleteFunc(slices.Clone(p.Notices), func(n Notice) bool { return !p.awaits(p.route, &n) })
	if len(notices) == 0 {
		return nil
	}
	first := notices[0]
	page := notify.Page{
		Action: notify.ActionTrigger, Key: hashed(findingPrefix, first.ID, first.Text), Severity: first.Severity, Since: p.now, Until: p.now.Add(replacedLasts),
	}
	if !slices.ContainsFunc(notices, func(n Notice) bool { return n.Source != first.Source }) {
		page.Source = first.Source
	}
	return []Page{{Page: page, Covers: Due{Notices: notices}, fresh: Due{Notices: notices}, Changed: true}}
}

// RecordPages records that the first sent of some pages arrived, and that the first tried may have.
func (l *Ledger) RecordPages(ctx context.Context, route Route, due Pages, sent, tried int, at time.Time) error {
	if due.Pages = due.Pages[:tried]; due.OnlyRepeats() {
		return nil
	}
	return l.update(ctx, func(c *contents) {
		open := slices.Clone(c.Pages[route.id()])
		for i, page := range due.Pages {
			if i < sent && page.Changed {
				c.recordSent(route, page.fresh, at)
				c.addSentEvents(route.Name, page.historyOnly, at)
			}
			if page.Changed && page.Until.IsZero() {
				open = page.recordIn(open, route, i < sent)
			}
		}
		if c.Pages = with(c.Pages, route.id(), open); len(open) == 0 {
			delete(c.Pages, route.id())
		}
		for _, key := range due.left {
			if c.record(key) != nil {
				c.Sources[key.Source].edit(key.Resource, func(r *record) { r.Notified = without(r.Notified, route.id()) })
			}
		}
	})
}

func (p Page) recordIn(open []openPage, route Route, arrived bool) []openPage {
	next := openPage{p.Key, p.Severity, p.Source, p.ID, p.Since, p.Action == notify.ActionAcknowledge, !arrived}
	if at := slices.IndexFunc(open, func(o openPage) bool { return o.Key == p.Key && (!route.Forgets || o.Severity == p.Severity) }); at >= 0 {
		next.Acknowledged = next.Acknowledged || !arrived && open[at].Acknowledged
		open = slices.Delete(open, at, at+1)
	}
	if arrived && p.Action == notify.ActionResolve {
		return open
	}
	return append(open, next)
}
