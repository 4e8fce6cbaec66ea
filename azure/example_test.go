package azure_test

import (
	"context"
	"fmt"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
)

func ExampleInventory_Read() {
	// A simulator stands in for Azure. For the real one, azure.Options{} is enough.
	sim, err := armsim.Start()
	if err != nil {
		panic(err)
	}
	defer sim.Close()
	id := sim.AddStorageAccount(armsim.SubscriptionID, "rg-data", "stlogs", "Standard_ZRS")
	variables := map[string]string{
		"ARM_TENANT_ID": armsim.TenantID, "ARM_CLIENT_ID": armsim.ClientID, "ARM_CLIENT_SECRET": armsim.ClientSecret,
	}

	client, err := azure.New(azure.Options{
		Credential: "environment", Getenv: func(name string) string { return variables[name] },
		ResourceManager: sim.URL(), Authority: sim.URL(), HTTPClient: sim.Client(),
	})
	if err != nil {
		panic(err)
	}
	lives := client.NewInventory().Read(context.Background(), []compare.Ref{{ID: id, Type: compare.TypeOf(id)}})
	live := lives[compare.Key(id)]
	fmt.Println(live.Status == compare.Found, live.Properties["sku.name"])
	// Output: true Standard_ZRS
}
