//go:build conformance

package conformance

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/azdrift/azdrift/internal/armsim"
)

const guardedAccount = `
resource "azurerm_resource_group" "main" {
  name     = "rg"
  location = "westeurope"
}

resource "azurerm_storage_account" "data" {
  name                     = "stguarded"
  resource_group_name      = azurerm_resource_group.main.name
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = %q

  lifecycle {
    ignore_changes = [%s]
  }
}`

func TestLockSavesAConvertedAccount(t *testing.T) {
	t.Parallel()
	const (
		id          = "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/stguarded"
		replication = "account_replication_type"
	)
	for name, start := range map[string]func(*testEnv){
		"in the portal": func(e *testEnv) { must(e.t, e.azure.StartConversion(id, "Standard_ZRS")) },
		"by azdrift": func(e *testEnv) {
			e.azdrift("convert", "azurerm_storage_account.data", "--to", "ZRS", "--yes").succeeded(e.t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newTestEnv(t)
			e.writeSettings(fmt.Sprintf("[[source]]\nname = \"prod\"\ntf_dir = %q\n[locks]\nmode = \"enforce\"\nrelease_after = \"0s\"\n", e.dir))
			declare := func(value, ignored string) {
				next := newConfig()
				next.add("main.tf", guardedAccount, value, ignored)
				e.configure(next)
			}
			pass := func(after string, locks int) {
				t.Helper()
				e.azdrift("run", "--once").succeeded(t)
				if got := e.azure.Locks(); len(got) != locks {
					t.Fatalf("after %s: want %d locks, got %v", after, locks, got)
				}
			}
			created := func() string {
				body, _ := e.azure.Get(id)
				return gjson.GetBytes(body, "properties.creationTime").String()
			}

			declare("LRS", "")
			e.apply().succeeded(t)
			original := created()
			pass("the first apply", 0)
			start(e)
			pass("the conversion's start", 1)
			must(t, e.azure.CompleteConversion(id))
			pass("its end", 1)

			if refused := e.apply(); refused.exit == 0 || !bytes.Contains(refused.stderr, []byte("ScopeLocked")) {
				t.Fatalf("the apply did not fail on the lock: exit %d\n%s", refused.exit, refused.stderr)
			}
			pass("the refused apply", 1)
			declare("LRS", replication)
			pass("adding ignore_changes", 1)
			e.apply("-refresh-only").succeeded(t)
			pass("the refresh", 1)
			declare("ZRS", replication)
			declare("ZRS", "")
			if verdict := e.plan([]string{replication})[strings.ToLower(id)]; verdict != none {
				t.Fatalf("the reconciled plan says %q", verdict)
			}
			pass("reconciling", 0)
			if original == "" || created() != original {
				t.Fatalf("the account was created at %q, and now at %q", original, created())
			}
		})
	}
}
