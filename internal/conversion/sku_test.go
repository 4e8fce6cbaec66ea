package conversion

import (
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
)

func TestParseSKUTakesUsualSpellings(t *testing.T) {
	for text, want := range map[string]SKU{
		"zrs": {"", "ZRS"}, "RA-GRS": {"", "RAGRS"}, "Standard_RAGZRS": {"Standard", "RAGZRS"}, "premiumv2 lrs": {"PremiumV2", "LRS"},
		"": {}, "XRS": {}, "Standard": {}, "Basic_LRS": {},
	} {
		if got, err := ParseSKU(text); got != want || (err == nil) == (want == SKU{}) {
			t.Errorf("%q: got %v and %v", text, got, err)
		}
	}
}

func TestStepsNeverPassThroughOneDatacentre(t *testing.T) {
	for _, start := range families["Standard"] {
		for _, end := range families["Standard"] {
			at, to := SKU{"Standard", start}, SKU{"Standard", end}
			steps := stepsBetween(at, to)
			for _, step := range steps {
				next, _ := ParseSKU(step.To)
				allowed := step.Method == byConversion && next == at.converted() || step.Method == byUpdate && next.zonal() == at.zonal()
				if !allowed || step.From != at.String() || next.Replication == "LRS" && next != to {
					t.Errorf("%s to %s: %v", start, end, steps)
				}
				at = next
			}
			if at != to || len(steps) > 2 {
				t.Errorf("%s to %s: %v", start, end, steps)
			}
		}
	}
}

func TestBlockers(t *testing.T) {
	standard, premium := SKU{"Standard", "LRS"}, SKU{"Premium", "LRS"}
	for want, got := range map[string][]string{
		"new account":     skuBlockers(standard, premium),
		"no SKU":          skuBlockers(premium, SKU{"Premium", "GRS"}),
		"to StorageV2":    conversionBlockers(compare.Values{"kind": "BlobStorage"}, standard),
		"premium blob":    conversionBlockers(compare.Values{"kind": "StorageV2"}, premium),
		"NFSv3":           conversionBlockers(compare.Values{"properties.isNfsV3Enabled": "true"}, standard),
		"over to northeu": conversionBlockers(compare.Values{"location": "westeurope", "properties.primaryLocation": "northeurope"}, standard),
	} {
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	files := compare.Values{"kind": "FileStorage", "location": "West Europe", "properties.primaryLocation": "westeurope"}
	if got := conversionBlockers(files, premium); len(got) > 0 {
		t.Errorf("premium files are blocked: %q", got)
	}
}

func TestRunningTo(t *testing.T) {
	running := func(target string) compare.Conversion {
		return compare.Conversion{Status: compare.ConversionRunning, Target: target}
	}
	for name, c := range map[string]struct {
		conversion       compare.Conversion
		inProgress, want string
	}{
		"nothing runs":            {},
		"the status says so":      {conversion: running("Standard_GZRS"), want: "Standard_GZRS"},
		"the status names no SKU": {conversion: running(""), want: "Standard_GZRS"},
		"only the body says so":   {inProgress: "true", want: "Standard_GZRS"},
		"the status lags":         {conversion: running("standard_grs")},
	} {
		live := compare.Live{Conversion: c.conversion, Properties: compare.Values{guard.SKUPath: "Standard_GRS", "properties.accountMigrationInProgress": c.inProgress}}
		if got := runningTo(live); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
