package catalog

import (
	"slices"
	"strings"
)

// redisTiers are in rising order.
var redisTiers = []string{"Basic", "Standard", "Premium"}

func init() {
	watch(&Type{
		Terraform:  "azurerm_redis_cache",
		ARM:        "Microsoft.Cache/redis",
		APIVersion: "2024-11-01",
		Noun:       "Redis cache",
		Paths: map[string]string{
			"minimum_tls_version":           "properties.minimumTlsVersion",
			"non_ssl_port_enabled":          "properties.enableNonSslPort",
			"private_static_ip_address":     "properties.staticIP",
			"public_network_access_enabled": "properties.publicNetworkAccess",
		},
		Attributes: []Attribute{
			{
				Name: skuNameAttribute, ARM: []string{"properties.sku.name"}, Omitted: Required, Known: redisTiers, Class: ClassSKU,
				Rules: []Rule{
					{Versions: since(3, 21), When: lowersRedisTier, Outcome: Replace, Why: "A lower tier replaces the cache."},
					{
						Versions: before(3, 21), When: lowersRedisTier, Outcome: Update, Why: "A lower tier is planned as an update.",
						Effect: "The apply then fails: Azure does not lower a cache's tier.",
					},
					{Outcome: Update, Why: "A higher tier is reached in place."},
				},
			},
			adjustable("family", "properties.sku.family", Required, ClassSKU),
			{
				Name: "capacity", ARM: []string{"properties.sku.capacity"}, Omitted: Required, Class: ClassSKU,
				Rules: slices.Concat([]Rule{{
					When:    func(d difference) bool { return same(d.allLive[skuNameAttribute], "Basic") },
					Outcome: Update, Why: "A Basic cache is resized in place, but has no replica.", Effect: "Resizing a Basic cache empties it.",
				}}, redisScaling),
			},
			{Name: "shard_count", ARM: []string{"properties.shardCount"}, Absent: "0", Default: "0", Class: ClassSKU, Rules: redisScaling},
			{Name: "replicas_per_primary", ARM: []string{"properties.replicasPerPrimary"}, Absent: "0", Omitted: Computed, Class: ClassSKU, Rules: alwaysUpdate},
			zonesAttribute,
			redisVersion(Computed, "").in(before(4, 0)), redisVersion(Defaulted, "6").in(since(4, 0)),
			fixedValue("subnet_id", "properties.subnetId", ""),
			nameAttribute, groupAttribute, locationAttribute,
		},
		Checks: []Check{redisSize},
		Uncreatable: func(configured Values, oldest Release) string {
			if redisSize.Versions.Holds(oldest) && redisSize.When(difference{wanted: configured[redisSize.Attribute], allWanted: configured}) {
				return redisSize.Why
			}
			return ""
		},
		Hints: []versionHint{{schemaVersion: 1, atLeast: v(3, 43)}},
		Children: settings("azurerm_redis_",
			"cache_access_policy", "cache_access_policy_assignment", "firewall_rule", "linked_server"),
	})
}

var redisSize = Check{
	Versions: since(4, 24), Attribute: "family", When: redisSizeMisfits,
	Why: "Premium takes the sizes P1 to P5, and the other tiers C0 to C6.",
}

var redisScaling = []Rule{
	{When: lowered, Outcome: Update, Why: "A cache is scaled down in place.", Effect: "Keys that no longer fit are evicted."},
	{Outcome: Update, Why: "A cache is scaled up in place."},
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
func redisVersion(omitted Omission, fallback string) Attribute {
	a := adjustable("redis_version", "properties.redisVersion", omitted, ClassSetting)
	a.Default, a.Canonical = fallback, func(version string) string {
		major, _, _ := strings.Cut(version, ".")
		return major
	}
	return a
}
