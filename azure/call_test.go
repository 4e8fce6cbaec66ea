package azure

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
)

func TestRetryAfterIsWaitedFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ref := f.account()
	f.Inject(armsim.Throttled(1, time.Second))
	start := time.Now()
	wantAll(t, f.read(ref), compare.Found)
	if time.Since(start) < time.Second {
		t.Error("retried early")
	}
	f.wantRequests(2)
}

func TestRetryAfterPastTheTimeoutDefersTheSubscription(t *testing.T) {
	f := newFixture(t)
	ref := f.account()
	f.Inject(armsim.Throttled(1, 5*time.Minute))
	wantProblem(t, slices.Concat(f.read(ref), f.read(ref)), "throttling")
	f.wantRequests(1)
	// Locks count against another quota, and are what matters most.
	must(t, f.client.PutLock(t.Context(), ref.ID, "azdrift", ""))
}

func TestRetryAfterPastTheDeadlineIsNotWaitedFor(t *testing.T) {
	f := newFixture(t)
	ref := f.account()
	f.Inject(armsim.Throttled(1, time.Minute))
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	wantProblem(t, []compare.Live{f.client.Get(ctx, ref)}, "throttling")
}

// More subscriptions are throttled than there are slots, and for longer than
// the SDK would wait.
func TestThrottledSubscriptionsDelayNoOther(t *testing.T) {
	f := newFixture(t)
	var throttled []compare.Ref
	for n := range maxCalls + 1 {
		throttled = append(throttled, accountRef(nthSubscription(n), "rg", "st"))
	}
	f.Inject(armsim.Throttled(len(throttled), 90*time.Second))
	inventory := f.client.NewInventory()
	ctx, cancel := context.WithCancel(t.Context())
	waited := make(chan map[string]compare.Live)
	go func() { waited <- inventory.Read(ctx, throttled) }()
	waitFor(ctx, func() bool {
		requests := f.ARMRequests()
		return len(requests) == len(throttled) && !slices.ContainsFunc(requests, func(r armsim.Request) bool { return r.Status == 0 })
	})

	ref := f.account()
	wantAll(t, []compare.Live{inventory.Read(t.Context(), []compare.Ref{ref})[compare.Key(ref.ID)]}, compare.Found)
	cancel()
	for _, live := range <-waited {
		wantLine(t, live.Problem, "stopped")
	}
}

func TestConcurrencyIsBounded(t *testing.T) {
	var mu sync.Mutex
	var active, peak int
	f := newFixture(t, intercept(func(r *http.Request) *http.Response {
		if !strings.HasSuffix(r.URL.Path, listSuffix) {
			return nil
		}
		step := func(by int) {
			mu.Lock()
			defer mu.Unlock()
			active += by
			peak = max(peak, active)
		}
		step(1)
		defer step(-1)
		time.Sleep(30 * time.Millisecond)
		return answerWith(`{"value":[{"id":"` + accountRef(strings.Split(r.URL.Path, "/")[2], "rg", "st").ID + `"}]}`)
	}))
	var refs []compare.Ref
	for n := range 3 * maxCalls {
		refs = append(refs, accountRef(nthSubscription(n), "rg", "st"))
	}
	wantAll(t, f.read(refs...), compare.Found)
	if peak < 2 || peak > maxCalls {
		t.Errorf("%d requests at once", peak)
	}
}

func TestStalledCallTimesOut(t *testing.T) {
	f := newFixture(t)
	ref := f.account()
	wantAll(t, f.read(ref), compare.Found)
	f.client.timeout = 100 * time.Millisecond
	f.Inject(armsim.Fault{Stall: time.Minute})
	wantProblem(t, f.read(ref), "no answer from 127.0.0.1", "timed out")
}

func TestDeadEndpointIsNotHammered(t *testing.T) {
	var sent atomic.Int64
	f := newFixture(t, func(o *Options) { o.OnRequest = func(string, int) { sent.Add(1) } })
	wantAll(t, f.read(f.account()), compare.Found)
	f.Close()
	var refs []compare.Ref
	for n := range 1000 {
		refs = append(refs, accountRef(nthSubscription(n), "rg", "st"))
	}
	wantAll(t, f.read(refs...), compare.Unchecked)
	if limit := int64(1 + maxTries*(maxCalls+maxSilentSubscriptions)); sent.Load() > limit {
		t.Errorf("%d requests, want at most %d", sent.Load(), limit)
	}
	wantProblem(t, f.read(refs[0]), "no answer from", "refused")
}

func TestRequestsAreCountedAndLoggedWithoutSecrets(t *testing.T) {
	var log bytes.Buffer
	var statuses []int
	f := newFixture(t, func(o *Options) {
		o.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		o.OnRequest = func(_ string, status int) { statuses = append(statuses, status) }
	})
	f.Inject(armsim.Fault{Status: 502, Times: 1})
	f.read(f.account())
	if !slices.Equal(statuses, []int{502, 200}) {
		t.Errorf("counted %v", statuses)
	}
	if text := log.String(); !strings.Contains(text, "status=502") || strings.Contains(text, armsim.ClientSecret) || strings.Contains(text, "eyJ") {
		t.Errorf("logged %s", text)
	}
}

func TestRetryAfterHeader(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "17": 17 * time.Second, "999999999": maxRetryAfter,
		"Mon, 02 Jan 2006 15:04:05 GMT": 0, "Fri, 01 Jan 2200 00:00:00 GMT": maxRetryAfter,
	} {
		if got := retryAfter(http.Header{"Retry-After": {text}}); got != want {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	}
}
