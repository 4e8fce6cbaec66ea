package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// secretText finds a secret under any name: in a connection string or a signed URL,
// as a URL's password, or in a line that was commented out.
var secretText = regexp.MustCompile(`(?i)(accountkey|accesskey|password|pwd|\bsig)=[^\s"$]|://[^/\s:@"]*:[^/\s@"$][^\s@"]*@|` +
	`(#|//|/\*).*(passw|pwd|secret|token|_key)\w*"?\s*[=:]\s*\S`)

// add appends one file's diff. Passwords are often set right beside a size or a
// version, and diffs end up in logs, so no such line is used as context.
func (d *Diff) add(name string, f *file, secrets []string) error {
	before := string(f.original)
	whole, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, string(f.current)), udiff.DefaultContextLines)
	if err != nil {
		return err
	}
	d.Text += "--- " + label("a/"+name) + "\n+++ " + label("b/"+name) + "\n"
	for _, hunk := range whole.Hunks {
		piece := udiff.Hunk{FromLine: hunk.FromLine, ToLine: hunk.ToLine}
		for _, line := range hunk.Lines {
			text := strings.TrimRight(strings.TrimPrefix(line.Content, byteOrderMark), "\r\n")
			switch {
			case text == "" || !slices.Contains(secrets, text) && !secretText.MatchString(text):
				piece.Lines = append(piece.Lines, line)
			case isChange(line):
				return ErrSecretInDiff
			default:
				d.addCutShort(piece)
				from, to := lengths(piece)
				piece = udiff.Hunk{FromLine: piece.FromLine + from + 1, ToLine: piece.ToLine + to + 1}
			}
		}
		d.addHunk(piece)
	}
	return nil
}

func isChange(line udiff.Line) bool { return line.Kind != udiff.Equal }

func lengths(hunk udiff.Hunk) (from, to int) {
	for _, line := range hunk.Lines {
		if line.Kind != udiff.Insert {
			from++
		}
		if line.Kind != udiff.Delete {
			to++
		}
	}
	return from, to
}

// addCutShort evens out the context: patch takes a hunk with less after than
// before for the end of the file.
func (d *Diff) addCutShort(hunk udiff.Hunk) {
	leading := slices.IndexFunc(hunk.Lines, isChange)
	if leading < 0 {
		return
	}
	trailing := 0
	for !isChange(hunk.Lines[len(hunk.Lines)-1-trailing]) {
		trailing++
	}
	excess := max(0, leading-trailing)
	d.Tight = d.Tight || trailing == 0
	d.addHunk(udiff.Hunk{FromLine: hunk.FromLine + excess, ToLine: hunk.ToLine + excess, Lines: hunk.Lines[excess:]})
}

// addHunk writes its own header, since the library's has no form for an empty side.
func (d *Diff) addHunk(hunk udiff.Hunk) {
	if !slices.ContainsFunc(hunk.Lines, isChange) {
		return
	}
	span := func(start, length int) string {
		if length == 0 {
			start--
		}
		return fmt.Sprintf("%d,%d", start, length)
	}
	from, to := lengths(hunk)
	_, lines, _ := strings.Cut(udiff.UnifiedDiff{Hunks: []*udiff.Hunk{&hunk}}.String(), " @@\n")
	d.Text += "@@ -" + span(hunk.FromLine, from) + " +" + span(hunk.ToLine, to) + " @@\n" + lines
}
