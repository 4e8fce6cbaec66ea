package notify

import (
	"cmp"
	"slices"

	"github.com/azdrift/azdrift/compare"
)

// worstFirst returns a sorted copy, and the index that each part has in d.
func (d Digest) worstFirst() (Digest, Sent) {
	var order Sent
	d.Items, order.Items = sorted(d.Items, itemOrder)
	d.Notices, order.Notices = sorted(d.Notices, func(a, b *Notice) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	return d, order
}

// itemOrder allows for a message being cut from the end: within a severity, news
// goes before reminders. Then comes what is gone, which can be restored only for
// a time, and then the unprotected before the locked.
func itemOrder(a, b *Item) int {
	return cmp.Or(
		trueFirst(a.open(), b.open()),
		trueFirst(a.downgraded(), b.downgraded()),
		cmp.Compare(b.Finding.Severity.Rank(), a.Finding.Severity.Rank()),
		trueFirst(a.Event != EventReminder, b.Event != EventReminder),
		trueFirst(a.Finding.Outcome == compare.Create, b.Finding.Outcome == compare.Create),
		trueFirst(unprotected(a.Finding), unprotected(b.Finding)),
		cmp.Compare(a.Finding.Source, b.Finding.Source),
		cmp.Compare(a.Finding.Address, b.Finding.Address),
	)
}

func sorted[T any](values []T, order func(a, b *T) int) ([]T, []int) {
	indexes := make([]int, len(values))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return order(&values[a], &values[b]) })
	ordered := make([]T, len(values))
	for i, index := range indexes {
		ordered[i] = values[index]
	}
	return ordered, indexes
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
