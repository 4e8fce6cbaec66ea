// Package tfplan reads the output of "terraform show -json PLAN" into the input of
// [compare.CheckPlan].
//
// A plan holds secrets. Input is streamed, and of the values only ids, names and
// what [compare.StateSchema] lists are kept; the rest leave the parser as digests.
// An error is one line that neither names the file nor quotes it.
package tfplan

import (
	"bufio"
	"io"
	"os"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

// Input past one of these limits is refused.
const (
	maxSize      = 1 << 30
	maxValueSize = 64 << 20
	// maxKept bounds what is kept, which can take far more room than its text.
	maxKept = 500_000
	// maxDepth is the JSON decoder's own limit.
	maxDepth = 10000
)

// ReadFile reads the plan in a file.
func ReadFile(path string) (*compare.Plan, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, errDirectory
	} else if err == nil && info.Size() > maxSize {
		return nil, errTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	return Read(file)
}

// Read reads one plan, in UTF-8 or, with a byte order mark, UTF-16.
func Read(r io.Reader) (*compare.Plan, error) { return read(r, maxSize, maxValueSize) }

func read(r io.Reader, total, value int64) (*compare.Plan, error) {
	const zipSignature = "PK\x03\x04"
	buffered := bufio.NewReaderSize(r, 64<<10)
	if head, err := buffered.Peek(len(zipSignature)); string(head) == zipSignature {
		return nil, errBinary
	} else if err != nil && err != io.EOF {
		return nil, unreadable(err)
	}
	decoder, meter := jsonpath.NewMeteredDecoder(buffered, jsonpath.Limits{
		Total: total, Value: value, TooLarge: errTooLarge, ValueTooLarge: errValueTooLarge, Unreadable: unreadable,
	})

	p := newParser()
	err := p.document(decoder)
	if meter.Err != nil {
		return nil, meter.Err
	}
	if err == nil {
		err = p.finish()
	}
	if err != nil {
		return nil, explain(err, decoder.InputOffset())
	}
	return &p.plan, nil
}
