package locator

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzParseBlob(f *testing.F) {
	for _, address := range []string{
		"https://st.blob.core.windows.net/tfstate/a%20b?sv=1&sig=x", "https://st-secondary.z1.blob.storage.azure.net:443/abc",
		"azblob+https://127.0.0.1:1/account/abc/**", "http://[::1]/devstoreaccount1/abc", "https://st.blob.core.windows.net.example.com/abc",
	} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		b, err := ParseBlob(address)
		if err != nil {
			return
		}
		u, err := url.Parse(b.Endpoint)
		if err != nil {
			t.Fatalf("%q has the endpoint %q", address, b.Endpoint)
		}
		if cloud, _ := blobHost(u); u.RawQuery != "" || !IsLoopback(u.Hostname()) && (cloud == "" || u.Scheme != "https") {
			t.Errorf("%q would send credentials to %q", address, b.Endpoint)
		}
		if again, err := ParseBlob(b.SignedContainer()); err != nil || again.Endpoint != b.Endpoint || again.Path != "" {
			t.Errorf("the container of %q reads back as %+v: %v", address, again, err)
		}
	})
}

func FuzzRedact(f *testing.F) {
	f.Add("user", "p/a?s#s@", "example.com/a@b", "x=@&")
	f.Add("", "", "[::1]:80", "")
	f.Fuzz(func(t *testing.T, user, password, place, query string) {
		const secret = "CANARY"
		if strings.Contains(user+place, secret) {
			return
		}
		for _, address := range []string{
			"https://" + url.PathEscape(user) + ":" + secret + password + "@" + place,
			"https://" + place + "?" + query + "sig=" + secret,
		} {
			if shown := Redact(address); strings.Contains(shown, secret) {
				t.Errorf("%q is shown as %q", address, shown)
			}
		}
	})
}
