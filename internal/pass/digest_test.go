package pass

import (
	"reflect"
	"testing"

	"github.com/azdrift/azdrift/compare"
)

// A field that the digest forgets could change without a new verdict.
func TestTheDigestCoversEveryField(t *testing.T) {
	set := compare.Values{"a": ""}
	coversEachField(t, digestLive, compare.Live{
		Status: compare.Found, Problem: "a", Refused: true, Properties: set, Tags: set, KeptTags: "a", Listed: true,
		Conversion: compare.Conversion{Target: "a"}, MovedTo: "a",
	})
	coversEachField(t, digestSeen, compare.Seen{Values: set, Created: "a", Expected: set, Overridden: set, Agreed: []string{"a"}, Trusted: set, Serial: 1})

	live := map[string]compare.Live{"a": {}}
	inputs := []compare.Source{
		{}, {Live: live}, {More: live}, {Live: map[string]compare.Live{"b": {}}}, {Seen: map[string]compare.Seen{"a": {}}},
		{VarFiles: []string{"a"}}, {Terragrunt: &compare.TerragruntUnit{Dir: "a"}}, {Terragrunt: &compare.TerragruntUnit{Dir: "b"}},
	}
	digests := map[uint64]bool{}
	for i := range inputs {
		if digests[digestOf(&inputs[i])] = true; len(digests) != i+1 {
			t.Fatalf("%+v has the digest of another input", inputs[i])
		}
	}
}

func coversEachField[T any](t *testing.T, digest func(T) uint64, full T) {
	t.Helper()
	for field := range reflect.TypeFor[T]().Fields() {
		changed := full
		if reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index).SetZero(); digest(changed) == digest(full) {
			t.Errorf("a change of %T's %s goes unnoticed", full, field.Name)
		}
	}
}
