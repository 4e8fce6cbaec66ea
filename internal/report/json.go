package report

import (
	"encoding/json"
	"io"
)

func init() {
	register("json", func(w io.Writer, r *Report, _ Options) error { return WriteJSON(w, r) })
}

// WriteJSON writes a value the way every JSON output is written.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
