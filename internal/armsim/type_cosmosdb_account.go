package armsim

import (
	"net/http"
	"strings"
)

func init() {
	keys := object{
		"primaryMasterKey": accountKey, "secondaryMasterKey": accountKey,
		"primaryReadonlyMasterKey": accountKey, "secondaryReadonlyMasterKey": accountKey, "connectionStrings": []object{},
	}
	register("Microsoft.DocumentDB/databaseAccounts",
		provisioned(http.StatusOK, "", completeCosmosAccount).withSystemData().answering(keys, "listKeys", "readonlykeys", "listConnectionStrings"))
	for _, child := range []string{"sqlDatabases", "sqlDatabases/containers", "gremlinDatabases/graphs", "cassandraKeyspaces/tables"} {
		register("Microsoft.DocumentDB/databaseAccounts/"+child, provisionedChild(http.StatusOK))
	}
}

// CosmosNamesFree answers the check of a Cosmos DB account's name, whose path
// lies outside every subscription, with "not taken".
func CosmosNamesFree() Fault {
	return Fault{Method: http.MethodHead, Path: "/providers/Microsoft.DocumentDB/databaseAccountNames/", Status: http.StatusNotFound}
}

func completeCosmosAccount(r *ref, body object) {
	properties := objectAt(body, "properties")
	requested, _ := properties["locations"].([]any)
	var regions, writable []object
	for _, item := range requested {
		region, _ := item.(object)
		name := strings.ToLower(strings.ReplaceAll(stringAt(region, "locationName"), " ", ""))
		region = merge(region, object{
			"id": r.name + "-" + name, "locationName": displayName(name), "provisioningState": "Succeeded",
			"documentEndpoint": "https://" + r.name + "-" + name + ".documents.invalid:443/",
		})
		if regions = append(regions, region); integer(region, "failoverPriority") == 0 {
			writable = append(writable, region)
		}
	}
	merge(properties, object{"locations": regions, "failoverPolicies": regions, "readLocations": regions, "writeLocations": writable})
	body["location"] = displayName(stringAt(body, "location"))

	backup := object{"type": "Periodic", "periodicModeProperties": object{
		"backupIntervalInMinutes": 240, "backupRetentionIntervalInHours": 8, "backupStorageRedundancy": "Geo",
	}}
	if stringAt(properties, "backupPolicy.type") == "Continuous" {
		backup = object{"continuousModeProperties": object{"tier": "Continuous30Days"}}
	}
	fillIn(properties, object{
		"documentEndpoint": "https://" + r.name + ".documents.invalid:443/", "backupPolicy": backup,
		"consistencyPolicy": object{"maxIntervalInSeconds": 5, "maxStalenessPrefix": 100},
	})
	if stringAt(body, "kind") == "MongoDB" {
		fillIn(properties, object{"apiProperties": object{"serverVersion": "4.2"}})
	}
}
