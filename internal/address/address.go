// Package address spells Terraform instance keys the way Terraform does.
package address

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Index returns the suffix of a count instance: [0].
func Index(n int) string { return "[" + strconv.Itoa(n) + "]" }

// Key returns the suffix of a for_each instance: ["logs"].
func Key(key string) string { return "[" + Quote(key) + "]" }

// Quote returns text as an HCL string literal.
func Quote(text string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for i, r := range text {
		switch {
		case r == '\n':
			quoted.WriteString(`\n`)
		case r == '\r':
			quoted.WriteString(`\r`)
		case r == '\t':
			quoted.WriteString(`\t`)
		case r == '"' || r == '\\':
			quoted.WriteByte('\\')
			quoted.WriteRune(r)
		case (r == '$' || r == '%') && strings.HasPrefix(text[i+1:], "{"):
			// Doubled, so that it doesn't start a template.
			quoted.WriteRune(r)
			quoted.WriteRune(r)
		case unicode.IsPrint(r):
			quoted.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			fmt.Fprintf(&quoted, `\U%08x`, r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}
