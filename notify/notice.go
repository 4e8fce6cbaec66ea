package notify

import (
	"cmp"

	"github.com/azdrift/azdrift/internal/plaintext"
)

// noticeHeadings say what happened, by [Notice.Kind].
var noticeHeadings = map[string]string{
	"source-failing":   "A source cannot be checked in full",
	"source-recovered": "A source can be checked again",
	"source-dropped":   "A source is no longer watched",
	"replaced":         "A resource was replaced, and its data is gone",
	"ledger-damaged":   "The ledger was damaged",
	"events-failing":   "The event queue cannot be read",
	"events-recovered": "The event queue can be read again",
	"lock-placed":      "A resource at risk is now locked",
	"lock-refused":     "A resource at risk could not be locked",
	"lock-cap":         "Locking has stopped at its limit",
	"lock-released":    "A lock was released",
	"lock-missing":     "Someone removed a lock",
	"lock-edited":      "Someone edited or took over a lock",
	"lock-held":        "A lock could not be released yet",
	"lock-orphaned":    "A lock was left behind by its source",
}

// noticesTitle heads a message with the first of its sorted notices.
func noticesTitle(notices []Notice) string {
	title := cmp.Or(noticeHeadings[notices[0].Kind], severityWord(notices[0].Severity)+" notice")
	return plaintext.Join(", plus ", title, counted(len(notices)-1, "more notice", "more notices"))
}

func noticeEntry(n Notice, p portal) entry {
	e := entry{
		tone:   toneOf(n.Severity),
		status: severityWord(n.Severity) + " notice",
		name:   resourceName(n.ID),
		where:  where(n.Source, n.Address),
		links:  links(p.link(n.ID), ""),
	}
	if heading := noticeHeadings[n.Kind]; heading != "" {
		e.status = severityWord(n.Severity) + separator + heading
	}
	// A long text loses its middle, which a command at its end must not.
	step := parseStep(n.Text)
	if e.command = pastable(step.Code); e.command == "" {
		step.Text = n.Text
	}
	e.text = sanitize(step.Text, maxSentenceBytes)
	return e
}
