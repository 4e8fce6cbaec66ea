package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

func init() { register("text", writeText) }

func writeText(w io.Writer, r *Report, options Options) error {
	t := newTerminal(w, options)
	for _, e := range entriesOf(r.Findings) {
		t.findings(e, len(r.Sources) > 1)
		t.steps(e.Group)
	}
	if len(r.Resources) > 0 {
		t.resources(r.Resources, r.Summary.Unwatched, len(r.Sources) > 1)
	}
	if len(r.Errors) > 0 && !options.OmitErrors {
		t.errors("error: ", r.Errors)
		t.line()
	}
	tone := green
	switch {
	case r.Summary.Critical > 0 || !r.Complete:
		tone = red
	case r.Summary.Warning > 0:
		tone = yellow
	case r.Summary.Unverified() != "":
		tone = cyan
	}
	t.prose("", tone, r.verdict())
	for _, caveat := range r.caveats() {
		t.prose("", plain, caveat)
	}
	return t.out.Flush()
}

// WriteErrors prints each error on one line, and its hint on the next.
func WriteErrors(w io.Writer, errs []Error) error {
	t := newTerminal(w, Options{})
	t.errors("azdrift: ", errs)
	return t.out.Flush()
}

func (t *terminal) errors(prefix string, errs []Error) {
	for _, e := range errs {
		t.line(t.paint(red, prefix), t.paint(plain, e.String()))
		if e.Hint != "" {
			t.line("  hint: ", t.paint(plain, e.Hint))
		}
	}
}

func labelOf(f *compare.Finding) (string, style) {
	label := strings.ToUpper(string(f.Severity))
	if f.Silenced != nil {
		return label + " (silenced)", dim
	}
	return label, severityStyles[f.Severity]
}

func (t *terminal) findings(e entry, nameSource bool) {
	if e.Heading != "" {
		label, tone := labelOf(e.Findings[0])
		t.line(t.paint(tone, label), "  ", t.paint(bold, e.Heading))
		t.chain(e.Why())
		t.line()
		t.indent = "  "
	}
	for _, it := range e.Items {
		t.finding(it, nameSource)
	}
	if len(e.Shared) > 0 {
		t.line(t.paint(bold, sharedTitle+":"))
		t.details(e.Shared)
	}
	t.indent = ""
}

func (t *terminal) chain(lines []chainLine) {
	lead := "  Why: "
	for _, l := range lines {
		t.line(lead, t.paint(plain, l.String()), t.aside(l.Position))
		lead = "       "
	}
}

// aside puts a remark, if there is one, at the end of a line.
func (t *terminal) aside(text string) string {
	if text == "" {
		return ""
	}
	return t.paint(dim, "  ("+text+")")
}

func (t *terminal) details(lines []string) {
	for _, line := range lines {
		t.prose("  - ", plain, line)
	}
	t.line()
}

func (t *terminal) finding(f item, nameSource bool) {
	label, tone := labelOf(f.Finding)
	where := ""
	if nameSource {
		where = " in " + f.Source
	}
	t.line(t.paint(tone, label), "  ", t.paint(bold, f.Address), t.paint(plain, where+"  ("+headline(f.Finding)+")"))
	if f.ID != "" {
		t.line("  ", t.paint(dim, f.ID))
	}
	t.chain(f.Why())
	for _, c := range f.Changes {
		v, aside := valuesOf(c), t.aside(remark(c))
		if c.Basis == compare.BasisPlan {
			t.line("  ", t.paint(plain, c.Attribute+": "+transition(c)), aside)
			continue
		}
		t.line("  ", t.paint(plain, fmt.Sprintf("%s: config %s, state %s, Azure ", c.Attribute, v.Config, v.State)),
			t.paint(bold, v.Live), aside)
	}
	if f.Summary != "" {
		t.prose("  ", tone, f.Summary)
	}
	t.details(f.Details)
}

func (t *terminal) steps(group compare.Group) {
	t.line("  ", t.paint(bold, stepsTitle(group)+":"))
	for i, step := range group.Steps {
		t.prose(fmt.Sprintf("  %d. ", i+1), plain, step.Text)
		t.code("       ", step.Code)
	}
	t.line()
}

func (t *terminal) resources(resources []Resource, unwatched int, nameSource bool) {
	t.line(t.paint(bold, "All resources, with the next apply and what would stop a destroy:"))
	for _, r := range resources {
		status, why := resourceStatus(r.Resource)
		guard, guardWhy := protectionStatus(&r)
		name := r.Address
		if nameSource {
			name += " in " + r.Source
		}
		t.line(t.paint(plain, fmt.Sprintf("  %-9s  %-15s  %s", status, guard, name)), t.aside(plaintext.Join("; ", why, guardWhy)))
	}
	t.prose("", plain, countProtections(resources).summary(unwatched))
	t.line()
}
