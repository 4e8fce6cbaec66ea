// Package armsim simulates Azure Resource Manager, Resource Graph and Entra sign-in
// over HTTPS on loopback, closely enough for the Azure SDK and the azurerm provider.
//
// Requests over HTTPS are held to Azure's rules. The Go methods stand for what
// happens behind a client's back: they pass over locks, rights and faults, and
// stay out of the request log. All methods are safe for concurrent use.
package armsim

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

const maxRequestBytes = 4 << 20

// Server is a running simulator.
type Server struct {
	httpsServer
	certificate tls.Certificate
	caPEM       []byte
	client      *http.Client

	mu      sync.Mutex
	store   store
	tokens  map[string]*token
	denials []*denial
	hidden  map[string]bool
	// unlisted names the properties that a test has taken out of every list.
	unlisted []string
	faults   []*activeFault
	requests []*Request
	// unseenLocks holds, by key, how many more reads will miss a new lock.
	unseenLocks map[string]int
	lastCreated time.Time
	graph       graph
	history     history
	quotas      quotas
	now         func() time.Time

	pageSize          int
	latency           time.Duration
	tokenLifetime     time.Duration
	lockDelay         int
	noMigrationStatus int
}

// Start runs an empty simulator on a free port of 127.0.0.1.
func Start() (*Server, error) {
	certificate, caPEM, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("make the simulator's certificate: %w", err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	s := &Server{
		certificate: certificate,
		caPEM:       caPEM,
		client: &http.Client{Transport: &http.Transport{
			TLSClientConfig:     &tls.Config{RootCAs: roots},
			MaxIdleConnsPerHost: 64,
		}},
		store:             newStore(),
		tokens:            map[string]*token{},
		unseenLocks:       map[string]int{},
		hidden:            map[string]bool{},
		graph:             graph{results: map[string]graphResult{}},
		quotas:            quotas{spent: map[quotaKey][]time.Time{}},
		now:               time.Now,
		pageSize:          461,
		tokenLifetime:     time.Hour,
		noMigrationStatus: http.StatusOK,
	}
	s.store.onChange = s.recordChange
	if err := s.start(certificate, s.serve); err != nil {
		return nil, fmt.Errorf("start the simulator: %w", err)
	}
	return s, nil
}

// Close stops the simulator and drops its connections, stalled ones too.
func (s *Server) Close() {
	s.close()
	s.client.CloseIdleConnections()
}

// URL is both the Resource Manager endpoint and the sign-in authority. It has
// no trailing slash.
func (s *Server) URL() string { return s.url }

// CAPEM is the certificate to trust, in the form SSL_CERT_FILE takes.
func (s *Server) CAPEM() []byte { return s.caPEM }

// Client returns an HTTP client that trusts this simulator and nothing else.
func (s *Server) Client() *http.Client { return s.client }

// SetLatency delays every ARM answer.
func (s *Server) SetLatency(latency time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = latency
}

// call is one request on its way through the simulator.
type call struct {
	*http.Request
	body   []byte
	signIn bool
	cursor cursor
	fault  Fault
	target *ref // Set for ARM requests, once the path is parsed.
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		failure(http.StatusRequestEntityTooLarge, "RequestContentTooLarge", "The request body could not be read.").sendJSON(w, Fault{})
		return
	}
	c := &call{Request: r, body: body, signIn: isSignIn(r.URL.Path), cursor: parseCursor(r.URL.Query())}
	entry, delay := s.admit(c)
	stall(r, delay)
	s.answer(c, entry).sendJSON(w, c.fault)
}

// stall drops the connection if the client gives up. A handler that returned would answer 200.
func stall(r *http.Request, delay time.Duration) {
	if delay == 0 {
		return
	}
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

// admit logs a request, picks its fault and says how long it has to wait.
func (s *Server) admit(c *call) (*Request, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.fault = takeFault(s.faults, c.matches)
	delay := c.fault.Stall
	if !c.signIn {
		delay += s.latency
	}
	return s.record(c), delay
}

func (s *Server) answer(c *call, entry *Request) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := c.fault.apply(func() *reply { return s.route(c) })
	entry.Status = answer.status
	return answer
}

func (s *Server) route(c *call) *reply {
	switch {
	case strings.HasSuffix(c.URL.Path, tokenPath):
		return s.grantToken(c)
	case c.signIn:
		return s.openIDConfiguration(c)
	case c.URL.Path == metadataPath:
		return s.cloudMetadata(c)
	}
	if refusal := s.authenticate(c); refusal != nil {
		return refusal
	}
	defer s.actAs(callerActor)()
	return s.manage(c)
}
