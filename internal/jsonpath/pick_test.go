package jsonpath

import (
	"errors"
	"io"
	"maps"
	"strings"
	"testing"
	"testing/iotest"
)

type values = map[string]string

func TestPick(t *testing.T) {
	for document, want := range map[string]values{
		`{"s":"a\u00e9\n","t":true,"f":false,"z":null,"e":[],"o":{"x":1},"skipped":[{"s":1}]}`: {
			"s": "aé\n", "t": "true", "f": "false", "z": "", "e": "", "o": "",
		},
		`{"a":1e3,"b":1.50,"c":-2.0,"d":12345678901234567890123,"e":1e999}`: {
			"a": "1000", "b": "1.5", "c": "-2", "d": "12345678901234567890123", "e": "1e999",
		},
		`{"l":[{"a":1,"b":"x"},null,{"b":"y"},{"a":4}]}`: {"l.a": "1,,,4", "l.b": "x,,y,", "l.#": "4"},
		`{"l":[{"m":[1,2]},{"m":[]},{},{"m":3}]}`:        {"l.m": "1,2,,,3", "l.m.#": "2,0,,1"},
		`{"o":{"a":1},"e":[],"z":null}`:                  {"o.#": "1", "e.#": "0", "z.#": "", "e.a": "", "z.a": "", "o.b.c": "", "o.b.#": "", "o.a.deeper": ""},
		`{"\u0061":"escaped name"}`:                      {"a": "escaped name"},
		"{\"a\":1,\"x\":\"\xff\",\"x\":2}":               {"a": "1"},
		`null`:                                           {},
	} {
		paths := []string{"missing", "missing.a", "missing.#"}
		for path := range want {
			paths = append(paths, path, path)
		}
		picker := Compile(Selection{Paths: paths})
		// Twice, since a picker is reused; and bytewise, since the decoder moves its buffer.
		for _, r := range []io.Reader{strings.NewReader(document), iotest.OneByteReader(strings.NewReader(document))} {
			if got, err := picker.Pick(NewDecoder(r)); err != nil || !maps.Equal(got, want) {
				t.Errorf("%s\n got %q, %v\nwant %q", document, got, err, want)
			}
		}
		if got, err := picker.Pick(FromBytes([]byte(`{}`))); err != nil || len(got) != 0 {
			t.Errorf("after %s, an empty object gave %q, %v", document, got, err)
		}
	}
}

func TestKeysAndRaw(t *testing.T) {
	picker := Compile(Selection{Paths: []string{"both"}, Keys: []string{"key", "both", "absent"}, Raw: []string{"raw", "none"}})
	got, err := picker.Pick(FromBytes([]byte(`{"key":"secret","both":"kept","raw":{"a":[1]}}`)))
	if want := (values{"key": "", "both": "kept", "raw": `{"a":[1]}`}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPickErrors(t *testing.T) {
	for document, want := range map[string]error{
		`[]`: ErrShape, `"a"`: ErrShape, `{"a":1,"a":2}`: ErrDuplicate, "{\"a\":\"\xff\"}": ErrEncoding,
		`{"a":[1,`: io.ErrUnexpectedEOF, `{"b":{`: io.ErrUnexpectedEOF,
	} {
		if _, err := Compile(Selection{Paths: []string{"a"}}).Pick(FromBytes([]byte(document))); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", document, err, want)
		}
	}
}
