//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/azdrift/azdrift/internal/armsim"
)

// site is a fleet, live in a simulator, and a directory for its files.
type site struct {
	*bench
	fleet fleet
	azure *simulator
	dir   string
	// sources is that part of the settings file.
	sources string
}

// onSite gives work a site, and clears it away afterwards.
func (b *bench) onSite(ctx context.Context, f fleet, work func(*site) error) error {
	dir, err := os.MkdirTemp("", "azdrift-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	azure, err := startSimulator(ctx, f)
	if err != nil {
		return err
	}
	defer azure.stop()
	s := &site{bench: b, fleet: f, azure: azure, dir: dir}
	if err := errors.Join(writeFile(s.path("ca.pem"), azure.ca), s.configure("")); err != nil {
		return err
	}
	return work(s)
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) lay(l layout) (err error) {
	if s.sources, err = s.fleet.write(s.dir, l); err != nil {
		return err
	}
	return s.configure("")
}

func (s *site) configure(more string) error {
	return writeFile(s.path("azdrift.toml"), fmt.Sprintf(
		"%s\n%s[ledger]\npath = \"ledger\"\n\n[azure]\ncredential = \"environment\"\nresource_manager = %[3]q\nauthority = %[3]q\n",
		more, s.sources, s.azure.url))
}

// command inherits nothing from the environment, so no real credential is in reach.
func (s *site) command(ctx context.Context, binary string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir = s.dir
	command.Env = []string{
		"HOME=" + s.dir, "SSL_CERT_FILE=" + s.path("ca.pem"), "AZDRIFT_CONFIG=" + s.path("azdrift.toml"),
		"ARM_TENANT_ID=" + armsim.TenantID, "ARM_CLIENT_ID=" + armsim.ClientID, "ARM_CLIENT_SECRET=" + armsim.ClientSecret,
		"ARM_METADATA_HOSTNAME=" + strings.TrimPrefix(s.azure.url, "https://"), "ARM_PROVIDER_ENHANCED_VALIDATION=false",
		"CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + s.path("terraformrc"), "TF_INPUT=0",
	}
	return command
}

// counted adds a run's requests to its cost.
func (s *site) counted(c cost, err error) (cost, error) {
	requests, countErr := s.azure.count()
	c.requests, c.writes = requests.Requests, requests.Writes
	return c, errors.Join(err, countErr)
}

// report runs a scan, which fails unless it checks everything, into a file.
func (s *site) report(ctx context.Context, format string, args ...string) (cost, error) {
	out, err := os.Create(s.path("report." + format))
	if err != nil {
		return cost{}, err
	}
	defer out.Close()
	command := s.command(ctx, s.azdrift, append([]string{"scan", "--fail-on", "never", "--format", format}, args...)...)
	command.Stdout = out
	return s.counted(measure(command, nil))
}

// scan also holds the report to the right answer, since a wrong one may be quicker.
func (s *site) scan(ctx context.Context, args ...string) (cost, error) {
	c, err := s.report(ctx, "json", args...)
	if err != nil {
		return c, err
	}
	got, err := s.summary(ctx)
	if err != nil {
		return c, err
	}
	want := summary{Checked: s.fleet.size(), Critical: s.fleet.findings()}
	if s.sources == "" {
		want.StateOnly = want.Checked
	}
	if got != want || c.writes > 0 {
		return c, fmt.Errorf("the scan made %d writes and reported %+v, not %+v", c.writes, got, want)
	}
	return c, nil
}

// summary is the part of a JSON report that shows the work was done.
type summary struct {
	Checked, Unchecked, Critical, Warning, Info int
	StateOnly                                   int `json:"state_only"`
}

// summary has a child read the last JSON report: a later one would inherit this process's peak.
func (s *site) summary(ctx context.Context) (got summary, err error) {
	printed, err := self(ctx, "summarise", s.path("report.json")).Output()
	if err == nil {
		err = json.Unmarshal(printed, &got)
	}
	return got, err
}

func summarise(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var report struct{ Summary summary }
	if err := json.Unmarshal(text, &report); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(report.Summary)
}

// refresh runs Terraform on the first team's directory. Quotas are off for it:
// they would stretch its 5,000 requests over half an hour.
func (s *site) refresh(ctx context.Context) (cost, error) {
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(s.prefix, "plugins"))
	terraform := func(args ...string) *exec.Cmd {
		return s.command(ctx, filepath.Join(s.prefix, "bin", "terraform"), append([]string{"-chdir=" + teamName(0)}, args...)...)
	}
	if err := writeFile(s.path("terraformrc"), mirror); err != nil {
		return cost{}, err
	}
	if _, err := measure(terraform("init"), nil); err != nil {
		return cost{}, err
	}
	if _, err := s.azure.tell(order{Quotas: false}); err != nil {
		return cost{}, err
	}
	return s.counted(measure(terraform("plan", "-refresh-only"), residentTree))
}
