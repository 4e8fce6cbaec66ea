//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
)

// parallelism hides the provider's fixed sleeps.
const parallelism = "-parallelism=256"

const providerFile = `terraform {
  required_providers {
    azurerm = {
      source = "hashicorp/azurerm"
    }
  }
}

provider "azurerm" {
  resource_provider_registrations = "none"
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false

  features {
    storage {
      data_plane_available = false
    }
  }
}
`

// testEnv is a simulated Azure and one Terraform directory that manages it.
type testEnv struct {
	t     *testing.T
	azure *armsim.Server
	// home holds the directory, and the settings of both tools beside it.
	home, dir string
	current   *config
	// secrets are those in state that do not say CANARY.
	secrets []string
}

func newTestEnv(t *testing.T) *testEnv {
	t.Helper()
	must(t, noteSources())
	azure, err := armsim.Start()
	must(t, err)
	t.Cleanup(azure.Close)
	azure.AddSubscription(armsim.SubscriptionID)
	azure.Inject(armsim.CosmosNamesFree())

	home := t.ArtifactDir()
	e := &testEnv{t: t, azure: azure, home: home, dir: filepath.Join(home, "terraform"), current: newConfig()}
	e.write(filepath.Join(e.dir, "provider.tf"), providerFile)
	e.write(filepath.Join(home, "ca.pem"), string(azure.CAPEM()))
	e.linkProviders()
	e.writeSettings("")
	return e
}

// linkProviders stands in for terraform init. The lock file has no hashes, or
// every command would begin by hashing the providers.
func (e *testEnv) linkProviders() {
	plugins := filepath.Join(prefix, "plugins")
	versions, err := fs.Glob(os.DirFS(plugins), "*/*/*/*")
	must(e.t, err)
	var lock string
	for _, version := range versions {
		lock += fmt.Sprintf("provider %q {\n  version = %q\n}\n", path.Dir(version), path.Base(version))
	}
	e.write(filepath.Join(e.dir, ".terraform.lock.hcl"), lock)
	must(e.t, os.Mkdir(filepath.Join(e.dir, ".terraform"), 0o755))
	must(e.t, os.Symlink(plugins, filepath.Join(e.dir, ".terraform", "providers")))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e *testEnv) write(path, text string) {
	e.t.Helper()
	must(e.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(e.t, os.WriteFile(path, []byte(text), 0o600))
}

// writeSettings writes azdrift's file: the simulator's address, then more.
func (e *testEnv) writeSettings(more string) {
	e.write(filepath.Join(e.home, "azdrift.toml"), fmt.Sprintf(
		"[azure]\ncredential = \"environment\"\nresource_manager = %[1]q\nauthority = %[1]q\n\n%s", e.azure.URL(), more))
}

// configure replaces the configuration and installs its modules.
func (e *testEnv) configure(next *config) {
	e.t.Helper()
	for name := range e.current.files {
		must(e.t, os.Remove(filepath.Join(e.dir, name)))
	}
	for name, text := range next.files {
		e.write(filepath.Join(e.dir, name), text)
	}
	e.current = next
	e.terraform("get").succeeded(e.t)
}

// result is what a command left behind.
type result struct {
	command        string
	exit           int
	stdout, stderr []byte
}

func (r result) succeeded(t *testing.T) result {
	t.Helper()
	if r.exit != 0 {
		t.Fatalf("%s: exit %d\n%s", r.command, r.exit, r.stderr)
	}
	return r
}

// run inherits nothing from the environment, so no real credential is in reach.
func (e *testEnv) run(binary string, args ...string) result {
	e.t.Helper()
	command := exec.CommandContext(e.t.Context(), binary, args...)
	command.Dir = e.dir
	command.Env = append([]string{
		"HOME=" + e.home,
		"SSL_CERT_FILE=" + filepath.Join(e.home, "ca.pem"),
		"ARM_TENANT_ID=" + armsim.TenantID,
		"ARM_CLIENT_ID=" + armsim.ClientID,
		"ARM_CLIENT_SECRET=" + armsim.ClientSecret,
		"ARM_SUBSCRIPTION_ID=" + armsim.SubscriptionID,
		"ARM_METADATA_HOSTNAME=" + strings.TrimPrefix(e.azure.URL(), "https://"),
		"ARM_PROVIDER_ENHANCED_VALIDATION=false",
		"CHECKPOINT_DISABLE=1",
		"GO_AZURE_SDK_SKIP_POLLING_DELAY=true",
		"TF_CLI_ARGS=-no-color",
		"TF_INPUT=0",
		// Go's HTTP/2 server hangs up on a client that takes two seconds to start, as on a busy machine.
		"GODEBUG=http2client=0",
	}, e.current.env...)
	if binary != azdriftBinary {
		// Left alone, Terraform and the provider spend much of their time collecting garbage.
		command.Env = append(command.Env, "GOGC=400", "GOMEMLIMIT=600MiB")
	}
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			e.t.Fatal(err)
		}
	}
	return result{filepath.Base(binary) + " " + args[0], command.ProcessState.ExitCode(), stdout.Bytes(), stderr.Bytes()}
}

func (e *testEnv) terraform(args ...string) result {
	e.t.Helper()
	return e.run(terraformBinary(), args...)
}

func (e *testEnv) apply(flags ...string) result {
	e.t.Helper()
	return e.terraform(slices.Concat([]string{"apply", "-auto-approve", parallelism}, flags, e.current.flags)...)
}

func (e *testEnv) azdrift(args ...string) result {
	e.t.Helper()
	return e.run(azdriftBinary, slices.Concat(args, []string{"-c", filepath.Join(e.home, "azdrift.toml")})...)
}

// report is the part of azdrift's JSON that is judged.
type report struct {
	Complete  bool
	Findings  []finding
	Resources []resource
	Errors    []struct{ Message string }
}

type finding struct {
	ID, Address, Basis, Summary string
	Outcome                     outcome
	Changes                     []struct{ Attribute, Config, State, Live string }
	Children                    []struct{ Address string }
	Chain                       []link
	Steps                       []string
}

type link struct {
	Text     string
	Position struct {
		File string
		Line int
	}
}

type resource struct {
	ID, Basis    string
	NotConfirmed string `json:"not_confirmed"`
}

// scan runs azdrift on the directory, and holds it to changing nothing in Azure.
func (e *testEnv) scan() report {
	e.t.Helper()
	// These are all the flags that Terraform gets, so no pipeline overrides a default.
	return e.scanWith(append([]string{e.dir, "--trust-defaults"}, e.current.flags...))
}

// scanState is scan with nothing but a state file.
func (e *testEnv) scanState(file string) report {
	e.t.Helper()
	return e.scanWith([]string{"--state", file})
}

func (e *testEnv) scanWith(sources []string) report {
	e.t.Helper()
	e.azure.ClearRequests()
	ran := e.azdrift(append([]string{"scan", "--all", "--format", "json", "--fail-on", "never"}, sources...)...)
	var scanned report
	if err := json.Unmarshal(ran.stdout, &scanned); err != nil {
		e.t.Fatalf("azdrift scan: exit %d and no report: %v\n%s", ran.exit, err, ran.stderr)
	}
	if ran.exit != 0 || !scanned.Complete {
		e.t.Errorf("azdrift scan: exit %d, complete %t, errors %v\n%s", ran.exit, scanned.Complete, scanned.Errors, ran.stderr)
	}
	if writes := e.azure.Writes(); len(writes) > 0 {
		e.t.Errorf("azdrift scan wrote to Azure: %v", writes)
	}
	for _, secret := range append([]string{"CANARY"}, e.secrets...) {
		if bytes.Contains(slices.Concat(ran.stdout, ran.stderr), []byte(secret)) {
			e.t.Errorf("azdrift scan printed the secret %s", secret)
		}
	}
	return scanned
}
