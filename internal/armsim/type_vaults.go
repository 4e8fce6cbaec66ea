package armsim

import "net/http"

const recoveryVaultType = "Microsoft.RecoveryServices/vaults"

func init() {
	vault := provisioned(http.StatusCreated, "", nil)
	acceptVault := vault.accept
	vault.accept = func(s *Server, r *ref, old, body object) *reply {
		refusal := acceptVault(s, r, old, body)
		if refusal == nil && old == nil {
			// It is stored, not implied, so that it can be patched.
			s.place(r.child("backupconfig", "vaultconfig"), object{"properties": object{"softDeleteFeatureState": "Enabled"}})
		}
		return refusal
	}
	register(recoveryVaultType, vault)
	registerSetting(recoveryVaultType+"/replicationVaultSettings", object{})

	register("Microsoft.DataProtection/backupVaults", provisioned(http.StatusCreated, "", nil))
}
