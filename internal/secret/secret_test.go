package secret_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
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
	if file.Set.Reveal() != "hunter2" {
		t.Errorf("set = %q", file.Set.Reveal())
	}
	if file.Set.IsZero() || !file.Empty.IsZero() || !file.Absent.IsZero() || file.Absent.Reveal() != "" {
		t.Error("only an empty or absent value is zero")
	}
}
