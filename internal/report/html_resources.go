package report

import (
	"cmp"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

const (
	openResources, maxPageResources = 12, 2000
	// maxRows lets a table grow past a page, so that it is seldom trimmed.
	maxRows = 2 * maxPageResources
)

// ResourceTable is as much of the list of all resources as a page shows. A daemon keeps
// it in place of the list, which can be fifty times as long. It is never changed.
type ResourceTable struct {
	rows []pageResource
	// omitted has what is counted of the resources that had no room for a row.
	omitted map[resourceKey]Protection
	counts  protectionCounts
}

// resourceKey is a hash, since the names of very many resources would take tens of megabytes.
type resourceKey uint64

var resourceSeed = maphash.MakeSeed()

func keyOf(r *Resource) resourceKey {
	return resourceKey(maphash.Comparable(resourceSeed, [2]string{r.Source, compare.Key(cmp.Or(r.ID, r.Address))}))
}

type pageResource struct {
	Address, Source, Why string
	Status, Guard        pageBadge

	key        resourceKey
	protection Protection
}

var protectionTones = map[Protection]pageTone{Unprotected: toneWarning, ProtectionUnknown: toneQuiet, ByPreventDestroy: toneInfo, ByLock: toneGood}

// NewResourceTable keeps the resources that most need a look.
func NewResourceTable(resources iter.Seq[Resource]) *ResourceTable {
	t := &ResourceTable{omitted: map[resourceKey]Protection{}, counts: protectionCounts{}}
	for r := range resources {
		t.rows = append(t.rows, pageResourceOf(&r))
		if t.counts[r.Protection]++; len(t.rows) == maxRows {
			t.trim()
		}
	}
	t.trim()
	return t
}

// trim sorts the rows, and keeps a page of them.
func (t *ResourceTable) trim() {
	slices.SortFunc(t.rows, byUrgency)
	kept := min(len(t.rows), maxPageResources)
	for _, row := range t.rows[kept:] {
		t.omitted[row.key] = row.protection
	}
	t.rows = t.rows[:kept]
}

// With returns the table with newer results for some resources.
func (t *ResourceTable) With(resources []Resource) *ResourceTable {
	if t == nil {
		return nil
	}
	updated := &ResourceTable{omitted: t.omitted, counts: maps.Clone(t.counts)}
	hadRow := make(map[resourceKey]bool, len(resources))
	for i := range resources {
		row := pageResourceOf(&resources[i])
		updated.rows, hadRow[row.key] = append(updated.rows, row), false
		updated.counts[row.protection]++
	}
	for _, row := range t.rows {
		if _, isNewer := hadRow[row.key]; isNewer {
			hadRow[row.key] = true
			updated.counts[row.protection]--
		} else {
			updated.rows = append(updated.rows, row)
		}
	}
	for key, had := range hadRow {
		if before, counted := t.omitted[key]; counted && !had {
			updated.counts[before]--
		}
	}
	if slices.SortFunc(updated.rows, byUrgency); len(updated.rows) > maxRows {
		updated.omitted = maps.Clone(t.omitted)
		updated.trim()
	}
	return updated
}

func pageResourceOf(r *Resource) pageResource {
	status, why := resourceStatus(r.Resource)
	guard, guardWhy := protectionStatus(r)
	row := pageResource{
		Address: r.Address, Source: r.Source, Why: plaintext.Join("; ", guardWhy, why), key: keyOf(r), protection: r.Protection,
		Status: pageBadge{status, toneWarning}, Guard: pageBadge{guard, protectionTones[r.Protection]},
	}
	switch {
	case r.Outcome == compare.Replace || r.Outcome == compare.Delete || r.Outcome == compare.Create:
		row.Status.Tone = toneCritical
	case r.Checked && r.Outcome == compare.None:
		if row.Status.Tone = toneGood; why != "" {
			row.Status.Tone = toneInfo
		}
	}
	return row
}

var weakestFirst = []Protection{Unprotected, ProtectionUnknown, ByPreventDestroy, ByLock}

// byUrgency puts those that are in sync and protected last, so that they are the ones left out.
func byUrgency(a, b pageResource) int {
	first := cmp.Compare(slices.Index(weakestFirst, a.protection), slices.Index(weakestFirst, b.protection))
	second := a.Status.Tone.compare(b.Status.Tone)
	if a.Status.Tone.compare(toneWarning) <= 0 || b.Status.Tone.compare(toneWarning) <= 0 {
		first, second = second, first
	}
	if order := cmp.Or(first, second); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Source, b.Source), strings.Compare(a.Address, b.Address))
}

func (t *ResourceTable) excerpt() excerpt[pageResource] {
	e := excerptOf(t.rows, openResources, maxPageResources)
	e.Omitted = -min(len(t.rows), maxPageResources)
	for _, n := range t.counts {
		e.Omitted += n
	}
	return e
}
