package armsim

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The one identity that the simulator knows.
const (
	TenantID     = "00000000-0000-0000-0000-0000000000aa"
	ClientID     = "00000000-0000-0000-0000-0000000000bb"
	ClientSecret = "simulated-client-secret"
	// FederatedToken is the OIDC token accepted as a client assertion. So is
	// any JWT that ClientID issued about itself, as a certificate credential
	// does; its signature is not checked.
	FederatedToken = "simulated-federated-token"
)

const (
	objectID      = "00000000-0000-0000-0000-0000000000cc"
	tokenPath     = "/oauth2/v2.0/token"
	discoveryPath = "/v2.0/.well-known/openid-configuration"
)

type token struct {
	audience string
	expires  time.Time
}

// SetTokenLifetime sets how long new tokens last; the default is an hour.
// azidentity reuses no token that has under five minutes left.
func (s *Server) SetTokenLifetime(lifetime time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokenLifetime = lifetime
}

// ExpireTokens makes ARM refuse every token issued so far.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, issued := range s.tokens {
		issued.expires = time.Time{}
	}
}

// Token returns a bearer token for ARM without a sign-in.
func (s *Server) Token() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.issueToken(s.url)
}

func isSignIn(path string) bool {
	return strings.HasSuffix(path, tokenPath) || strings.HasSuffix(path, discoveryPath)
}

func signInFailure(status int, code, description string) *reply {
	return respond(status, encode(object{"error": code, "error_description": description}))
}

func checkTenant(c *call) *reply {
	tenant, _, _ := strings.Cut(strings.TrimPrefix(c.URL.Path, "/"), "/")
	if strings.EqualFold(tenant, TenantID) {
		return nil
	}
	return signInFailure(http.StatusBadRequest, "invalid_tenant", "AADSTS90002: Tenant '"+tenant+"' not found.")
}

func (s *Server) openIDConfiguration(c *call) *reply {
	if refusal := checkTenant(c); refusal != nil {
		return refusal
	}
	authority := "https://" + c.Host + "/" + TenantID
	return success(object{
		"issuer":                 authority + "/v2.0",
		"authorization_endpoint": authority + "/oauth2/v2.0/authorize",
		"token_endpoint":         authority + tokenPath,
	})
}

func (s *Server) grantToken(c *call) *reply {
	if refusal := checkTenant(c); refusal != nil {
		return refusal
	}
	form, err := url.ParseQuery(string(c.body))
	if err != nil || c.Method != http.MethodPost || form.Get("grant_type") != "client_credentials" {
		return signInFailure(http.StatusBadRequest, "unsupported_grant_type", "AADSTS70003: The grant type is not supported.")
	}
	if refusal := checkClient(form); refusal != nil {
		return refusal
	}
	audience, _, found := strings.Cut(form.Get("scope"), "/.default")
	if !found {
		return signInFailure(http.StatusBadRequest, "invalid_scope", "AADSTS1002012: The scope must end in /.default.")
	}
	return success(object{
		"token_type":   "Bearer",
		"expires_in":   int(s.tokenLifetime.Seconds()),
		"access_token": s.issueToken(strings.TrimRight(audience, "/")),
	})
}

func checkClient(form url.Values) *reply {
	switch {
	case !strings.EqualFold(form.Get("client_id"), ClientID):
		return signInFailure(http.StatusBadRequest, "unauthorized_client",
			"AADSTS700016: Application with identifier '"+form.Get("client_id")+"' was not found in the directory.")
	case form.Has("client_assertion"):
		if !validAssertion(form.Get("client_assertion")) {
			return signInFailure(http.StatusUnauthorized, "invalid_client",
				"AADSTS700213: No matching federated identity record found for the presented assertion.")
		}
	case form.Get("client_secret") != ClientSecret:
		return signInFailure(http.StatusUnauthorized, "invalid_client", "AADSTS7000215: Invalid client secret provided.")
	}
	return nil
}

func validAssertion(assertion string) bool {
	parts := strings.Split(assertion, ".")
	if len(parts) != 3 {
		return assertion == FederatedToken
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return false
	}
	claims, err := decode(payload)
	return err == nil && stringAt(claims, "iss") == ClientID && stringAt(claims, "sub") == ClientID
}

// issueToken shapes the token as a JWT because the azurerm provider reads its claims.
func (s *Server) issueToken(audience string) string {
	expires := time.Now().Add(s.tokenLifetime)
	part := func(body object) string { return base64.RawURLEncoding.EncodeToString(encode(body)) }
	claims := object{
		"aud": audience, "tid": TenantID, "appid": ClientID, "oid": objectID,
		"iat": time.Now().Unix(), "exp": expires.Unix(),
	}
	bearer := part(object{"typ": "JWT", "alg": "RS256"}) + "." + part(claims) + "." + rand.Text()
	s.tokens[bearer] = &token{audience: audience, expires: expires}
	return bearer
}

func (s *Server) authenticate(c *call) *reply {
	refuse := func(code, message string) *reply {
		refusal := failure(http.StatusUnauthorized, code, "%s", message)
		refusal.header.Set("WWW-Authenticate", `Bearer authorization_uri="`+s.url+"/"+TenantID+`", error="invalid_token"`)
		return refusal
	}
	bearer, found := strings.CutPrefix(c.Header.Get("Authorization"), "Bearer ")
	issued := s.tokens[bearer]
	switch {
	case !found:
		return refuse("AuthenticationFailed", "Authentication failed. The 'Authorization' header is missing.")
	case issued == nil:
		return refuse("InvalidAuthenticationToken", "The access token is invalid.")
	case time.Now().After(issued.expires):
		return refuse("ExpiredAuthenticationToken", "The access token has expired.")
	case issued.audience != s.url && !strings.HasPrefix(issued.audience, "https://management."):
		return refuse("InvalidAuthenticationTokenAudience", "The access token was obtained for the wrong audience '"+issued.audience+"'.")
	}
	return nil
}
