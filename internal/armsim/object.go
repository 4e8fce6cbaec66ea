package armsim

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// object is a decoded JSON object. It is an alias so that nested objects from
// the decoder have the same type.
type object = map[string]any

func decode(text []byte) (object, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var body object
	if err := decoder.Decode(&body); err != nil {
		return nil, err
	}
	if body == nil {
		return nil, errors.New("want a JSON object, not null")
	}
	return body, nil
}

func encode(body object) []byte {
	text, err := json.Marshal(body)
	if err != nil {
		panic(err) // Objects hold only what the decoder or a literal put there.
	}
	return text
}

// merge applies patch to body as RFC 7386 describes, and returns body.
func merge(body, patch object) object {
	if body == nil {
		body = object{}
	}
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(body, name)
		case object:
			inner, _ := body[name].(object)
			body[name] = merge(inner, value)
		default:
			body[name] = value
		}
	}
	return body
}

// stringAt returns the string at a dotted path, or "".
func stringAt(body object, path string) string {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		inner, _ := body[name].(object)
		return stringAt(inner, rest)
	}
	value, _ := body[name].(string)
	return value
}

// fillIn gives body those of the defaults that it lacks or has as "".
func fillIn(body, defaults object) {
	for name, value := range defaults {
		inner, nested := value.(object)
		switch {
		case nested && objectAt(body, name) != nil:
			fillIn(objectAt(body, name), inner)
		case body[name] == nil || body[name] == "":
			body[name] = value
		}
	}
}

// objectAt returns the object at a dotted path, or nil.
func objectAt(body object, path string) object {
	for name := range strings.SplitSeq(path, ".") {
		body, _ = body[name].(object)
	}
	return body
}

// integer returns a member of a decoded object, or 0.
func integer(body object, name string) int64 {
	number, _ := body[name].(json.Number)
	value, _ := number.Int64()
	return value
}
