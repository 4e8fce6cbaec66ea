package settings

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agext/levenshtein"
)

// maxDepth spares the parser, which recurses, and whose memory grows with the
// square of a key's depth.
const maxDepth = 100

var stringOrComment = regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*`)

// nestsTooDeep counts brackets, and the parts of dotted keys.
func nestsTooDeep(text string) bool {
	depth, floors := 0, []int{0}
	for _, c := range stringOrComment.ReplaceAllString(text, "") {
		switch c {
		case '.':
			depth++
		case '[', '{':
			depth++
			floors = append(floors, depth)
		case ']', '}':
			floors = floors[:max(1, len(floors)-1)]
		case ',', '\n':
			depth = floors[len(floors)-1]
		}
		if depth > maxDepth {
			return true
		}
	}
	return false
}

func decode(text string, s *Settings) error {
	if nestsTooDeep(text) {
		return fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
	}
	// In two steps, since only the errors of the first quote the file.
	var parsed toml.Primitive
	meta, err := toml.Decode(text, &parsed)
	if err != nil {
		return describeSyntaxError(err)
	}
	err = meta.PrimitiveDecode(parsed, s)
	if refused, ok := errors.AsType[toml.ParseError](err); ok {
		return fmt.Errorf("line %d: %s: %s", refused.Position.Line, refused.LastKey, refused.Message)
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	// The keys in vars are the user's own.
	if unknown := slices.DeleteFunc(meta.Undecoded(), func(key toml.Key) bool { return strings.HasPrefix(key.String(), "source.vars.") }); len(unknown) > 0 {
		return fmt.Errorf("unknown key %q; did you mean %q?", unknown[0].String(), nearestKey(unknown[0]))
	}
	return nil
}

// describeSyntaxError says where the parser failed, but not on what. It names
// only a key of ours: a secret on a line of its own is read as a key.
func describeSyntaxError(err error) error {
	fault, _ := errors.AsType[toml.ParseError](err)
	where := ""
	if slices.ContainsFunc(keysOf(reflect.TypeFor[Settings](), nil), func(key toml.Key) bool { return key.String() == fault.LastKey }) {
		where = " at or after " + fault.LastKey
	}
	return fmt.Errorf("line %d, column %d: not valid TOML%s; text goes in quotes, a Windows path in single quotes, and a key or [table] appears once",
		fault.Position.Line, fault.Position.Col, where)
}

// nearestKey finds the likeliest meaning of a key that is misspelled or stands
// in the wrong table.
func nearestKey(unknown toml.Key) string {
	keys := keysOf(reflect.TypeFor[Settings](), nil)
	last := len(unknown) - 1
	distance := func(key toml.Key) int {
		d := 2 * levenshtein.Distance(strings.ToLower(unknown[last]), key[len(key)-1], nil)
		if !slices.Equal(key[:len(key)-1], unknown[:last]) {
			d += 3
		}
		return d
	}
	return slices.MinFunc(keys, func(a, b toml.Key) int { return distance(a) - distance(b) }).String()
}

func keysOf(t reflect.Type, parent toml.Key) []toml.Key {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var keys []toml.Key
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			key := append(slices.Clone(parent), name)
			keys = append(append(keys, key), keysOf(field.Type, key)...)
		}
	}
	return keys
}
