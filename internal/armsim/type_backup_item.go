package armsim

import "net/http"

func init() {
	const containerType = recoveryVaultType + "/backupFabrics/protectionContainers"
	register(recoveryVaultType+"/backupFabrics", alwaysThere)
	register(containerType+"/protectedItems", childWith(http.StatusOK, object{"properties": object{"protectionState": "IRPending"}}))
	register("Microsoft.DataProtection/backupVaults/backupInstances", childWith(http.StatusCreated, object{"properties": object{
		"currentProtectionState": "ProtectionConfigured", "protectionStatus": object{"status": "ProtectionConfigured"},
	}}))
}
