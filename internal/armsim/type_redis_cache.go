package armsim

import (
	"net/http"
	"strings"
)

// redisType has the capital that Azure answers with, however it was asked.
const redisType = "Microsoft.Cache/Redis"

func init() {
	cache := provisioned(http.StatusCreated, "", func(r *ref, body object) {
		body["location"] = displayName(stringAt(body, "location"))
		properties := objectAt(body, "properties")
		if version := stringAt(properties, "redisVersion"); !strings.Contains(version, ".") {
			properties["redisVersion"] = version + ".0"
		}
		fillIn(properties, object{"hostName": r.name + ".redis.invalid", "port": 6379, "sslPort": 6380, "redisConfiguration": object{}})
	})
	register(redisType, cache.answering(object{"primaryKey": accountKey, "secondaryKey": accountKey}, "listKeys"))
}
