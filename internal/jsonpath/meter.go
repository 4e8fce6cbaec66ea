package jsonpath

import (
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits bound a document, in bytes, and give the caller's words for each failure.
type Limits struct {
	Total, Value            int64
	TooLarge, ValueTooLarge error
	Unreadable              func(error) error
}

// Meter stops a decoder at a size limit.
type Meter struct {
	// Err is why reading stopped before the end.
	Err error

	text      io.Reader
	limits    Limits
	delivered int64
	// decoder holds in memory whatever it was given and has not got to.
	decoder *jsontext.Decoder
}

// NewMeteredDecoder decodes UTF-8 or, with a byte order mark, UTF-16.
func NewMeteredDecoder(r io.Reader, limits Limits) (*jsontext.Decoder, *Meter) {
	m := &Meter{text: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limits: limits}
	m.decoder = NewDecoder(m)
	return m.decoder, m
}

func (m *Meter) Read(buffer []byte) (n int, err error) {
	if m.delivered-m.decoder.InputOffset() > m.limits.Value {
		m.Err = m.limits.ValueTooLarge
		return 0, m.Err
	}
	// The decoder scans an unfinished value again after each read, so short
	// reads would make a long one quadratic.
	for more := 0; n < len(buffer) && err == nil; n += more {
		more, err = m.text.Read(buffer[n:])
	}
	if m.delivered += int64(n); m.delivered > m.limits.Total {
		m.Err = m.limits.TooLarge
		return 0, m.Err
	}
	if err != nil && err != io.EOF {
		m.Err = m.limits.Unreadable(err)
	}
	return n, err
}
