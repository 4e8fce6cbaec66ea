package armsim

import "net/http"

const serviceBusType = "Microsoft.ServiceBus/namespaces"

func init() {
	namespace := provisioned(http.StatusCreated, "createdAt", func(r *ref, body object) {
		body["location"] = displayName(stringAt(body, "location"))
		if sku := objectAt(body, "sku"); stringAt(sku, "name") != "Premium" && integer(sku, "capacity") == 0 {
			delete(sku, "capacity")
		}
		fillIn(body, object{"properties": object{
			"status": "Active", "zoneRedundant": true, "premiumMessagingPartitions": 0,
			"serviceBusEndpoint": "https://" + r.name + ".servicebus.invalid:443/",
		}})
	})
	namespace.rawNextLink = true
	register(serviceBusType, namespace.goneAs("NamespaceNotFound"))
	registerSetting(serviceBusType+"/networkRuleSets", object{"defaultAction": "Allow", "publicNetworkAccess": "Enabled"})
	register(serviceBusType+"/queues", resourceType{createdStatus: http.StatusOK})
	register(serviceBusType+"/topics", resourceType{createdStatus: http.StatusOK})
	register(serviceBusType+"/topics/subscriptions", resourceType{createdStatus: http.StatusOK})
	register(serviceBusType+"/authorizationRules", alwaysThere.answering(object{"primaryKey": accountKey, "secondaryKey": accountKey}, "listKeys"))
}
