package guard

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/settings"
)

// UnlockCommand returns the command that removes our locks from a resource, on a
// machine without the settings file too.
func (g Guard) UnlockCommand(id string) string { return g.owner().command("unlock", id) }

// unlockCommands returns a command for each resource on which one of these locks is ours.
func (o owner) unlockCommands(r *resource, locks []Lock) string {
	var commands []string
	for _, lock := range locks {
		scope := lock.Scope
		if compare.Key(scope) == r.key {
			scope = r.id
		}
		if command := o.command("unlock", scope); o.owns(lock) && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return strings.Join(commands, " && ")
}

// command names a resource by id, which needs no state and is never ambiguous.
func (o owner) command(verb, id string, flags ...string) string {
	words := append([]string{"azdrift", verb, id}, flags...)
	if string(o) != settings.Default().Locks.Owner {
		words = append(words, "--owner", string(o))
	}
	return shellescape.QuoteCommand(words)
}

// withAdvice ends a notice with advice that holds a command. Chat cuts the middle
// out of a long text, so the text gives way, and the command stays whole.
func withAdvice(text, advice string) string {
	const chatLimit, least = 500, 80
	if room := max(chatLimit-len("… ")-len(advice), least); len(text) > room {
		text = strings.ToValidUTF8(text[:room], "") + "…"
	}
	return text + " " + advice
}
