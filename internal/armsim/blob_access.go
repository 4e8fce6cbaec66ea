package armsim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const storageAudience = "https://storage.azure.com"

// BlobRole is what the identity may do to blobs, in the letters of a SAS.
type BlobRole string

// The roles. Owner and Contributor amount to NoBlobRole.
const (
	NoBlobRole      BlobRole = ""
	BlobReader      BlobRole = "rl"
	BlobContributor BlobRole = "rwl"
)

// SetRole gives the identity a role; the default is [BlobContributor].
func (b *BlobService) SetRole(role BlobRole) { b.locked(func() { b.role = role }) }

// SAS returns the query of a container's SAS that lasts an hour.
func (b *BlobService) SAS(container, permissions string) string {
	query := url.Values{"sv": {"2022-11-02"}, "sr": {"c"}, "sp": {permissions}, "se": {time.Now().Add(time.Hour).UTC().Format(time.RFC3339)}}
	query.Set("sig", signSAS(container, query))
	return query.Encode()
}

func (b *BlobService) authorize(r *http.Request, container, name string) *reply {
	granted, refusal := b.permissions(r, container)
	needed := "w"
	switch {
	case refusal != nil:
		return refusal
	case isRead(r.Method) && name == "":
		needed = "l"
	case isRead(r.Method):
		needed = "r"
	}
	if !strings.Contains(granted, needed) {
		return blobFailure(http.StatusForbidden, "AuthorizationPermissionMismatch")
	}
	return nil
}

func (b *BlobService) permissions(r *http.Request, container string) (string, *reply) {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	query := r.URL.Query()
	switch {
	case query.Has("sig") && scheme == "":
		expiry, err := time.Parse(time.RFC3339, query.Get("se"))
		if err == nil && b.now().Before(expiry) && query.Get("sig") == signSAS(container, query) {
			return query.Get("sp"), nil
		}
	case query.Has("sig"):
	case scheme == "SharedKey":
		if credential == blobAccount+":"+signRequest(r) {
			return string(BlobContributor), nil
		}
	case scheme == "Bearer":
		if !b.arm.validToken(credential, storageAudience) {
			return "", blobFailure(http.StatusUnauthorized, "InvalidAuthenticationInfo")
		}
		return string(b.role), nil
	default:
		return "", blobFailure(http.StatusUnauthorized, "NoAuthenticationInformation")
	}
	return "", blobFailure(http.StatusForbidden, "AuthenticationFailed")
}

func (s *Server) validToken(bearer, audience string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	issued := s.tokens[bearer]
	return issued != nil && issued.audience == audience && time.Now().Before(issued.expires)
}

func signWithKey(lines []string) string {
	key, _ := base64.StdEncoding.DecodeString(BlobKey)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(strings.Join(lines, "\n")))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func signSAS(container string, query url.Values) string {
	lines := []string{query.Get("sp"), query.Get("st"), query.Get("se"), "/blob/" + blobAccount + "/" + container}
	for _, field := range []string{"si", "sip", "spr", "sv", "sr", "snapshot", "ses", "rscc", "rscd", "rsce", "rscl", "rsct"} {
		lines = append(lines, query.Get(field))
	}
	return signWithKey(lines)
}

func signRequest(r *http.Request) string {
	length := ""
	if r.ContentLength > 0 {
		length = strconv.FormatInt(r.ContentLength, 10)
	}
	lines := []string{r.Method, r.Header.Get("Content-Encoding"), r.Header.Get("Content-Language"), length}
	for _, name := range []string{"Content-MD5", "Content-Type", "Date", "If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range"} {
		lines = append(lines, r.Header.Get(name))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if strings.HasPrefix(name, "X-Ms-") {
			lines = append(lines, strings.ToLower(name)+":"+r.Header.Get(name))
		}
	}
	lines = append(lines, "/"+blobAccount+r.URL.EscapedPath())
	query := r.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		lines = append(lines, strings.ToLower(name)+":"+strings.Join(query[name], ","))
	}
	return signWithKey(lines)
}
