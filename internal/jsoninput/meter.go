package jsoninput

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// meter stops a decoder at a format's size limits.
type meter struct {
	format    Format
	text      io.Reader
	delivered int64
	// decoder holds in memory whatever it was given and has not got to.
	decoder *jsontext.Decoder
	// err is why reading stopped before the end.
	err error
}

func (m *meter) Read(buffer []byte) (n int, err error) {
	room := m.format.MaxValueSize - (m.delivered - m.decoder.InputOffset())
	if room < 0 {
		m.err = fmt.Errorf("holds a value larger than the limit of %d MiB", m.format.MaxValueSize>>20)
		return 0, m.err
	}
	// The decoder doubles its buffer, so one read could take a value far past the limit.
	buffer = buffer[:min(int64(len(buffer)), room+1)]
	// The decoder scans an unfinished value again after each read, so short
	// reads would make a long one quadratic.
	for more := 0; n < len(buffer) && err == nil; n += more {
		more, err = m.text.Read(buffer[n:])
	}
	m.delivered += int64(n)
	if tooLarge := m.format.CheckSize(m.delivered); tooLarge != nil {
		m.err = tooLarge
		return 0, m.err
	}
	if err != nil && err != io.EOF {
		m.err = Unreadable(err)
	}
	return n, err
}
