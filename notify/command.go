package notify

import (
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/plaintext"
)

const program = `(?:TF_WORKSPACE=|(?:terraform|azdrift|az) )`

var (
	commandStart = regexp.MustCompile(`^([^\n]*?:) (` + program + `)`)
	commandLine  = regexp.MustCompile(`^` + program)
	// A shell drops '' both inside and outside single quotes, so this escapes a
	// command and leaves its meaning.
	commandEscaper = strings.NewReplacer("://", ":''//", "{{", "{''{''")
)

// parseStep undoes [compare.Step.String] where the code is a command. A digest has
// steps and notices only in that form, since it is the one that a ledger stores.
func parseStep(text string) compare.Step {
	if at := commandStart.FindStringSubmatchIndex(text); at != nil {
		return compare.Step{Text: text[:at[3]], Code: text[at[4]:]}
	}
	return compare.Step{Text: text}
}

// indented gives a step's command a line of its own, and keeps the line breaks
// that separate one command from the next.
func indented(step compare.Step) string {
	var lines []string
	for line := range strings.Lines(step.Text + "\n" + step.Code) {
		if commandLine.MatchString(line) {
			line = commandEscaper.Replace(line)
		}
		lines = append(lines, escape(line))
	}
	return plaintext.Join("\n    ", lines...)
}

// pastable returns a command as a message can show it, or "" if that would change it.
func pastable(command string) string {
	if command = commandEscaper.Replace(command); len(command) > maxStepBytes || escape(command) != command {
		return ""
	}
	return command
}

// explainCommand returns the command that prints a finding's steps, or "". Where a
// name can't be shown as it is, the id stands in.
func explainCommand(f compare.Finding) string {
	for _, names := range [][]string{{"--source", f.Source, f.Address}, {"--source", f.Source, f.ID}, {f.ID}} {
		if command := pastable("azdrift explain " + shellescape.QuoteCommand(names)); command != "" {
			return command
		}
	}
	return ""
}
