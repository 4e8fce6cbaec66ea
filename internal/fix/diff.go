package fix

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
)

// ErrSecretInDiff means that every diff that tools accept would show a secret.
var ErrSecretInDiff = errors.New("the diff would show a secret")

// Diff is the edits in unified form.
type Diff struct {
	Text string
	// Base is where to apply it, or empty for the current directory.
	Base string
	// Unpatchable names the files in UTF-16, which the diff shows as UTF-8.
	Unpatchable []string
}

// contexts are tried in turn. git apply needs one line at least.
var contexts = []int{udiff.DefaultContextLines, 1}

// Diff returns all of the edits or none: a part could take an attribute out of
// ignore_changes without its value.
func (p *Plan) Diff() (Diff, error) {
	var diff Diff
	edited, base := p.files.edited(), realPath(".")
	if !holdsAll(base, edited) {
		// git apply refuses a path that leads upwards.
		for base = p.roots[0]; !holdsAll(base, edited) && base != filepath.Dir(base); {
			base = filepath.Dir(base)
		}
		diff.Base = base
	}
	for _, f := range edited {
		name, err := filepath.Rel(base, f.path)
		if err != nil {
			return Diff{}, err
		}
		text, err := p.unified(filepath.ToSlash(name), f)
		if err != nil {
			return Diff{}, err
		}
		if diff.Text += text; f.codec != encoding.Nop {
			diff.Unpatchable = append(diff.Unpatchable, name)
		}
	}
	return diff, nil
}

func holdsAll(dir string, edited []*file) bool {
	return !slices.ContainsFunc(edited, func(f *file) bool {
		name, err := filepath.Rel(dir, f.path)
		return err != nil || !filepath.IsLocal(name)
	})
}

func (p *Plan) unified(name string, f *file) (string, error) {
	before := string(f.original)
	edits := udiff.Lines(before, string(f.current))
	for _, context := range contexts {
		text, err := udiff.ToUnified(label("a/"+name), label("b/"+name), before, edits, context)
		if err != nil {
			return "", err
		}
		if !p.showsSecret(text) {
			return text, nil
		}
	}
	return "", ErrSecretInDiff
}

func (p *Plan) showsSecret(diff string) bool {
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(strings.TrimPrefix(line[1:], byteOrderMark), "\r\n")
		if line != "" && slices.Contains(p.secrets, line) {
			return true
		}
	}
	return false
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// label spells a file's name as git does.
func label(name string) string {
	if escaped := labelEscapes.Replace(name); escaped != name {
		return `"` + escaped + `"`
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
