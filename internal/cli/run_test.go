package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/cli"
	"github.com/azdrift/azdrift/internal/clitest"
)

func TestRunRefusesWhatCannotWork(t *testing.T) {
	w := clitest.New(t)
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	w.Must(err)
	defer taken.Close()
	for args, cause := range map[string]string{
		"":                                    "nothing to look at",
		"--state -":                           "cannot take one from stdin",
		". --format json":                     "need --once",
		". --once --listen=":                  "are for the daemon",
		". --listen 9464":                     "--listen: not an address",
		". --schedule=":                       "--schedule: empty",
		". --schedule CRON_TZ=Europe/Berlin":  "--schedule: a time zone must be followed",
		". --listen " + taken.Addr().String(): "listen tcp " + taken.Addr().String(),
	} {
		if out := w.Run(strings.Fields("run " + args)...); out.Code != 1 || !strings.Contains(out.Stderr, cause) {
			t.Errorf("run %s: exit %d, want 1 and %q:\n%s", args, out.Code, cause, out.Stderr)
		}
	}
}

func TestRunOnceFailsOnAFindingOnlyIfAsked(t *testing.T) {
	w := clitest.New(t)
	w.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	w.SetLive("stdata", "ZRS")
	for failOn, code := range map[string]int{"": 0, "--fail-on=critical": 2} {
		out := w.Run(append([]string{"run", "--once", w.Path("prod"), "--format", "html"}, strings.Fields(failOn)...)...)
		if out.Code != code || !strings.Contains(out.Stdout, "apply -refresh-only") || strings.Contains(out.Stdout, `http-equiv="refresh"`) {
			t.Errorf("%q: exit %d, want %d and a still page with the steps:\n%s%s", failOn, out.Code, code, out.Stderr, out.Stdout)
		}
	}
}

// BenchmarkDaemonOverAThousandPasses weighs the process after passes 100 and
// 1,000. Findings come and go meanwhile, and every route is read.
func BenchmarkDaemonOverAThousandPasses(b *testing.B) {
	const warm, passes, size = 100, 1000, 50
	w := clitest.New(b)
	hook := w.Webhook()
	accounts := make([]clitest.Account, size)
	for i := range accounts {
		accounts[i] = clitest.Account{Name: fmt.Sprintf("st%02d", i), Config: "LRS", State: "LRS"}
		w.SetLive(accounts[i].Name, "LRS")
	}
	w.Terraform("prod", accounts...)
	w.Configure(hook.Table(""))
	for b.Loop() {
		var heap, goroutines []float64
		heard := 0
		drivePasses(w, passes, []string{w.Path("prod")}, func(n int, line logLine) {
			heard += len(hook.Heard())
			w.Azure.ClearRequests()
			if n == warm || n == passes {
				runtime.GC()
				runtime.GC() // The second empties the pools.
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				heap, goroutines = append(heap, float64(memory.HeapAlloc)/1024), append(goroutines, float64(runtime.NumGoroutine()))
			}
			w.SetLive(accounts[n%size].Name, []string{"ZRS", "LRS"}[n/size%2])
			readRoute(w, line.URL+[]string{"", "report.json", "metrics", "readyz", "healthz"}[n%5])
		})
		for i, n := range []int{warm, passes} {
			b.ReportMetric(heap[i], fmt.Sprintf("KiB@%d", n))
			b.ReportMetric(goroutines[i], fmt.Sprintf("goroutines@%d", n))
		}
		if heard < passes-size || heap[1] > heap[0]*1.1 || goroutines[1] > goroutines[0]+5 {
			b.Errorf("%d messages, heap %v KiB, goroutines %v", heard, heap, goroutines)
		}
	}
}

// logLine has the last value that the daemon logged for each field.
type logLine struct {
	Msg, URL, Result  string
	Checked, Critical int
	StatesRead        int `json:"states_read"`
	Evaluated         int `json:"configurations_evaluated"`
}

// drivePasses runs the daemon, and moves the clock to each next pass once
// between has returned.
func drivePasses(w *clitest.World, passes int, args []string, between func(n int, line logLine)) {
	ctx, stop := context.WithCancel(w.Context())
	defer stop()
	log, logged := io.Pipe()
	paused := pausingLog{logged, make(chan struct{})}
	go func() {
		defer logged.Close()
		cli.Main(ctx, cli.Host{
			Args:    append([]string{"run", "--schedule", "@every 1m", "--listen", "127.0.0.1:0", "--log-format", "json"}, args...),
			Environ: w.Environ, Stdout: io.Discard, Stderr: paused, Now: w.Now, HTTPClient: w.Azure.Client(),
		})
	}()
	var line logLine
	n := 0
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if w.Must(json.Unmarshal(lines.Bytes(), &line)); line.Msg != "pass" {
			continue
		}
		n++
		if between(n, line); n == passes {
			stop()
		}
		w.Advance(time.Minute)
		paused.resume <- struct{}{}
	}
}

// pausingLog holds the daemon still after each pass.
type pausingLog struct {
	io.Writer
	resume chan struct{}
}

func (l pausingLog) Write(line []byte) (int, error) {
	n, err := l.Writer.Write(line)
	if strings.Contains(string(line), `"msg":"pass"`) {
		<-l.resume
	}
	return n, err
}

func readRoute(w *clitest.World, url string) string {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, url, nil)
	w.Must(err)
	response, err := http.DefaultClient.Do(request)
	w.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if w.Must(err); response.StatusCode != http.StatusOK {
		w.Fatalf("%s: %s", url, response.Status)
	}
	return string(body)
}
