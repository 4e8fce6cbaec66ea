package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/azdrift/azdrift/internal/plaintext"
	"github.com/azdrift/azdrift/internal/report"
)

// widestText keeps lines readable on a wide terminal.
const widestText = 110

func (a *app) textOptions() report.Options {
	file, isFile := a.Stdout.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return report.Options{}
	}
	width, _, _ := term.GetSize(int(file.Fd())) // Without a size, nothing wraps.
	return report.Options{Color: a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb", Width: min(width, widestText)}
}

// answer prints a value as JSON, or else its lines.
func answer[T any](a *app, format choice, value T, lines []string) error {
	if format.value == "json" {
		return report.WriteJSON(a.Stdout, value)
	}
	return a.say(lines...)
}

// exitUnless returns err, or else the exit code of a command that may have missed something.
func exitUnless(complete bool, err error) error {
	if err == nil && !complete {
		return exitIncomplete
	}
	return err
}

// say prints lines to stdout, with what could act on a terminal escaped.
func (a *app) say(lines ...string) error { return writeLines(a.Stdout, lines) }

// tell is say for stderr, whose failure there is nowhere to report.
func (a *app) tell(lines ...string) { _ = writeLines(a.Stderr, lines) }

func (a *app) progress(text string) { a.tell("azdrift: " + text) }

func (a *app) printErrors(errs ...report.Error) { _ = report.WriteErrors(a.Stderr, errs) }

func writeLines(w io.Writer, lines []string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(w, plaintext.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

// logErrors writes to stderr, unless the report has the errors and goes there too.
func (a *app) logErrors(errs []report.Error, inReport bool) {
	if !inReport || !os.SameFile(fileInfo(a.Stdout), fileInfo(a.Stderr)) {
		a.printErrors(errs...)
	}
}

// keptApart reports whether two streams are sure to be read apart. Two pipes are
// not: a job's log or a container's joins them again.
func keptApart(a, b io.Writer) bool {
	first, second := fileInfo(a), fileInfo(b)
	null, _ := os.Stat(os.DevNull) // Without one, nothing is the same file.
	redirected := func(info os.FileInfo) bool {
		return info != nil && (info.Mode().IsRegular() || os.SameFile(info, null))
	}
	return !os.SameFile(first, second) && (redirected(first) || redirected(second))
}

// fileInfo returns nil for what is no file.
func fileInfo(w io.Writer) os.FileInfo {
	if file, isFile := w.(*os.File); isFile {
		info, _ := file.Stat()
		return info
	}
	return nil
}
