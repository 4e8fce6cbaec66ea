package report

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
)

func renderPage(t *testing.T, p Page, want ...string) string {
	t.Helper()
	if p.Report != nil {
		p.Report.Finish()
	}
	var out strings.Builder
	if err := p.Write(&out); err != nil {
		t.Fatal(err)
	}
	for _, text := range want {
		if !strings.Contains(out.String(), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	return out.String()
}

func TestPageIsGreenOnlyIfAllWasCheckedLately(t *testing.T) {
	checked := []Source{{Checked: 1}}
	found := func(f compare.Finding) *Report { return &Report{Sources: checked, Findings: []compare.Finding{f}} }
	for name, c := range map[string]struct {
		page Page
		tone pageTone
	}{
		"clean":           {Page{Report: &Report{Sources: checked}}, toneGood},
		"no pass yet":     {Page{Watch: &Watch{}}, toneQuiet},
		"nothing watched": {Page{Report: &Report{}}, toneQuiet},
		"stale":           {Page{Report: &Report{Sources: checked}, Watch: &Watch{Stale: true}}, toneWarning},
		"stale critical":  {Page{Report: found(compare.Finding{Severity: compare.Critical}), Watch: &Watch{Stale: true}}, toneCritical},
		"one unchecked":   {Page{Report: &Report{Sources: []Source{{Checked: 9, Unchecked: 1}}}}, toneWarning},
		"all failed":      {Page{Report: &Report{Errors: []Error{{}}}}, toneCritical},
		"state alone":     {Page{Report: &Report{Sources: []Source{{Checked: 1, StateOnly: 1}}}}, toneInfo},
		"not confirmed":   {Page{Report: &Report{Sources: []Source{{Checked: 1, NotConfirmed: 1}}}}, toneInfo},
		"no rules":        {Page{Report: &Report{Sources: []Source{{Checked: 1, Unwatched: Tally{"vault": 1}}}}}, toneInfo},
		"warning":         {Page{Report: found(compare.Finding{Severity: compare.Warning})}, toneWarning},
		"silenced":        {Page{Report: found(compare.Finding{Severity: compare.Critical, Silenced: &compare.Silence{}})}, toneInfo},
	} {
		t.Run(name, func(t *testing.T) { renderPage(t, c.page, `class="verdict `+string(c.tone)+`"`) })
	}
}

// reportSaying has text wherever a user chooses the words.
func reportSaying(text string) *Report {
	return &Report{
		Findings: []compare.Finding{{
			Source: text, Address: text, ID: text, Summary: text, Notes: []string{text}, Steps: []string{text},
			Severity: compare.Critical, Lock: compare.LockOurs, Unconfirmed: true,
			Changes:  []compare.Change{{Attribute: text, Config: text, State: text, Live: text, Reason: text}},
			Children: []compare.Child{{Address: text}}, Silenced: &compare.Silence{By: "ack", Reason: text},
			Chain: []compare.Link{{Address: text, Text: text, Position: compare.Position{File: text}}}, Origin: &compare.Origin{Text: text}, LockID: text,
		}},
		Errors: []Error{{Message: text, Hint: text}}, Hints: []string{text},
		Sources:   []Source{{Name: text, Health: Healthy, Notes: []string{text}}},
		Resources: []Resource{ResourceOf(compare.Resource{Source: text, Address: text, Reason: text}, Locking{LockName: text, LockScope: text, LockNote: text})},
	}
}

func TestPageKeepsNamesAsText(t *testing.T) {
	const name = "\"><script>\u202e"
	past := &history.View{
		Events: []history.Event{{Kind: name, Source: name, Address: name, By: name, Detail: name}, {Kind: history.Opened, Severity: name}},
		Acks:   []history.Ack{{Address: name, By: name, Reason: name}},
	}
	page := renderPage(t, Page{Report: reportSaying(name), Watch: &Watch{Schedule: name, Warnings: []string{name}, History: past}},
		`&#34;&gt;&lt;script&gt;\u202e`, "Lost with it", "Silenced by ack", "unconfirmed", "locked by azdrift", "All resources", "Acks in force", "Recent history")
	if strings.Contains(page, "<script") || strings.ContainsRune(page, '\u202e') {
		t.Errorf("a name acts on the page:\n%s", page)
	}
}

func TestPagePolicyAdmitsTheStyleAsWritten(t *testing.T) {
	_, style, _ := strings.Cut(renderPage(t, Page{}), "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	hash := sha256.Sum256([]byte(style))
	if !strings.Contains(PagePolicy(), base64.StdEncoding.EncodeToString(hash[:])) {
		t.Errorf("the policy %q would block the style", PagePolicy())
	}
}

func TestPageMarksTheOddValueOut(t *testing.T) {
	for want, c := range []compare.Change{
		{Config: "LRS", State: "ZRS", Live: "ZRS"}, {Config: "ZRS", State: "LRS", Live: "ZRS"}, {Config: "LRS", State: "LRS", Live: "ZRS"},
	} {
		for i, cell := range pageRowOf(c).Cells {
			if cell.Differs != (i == want) {
				t.Errorf("%+v: cell %d is %+v", c, i, cell)
			}
		}
	}
}

func TestResourceTableCountsWhatItHasNoRowFor(t *testing.T) {
	account := func(i int, lock string) Resource {
		name := fmt.Sprintf("account%05d", i)
		r := compare.Resource{Address: name, ID: name, Checked: true, Outcome: compare.None, PreventDestroy: compare.PreventDestroyUnset}
		return ResourceOf(r, Locking{Lock: compare.LockNone, LockName: lock, LockScope: name})
	}
	var all []Resource
	for i := range 3000 {
		all = append(all, account(i, "keep"))
	}
	show := func(table *ResourceTable, want ...string) {
		t.Helper()
		renderPage(t, Page{Report: &Report{}, Watch: &Watch{Resources: table}}, want...)
	}
	first := NewResourceTable(slices.Values(all))
	unlocked := first.With([]Resource{account(0, ""), account(2999, ""), account(3000, "")})
	show(unlocked, "a lock for 2998, prevent_destroy for 0, nothing for 3.", "account02999", "And 1001 more")
	show(unlocked.With([]Resource{account(2999, "keep")}), "a lock for 2999, prevent_destroy for 0, nothing for 2.", "And 1001 more")
	show(first, "a lock for 3000, prevent_destroy for 0, nothing for 0.", "And 1000 more")
}

// hugeReport has 10,000 findings, the first half silenced, in 400 sources.
func hugeReport() *Report {
	r := &Report{}
	for i := range 400 {
		r.Sources = append(r.Sources, Source{Name: fmt.Sprintf("state%03d", i), Health: Healthy, Checked: 25})
	}
	r.Sources[399].Health = Failed
	for i := range 10_000 {
		f := reportSaying(fmt.Sprintf("account%05d", i)).Findings[0]
		if f.Source = r.Sources[i/25].Name; i >= 5000 {
			f.Silenced = nil
		}
		r.Findings = append(r.Findings, f)
	}
	r.Finish()
	return r
}

func TestPageCapsAHugeReportAndSaysSo(t *testing.T) {
	page := renderPage(t, Page{Report: hugeReport()}, "5000 critical findings", "And 4800 more", "And 4950 more", "account05000", "state398",
		"the worst 200", "<dd>0+</dd>", `tally critical">25<`)
	if len(page) > 1<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
	_, sources, _ := strings.Cut(page, `id="sources"`)
	if at := func(name string) int { return strings.Index(sources, name) }; at("state399") > at("state200") || at("state200") > at("state000") {
		t.Error("the source that failed, and then those with findings, are not first")
	}
}

func BenchmarkPageOfAHugeReport(b *testing.B) {
	page := Page{Report: hugeReport(), Time: time.Now()}
	for b.Loop() {
		if err := page.Write(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
