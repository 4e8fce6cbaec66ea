package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/gittest"
	"github.com/azdrift/azdrift/internal/report"
)

// declare adds a resource to the source prod.
func (w lockWorld) declare(address, body string, attributes map[string]any) {
	terraformType, name, _ := strings.Cut(address, ".")
	provider, _, _ := strings.Cut(terraformType, "_")
	resource, err := json.Marshal(map[string]any{
		"mode": "managed", "type": terraformType, "name": name, "provider": `provider["registry.terraform.io/hashicorp/` + provider + `"]`,
		"instances": []any{map[string]any{"attributes": attributes}},
	})
	w.Must(err)
	const state = "prod/terraform.tfstate"
	w.Write(state, strings.Replace(contentOf(w.World, state), `"resources":[`, `"resources":[`+string(resource)+",", 1))
	w.configure(address, body)
}

func (w lockWorld) configure(address, body string) {
	terraformType, name, _ := strings.Cut(address, ".")
	w.Write("prod/"+name+".tf", fmt.Sprintf("resource %q %q {\n%s\n}\n", terraformType, name, body))
}

func inAccount(name string) string {
	return fmt.Sprintf("name = %s\nstorage_account_id = azurerm_storage_account.stdata.id", name)
}

// container declares one in stdata, whose name is the value of an expression.
func (w lockWorld) container(name, expression string) {
	w.Must(w.Azure.Put(lockedID+"/blobServices/default/containers/"+name, "{}"))
	w.declare("azurerm_storage_container."+name, inAccount(expression), map[string]any{
		"id": lockedID + "/blobServices/default/containers/" + name, "name": name, "storage_account_id": lockedID,
	})
}

// generatedNames has two containers whose names wait for a generator that is replaced.
func (w lockWorld) generatedNames() {
	w.declare("random_pet.prefix", "length = 3", map[string]any{"id": "app", "length": 2, "separator": "-"})
	w.container("app-logs", `"${random_pet.prefix.id}-logs"`)
	w.container("app-data", `"${random_pet.prefix.id}-data"`)
}

func TestOneCauseIsOneEntryAndOneLock(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	w.generatedNames()
	for _, format := range []string{"text", "markdown", "html"} {
		text := strings.ReplaceAll(w.command(2, "scan", "--format", format), "`", "")
		if wantText(w, text, "length 2 → 3", "app-data.tf:2", "app-logs.tf:2", "goes on "+lockedID); strings.Count(text, "What to do") != 1 ||
			strings.Count(text, "The next apply destroys this container") != 1 {
			t.Errorf("%s has several entries:\n%s", format, text)
		}
	}
	for _, f := range w.pass(1, "new app-data", "new app-logs").Findings {
		if f.Lock != compare.LockOurs || f.LockID != lockedID {
			t.Errorf("%+v", f)
		}
	}
	w.configure("random_pet.prefix", "length = 4")
	w.pass(1)
	w.wroteNothing()

	w.configure("azurerm_storage_container.app-logs", inAccount(`"app-logs"`))
	w.pass(1, "resolved app-logs")
	w.Must(os.RemoveAll(w.Path("ledger")))
	w.configure("random_pet.prefix", "length = var.length")
	w.Write("prod/variables.tf", `variable "length" {}`)
	w.pass(1, "lock-held")
	w.configure("random_pet.prefix", "length = 2")
	w.pass(0, "lock-released")
}

func TestAChainNamesNoPathOfTheDaemonsMachine(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.generatedNames()
	repo := gittest.Init(t, w.Path("prod"))
	repo.Commit(nil)
	for _, source := range []string{configured, fmt.Sprintf("cache_dir = \"cache\"\n[[source]]\nname = \"fetched\"\nrepo = %q\ntf_dir = \".\"\n", repo.URL())} {
		w.settle(source, "")
		w.Report("run", "--once")
		f := w.hook.Take()[0].Items[0].Finding
		if text := fmt.Sprint(f, *f.Origin); len(f.Chain) != 2 || f.Chain[0].Position.String() != "prefix.tf:2" || strings.Contains(text, w.Dir) {
			t.Error(text)
		}
	}
}

func TestCommandsTakeWhatCannotCarryALock(t *testing.T) {
	const address = "azurerm_storage_container.logs"
	w := newLockWorld(t, configured, enforceAtOnce)
	w.container("logs", `"other"`)
	w.settle(configured+"[[ignore]]\naddress = \""+address+"\"\nmax_severity = \"critical\"\nreason = \"meant\"\n", enforceAtOnce)
	w.pass(0)
	wantText(w, w.command(0, "explain", address), "goes on "+lockedID)
	wantText(w, w.command(0, "ack", address, "--for", "1h", "--reason", "meant"), "Silenced")
	wantText(w, w.command(0, "lock", address), "Locked "+lockedID)
	wantText(w, w.command(0, "locks"), address+" in prod\n  "+lockedID)
	wantText(w, w.command(0, "unlock", address), "Removed", "from "+lockedID)

	w.declare("azurerm_storage_queue.jobs", "name = \"jobs\"\nstorage_account_name = \"stother\"", map[string]any{
		"id": "https://stother.queue.core.windows.net/jobs", "name": "jobs", "storage_account_name": "stother",
	})
	wantText(w, w.command(1, "lock", "azurerm_storage_queue.jobs"), "cannot carry a lock")
}

func TestAServerThatIsNotReadIsLockedAndReleased(t *testing.T) {
	const address = "azurerm_mssql_server.sql"
	w := newLockWorld(t, configured, enforceAtOnce)
	id := strings.Replace(clitest.ID("sql"), "Storage/storageAccounts", "Sql/servers", 1)
	w.Must(w.Azure.Seed(fmt.Appendf(nil, `[{"id":%q,"name":"sql","location":"westeurope","properties":{}}]`, id)))
	w.Azure.Deny("Microsoft.Sql/servers/read", "")
	w.declare(address, "name = \"sql\"\nadministrator_login = \"root\"", map[string]any{"id": id, "name": "sql", "administrator_login": "dba"})
	if r := w.pass(1, "new sql"); !r.Complete || r.Summary.NotConfirmed != 1 {
		t.Errorf("%+v", r.Summary)
	}
	wantText(w, w.command(0, "fix", "--write"), "root becomes dba", "Azure was not read")
	w.pass(0, "lock-released", "resolved sql")
	wantText(w, w.command(1, "run", "--once", "--strict"), "--strict", "1 not confirmed in Azure")
}

func TestAPassWithoutAzureFailsWhateverItJudgesWithoutIt(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.container("logs", `"logs"`)
	w.Environ[len(w.Environ)-1] = "ARM_CLIENT_SECRET=wrong"
	if r := w.Report("scan"); r.Summary.NotConfirmed != 1 || r.Sources[0].Health != report.Failed {
		t.Errorf("%+v", r.Sources)
	}
}

func TestFixWritesNoPlaceholder(t *testing.T) {
	w := newLockWorld(t, configured, "")
	w.generatedNames()
	id := strings.Replace(clitest.ID("vm"), "Storage/storageAccounts", "Compute/virtualMachines", 1)
	w.Must(w.Azure.Put(id, "{}"))
	w.declare("azurerm_linux_virtual_machine.vm", "name = \"vm\"\nadmin_password = \"CANARYnew\"\nadmin_ssh_key {\npublic_key = \"new\"\n}", map[string]any{
		"id": id, "name": "vm", "admin_password": "CANARYold", "admin_ssh_key": []any{map[string]any{"public_key": "CANARYkey"}},
	})
	before := readTree(w.World, w.Path("prod"))
	wantText(w, w.command(2, "fix", "--write"), "The cause is in random_pet.prefix", "admin_password", "public_key")
	if !maps.Equal(before, readTree(w.World, w.Path("prod"))) {
		t.Error("it wrote")
	}
}

func TestAnImportIsLockedUntilItsCodeIsFixed(t *testing.T) {
	w := newLockWorld(t, configured, enforceAtOnce)
	w.setValues("LRS", "ZRS", "ZRS", "")
	w.Write("prod/main.tf", strings.Replace(contentOf(w.World, "prod/main.tf"), `_account" "stdata"`, `_account" "adopted"`, 1))
	w.Write("prod/import.tf", fmt.Sprintf(
		"import {\nto = azurerm_storage_account.adopted\nid = %q\n}\nremoved {\nfrom = %s\nlifecycle { destroy = false }\n}\n", lockedID, lockedAddress))
	w.pass(1, "new stdata")
	wantText(w, w.command(0, "fix", "--write"), "LRS becomes ZRS")
	w.pass(0, "lock-released", "resolved stdata")
}
