package checkout

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/azdrift/azdrift/internal/locator"
)

const (
	maxRedirects = 5
	// answerTimeout is how long a server may take to start its answer.
	answerTimeout = time.Minute
)

var errNotHTTPS = errors.New("only https is used, or http on loopback")

// Web returns the client that the cache fetches with. It speaks only https, or
// http on loopback, limits what it downloads, and drops the credential at a
// redirect to another host or port.
func (c *Cache) Web() *http.Client { return c.web }

var standardTransport = sync.OnceValue(func() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = answerTimeout
	return transport
})

func guarded(given *http.Client) *http.Client {
	next := standardTransport()
	if given != nil && given.Transport != nil {
		next = given.Transport
	}
	return &http.Client{Transport: limited{next}, CheckRedirect: func(request *http.Request, via []*http.Request) error {
		first := via[0].URL
		switch {
		case len(via) > maxRedirects:
			return errors.New("too many redirects")
		case request.URL.Scheme != "https" && first.Scheme == "https":
			return errNotHTTPS
		case !SameHost(request.URL, first):
			request.Header.Del("Authorization")
			request.Header.Del("Referer")
		}
		return nil
	}}
}

type limited struct{ next http.RoundTripper }

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isSafe(request.URL) {
		return nil, errNotHTTPS
	}
	response, err := l.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxDownloadBytes)
	return response, nil
}

func isSafe(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && locator.IsLoopback(u.Hostname())
}

// SameHost compares hosts and ports.
func SameHost(a, b *url.URL) bool {
	return strings.EqualFold(strings.TrimSuffix(a.Host, ":443"), strings.TrimSuffix(b.Host, ":443"))
}

// Cause says why a request failed, without its URL, which may hold a secret.
func Cause(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the download is larger than the limit of %d MiB", maxDownloadBytes>>20)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its TLS certificate is not trusted; name the authority's certificate in SSL_CERT_FILE")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the name does not resolve; check DNS and HTTPS_PROXY")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("time ran out before the server had answered")
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if strings.Contains(failed.Err.Error(), "Location") {
			return errors.New("it redirects to an address that is not valid")
		}
		return failed.Err
	}
	return err
}
