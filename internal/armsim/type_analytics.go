package armsim

import "net/http"

// Log Analytics, Event Hubs, AI Search and Kusto.

func init() {
	keys := object{"primaryKey": accountKey, "secondaryKey": accountKey}

	workspace := provisioned(http.StatusCreated, "createdDate", func(_ *ref, body object) {
		fillIn(body, object{"properties": object{"sku": object{"name": "PerGB2018"}}})
	})
	register("Microsoft.OperationalInsights/workspaces", workspace.answering(object{"primarySharedKey": accountKey}, "sharedKeys"))

	const namespaceType = "Microsoft.EventHub/namespaces"
	register(namespaceType, provisioned(http.StatusCreated, "createdAt", func(_ *ref, body object) {
		dropEmptyIdentity(body)
		fillIn(body, object{"properties": object{"status": "Active", "zoneRedundant": true, "maximumThroughputUnits": 0}})
	}))
	registerSetting(namespaceType+"/networkRuleSets", object{"defaultAction": "Allow", "publicNetworkAccess": "Enabled"})
	register(namespaceType+"/authorizationRules", alwaysThere.answering(keys, "listKeys"))
	register(namespaceType+"/eventhubs", resourceType{createdStatus: http.StatusOK})

	search := provisioned(http.StatusCreated, "", func(_ *ref, body object) {
		body["location"] = displayName(stringAt(body, "location"))
	})
	register("Microsoft.Search/searchServices", search.answering(keys, "listAdminKeys", "listQueryKeys"))

	register("Microsoft.Kusto/clusters", provisioned(http.StatusCreated, "", nil))
	register("Microsoft.Kusto/clusters/databases", provisioned(http.StatusCreated, "", nil))
}
