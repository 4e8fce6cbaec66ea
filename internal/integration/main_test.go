//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/azdrift/azdrift/internal/clitest"
)

const account = "devstoreaccount1"

var (
	accountKey = base64.StdEncoding.EncodeToString([]byte("a key for the tests alone"))
	binary     string
	// azurite serves blobs.
	azurite, azuriteQueues *url.URL
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	program := os.Getenv("AZDRIFT_AZURITE")
	if program == "" {
		return errors.New("AZDRIFT_AZURITE is not set: run `make integration`")
	}
	dir, err := os.MkdirTemp("", "azdrift-integration")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	binary = filepath.Join(dir, "azdrift")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "../../cmd/azdrift").CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w\n%s", err, output)
	}

	for service, address := range map[string]**url.URL{"blob": &azurite, "queue": &azuriteQueues} {
		var end func()
		if *address, end, err = startAzurite(ctx, filepath.Join(filepath.Dir(program), "azurite-"+service), service, dir); err != nil {
			return fmt.Errorf("start Azurite's %s service: %w", service, err)
		}
		defer end()
	}
	m.Run() // The test binary exits with its result.
	return nil
}

func startAzurite(ctx context.Context, program, service, dir string) (address *url.URL, end func(), err error) {
	ctx, stop := context.WithCancel(ctx)
	// The SDK asks for a newer version of the API than Azurite knows by name.
	server := exec.CommandContext(ctx, program, "--"+service+"Host", "127.0.0.1", "--"+service+"Port", "0",
		"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")
	server.Dir, server.Stderr = dir, os.Stderr
	server.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+account+":"+accountKey)
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		stop()
		return nil, nil, err
	}
	end = func() {
		stop()
		_ = server.Wait() // It was killed.
	}
	giveUp := time.AfterFunc(2*time.Minute, stop)
	listening := regexp.MustCompile(`listens on (http://127\.0\.0\.1:\d+)`)
	for lines := bufio.NewScanner(output); address == nil && lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			address, _ = url.Parse(match[1])
		}
	}
	if giveUp.Stop(); address == nil {
		end()
		return nil, nil, errors.New("it never listened")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return address, end, nil
}

// world is the ARM simulator and Azurite. azdrift reaches Azurite through a
// proxy that records each request; the test itself goes straight there.
type world struct {
	*clitest.World
	hook    *clitest.Webhook
	service *azblob.Client
	url     string

	mutex    sync.Mutex
	requests []string
	// before, if set, sees each request before Azurite does.
	before func(*http.Request)
}

func newWorld(t *testing.T) *world {
	w := &world{World: clitest.New(t)}
	w.hook = w.Webhook()
	credential, err := azblob.NewSharedKeyCredential(account, accountKey)
	w.Must(err)
	w.service, err = azblob.NewClientWithSharedKeyCredential(azurite.String()+"/"+account, credential, nil)
	w.Must(err)
	forward := httputil.NewSingleHostReverseProxy(azurite)
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mutex.Lock()
		if w.requests = append(w.requests, r.Method+" "+r.URL.Path); w.before != nil {
			w.before(r)
		}
		w.mutex.Unlock()
		forward.ServeHTTP(out, r)
	}))
	t.Cleanup(proxy.Close)
	w.url = proxy.URL + "/" + account + "/"
	w.Write("ca.pem", string(w.Azure.CAPEM()))
	w.Environ = append(w.Environ, "SSL_CERT_FILE="+w.Path("ca.pem"), "ARM_ACCESS_KEY="+accountKey)
	return w
}

func (w *world) container(name string, blobs map[string][]byte) *container.Client {
	_, err := w.service.CreateContainer(w.Context(), name, nil)
	w.Must(err)
	for blob, content := range blobs {
		_, err := w.service.UploadBuffer(w.Context(), name, blob, content, nil)
		w.Must(err)
	}
	return w.service.ServiceClient().NewContainerClient(name)
}

// onlyRead checks that azdrift read a container, and did nothing else to it.
func (w *world) onlyRead(name string) {
	w.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	requests := slices.DeleteFunc(slices.Clone(w.requests), func(r string) bool { return !strings.Contains(r, "/"+account+"/"+name) })
	if len(requests) == 0 {
		w.Errorf("no request for %s was recorded", name)
	}
	for _, request := range requests {
		if !strings.HasPrefix(request, "GET ") && !strings.HasPrefix(request, "HEAD ") {
			w.Errorf("state was written or leased: %s", request)
		}
	}
}

// azdrift runs the binary. It is safe to call from several goroutines.
func (w *world) azdrift(args ...string) clitest.Report {
	w.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(w.Context(), binary, append(args, "--format", "json", "--log-level", "debug")...)
	cmd.Env, cmd.Stdout, cmd.Stderr = w.Environ, &stdout, &stderr
	ran := cmd.Run()
	r := clitest.Report{Output: clitest.Output{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}}
	if err := json.Unmarshal(stdout.Bytes(), &r.Report); err != nil {
		w.Errorf("no report: %v\n%s", ran, r.Stderr)
	}
	for _, secret := range []string{"CANARY", accountKey, "sig="} {
		if strings.Contains(r.Stdout+r.Stderr, secret) {
			w.Errorf("%s was printed", secret)
		}
	}
	return r
}

func (w *world) wantHeard(want ...string) {
	w.Helper()
	if heard := w.hook.Heard(); !slices.Equal(heard, want) {
		w.Errorf("want to hear %q, heard %q", want, heard)
	}
}

func (w *world) until(what string, happened func() bool) {
	w.Helper()
	for began := time.Now(); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 3*time.Minute {
			w.Fatalf("%s never came", what)
		}
	}
}
