package compare

import (
	"fmt"
	"strings"
	"testing"
)

func TestMarkShared(t *testing.T) {
	holding := func(source string, ids ...string) *Result {
		result := &Result{}
		for i, id := range ids {
			result.Resources = append(result.Resources, Resource{Source: source, Address: fmt.Sprint("r", i), ID: id, Checked: true})
		}
		return result
	}
	a, b, twice := holding("a", "/X", "/y", ""), holding("b", "/x", ""), holding("c", "/z", "/z")
	a.Findings = []Finding{{Source: "a", ID: "/X", Severity: Critical, Class: ClassCrossZonal}}
	others := []Resource{{Source: "d", ID: "/x"}, {Source: "e", ID: "/x"}, {Source: "f", ID: "/x"}}
	MarkShared([]*Result{a, b, twice}, others)

	if len(a.Findings) != 1 || a.Findings[0].Class != ClassCrossZonal || a.Findings[0].Severity != Critical || !a.Findings[0].IsShared() {
		t.Errorf("a finding must only gain a note: %+v", a.Findings)
	}
	if len(b.Findings) != 1 || b.Findings[0].Class != ClassShared || b.Findings[0].Severity != Warning {
		t.Fatalf("want one warning: %+v", b.Findings)
	}
	if note := b.Findings[0].Notes[0]; !strings.Contains(note, "a as r0") || !strings.Contains(note, "and 1 more") {
		t.Errorf("the others are not named: %s", note)
	}
	if len(twice.Findings) != 0 {
		t.Errorf("one state shares nothing with itself: %+v", twice.Findings)
	}
}
