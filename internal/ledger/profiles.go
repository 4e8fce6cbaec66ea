package ledger

import (
	"maps"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/columnar"
)

// profiles numbers each distinct set of watched values, from 1. Most resources of
// an estate are alike, so each set is kept, and stored, once.
type profiles struct {
	all    []compare.Values
	byHash map[uint64][]int
}

// number returns 0 for no values.
func (p *profiles) number(values compare.Values) int {
	if len(values) == 0 {
		return 0
	}
	hash := columnar.Hash(values)
	for _, n := range p.byHash[hash] {
		if maps.Equal(p.all[n-1], values) {
			return n
		}
	}
	if p.byHash == nil {
		p.byHash = map[uint64][]int{}
	}
	p.all = append(p.all, values)
	p.byHash[hash] = append(p.byHash[hash], len(p.all))
	return len(p.all)
}

// share returns the first map that had these values.
func (p *profiles) share(values compare.Values) compare.Values {
	if n := p.number(values); n > 0 {
		return p.all[n-1]
	}
	return values
}
