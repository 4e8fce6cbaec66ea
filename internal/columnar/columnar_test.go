package columnar_test

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/azdrift/azdrift/internal/columnar"
)

func TestEachRowComesBackAsItWasAdded(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var table columnar.Table[string]
		added := make([]map[string]string, random.IntN(30))
		for i := range added {
			added[i] = map[string]string{}
			// The lower a key, the more often it is there and the less it varies.
			for key := range 8 {
				if random.IntN(8) >= key {
					added[i][strconv.Itoa(key)] = "ab"[:random.IntN(1+key%3)]
				}
			}
			if row := table.Add(added[i]); row != i {
				t.Fatalf("seed %d: map %d became row %d", seed, i, row)
			}
		}
		for row, want := range added {
			clear(table.Map(row))
			if got := table.Map(row); !maps.Equal(got, want) {
				t.Errorf("seed %d, row %d: got %v, want %v", seed, row, got, want)
			}
		}
	}
}
