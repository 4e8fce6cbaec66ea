package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
)

const machineType = "Microsoft.Compute/virtualMachines"

// deallocated manages a machine with a Standard_LRS disk, whose body lacks the disk's type.
func (h *stateWorld) deallocated(name, liveType string) string {
	id, disk := topLevelID(machineType, name), topLevelID("Microsoft.Compute/disks", name)
	h.Must(h.Azure.Put(disk, fmt.Sprintf(`{"sku": {"name": %q}}`, liveType)))
	h.Must(h.Azure.Put(id, fmt.Sprintf(`{"properties": {"storageProfile": {"osDisk": {"managedDisk": {"id": %q}}}}}`, disk)))
	h.manageValues("azurerm_linux_virtual_machine", name, map[string]any{"id": id, "os_disk": []any{map[string]any{"storage_account_type": "Standard_LRS"}}})
	return id
}

func TestADeallocatedMachineIsJudgedByItsDisk(t *testing.T) {
	for _, inventory := range []string{"arm", "graph"} {
		t.Run(inventory, func(t *testing.T) {
			h := newStateWorld(t, "")
			h.Write("azdrift.toml", readText(h.World, h.Path("azdrift.toml"))+fmt.Sprintf("inventory = %q\n", inventory))
			for n := range 20 {
				h.deallocated(fmt.Sprint("vm", n), "Standard_LRS")
			}
			upgraded := h.deallocated("upgraded", "Premium_LRS")
			h.save("all")
			if r := h.report("scan"); len(r.Findings) != 1 || r.About(upgraded).Outcome != compare.Replace || h.requests("/disks") != 1 {
				t.Errorf("%+v %v", r.Findings, h.Azure.ARMRequests())
			}
			h.Azure.Deny("Microsoft.Compute/disks/*", "")
			if r := h.report("scan"); r.Summary.NotConfirmed != 21 {
				t.Errorf("without the disks: %+v", r.Summary)
			}
		})
	}
}

func TestMachinesServersAndContainersAreLockedAndReported(t *testing.T) {
	h := newStateWorld(t, "[locks]\nmode = \"enforce\"\nrelease_after = \"0s\"\n")
	machine, server := h.deallocated("vm", "Premium_LRS"), h.create(topLevelID("Microsoft.Sql/servers", "sql"))
	container := h.create(containerID("stdata", "data"))
	h.account("stdata", 0)
	h.manage("azurerm_mssql_server", "sql", server, "administrator_login", "owner")
	h.manage("azurerm_storage_container", "data", container, "default_encryption_scope", "finance")
	h.save("all")
	h.Must(h.Azure.Patch(server, `{"properties": {"administratorLogin": "keeper"}}`))
	h.Must(h.Azure.Patch(container, `{"properties": {"defaultEncryptionScope": "legal"}}`))
	r := h.report("run", "--once")
	for _, id := range []string{machine, server, container} {
		if f := r.About(id); f.Outcome != compare.Replace || f.Lock != compare.LockOurs {
			t.Errorf("%s: %+v", id, f)
		}
		if status, _ := h.Azure.Call("DELETE", id, ""); status != 409 {
			t.Errorf("deleting %s gives %d", id, status)
		}
	}
	if heard := h.hook.Heard(); len(heard) != 3 {
		t.Errorf("heard %q", heard)
	}
	if out := h.Run("explain", "azurerm_linux_virtual_machine.vm").Stdout; !strings.Contains(out, `os_disk { storage_account_type = "Premium_LRS" }`) {
		t.Error(out)
	}
}

func TestAMachineMadeFromItsDiskMustIgnoreItsImage(t *testing.T) {
	h := newStateWorld(t, "")
	id := topLevelID(machineType, "vm")
	h.Must(h.Azure.Put(id, `{"properties": {"storageProfile": {"osDisk": {"createOption": "Attach"}}}}`))
	h.manage("azurerm_linux_virtual_machine", "vm", id, "source_image_id", "base")
	h.save("app/terraform")
	const block = "resource \"azurerm_linux_virtual_machine\" \"vm\" {\n  source_image_id = \"base\"\n  %s\n}\n"
	const advice = "lifecycle { ignore_changes = [source_image_id] }"
	h.Write("app/main.tf", fmt.Sprintf(block, ""))
	if out := h.Run("scan", h.Path("app")); out.Code != 2 || !strings.Contains(out.Stdout, advice) {
		t.Errorf("%+v", out)
	}
	if out := h.Run("fix", h.Path("app")); out.Stdout != "" || !strings.Contains(out.Stderr, "Put source_image_id in ignore_changes") {
		t.Errorf("%+v", out)
	}
	h.Write("app/main.tf", fmt.Sprintf(block, advice))
	if r := h.report("scan", h.Path("app")); len(r.Findings) > 0 {
		t.Errorf("%+v", r.Findings)
	}
}
