package secret_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/azdrift/azdrift/internal/secret"
)

func TestValueNeverPrints(t *testing.T) {
	const text = "hunter2"
	v := secret.New(text)
	type holder struct {
		Exported secret.Value
		hidden   secret.Value
		pointer  *secret.Value
		list     []secret.Value
	}
	h := holder{v, v, &v, []secret.Value{v}}
	for _, subject := range []any{v, &v, h, &h, map[string]holder{"k": h}} {
		var out bytes.Buffer
		for _, flag := range []string{"", "+", "#"} {
			for _, verb := range "vsqxXdcUbeftpwT" {
				fmt.Fprintf(&out, "%"+flag+string(verb)+"\n", subject)
			}
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("m", "k", subject)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("m", "k", subject)
		if err := json.NewEncoder(&out).Encode(subject); err != nil {
			t.Fatal(err)
		}
		if got := out.String(); strings.Contains(got, text) || strings.Contains(got, hex.EncodeToString([]byte(text))) {
			t.Errorf("%T shows the secret:\n%s", subject, got)
		}
	}
}

func TestValueFromTOML(t *testing.T) {
	var file struct{ Set, Empty, Absent secret.Value }
	if _, err := toml.Decode("set = 'hunter2'\nempty = ''", &file); err != nil {
		t.Fatal(err)
	}
	if file.Set.Reveal() != "hunter2" || !file.Set.Equal(secret.New("hunter2")) || file.Set.Equal(file.Empty) {
		t.Errorf("set = %q", file.Set.Reveal())
	}
	if file.Set.IsZero() || !file.Empty.IsZero() || !file.Absent.IsZero() || file.Absent.Reveal() != "" {
		t.Error("only an empty or absent value is zero")
	}
}

func TestScrubURL(t *testing.T) {
	const address = "https://robot:pw%21@hooks.example/a/PATHTOKEN?v=1&sig=QUERY%2BTOKEN#frag"
	for _, c := range []struct{ address, message, want string }{
		{address, "Post " + address, "Post https://(redacted)@hooks.example(redacted)?(redacted)#(redacted)"},
		{address, "Post https://robot:***@hooks.example", "Post https://(redacted):***@hooks.example"},
		{address, "no PATHTOKEN, bad QUERY+TOKEN, bad pw!", "no (redacted), bad (redacted), bad (redacted)"},
		{address, "next=%2Fa%2FPATHTOKEN", "next=(redacted)"},
		{address, "Basic cm9ib3Q6cHch", "Basic (redacted)"},
		{address, "dial 127.0.0.1: a refusal", "dial 127.0.0.1: a refusal"},
		{"https://hooks.example/", "HTTP/1.1", "HTTP/1.1"},
		{"ht tp://x/PATHTOKEN", `parse "ht tp://x/PATHTOKEN"`, `parse "(redacted)"`},
		{"", "untouched", "untouched"},
	} {
		if got := secret.ScrubURL(errors.New(c.message), secret.New(c.address)).Error(); got != c.want {
			t.Errorf("%q became %q, want %q", c.message, got, c.want)
		}
	}
}

func TestScrubURLKeepsIdentityButNotTheCause(t *testing.T) {
	address := secret.New("https://hooks.example/PATHTOKEN")
	err := secret.ScrubURL(&url.Error{Op: "Post", URL: address.Reveal(), Err: context.Canceled}, address)
	if !errors.Is(err, context.Canceled) {
		t.Error("errors.Is lost the cause")
	}
	if _, ok := errors.AsType[*url.Error](err); ok || strings.Contains(fmt.Sprintf("%#v", err), "PATHTOKEN") {
		t.Error("the URL can be reached")
	}
	if secret.ScrubURL(nil, address) != nil {
		t.Error("nil became an error")
	}
}
