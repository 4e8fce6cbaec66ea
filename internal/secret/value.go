// Package secret holds values that must never be printed.
package secret

import (
	"fmt"
	"io"
	"log/slog"
)

const redacted = "(redacted)"

// Value is a string that only [Value.Reveal] gives back. The zero Value is empty.
type Value struct {
	// fmt calls no method on an unexported field and prints it by reflection
	// instead. Of a pointer to a string it shows only the address.
	text *string
}

// New returns a Value that holds text.
func New(text string) Value {
	if text == "" {
		return Value{}
	}
	return Value{text: &text}
}

// Reveal returns the secret.
func (v Value) Reveal() string {
	if v.IsZero() {
		return ""
	}
	return *v.text
}

// IsZero reports whether the secret is empty.
func (v Value) IsZero() bool { return v.text == nil }

// String returns a placeholder.
func (Value) String() string { return redacted }

// Format prints a placeholder for every verb.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue gives slog a placeholder.
func (Value) LogValue() slog.Value { return slog.StringValue(redacted) }

// MarshalText gives encoders a placeholder, so a Value does not survive being stored.
func (Value) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// UnmarshalText lets decoders fill a Value.
func (v *Value) UnmarshalText(text []byte) error {
	*v = New(string(text))
	return nil
}
