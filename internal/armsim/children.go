package armsim

import "strings"

// childNotFoundCodes are what a service answers for a missing child, by lower-cased type.
// ARM does not track children, so it cannot answer in the service's place.
var childNotFoundCodes = map[string]string{
	"microsoft.storage/storageaccounts/blobservices/containers": "ContainerNotFound",
	"microsoft.storage/storageaccounts/fileservices/shares":     "ShareNotFound",
	"microsoft.storage/storageaccounts/queueservices/queues":    "QueueNotFound",
	"microsoft.servicebus/namespaces/queues":                    "MessagingEntityNotFound",
	"microsoft.servicebus/namespaces/topics":                    "MessagingEntityNotFound",
	"microsoft.servicebus/namespaces/topics/subscriptions":      "SubscriptionNotFound",
	"microsoft.eventhub/namespaces/eventhubs":                   "EntityNotFound",
}

func childNotFoundCode(r *ref) string {
	armType := strings.ToLower(r.armType)
	if strings.HasPrefix(armType, "microsoft.documentdb/databaseaccounts/") {
		return "NotFound"
	}
	return childNotFoundCodes[armType]
}

// listedType returns the type of a collection's members. A vault lists its backup items in one place.
func listedType(collection *ref) string {
	if collection.is(recoveryVaultType + "/backupProtectedItems") {
		return recoveryVaultType + "/backupFabrics/protectionContainers/protectedItems"
	}
	return collection.armType
}
