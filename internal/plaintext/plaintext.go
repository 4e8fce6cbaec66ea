// Package plaintext prepares text for people. What users chose must not act on a terminal.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
)

// Line spells out line breaks, escape codes and other unprintable characters.
func Line(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var line strings.Builder
	for _, r := range text {
		if unprintable(r) {
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

// Bytes that aren't UTF-8 read as the replacement character, and may be 8-bit
// escape codes.
func unprintable(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
