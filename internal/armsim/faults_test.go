package armsim_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/internal/armsim"
)

func TestFaultsMatchAndRunOut(t *testing.T) {
	s := start(t, "stone", "sttwo")
	s.Inject(armsim.Fault{Method: "GET", PathSuffix: "/STONE", Skip: 1, Times: 2, Status: 503})
	s.expect("GET", account, "", 200, "")
	s.expect("PATCH", account, "{}", 200, "")
	s.expect("GET", account+locks, "", 200, "")
	s.expect("GET", account, "", 503, "ServiceUnavailable")
	s.expect("GET", account, "", 503, "ServiceUnavailable")
	s.expect("GET", account, "", 200, "")

	s.Inject(armsim.Throttled(1, 90*time.Second))
	equal(t, "Retry-After", s.expect("GET", account, "", 429, "TooManyRequests").header.Get("Retry-After"), "90")

	remove := s.Inject(armsim.Unregistered("Microsoft.Storage"))
	s.expect("GET", subscription+accounts, "", 409, "MissingSubscriptionRegistration")
	remove()

	s.Inject(armsim.Fault{SignIn: true, Status: 503, Message: "AADSTS90033: try later"})
	s.expect("GET", account, "", 200, "")
	if _, err := s.signIn(s.credential(), s.URL()); err == nil || !strings.Contains(err.Error(), "AADSTS90033") {
		t.Errorf("sign-in error = %v", err)
	}
}

func TestListFaults(t *testing.T) {
	s := start(t, "stone", "sttwo")
	s.SetPageSize(1)
	s.Inject(armsim.Fault{Page: 2, EmptyPage: true})
	equal(t, "with an empty page", s.pages(group+accounts), []string{"stone", "", "sttwo"})
	s.ClearFaults()

	s.Inject(armsim.Fault{Page: 2, Times: 2, LoopNextLink: true})
	equal(t, "with a loop", s.pages(group+accounts), []string{"stone", "sttwo", "sttwo", "sttwo"})

	elsewhere := start(t).URL()
	s.Inject(armsim.Fault{NextLink: elsewhere})
	equal(t, "nextLink", s.get(group+accounts, "nextLink"), elsewhere)
}

func TestBrokenConnections(t *testing.T) {
	for name, test := range map[string]struct {
		fault   armsim.Fault
		written bool
	}{
		"reset":             {armsim.Fault{Reset: true}, false},
		"reset after write": {armsim.Fault{Reset: true, AfterWrite: true}, true},
		"cut off":           {armsim.Fault{CutOff: true}, true},
	} {
		s := start(t, "stone")
		s.Inject(test.fault)
		if _, err := s.send("PUT", s.link(account+locks+"/guard"), s.Token(), lockBody(armsim.CanNotDelete, "")); err == nil {
			t.Errorf("%s: no error", name)
		}
		equal(t, name+": written", len(s.Locks()) == 1, test.written)
	}
}

func TestErrorAfterWriteIsLogged(t *testing.T) {
	s := start(t, "stone")
	s.Inject(armsim.Fault{Method: "DELETE", Status: 500, Code: "Oops", AfterWrite: true})
	s.expect("DELETE", account, "", 500, "Oops")
	s.expect("GET", account, "", 404, "ResourceNotFound")
	writes := s.Writes()
	if len(writes) != 1 || writes[0].String() != "DELETE "+account || writes[0].Status != 500 {
		t.Errorf("writes = %#v", writes)
	}
	equal(t, "requests", len(s.ARMRequests()), 2)
	s.ClearRequests()
	equal(t, "requests after clearing", len(s.Requests()), 0)
}

func TestDelaysOutlastADeadline(t *testing.T) {
	for name, delay := range map[string]func(simulator){
		"stall":   func(s simulator) { s.Inject(armsim.Fault{Stall: time.Hour}) },
		"latency": func(s simulator) { s.SetLatency(time.Hour) },
	} {
		s := start(t, "stone")
		delay(s)
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.link(account), nil)
		must(t, err)
		response, err := s.Client().Do(request)
		if err == nil {
			response.Body.Close()
		}
		cancel()
		equal(t, name+" ran into the deadline", errors.Is(err, context.DeadlineExceeded), true)
	}
}

// A client that gives up may still read for a moment, and must not find a success.
func TestAStalledRequestThatIsGivenUpGetsNoAnswer(t *testing.T) {
	s := start(t)
	s.Inject(armsim.Fault{Stall: time.Hour})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.CAPEM())
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	conn, err := dialer.DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL(), "https://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, err = io.WriteString(conn, "PUT "+account+" HTTP/1.1\r\nHost: arm\r\n\r\n")
	if err := errors.Join(err, conn.(*tls.Conn).CloseWrite()); err != nil {
		t.Fatal(err)
	}
	if answer, _ := io.ReadAll(conn); len(answer) > 0 {
		t.Errorf("got %q", answer)
	}
}
