package locator

import "testing"

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://host/a?sig=secret":      "https://host/a",
		"https://u:secret@host/a#secret": "https://host/a",
		"https://secret@host/a":          "https://host/a",
		"https://u:se/cr@et@host/a":      "https://host/a",
		"https://u:se?cret@host/a":       "https://(redacted)",
		"https://host/me@corp.tfstate":   "https://host/me@corp.tfstate",
		"https:/host/a?sig=secret":       "https:/host/a",
		"host/a?sv=1&sig=secret":         "host/a",
		"states/app?.tfstate":            "states/app?.tfstate",
		`C:\states\app.tfstate`:          `C:\states\app.tfstate`,
	} {
		if got := Redact(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestParseBlob(t *testing.T) {
	type parts struct{ cloud, account, endpoint, path string }
	for address, want := range map[string]parts{
		"https://ST.blob.core.windows.net/tfs/a%20b/c?sig=s": {"public", "st", "https://st.blob.core.windows.net/tfs", "a b/c"},
		"https://st.z12.blob.storage.azure.net/tfs":          {"public", "st", "https://st.z12.blob.storage.azure.net/tfs", ""},
		"https://st.blob.core.usgovcloudapi.net/tfs/":        {"usgovernment", "st", "https://st.blob.core.usgovcloudapi.net/tfs", ""},
		"https://st.blob.core.chinacloudapi.cn/tfs/**":       {"china", "st", "https://st.blob.core.chinacloudapi.cn/tfs", "**"},
		"http://127.0.0.1:10000/devstoreaccount1/tfs/a":      {"", "devstoreaccount1", "http://127.0.0.1:10000/devstoreaccount1/tfs", "a"},
		"azblob+https://localhost:1/st/tfs":                  {"", "st", "https://localhost:1/st/tfs", ""},
		"https://st.blob.core.windows.net.example.com/tfs":   {},
		"https://example.com/devstoreaccount1/tfs":           {},
		"https://127.0.0.1/st/tfs":                           {},
	} {
		b, err := ParseBlob(address)
		if got := (parts{b.Cloud, b.Account, b.Endpoint, b.Path}); got != want || (err != nil) != (want == parts{}) {
			t.Errorf("%s: got %+v, %v", address, got, err)
		}
	}
}
