package plaintext

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`é "plain" \ text`:   `é "plain" \ text`,
		"a\nb\x1b[2J":        `a\nb\x1b[2J`,
		"right\u202eto left": `right\u202eto left`,
		"\x9b31m":            `\ufffd31m`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
