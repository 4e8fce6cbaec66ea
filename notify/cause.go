package notify

import (
	"cmp"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

const (
	maxAffected   = 8
	maxChainBytes = 900
)

// byCause gathers the items that have one origin, in the order of the first of each.
// Any other item stands alone.
func byCause(items []Item) (groups [][]Item) {
	type cause struct {
		source          string
		origin          compare.Origin
		open, stillOpen bool
	}
	index := map[cause]int{}
	for i, item := range items {
		if origin := item.Finding.Origin; origin != nil {
			key := cause{item.Finding.Source, *origin, item.open(), item.StillOpen}
			if at, found := index[key]; found {
				groups[at] = append(groups[at], item)
				continue
			}
			index[key] = len(groups)
		}
		groups = append(groups, items[i:i+1:i+1])
	}
	return groups
}

// causeEntry makes one entry of the items of one cause. If the origin has a finding of its own, that
// leads, since it has the values and the steps.
func causeEntry(items []Item, p portal, full bool) entry {
	if len(items) == 1 {
		return findingEntry(items[0], p, full)
	}
	at := slices.IndexFunc(items, func(item Item) bool {
		return item.Finding.Address == item.Finding.Origin.Address && item.Finding.Severity == items[0].Finding.Severity
	})
	lead, affected := items[max(at, 0)], items
	f := lead.Finding
	if slices.ContainsFunc(items, func(item Item) bool { return item.Detail != lead.Detail }) {
		lead.Detail = ""
	}
	if at >= 0 {
		affected = slices.Delete(slices.Clone(items), at, at+1)
		lead.Finding.Chain, lead.Finding.Children = affected[0].Finding.Chain, slices.DeleteFunc(slices.Clone(f.Children), func(child compare.Child) bool {
			return slices.ContainsFunc(affected[:min(len(affected), maxAffected)], func(item Item) bool { return item.Finding.Address == child.Address })
		})
	} else {
		// Nothing that holds for only the first may seem to hold for all.
		lead.Finding = compare.Finding{
			Source: f.Source, Address: f.Address, ID: f.ID, Severity: f.Severity, Outcome: f.Outcome, Summary: f.Origin.Text, Chain: f.Chain, Steps: f.Steps,
			Origin: &compare.Origin{Address: cmp.Or(f.Origin.Address, f.Address)},
		}
	}
	e := findingEntry(lead, p, full)
	affects := affectedFact(affected, f.Outcome, e.full)
	if at >= 0 {
		affects.label = "Also affects"
	} else {
		e.name, e.where, e.links = counted(len(items), "resource", "resources"), where(f.Source, f.Origin.Address), links("", f.CodeURL)
	}
	if lock := slices.IndexFunc(e.facts, func(f fact) bool { return f.isLock }); lock >= 0 {
		e.facts = slices.Replace(e.facts, lock, lock+1, affects, locksFact(items))
	} else {
		e.facts = append(e.facts, affects)
	}
	if e.full && slices.ContainsFunc(items, func(item Item) bool { return !slices.Equal(item.Finding.Steps, f.Steps) }) {
		e.facts = append(e.facts, fact{label: "Note", text: "The steps are those of " + sanitize(f.Address, maxAddressBytes) + ". azdrift scan has them for all."})
	}
	return e
}

// affectedFact names an outcome where it is not the one that the entry has given.
func affectedFact(items []Item, given compare.Outcome, full bool) fact {
	affected, most := make([]string, len(items)), maxChildren
	for i, item := range items {
		if affected[i] = item.Finding.Address; item.open() && item.Finding.Outcome != given {
			affected[i] += " (" + string(item.Finding.Outcome) + ")"
		}
	}
	if full {
		most = maxAffected
	}
	return fact{label: "Affects", text: names(affected, most, maxAddressBytes)}
}

// chainFacts returns one fact, or none for an empty chain.
func chainFacts(chain []compare.Link) []fact {
	var links []string
	for i, link := range chain {
		text := link.Text
		if i == 0 || link.Address != chain[i-1].Address {
			text = plaintext.Join(": ", link.Address, text)
		}
		if link.Position.File != "" {
			text += " (" + link.Position.String() + ")"
		}
		links = append(links, text)
	}
	if links == nil {
		return nil
	}
	return []fact{{label: "Why", text: sanitize(plaintext.Join(" → ", links...), maxChainBytes)}}
}

// locksFact counts the items by what a message would say of each one's lock.
func locksFact(items []Item) fact {
	all, counts := fact{label: "Lock"}, map[string]int{}
	var texts []string
	for _, item := range items {
		lock := lockFact(item.Finding)
		if counts[lock.text]++; counts[lock.text] == 1 {
			texts = append(texts, lock.text)
		}
		all.alarming = all.alarming || lock.alarming
	}
	shown, rest := first(texts, handful)
	for _, text := range shown {
		all.text = plaintext.Join("; ", all.text, text+" ("+counted(counts[text], "resource", "resources")+")")
	}
	if len(rest) > 0 {
		all.text += "; " + ellipsis
	}
	return all
}
