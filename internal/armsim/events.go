package armsim

import (
	"encoding/base64"
	"strings"
	"time"
)

// ConversionOperation is the operation that starts an account's conversion.
const ConversionOperation = "Microsoft.Storage/storageAccounts/startAccountMigration/action"

// ResourceEvent is the message that Event Grid queues once a person's operation, such as
// "Microsoft.Storage/storageAccounts/write", has succeeded on a resource.
func ResourceEvent(id, operation, caller string) string {
	verb := operation[strings.LastIndexByte(operation, '/')+1:]
	return eventMessage("Microsoft.Resources.Resource"+strings.ToUpper(verb[:1])+verb[1:]+"Success", "/subscriptions/"+SubscriptionID, id, object{
		"operationName": operation, "resourceUri": id, "status": "Succeeded",
		"claims": object{"http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn": caller, "appid": ClientID, "ipaddr": "192.0.2.1"},
	})
}

// BlobEvent is the message that Event Grid queues once a blob of a [BlobService] has been written.
func BlobEvent(container, name string) string {
	account := "/subscriptions/" + SubscriptionID + "/resourceGroups/state/providers/" + storageAccountType + "/" + blobAccount
	return eventMessage("Microsoft.Storage.BlobCreated", account, "/blobServices/default/containers/"+container+"/blobs/"+name, object{"api": "PutBlob"})
}

func eventMessage(kind, topic, subject string, data object) string {
	return base64.StdEncoding.EncodeToString(encode(object{
		"id": objectID, "eventType": kind, "eventTime": time.Now().UTC().Format(time.RFC3339Nano), "topic": topic, "subject": subject,
		"data": data, "dataVersion": "2", "metadataVersion": "1",
	}))
}
