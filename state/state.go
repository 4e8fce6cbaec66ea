// Package state reads Terraform and OpenTofu state, and never writes or locks it.
//
// It takes raw state of version 4 and the output of "terraform show -json", and
// tells them apart by content. Input is streamed, and only what
// [compare.StateSchema] lists is kept, so keys and passwords never leave the
// parser.
//
// [List] finds states in files, Azure Blob Storage, HCP Terraform, HTTP backends
// and the output of commands. [Read] takes one from any stream.
//
// An error is one line that never quotes a state or a credential. Where a slip
// is likely, it wraps an [*Error] with a hint.
package state

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

// Input past one of these limits is refused.
const (
	// MaxSize is the size of a state, in bytes.
	MaxSize = 1 << 30
	// MaxValueSize is the size of one attribute or instance, in bytes.
	MaxValueSize = 64 << 20
	// MaxDepth is how deeply JSON objects and arrays may nest.
	MaxDepth = 10000
	// maxInstances bounds what is kept, which can take far more room than its text.
	maxInstances = 500_000
)

// State is what azdrift keeps of one Terraform state.
type State struct {
	// Instances are the managed objects of the types that [compare.StateSchema]
	// knows, ordered by address and deposed key. One whose id is missing has an
	// empty ID.
	Instances []compare.Instance
	// Managed counts the managed objects of every type, kept or not.
	Managed int
	// ManagedByType splits Managed by resource type.
	ManagedByType map[string]int
	// Modules lists, in order, the module instances that hold a resource or a
	// data source of any type. Terraform moves no module onto one of them.
	Modules []string
	// TerraformVersion is the version that wrote the state, if it says.
	TerraformVersion string
	// Lineage and Serial identify a snapshot. Only raw state has them.
	Lineage string
	Serial  uint64
}

// ReadFile reads the state in a file.
func ReadFile(path string) (*State, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, unreadable(err)
	case info.IsDir():
		return nil, errDirectory
	case info.Size() > MaxSize:
		return nil, errTooLarge
	}
	return Read(file)
}

// Read reads one state, in UTF-8 or, with a byte order mark, UTF-16.
func Read(r io.Reader) (*State, error) { return read(r, limits{total: MaxSize, value: MaxValueSize}) }

var zipSignature = []byte("PK\x03\x04")

func read(r io.Reader, limit limits) (*State, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(len(zipSignature))
	if err != nil && err != io.EOF {
		return nil, unreadable(err)
	}
	if bytes.Equal(head, zipSignature) {
		return nil, errBinaryPlan
	}
	decoder, meter := jsonpath.NewMeteredDecoder(buffered, jsonpath.Limits{
		Total: limit.total, Value: limit.value, TooLarge: errTooLarge, ValueTooLarge: errValueTooLarge,
		Unreadable: func(err error) error { return unreadable(err) },
	})

	p := newParser()
	if err := p.document(decoder); err != nil {
		if meter.Err != nil {
			return nil, meter.Err
		}
		return nil, explain(err, decoder.InputOffset())
	}
	if err := orderInstances(p.state.Instances); err != nil {
		return nil, err
	}
	p.state.Modules = slices.Sorted(maps.Keys(p.occupied))
	return p.state, nil
}

// orderInstances gives both forms of a state one order.
func orderInstances(instances []compare.Instance) error {
	order := func(a, b compare.Instance) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Deposed, b.Deposed))
	}
	slices.SortFunc(instances, order)
	for i := 1; i < len(instances); i++ {
		if order(instances[i-1], instances[i]) == 0 {
			return errRepeatedInstance
		}
	}
	return nil
}

type limits struct{ total, value int64 }
