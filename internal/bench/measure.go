//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const megabyte = 1_000_000

// cost is what a run took.
type cost struct {
	wall, cpu time.Duration
	// memory is the peak resident size, in bytes.
	memory           int64
	requests, writes int
}

func (c cost) String() string {
	text := fmt.Sprintf("%.2f s (%.2f s of CPU), %d MB", c.wall.Seconds(), c.cpu.Seconds(), c.memory/megabyte)
	if c.requests > 0 {
		text += fmt.Sprintf(", %d requests", c.requests)
	}
	return text
}

// self runs this program in one of its other roles.
func self(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "/proc/self/exe", args...)
}

// measure runs a command to its end. The kernel's peak is that of one process,
// and never less than this program's own; a sampler can add more.
func measure(command *exec.Cmd, sample func(pid int) int64) (cost, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	var ticks <-chan time.Time
	if sample != nil {
		ticks = time.Tick(100 * time.Millisecond)
	}
	for peak := int64(0); ; {
		select {
		case <-ticks:
			peak = max(peak, sample(command.Process.Pid))
		case err := <-ended:
			if err != nil {
				return cost{}, fmt.Errorf("%s: %w\n%s", command, err, &stderr)
			}
			state := command.ProcessState
			peak = max(peak, int64(state.SysUsage().(*syscall.Rusage).Maxrss)<<10) //nolint:unconvert // It is an int32 on some machines.
			return cost{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), memory: peak}, nil
		}
	}
}

// median runs something several times. It returns the run of middling time, with
// the highest peak of all.
func median(runs int, run func() (cost, error)) (cost, error) {
	costs, peak := make([]cost, runs), int64(0)
	for i := range costs {
		var err error
		if costs[i], err = run(); err != nil {
			return cost{}, err
		}
		peak = max(peak, costs[i].memory)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	costs[runs/2].memory = peak
	return costs[runs/2], nil
}

// residentTree is the resident size of a process and its descendants.
func residentTree(pid int) int64 {
	size := statusBytes(pid, "VmRSS")
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A thread may have ended.
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				size += residentTree(pid)
			}
		}
	}
	return size
}

// cpuOf is the time that a running process has had so far.
func cpuOf(pid int) (cpu time.Duration) {
	const user, system, tick = 13, 14, 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	for i, field := range strings.Fields(string(stat)) {
		if ticks, _ := strconv.Atoi(field); i == user || i == system {
			cpu += time.Duration(ticks) * tick
		}
	}
	return cpu
}

// statusBytes is zero for a process that has ended.
func statusBytes(pid int, name string) int64 {
	kilobytes, _ := strconv.ParseInt(strings.TrimSuffix(procField(fmt.Sprintf("/proc/%d/status", pid), name), " kB"), 10, 64)
	return kilobytes << 10
}

func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
