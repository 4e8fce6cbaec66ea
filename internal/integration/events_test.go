//go:build integration && linux

package integration

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azqueue/v2"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azqueue/v2/sas"

	"github.com/azdrift/azdrift/internal/armsim"
	"github.com/azdrift/azdrift/internal/clitest"
)

// eventWorld is an hourly daemon with its queue and its ledger in Azurite. It reaches
// those and its webhook through proxies, so that a test can kill it at any step.
type eventWorld struct {
	*world
	name  string
	queue *azqueue.QueueClient

	stepMutex sync.Mutex
	// onStep, if set, is called before and after each request that changes something. False drops the request.
	onStep func(step string) bool
}

func newEventWorld(t *testing.T, name string) *eventWorld {
	w := &eventWorld{world: newWorld(t), name: name}
	w.container(name, nil)
	credential, err := azqueue.NewSharedKeyCredential(account, accountKey)
	w.Must(err)
	w.queue, err = azqueue.NewQueueClientWithSharedKeyCredential(azuriteQueues.JoinPath(account, name).String(), credential, nil)
	w.Must(err)
	_, err = w.queue.Create(w.Context(), nil)
	w.Must(err)
	signed, err := sas.QueueSignatureValues{QueueName: name, Permissions: "rp", ExpiryTime: time.Now().Add(time.Hour)}.SignWithSharedKey(credential)
	w.Must(err)
	w.Environ = append(w.Environ, "QUEUE_URL="+w.proxied(w.queue.URL()+"?"+signed.Encode()))
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "LRS")
	w.Configure(fmt.Sprintf(`schedule = "@every 1h"
[[source]]
tf_dir = "prod"
[ledger]
path = %q
[locks]
mode = "enforce"
[events]
queue_env = "QUEUE_URL"
[[notify]]
type = "webhook"
url = %q
`, w.proxied(azurite.JoinPath(account, name).String()), w.proxied(w.hook.URL)))
	return w
}

// proxied returns an address that leads to another, by way of onStep.
func (w *eventWorld) proxied(address string) string {
	target, err := url.Parse(address)
	w.Must(err)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	forward.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if query.Has("visibilitytimeout") { // So that the test need not wait half a minute for each message.
			query.Set("visibilitytimeout", "2")
			r.URL.RawQuery = query.Encode()
		}
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			forward.ServeHTTP(out, r)
			return
		}
		step := map[string]string{http.MethodPost: "the warning", http.MethodDelete: "the delete"}[r.Method]
		step = cmp.Or(step, "writing "+path.Base(r.URL.Path))
		if !w.step("before " + step) {
			panic(http.ErrAbortHandler)
		}
		answer := httptest.NewRecorder()
		forward.ServeHTTP(answer, r)
		if !w.step("after " + step) {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(out.Header(), answer.Header())
		out.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(out)
	}))
	w.Cleanup(proxy.Close)
	return proxy.URL + target.RequestURI()
}

func (w *eventWorld) step(name string) bool {
	w.stepMutex.Lock()
	defer w.stepMutex.Unlock()
	return w.onStep == nil || w.onStep(name)
}

func (w *eventWorld) watchSteps(onStep func(string) bool) {
	w.stepMutex.Lock()
	defer w.stepMutex.Unlock()
	w.onStep = onStep
}

// eventDaemon is the binary, and the messages in its log.
type eventDaemon struct {
	*exec.Cmd
	log chan string
}

// start returns once the daemon has made its first pass.
func (w *eventWorld) start() eventDaemon {
	w.Helper()
	d := eventDaemon{exec.CommandContext(w.Context(), binary, "run", "--log-format", "json", "--log-level", "debug"), make(chan string, 10_000)}
	d.Env = w.Environ
	stderr, err := d.StderrPipe()
	w.Must(err)
	w.Must(d.Start())
	go func() {
		defer close(d.log)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			var line struct{ Msg string }
			if text := lines.Text(); strings.Contains(text, "sig=") || strings.Contains(text, "CANARY") || json.Unmarshal([]byte(text), &line) != nil {
				w.Errorf("the log has: %s", text)
			}
			d.log <- line.Msg
		}
	}()
	w.Cleanup(func() { d.end(syscall.SIGKILL) })
	w.until("the first pass", func() bool { return len(d.log) > 0 && <-d.log == "pass" })
	return d
}

// end returns the rest of the log.
func (d eventDaemon) end(signal syscall.Signal) (messages []string) {
	_ = d.Process.Signal(signal) // It may have ended already.
	for message := range d.log {
		messages = append(messages, message)
	}
	_ = d.Wait()
	return messages
}

// queued counts hidden messages too.
func (w *eventWorld) queued() int64 {
	properties, err := w.queue.GetProperties(w.Context(), nil)
	w.Must(err)
	return *properties.ApproximateMessagesCount
}

func (w *eventWorld) convert() {
	w.Must(w.Azure.StartConversion(clitest.ID("stdata"), "Standard_ZRS"))
	_, err := w.queue.EnqueueMessage(w.Context(), armsim.ResourceEvent(clitest.ID("stdata"), armsim.ConversionOperation, "dana@example.com"), nil)
	w.Must(err)
}

// wantLockedAndBlamed shows that the event was used: nothing else knows the caller.
func (w *eventWorld) wantLockedAndBlamed() {
	w.Helper()
	if f := w.azdrift("scan").About(clitest.ID("stdata")); len(w.Azure.Locks()) != 1 || f.ChangedBy == nil || f.ChangedBy.Who != "dana@example.com" {
		w.Errorf("%v, and the finding is %+v", w.Azure.Locks(), f)
	}
}

func TestAnEventGivesTheLockAndTheMessageWithNoScheduledPass(t *testing.T) {
	w := newEventWorld(t, "event")
	if out := w.Run("doctor"); out.Code != 0 || !strings.Contains(out.Stdout, "no message was taken") {
		t.Fatalf("%+v", out)
	}
	daemon := w.start()
	w.convert()
	w.until("the delete", func() bool { return w.queued() == 0 })
	if log := daemon.end(syscall.SIGTERM); slices.Contains(log, "pass") || !slices.Contains(log, "event pass") {
		t.Errorf("the log has %q", log)
	}
	w.wantHeard("new stdata")
	w.wantLockedAndBlamed()
}

func TestAKillAtAnyStepLosesNoEvent(t *testing.T) {
	for n, last := 0, ""; last != "after the delete" && !t.Failed(); n++ {
		if n > 100 {
			t.Fatal("the message is never deleted")
		}
		t.Run(fmt.Sprint(n), func(t *testing.T) { last = killAndRestart(t, n) })
	}
}

// killAndRestart kills the daemon at the nth step from an event's arrival, and returns that step.
func killAndRestart(t *testing.T, n int) string {
	w := newEventWorld(t, fmt.Sprint("killed", n))
	daemon, killed := w.start(), make(chan []string, 1)
	var steps []string
	w.watchSteps(func(step string) bool {
		if len(steps) <= n {
			if steps = append(steps, step); len(steps) > n {
				_ = daemon.Process.Kill()
				killed <- steps
			}
		}
		return len(steps) <= n
	})
	w.convert()
	w.until("the step", func() bool { return len(killed) > 0 })
	taken := <-killed
	last := taken[n]
	t.Logf("killed %s, with %d locks", last, len(w.Azure.Locks()))
	daemon.end(syscall.SIGKILL)
	w.watchSteps(nil)

	heard := w.hook.Heard()
	if w.queued() == 0 && (len(heard) == 0 || len(w.Azure.Locks()) == 0) {
		t.Fatal("the event was deleted before its lock and its warning")
	}
	// Its lease would lapse in half a minute. There may be none.
	held, err := lease.NewBlobClient(w.service.ServiceClient().NewContainerClient(w.name).NewBlobClient("pass.lock"), nil)
	w.Must(err)
	_, _ = held.BreakLease(w.Context(), &lease.BlobBreakOptions{BreakPeriod: new(int32(0))})

	daemon = w.start()
	w.until("the delete", func() bool { return w.queued() == 0 })
	daemon.end(syscall.SIGTERM)
	w.wantLockedAndBlamed()
	want := []string{"new stdata"}
	if at := slices.Index(taken, "after the warning"); at >= 0 && !slices.Contains(taken[at:], "after writing ledger.json") {
		want = append(want, want...) // It was sent, and not recorded.
	}
	if heard = append(heard, w.hook.Heard()...); !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
	return last
}
