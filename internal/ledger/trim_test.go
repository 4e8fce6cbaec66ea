package ledger

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
)

func TestTrimSeenKeepsWhatIsNews(t *testing.T) {
	resultOf := func(seen map[string]compare.Seen) *compare.Result {
		result := &compare.Result{Seen: seen}
		for id := range seen {
			result.Resources = append(result.Resources, compare.Resource{ID: id, Checked: true, Basis: compare.BasisConfig})
			if id == "on-state" {
				result.Resources[len(result.Resources)-1].Basis = compare.BasisState
			}
		}
		return result
	}
	lrs, zrs := compare.Values{"sku": "LRS"}, compare.Values{"sku": "ZRS"}
	plain := compare.Seen{Values: lrs, Created: "then"}
	l := New()
	l.Observe([]Observation{{Source: "prod", Result: resultOf(map[string]compare.Seen{
		"same": plain, "changed": plain, "recreated": plain, "endangered": plain, "on-state": plain,
		"settled": {Values: lrs, Created: "then", Expected: zrs},
	})}}, time.Time{}, time.Time{})

	result := resultOf(map[string]compare.Seen{
		"same": plain, "new": plain, "settled": plain, "on-state": plain, "changed": {Values: zrs, Created: "then"},
		"recreated": {Values: lrs, Created: "now"}, "endangered": {Values: lrs, Created: "then", Expected: zrs},
	})
	l.TrimSeen("prod", result)
	want := []string{"changed", "endangered", "new", "on-state", "recreated", "settled"}
	if got := slices.Sorted(maps.Keys(result.Seen)); !slices.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
	l.Observe([]Observation{{Source: "prod", Result: result}}, time.Time{}, time.Time{})
	if record := l.Record("prod", "same"); !maps.Equal(record.Values, lrs) || record.Created != "then" || !record.UnmanagedAt.IsZero() {
		t.Errorf("what was trimmed is now remembered as %+v", record)
	}
}
