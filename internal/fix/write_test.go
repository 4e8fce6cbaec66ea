package fix

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// resultOf reads files, and turns the LRS in each into ZRS and a new line.
func resultOf(t *testing.T, names ...string) *Result {
	t.Helper()
	p := &Result{files: newFiles(""), dir: tfmodule.RealPath(filepath.Dir(names[0]))}
	for _, name := range names {
		f, err := p.files.open(name)
		must(t, err)
		if i := strings.Index(string(f.current.plain), "LRS"); i >= 0 {
			f.current = f.current.with([]textEdit{{i, i + len("LRS"), "ZRS\nnew"}})
		}
	}
	return p
}

func content(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	must(t, err)
	return string(text)
}

func TestWriteKeepsEncodingModeAndLink(t *testing.T) {
	for name, codec := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			before, _ := codec.NewEncoder().String("# é😀\n#\r\nLRS\r\nend")
			want, _ := codec.NewEncoder().String("# é😀\n#\r\nZRS\r\nnew\r\nend")
			dir := t.TempDir()
			target, link := filepath.Join(dir, "target"), filepath.Join(dir, "main.tf")
			must(t, os.WriteFile(target, []byte(before), 0o640))
			if os.Symlink("target", link) != nil {
				t.Skip("no symbolic links here")
			}
			old, _ := os.Stat(target)
			_, err := resultOf(t, link).Write()
			must(t, err)
			if got := content(t, target); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			entries, _ := os.ReadDir(dir)
			if now, _ := os.Stat(target); now.Mode() != old.Mode() || len(entries) != 2 || entries[0].Type() != os.ModeSymlink {
				t.Errorf("mode %s, was %s; directory %v", now.Mode(), old.Mode(), entries)
			}
		})
	}
}

func TestWriteRefusesAllIfAnyFileChanged(t *testing.T) {
	for _, changed := range []string{"b.tf", "unedited.tf"} {
		t.Chdir(t.TempDir())
		for name, text := range map[string]string{"a.tf": "LRS", "b.tf": "LRS", "unedited.tf": ""} {
			must(t, os.WriteFile(name, []byte(text), 0o600))
		}
		p := resultOf(t, "a.tf", "b.tf", "unedited.tf")
		must(t, os.WriteFile(changed, []byte("theirs"), 0o600))
		written, err := p.Write()
		entries, _ := os.ReadDir(".")
		if !errors.Is(err, errChanged) || len(written) > 0 || content(t, "a.tf") != "LRS" || content(t, changed) != "theirs" || len(entries) != 3 {
			t.Errorf("%s changed: wrote %v, left %v: %v", changed, written, entries, err)
		}
	}
}
