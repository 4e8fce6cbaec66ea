package report

import (
	"cmp"
	"html/template"
	"slices"
	"time"

	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// How much of each list a page shows at once, and how much it holds in all.
const (
	openErrors, maxPageErrors   = 3, 200
	openSources, maxPageSources = 12, 1000
	openEvents, maxPageEvents   = 10, 200
	openAcks, maxPageAcks       = 5, 200
)

// pageTone is a class in the style sheet. The severities are tones too.
type pageTone string

const (
	toneCritical pageTone = "critical"
	toneWarning  pageTone = "warning"
	toneInfo     pageTone = "info"
	toneGood     pageTone = "good"
	toneQuiet    pageTone = "quiet"
)

var (
	healthTones    = map[Health]pageTone{Healthy: toneGood, Partial: toneWarning, Failed: toneCritical, Excluded: toneQuiet, Skipped: toneQuiet}
	tonesByUrgency = []pageTone{toneCritical, toneWarning, toneInfo, toneQuiet, toneGood}
)

func (t pageTone) compare(other pageTone) int {
	return cmp.Compare(slices.Index(tonesByUrgency, t), slices.Index(tonesByUrgency, other))
}

// excerpt is the start of a list. Open is in view, and Folded a click away.
type excerpt[T any] struct {
	Shown, Open, Folded []T
	Omitted             int
}

func excerptOf[T any](list []T, open, most int) excerpt[T] {
	shown := list[:min(len(list), most)]
	open = min(len(shown), open)
	return excerpt[T]{Shown: shown, Open: shown[:open], Folded: shown[open:], Omitted: len(list) - len(shown)}
}

// pageView is what the template is given.
type pageView struct {
	Page
	Policy         string
	Style          template.CSS
	Tone           pageTone
	Title, Verdict string
	Counts         []pageCount
	Caveats        []string
	Errors         excerpt[Error]
	Sections       []pageSection
	Sources        excerpt[pageSource]
	Resources      excerpt[pageResource]
	Protection     string
	Acks           excerpt[history.Ack]
	Events         excerpt[history.Event]
}

type pageCount struct {
	Label   string
	N       int
	Tone    pageTone
	AtLeast bool
}

type pageSource struct {
	Source
	Tone  pageTone
	Found Summary
	// Uncounted means that nobody knows how many resources it has.
	Uncounted bool
}

func viewOf(p Page) *pageView {
	v := &pageView{Page: p, Policy: PagePolicy(), Style: template.CSS(pageStyle())}
	r := p.Report
	if r == nil {
		v.Tone, v.Title, v.Verdict = toneQuiet, "Nothing has been checked yet", "The first pass is still running, so this is no all-clear."
		return v
	}
	v.Tone, v.Title = r.pageTitle()
	v.Verdict = r.verdict()
	if p.Watch != nil && p.Watch.Stale {
		v.Title, v.Verdict = "Out of date: no pass for "+timeBetween(p.Time, p.Watch.Now), "A newer pass is overdue. The last one said: "+v.Verdict
		v.Tone = slices.MinFunc([]pageTone{v.Tone, toneWarning}, pageTone.compare)
	}
	s := r.Summary
	v.Counts = []pageCount{
		{"critical", s.Critical, toneCritical, false}, {"warning", s.Warning, toneWarning, false}, {"info", s.Info, toneInfo, false},
		{"silenced", s.Silenced, toneQuiet, false}, {"checked", s.Checked, toneQuiet, false},
		{"unchecked", s.Unchecked, toneCritical, slices.ContainsFunc(r.Sources, uncounted)},
	}
	for i := range v.Counts {
		if v.Counts[i].N == 0 && !v.Counts[i].AtLeast {
			v.Counts[i].Tone = toneQuiet
		}
	}
	// The notes on sources are in their table.
	v.Caveats = (&Report{Summary: s, Hints: r.Hints}).caveats()
	v.Errors = excerptOf(r.Errors, openErrors, maxPageErrors)
	v.Sections = sectionsOf(r.Findings)
	v.Sources = excerptOf(r.pageSources(), openSources, maxPageSources)
	watch := cmp.Or(p.Watch, &Watch{})
	table := cmp.Or(watch.Resources, NewResourceTable(slices.Values(r.Resources)))
	v.Resources, v.Protection = table.excerpt(), table.counts.summary(r.Summary.Unwatched)
	if h := watch.History; h != nil {
		v.Acks, v.Events = excerptOf(h.Acks, openAcks, maxPageAcks), excerptOf(h.Events, openEvents, maxPageEvents)
	}
	return v
}

// pageTitle is green only if something was checked, and nothing was missed.
func (r *Report) pageTitle() (pageTone, string) {
	switch s := r.Summary; {
	case s.Critical > 0:
		return toneCritical, "Data at risk: " + plaintext.Count(s.Critical, "critical finding")
	case !r.Complete && s.Checked == 0:
		return toneCritical, "Nothing could be checked"
	case !r.Complete:
		return toneWarning, "Not everything could be checked or done"
	case s.Warning > 0:
		return toneWarning, plaintext.Count(s.Warning, "warning") + " to read before the next apply"
	case s.Silenced > 0:
		return toneInfo, "Nothing pressing, apart from " + plaintext.Count(s.Silenced, "silenced finding")
	case s.Unverified() != "":
		return toneInfo, "No danger seen, but not everything was verified"
	case s.Checked == 0 && !r.OfPlan:
		return toneQuiet, "Nothing to check"
	}
	return toneGood, "No danger found"
}

func uncounted(source Source) bool { return source.Health == Failed && source.Unchecked == 0 }

// pageSources puts those that need a person first.
func (r *Report) pageSources() []pageSource {
	found := map[string]Summary{}
	for i := range r.Findings {
		tally := found[r.Findings[i].Source]
		tally.count(&r.Findings[i])
		found[r.Findings[i].Source] = tally
	}
	rows := make([]pageSource, len(r.Sources))
	for i, source := range r.Sources {
		rows[i] = pageSource{source, healthTones[source.Health], found[source.Name], uncounted(source)}
	}
	slices.SortStableFunc(rows, func(a, b pageSource) int {
		return cmp.Or(a.Tone.compare(b.Tone), cmp.Compare(b.Found.Critical, a.Found.Critical), cmp.Compare(b.Found.Warning, a.Found.Warning))
	})
	return rows
}

func eventTone(e history.Event) pageTone {
	switch e.Kind {
	case history.Opened, history.Changed:
		if tone := pageTone(e.Severity); slices.Contains(tonesByUrgency, tone) {
			return tone
		}
		return toneQuiet
	case history.Replaced:
		return toneCritical
	case history.Closed, history.Locked:
		return toneGood
	default:
		return toneQuiet
	}
}

// RefreshSeconds reloads the page when there is likely to be news, but seldom
// enough to copy a command.
func (v *pageView) RefreshSeconds() int {
	const soon, atLeast, atMost = 3 * time.Second, 15 * time.Second, 5 * time.Minute
	wait := min(max(v.Watch.Next.Sub(v.Watch.Now)+soon, atLeast), atMost)
	switch {
	case v.Report == nil:
		wait = soon
	case v.Watch.Running:
		wait = atLeast
	}
	return int(wait.Seconds())
}
