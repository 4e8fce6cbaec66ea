//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/clitest"
	"github.com/azdrift/azdrift/internal/gittest"
	"github.com/azdrift/azdrift/internal/report"
)

// pass runs the real command once, with no git program in reach.
func (s site) pass() (r report.Report) {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "azdrift", "run", "--once", "--format", "json")
	cmd.Env = append([]string{"PATH=", "CACHE_DIRECTORY=" + s.Path("cache")}, s.Environ...)
	out, err := cmd.Output()
	if json.Unmarshal(out, &r) != nil || strings.Contains(string(out), s.Path("cache")) {
		s.Fatalf("no report, or one that names the cache (%v):\n%s", err, out)
	}
	return r
}

func TestACommitResolvesTheFindingAndReleasesTheLock(t *testing.T) {
	const releaseAfter = time.Second
	s := newSite(t)
	repo := gittest.Init(t, s.Path("repo"))
	commit := func(replication string) string {
		s.Terraform("repo/envs/prod", clitest.Account{Name: "stdata", Config: replication})
		s.Must(os.Remove(s.Path("repo/envs/prod/terraform.tfstate")))
		return repo.Commit(nil)
	}
	wantLocks := func(want int, when string) {
		t.Helper()
		if locks := s.Azure.Locks(); len(locks) != want {
			t.Fatalf("%s, the locks are %v", when, locks)
		}
	}
	s.Configure(`[[source]]
name = "prod"
state = "prod/terraform.tfstate"
repo = "` + repo.URL().String() + `"
ref = "main"
tf_dir = "envs/prod"
[locks]
mode = "enforce"
release_after = "` + releaseAfter.String() + "\"\n" + s.hook.Table(""))

	// State has been refreshed, so only the configuration shows the danger.
	s.Terraform("prod", clitest.Account{Name: "stdata", State: "ZRS"})
	s.SetLive("stdata", "ZRS")
	dangerous := commit("LRS")
	r := s.pass()
	if len(r.Findings) != 1 || r.Findings[0].Commit != dangerous || r.Findings[0].Position.File != "envs/prod/main.tf" ||
		!strings.Contains(strings.Join(r.Findings[0].Steps, "\n"), "-chdir=envs/prod ") {
		t.Fatalf("got %+v", r)
	}
	s.wantHeard("new stdata")
	wantLocks(1, "with the danger open")

	fixed := commit("ZRS")
	s.Must(os.Rename(repo.Dir, repo.Dir+".away"))
	s.pass()
	time.Sleep(releaseAfter)
	if r := s.pass(); r.Complete {
		t.Error("a pass that could not fetch was complete")
	}
	if heard := strings.Join(s.hook.Heard(), " "); strings.Contains(heard, "resolved") {
		t.Errorf("while the fetch failed, the receiver heard %s", heard)
	}
	wantLocks(1, "while the fetch fails")

	s.Must(os.Rename(repo.Dir+".away", repo.Dir))
	if r := s.pass(); !r.Complete || len(r.Findings) > 0 || r.Sources[0].Commit != fixed {
		t.Fatalf("got %+v", r)
	}
	if heard := strings.Join(s.hook.Heard(), " "); !strings.Contains(heard, "resolved stdata") {
		t.Errorf("after the fix, the receiver heard %s", heard)
	}
	wantLocks(1, "before release_after")
	time.Sleep(releaseAfter)
	s.pass()
	wantLocks(0, "after release_after")
}
