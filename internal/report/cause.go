package report

import (
	"slices"

	"github.com/azdrift/azdrift/compare"
)

// entry is a group of findings as people see it. If they have one origin, it has a
// heading, and what holds for all of them is said once.
type entry struct {
	compare.Group
	// Heading is empty for findings that share only their steps.
	Heading string
	// Chain is the start that all chains have, and Shared the sentences that all findings have.
	Chain  []compare.Link
	Shared []string
	Items  []item
}

// item is a finding without what its entry says for it.
type item struct {
	*compare.Finding
	Summary string
	Chain   []compare.Link
	Details []string
}

const sharedTitle = "For each of them"

func entriesOf(findings []compare.Finding) []entry {
	var entries []entry
	for _, group := range compare.GroupFindings(findings) {
		e := entry{Group: group}
		for _, f := range group.Findings {
			e.Items = append(e.Items, item{f, f.Summary, f.Chain, details(f)})
		}
		origin := group.Findings[0].Origin
		differs := func(f *compare.Finding) bool { return f.Origin == nil || *f.Origin != *origin }
		switch {
		case origin == nil || slices.ContainsFunc(group.Findings, differs):
		case len(e.Items) > 1:
			e.Heading = origin.Text
			if at := slices.IndexFunc(e.Items, func(it item) bool { return it.Address == origin.Address }); at > 0 {
				e.Items = slices.Concat(e.Items[at:at+1], e.Items[:at], e.Items[at+1:])
			}
			e.takeShared()
		case origin.Address == "": // No chain shows a cause that is the input as a whole.
			e.Heading = origin.Text
		}
		entries = append(entries, e)
	}
	return entries
}

// takeShared moves what all items say to the entry.
func (e *entry) takeShared() {
	first := e.Items[0]
	e.Shared = append([]string{first.Summary}, first.Details...)
	for _, it := range e.Items {
		n := 0
		for n < min(len(e.Chain), len(it.Chain)) && e.Chain[n] == it.Chain[n] {
			n++
		}
		switch {
		case e.Chain == nil:
			e.Chain = it.Chain
		case it.Chain != nil: // The origin's own finding has none.
			e.Chain = e.Chain[:n]
		}
		e.Shared = slices.DeleteFunc(e.Shared, func(line string) bool { return line == "" || line != it.Summary && !slices.Contains(it.Details, line) })
	}
	shared := func(line string) bool { return slices.Contains(e.Shared, line) }
	for i := range e.Items {
		it := &e.Items[i]
		if it.Chain, it.Details = it.Chain[min(len(e.Chain), len(it.Chain)):], slices.DeleteFunc(it.Details, shared); shared(it.Summary) {
			it.Summary = ""
		}
	}
}

// chainLine is a link, ready to show. Address is empty where it goes without saying.
type chainLine struct{ Arrow, Address, Text, Position string }

// chainLines returns a line for each link. Continued means that other links come before
// them, and about is an address that has just been shown.
func chainLines(chain []compare.Link, continued bool, about string) []chainLine {
	lines := make([]chainLine, len(chain))
	for i, link := range chain {
		line := chainLine{Text: link.Text}
		if i > 0 || continued {
			line.Arrow = "→ "
		}
		if link.Address != about {
			line.Address, about = link.Address, link.Address
		}
		if link.Position.File != "" {
			line.Position = link.Position.String()
		}
		lines[i] = line
	}
	return lines
}

// Why returns the links that all findings share.
func (e entry) Why() []chainLine { return chainLines(e.Chain, false, "") }

// Why returns the links that are the item's own.
func (it item) Why() []chainLine {
	return chainLines(it.Chain, len(it.Chain) < len(it.Finding.Chain), it.Address)
}

// String leaves out the position.
func (l chainLine) String() string {
	if l.Address == "" {
		return l.Arrow + l.Text
	}
	return l.Arrow + l.Address + ": " + l.Text
}
