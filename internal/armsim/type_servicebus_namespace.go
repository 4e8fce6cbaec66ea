package armsim

import "net/http"

const serviceBusType = "Microsoft.ServiceBus/namespaces"

func init() {
	register(serviceBusType, provisioned(http.StatusCreated, "createdAt", func(r *ref, body object) {
		fillIn(body, object{"properties": object{
			"status": "Active", "zoneRedundant": true, "serviceBusEndpoint": "https://" + r.name + ".servicebus.invalid:443/",
		}})
	}))
	registerSetting(serviceBusType+"/networkRuleSets", object{"defaultAction": "Allow", "publicNetworkAccess": "Enabled"})
	rootRule := resourceType{implicit: func(_ *Server, r *ref) *reply { return success(identify(r, object{})) }}
	register(serviceBusType+"/authorizationRules", rootRule.answering(object{"primaryKey": AccountKey, "secondaryKey": AccountKey}, "listKeys"))
}
