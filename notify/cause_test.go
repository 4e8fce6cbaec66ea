package notify

import (
	"net/http"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
)

// withOneCause returns a digest of n critical findings with one cause.
func withOneCause(n int) Digest {
	d := many(n)
	for i := range d.Items {
		f := &d.Items[i].Finding
		f.Source, f.Severity, f.Outcome, f.Children = "prod", compare.Critical, compare.Replace, nil
		f.Origin = &compare.Origin{Address: "random_string.suffix", Text: "The suffix is replaced."}
		f.Chain = []compare.Link{
			{Address: "random_string.suffix", Text: "length 6 → 8", Position: compare.Position{File: "names.tf", Line: 3}},
			{Address: f.Address, Text: "name is unknown until apply"}, {Address: f.Address, Text: "replaced"},
		}
	}
	return d
}

func TestOneCauseIsOneEntry(t *testing.T) {
	for _, kind := range []string{"teams", "slack"} {
		d := withOneCause(40)
		d.Items[39].Finding.Lock = compare.LockOurs
		other := one().Items[0]
		d.Items = append(d.Items, other)
		text := shown(t, kind, d)
		wantAll(t, text, "Data at risk in 41", "40 resources", "length 6 → 8 (names.tf:3) → ", "until apply → replaced", "logs_00007", "and 32 more",
			"none (39 resources); set by azdrift (1 resource)", other.Finding.Summary)
		if strings.Count(text, "The suffix is replaced.") != 1 || strings.Count(text, other.Finding.Steps[0]) != 2 {
			t.Errorf("%s: %s", kind, text)
		}

		d = withOneCause(40)
		for i := range d.Items {
			d.Items[i].Event = EventResolved
		}
		if text := shown(t, kind, d); strings.Count(text, "Resolved") != 1 || strings.Contains(text, "What to do") {
			t.Errorf("%s: %s", kind, text)
		}
	}
}

func TestAnOriginWithAFindingLeadsItsEntry(t *testing.T) {
	d := withOneCause(2)
	origin := one().Items[0]
	f := &origin.Finding
	f.Source, f.Address, f.Origin = "prod", "random_string.suffix", d.Items[0].Finding.Origin
	f.Children = append(f.Children, compare.Child{Address: d.Items[1].Finding.Address})
	d.Items = append(d.Items, origin)
	text := shown(t, "slack", d)
	wantAll(t, text, "Azure ZRS; configuration LRS", "Also affects: "+d.Items[0].Finding.Address, "Goes with it: azurerm_storage_container.example\n", "none (3 resources)")
}

func TestEveryAffectedFindingCountsAsSent(t *testing.T) {
	forEachType(t, func(t *testing.T, kind string) {
		r := newReceiver(t, status(http.StatusAccepted))
		sent, err := withShortBackoff(t, Options{Type: kind, URL: r.URL}).SendPart(t.Context(), withOneCause(40))
		if err != nil || len(sent.Items) != 40 {
			t.Errorf("%v, %v", sent, err)
		}
		if items := strings.Count(string(r.requests()[0].body), `"event"`); kind == "webhook" && items != 40 {
			t.Errorf("%d items", items)
		}
	})
}
