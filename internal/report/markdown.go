package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

func init() { register("markdown", writeMarkdown) }

// markdownBudget keeps a report inside the 65,536 characters of a pull-request
// comment, with room for the closing lines.
const markdownBudget = 60000

type markdown struct {
	strings.Builder
	// omitted counts what did not fit.
	omitted int
}

func writeMarkdown(w io.Writer, r *Report, _ Options) error {
	var m markdown
	fmt.Fprintf(&m, "## azdrift\n\n**%s**\n\n", prose(r.verdict()))
	for _, e := range r.Errors {
		m.add(markdownBudget/4, "- **Error:** "+code(e.String())+" "+prose(e.Hint)+"\n")
	}
	for _, caveat := range r.caveats() {
		m.add(markdownBudget/3, "- "+prose(caveat)+"\n")
	}
	for _, e := range entriesOf(r.Findings) {
		m.entry(e, len(r.Sources) > 1)
	}
	if len(r.Resources) > 0 {
		m.add(markdownBudget, "\n### All resources\n\n"+prose(countProtections(r.Resources).summary(r.Summary.Unwatched))+
			"\n\n| Resource | Source | Next apply | Stops a destroy | |\n|---|---|---|---|---|\n")
	}
	for _, resource := range r.Resources {
		status, why := resourceStatus(resource.Resource)
		guard, guardWhy := protectionStatus(&resource)
		m.add(markdownBudget, row(code(resource.Address), code(resource.Source), status, prose(guard), prose(plaintext.Join("; ", why, guardWhy))))
	}
	if m.omitted > 0 {
		fmt.Fprintf(&m, "\n**And %d more**, left out for length. `--format json` has everything.\n", m.omitted)
	}
	_, err := io.WriteString(w, m.String())
	return err
}

func (m *markdown) add(limit int, text string) bool {
	if m.Len()+len(text) > limit {
		m.omitted++
		return false
	}
	m.WriteString(text)
	return true
}

func (m *markdown) entry(e entry, nameSource bool) {
	heading, level, end, shown := "", "###", markdownSteps(e.Group), false
	if len(end) > markdownBudget/4 {
		end = "\nThe steps are too long for this page.\n"
	}
	if e.Heading != "" {
		heading = fmt.Sprintf("\n### %s: %s\n%s", strings.ToUpper(string(e.Findings[0].Severity)), prose(e.Heading), markdownChain(e.Why()))
		level = "####"
	}
	if len(e.Shared) > 0 {
		end = "\n**" + sharedTitle + "**\n" + markdownList(e.Shared) + end
	}
	for _, it := range e.Items {
		if m.add(markdownBudget-len(end), heading+markdownFinding(it, level, nameSource)) {
			heading, shown = "", true
		}
	}
	if shown {
		m.WriteString(end)
	}
}

func markdownChain(lines []chainLine) string {
	var parts []string
	for _, l := range lines {
		if parts = append(parts, prose(l.String())); l.Position != "" {
			parts = append(parts, "("+code(l.Position)+")")
		}
	}
	if parts == nil {
		return ""
	}
	return "\n**Why:** " + strings.Join(parts, " ") + "\n"
}

func markdownList(lines []string) (list string) {
	for _, line := range lines {
		list += "\n- " + prose(line)
	}
	if list == "" {
		return ""
	}
	return list + "\n"
}

func markdownFinding(f item, level string, nameSource bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n%s %s: %s", level, strings.ToUpper(string(f.Severity)), code(f.Address))
	if nameSource {
		b.WriteString(" in " + code(f.Source))
	}
	fmt.Fprintf(&b, " (%s)\n", prose(headline(f.Finding)))
	if f.Summary != "" {
		b.WriteString("\n" + prose(f.Summary) + "\n")
	}
	if f.ID != "" {
		b.WriteString("\n" + code(f.ID) + "\n")
	}
	b.WriteString(markdownChain(f.Why()))
	if len(f.Changes) > 0 {
		b.WriteString("\n| Attribute | Config | State | " + liveHeading(f.Finding) + " | |\n|---|---|---|---|---|\n")
	}
	for _, c := range f.Changes {
		v := valuesOf(c)
		b.WriteString(row(code(c.Attribute), code(v.Config), code(v.State), code(v.Live), prose(remark(c))))
	}
	if f.CodeURL != "" {
		fmt.Fprintf(&b, "\n[Open the code](<%s>)\n", f.CodeURL)
	}
	return b.String() + markdownList(f.Details)
}

func markdownSteps(group compare.Group) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n**%s**\n\n", stepsTitle(group))
	for i, step := range group.Steps {
		fmt.Fprintf(&b, "%d. %s\n", i+1, prose(step.Text))
		if step.Code == "" {
			continue
		}
		fence := "``" + fenceFor(step.Code)
		for line := range strings.SplitSeq(fence+"\n"+step.Code+"\n"+fence, "\n") {
			b.WriteString("   " + plaintext.Line(line) + "\n")
		}
	}
	return b.String()
}

// row escapes pipes, which end a cell even inside a code span.
func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

var backticks = regexp.MustCompile("`+")

// fenceFor returns more backticks than any run of them in text.
func fenceFor(text string) string {
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

func code(text string) string {
	text = plaintext.Line(text)
	fence := fenceFor(text)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// ordinaryWord is a word that no Markdown dialect acts on.
var ordinaryWord = regexp.MustCompile(`^→$|^["(]?[\pL\d]+([-'][\pL\d]+)*[")]?[.,:;?]?$`)

// prose puts each other word in a code span. Backslashes would not do: hosts
// turn URLs, @names and #numbers into links and mentions regardless.
func prose(text string) string {
	words := strings.Fields(plaintext.Line(text))
	for i, word := range words {
		if ordinaryWord.MatchString(word) {
			continue
		}
		if core := strings.TrimRight(word, ".,:;"); core != "" {
			words[i] = code(core) + word[len(core):]
		}
	}
	return strings.Join(words, " ")
}
