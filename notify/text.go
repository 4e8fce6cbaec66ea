package notify

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/azdrift/azdrift/internal/plaintext"
)

// How much of each text a chat message shows.
const (
	maxNameBytes     = 80
	maxAddressBytes  = 240
	maxDetailBytes   = 300
	maxSentenceBytes = 500
	maxStepBytes     = 800
)

const (
	ellipsis  = "…"
	separator = " · "
)

var (
	bracketed = regexp.MustCompile(`<([^<>\s][^<>]*)>`)
	// "< " opens no tag, and stays for the sake of shell commands.
	escaper = strings.NewReplacer("://", "[:]//", "{{", "{ { ", "< ", "< ", "<", "‹")
)

// sanitize escapes text and cuts it to at most limit bytes.
func sanitize(text string, limit int) string { return truncate(escape(text), limit) }

// escape prepares text that others wrote for a chat message. It goes only into
// elements that parse no markdown, but the services act on some things even
// there: <mentions>, bare URLs and {{DATE()}}.
func escape(text string) string {
	text = bracketed.ReplaceAllString(oneLine(text), "‹$1›")
	return escaper.Replace(text)
}

// oneLine keeps text from forging lines, hiding characters or reversing them.
func oneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

// truncate cuts out the middle, since an address ends in its key and an error in its cause.
func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	tail := limit / 3
	head := limit - tail - len(ellipsis)
	return strings.ToValidUTF8(text[:head]+ellipsis+text[len(text)-tail:], "")
}

// names lists the first few and counts the rest.
func names(all []string, most, limit int) string {
	shown, rest := first(all, most)
	listed := make([]string, len(shown))
	for i, name := range shown {
		listed[i] = sanitize(name, limit)
	}
	return plaintext.Join(" and ", plaintext.Join(", ", listed...), counted(len(rest), "more", "more"))
}

// counted returns "" for none.
func counted(n int, one, many string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func first[T any](all []T, n int) (head, rest []T) {
	n = min(n, len(all))
	return all[:n], all[n:]
}
