package pass

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/settings"
)

// withoutExcluded drops the instances in excluded subscriptions, and counts the watched ones.
func withoutExcluded(instances []compare.Instance, excludes []settings.Exclude) (included []compare.Instance, keys, notes []string) {
	for _, exclude := range excludes {
		if exclude.Subscription == "" {
			continue
		}
		earlier, dropped := len(keys), map[string]bool{}
		for _, ref := range compare.Refs(instances) {
			if isExcluded(cmp.Or(ref.ARMID, ref.ID), exclude) {
				keys, dropped[ref.ID] = append(keys, compare.Key(ref.ID)), true
			}
		}
		if count := len(keys) - earlier; count > 0 {
			instances = slices.DeleteFunc(slices.Clone(instances), func(instance compare.Instance) bool {
				return dropped[instance.ID] || isExcluded(instance.ID, exclude)
			})
			notes = append(notes, fmt.Sprintf("%d excluded in subscription %s: %s", count, exclude.Subscription, exclude.Reason))
		}
	}
	return instances, keys, notes
}

func isExcluded(id string, exclude settings.Exclude) bool {
	return exclude.Subscription != "" && armid.ID(id).Within(armid.OfSubscription(exclude.Subscription))
}
