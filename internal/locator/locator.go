// Package locator takes apart the addresses of states and ledgers, and gives
// the form of them that is safe to print.
package locator

import (
	"cmp"
	"errors"
	"io/fs"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// The second form matches a web address that has lost a slash.
var scheme = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]+://|https?:/?)`)

// What a URL's credentials are written as, outside a URL: USER:PASSWORD@, and the
// list of NAME=VALUE that a SAS or a connection string is.
var (
	userinfo   = regexp.MustCompile(`[^/\\]*:[^/\\]*@`)
	parameters = regexp.MustCompile(`(?s)\w+=[^;&]*[;&]\w+=.*`)
)

// IsURL reports whether an address is meant as a URL rather than a path.
func IsURL(address string) bool { return scheme.MatchString(address) }

// Parse reads a URL that has a host. Its error quotes nothing.
func Parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("not a valid URL; write a % as %25, and escape what is special in a password")
	}
	if strings.Contains(address, "#") {
		return nil, errors.New("not a valid URL; write a # as %23")
	}
	return u, nil
}

// Redact returns an address without its user, password and query. It does not
// rely on the address being valid: a mistyped one is the likeliest to be printed.
func Redact(address string) string {
	prefix := scheme.FindString(address)
	if prefix == "" {
		// A path, or what is left of a URL without its scheme.
		if path, query, _ := strings.Cut(address, "?"); strings.Contains(query, "=") {
			address = cmp.Or(path, "(redacted)")
		}
		return userinfo.ReplaceAllString(parameters.ReplaceAllString(address, "(redacted)"), "")
	}
	rest := address[len(prefix):]
	end := strings.IndexAny(rest+"?", "?#")
	authority, _, _ := strings.Cut(rest[:end], "/")
	at := strings.LastIndex(rest, "@")
	switch {
	case at < 0 || !strings.ContainsAny(authority, ":@"):
		return prefix + rest[:end]
	case at > end: // There is no telling a password with a ? from a query with an @.
		return prefix + "(redacted)"
	}
	return prefix + rest[at+1:end]
}

// WithoutPath returns the cause of a file system's error, which quotes no path.
func WithoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// IsLoopback reports whether a host name, without a port, is this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// SameHost reports whether two hosts, with any port, are one over HTTPS.
func SameHost(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, ":443"), strings.TrimSuffix(b, ":443"))
}
