package compare

import (
	"slices"
	"strings"
)

func same(a, b string) bool { return a == b || strings.EqualFold(a, b) }

func oneOf(value string, set ...string) bool {
	return slices.ContainsFunc(set, func(member string) bool { return same(member, value) })
}

func topLevel(path string) string {
	top, _, _ := strings.Cut(path, ".")
	return top
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func joined(names []string) string { return strings.Join(sortedSet(names), " and ") }

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
