package guard

import (
	"maps"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
)

func FuzzParseMark(f *testing.F) {
	f.Add(sampleNotes[:strings.LastIndex(sampleNotes, " sum=")])
	f.Add(markPrefix + "1 kind=convert since=2030-01-01T00:00:00+01:00 to=%5A want.= unlisted")
	f.Fuzz(func(t *testing.T, text string) {
		// Sealed, or the checksum would keep every input from the parser.
		notes := seal(account, sampleName, text)
		if m := parseMark(account, sampleName, notes); m != nil && (reasons[m.Kind] == "" || !strings.Contains(text, markPrefix)) {
			t.Errorf("%q is taken for ours: %+v", notes, m)
		}
		if parseMark(account, sampleName, "x"+notes) != nil || parseMark(account, sampleName, notes+"x") != nil {
			t.Errorf("an edit of %q is taken for ours", notes)
		}
	})
}

func FuzzMarkReadsBack(f *testing.F) {
	f.Add("platform", "prod", `module.m["a b"].x.y`, "Standard_ZRS", "LRS")
	f.Add(strings.Repeat("ü", 40), strings.Repeat("%", 70), " sum=", markPrefix, "\xff")
	f.Fuzz(func(t *testing.T, owner, source, address, target, wanted string) {
		m := sample
		m.Owner, m.Source, m.Address, m.Target, m.Wanted = owner, source, address, target, compare.Values{replicationAttribute: wanted}
		name := m.lockName(0)
		notes := m.notes(account, name)
		read := parseMark(account, name, notes)
		if len(notes) > maxNotes || read == nil || !read.isFrom(source) || read.lockName(0) != name || read.Unlisted == maps.Equal(read.Wanted, m.Wanted) {
			t.Errorf("%+v reads back as %+v from %d bytes: %s", m, read, len(notes), notes)
		}
	})
}
