package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"azdrift": main})
}

// TestScripts drives the real command through the scripts in testdata. Each has
// a simulator of its own, and a settings file in $AZDRIFT_CONFIG that points at it.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               startSimulator,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "recorded": recorded, "azure": changeAzure, "resave": resave, "append": appendFile,
		},
	})
}

type simulatorKey struct{}

func simulator(ts *testscript.TestScript) *armsim.Server {
	return ts.Value(simulatorKey{}).(*armsim.Server)
}

func startSimulator(env *testscript.Env) error {
	server, err := armsim.Start()
	if err != nil {
		return err
	}
	env.Defer(server.Close)
	env.Values[simulatorKey{}] = server
	settings, authority := filepath.Join(env.WorkDir, "azdrift.toml"), filepath.Join(env.WorkDir, "ca.pem")
	env.Vars = append(env.Vars,
		"AZDRIFT_CONFIG="+settings, "SSL_CERT_FILE="+authority, "STATE_DIRECTORY="+filepath.Join(env.WorkDir, "ledger"),
		"ARM_TENANT_ID="+armsim.TenantID, "ARM_CLIENT_ID="+armsim.ClientID, "ARM_CLIENT_SECRET="+armsim.ClientSecret,
		"SUBSCRIPTION=/subscriptions/"+armsim.SubscriptionID,
		"ACCOUNTS=/subscriptions/"+armsim.SubscriptionID+"/resourceGroups/rg-oracle/providers/Microsoft.Storage/storageAccounts",
		"GORACE=atexit_sleep_ms=0",
	)
	own, _ := os.ReadFile(settings) // A script may bring the start of the file.
	text := fmt.Sprintf("%s\n[azure]\ncredential = \"environment\"\nresource_manager = %q\nauthority = %[2]q\n", own, server.URL())
	if err := os.WriteFile(settings, []byte(text), 0o600); err != nil {
		return err
	}
	return os.WriteFile(authority, server.CAPEM(), 0o600)
}

// exits CODE COMMAND... runs a command, and checks its exit code and that it
// printed no secret.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
	if strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "CANARY") {
		ts.Fatalf("a secret was printed")
	}
}

// recorded SUITE DIR copies a recorded run, and loads its live resources.
func recorded(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(clitest.RecordedRoot(), args[0]))))
	ts.Check(simulator(ts).Seed([]byte(ts.ReadFile(args[1] + "/live.json"))))
}

// azure sku ID SKU | patch ID JSON | delete ID | deny ACTION | fail STATUS CODE | untouched
func changeAzure(ts *testscript.TestScript, _ bool, args []string) {
	server := simulator(ts)
	switch args[0] {
	case "sku":
		ts.Check(server.SetStorageSKU(args[1], args[2]))
	case "patch":
		ts.Check(server.Patch(args[1], args[2]))
	case "delete":
		ts.Check(server.Delete(args[1]))
	case "deny":
		server.Deny(args[1], "")
	case "fail":
		status, err := strconv.Atoi(args[1])
		ts.Check(err)
		server.Inject(armsim.Fault{Method: http.MethodGet, Status: status, Code: args[2]})
	case "untouched":
		if writes := server.Writes(); len(writes) > 0 {
			ts.Fatalf("Azure was written to: %v", writes)
		}
	default:
		ts.Fatalf("unknown action %q", args[0])
	}
}

// append FILE OTHER adds the content of OTHER to FILE.
func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+ts.ReadFile(args[1])), 0o600))
}

// resave FILE rewrites a file as Windows PowerShell's > does: UTF-16 and CRLF.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}
