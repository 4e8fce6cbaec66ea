//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"time"
)

// watched is what a daemon's first passes took.
type watched struct {
	passes []watchedPass
	// memory is the peak of the whole run, the status page included.
	memory   int64
	writes   int
	page     time.Duration
	pageSize int64
	// messages and messageBytes are what a Teams channel was sent.
	messages, messageBytes atomic.Int64
}

// watchedPass is a pass, and what it cost.
type watchedPass struct {
	passLine
	cpu time.Duration
	// ledger is the ledger's file after it.
	ledger os.FileInfo
}

// The second pass is the first to have a ledger, so the third is the first like the one before.
const watchedPasses = 3

// passLine is what the daemon logs of a pass.
type passLine struct {
	Msg, Result, Took, URL string
	Checked, Critical      int
	StatesRead             int `json:"states_read"`
	Evaluated              int `json:"configurations_evaluated"`
}

func (b *bench) laterPass(ctx context.Context) error {
	return b.onSite(ctx, large, func(s *site) error {
		if err := s.lay(forEachLayout); err != nil {
			return err
		}
		time.Sleep(3 * time.Second) // A state that was only just written is read again.
		return s.daemonRows(ctx, "100,000 accounts, the daemon with locks enforced", 0)
	})
}

// daemonRows judges the later passes, and the memory if it has a target.
func (s *site) daemonRows(ctx context.Context, work string, megabytes int64) error {
	w, err := s.watch(ctx)
	if err != nil {
		return err
	}
	first, second, third := w.passes[0], w.passes[1], w.passes[2]
	share := float64(third.cpu) / float64(first.cpu)
	targets := []target{
		judged("a later pass in a third of the CPU", share <= 1.0/3, "%.0f%%", 100*share),
		judged("no state read or configuration evaluated again", first.StatesRead > 0 && second.StatesRead+second.Evaluated+third.StatesRead+third.Evaluated == 0, ""),
		judged("no write to Azure or the ledger", w.writes == 0 && third.ledger.ModTime().Equal(second.ledger.ModTime()), ""),
	}
	if megabytes > 0 {
		targets = append(targets, under(megabytes, w.memory))
	}
	row(work, fmt.Sprintf("passes of %s (%s of CPU), %s (%s) and %s (%s), %d MB; ledger %d MB; page %d kB in %.2f s; Teams messages: %d, %d kB",
		first.Took, first.cpu, second.Took, second.cpu, third.Took, third.cpu, w.memory/megabyte, third.ledger.Size()/megabyte,
		w.pageSize/1000, w.page.Seconds(), w.messages.Load(), w.messageBytes.Load()/1000), targets...)
	return nil
}

// runningDaemon is azdrift run, with its log as JSON.
type runningDaemon struct {
	pid  int
	log  io.Reader
	stop func()
}

// startDaemon runs the daemon until it is stopped, or its time is up.
func (s *site) startDaemon(ctx context.Context, settings string, limit time.Duration) (*runningDaemon, error) {
	if err := s.configure(settings); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	cmd := s.command(ctx, s.azdrift, "run", "--log-format", "json")
	log, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		cancel()
		return nil, err
	}
	return &runningDaemon{cmd.Process.Pid, log, func() {
		cancel()
		_ = cmd.Wait() // It was killed.
	}}, nil
}

// watch runs the daemon with locks enforced if there is nothing to lock, so that
// it could write to Azure, and with a Teams channel.
func (s *site) watch(ctx context.Context) (*watched, error) {
	w := &watched{}
	channel := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		w.messages.Add(1)
		w.messageBytes.Add(size)
	}))
	defer channel.Close()
	settings := fmt.Sprintf("schedule = \"@every 20s\"\nlisten = \"127.0.0.1:0\"\n\n[[notify]]\ntype = \"teams\"\nurl = %q\n", channel.URL)
	if s.fleet.findings() == 0 {
		settings += "\n[locks]\nmode = \"enforce\"\n"
	}
	daemon, err := s.startDaemon(ctx, settings, 5*time.Minute)
	if err != nil {
		return nil, err
	}
	defer daemon.stop()
	address, err := w.follow(daemon, s)
	if err != nil {
		return nil, err
	}
	if err := w.loadPage(ctx, address); err != nil {
		return nil, err
	}
	w.memory = statusBytes(daemon.pid, "VmHWM")
	requests, err := s.azure.count()
	w.writes = requests.Writes
	return w, err
}

// follow reads the log until enough passes have ended, and returns where the daemon listens.
func (w *watched) follow(daemon *runningDaemon, s *site) (address string, err error) {
	lines, last, f := bufio.NewScanner(daemon.log), "", s.fleet
	for spent := time.Duration(0); lines.Scan(); {
		var line passLine
		if last = lines.Text(); json.Unmarshal(lines.Bytes(), &line) != nil {
			continue
		}
		if line.Msg == "listening" {
			address = line.URL
		}
		if line.Msg != "pass" {
			continue
		}
		if line.Result != "complete" || line.Checked != f.size() || line.Critical != f.findings() {
			return "", fmt.Errorf("a pass gave the wrong answer: %s", last)
		}
		pass := watchedPass{passLine: line, cpu: cpuOf(daemon.pid) - spent}
		if pass.ledger, err = os.Stat(s.path("ledger/ledger.json")); err != nil {
			return "", err
		}
		if w.passes, spent = append(w.passes, pass), spent+pass.cpu; len(w.passes) == watchedPasses {
			return address, nil
		}
	}
	return "", fmt.Errorf("the daemon ended early: %s", last)
}

func (w *watched) loadPage(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the status page: %s", response.Status)
	}
	w.pageSize, err = io.Copy(io.Discard, response.Body)
	w.page = time.Since(start)
	return err
}
