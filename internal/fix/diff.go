package fix

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// WithheldError says that no diff of the edits is safe to print.
type WithheldError struct{ Reason string }

func (e *WithheldError) Error() string { return "the diff is withheld: " + e.Reason }

// Diff is the edits in unified form.
type Diff struct {
	Text string
	// Base is where to apply it, or empty for the current directory.
	Base string
	// Commit is set instead for a fetched repository, at whose top the paths start.
	Commit string
	// Unpatchable names the files in UTF-16, which the diff shows as UTF-8.
	Unpatchable []string
	// Tight means that a hunk ends without context, which git apply takes only
	// with --unidiff-zero.
	Tight bool
	// Repeats means that a hunk fits elsewhere in its file too, so that only its
	// line number places it.
	Repeats bool
}

// Diff returns all of the edits or none: a part could take an attribute out of
// ignore_changes without its value.
func (p *Result) Diff() (Diff, error) {
	var diff Diff
	edited, base := p.files.edited(), tfmodule.RealPath(".")
	if p.Commit != "" {
		base, diff.Commit = tfmodule.RealPath(p.files.root), p.Commit
	} else if !holdsAll(base, edited) {
		// git apply refuses a path that leads upwards.
		for base = p.dir; !holdsAll(base, edited) && base != filepath.Dir(base); {
			base = filepath.Dir(base)
		}
		diff.Base = base
	}
	var text strings.Builder
	for _, f := range edited {
		name, err := filepath.Rel(base, f.path)
		if err != nil {
			return Diff{}, err
		}
		if err := diff.add(&text, filepath.ToSlash(name), f); err != nil {
			return Diff{}, err
		}
		if f.codec != encoding.Nop {
			diff.Unpatchable = append(diff.Unpatchable, name)
		}
	}
	diff.Text = text.String()
	return diff, nil
}

func holdsAll(dir string, edited []*file) bool {
	return !slices.ContainsFunc(edited, func(f *file) bool { return !tfmodule.Within(dir, f.path) })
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
