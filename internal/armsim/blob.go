package armsim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// The one storage account that a [BlobService] has.
const (
	blobAccount = "simulated"
	// BlobKey is "simulated-account-key", in base64.
	BlobKey = "c2ltdWxhdGVkLWFjY291bnQta2V5"
)

const maxBlobBytes = 64 << 20

// BlobService simulates Blob Storage and queues on a port of its own, with the account in
// the path as emulators have it. It shares a [Server]'s certificate and tokens.
type BlobService struct {
	httpsServer
	arm *Server

	mu         sync.Mutex
	containers map[string]map[string]*storedBlob
	queues     map[string]*Queue
	versions   int
	pageSize   int
	role       BlobRole
	skew       time.Duration
	faults     []*activeFault
	requests   []*Request
	onRequest  func(Request)
}

type storedBlob struct {
	data     []byte
	etag     string
	modified time.Time
	metadata map[string]string
	leaseID  string
	// leaseEnds is zero for a lease without an end.
	leaseEnds time.Time
}

// StartBlobService runs an account without containers. Close it yourself.
func (s *Server) StartBlobService() (*BlobService, error) {
	b := &BlobService{arm: s, containers: map[string]map[string]*storedBlob{}, queues: map[string]*Queue{}, pageSize: 5000, role: BlobContributor}
	if err := b.start(s.certificate, b.serve); err != nil {
		return nil, fmt.Errorf("start the blob service: %w", err)
	}
	return b, nil
}

// Close stops the service and drops its connections.
func (b *BlobService) Close() { b.close() }

// URL is the account's endpoint, without a trailing slash.
func (b *BlobService) URL() string { return b.url + "/" + blobAccount }

func (b *BlobService) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

func (b *BlobService) now() time.Time { return time.Now().Add(b.skew) }

// Advance moves the clock that leases and signatures expire by.
func (b *BlobService) Advance(d time.Duration) { b.locked(func() { b.skew += d }) }

// SetPageSize sets the most blobs in a page of a listing.
func (b *BlobService) SetPageSize(size int) { b.locked(func() { b.pageSize = size }) }

// OnRequest has each request shown to a function before it is served.
func (b *BlobService) OnRequest(see func(Request)) { b.locked(func() { b.onRequest = see }) }

// AddContainer creates a container, unless it exists.
func (b *BlobService) AddContainer(name string) {
	b.locked(func() {
		if b.containers[name] == nil {
			b.containers[name] = map[string]*storedBlob{}
		}
	})
}

// Put stores a blob, and its container if need be. Its lease and metadata stay.
func (b *BlobService) Put(container, name string, data []byte) {
	b.AddContainer(container)
	b.locked(func() { b.store(container, name, data) })
}

func (b *BlobService) store(container, name string, data []byte) *storedBlob {
	blob := cmp.Or(b.containers[container][name], &storedBlob{})
	b.versions++
	blob.data, blob.etag, blob.modified = data, fmt.Sprintf("0x8D%013X", b.versions), b.now()
	b.containers[container][name] = blob
	return blob
}

// Get returns a blob's content.
func (b *BlobService) Get(container, name string) (data []byte, exists bool) {
	b.locked(func() {
		if blob := b.containers[container][name]; blob != nil {
			data, exists = blob.data, true
		}
	})
	return data, exists
}

// Delete removes a blob.
func (b *BlobService) Delete(container, name string) {
	b.locked(func() { delete(b.containers[container], name) })
}

// LockState locks a blob that exists as Terraform does: with a lease that has no
// end, and a description in its metadata. A zero time leaves that out.
func (b *BlobService) LockState(container, name string, since time.Time) (unlock func()) {
	set := func(leaseID string, metadata map[string]string) {
		b.locked(func() {
			blob := b.store(container, name, b.containers[container][name].data)
			blob.leaseID, blob.leaseEnds, blob.metadata = leaseID, time.Time{}, metadata
		})
	}
	metadata := map[string]string{}
	if !since.IsZero() {
		info := encode(object{"ID": objectID, "Operation": "OperationTypeApply", "Who": "ci@runner", "Created": since.Format(time.RFC3339Nano)})
		metadata["Terraformlockid"] = base64.StdEncoding.EncodeToString(info)
	}
	set(objectID, metadata)
	return func() { set("", nil) }
}

// Inject adds a fault. Its fields about sign-in and ARM's lists do not apply,
// and paths are matched unescaped. The function returned removes it.
func (b *BlobService) Inject(fault Fault) (remove func()) {
	return addUntilRemoved(&b.mu, &b.faults, &activeFault{Fault: fault})
}

// Requests returns every request in order of arrival, with its path unescaped
// and without its body.
func (b *BlobService) Requests() (requests []Request) {
	b.locked(func() {
		for _, request := range b.requests {
			requests = append(requests, *request)
		}
	})
	return requests
}

// Writes returns every request other than a GET or a HEAD. A lease is one.
func (b *BlobService) Writes() []Request {
	return slices.DeleteFunc(b.Requests(), func(r Request) bool { return isRead(r.Method) })
}

// ClearRequests empties the log.
func (b *BlobService) ClearRequests() { b.locked(func() { b.requests = nil }) }

func (b *BlobService) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBlobBytes))
	if err != nil {
		blobFailure(http.StatusRequestEntityTooLarge, "RequestBodyTooLarge").send(w, Fault{})
		return
	}
	entry := &Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query()}
	matches := func(f *Fault) bool {
		return (f.Method == "" || f.Method == r.Method) && strings.Contains(r.URL.Path, f.Path) && strings.HasSuffix(r.URL.Path, f.PathSuffix)
	}
	var fault Fault
	var see func(Request)
	b.locked(func() { b.requests, fault, see = append(b.requests, entry), takeFault(b.faults, matches), b.onRequest })
	if see != nil {
		see(*entry)
	}
	stall(r, fault.Stall)
	var answer *reply
	b.locked(func() {
		struck := fault.Status != 0 || fault.Reset
		if !struck || fault.AfterWrite {
			answer = b.route(r, body)
		}
		if struck {
			answer = blobFailure(fault.Status, cmp.Or(fault.Code, "InternalError"))
		}
		entry.Status = answer.status
	})
	answer.send(w, fault)
}

func blobFailure(status int, code string) *reply {
	answer := respond(status, fmt.Appendf(nil, `<?xml version="1.0" encoding="utf-8"?><Error><Code>%s</Code><Message>%s.</Message></Error>`,
		html.EscapeString(code), http.StatusText(status)))
	answer.header.Set("X-Ms-Error-Code", code)
	answer.header.Set("Content-Type", "application/xml")
	return answer
}
