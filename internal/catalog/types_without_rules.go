package catalog

// The types that hold data and have no table. Azure says only whether each exists.
func init() {
	for _, t := range []*Type{
		{
			Terraform: "azurerm_app_configuration", ARM: "Microsoft.AppConfiguration/configurationStores", APIVersion: "2024-05-01", Noun: "App Configuration store",
			Recovery: "Recover it first: a deleted store is kept for up to 7 days, except in the free and developer tiers (az appconfig recover).",
		},
		{Terraform: "azurerm_application_insights", ARM: "Microsoft.Insights/components", APIVersion: "2020-02-02", Noun: "Application Insights resource"},
		{Terraform: "azurerm_cosmosdb_cassandra_cluster", ARM: "Microsoft.DocumentDB/cassandraClusters", APIVersion: "2023-04-15", Noun: "Cassandra cluster"},
		{Terraform: "azurerm_cosmosdb_postgresql_cluster", ARM: "Microsoft.DBforPostgreSQL/serverGroupsv2", APIVersion: "2022-11-08", Noun: "PostgreSQL cluster"},
		{Terraform: "azurerm_data_factory", ARM: "Microsoft.DataFactory/factories", APIVersion: "2018-06-01", Noun: "data factory"},
		{Terraform: "azurerm_databricks_workspace", ARM: "Microsoft.Databricks/workspaces", APIVersion: "2026-01-01", Noun: "Databricks workspace"},
		{Terraform: "azurerm_elastic_san_volume", ARM: "Microsoft.ElasticSan/elasticSans/volumeGroups/volumes", APIVersion: "2023-01-01", Noun: "Elastic SAN volume"},
		{Terraform: "azurerm_healthcare_fhir_service", ARM: "Microsoft.HealthcareApis/workspaces/fhirservices", APIVersion: "2022-12-01", Noun: "FHIR service"},
		{Terraform: "azurerm_iothub", ARM: "Microsoft.Devices/IotHubs", APIVersion: "2022-04-30-preview", Noun: "IoT hub"},
		{
			Terraform: "azurerm_key_vault_managed_hardware_security_module", ARM: "Microsoft.KeyVault/managedHSMs", APIVersion: "2023-07-01", Noun: "managed HSM",
			Recovery: "Recover it first: a deleted HSM is kept for 7 to 90 days (az keyvault recover --hsm-name). Do not purge it.",
			Children: inVault("managed_hsm_id", contents("azurerm_key_vault_managed_hardware_security_module_", "key")),
		},
		{
			Terraform: "azurerm_machine_learning_workspace", ARM: "Microsoft.MachineLearningServices/workspaces", APIVersion: "2025-06-01", Noun: "Machine Learning workspace",
			Recovery: "Recover it first: a deleted workspace is kept for 14 days (Azure Machine Learning, then Recently deleted, in the portal).",
		},
		{Terraform: "azurerm_managed_lustre_file_system", ARM: "Microsoft.StorageCache/amlFilesystems", APIVersion: "2024-07-01", Noun: "Lustre file system"},
		{
			Terraform: "azurerm_mariadb_server", ARM: "Microsoft.DBforMariaDB/servers", APIVersion: "2018-06-01", Noun: "MariaDB server",
			Children: []*Type{inside("azurerm_mariadb_database", "databases", "")},
		},
		{Terraform: "azurerm_monitor_workspace", ARM: "Microsoft.Monitor/accounts", APIVersion: "2023-04-03", Noun: "Monitor workspace"},
		{
			Terraform: "azurerm_mysql_server", ARM: "Microsoft.DBforMySQL/servers", APIVersion: "2017-12-01", Noun: "MySQL server",
			Children: []*Type{inside("azurerm_mysql_database", "databases", "")},
		},
		{
			Terraform: "azurerm_postgresql_server", ARM: "Microsoft.DBforPostgreSQL/servers", APIVersion: "2017-12-01", Noun: "PostgreSQL server",
			Children: []*Type{inside("azurerm_postgresql_database", "databases", "")},
		},
		{
			Terraform: "azurerm_redis_enterprise_cluster", ARM: "Microsoft.Cache/redisEnterprise", APIVersion: "2025-07-01", Noun: "Redis Enterprise cluster",
			Children: []*Type{inside("azurerm_redis_enterprise_database", "databases", "")},
		},
		{Terraform: "azurerm_shared_image_version", ARM: "Microsoft.Compute/galleries/images/versions", APIVersion: "2023-07-03", Noun: "image version"},
		{Terraform: "azurerm_snapshot", ARM: "Microsoft.Compute/snapshots", APIVersion: "2022-03-02", Noun: "snapshot"},
		{Terraform: "azurerm_sql_database", ARM: "Microsoft.Sql/servers/databases", APIVersion: sqlAPIVersion, Noun: "SQL database"},
		{Terraform: "azurerm_sql_managed_instance", ARM: "Microsoft.Sql/managedInstances", APIVersion: sqlAPIVersion, Noun: "SQL managed instance"},
		{Terraform: "azurerm_sql_server", ARM: "Microsoft.Sql/servers", APIVersion: sqlAPIVersion, Noun: "SQL server"},
		{
			Terraform: "azurerm_synapse_sql_pool", ARM: "Microsoft.Synapse/workspaces/sqlPools", APIVersion: "2021-06-01", Noun: "SQL pool",
			Recovery: "While its workspace exists, a deleted pool can be restored from its last snapshot for 7 days.",
		},
		{Terraform: "azurerm_synapse_workspace", ARM: "Microsoft.Synapse/workspaces", APIVersion: "2021-06-01", Noun: "Synapse workspace"},
		{Terraform: "azurerm_virtual_machine", ARM: "Microsoft.Compute/virtualMachines", APIVersion: "2024-03-01", Noun: "virtual machine", Recovery: machineRecovery},
	} {
		watch(t)
	}
}
