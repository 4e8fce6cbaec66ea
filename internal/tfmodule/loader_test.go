package tfmodule

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// files maps paths to contents.
type files map[string]string

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMemoServesOnlyWhatIsUnchanged(t *testing.T) {
	t.Chdir(t.TempDir())
	files{"main.tf": "terraform {\nbackend \"http\" {}\n}", "backend.hcl": `address = "file"`}.write(t, ".")
	options := Options{Memo: &Memo{}}
	read := func(overrides ...VarArg) (*Outline, *Backend) {
		t.Helper()
		outline, outlineErr := ReadOutline(t.Context(), options)
		backend, backendErr := ReadBackend(t.Context(), options, overrides)
		if err := errors.Join(outlineErr, backendErr); err != nil {
			t.Fatal(err)
		}
		return outline, backend
	}
	outline, backend := read()
	options.Memo.Age()
	if sameOutline, sameBackend := read(); sameOutline != outline || sameBackend != backend {
		t.Error("they were read again, though nothing changed")
	}
	options.Memo.Age()
	options.Memo.Age()
	if again, _ := read(); again == outline {
		t.Error("an outline that nobody asked for was kept")
	}
	for _, step := range []struct {
		write     files
		overrides []VarArg
		want      string
	}{
		{write: files{".terraform/terraform.tfstate": `{"backend":{"type":"http","config":{"address":"init"}}}`}, want: "init"},
		{overrides: []VarArg{{Assignment: "address=given"}}, want: "given"},
		{overrides: []VarArg{{File: "backend.hcl"}}, want: "file"},
		{write: files{"backend.hcl": `address = "edit"`}, overrides: []VarArg{{File: "backend.hcl"}}, want: "edit"},
	} {
		step.write.write(t, ".")
		if _, backend := read(step.overrides...); backend.Settings["address"].Value.Reveal() != step.want {
			t.Errorf("the address is not %q", step.want)
		}
	}
	files{"more.tf": `resource "azurerm_storage_account" "a" {}`}.write(t, ".")
	if outline, _ := read(); !outline.Watched {
		t.Error("a new resource was missed")
	}
}

func TestDenseSourceIsRefusedUnparsed(t *testing.T) {
	dense := strings.Repeat("1,", maxFileTokens/2)
	comments := files{"0.tf": "a syntax error, which parsing would meet first"}
	for i := range maxTokens/maxFileTokens + 1 {
		comments[strings.Repeat("a", i+1)+".tf"] = "#" + dense[2:]
	}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"native":   {files{"main.tf": "locals {\na = [" + dense + "]\n}"}, "main.tf: more than 1000000 tokens"},
		"JSON":     {files{"main.tf.json": `{"locals": {"a": [` + dense + `1]}}`}, "main.tf.json: more than 1000000 tokens"},
		"together": {comments, "8000000 tokens in all"},
	} {
		dir := t.TempDir()
		c.files.write(t, dir)
		if _, err := NewLoader(t.Context(), Options{}).LoadModule(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
