package discover

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

func declaredFor(t *testing.T, files map[string]string) *Environments {
	files["app/main.tf"] = ""
	enter(t, files)
	return new(Finder).Environments(t.Context(), Module{Options: tfmodule.Options{Dir: "app"}, Path: "app"})
}

func TestToolFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	const text = "# Zürich\nprojects:\n  - dir: app\n    workspace: prod\n"
	in := func(e encoding.Encoding) string {
		encoded, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	var keys strings.Builder
	for i := range maxKeys {
		fmt.Fprintf(&keys, "key%d: 1\n", i)
	}
	for form, c := range map[string]struct{ content, refusal string }{
		"CRLF":                  {content: strings.ReplaceAll(text, "\n", "\r\n")},
		"no final newline":      {content: strings.TrimSpace(text)},
		"byte order mark":       {content: in(unicode.UTF8BOM)},
		"UTF-16":                {content: in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		"UTF-16 without a mark": {in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), "not text in UTF-8"},
		"Windows-1252":          {in(charmap.Windows1252), "not text in UTF-8"},
		"tabs":                  {strings.Replace(text, "  -", "\t-", 1), "line 3: not valid YAML"},
		"too many keys":         {text + keys.String(), "line 2: more than the limit of 5000 keys"},
		"too large":             {text + strings.Repeat("#", maxToolFile), "larger than the limit of 2 MiB"},
	} {
		for _, name := range []string{"atlantis.yaml", "digger.yml"} {
			e := declaredFor(t, map[string]string{name: c.content})
			if err := e.Unreadable[name]; c.refusal != "" && !strings.Contains(fmt.Sprint(err), name+": "+c.refusal) ||
				c.refusal == "" && (err != nil || len(e.All) != 1 || e.All[0].Workspace != "prod") {
				t.Errorf("%s, %s: got %+v, %v", name, form, e.All, err)
			}
		}
	}
}

func TestEveryUnreadableToolFileIsReported(t *testing.T) {
	if e := declaredFor(t, map[string]string{"atlantis.yaml": "[", "digger.yml": "["}); len(e.Unreadable) != 2 {
		t.Errorf("got %v", e.Unreadable)
	}
}
