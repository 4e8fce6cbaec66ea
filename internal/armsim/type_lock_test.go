package armsim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armlocks"

	"github.com/azdrift/azdrift/internal/armsim"
)

const container = account + "/blobServices/default/containers/blobs"

func lockBody(level, notes string) string {
	return fmt.Sprintf(`{"properties": {"level": %q, "notes": %q}}`, level, notes)
}

func TestLocksThroughTheSDK(t *testing.T) {
	s := start(t, "stone")
	client, err := armlocks.NewManagementLocksClient(armsim.SubscriptionID, s.credential(), s.armOptions())
	must(t, err)
	lock := armlocks.ManagementLockObject{Properties: &armlocks.ManagementLockProperties{Level: to.Ptr(armlocks.LockLevelCanNotDelete), Notes: new("why")}}
	_, err = client.CreateOrUpdateAtResourceLevel(t.Context(), "rg", "Microsoft.Storage", "", "storageAccounts", "stone", "own", lock, nil)
	must(t, err)
	equal(t, "locks", s.Locks(), []armsim.Lock{{Scope: account, Name: "own", Level: armsim.CanNotDelete, Notes: "why"}})
	_, err = client.CreateOrUpdateAtResourceGroupLevel(t.Context(), "rg", "group", lock, nil)
	must(t, err)
	_, err = client.CreateOrUpdateAtSubscriptionLevel(t.Context(), "all", lock, nil)
	must(t, err)
	equal(t, "subscription's list", s.pages(subscription+locks), []string{"all group own"})
	equal(t, "group's list", s.pages(group+locks), []string{"group own"})

	_, err = client.DeleteAtResourceLevel(t.Context(), "rg", "Microsoft.Storage", "", "storageAccounts", "stone", "own", nil)
	must(t, err)
	s.expect("GET", account+locks+"/own", "", 404, "LockNotFound")
}

func TestLocksRefuseDeletes(t *testing.T) {
	for _, scope := range []string{subscription, group, account, container} {
		s := start(t, "stone", "stone2")
		must(t, s.Put(container, "{}"))
		lock := armsim.Lock{Scope: scope, Name: "guard", Level: armsim.CanNotDelete}
		must(t, s.AddLock(lock))
		for _, target := range []string{container, account, group} {
			s.expect("DELETE", target, "", 409, "ScopeLocked")
		}
		status, _ := s.Call("DELETE", account+"2", "")
		equal(t, "a neighbour is protected by a lock on "+scope, status == 409, scope == subscription || scope == group)
		s.expect("PATCH", account, `{"sku": {"name": "Standard_GRS"}}`, 200, "")
		s.expect("DELETE", lock.ID(), "", 200, "")
		s.expect("DELETE", account, "", 200, "")
	}
}

func TestReadOnlyRefusesWrites(t *testing.T) {
	s := start(t, "stone")
	s.expect("PUT", account+locks+"/guard", lockBody(armsim.ReadOnly, ""), 201, "")
	s.expect("PATCH", account, "{}", 409, "ScopeLocked")
	s.expect("POST", account+"/listKeys", "", 409, "ScopeLocked")
	s.expect("PUT", container, "{}", 409, "ScopeLocked")
	s.expect("PATCH", group, "{}", 200, "")
	s.expect("PUT", account+locks+"/guard", lockBody(armsim.CanNotDelete, ""), 200, "")
	s.expect("POST", account+"/listKeys", "", 200, "")
}

func TestLockLimits(t *testing.T) {
	s := start(t, "stone")
	plain := lockBody(armsim.CanNotDelete, "")
	for _, name := range []string{strings.Repeat("n", 91), "ends.", "a:b"} {
		s.expect("PUT", account+locks+"/"+name, plain, 400, "InvalidLockName")
	}
	s.expect("PUT", account+locks+"/a", lockBody("Firm", ""), 400, "InvalidLockLevel")
	s.expect("PUT", account+locks+"/a", lockBody(armsim.CanNotDelete, strings.Repeat("é", 513)), 400, "InvalidLockNotes")
	s.expect("PUT", account+"x"+locks+"/a", plain, 404, "ParentResourceNotFound")
	s.expect("PUT", account+locks+"/"+strings.Repeat("n", 90), lockBody(armsim.CanNotDelete, strings.Repeat("é", 512)), 201, "")
	for i := range 19 {
		s.expect("PUT", fmt.Sprint(account, locks, "/lock", i), plain, 201, "")
	}
	s.expect("PUT", account+locks+"/more", plain, 400, "LockQuotaExceeded")
	s.expect("PUT", account+locks+"/lock0", plain, 200, "")
	s.expect("PUT", group+locks+"/more", plain, 201, "")
}

func TestLockPropagation(t *testing.T) {
	s := start(t, "stone")
	s.SetLockDelay(2)
	s.expect("PUT", account+locks+"/guard", lockBody(armsim.CanNotDelete, ""), 201, "")
	s.expect("DELETE", container, "", 204, "")
	s.expect("GET", account+locks+"/guard", "", 404, "LockNotFound")
	equal(t, "list", s.pages(subscription+locks), []string{""})
	s.expect("GET", account+locks+"/guard", "", 200, "")
	s.expect("DELETE", container, "", 409, "ScopeLocked")
}
