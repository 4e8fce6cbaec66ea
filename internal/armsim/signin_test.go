package armsim_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/azdrift/azdrift/internal/armsim"
)

func (s simulator) assertionCredential(assertion string) azcore.TokenCredential {
	credential, err := azidentity.NewClientAssertionCredential(armsim.TenantID, armsim.ClientID,
		func(context.Context) (string, error) { return assertion, nil },
		&azidentity.ClientAssertionCredentialOptions{ClientOptions: s.coreOptions(), DisableInstanceDiscovery: true})
	must(s.t, err)
	return credential
}

func (s simulator) certificateCredential() azcore.TokenCredential {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(s.t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, &key.PublicKey, key)
	must(s.t, err)
	certificates, err := x509.ParseCertificates(der)
	must(s.t, err)
	credential, err := azidentity.NewClientCertificateCredential(armsim.TenantID, armsim.ClientID, certificates, key,
		&azidentity.ClientCertificateCredentialOptions{ClientOptions: s.coreOptions(), DisableInstanceDiscovery: true})
	must(s.t, err)
	return credential
}

func (s simulator) signIn(credential azcore.TokenCredential, audience string) (string, error) {
	token, err := credential.GetToken(s.t.Context(), policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}})
	return token.Token, err
}

func TestSignIn(t *testing.T) {
	s := start(t, "stone")
	const stranger = "11111111-1111-1111-1111-111111111111"
	for name, test := range map[string]struct {
		credential azcore.TokenCredential
		refusal    string
	}{
		"secret":          {s.credential(), ""},
		"federated":       {s.assertionCredential(armsim.FederatedToken), ""},
		"certificate":     {s.certificateCredential(), ""},
		"wrong secret":    {s.secretCredential(armsim.TenantID, armsim.ClientID, "other"), "AADSTS7000215"},
		"wrong tenant":    {s.secretCredential(stranger, armsim.ClientID, armsim.ClientSecret), "AADSTS90002"},
		"wrong client":    {s.secretCredential(armsim.TenantID, stranger, armsim.ClientSecret), "AADSTS700016"},
		"wrong assertion": {s.assertionCredential("other"), "AADSTS700213"},
	} {
		token, err := s.signIn(test.credential, s.URL())
		if test.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), test.refusal) {
				t.Errorf("%s: error = %v, want %s", name, err, test.refusal)
			}
			continue
		}
		must(t, err)
		got, err := s.send("GET", s.link(account), token, "")
		must(t, err)
		equal(t, name, got.status, 200)
	}
	equal(t, "writes", len(s.Writes()), 0)
	for _, request := range s.Requests() {
		equal(t, "logged body of "+request.String(), request.Body, "")
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	s := start(t, "stone")
	expired := s.Token()
	s.ExpireTokens()
	forStorage, err := s.signIn(s.credential(), "api://storage")
	must(t, err)
	s.SetTokenLifetime(-1)
	for token, code := range map[string]string{
		"":         "AuthenticationFailed",
		"made-up":  "InvalidAuthenticationToken",
		expired:    "ExpiredAuthenticationToken",
		s.Token():  "ExpiredAuthenticationToken",
		forStorage: "InvalidAuthenticationTokenAudience",
	} {
		got, err := s.send("GET", s.link(account), token, "")
		must(t, err)
		equal(t, "status", got.status, 401)
		equal(t, "code", got.Get("error.code").String(), code)
	}
}
