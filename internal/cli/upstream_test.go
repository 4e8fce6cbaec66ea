package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/cli"
	"github.com/azdrift/azdrift/internal/clitest"
)

const upstreamOutputs = "data.terraform_remote_state.up.outputs"

func TestNoSecretOfAnUpstreamStateIsRepeated(t *testing.T) {
	t.Parallel()
	n := newCanaryWorld(t)
	n.Configure(fmt.Sprintf("[[source]]\nname = 'prod'\ntf_dir = 'prod'\n[ledger]\npath = 'ledger'\n[locks]\nmode = 'enforce'\n[[notify]]\ntype = 'webhook'\nurl = %q\n", n.url+"/hook"))
	n.Write("up.tfstate", `{"version":4,"outputs":{"marked":{"value":"CANARYa","type":"string","sensitive":true},"plain":{"value":"CANARYb","type":"string"},
"CANARYname":{"value":{"CANARYkey":1},"type":["map","number"]}},
"resources":[{"mode":"managed","type":"azurerm_storage_account","name":"CANARYlabel","instances":[{"attributes":{"id":"CANARYid"}}]}]}`)
	n.Write("prod/data.tf", "data \"terraform_remote_state\" \"up\" {\nbackend = \"local\"\nconfig = { path = \"../up.tfstate\" }\n}")
	const account, address = `resource "azurerm_storage_account" "stdata" { %s }`, "azurerm_storage_account.stdata"
	commands := [][]string{{"run", "--once", "--log-level", "debug"}, {"explain", address}, {"explain", address, "--format", "json"}, {"fix"}, {"history"}, {"locks"}}
	for _, format := range []string{"text", "json", "markdown", "sarif", "html"} {
		commands = append(commands, []string{"scan", "--all", "--format", format})
	}
	for _, secret := range []string{upstreamOutputs + ".marked", upstreamOutputs + ".plain", "keys(" + upstreamOutputs + ")[0]"} {
		for _, use := range []string{
			"name = X", "location = X", "resource_group_name = X", "account_replication_type = X", "account_kind = X", "edge_zone = X", "for_each = toset([X])",
		} {
			use = strings.Replace(use, "X", secret, 1)
			n.Write("prod/override.tf", fmt.Sprintf(account, use))
			n.try(use, commands...)
			if r := n.Report("scan"); len(r.Findings) == 0 {
				t.Errorf("%s gives no finding: %+v", use, r.Output)
			}
		}
	}
	for _, lock := range n.Azure.Locks() {
		if strings.Contains(strings.ToUpper(fmt.Sprint(lock)), "CANARY") {
			t.Errorf("a lock holds a secret: %v", lock)
		}
	}
}

func TestUpstreamBlobGetsTheKeyOnlyIfItsAccountWasNamed(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	w.Terraform("app", clitest.Account{Name: "stdata", Config: upstreamOutputs + ".sku", State: "LRS"})
	w.SetLive("stdata", "LRS")
	w.Write("app/data.tf", `data "terraform_remote_state" "up" {
  backend   = "azurerm"
  workspace = "dev"
  config    = { storage_account_name = "acct", container_name = "state", key = "up", use_azuread_auth = true }
}`)
	blobs := map[string]string{
		"upenv:dev": `{"version":4,"resources":[],"outputs":{"sku":{"value":"ZRS","type":"string"}}}`, "app": contentOf(w, "app/terraform.tfstate"),
	}
	const host = "acct.blob.core.windows.net"
	for flag, want := range map[string]string{"--all": "Bearer", "--trust-host=" + host: "SharedKey", "--state=https://" + host + "/state/app": "SharedKey"} {
		fake := blobFake{w.Azure.Client().Transport, blobs, make(chan string, 10)}
		code := cli.Main(t.Context(), cli.Host{
			Args: []string{"scan", w.Path("app"), flag}, Environ: append([]string{"ARM_ACCESS_KEY=a2V5"}, w.Environ...),
			Stdout: io.Discard, Stderr: io.Discard, Now: w.Now, HTTPClient: &http.Client{Transport: fake},
		})
		if close(fake.schemes); code != 2 {
			t.Errorf("%s: exit %d", flag, code)
		}
		for got := range fake.schemes {
			if got != host+" "+want {
				t.Errorf("%s: a request went to %s", flag, got)
			}
		}
	}
}

func TestFixLeavesABorrowedValue(t *testing.T) {
	t.Parallel()
	w := clitest.New(t)
	w.Terraform("app", clitest.Account{Name: "stdata", Config: "local.skus[" + upstreamOutputs + ".tier]", State: "LRS"})
	w.SetLive("stdata", "ZRS")
	w.Write("app/data.tf", "locals { skus = { low = \"LRS\" } }\ndata \"terraform_remote_state\" \"up\" {\nbackend = \"local\"\nconfig = { path = \"up\" }\n}")
	w.Write("app/up", `{"version":4,"resources":[],"outputs":{"tier":{"value":"low","type":"string"}}}`)
	if out := w.Run("fix", w.Path("app")); out.Code != 2 || out.Stdout != "" || !strings.Contains(out.Stderr, "depends on "+upstreamOutputs) {
		t.Errorf("got %+v", out)
	}
}
