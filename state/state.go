// Package state reads Terraform and OpenTofu state, and never writes or locks it.
//
// It takes raw state of version 4 and the output of "terraform show -json", and
// tells them apart by content. Input is streamed, and only what
// [compare.StateSchema] lists is kept, so keys and passwords never leave the
// parser. Only [Entry.ReadKeeping] keeps more.
//
// [List] finds states in files, Azure Blob Storage, HCP Terraform, HTTP backends
// and the output of commands. [Read] takes one from any stream.
//
// An error is one line that never quotes a state or a credential. Where a slip
// is likely, it wraps an [*Error] with a hint.
package state

import (
	"cmp"
	"io"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsoninput"
	"github.com/azdrift/azdrift/internal/prior"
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
	// Prior is nil unless the state was read with a keep-list, which adds to Instances too.
	Prior prior.Objects
	// Outputs are kept only of an upstream state, by azdrift's own evaluator.
	Outputs prior.Outputs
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

var format = jsoninput.Format{
	Name: "state", MaxSize: MaxSize, MaxValueSize: MaxValueSize,
	ErrDirectory: errDirectory, ErrZip: errBinaryPlan, ErrEmpty: errEmpty, ErrNotObject: errNotJSON, ErrCut: errCut,
	TrailingHint: "Give each state its own file, and keep other output out of it.", DamageHint: damageHint,
}

// ReadFile reads the state in a file.
func ReadFile(path string) (*State, error) { return readFile(path, nil) }

func readFile(path string, keep prior.Keep) (*State, error) {
	p := newParser(keep)
	if err := format.ReadFile(path, p); err != nil {
		return nil, asError(err)
	}
	return p.state, nil
}

// Read reads one state, in UTF-8 or, with a byte order mark, UTF-16.
func Read(r io.Reader) (*State, error) { return readStream(r, nil) }

func readStream(r io.Reader, keep prior.Keep) (*State, error) {
	p := newParser(keep)
	if err := format.Read(r, p); err != nil {
		return nil, asError(err)
	}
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

// readSized refuses a state that is too large before downloading it.
func readSized(body io.Reader, size int64, keep prior.Keep) (*State, error) {
	if err := format.CheckSize(size); err != nil {
		return nil, asError(err)
	}
	return readStream(body, keep)
}
