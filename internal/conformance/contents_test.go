//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
)

const (
	contentsAccount = "Microsoft.Storage/storageAccounts/contents"
	contentsCosmos  = "Microsoft.DocumentDB/databaseAccounts/contents"
	contentsBus     = "Microsoft.ServiceBus/namespaces/contents"
)

func TestMachineAndContentsVerdicts(t *testing.T) {
	t.Parallel()
	e := newTestEnv(t)
	must(t, e.azure.Put(groupID(existingGroup), `{"location": "westeurope"}`))
	for parent, body := range map[string]string{
		contentsAccount: `{"location": "westeurope", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}`,
		contentsBus:     `{"location": "westeurope", "sku": {"name": "Standard"}}`,
	} {
		if status, answer := e.azure.Call(http.MethodPut, groupID(existingGroup)+"/providers/"+parent, body); status >= http.StatusBadRequest {
			t.Fatalf("%s: %s", parent, answer)
		}
	}
	testTogether(e, append(machineScenarios(), cassandraTable()), append(contents(), linuxMachines(), windowsMachines(), sqlServers(), keyVaults())...)
}

// drifting is a dimension that starts with its first value, and gets each other one in Azure.
func drifting(attribute string, options ...string) dimension {
	return dimension{attribute: attribute, values: options, onlyInAzure: true}
}

func sqlServers() *resourceType {
	return &resourceType{
		terraformType: "azurerm_mssql_server", armType: "Microsoft.Sql/servers",
		required:   values{"version": "12.0", "administrator_login_password": administratorPassword, "administrator_login": "owner"},
		dimensions: []dimension{drifting("administrator_login", "owner", "keeper")},
		portal:     byPath(values{"administrator_login": "properties.administratorLogin"}),
	}
}

func keyVaults() *resourceType {
	return &resourceType{
		terraformType: "azurerm_key_vault", armType: "Microsoft.KeyVault/vaults",
		// With public access the provider waits two minutes for the data plane.
		required:   values{"sku_name": "standard", "tenant_id": armsim.TenantID, "public_network_access_enabled": "false"},
		dimensions: []dimension{drifting("sku_name", "standard", "premium", "Standard")},
		portal:     byPath(values{"sku_name": "properties.sku.name"}),
	}
}

func contents() []*resourceType {
	const ttl, resource = "analytical_storage_ttl", "properties.resource."
	paths := byPath(values{
		"default_encryption_scope": "properties.defaultEncryptionScope", "enabled_protocol": "properties.enabledProtocols",
		ttl: resource + "analyticalStorageTtl", "partition_key_version": resource + "partitionKey.version",
		"charset": "properties.charset", "collation": "properties.collation", "partitioning_enabled": "properties.enablePartitioning",
		"requires_session": "properties.requiresSession", "requires_duplicate_detection": "properties.requiresDuplicateDetection",
	})
	portal := func(attribute string, live values) string {
		switch attribute {
		case "encryption_scope_override_enabled":
			return at("properties.denyEncryptionScopeOverride", "true")
		case "partition_key_paths", "partition_key_path":
			return at(resource+"partitionKey.paths", textArray(live[attribute]))
		}
		return paths(attribute, live)
	}
	const postgres, mysql = "Microsoft.DBforPostgreSQL/flexibleServers/contents", "Microsoft.DBforMySQL/flexibleServers/contents"
	inAccount, inBus := namingParent("storage_account_id", contentsAccount), namingParent("namespace_id", contentsBus)
	types := []*resourceType{
		{
			terraformType: "azurerm_storage_container", armType: "containers", parent: contentsAccount + "/blobServices/default", respell: inAccount,
			dimensions: []dimension{
				drifting("default_encryption_scope", "finance", "legal"), drifting("default_encryption_scope", "", "legal"),
				drifting("encryption_scope_override_enabled", "", "false"),
			},
		},
		{
			terraformType: "azurerm_storage_share", armType: "shares", parent: contentsAccount + "/fileServices/default", respell: inAccount,
			required: values{"quota": "100"}, dimensions: []dimension{drifting("enabled_protocol", "", "NFS", "SMB")},
		},
		{terraformType: "azurerm_storage_queue", armType: "queues", parent: contentsAccount + "/queueServices/default", respell: inAccount},
		{
			terraformType: "azurerm_cosmosdb_sql_container", armType: "containers", parent: contentsCosmos + "/sqlDatabases/data",
			required: values{"account_name": "contents", "database_name": "data", "partition_key_paths": "/id"}, lists: []string{"partition_key_paths"},
			dimensions: []dimension{
				drifting(ttl, "", "-1", "0"), drifting("partition_key_paths", "/id", "/tenant"),
				drifting("partition_key_version", "", "2"), drifting("partition_key_version", "2", "1"),
			},
		},
		{
			terraformType: "azurerm_cosmosdb_gremlin_graph", armType: "graphs", parent: contentsCosmos + "/gremlinDatabases/data",
			required:   values{"account_name": "contents", "database_name": "data", "partition_key_path": "/key"},
			dimensions: []dimension{drifting(ttl, "", "-1"), drifting("partition_key_path", "/key", "/tenant")},
		},
		{
			terraformType: "azurerm_postgresql_flexible_server_database", armType: "databases", parent: postgres, respell: namingParent("server_id", postgres),
			dimensions: []dimension{drifting("charset", "", "LATIN1", "utf8"), drifting("collation", "", "C")},
		},
		{
			terraformType: "azurerm_mysql_flexible_database", armType: "databases", parent: mysql,
			required:   values{"server_name": "contents", "charset": "utf8", "collation": "utf8_bin"},
			dimensions: []dimension{drifting("charset", "utf8", "utf8mb3"), drifting("collation", "utf8_bin", "utf8mb3_bin")},
		},
		{
			terraformType: "azurerm_servicebus_queue", armType: "queues", parent: contentsBus, respell: inBus,
			dimensions: []dimension{drifting("requires_session", "", "true"), drifting("partitioning_enabled", "", "true")},
		},
		{
			terraformType: "azurerm_servicebus_topic", armType: "topics", parent: contentsBus, respell: inBus,
			dimensions: []dimension{drifting("requires_duplicate_detection", "true", "false")},
		},
		{
			terraformType: "azurerm_servicebus_subscription", armType: "subscriptions", parent: contentsBus + "/topics/news",
			respell: namingParent("topic_id", contentsBus+"/topics/news"), required: values{"max_delivery_count": "1"},
			dimensions: []dimension{drifting("requires_session", "", "true")},
		},
	}
	for _, s := range types {
		required := values{"location": ""}
		maps.Copy(required, s.required)
		s.required, s.portal = required, portal
	}
	return types
}

// cassandraTable is written out, since a [resourceType] has no blocks within blocks.
func cassandraTable() *scenario {
	keyspace, c := groupID(existingGroup)+"/providers/"+contentsCosmos+"/cassandraKeyspaces/data", newConfig()
	tables := resourceType{terraformType: "azurerm_cosmosdb_cassandra_table"} // The test of docs/rules.md looks for this field.
	c.add("cassandra.tf", `resource %q "orders" {
  name                  = "orders"
  cassandra_keyspace_id = %q
  schema {
    column {
      name = "key"
      type = "ascii"
    }
    partition_key { name = "key" }
  }
}`, tables.terraformType, keyspace)
	s := &scenario{before: c, after: c, ids: []string{keyspace + "/tables/orders"}}
	s.patch(s.ids[0], at("properties.resource.analyticalStorageTtl", "-1"))
	return s
}

const (
	osDisk     = "properties.storageProfile.osDisk"
	osDiskType = "os_disk.storage_account_type"
)

// machines takes its type as a field, which is how the test of docs/rules.md finds the types that are covered.
func machines(of resourceType, dimensions ...dimension) *resourceType {
	paths := byPath(values{
		osDiskType: osDisk + ".managedDisk.storageAccountType", "os_disk.name": osDisk + ".name", "size": "properties.hardwareProfile.vmSize",
		"secure_boot_enabled": "properties.securityProfile.uefiSettings.secureBootEnabled",
		"vtpm_enabled":        "properties.securityProfile.uefiSettings.vTpmEnabled",
		"availability_set_id": "properties.availabilitySet.id", "priority": "properties.priority",
		"timezone":                  "properties.osProfile.windowsConfiguration.timeZone",
		"automatic_updates_enabled": "properties.osProfile.windowsConfiguration.enableAutomaticUpdates",
	})
	return &resourceType{
		terraformType: of.terraformType, armType: "Microsoft.Compute/virtualMachines", dimensions: dimensions,
		required: values{
			"size": "Standard_D2s_v5", "admin_username": "operator", "admin_password": administratorPassword,
			"network_interface_ids": elsewhere("Microsoft.Network/networkInterfaces/nic"), osDiskType: "Standard_LRS",
			"source_image_reference.version": "latest",
		},
		blocks: map[string]values{"os_disk": {"caching": "None"}, "source_image_reference": {"publisher": "maker", "offer": "server", "sku": "lts"}},
		lists:  []string{"network_interface_ids"},
		portal: func(attribute string, live values) string {
			if attribute == "zone" {
				return at("zones", textArray(live[attribute]))
			}
			return paths(attribute, live)
		},
	}
}

func linuxMachines() *resourceType {
	s := machines(resourceType{terraformType: "azurerm_linux_virtual_machine"},
		drifting(osDiskType, "Standard_LRS", "Premium_LRS"), drifting("size", "Standard_D2s_v5", "Standard_D4s_v5"),
		drifting("os_disk.name", "", "restored"), drifting("os_disk.name", "system", "restored"),
		drifting("secure_boot_enabled", "", "true", "false"), drifting("zone", "", "1"), drifting("priority", "", "Spot"),
		drifting("availability_set_id", elsewhere("Microsoft.Compute/availabilitySets/web"), "", elsewhere("Microsoft.Compute/availabilitySets/WEB")),
	)
	s.required["disable_password_authentication"] = "false"
	return s
}

func windowsMachines() *resourceType {
	return machines(resourceType{terraformType: "azurerm_windows_virtual_machine"},
		drifting(osDiskType, "Standard_LRS", "StandardSSD_ZRS"), drifting("vtpm_enabled", "true", "false"), drifting("timezone", "", "UTC"),
		drifting("automatic_updates_enabled", "", "false"), drifting("automatic_updates_enabled", "true", "false"),
	)
}

// machineScenarios are those that no change of one attribute in Azure gives.
func machineScenarios() []*scenario {
	g := newGenerator(linuxMachines(), 0)
	g.serial = 9000
	machine := func(before, after values, ignore ...string) (s *scenario, id, disk string) {
		s, label := g.newScenario()
		for c, edits := range map[*config]values{s.before: before, s.after: after} {
			arguments := g.plainValues(label)
			maps.Copy(arguments, edits)
			b := g.nest(literals(arguments), false)
			b.lifecycle.ignore = ignore
			c.add(label+".tf", "%s", g.resource(label, b).hcl())
		}
		s.ids = []string{g.id(existingGroup, label)}
		return s, s.ids[0], fmt.Sprintf("%s/providers/Microsoft.Compute/disks/%s_OsDisk_1", groupID(existingGroup), label)
	}
	var all []*scenario
	for _, sku := range []string{"Standard_LRS", "Premium_LRS"} {
		deallocated, id, disk := machine(nil, nil)
		deallocated.patch(id, at(osDisk+".managedDisk.storageAccountType", "null"))
		deallocated.patch(disk, at("sku.name", text(sku)))
		all = append(all, deallocated)
	}
	for _, ignore := range [][]string{nil, {"source_image_reference"}} {
		restored, id, _ := machine(nil, nil, ignore...)
		restored.patch(id, `{"properties": {"osProfile": null, "storageProfile": {"imageReference": null, "osDisk": {"createOption": "Attach"}}}}`)
		all = append(all, restored)
	}
	for _, edit := range []values{{"custom_data": "b25l"}, {"admin_password": "CANARY-another-Passw0rd"}} {
		edited, _, _ := machine(nil, edit)
		all = append(all, edited)
	}
	return all
}

func TestFixSparesMachinesServersAndContainers(t *testing.T) {
	t.Parallel()
	e, c := newTestEnv(t), newConfig()
	must(t, e.azure.Put(groupID(existingGroup)+"/providers/"+contentsAccount, `{"location": "westeurope"}`))
	drifts := map[string]string{}
	declare := func(s *resourceType, label string, arguments values, patch string) {
		g := newGenerator(s, 0)
		plain := g.plainValues(label)
		maps.Copy(plain, arguments)
		c.add(label+".tf", "%s", g.resource(label, g.nest(literals(plain), false)).hcl())
		drifts[s.id(existingGroup, label)] = patch
	}
	declare(linuxMachines(), "upgraded", nil, at(osDisk+".managedDisk.storageAccountType", `"Premium_LRS"`))
	declare(linuxMachines(), "swapped", values{"os_disk.name": "system"}, at(osDisk+".name", `"restored"`))
	declare(windowsMachines(), "trusted", nil, at("properties.securityProfile.uefiSettings", `{"secureBootEnabled": true, "vTpmEnabled": true}`))
	declare(sqlServers(), "server", nil, at("properties.administratorLogin", `"keeper"`))
	declare(contents()[0], "container", values{"default_encryption_scope": "finance"}, at("properties.defaultEncryptionScope", `"legal"`))
	e.configure(c)
	e.apply().succeeded(t)
	for id, patch := range drifts {
		must(t, e.azure.Patch(id, patch))
	}
	fixed := e.azdrift("fix", "--write").succeeded(t)
	if planned := e.terraform("plan", "-detailed-exitcode", parallelism); planned.exit != 0 {
		t.Errorf("terraform plan: exit %d\n%s%s\nafter\n%s", planned.exit, planned.stdout, planned.stderr, fixed.stdout)
	}
}

// An import stores no password and no custom data, and only the password is overlooked.
func TestImportedMachines(t *testing.T) {
	t.Parallel()
	e, made, adopted := newTestEnv(t), newConfig(), newConfig()
	must(t, e.azure.Put(groupID(existingGroup), `{"location": "westeurope"}`))
	g := newGenerator(windowsMachines(), 0)
	var scenarios []*scenario
	for label, data := range (values{"plain": "", "scripted": "b25l"}) {
		resource := g.resource(label, g.nest(literals(g.plainValues(label).with("custom_data", data)), false)).hcl()
		made.add("main.tf", "%s", resource)
		adopted.add("main.tf", "%s\nimport {\n  to = %s.%s\n  id = %q\n}", resource, g.terraformType, label, g.id(existingGroup, label))
		scenarios = append(scenarios, &scenario{after: adopted, ids: []string{g.id(existingGroup, label)}})
	}
	e.configure(made)
	e.apply().succeeded(t)
	e.terraform("state", "rm", g.terraformType+".plain", g.terraformType+".scripted").succeeded(t)
	e.configure(adopted)
	judge(t, scenarios, e.plan(nil), e.scan(), &tally{byOutcome: map[outcome]score{}})
}
