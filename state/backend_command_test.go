package state

import (
	"os"
	"testing"
	"time"
)

func TestCommandFailures(t *testing.T) {
	options := Options{Environ: []string{"PATH=" + os.Getenv("PATH"), "STATE=" + serial(1)}}
	shell := func(script string) Location { return Location{Command: []string{"sh", "-c", script}} }
	for want, location := range map[string]Location{
		"exit status 3":        shell(`echo "$STATE"; exit 3`),
		"seems to need `init`": shell(`echo 'CANARY Backend initialization required' >&2; exit 1`),
		"time limit of 50ms":   {Command: []string{"sh", "-c", "sleep 600; :"}, Timeout: 50 * time.Millisecond},
		"does not start with":  shell(`yes CANARY`),
		"more text follows":    shell(`echo "$STATE" CANARY`),
		"not found in PATH":    {Command: []string{"no-such-tofu state pull"}},
		"its directory":        {Command: []string{"sh"}, Dir: t.TempDir() + "/gone"},
		"holds no state":       shell(`cat`),
	} {
		_, _, err := fetch(t, location, options, "")
		wantFailure(t, err, want)
	}
}

func TestCommandGetsItsArgumentsAsTheyAre(t *testing.T) {
	const lineage = "$HOME; `id` *"
	read, _, err := fetch(t, Location{Command: []string{"printf", `{"version":4,"resources":[],"lineage":"%s"}`, lineage}}, Options{}, "")
	must(t, err)
	equal(t, read.Lineage, lineage)
}
