package locator

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/azdrift/azdrift/internal/secret"
)

// emulatorPrefix marks a scheme whose host is a storage emulator, and whose path
// starts with the account.
const emulatorPrefix = "azblob+"

// emulatorAccount is Azurite's, and needs no mark.
const emulatorAccount = "devstoreaccount1"

var blobHosts = []struct {
	cloud string
	host  *regexp.Regexp
}{
	{"public", regexp.MustCompile(`^([^.]+)\.(blob\.core\.windows\.net|z\d+\.blob\.storage\.azure\.net)$`)},
	{"usgovernment", regexp.MustCompile(`^([^.]+)\.blob\.core\.usgovcloudapi\.net$`)},
	{"china", regexp.MustCompile(`^([^.]+)\.blob\.core\.chinacloudapi\.cn$`)},
}

var containerName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`)

// Blob is an address in Azure Blob Storage.
type Blob struct {
	// Cloud is empty for an emulator.
	Cloud   string
	Account string
	// Endpoint is the container's URL as the service takes it, and Container as
	// [ParseBlob] does. Neither has a query.
	Endpoint, Container string
	// Path is what follows the container, unescaped.
	Path string
	SAS  secret.Value
}

// SignedContainer returns the container's URL with its SAS, if it has one.
func (b Blob) SignedContainer() string {
	return strings.TrimSuffix(b.Container+"?"+b.SAS.Reveal(), "?")
}

// IsBlob reports whether a URL is meant for Blob Storage. It goes by the text
// alone, so no credential is ever offered to a host to find out.
func IsBlob(u *url.URL) bool {
	cloud, _ := blobHost(u)
	return cloud != "" || strings.HasPrefix(u.Scheme, emulatorPrefix) ||
		IsLoopback(u.Hostname()) && strings.HasPrefix(u.Path+"/", "/"+emulatorAccount+"/")
}

func blobHost(u *url.URL) (cloud, account string) {
	for _, known := range blobHosts {
		if match := known.host.FindStringSubmatch(strings.ToLower(u.Hostname())); match != nil {
			return known.cloud, strings.TrimSuffix(match[1], "-secondary")
		}
	}
	return "", ""
}

// ParseBlob reads the URL of a container, or of something in one.
func ParseBlob(address string) (Blob, error) {
	u, err := Parse(address)
	if err != nil {
		return Blob{}, err
	}
	b := Blob{SAS: secret.New(u.RawQuery)}
	b.Cloud, b.Account = blobHost(u)
	transport := strings.TrimPrefix(u.Scheme, emulatorPrefix)
	switch {
	case !IsBlob(u) || transport != "https" && transport != "http":
		return Blob{}, errors.New("not a URL such as https://ACCOUNT.blob.core.windows.net/CONTAINER")
	case u.User != nil:
		return Blob{}, errors.New("a blob URL takes no user or password")
	case u.RawQuery != "" && !IsSAS(u.RawQuery):
		return Blob{}, errors.New("a blob URL's query must be a SAS, and no snapshot or version; ? is no wildcard here")
	case b.Cloud != "" && u.Scheme != "https":
		return Blob{}, errors.New("a storage account's URL must start with https://")
	case b.Cloud == "" && !IsLoopback(u.Hostname()):
		return Blob{}, errors.New(u.Scheme + ":// is for an emulator on loopback")
	}
	root, path := "://"+strings.ToLower(u.Host)+"/", strings.TrimPrefix(u.Path, "/")
	if b.Cloud == "" {
		b.Account, path, _ = strings.Cut(path, "/")
		root += url.PathEscape(b.Account) + "/"
	}
	container, path, _ := strings.Cut(path, "/")
	if !containerName.MatchString(container) {
		return Blob{}, errors.New("the URL must name one container: 3 to 63 lower-case letters, digits and hyphens")
	}
	b.Endpoint, b.Container, b.Path = transport+root+container, u.Scheme+root+container, path
	return b, nil
}

// IsSAS reports whether a query is a shared access signature for current blobs.
func IsSAS(query string) bool {
	values, err := url.ParseQuery(query)
	return err == nil && values.Has("sig") && !values.Has("snapshot") && !values.Has("versionid")
}
