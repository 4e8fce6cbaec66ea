//go:build linux

package main

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

const retryAfter = time.Second

var faults = map[string]armsim.Fault{
	"throttled": armsim.Throttled(0, retryAfter),
	"failing":   {Status: http.StatusServiceUnavailable},
	"stalled":   {Stall: time.Hour},
	"reset":     {Reset: true},
	"expired":   {Status: http.StatusUnauthorized, Code: "ExpiredAuthenticationToken"},
	"cut off":   {CutOff: true},
}

// service is something that a pass depends on.
type service struct {
	name   string
	inject func(*estate, armsim.Fault) (remove func())
	// stillWarns are the notifiers that must hear of the danger while it is down.
	stillWarns []string
	// absorbs is a fault that need not fail the pass, since the work gets done.
	absorbs    string
	blobLedger bool
}

func onARM(method, suffix string) func(*estate, armsim.Fault) func() {
	return func(e *estate, f armsim.Fault) func() {
		f.Method, f.PathSuffix = method, suffix
		return e.Azure.Inject(f)
	}
}

func onSignIn(skip int) func(*estate, armsim.Fault) func() {
	return func(e *estate, f armsim.Fault) func() {
		f.SignIn, f.Skip = true, skip
		return e.Azure.Inject(f)
	}
}

func services() []service {
	const accounts = "/storageAccounts"
	all := []service{
		{name: "lists", inject: func(e *estate, f armsim.Fault) func() {
			f.Path = accounts // Single reads too, or they would stand in.
			return onARM(http.MethodGet, "")(e, f)
		}},
		{name: "single reads", inject: func(e *estate, f armsim.Fault) func() {
			onARM(http.MethodGet, accounts)(e, armsim.Fault{Status: http.StatusForbidden, Code: "AuthorizationFailed"})
			onARM(http.MethodGet, endangered)(e, f)
			onARM(http.MethodGet, held)(e, f)
			return e.Azure.ClearFaults
		}},
		{name: "lock lists", inject: onARM(http.MethodGet, "/locks"), stillWarns: notifierTypes},
		{name: "lock writes", inject: onARM(http.MethodPut, ""), absorbs: "cut off", stillWarns: notifierTypes},
		{name: "lock releases", inject: onARM(http.MethodDelete, ""), absorbs: "cut off", stillWarns: notifierTypes},
		{name: "sign-in for state", inject: onSignIn(0)},
		{name: "sign-in for ARM", inject: onSignIn(1)},
		{name: "blob state", inject: func(e *estate, f armsim.Fault) func() { return e.states.Inject(f) }, absorbs: "cut off"},
		{name: "blob ledger", inject: func(e *estate, f armsim.Fault) func() { return e.ledgers.Inject(f) }, absorbs: "cut off", stillWarns: notifierTypes, blobLedger: true},
	}
	for i, kind := range notifierTypes {
		all = append(all, service{
			name: kind, inject: func(e *estate, f armsim.Fault) func() { return e.receivers[kind].inject(f) },
			stillWarns: slices.Delete(slices.Clone(notifierTypes), i, i+1), absorbs: "cut off",
		})
	}
	return all
}

func TestFaultMatrix(t *testing.T) {
	t.Parallel()
	// The cases mostly wait, so more run at once than t.Parallel would allow.
	var cases errgroup.Group
	cases.SetLimit(32)
	for _, s := range slices.Backward(services()) { // The last take longest.
		for name, fault := range faults {
			cases.Go(func() error {
				t.Run(s.name+"/"+name, func(t *testing.T) { s.suffer(t, name, fault) })
				return nil
			})
		}
	}
	_ = cases.Wait() // Failures are in the subtests.
}

func (s service) suffer(t *testing.T, name string, fault armsim.Fault) {
	e := newEstate(t, s.blobLedger)
	if fault.Stall > 0 {
		e.configure("2s")
	}
	remove := s.inject(e, fault)
	r := e.pass()
	t.Logf("exit code %d: %+v", r.Code, r.Errors)
	if name == s.absorbs && r.Complete {
		e.wantProtected(r)
	} else {
		e.wantFailure(r, "")
	}
	// On a busy machine the short timeout can cut off sound services too.
	if fault.Stall == 0 {
		e.wantWarned(s.stillWarns...)
	}
	if !s.blobLedger && r.About(clitest.ID(held)).Outcome != "replace" {
		t.Error("an open finding has left the report")
	}
	e.wantUnharmed()

	remove()
	e.configure(patience.String())
	if fault.Status == http.StatusTooManyRequests {
		time.Sleep(retryAfter)
	}
	e.wantRecovery()
}

func (e *estate) wantFailure(r clitest.Report, cause string) {
	e.Helper()
	if r.Code != 1 || r.Complete || len(r.Errors) == 0 || !strings.Contains(r.Stdout, cause) {
		e.Errorf("exit code %d, complete %t and errors %+v; want a failure that says %q", r.Code, r.Complete, r.Errors, cause)
	}
}

func TestFaultFullDisk(t *testing.T) {
	t.Parallel()
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell to limit the size of files with")
	}
	e := newEstate(t, false)
	r := e.pass(func(cmd *exec.Cmd) {
		// Each write of the ledger breaks off after one block.
		cmd.Args = append([]string{shell, "-c", `ulimit -f 1 && exec "$@"`, shell, cmd.Path}, cmd.Args[1:]...)
		cmd.Path = shell
	})
	e.wantFailure(r, "cannot be written")
	e.wantProtected(r)
	e.wantUnharmed()
	e.wantRecovery()
}

func TestFaultReadOnlyDisk(t *testing.T) {
	t.Parallel()
	e := newEstate(t, false)
	chmodAll := func(mode fs.FileMode) {
		e.Must(filepath.WalkDir(filepath.Dir(e.Dir), func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Chmod(path, mode))
		}))
	}
	chmodAll(0o555)
	defer chmodAll(0o700)
	unprivileged := func(cmd *exec.Cmd) {
		if os.Geteuid() == 0 { // Modes don't bind root.
			const nobody = 65534
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			cmd.Path = "/proc/self/exe" // Its directory is closed to other users.
		}
	}
	probe := e.command(t.Context(), "doctor", "--help")
	unprivileged(probe)
	if err := probe.Run(); err != nil {
		t.Skipf("cannot run as another user: %v", err)
	}
	r := e.pass(unprivileged)
	e.wantFailure(r, "cannot be written")
	e.wantProtected(r)
	e.wantUnharmed()
	chmodAll(0o700)
	e.wantRecovery()
}

func TestFaultKill(t *testing.T) {
	const rounds = 8
	for name, blobLedger := range map[string]bool{"directory": false, "blob ledger": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEstate(t, blobLedger)
			began := time.Now()
			e.wantRecovery()
			wholeRun, random := time.Since(began), rand.New(rand.NewPCG(3, 4))
			for range rounds {
				e.SetLive(endangered, "LRS")
				e.SetLive(mended, "ZRS")
				e.wantComplete(e.pass())
				e.forgetMessages()
				e.SetLive(endangered, "ZRS")
				e.SetLive(mended, "LRS")

				cmd := e.command(t.Context(), "run", "--once")
				e.Must(cmd.Start())
				time.Sleep(time.Duration(random.Float64() * float64(wholeRun)))
				_ = cmd.Process.Kill() // It may have ended already.
				_ = cmd.Wait()
				e.wantUnharmed()
				e.wantRecovery()
			}
		})
	}
}
