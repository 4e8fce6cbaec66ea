//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"testing"
)

func TestRedisVerdicts(t *testing.T) {
	premium := values{"sku_name": "Premium", "family": "P"}
	testVerdicts(t, &resourceType{
		terraformType: "azurerm_redis_cache", armType: "Microsoft.Cache/redis", minimumCases: 30, everyTransition: true, brief: true,
		required: values{"sku_name": "Standard", "family": "C", "capacity": "1"},
		lists:    []string{"zones"},
		dimensions: []dimension{
			{attribute: "sku_name", values: []string{"Basic", "Standard", "Premium"}, notAtCreation: "Premium", weight: 1},
			{attribute: "family", values: []string{"C", "P"}, notAtCreation: "P"},
			{attribute: "capacity", values: []string{"1", "2"}},
			{attribute: "shard_count", values: []string{"", "2", "3"}, base: premium},
			{attribute: "replicas_per_primary", values: []string{"", "1", "2"}, base: premium},
			{attribute: "zones", values: []string{"", "1+2", "2+1", "1+2+3"}, base: premium, weight: 1},
			{attribute: "redis_version", values: []string{"", "4", "6"}},
			{attribute: "subnet_id", values: []string{"", subnets[0]}, base: premium, onlyInAzure: true},
		},
		portal: func(attribute string, live values) string {
			switch attribute {
			case "sku_name":
				return at("properties.sku", fmt.Sprintf(`{"name": %q, "family": %q}`, live[attribute], cmp.Or(values{"Premium": "P"}[live[attribute]], "C")))
			case "zones":
				return at("zones", textArray(live[attribute]))
			case "redis_version":
				return at("properties.redisVersion", text(cmp.Or(live[attribute], "6")+".0.14"))
			}
			return at("properties."+values{
				"family": "sku.family", "capacity": "sku.capacity",
				"shard_count": "shardCount", "replicas_per_primary": "replicasPerPrimary", "subnet_id": "subnetId",
			}[attribute], literal(live[attribute]))
		},
	})
}
