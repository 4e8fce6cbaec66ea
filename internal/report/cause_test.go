package report

import (
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
)

func downstream(address string) compare.Finding {
	return compare.Finding{
		Source: "prod", Address: address, Severity: compare.Critical, Outcome: compare.Replace, Summary: "It goes.", Steps: []string{"Undo the edit."},
		Origin: &compare.Origin{Address: "generator", Text: "The generator is replaced."},
		Chain: []compare.Link{
			{Address: "generator", Text: "length 6 → 8", Position: compare.Position{File: "names.tf", Line: 3}},
			{Address: address, Text: "name is unknown until apply", Position: compare.Position{File: "main.tf", Line: 9}},
			{Address: address, Text: "replaced"},
		},
		Changes: []compare.Change{{Attribute: "name", Config: "new", State: "stored", Live: "stored", NotRead: true}},
	}
}

// wantCounts checks how often each format for people says some things.
func wantCounts(t *testing.T, r *Report, want map[string]int) {
	t.Helper()
	for _, format := range []string{"text", "markdown", "html"} {
		text := strings.ReplaceAll(rendered(t, r, format, Options{}), "`", "")
		for part, n := range want {
			if got := strings.Count(text, part); got != n {
				t.Errorf("%s has %q %d times, want %d:\n%s", format, part, got, n, text[max(0, strings.Index(text, "<body>")):])
			}
		}
	}
}

func TestAFindingSaysWhyAndWhereItsLockGoes(t *testing.T) {
	f := downstream("logs")
	f.LockID = "account"
	wantCounts(t, &Report{Findings: []compare.Finding{f}}, map[string]int{
		"length 6 → 8": 1, "names.tf:3": 1, "main.tf:9": 1, "→ replaced": 1, "stored": 1, "not read": 1, "goes on account": 1, f.Origin.Text: 0,
	})
	f.Origin, f.NoLock = &compare.Origin{Text: "Is this the right var file?"}, true
	wantCounts(t, &Report{Findings: []compare.Finding{f}}, map[string]int{f.Origin.Text: 1, "goes on": 0})
}

func TestSARIFHasTheChainAsACodeFlow(t *testing.T) {
	result := sarifValidator(t)(&Report{Findings: []compare.Finding{downstream("logs")}}).Results[0]
	flow := result.CodeFlows[0].ThreadFlows[0].Locations
	if start := flow[0].Location; len(flow) != 2 || start.Physical.Region.StartLine != 3 || start.Message.Text != "generator: length 6 → 8" ||
		!strings.Contains(result.Message.Text, "→ replaced") {
		t.Errorf("%+v", result)
	}
}
