package pass

import (
	"bytes"
	"compress/flate"
	"encoding/gob"
	"errors"
	"sync"
)

// packed is a T at a few per cent of its size, which the garbage collector need
// not look into. Only exported fields survive. A failure either way can only be a
// bug, so it panics, which fails the one source.
type packed[T any] []byte

// compressors are pooled because each takes a megabyte.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	return compressor
}}

func pack[T any](value *T) packed[T] {
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	var data bytes.Buffer
	compressor.Reset(&data)
	if err := errors.Join(gob.NewEncoder(compressor).Encode(value), compressor.Close()); err != nil {
		panic(err)
	}
	return bytes.Clone(data.Bytes())
}

// unpack returns a copy of its own, so no pass can spoil it for the next.
func (p packed[T]) unpack() *T {
	value := new(T)
	if err := gob.NewDecoder(flate.NewReader(bytes.NewReader(p))).Decode(value); err != nil {
		panic(err)
	}
	return value
}
