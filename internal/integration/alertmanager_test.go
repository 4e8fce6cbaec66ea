//go:build integration

package integration

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/clitest"
)

const alertmanagerConfig = `
route: {receiver: test, group_by: [key, severity], group_wait: 0s, group_interval: 1s}
receivers: [{name: test, webhook_configs: [{url: %q, send_resolved: true}]}]
`

type alert struct {
	Labels, Annotations map[string]string
	EndsAt              time.Time
}

func (a alert) String() string {
	return a.Labels["severity"] + " " + path.Base(a.Labels["resource_id"])
}

// alertmanager is the real one, behind a proxy that keeps its address across a restart.
type alertmanager struct {
	*world
	url     string
	process atomic.Pointer[url.URL]
	stop    func()

	mutex sync.Mutex
	// delivered is what it passed on to its receiver: "firing critical stdata".
	delivered []string
}

// newAlertmanager has azdrift watch stdata, which is LRS on every side.
func newAlertmanager(t *testing.T) *alertmanager {
	t.Parallel()
	m := &alertmanager{world: newWorld(t), stop: func() {}}
	receiver := httptest.NewServer(http.HandlerFunc(m.receive))
	t.Cleanup(receiver.Close)
	m.Write("alertmanager.yml", fmt.Sprintf(alertmanagerConfig, receiver.URL))
	m.restart()
	t.Cleanup(func() { m.stop() })
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(m.process.Load()) }})
	t.Cleanup(proxy.Close)
	m.url = proxy.URL
	m.Configure(fmt.Sprintf("schedule = \"@every 1h\"\n[[source]]\nname = \"prod\"\ntf_dir = \"prod\"\n[[notify]]\ntype = \"alertmanager\"\nurl = %q\n", m.url))
	m.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	m.SetLive("stdata", "LRS")
	return m
}

func (m *alertmanager) receive(_ http.ResponseWriter, r *http.Request) {
	var group struct {
		Status string
		Alerts []alert
	}
	_ = json.NewDecoder(r.Body).Decode(&group) // What it lacks is missed by the test.
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, a := range group.Alerts {
		m.delivered = append(m.delivered, group.Status+" "+a.String())
	}
}

// command allows for Debian's build, which reads its templates only from /usr/share.
// Unless it is installed, it is shown the unpacked ones there, in a mount namespace of its own.
func (m *alertmanager) command() []string {
	m.Helper()
	program := os.Getenv("AZDRIFT_ALERTMANAGER")
	if program == "" {
		m.Fatal("AZDRIFT_ALERTMANAGER is not set: run `make integration`")
	}
	if _, err := os.Stat("/usr/share/prometheus/alertmanager/default.tmpl"); err == nil {
		return []string{program}
	}
	share := path.Join(program, "../../share")
	return []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount --bind "$0" /usr/share && exec "$@"`, share, program}
}

// restart puts a new process, which knows no alerts, in the place of the old.
func (m *alertmanager) restart() {
	m.Helper()
	words := append(m.command(), "--config.file", m.Path("alertmanager.yml"), "--storage.path", m.TempDir(),
		"--web.listen-address=127.0.0.1:0", "--cluster.listen-address=")
	ctx, kill := context.WithCancel(m.Context())
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	log, err := cmd.StderrPipe()
	m.Must(err)
	m.Must(cmd.Start())
	giveUp := time.AfterFunc(time.Minute, kill)
	defer giveUp.Stop()
	listening := regexp.MustCompile(`Listening on.*address=(127\.0\.0\.1:[1-9]\d*)`)
	var seen strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); seen.WriteString(lines.Text() + "\n") {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			m.process.Store(&url.URL{Scheme: "http", Host: match[1]})
			m.stop()
			m.stop = func() {
				kill()
				_ = cmd.Wait() // It was killed.
			}
			return
		}
	}
	m.Fatalf("Alertmanager never listened: %v\n%s", cmd.Wait(), &seen)
}

func (m *alertmanager) firing() (alerts []alert) {
	m.Helper()
	request, err := http.NewRequestWithContext(m.Context(), http.MethodGet, m.url+"/api/v2/alerts", nil)
	m.Must(err)
	response, err := http.DefaultClient.Do(request)
	m.Must(err)
	defer response.Body.Close()
	m.Must(json.NewDecoder(response.Body).Decode(&alerts))
	return alerts
}

// passLeaves runs one job, after which just these alerts must fire.
func (m *alertmanager) passLeaves(want string) {
	m.Helper()
	r := m.azdrift("run", "--once")
	if got := fmt.Sprint(m.firing()); got != want || r.Code != 0 {
		m.Fatalf("%s fire, want %s: exit %d, %v", got, want, r.Code, r.Errors)
	}
}

func (m *alertmanager) awaitDelivery(want string) {
	m.Helper()
	m.until(want, func() bool {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		return slices.Contains(m.delivered, want)
	})
}

func TestAlertmanagerShowsAnAlertFiringAndThenResolved(t *testing.T) {
	m := newAlertmanager(t)
	m.passLeaves("[]")
	m.SetLive("stdata", "GRS")
	m.passLeaves("[warning stdata]")
	m.SetLive("stdata", "ZRS")
	m.passLeaves("[critical stdata]")
	m.awaitDelivery("firing critical stdata")
	if a := m.firing()[0]; time.Until(a.EndsAt) < 7*24*time.Hour || a.Annotations["address"] != "azurerm_storage_account.stdata" {
		t.Errorf("%v until %v", a.Annotations, a.EndsAt)
	}
	m.SetLive("stdata", "LRS")
	m.passLeaves("[]")
	m.awaitDelivery("resolved critical stdata")

	m.SetLive("stdata", "ZRS")
	m.passLeaves("[critical stdata]")
	m.restart()
	m.passLeaves("[critical stdata]")
}

func TestAlertmanagerShowsAStormAsOneAlert(t *testing.T) {
	m := newAlertmanager(t)
	var accounts []clitest.Account
	for i := range 20 {
		accounts = append(accounts, clitest.Account{Name: fmt.Sprint("st", i), Config: "LRS", State: "LRS"})
	}
	m.Terraform("prod", accounts...)
	for _, step := range []struct {
		live   string
		alerts int
	}{{"GRS", 1}, {"ZRS", 1}, {"LRS", 0}} {
		for _, account := range accounts {
			m.SetLive(account.Name, step.live)
		}
		if m.azdrift("run", "--once"); len(m.firing()) != step.alerts {
			t.Fatalf("with %s, %v fire", step.live, m.firing())
		}
	}
}

func TestAlertmanagerKeepsAnAlertThatCannotBeChecked(t *testing.T) {
	m := newAlertmanager(t)
	m.SetLive("stdata", "ZRS")
	m.passLeaves("[critical stdata]")
	m.Write("prod/terraform.tfstate", "{")
	m.azdrift("run", "--once")
	if alerts := m.firing(); len(alerts) != 2 || !strings.Contains(fmt.Sprint(alerts), "critical stdata") {
		t.Errorf("%v fire, want the finding and the failure", alerts)
	}
	m.Terraform("prod", clitest.Account{Name: "stdata", Config: "LRS", State: "LRS"})
	m.passLeaves("[critical stdata]")
}

func TestAlertmanagerHasItsAlertsBackBetweenHourlyPasses(t *testing.T) {
	m := newAlertmanager(t)
	m.SetLive("stdata", "ZRS")
	daemon := exec.CommandContext(t.Context(), binary, "run")
	daemon.Env = m.Environ
	m.Must(daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() }) // It was killed.
	fires := func() bool { return fmt.Sprint(m.firing()) == "[critical stdata]" }
	m.until("the alert", fires)
	m.restart()
	m.Azure.ClearRequests()
	m.until("the alert to be resent", fires)
	if requests := m.Azure.ARMRequests(); len(requests) > 0 {
		t.Errorf("a pass ran: %v", requests)
	}
}
