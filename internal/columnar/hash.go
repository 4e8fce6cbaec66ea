package columnar

import "hash/maphash"

var seed = maphash.MakeSeed()

// Hash returns a number that is the same for equal maps, for the life of the process.
func Hash(values map[string]string) (sum uint64) {
	for key, value := range values {
		sum += maphash.Comparable(seed, [2]string{key, value}) // A sum, since a map has no order.
	}
	return sum
}
