//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

// The accounts of an [estate], by what has happened to them.
const (
	endangered = "stnew"     // came into danger since the last pass
	held       = "stheld"    // in danger, locked, announced and acknowledged
	mended     = "stmended"  // locked, and out of danger since the last pass
	foreign    = "stforeign" // in step, under someone else's lock
)

var notifierTypes = []string{"slack", "teams", "webhook"}

// estate is an installation with something to lose, and with a lock to set, a
// lock to release and a warning to send on its next pass.
type estate struct {
	*clitest.World
	states *armsim.BlobService
	// ledgers is nil if the ledger is in a directory.
	ledgers   *armsim.BlobService
	receivers map[string]*receiver
	// lasting are the locks that must never change.
	lasting []armsim.Lock
}

func newEstate(t *testing.T, blobLedger bool) *estate {
	e := &estate{World: clitest.New(t), receivers: map[string]*receiver{}}
	e.Write("ca.pem", string(e.Azure.CAPEM()))
	e.Environ = append(e.Environ, "SSL_CERT_FILE="+e.Path("ca.pem"), "GORACE=atexit_sleep_ms=0")
	names := []string{endangered, held, mended, foreign}
	var accounts []clitest.Account
	for _, name := range names {
		accounts = append(accounts, clitest.Account{Name: name, Config: "LRS"})
		e.SetLive(name, "LRS")
	}
	e.Terraform("prod", accounts...)
	e.Must(os.Remove(e.Path("prod/terraform.tfstate")))
	e.states = e.Blobs()
	e.states.Put("tfstate", "prod", clitest.StateOf(names...))
	if blobLedger {
		e.ledgers = e.Blobs()
		e.ledgers.AddContainer("ledger")
	}
	for _, kind := range notifierTypes {
		e.receivers[kind] = newReceiver(t)
	}
	e.configure(patience.String())

	e.Must(e.Azure.AddLock(armsim.Lock{Scope: clitest.ID(foreign), Name: "azdrift-lookalike", Level: "CanNotDelete", Notes: "Keep."}))
	e.SetLive(held, "ZRS")
	e.SetLive(mended, "ZRS")
	e.wantComplete(e.pass())
	if out, err := e.command(e.Context(), "ack", "azurerm_storage_account."+held, "--for", "24h", "--reason", "planned").CombinedOutput(); err != nil {
		e.Fatalf("ack: %v: %s", err, out)
	}
	if e.lasting = slices.Concat(e.locksOn(held), e.locksOn(foreign)); len(e.lasting) != 2 || len(e.locksOn(mended)) != 1 {
		e.Fatalf("the first pass left the locks %v", e.Azure.Locks())
	}
	e.forgetMessages()
	e.SetLive(endangered, "ZRS")
	e.SetLive(mended, "LRS")
	return e
}

// configure writes the settings, with one timeout for everything that has one.
func (e *estate) configure(timeout string) {
	text := fmt.Sprintf(`[azure]
credential = "environment"
resource_manager = %[1]q
authority = %[1]q
timeout = %[2]q
[[source]]
name = "prod"
tf_dir = "prod"
state = "azblob+%[3]s/tfstate/prod"
state_timeout = %[2]q
[locks]
mode = "enforce"
release_after = "0s"
timeout = %[2]q
`, e.Azure.URL(), timeout, e.states.URL())
	if e.ledgers != nil {
		text += fmt.Sprintf("[ledger]\npath = \"azblob+%s/ledger\"\n", e.ledgers.URL())
	}
	for _, kind := range notifierTypes {
		text += fmt.Sprintf("[[notify]]\ntype = %q\nurl = %q\n", kind, e.receivers[kind].url)
	}
	e.Write("azdrift.toml", text)
}

func (e *estate) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "azdrift", args...)
	cmd.Env = e.Environ
	return cmd
}

// pass runs the real command once, after any changes to how it is started.
func (e *estate) pass(changes ...func(*exec.Cmd)) (r clitest.Report) {
	e.Helper()
	ctx, cancel := context.WithTimeout(e.Context(), 3*patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := e.command(ctx, "run", "--once", "--format", "json", "--log-level", "debug")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	for _, change := range changes {
		change(cmd)
	}
	err := cmd.Run()
	r.Output = clitest.Output{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	e.wantNoSecret("the output", r.Stdout+r.Stderr)
	if json.Unmarshal(stdout.Bytes(), &r.Report) != nil {
		e.Fatalf("no report (%v):\n%s", err, r.Stderr)
	}
	return r
}

func (e *estate) wantNoSecret(where, text string) {
	e.Helper()
	// Every token starts with eyJ, which is {" in base64.
	for _, secret := range []string{"CANARY", armsim.ClientSecret, "eyJ"} {
		if strings.Contains(text, secret) {
			e.Errorf("%s holds the secret %s:\n%s", where, secret, text)
		}
	}
}

func (e *estate) wantComplete(r clitest.Report) {
	e.Helper()
	if r.Code != 0 || !r.Complete {
		e.Fatalf("exit code %d, want a complete pass: %+v", r.Code, r.Errors)
	}
}

func (e *estate) locksOn(account string) []armsim.Lock {
	return slices.DeleteFunc(e.Azure.Locks(), func(l armsim.Lock) bool { return !strings.EqualFold(l.Scope, clitest.ID(account)) })
}

func (e *estate) forgetMessages() {
	for _, r := range e.receivers {
		r.forget()
	}
}

// wantUnharmed checks what must hold at every moment.
func (e *estate) wantUnharmed() {
	e.Helper()
	if now := slices.Concat(e.locksOn(held), e.locksOn(foreign)); !slices.Equal(now, e.lasting) {
		e.Errorf("the locks %v have become %v", e.lasting, now)
	}
	for _, write := range e.Azure.Writes() {
		if strings.Contains(write.Path, foreign) || !strings.Contains(write.Path, "/Microsoft.Authorization/locks/") {
			e.Errorf("Azure got %v", write)
		}
	}
	if writes := e.states.Writes(); len(writes) > 0 {
		e.Errorf("state got %v", writes)
	}
	stored, err := e.storedLedger()
	if err != nil || !json.Valid(stored) {
		e.Errorf("the ledger is lost (%v):\n%s", err, stored)
	}
	e.wantNoSecret("the ledger", string(stored))
	for kind, r := range e.receivers {
		e.wantNoSecret("a message to "+kind, r.heard())
	}
}

func (e *estate) storedLedger() ([]byte, error) {
	if e.ledgers == nil {
		return os.ReadFile(filepath.Join(e.Path("ledger"), "ledger.json"))
	}
	if stored, exists := e.ledgers.Get("ledger", "ledger.json"); exists {
		return stored, nil
	}
	return nil, fs.ErrNotExist
}

// wantProtected checks that the new danger is reported, locked and announced.
func (e *estate) wantProtected(r clitest.Report) {
	e.Helper()
	if f := r.About(clitest.ID(endangered)); f.Outcome != "replace" || f.Lock != "ours" || len(e.locksOn(endangered)) != 1 {
		e.Errorf("the danger has outcome %q and lock %q; the locks are %v", f.Outcome, f.Lock, e.Azure.Locks())
	}
	e.wantWarned(notifierTypes...)
}

func (e *estate) wantWarned(kinds ...string) {
	e.Helper()
	for _, kind := range kinds {
		if heard := e.receivers[kind].heard(); !strings.Contains(heard, endangered) {
			e.Errorf("%s got no warning: %s", kind, heard)
		}
	}
}

// wantRecovery checks that one sound pass makes up for all that was missed.
func (e *estate) wantRecovery() {
	e.Helper()
	if e.ledgers != nil {
		e.ledgers.Advance(patience) // A lease that could not be released lapses.
	}
	r := e.pass()
	e.wantComplete(r)
	e.wantProtected(r)
	e.wantUnharmed()
	if r.About(clitest.ID(held)).Silenced == nil {
		e.Error("the acknowledgement is lost")
	}
	if locks := e.locksOn(mended); len(locks) > 0 {
		e.Errorf("never released: %v", locks)
	}
}

// receiver stands for any type of webhook, and takes the simulator's faults.
type receiver struct {
	url string

	mutex    sync.Mutex
	fault    armsim.Fault
	accepted strings.Builder
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL + "/CANARYpath?sig=CANARYsignature"
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	r.mutex.Lock()
	fault := r.fault
	if fault.Stall > 0 {
		r.fault = armsim.Fault{Reset: true} // No setting shortens a try, so only one stalls.
	} else if err == nil && fault.Status == 0 && !fault.Reset {
		r.accepted.Write(body)
	}
	r.mutex.Unlock()
	switch {
	case fault.Stall > 0:
		<-request.Context().Done()
		panic(http.ErrAbortHandler) // Returning would answer 200.
	case fault.Reset:
		panic(http.ErrAbortHandler)
	case fault.CutOff:
		w.Header().Set("Content-Length", "2")
		_, _ = io.WriteString(w, "o")
	case fault.Status != 0:
		maps.Copy(w.Header(), fault.Header)
		http.Error(w, "cannot serve "+r.url, fault.Status)
	}
}

func (r *receiver) inject(fault armsim.Fault) (remove func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.fault = fault
	return func() { r.inject(armsim.Fault{}) }
}

func (r *receiver) heard() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.accepted.String()
}

func (r *receiver) forget() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.accepted.Reset()
}
