package guard

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
)

const account = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/stdata"

var sample = Mark{
	Kind: kindAutomatic, Owner: "platform", Source: "prod", Address: "azurerm_storage_account.data",
	Since: time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC), Wanted: compare.Values{replicationAttribute: "LRS"},
}

// Locks outlive releases, so this text must always be read as it is.
const (
	sampleName  = "azdrift-platform-auto-prod-294d960f"
	sampleNotes = "Set by azdrift: terraform apply would destroy this resource. It goes once that danger is over. " +
		"To remove it: azdrift unlock RESOURCE_ID, or delete it here. [azdrift/1 kind=auto owner=platform source=prod " +
		"since=2030-01-01T00:00:00Z want.account_replication_type=LRS address=azurerm_storage_account.data sum=931d06ee]"
)

func TestStoredFormat(t *testing.T) {
	if name, notes := sample.lockName(0), sample.notes(account, sampleName); name != sampleName || notes != sampleNotes {
		t.Errorf("got %s\n%s", name, notes)
	}
	moved := strings.ToUpper(strings.Replace(account, "/rg/", "/other/", 1))
	if parseMark(moved, strings.ToUpper(sampleName), sampleNotes) == nil {
		t.Error("a move or a change of case disowns the lock")
	}
}

func TestOnlyIntactNotesAreOurs(t *testing.T) {
	resealed := func(from, to string) string {
		return seal(account, sampleName, strings.Replace(sampleNotes[:strings.LastIndex(sampleNotes, " sum=")], from, to, 1))
	}
	for _, notes := range []string{
		"", "Keep. " + sampleNotes, sampleNotes + " Keep.", strings.Replace(sampleNotes, "LRS", "ZRS", 1),
		resealed("azdrift/1", "azdrift/2"), resealed("kind=auto", "kind=new"), resealed("address=", "until="), resealed("2030", "x"),
	} {
		if parseMark(account, sampleName, notes) != nil {
			t.Errorf("taken for ours: %s", notes)
		}
	}
	if parseMark(account, "copy", sampleNotes) != nil || parseMark(account+"2", sampleName, sampleNotes) != nil {
		t.Error("a copy is taken for ours")
	}
}

func TestAnyMarkFitsAndReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "Z", "prod", "/", ".", " ", "%", "=", "\n", "\xff", "ü", "🔒", `["k"]`, " sum=", markPrefix}
	text := func() string {
		var b strings.Builder
		for range []int{0, 3, 20, 300}[random.IntN(4)] {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	validName := regexp.MustCompile(`^[a-z0-9-]{1,90}$`)
	for i := range 2000 {
		m := sample
		m.Kind = []Kind{kindAutomatic, kindManual, kindConversion}[i%3]
		m.Owner, m.Source, m.Address, m.Target = text(), text(), text(), text()
		m.Wanted = compare.Values{"a": text(), "b": strings.Repeat("x", random.IntN(wantedRoom)), replicationAttribute: text()}
		for n := random.IntN(maxContents + 2); m.Kind != kindConversion && n > 0; n-- {
			m.Target = ""
			m = m.withContent(contentDigest(fmt.Sprint(n)))
		}
		name := m.lockName(i % maxNames)
		notes := m.notes(account, name)
		read := parseMark(account, name, notes)
		switch {
		case !validName.MatchString(name) || len(notes) > maxNotes || read == nil:
			t.Fatalf("%s, with %d characters: %s", name, len(notes), notes)
		case read.Contents != m.Contents || read.Owner != clip(m.Owner, maxOwner) || !read.isFrom(m.Source) || read.isFrom(m.Source+"x"):
			t.Fatalf("%+v read back as %+v", m, read)
		case read.lockName(i%maxNames) != name:
			t.Fatalf("%s would be renewed under another name", name)
		case read.Unlisted == maps.Equal(read.Wanted, m.Wanted):
			t.Fatalf("%+v hides what it dropped of %+v", read, m)
		}
	}
}
