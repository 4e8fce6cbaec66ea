package armsim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"

	"github.com/azdrift/azdrift/internal/armsim"
)

const migration = account + "/accountMigrations/default"

func accountBody(sku string) string {
	return fmt.Sprintf(`{"location": "westeurope", "kind": "StorageV2", "sku": {"name": %q}}`, sku)
}

func TestAccountWrites(t *testing.T) {
	s := start(t, "stone")
	created := s.get(account, "properties.creationTime")
	s.expect("PUT", account, accountBody("Standard_ZRS"), 409, "StorageAccountTypeConversionNotAllowed")
	s.expect("PATCH", account, `{"sku": {"name": "Standard_GZRS"}}`, 409, "StorageAccountTypeConversionNotAllowed")
	s.expect("PUT", account, accountBody("Standard_XRS"), 400, "InvalidAccountType")
	s.expect("PUT", account+"_", accountBody("Standard_LRS"), 400, "AccountNameInvalid")
	s.expect("PUT", group+"2", `{"location": "westeurope"}`, 201, "")
	s.expect("PUT", group+"2"+accounts+"/stone", accountBody("Standard_LRS"), 409, "StorageAccountAlreadyTaken")

	s.expect("PUT", account, accountBody("Standard_GRS"), 200, "")
	equal(t, "creation time after an update", s.get(account, "properties.creationTime"), created)
	equal(t, "what the update left out", s.get(account, "properties.minimumTlsVersion"), "TLS1_2")

	s.expect("DELETE", account, "", 200, "")
	s.expect("PUT", account, accountBody("Premium_ZRS"), 200, "")
	equal(t, "tier", s.get(account, "sku.tier"), "Premium")
	if again := s.get(account, "properties.creationTime"); again <= created {
		t.Errorf("made again at %s, first at %s", again, created)
	}
}

func TestOnlyThreePairsConvert(t *testing.T) {
	s := start(t)
	replications := []string{"LRS", "GRS", "RAGRS", "ZRS", "GZRS", "RAGZRS"}
	var accepted []string
	for _, from := range replications {
		for _, target := range replications {
			id := s.AddStorageAccount(armsim.SubscriptionID, "rg", from+"to"+target, "Standard_"+from)
			if s.StartConversion(id, "Standard_"+target) == nil {
				accepted = append(accepted, from+">"+target)
			}
		}
	}
	slices.Sort(accepted)
	equal(t, "accepted", accepted, []string{"GRS>GZRS", "GZRS>GRS", "LRS>ZRS", "RAGRS>RAGZRS", "RAGZRS>RAGRS", "ZRS>LRS"})
}

func TestConversionThroughTheSDK(t *testing.T) {
	s := start(t, "stone")
	client, err := armstorage.NewAccountsClient(armsim.SubscriptionID, s.credential(), s.armOptions())
	must(t, err)
	progress := func() string {
		status, err := client.GetCustomerInitiatedMigration(t.Context(), "rg", "stone", armstorage.MigrationNameDefault, nil)
		must(t, err)
		live, err := client.GetProperties(t.Context(), "rg", "stone", nil)
		must(t, err)
		return fmt.Sprintf("%s %s %t", *status.StorageAccountMigrationDetails.MigrationStatus, *live.SKU.Name, live.Properties.AccountMigrationInProgress != nil)
	}
	request := armstorage.AccountMigration{StorageAccountMigrationDetails: &armstorage.AccountMigrationProperties{TargetSKUName: to.Ptr(armstorage.SKUNameStandardZRS)}}
	_, err = client.BeginCustomerInitiatedMigration(t.Context(), "rg", "stone", request, nil)
	must(t, err)
	equal(t, "submitted", progress(), "SubmittedForConversion Standard_LRS true")
	s.expect("POST", account+"/startAccountMigration", `{"properties": {"targetSkuName": "Standard_ZRS"}}`, 409, "StorageAccountOperationInProgress")
	s.expect("PUT", account, accountBody("Standard_GRS"), 409, "StorageAccountOperationInProgress")

	must(t, s.FailConversion(account, "archived blobs"))
	equal(t, "failed", progress(), "Failed Standard_LRS false")
	equal(t, "reason", s.get(migration, "properties.migrationFailedDetailedReason"), "archived blobs")

	must(t, s.StartConversion(account, "Standard_ZRS"))
	must(t, s.AdvanceConversion(account))
	equal(t, "running", progress(), "InProgress Standard_LRS true")
	must(t, s.CompleteConversion(account))
	equal(t, "complete", progress(), "Complete Standard_ZRS false")
	if s.CompleteConversion(account) == nil {
		t.Error("a conversion completed twice")
	}
}

func TestNoMigration(t *testing.T) {
	s := start(t, "stone")
	equal(t, "status", s.get(migration, "properties.migrationStatus"), "")
	s.SetNoMigrationStatus(404)
	s.expect("GET", migration, "", 404, "ResourceNotFound")
}
