package fix

import (
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/hint"
)

// choose limits the edits to the resources with these addresses or ids, if there are any.
func (p *fixer) choose(names []string) error {
	if len(names) == 0 {
		return nil
	}
	byAddress, byID := map[string][]string{}, map[string][]string{}
	for _, s := range p.sources {
		for _, x := range s.explain() {
			address, id := x.Resource.Address, compare.Key(x.Resource.ID)
			byAddress[address], byID[id] = append(byAddress[address], s.Name), append(byID[id], s.Name)
		}
	}
	for _, name := range names {
		key, found := name, byAddress[name]
		if found == nil {
			key, found = compare.Key(name), byID[compare.Key(name)]
		}
		switch found = slices.Compact(slices.Clone(found)); {
		case len(found) == 0:
			p.Unmatched, key = append(p.Unmatched, name), name
		case len(found) > 1:
			return hint.New(name+" is ambiguous: it is in "+someOf(found), "choose one with --source")
		}
		p.names[key] = true
	}
	return nil
}

func (p *fixer) named(r compare.Resource) bool {
	return p.names[r.Address] || p.names[compare.Key(r.ID)]
}

func (p *fixer) chosen(r compare.Resource) bool { return len(p.names) == 0 || p.named(r) }
