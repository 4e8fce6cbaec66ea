package doctor

import (
	"cmp"
	"fmt"

	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// Status is how a check came out.
type Status string

// A check is skipped because another one failed, or for lack of anything to check or of an optional right.
const (
	passed  Status = "ok"
	failed  Status = "failed"
	skipped Status = "skipped"
)

// Check is one line of the list.
type Check struct {
	// Kind is settings, credential, source, read, lock, notifier, ledger or events.
	Kind    string `json:"check"`
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// List is the checks in the order that they were made.
type List struct {
	FormatVersion string `json:"format_version"`
	// OK means that nothing failed.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// add records a check that passed with message, or failed with err. fix stands
// in if the error has no hint of its own.
func (l *List) add(kind, subject, message string, err error, fix string) {
	check := Check{Kind: kind, Subject: subject, Status: passed, Message: message}
	if err != nil {
		check.Status, check.Message, check.Fix, l.OK = failed, err.Error(), cmp.Or(hint.Of(err), fix), false
	}
	l.Checks = append(l.Checks, check)
}

// skip records a check that was not made.
func (l *List) skip(kind, why string) {
	l.Checks = append(l.Checks, Check{Kind: kind, Status: skipped, Message: why})
}

// Lines is the list for people.
func (l *List) Lines() []string {
	var lines []string
	failures := 0
	for _, c := range l.Checks {
		lines = append(lines, fmt.Sprintf("%-8s %s: %s", c.Status, plaintext.Join(" ", c.Kind, c.Subject), c.Message))
		if c.Status == failed {
			lines, failures = append(lines, "         fix: "+c.Fix), failures+1
		}
	}
	if l.OK {
		return append(lines, "", "Nothing failed.")
	}
	return append(lines, "", fmt.Sprintf("%d of %d checks failed.", failures, len(l.Checks)))
}
