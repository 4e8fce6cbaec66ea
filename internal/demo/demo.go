// Package demo creates a few resources on the ARM simulator, changes them, and runs
// the real commands on them.
package demo

import (
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/azdrift/azdrift/internal/armsim"
)

const settingsFile = "azdrift.toml"

const settingsText = `schedule = "@every 5s"

[azure]
credential = "environment"
resource_manager = %[1]q
authority = %[1]q

[[source]]
name = "shop"
tf_dir = %[2]q

[ledger]
path = "ledger"

[locks]
mode = "enforce"
release_after = "0s"

[events]
queue = %[3]q

[[notify]]
type = "webhook"
url = %[4]q

[heartbeat]
url = %[5]q
`

// Demo is a simulated Azure, and a directory with the Terraform that manages it.
type Demo struct {
	azure   *armsim.Server
	storage *armsim.BlobService
	queue   *armsim.Queue
	channel *channel
	dir     string

	orders, logs, assets account
}

// Start creates the resources, with code, state and Azure in sync.
func Start() (*Demo, error) {
	dir, err := os.MkdirTemp("", "azdrift-demo-")
	if err != nil {
		return nil, fmt.Errorf("the demo needs a writable temporary directory: %w", err)
	}
	azure, err := armsim.Start()
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	storage, err := azure.StartBlobService()
	if err != nil {
		azure.Close()
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	d := &Demo{
		azure: azure, storage: storage, queue: storage.AddQueue("events"), channel: openChannel(), dir: dir,
		orders: account{"orders", "LRS", "LRS"}, logs: account{"logs", "LRS", "LRS"}, assets: account{"assets", "GRS", "GRS"},
	}
	for _, a := range d.accounts() {
		azure.AddStorageAccount(armsim.SubscriptionID, group, a.azureName(), "Standard_"+a.state)
	}
	settings := fmt.Sprintf(settingsText, azure.URL(), terraformDir, d.queue.URL(), d.channel.server.URL, d.channel.server.URL+heartbeatPath)
	if err := errors.Join(azure.Put(d.containerID(), "{}"), d.writeTerraform(), d.write(settingsFile, settings)); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close removes everything that the demo made.
func (d *Demo) Close() error {
	d.storage.Close()
	d.azure.Close()
	d.channel.server.Close()
	return os.RemoveAll(d.dir)
}

// Dir is the directory that the commands must run in.
func (d *Demo) Dir() string { return d.dir }

// Environ is the whole environment for the commands. It has none of the user's
// credentials, so nothing can reach a real Azure.
func (d *Demo) Environ() []string {
	return []string{
		"AZDRIFT_CONFIG=" + settingsFile,
		"ARM_TENANT_ID=" + armsim.TenantID, "ARM_CLIENT_ID=" + armsim.ClientID, "ARM_CLIENT_SECRET=" + armsim.ClientSecret,
	}
}

// HTTPClient trusts the simulator, and nothing else.
func (d *Demo) HTTPClient() *http.Client { return d.azure.Client() }
