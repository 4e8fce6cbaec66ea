package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/secret"
)

func checkWebhook(t *testing.T, body []byte) string {
	t.Helper()
	if len(body) > 1_000_000 || !gjson.ValidBytes(body) {
		t.Errorf("invalid, or too large at %d bytes", len(body))
	}
	doc := gjson.ParseBytes(body)
	if version := doc.Get("format_version").Str; version != "1.0" {
		t.Errorf("version %q", version)
	}
	listed := doc.Get("items.#").Int() + doc.Get("notices.#").Int()
	for _, key := range []string{"critical", "warning", "info", "resolved", "notices"} {
		listed += doc.Get("omitted."+key).Int() - doc.Get("summary."+key).Int()
	}
	if listed != 0 {
		t.Errorf("listed and omitted differ from the summary by %d", listed)
	}
	wantNone(t, string(body), ":null")
	return string(body)
}

func TestWebhookCarriesNamesUnchanged(t *testing.T) {
	const name = "<!channel> {{x}}\nhttps://example.org"
	body := deliver(t, Options{Type: "webhook"}, filledWith(name, 1)).body
	if got := gjson.GetBytes(body, "items.0.finding.address").Str; got != name {
		t.Errorf("address %q", got)
	}
}

func TestWebhookAbridgesAHugeFinding(t *testing.T) {
	d := many(4)
	d.Items[3].Finding.Children = slices.Repeat(d.Items[3].Finding.Children, 50_000)
	body := deliver(t, Options{Type: "webhook"}, d).body
	got := gjson.GetBytes(body, "[items.#,items.#.abridged,items.0.finding.severity,items.0.finding.children]").Raw
	if want := fmt.Sprintf("[4,[true],%q,[]]", compare.Critical); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWebhookSignsWhatItSendsAtTheTimeOfSending(t *testing.T) {
	start := time.Now().Unix()
	got := deliver(t, Options{Type: "webhook", SigningKey: "key"}, one())
	timestamp := got.header.Get("X-Azdrift-Timestamp")
	if seconds, _ := strconv.ParseInt(timestamp, 10, 64); seconds < start {
		t.Errorf("timestamp %q", timestamp)
	}
	mac := hmac.New(sha256.New, []byte("key"))
	fmt.Fprintf(mac, "%s.%s", timestamp, got.body)
	if want := fmt.Sprintf("sha256=%x", mac.Sum(nil)); got.header.Get("X-Azdrift-Signature") != want {
		t.Errorf("header %v, want %s", got.header, want)
	}
}

// The expected value is from: printf '1772593620.{}' | openssl dgst -sha256 -hmac key
func TestWebhookSignatureAgreesWithOpenSSL(t *testing.T) {
	header := http.Header{}
	signWebhook(header, secret.New("key"), []byte("{}"), night)
	wantAll(t, header.Get("X-Azdrift-Signature"), "sha256=f7f12f473e1099941df1f81ec300f569acf0a52c92f5f555ffa4bc514dd468a8")
}
