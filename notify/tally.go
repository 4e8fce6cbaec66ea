package notify

import (
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// tally counts the parts of a digest. The severities count open findings only.
type tally struct {
	Critical int `json:"critical"`
	Warning  int `json:"warning"`
	Info     int `json:"info"`
	Resolved int `json:"resolved"`
	Notices  int `json:"notices"`
	// downgraded is a part of Resolved.
	downgraded int
}

func count(items []Item, notices []Notice) tally {
	t := tally{Notices: len(notices)}
	for _, item := range items {
		if item.open() {
			t.add(item.Finding.Severity)
		} else {
			t.Resolved++
		}
		if item.downgraded() {
			t.downgraded++
		}
	}
	return t
}

func (t *tally) add(s compare.Severity) {
	switch s {
	case compare.Critical:
		t.Critical++
	case compare.Warning:
		t.Warning++
	default:
		t.Info++
	}
}

func (t tally) open() int { return t.Critical + t.Warning + t.Info }

func bySeverity(notices []Notice) tally {
	var t tally
	for _, notice := range notices {
		t.add(notice.Severity)
	}
	return t
}

func (t tally) String() string {
	return plaintext.Join(", ",
		counted(t.Critical, "critical", "critical"),
		counted(t.Warning, "warning", "warnings"),
		counted(t.Info, "info", "info"),
		counted(t.downgraded, "downgraded", "downgraded"),
		counted(t.Resolved-t.downgraded, "resolved", "resolved"),
		counted(t.Notices, "notice", "notices"),
	)
}
