package settings

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// TextTable is a table of strings. The parser would leave a plain map empty if
// given something that is no table, and an empty filter matches everything.
type TextTable map[string]string

// UnmarshalTOML implements [toml.Unmarshaler].
func (t *TextTable) UnmarshalTOML(data any) error {
	refusal := errors.New(`takes a table with one quoted value for each key, as in { key = "value" }`)
	table, isTable := data.(map[string]any)
	if !isTable {
		return refusal
	}
	*t = make(TextTable, len(table))
	for key, value := range table {
		text, isText := value.(string)
		if !isText {
			return refusal
		}
		(*t)[key] = text
	}
	return nil
}

// Duration is written as "90s", "24h" or "7d".
type Duration time.Duration

const maxDays = 3650

// ParseDuration reads a Go duration, or a whole number of days.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.Atoi(number); err == nil && days >= 0 && days <= maxDays {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	} else if duration, err := time.ParseDuration(text); err == nil && duration >= 0 {
		return duration, nil
	}
	return 0, errors.New(`not a duration such as "90s", "24h" or "7d"`)
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	duration, err := ParseDuration(string(text))
	*d = Duration(duration)
	return err
}
