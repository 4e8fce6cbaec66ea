package armsim

import "net/http"

// AKS, managed Redis, mongo clusters and NetApp volumes.

func init() {
	aks := provisioned(http.StatusCreated, "", func(r *ref, body object) {
		fillIn(body, object{"properties": object{
			"nodeResourceGroup": "MC_" + r.name, "oidcIssuerProfile": object{"enabled": false},
			"networkProfile": object{
				"networkPlugin": "kubenet", "loadBalancerSku": "Standard", "outboundType": "loadBalancer",
				"podCidr": "10.244.0.0/16", "serviceCidr": "10.0.0.0/16", "dnsServiceIP": "10.0.0.10",
			},
		}})
	})
	register("Microsoft.ContainerService/managedClusters", aks.answering(object{"kubeconfigs": []any{}}, "listClusterUserCredential"))

	const redisEnterpriseType = "Microsoft.Cache/redisEnterprise"
	running := object{"properties": object{"resourceState": "Running"}}
	redis := provisioned(http.StatusCreated, "", func(_ *ref, body object) { merge(body, running) })
	redis.unlisted = []string{"highAvailability"}
	register(redisEnterpriseType, redis)
	register(redisEnterpriseType+"/databases", childWith(http.StatusCreated, running))

	mongo := provisioned(http.StatusCreated, "", func(_ *ref, body object) {
		delete(objectAt(body, "properties.administrator"), "password")
	})
	register("Microsoft.DocumentDB/mongoClusters", mongo.withSystemData().answering(object{}, "listConnectionStrings"))

	register("Microsoft.NetApp/netAppAccounts/capacityPools/volumes", provisioned(http.StatusCreated, "", func(_ *ref, body object) {
		fillIn(body, object{"properties": object{"securityStyle": "Unix", "encryptionKeySource": "Microsoft.NetApp"}})
	}).withSystemData())
}
