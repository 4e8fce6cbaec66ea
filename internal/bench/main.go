//go:build linux

// Command bench measures azdrift and Terraform on generated fleets, against the
// simulator, and prints the figures of docs/development/benchmarks.md. Run it with make bench.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// bench is one run of the benchmark.
type bench struct {
	azdrift, prefix string
	// terraform is what its refresh took, if that has been measured.
	terraform cost
}

func main() {
	var err error
	azdrift := flag.String("azdrift", "bin/azdrift", "the `binary` to measure")
	prefix := flag.String("terraform", ".tools/conformance", "the `prefix` that internal/conformance/install.sh was given")
	only := flag.String("rows", "", "measure only these `groups`, with commas between: "+strings.Join(groupNames(), ", "))
	flag.Parse()
	switch flag.Arg(0) {
	case "simulate":
		err = simulate()
	case "summarise":
		err = summarise(flag.Arg(1))
	case "read":
		err = readState(flag.Arg(1))
	default:
		err = run(*azdrift, *prefix, *only)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(azdrift, prefix, only string) error {
	chosen := strings.Split(cmp.Or(only, strings.Join(groupNames(), ",")), ",")
	for _, name := range chosen {
		if !slices.Contains(groupNames(), name) {
			return fmt.Errorf("no rows are named %q; there are %s", name, strings.Join(groupNames(), ", "))
		}
	}
	azdrift, binaryErr := filepath.Abs(azdrift)
	prefix, prefixErr := filepath.Abs(prefix)
	if err := errors.Join(binaryErr, prefixErr); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("%d cores of %s, %s, load %.4s\n\n", runtime.NumCPU(), procField("/proc/cpuinfo", "model name"), runtime.Version(), load)
	fmt.Println("| Work | Measured | Target | Result |\n|---|---|---|---|")
	b := &bench{azdrift: azdrift, prefix: prefix}
	for _, g := range groups {
		if !slices.Contains(chosen, g.name) {
			continue
		}
		if err := g.measure(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
	}
	return nil
}

// target is a goal, and how a measurement stands against it.
type target struct{ goal, verdict string }

func judged(goal string, met bool, format string, args ...any) target {
	verdict := "**missed**"
	if met {
		verdict = "met"
	}
	if format != "" {
		verdict += ": " + fmt.Sprintf(format, args...)
	}
	return target{goal, verdict}
}

// row prints a line of the table, and one more for each further target.
func row(work, measured string, targets ...target) {
	if len(targets) == 0 {
		targets = []target{{}}
	}
	for _, t := range targets {
		fmt.Printf("| %s | %s | %s | %s |\n", work, measured, t.goal, t.verdict)
		work, measured = "", ""
	}
}
