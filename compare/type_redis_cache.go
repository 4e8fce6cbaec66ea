package compare

import (
	"slices"
	"strings"
)

// redisTiers are in rising order.
var redisTiers = []string{"Basic", "Standard", "Premium"}

func init() {
	watch(&Type{
		terraform:  "azurerm_redis_cache",
		arm:        "Microsoft.Cache/redis",
		apiVersion: "2024-11-01",
		noun:       "Redis cache",
		attributes: []attribute{
			{
				name: skuNameAttribute, arm: []string{"properties.sku.name"}, omitted: required, known: redisTiers, class: ClassSKU,
				rules: []rule{
					{versions: since(3, 21), when: lowersRedisTier, outcome: Replace, why: "A lower tier replaces the cache."},
					{
						versions: before(3, 21), when: lowersRedisTier, outcome: Update, why: "A lower tier is planned as an update.",
						effect: "The apply then fails: Azure does not lower a cache's tier.",
					},
					{outcome: Update, why: "A higher tier is reached in place."},
				},
			},
			adjustable("family", "properties.sku.family", required, ClassSKU),
			{
				name: "capacity", arm: []string{"properties.sku.capacity"}, omitted: required, class: ClassSKU,
				rules: slices.Concat([]rule{{
					when:    func(d difference) bool { return same(d.allLive[skuNameAttribute], "Basic") },
					outcome: Update, why: "A Basic cache is resized in place, but has no replica.", effect: "Resizing a Basic cache empties it.",
				}}, redisScaling),
			},
			{name: "shard_count", arm: []string{"properties.shardCount"}, absent: "0", fallback: "0", class: ClassSKU, rules: redisScaling},
			{name: "replicas_per_primary", arm: []string{"properties.replicasPerPrimary"}, absent: "0", omitted: computed, class: ClassSKU, rules: alwaysUpdate},
			{name: "zones", arm: []string{"zones"}, canonical: asSet, list: true, class: ClassSetting, rules: alwaysReplace},
			redisVersion(computed, "").in(before(4, 0)), redisVersion(defaulted, "6").in(since(4, 0)),
			fixedValue("subnet_id", "properties.subnetId", ""),
			nameRow, groupRow, locationRow,
		},
		checks: []check{{
			// The oldest release that was seen to make this check.
			versions: since(4, 74), attribute: "family", when: redisSizeMisfits,
			why: "Premium takes the sizes P1 to P5, and the other tiers C0 to C6.",
		}},
		hints:    []hint{{schemaVersion: 1, atLeast: v(3, 43)}},
		children: childrenBelow("azurerm_redis_", "cache_access_policy", "cache_access_policy_assignment", "firewall_rule", "linked_server"),
	})
}

var redisScaling = []rule{
	{when: lowered, outcome: Update, why: "A cache is scaled down in place.", effect: "Keys that no longer fit are evicted."},
	{outcome: Update, why: "A cache is scaled up in place."},
}

func lowersRedisTier(d difference) bool {
	return slices.Index(redisTiers, d.wanted) < slices.Index(redisTiers, d.live)
}

func redisSizeMisfits(d difference) bool {
	tier, capacity := d.allWanted[skuNameAttribute], d.allWanted["capacity"]
	switch size := numberOf(capacity); {
	case d.wanted == "" || capacity == "" || !slices.Contains(redisTiers, tier):
		return false
	case tier == "Premium":
		return !same(d.wanted, "P") || size < 1 || size > 5
	default:
		return !same(d.wanted, "C") || size > 6
	}
}

// redisVersion compares major versions: Azure reports 6.0.14 for 6.
func redisVersion(omitted omission, fallback string) attribute {
	row := adjustable("redis_version", "properties.redisVersion", omitted, ClassSetting)
	row.fallback, row.canonical = fallback, func(version string) string {
		major, _, _ := strings.Cut(version, ".")
		return major
	}
	return row
}
