package notify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// message is the wording of a digest for people. Each chat format lays it out.
type message struct {
	tone tone
	// title and byline hold no text that others wrote.
	title, byline string
	caution       string
	findings      []entry
	more          string
	notices       []entry
	moreNotices   string
	footer        string
	// mentions come from the settings, and from nothing else.
	mentions []mention
}

type tone int

const (
	toneNeutral tone = iota
	toneGood
	toneWarning
	toneCritical
)

func toneOf(s compare.Severity) tone {
	switch s {
	case compare.Critical:
		return toneCritical
	case compare.Warning:
		return toneWarning
	}
	return toneNeutral
}

// layout says how much of a digest a message shows.
type layout struct {
	// findings counts those that have one cause as one.
	findings int
	// full is how many of the findings come with their notes and steps.
	full    int
	notices int
	// terse is the last resort, for texts that JSON makes several times longer.
	terse bool
}

const (
	maxFindings = 10
	maxNotices  = 10
	maxMentions = 10
	// handful is the most findings that are all shown in full, and the fewest
	// findings or notices that the other kind can push a message down to.
	handful = 3
)

// renderer lays a message out, and reports whether the service would take it.
type renderer func(message) (body []byte, fits bool, err error)

// chat is the encoder of a chat format, which mentions people only for a critical finding.
func chat(render renderer) func(*Notifier, Digest) (payload, error) {
	return func(n *Notifier, d Digest) (payload, error) {
		critical := count(d.Items, nil).Critical > 0
		return fit(d, n.portal, func(m message) ([]byte, bool, error) {
			if critical {
				m.mentions = n.mentions
			}
			return render(m)
		})
	}
}

func (m message) mentionMarkup() (markup string) {
	for _, mention := range m.mentions {
		markup = plaintext.Join(" ", markup, mention.markup)
	}
	return markup
}

// fit returns the fullest message that render accepts.
func fit(d Digest, p portal, render renderer) (payload, error) {
	causes := byCause(d.Items)
	l := layout{findings: min(len(causes), maxFindings), full: 1, notices: min(len(d.Notices), maxNotices)}
	if open := len(byCause(d.Items[:count(d.Items, nil).open()])); open <= handful {
		l.full = open
	}
	m := frame(d)
	for {
		body, fits, err := render(m.filled(causes, d.Notices, p, l))
		if fits || err != nil {
			return payload{body, len(d.Items), len(d.Notices)}, err
		}
		if !l.shrink() {
			return payload{}, errors.New("even its shortest form is over the size limit")
		}
	}
}

// shrink gives up the least valuable part, and reports whether there was one.
func (l *layout) shrink() bool {
	switch {
	case l.full > 1:
		l.full--
	case l.findings > handful:
		l.findings--
	case l.notices > handful:
		l.notices--
	case l.full > 0:
		l.full--
	case l.findings > 1 && l.findings >= l.notices:
		l.findings--
	case l.notices > 1:
		l.notices--
	case !l.terse:
		l.terse = true
	default:
		return false
	}
	return true
}

func (l layout) trim(e entry) entry {
	if l.terse {
		e.text, e.command, e.facts, e.links = truncate(e.text, maxDetailBytes), "", nil, nil
	}
	return e
}

func (m message) filled(causes [][]Item, notices []Notice, p portal, l layout) message {
	shown, rest := first(causes, l.findings)
	for i, items := range shown {
		m.findings = append(m.findings, l.trim(causeEntry(items, p, i < l.full)))
	}
	moreItems := slices.Concat(rest...)
	if len(moreItems) > 0 {
		m.more = fmt.Sprintf("… and %d more: %s", len(moreItems), count(moreItems, nil))
	}
	notices, moreNotices := first(notices, l.notices)
	for _, notice := range notices {
		m.notices = append(m.notices, l.trim(noticeEntry(notice, p)))
	}
	if len(moreNotices) > 0 {
		m.moreNotices = fmt.Sprintf("… and %s: %s", counted(len(moreNotices), "more notice", "more notices"), bySeverity(moreNotices))
	}
	var footer []string
	cut := len(moreItems) > 0 || slices.ContainsFunc(shown, func(items []Item) bool { return len(items) > maxChildren })
	if cut {
		footer = append(footer, "The whole list: azdrift scan.")
	}
	if cut || slices.ContainsFunc(m.findings, func(e entry) bool { return e.explains }) {
		footer = append(footer, "azdrift needs the daemon's settings file: set AZDRIFT_CONFIG, or add -c FILE.")
	}
	m.footer = plaintext.Join(" ", footer...)
	return m
}
