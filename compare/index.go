package compare

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
)

// index finds values by an address in which any key may be left out.
type index[T any] struct {
	addresses []string
	values    []T
	exact     map[string]int
	// blocks is built at the first address that is not exact.
	blocks map[string][]int
}

func (x *index[T]) add(address string, value T) {
	if x.exact == nil {
		x.exact = map[string]int{}
	}
	x.exact[address], x.addresses, x.values = len(x.values), append(x.addresses, address), append(x.values, value)
}

func (x *index[T]) find(address string) (found []T) {
	if i, isExact := x.exact[address]; isExact {
		return x.values[i : i+1]
	}
	if x.blocks == nil {
		x.blocks = map[string][]int{}
		for i, text := range x.addresses {
			parsed, _ := addrs.Parse(text)
			block := parsed.Block().String()
			x.blocks[block] = append(x.blocks[block], i)
		}
	}
	pattern, _ := addrs.Parse(address)
	if !slices.ContainsFunc(pattern, func(step addrs.Step) bool { return step.Key == "" }) {
		return nil
	}
	// What is given of the address up to its first missing key rules out most at once.
	given := pattern[:slices.IndexFunc(pattern, func(step addrs.Step) bool { return step.Key == "" })].String()
	for _, i := range x.blocks[pattern.Block().String()] {
		if !strings.HasPrefix(x.addresses[i], given) {
			continue
		}
		parsed, _ := addrs.Parse(x.addresses[i])
		if slices.EqualFunc(pattern, parsed, func(want, have addrs.Step) bool { return want.Key == "" || want.Key == have.Key }) {
			found = append(found, x.values[i])
		}
	}
	return found
}
