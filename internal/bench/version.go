//go:build linux

package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// version shows what a start costs, and how much of that is the catalog's.
func (b *bench) version(ctx context.Context) error {
	c, err := median(21, func() (cost, error) { return measure(exec.CommandContext(ctx, b.azdrift, "version"), nil) })
	if err != nil {
		return err
	}
	traced := exec.CommandContext(ctx, b.azdrift, "version")
	traced.Env = []string{"GODEBUG=inittrace=1"}
	trace, err := traced.CombinedOutput()
	var catalog float64
	for _, match := range regexp.MustCompile(`/(?:catalog|measured) @\S+ ms, (\S+) ms clock`).FindAllSubmatch(trace, -1) {
		milliseconds, _ := strconv.ParseFloat(string(match[1]), 64)
		catalog += milliseconds
	}
	row("`azdrift version`", fmt.Sprintf("%s, of which the catalog takes %.1f ms", c.wall.Round(100*time.Microsecond), catalog))
	return err
}
