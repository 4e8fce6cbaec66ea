package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
)

// rig is a daemon on synctest's clock, whose passes the test plays. Whole passes
// are tested through the command.
type rig struct {
	*testing.T
	daemon  *daemon
	reloads chan os.Signal
	began   time.Time

	mutex    sync.Mutex
	schedule string
	log      strings.Builder
	starts   []time.Duration
	// setBack is how far the wall clock is behind.
	setBack time.Duration
}

// play gives the report of the nth pass, counting from 0.
type play func(n int) *report.Report

func watch(t *testing.T, schedule string, script play, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, schedule: schedule, reloads: make(chan os.Signal), began: time.Now()}
		logger := slog.New(slog.NewTextHandler(r, nil))
		r.daemon = newDaemon(Options{Reloads: r.reloads, Logger: logger, Now: r.now, Load: func(func(string, int)) (*pass.Runner, error) {
			s := settings.Default()
			r.locked(func() { s.Schedule = r.schedule })
			memory := ledger.New(ledger.Directory("unused"), r.now)
			return &pass.Runner{Scanner: pass.Scanner{Settings: s, Ledger: memory, Logger: logger}, Now: r.now}, nil
		}})
		r.daemon.makePass = func(*pass.Runner, context.Context, pass.Scope) pass.Result {
			var n int
			r.locked(func() { n, r.starts = len(r.starts), append(r.starts, time.Since(r.began)) })
			started, played := r.now(), script(n)
			played.Finish()
			return pass.Result{Report: played, Started: started, Finished: r.now(), Succeeded: played.Summary.Checked > 0}
		}
		go func() {
			if err := r.daemon.run(t.Context()); err != nil {
				t.Error(err)
			}
		}()
		synctest.Wait()
		test(r)
	})
}

func (r *rig) locked(do func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	do()
}

func (r *rig) Write(line []byte) (n int, err error) {
	r.locked(func() { n, err = r.log.Write(line) })
	return n, err
}

func (r *rig) now() (now time.Time) {
	r.locked(func() { now = time.Now().Add(-r.setBack).UTC() })
	return now
}

// at waits until so long after the start.
func (r *rig) at(offset time.Duration) {
	time.Sleep(time.Until(r.began.Add(offset)))
	synctest.Wait()
}

func (r *rig) wantStarts(seconds ...time.Duration) {
	r.Helper()
	for i := range seconds {
		seconds[i] *= time.Second
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.Equal(r.starts, seconds) {
		r.Errorf("passes started at %v, want %v", r.starts, seconds)
	}
}

func (r *rig) wantLogged(times int, text string) {
	r.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if got := strings.Count(r.log.String(), text); got != times {
		r.Errorf("%q was logged %d times, want %d:\n%s", text, got, times, r.log.String())
	}
}

func (r *rig) ask(loopback bool, method, url string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.daemon.routes(loopback).ServeHTTP(answer, httptest.NewRequestWithContext(r.Context(), method, url, nil))
	return answer
}

func (r *rig) want(path string, status int, texts ...string) string {
	r.Helper()
	answer := r.ask(true, http.MethodGet, "http://localhost"+path)
	body := answer.Body.String()
	missing := slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(body, text) })
	if answer.Code != status || len(missing) > 0 {
		r.Errorf("%s at %s: status %d, want %d, with %q in:\n%s", path, time.Since(r.began), answer.Code, status, missing, body)
	}
	return body
}

func healthy(severities ...compare.Severity) *report.Report {
	r := &report.Report{Sources: []report.Source{{Name: "prod", Health: report.Healthy, Checked: 3}}}
	for i, severity := range severities {
		name := fmt.Sprintf("account%d", i)
		r.Findings = append(r.Findings, compare.Finding{Source: "prod", ID: name, Address: name, Severity: severity})
	}
	return r
}

func unreachable() *report.Report {
	return &report.Report{
		Sources: []report.Source{{Name: "prod", Health: report.Failed, Unchecked: 3}},
		Errors:  []report.Error{{Source: "prod", Message: "no answer"}},
	}
}

// lasting plays healthy passes that take these times, and then none.
func lasting(durations ...time.Duration) play {
	return func(n int) *report.Report {
		if n < len(durations) {
			time.Sleep(durations[n])
		}
		return healthy()
	}
}

func TestPassesComeAtStartAndOnScheduleAndNeverOverlap(t *testing.T) {
	watch(t, "*/5 * * * *", lasting(time.Minute, 11*time.Minute, 6*time.Minute), func(r *rig) {
		r.at(36 * time.Minute)
		r.wantStarts(0, 300, 1200, 1800, 2100)
		r.wantLogged(5, "msg=pass ")
		r.wantLogged(1, "is skipped")
	})
}

func TestAPeriodCountsFromTheStartOfAPass(t *testing.T) {
	watch(t, "@every 10s", lasting(3*time.Second, 9*time.Second), func(r *rig) {
		r.at(25 * time.Second)
		r.wantStarts(0, 10, 20)
	})
}

func TestTheScheduleFollowsAClockThatIsSet(t *testing.T) {
	watch(t, "*/5 * * * *", lasting(), func(r *rig) {
		r.locked(func() { r.setBack = 24 * time.Hour })
		r.at(6 * time.Minute)
		r.locked(func() { r.setBack = 0 })
		r.at(11 * time.Minute)
		r.wantStarts(0, 300, 361, 600)
	})
}

func TestAReloadWaitsForThePassUnderWay(t *testing.T) {
	watch(t, "@every 1h", lasting(time.Minute), func(r *rig) {
		r.locked(func() { r.schedule = "@every 30s" })
		r.reloads <- os.Interrupt
		r.reloads <- os.Interrupt
		r.at(100 * time.Second)
		r.locked(func() { r.schedule = "never" })
		r.reloads <- os.Interrupt
		r.at(130 * time.Second)
		r.wantStarts(0, 60, 90, 120)
	})
}

func TestAPanicIsAFailedPassThatKeepsTheFindings(t *testing.T) {
	watch(t, "@every 1m", func(n int) *report.Report {
		if n == 1 {
			panic("CANARY")
		}
		return healthy(compare.Critical)
	}, func(r *rig) {
		r.at(time.Minute)
		r.want("/report.json", http.StatusOK, `"complete": false`, `"unchecked": 3`, "account0", "a bug in azdrift")
		r.want("/metrics", http.StatusOK, `azdrift_passes_total{result="failed"} 1`, `azdrift_findings{severity="critical"} 1`)
		r.wantLogged(1, "panic=string stack=")
		r.wantLogged(0, "CANARY")
		r.at(2 * time.Minute)
		r.want("/report.json", http.StatusOK, `"complete": true`)
		r.wantLogged(0, "finding closed")
	})
}

func TestNothingLooksAllClearBeforeTheFirstPass(t *testing.T) {
	watch(t, "@every 1h", lasting(time.Minute), func(r *rig) {
		r.want("/healthz", http.StatusOK)
		r.want("/readyz", http.StatusServiceUnavailable)
		r.want("/", http.StatusOK, "Nothing has been checked yet")
		r.want("/report.json", http.StatusServiceUnavailable, `"complete": false`, `"findings": []`)
		if metrics := r.want("/metrics", http.StatusOK, "azdrift_ready 0", "azdrift_last_success_timestamp_seconds 0"); strings.Contains(metrics, "azdrift_findings") {
			r.Error("findings are counted before any pass")
		}
		r.at(time.Minute)
	})
}

func TestReadinessForgivesOneFailedPass(t *testing.T) {
	passes := []*report.Report{unreachable(), healthy(), unreachable(), unreachable(), healthy()}
	watch(t, "@every 1m", func(n int) *report.Report { return passes[n] }, func(r *rig) {
		for i, status := range []int{503, 200, 200, 503, 200} {
			r.at(time.Duration(i) * time.Minute)
			r.want("/readyz", status)
			r.want("/healthz", http.StatusOK)
			if !passes[i].Complete {
				r.want("/", http.StatusOK, "The last pass could check nothing")
				r.want("/metrics", http.StatusOK, "azdrift_failing_sources 1", "azdrift_unchecked_resources 3")
			}
		}
		r.wantLogged(2, "msg=problem ")
		r.wantLogged(2, "problem cleared")
	})
}

func TestReadinessLastsAsLongAsTheScheduleRests(t *testing.T) {
	watch(t, "0 */6 * * *", lasting(), func(r *rig) {
		r.at(5 * time.Hour)
		r.want("/readyz", http.StatusOK)
		r.want("/", http.StatusOK, "No danger found", "5 h ago", "next in 60 min")
	})
}

func TestAStuckPassEndsReadinessAndThenLiveness(t *testing.T) {
	watch(t, "@every 1m", lasting(0, time.Hour), func(r *rig) {
		r.at(12 * time.Minute)
		r.want("/readyz", http.StatusOK)
		r.at(13 * time.Minute)
		r.want("/readyz", http.StatusServiceUnavailable)
		r.want("/", http.StatusOK, "Out of date: no pass for 13 min")
		r.at(26 * time.Minute)
		r.want("/healthz", http.StatusOK)
		r.at(27 * time.Minute)
		r.want("/healthz", http.StatusServiceUnavailable, "a pass has been stuck")
		r.at(61 * time.Minute)
		r.want("/healthz", http.StatusOK)
	})
}

func TestAFindingIsLoggedWhenItChanges(t *testing.T) {
	passes := []*report.Report{
		healthy(compare.Warning), healthy(compare.Warning), healthy(compare.Critical), healthy(), healthy(),
		healthy(slices.Repeat([]compare.Severity{compare.Info}, maxLines+7)...),
	}
	watch(t, "@every 1m", func(n int) *report.Report { return passes[n] }, func(r *rig) {
		r.at(4 * time.Minute)
		r.wantLogged(2, "level=WARN msg=finding ")
		r.wantLogged(1, "finding closed")
		r.at(5 * time.Minute)
		r.wantLogged(maxLines, "level=INFO msg=finding ")
		r.wantLogged(1, "omitted=7")
	})
}

func TestRoutesAreReadOnlyAndLocal(t *testing.T) {
	watch(t, "@every 1m", lasting(), func(r *rig) {
		for _, c := range []struct {
			loopback    bool
			method, url string
			status      int
		}{
			{true, http.MethodGet, "http://127.0.0.1:9464/", 200},
			{true, http.MethodHead, "http://[::1]:9464/report.json", 200},
			{true, http.MethodGet, "http://LOCALHOST/", 200},
			{true, http.MethodGet, "http://site.example/", 403},
			{true, http.MethodGet, "http://127.0.0.1.site.example:9464/report.json", 403},
			{true, http.MethodGet, "http://site.example/metrics", 200},
			{false, http.MethodGet, "http://site.example/", 200},
			{true, http.MethodPost, "http://localhost/", 405},
			{true, http.MethodDelete, "http://localhost/metrics", 405},
			{true, http.MethodGet, "http://localhost/other", 404},
		} {
			answer := r.ask(c.loopback, c.method, c.url)
			if policy := answer.Header().Get("Content-Security-Policy"); answer.Code != c.status || !strings.HasPrefix(policy, "default-src 'none'") {
				r.Errorf("%+v: status %d, policy %q", c, answer.Code, policy)
			}
		}
		r.wantStarts(0)
	})
}

func TestTheManualListsEveryMetric(t *testing.T) {
	manual, err := os.ReadFile("../../docs/running.md")
	if err != nil {
		t.Fatal(err)
	}
	watch(t, "@every 1m", lasting(), func(r *rig) {
		for _, status := range []int{0, 200, 202, 429, 503} {
			r.daemon.metrics.countRequest(http.MethodGet, status)
		}
		r.daemon.metrics.expectDeliveries([]pass.Notifier{{Route: ledger.Route{Name: "teams"}}})
		metrics := r.want("/metrics", http.StatusOK,
			`{code="none",method="GET"} 1`, `{code="2xx",method="GET"} 2`, `{code="429",method="GET"} 1`, `{code="5xx",method="GET"} 1`)
		for line := range strings.Lines(metrics) {
			if strings.HasPrefix(line, "# TYPE "+prefix) && !strings.Contains(string(manual), "| `"+strings.Fields(line)[2]+"` |") {
				r.Errorf("the manual lacks %s", line)
			}
		}
	})
}
