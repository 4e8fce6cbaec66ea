package modules

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/azdrift/azdrift/internal/checkout"
)

const publicRegistry = "registry.terraform.io"

var (
	registrySource = regexp.MustCompile(`^(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost(?::\d+)?)/)?([0-9A-Za-z][\w-]*/[0-9A-Za-z][\w-]*/[0-9a-z]+)$`)
	scpSource      = regexp.MustCompile(`^[\w.-]+@([\w.-]+):/?(.+)$`)
)

// splitSubdir takes the part after "//" out of a source.
func splitSubdir(source string) (address, subdir string) {
	address, query, hasQuery := strings.Cut(source, "?")
	start := 0
	if i := strings.Index(address, "://"); i >= 0 {
		start = i + len("://")
	}
	if i := strings.Index(address[start:], "//"); i >= 0 {
		address, subdir = address[:start+i], address[start+i+2:]
	} else if parts := strings.SplitN(address, "/", 4); isShorthand(address) && len(parts) == 4 {
		address, subdir = strings.Join(parts[:3], "/"), parts[3]
	}
	if hasQuery {
		address += "?" + query
	}
	return address, subdir
}

// registryModule is a host, and NAMESPACE/NAME/PROVIDER.
type registryModule struct{ host, path string }

func (m registryModule) String() string { return m.host + "/" + m.path }

func parseRegistry(address string) (registryModule, bool) {
	parts := registrySource.FindStringSubmatch(address)
	if parts == nil || isShorthand(address) {
		return registryModule{}, false
	}
	return registryModule{host: strings.ToLower(cmp.Or(parts[1], publicRegistry)), path: parts[2]}, true
}

func isShorthand(address string) bool {
	return strings.HasPrefix(address, "github.com/") || strings.HasPrefix(address, "bitbucket.org/")
}

func isGit(address string) bool {
	return strings.HasPrefix(address, "git::") || isShorthand(address) || strings.HasPrefix(address, "git@")
}

// parseGit reads a source with no subdirectory. azdrift has no SSH key, so an
// SSH address becomes the same repository's https one.
func parseGit(address string) (checkout.Remote, error) {
	if !isGit(address) {
		return checkout.Remote{}, unsupported("only git and registry sources are fetched")
	}
	address = strings.TrimPrefix(address, "git::")
	if parts := scpSource.FindStringSubmatch(address); parts != nil {
		address = "ssh://" + parts[1] + "/" + parts[2]
	} else if isShorthand(address) {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "ssh" && u.Scheme != "file" {
		return checkout.Remote{}, unsupported("its source is not an https, ssh or file URL")
	}
	ref := u.Query().Get("ref")
	if u.RawQuery = ""; u.Scheme == "ssh" {
		u = &url.URL{Scheme: "https", Host: u.Hostname(), Path: u.Path}
		if parts := strings.Split(u.Path, "/"); u.Host == "ssh.dev.azure.com" && len(parts) == 5 {
			u.Host, u.Path = "dev.azure.com", "/"+parts[2]+"/"+parts[3]+"/_git/"+parts[4]
		}
	}
	return checkout.Remote{URL: u, Ref: ref}, nil
}
