package state

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	maxRedirects = 5
	maxAttempts  = 4
	firstBackoff = 100 * time.Millisecond
	// longestWait is the longest Retry-After that is waited out.
	longestWait = 20 * time.Second
)

// web sends GET requests for the HTTP and HCP backends. Its errors hold no URL,
// since one that a server hands out can be signed.
type web struct {
	client http.Client
	// authorization is sent to home and nowhere else.
	home          string
	authorization string
}

func newWeb(options Options, home *url.URL, authorization string) *web {
	w := &web{home: origin(home), authorization: authorization}
	if options.HTTPClient != nil {
		w.client = *options.HTTPClient
	}
	w.client.CheckRedirect = w.redirect
	return w
}

func origin(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

var (
	errRedirectLoop = &Error{message: fmt.Sprintf("redirected more than %d times", maxRedirects)}
	errDowngrade    = &Error{message: "sent on from https to an address without TLS, which azdrift does not follow"}
)

// redirect is stricter than net/http, which keeps credentials for subdomains and
// other ports, and gives the previous URL away as the referrer.
func (w *web) redirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return errRedirectLoop
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errDowngrade
	}
	next.Header.Del("Referer")
	w.authorize(next)
	return nil
}

func (w *web) authorize(request *http.Request) {
	request.Header.Del("Authorization")
	if w.authorization != "" && origin(request.URL) == w.home {
		request.Header.Set("Authorization", w.authorization)
	}
}

// get returns an answer of any status, after trying again on those that pass.
func (w *web) get(ctx context.Context, u *url.URL, header http.Header) (*http.Response, error) {
	request := (&http.Request{Method: http.MethodGet, URL: u, Header: header}).WithContext(ctx)
	request.Header.Set("User-Agent", "azdrift")
	w.authorize(request)
	for attempt := 1; ; attempt++ {
		wait := firstBackoff << (attempt - 1)
		response, err := w.client.Do(request)
		if err != nil {
			if lasting := lastingFailure(ctx, err); lasting != nil {
				return nil, lasting
			}
			if attempt == maxAttempts {
				return nil, unanswered(err)
			}
		} else {
			if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
				wait = max(wait, time.Duration(seconds)*time.Second)
			}
			passing := response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
			if !passing || attempt == maxAttempts || wait > longestWait {
				response.Body = download{ctx, response.Body}
				return response, nil
			}
			response.Body.Close()
		}
		if err := pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// lastingFailure returns nil if another try could fare better.
func lastingFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{message: "the server's TLS certificate is not trusted", hint: "Name the authority's certificate in SSL_CERT_FILE."}
	}
	return nil
}

func unanswered(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return &Error{message: "the host's name does not resolve", hint: "Check the URL, DNS and HTTPS_PROXY."}
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return errors.New("the connection was refused")
	}
	return errors.New("the connection failed")
}

// download words the errors of a body, whose own have local ports in them and
// so would read as a new failure on each pass.
type download struct {
	ctx context.Context
	io.ReadCloser
}

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	switch {
	case err == nil || err == io.EOF:
		return n, err
	case d.ctx.Err() != nil:
		return n, interrupted(d.ctx)
	}
	return n, errors.New("the connection broke during the download")
}

// refusal leaves out the server's own words, which can echo the request.
func refusal(response *http.Response, hint string) error {
	message := fmt.Sprintf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	return &Error{message: strings.TrimSpace(message), hint: hint}
}
