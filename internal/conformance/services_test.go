//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
)

func TestServiceVerdicts(t *testing.T) {
	t.Parallel()
	testTogether(newTestEnv(t), nil,
		workspaces(), hubNamespaces(), hubs(), searchServices(), kustoClusters(), kustoDatabases(), aksClusters(),
		volumes(), managedRedis(), mongoClusters(), protectedMachines(), blobBackups(),
	)
}

// testTogether has types share one apply and one plan, as starting the provider costs more than their cases do.
func testTogether(e *testEnv, scenarios []*scenario, types ...*resourceType) {
	t := e.t
	var watched []string
	for i, s := range types {
		g := newGenerator(s, seedOf(t))
		g.serial, s.brief = 100*i, true
		scenarios = slices.Concat(scenarios, g.scenarios(batches[0], s.minimumCases), g.everyDrift(), []*scenario{g.deletion()})
		watched = append(watched, s.watched()...)
	}
	for _, s := range scenarios {
		for _, id := range s.ids {
			top := strings.Index(id, "/providers/")
			for parent := path.Dir(path.Dir(id)); strings.Count(parent[top:], "/") > 2; parent = path.Dir(path.Dir(parent)) {
				if _, exists := e.azure.Get(parent); !exists {
					must(t, e.azure.Put(parent, `{"location": "westeurope", "properties": {}}`))
				}
			}
		}
	}
	batches[0].stage(e, scenarios)
	scores := &tally{byOutcome: map[outcome]score{}}
	judge(t, scenarios, e.plan(watched), e.scan(), scores)
	fmt.Printf("\n%s, %d types\n%s\n", t.Name(), len(types), scores)
}

// deletion is a plain resource that is deleted in Azure.
func (g *generator) deletion() *scenario {
	s, label := g.newScenario()
	id := g.id(existingGroup, label)
	s.before.add(label+".tf", "%s", g.resource(label, g.nest(literals(g.plainValues(label)), false)).hcl())
	s.after, s.ids = s.before, []string{id}
	s.portal = append(s.portal, func(azure *armsim.Server) error { return azure.Delete(id) })
	return s
}

// byPath is a portal that puts each value at its ARM path.
func byPath(paths values) func(string, values) string {
	return func(attribute string, live values) string { return at(paths[attribute], literal(live[attribute])) }
}

// namingParent replaces the group and the location with an argument that has the parent's id.
func namingParent(argument, parent string) func(values) {
	return func(arguments values) {
		if group := arguments["resource_group_name"]; group != "" {
			arguments[argument] = fmt.Sprintf(`format(%q, %s)`, groupID("%s")+"/providers/"+parent, group)
		}
		delete(arguments, "resource_group_name")
	}
}

func workspaces() *resourceType {
	return &resourceType{
		terraformType: "azurerm_log_analytics_workspace", armType: "Microsoft.OperationalInsights/workspaces", minimumCases: 2,
		dimensions: []dimension{
			{attribute: "sku", values: []string{"PerGB2018", "PerNode"}},
			{attribute: "sku", values: []string{"PerGB2018", "CapacityReservation", "LACluster"}, onlyInAzure: true},
			{attribute: "sku", values: []string{"", "PerNode"}, onlyInAzure: true},
		},
		portal: byPath(values{"sku": "properties.sku.name"}),
	}
}

func hubNamespaces() *resourceType {
	return &resourceType{
		terraformType: "azurerm_eventhub_namespace", armType: "Microsoft.EventHub/namespaces", minimumCases: 2,
		required: values{"sku": "Standard"},
		dimensions: []dimension{
			{attribute: "sku", values: []string{"Standard", "Premium"}},
			{attribute: "sku", values: []string{"Basic", "Standard"}, onlyInAzure: true},
			{attribute: "dedicated_cluster_id", values: []string{"", elsewhere("Microsoft.EventHub/clusters/own")}, onlyInAzure: true},
		},
		portal: byPath(values{"sku": "sku.name", "dedicated_cluster_id": "properties.clusterArmId"}),
	}
}

func hubs() *resourceType {
	const namespace, policy = "Microsoft.EventHub/namespaces/events", "retention_description.cleanup_policy"
	return &resourceType{
		terraformType: "azurerm_eventhub", armType: "Microsoft.EventHub/namespaces/eventhubs", parent: namespace,
		required: values{"partition_count": "2", "message_retention": "1", "location": ""},
		blocks:   map[string]values{"retention_description": {"retention_time_in_hours": "24"}},
		respell:  namingParent("namespace_id", namespace),
		dimensions: []dimension{
			{attribute: "partition_count", values: []string{"2", "4"}, onlyInAzure: true},
			{attribute: policy, values: []string{"Delete", "Compact"}, base: values{"message_retention": ""}, onlyInAzure: true},
			{attribute: policy, values: []string{"", "Compact"}, onlyInAzure: true},
		},
		portal: byPath(values{"partition_count": "properties.partitionCount", policy: "properties.retentionDescription.cleanupPolicy"}),
	}
}

func searchServices() *resourceType {
	return &resourceType{
		terraformType: "azurerm_search_service", armType: "Microsoft.Search/searchServices", minimumCases: 2,
		required: values{"sku": "standard"},
		dimensions: []dimension{
			{attribute: "sku", values: []string{"basic", "standard"}},
			{attribute: "sku", values: []string{"standard", "storage_optimized_l1"}, onlyInAzure: true},
			{attribute: "replica_count", values: []string{"", "2"}, onlyInAzure: true},
			{attribute: "hosting_mode", values: []string{"", "default", "HighDensity"}, onlyInAzure: true},
		},
		portal: byPath(values{"sku": "sku.name", "replica_count": "properties.replicaCount", "hosting_mode": "properties.hostingMode"}),
	}
}

func kustoClusters() *resourceType {
	const subnet = "virtual_network_configuration.subnet_id"
	address := elsewhere("Microsoft.Network/publicIPAddresses/kusto")
	return &resourceType{
		terraformType: "azurerm_kusto_cluster", armType: "Microsoft.Kusto/clusters", minimumCases: 2,
		required: values{"sku.name": "Standard_E2ads_v5", "sku.capacity": "2"}, lists: []string{"zones"},
		blocks: map[string]values{"virtual_network_configuration": {"engine_public_ip_id": address, "data_management_public_ip_id": address}},
		dimensions: []dimension{
			{attribute: "zones", values: []string{"", "1+2"}},
			{attribute: "sku.name", values: []string{"Standard_E2ads_v5", "Standard_E4ads_v5"}, onlyInAzure: true},
			{attribute: "double_encryption_enabled", values: []string{"", "true"}, onlyInAzure: true},
			{attribute: subnet, values: []string{"", subnets[0]}, onlyInAzure: true},
		},
		portal: func(attribute string, live values) string {
			switch attribute {
			case "zones":
				return at("zones", textArray(live[attribute]))
			case subnet:
				return at("properties.virtualNetworkConfiguration", fmt.Sprintf(
					`{"state": "Enabled", "subnetId": %q, "enginePublicIpId": %[2]q, "dataManagementPublicIpId": %[2]q}`, live[attribute], address))
			}
			return byPath(values{"sku.name": "sku.name", "double_encryption_enabled": "properties.enableDoubleEncryption"})(attribute, live)
		},
	}
}

func kustoDatabases() *resourceType {
	return &resourceType{
		terraformType: "azurerm_kusto_database", armType: "Microsoft.Kusto/clusters/databases", parent: "Microsoft.Kusto/clusters/explorer",
		required:   values{"cluster_name": "explorer"},
		dimensions: []dimension{{attribute: "location", values: []string{"westeurope", "West Europe", "northeurope"}, onlyInAzure: true}},
		portal:     byPath(values{"location": "location"}),
	}
}

func aksClusters() *resourceType {
	const (
		plugin, mode = "network_profile.network_plugin", "network_profile.network_plugin_mode"
		dataPlane    = "network_profile.network_data_plane"
		policy       = "network_profile.network_policy"
		pools        = "default_node_pool"
		system       = `"mode": "System", "count": 1, "vmSize": "Standard_D2s_v5", "type": "VirtualMachineScaleSets"`
	)
	// Only a replace is reported for these.
	inAzure := func(attribute string, base values, options ...string) dimension {
		return dimension{attribute: attribute, values: options, base: base, onlyInAzure: true, unwatched: true}
	}
	azureCNI := values{plugin: "azure"}
	return &resourceType{
		terraformType: "azurerm_kubernetes_cluster", armType: "Microsoft.ContainerService/managedClusters", minimumCases: 2,
		required: values{
			"dns_prefix": "aks", "identity.type": "SystemAssigned",
			"default_node_pool.name": "system", "default_node_pool.vm_size": "Standard_D2s_v5", "default_node_pool.node_count": "1",
		},
		dimensions: []dimension{
			{attribute: "oidc_issuer_enabled", values: switchValues, unwatched: true},
			{attribute: "sku_tier", values: []string{"", "Standard"}, onlyInAzure: true},
			inAzure("private_cluster_enabled", nil, "", "true"),
			inAzure("api_server_access_profile.subnet_id", nil, "", subnets[0]),
			inAzure(plugin, nil, "kubenet", "azure"),
			inAzure(plugin, nil, "", "azure"),
			inAzure(mode, azureCNI, "", "overlay"),
			inAzure(mode, nil, "", "overlay"),
			inAzure(dataPlane, azureCNI, "", "cilium"),
			inAzure(dataPlane, nil, "", "cilium"),
			inAzure(policy, azureCNI, "azure", "cilium", "none"),
			inAzure("network_profile.load_balancer_sku", azureCNI, "basic", "Standard"),
			inAzure("network_profile.load_balancer_sku", nil, "", "Basic"),
			inAzure(pools, nil, "",
				`{"name": "other", `+system+`}`,
				`{"name": "other", `+system+`, "upgradeSettings": {"drainTimeoutInMinutes": 30}}, {"name": "system", `+system+`}`,
				`{"name": "system", `+system+`, "upgradeSettings": {"maxSurge": "10%", "drainTimeoutInMinutes": 30}}`,
				`{"name": "system", `+system+`, "upgradeSettings": {"maxSurge": "10%", "undrainableNodeBehavior": "Cordon"}}`),
		},
		portal: func(attribute string, live values) string {
			if attribute == pools {
				return at("properties.agentPoolProfiles", "["+live[pools]+"]")
			}
			return byPath(values{
				"oidc_issuer_enabled": "properties.oidcIssuerProfile.enabled", "sku_tier": "sku.tier",
				"private_cluster_enabled":             "properties.apiServerAccessProfile.enablePrivateCluster",
				"api_server_access_profile.subnet_id": "properties.apiServerAccessProfile.subnetId",
				"network_profile.load_balancer_sku":   "properties.networkProfile.loadBalancerSku",

				plugin: "properties.networkProfile.networkPlugin", mode: "properties.networkProfile.networkPluginMode",
				dataPlane: "properties.networkProfile.networkDataplane", policy: "properties.networkProfile.networkPolicy",
			})(attribute, live)
		},
	}
}

func volumes() *resourceType {
	const replication = "data_protection_replication.endpoint_type"
	return &resourceType{
		terraformType: "azurerm_netapp_volume", armType: "Microsoft.NetApp/netAppAccounts/capacityPools/volumes",
		parent: "Microsoft.NetApp/netAppAccounts/files/capacityPools/pool", lists: []string{"protocols"},
		required: values{
			"account_name": "files", "pool_name": "pool", "service_level": "Standard", "volume_path": "home",
			"subnet_id": subnets[0], "storage_quota_in_gb": "100",
		},
		dimensions: []dimension{
			{attribute: "zone", values: []string{"", "1"}, onlyInAzure: true},
			{attribute: "service_level", values: []string{"Standard", "Premium"}, onlyInAzure: true},
			{attribute: "volume_path", values: []string{"home", "homes"}, onlyInAzure: true},
			{attribute: "smb3_protocol_encryption_enabled", values: []string{"", "true"}, onlyInAzure: true},
			{attribute: "azure_vmware_data_store_enabled", values: []string{"", "Enabled"}, onlyInAzure: true},
			{attribute: "protocols", values: []string{"NFSv3", "NFSv4.1"}, onlyInAzure: true, unwatched: true},
			{attribute: replication, values: []string{"", "dst", "src"}, onlyInAzure: true},
		},
		portal: func(attribute string, live values) string {
			if list, isList := (values{"zone": "zones", "protocols": "properties.protocolTypes"})[attribute]; isList {
				return at(list, textArray(live[attribute]))
			}
			return byPath(values{
				"service_level": "properties.serviceLevel", "volume_path": "properties.creationToken",
				"smb3_protocol_encryption_enabled": "properties.smbEncryption", "azure_vmware_data_store_enabled": "properties.avsDataStore",
				replication: "properties.dataProtection.replication.endpointType",
			})(attribute, live)
		},
	}
}

func managedRedis() *resourceType {
	return &resourceType{
		terraformType: "azurerm_managed_redis", armType: "Microsoft.Cache/redisEnterprise", minimumCases: 2,
		required:   values{"sku_name": "Balanced_B3", "default_database.client_protocol": "Encrypted"},
		dimensions: []dimension{{attribute: "high_availability_enabled", values: []string{"true", "false"}}},
		portal: func(attribute string, live values) string {
			return at("properties.highAvailability", enabled(cmp.Or(live[attribute], "true")))
		},
	}
}

func mongoClusters() *resourceType {
	return &resourceType{
		terraformType: "azurerm_mongo_cluster", armType: "Microsoft.DocumentDB/mongoClusters", minimumCases: 2,
		required: values{
			"administrator_username": "owner", "administrator_password": administratorPassword, "shard_count": "1",
			"compute_tier": "M30", "high_availability_mode": "Disabled", "storage_size_in_gb": "64", "version": "7.0",
		},
		dimensions: []dimension{
			{attribute: "shard_count", values: []string{"1", "2"}},
			{attribute: "compute_tier", values: []string{"M30", "M40"}, onlyInAzure: true},
			{attribute: "high_availability_mode", values: []string{"Disabled", "ZoneRedundantPreferred"}, onlyInAzure: true},
			{attribute: "data_api_mode_enabled", values: []string{"", "Enabled"}, onlyInAzure: true},
			{attribute: "storage_type", values: []string{"", "PremiumSSDv2"}, onlyInAzure: true},
			{attribute: "source_server_id", values: []string{"", elsewhere("Microsoft.DocumentDB/mongoClusters/promoted")}, onlyInAzure: true},
			{attribute: "identity.type", values: []string{"", "UserAssigned"}, onlyInAzure: true},
		},
		portal: func(attribute string, live values) string {
			if attribute == "identity.type" {
				return identityPatch(live[attribute])
			}
			return byPath(values{
				"shard_count": "properties.sharding.shardCount", "compute_tier": "properties.compute.tier",
				"high_availability_mode": "properties.highAvailability.targetMode", "data_api_mode_enabled": "properties.dataApi.mode",
				"storage_type": "properties.storage.type", "source_server_id": "properties.replica.sourceResourceId",
			})(attribute, live)
		},
	}
}

func protectedMachines() *resourceType {
	const vault = "Microsoft.RecoveryServices/vaults/vault"
	return &resourceType{
		terraformType: "azurerm_backup_protected_vm",
		idOf: func(name string) string {
			return groupID(existingGroup) + "/providers/" + vault + fmt.Sprintf(
				"/backupFabrics/Azure/protectionContainers/iaasvmcontainer;%s/protectedItems/VM;%[1]s", "iaasvmcontainerv2;rg-other;"+name)
		},
		required: values{
			"recovery_vault_name": "vault", "location": "", "backup_policy_id": groupID(existingGroup) + "/providers/" + vault + "/backupPolicies/daily",
		},
		respell: func(arguments values) {
			arguments["source_vm_id"] = fmt.Sprintf("format(%q, %s)", elsewhere("Microsoft.Compute/virtualMachines/%s"), arguments["name"])
			delete(arguments, "name")
		},
		dimensions: []dimension{{attribute: "soft_deleted", values: []string{"", "false", "true"}, onlyInAzure: true}},
		portal:     byPath(values{"soft_deleted": "properties.isScheduledForDeferredDelete"}),
	}
}

func blobBackups() *resourceType {
	const vault, containers = "Microsoft.DataProtection/backupVaults/vault", "storage_account_container_names"
	return &resourceType{
		terraformType: "azurerm_data_protection_backup_instance_blob_storage", armType: "Microsoft.DataProtection/backupVaults/backupInstances",
		parent: vault, lists: []string{containers}, respell: namingParent("vault_id", vault),
		required: values{
			"storage_account_id": elsewhere("Microsoft.Storage/storageAccounts/data"),
			"backup_policy_id":   groupID(existingGroup) + "/providers/" + vault + "/backupPolicies/daily",
		},
		dimensions: []dimension{
			{attribute: containers, values: []string{"", "logs"}, onlyInAzure: true, unwatched: true},
			{attribute: containers, values: []string{"logs", "logs+audit"}, onlyInAzure: true, unwatched: true},
		},
		portal: func(attribute string, live values) string {
			return at("properties.policyInfo.policyParameters.backupDatasourceParametersList",
				`[{"objectType": "BlobBackupDatasourceParameters", "containersList": `+textArray(live[attribute])+`}]`)
		},
	}
}
