// Package measured holds what the real providers answered when asked to plan a
// change of each argument. `make catalog` asks them.
package measured

// Type is what one release of a provider made of a resource type.
type Type struct {
	// Version is azurerm's. It is empty for the types of other providers.
	Version string
	// Failed means that the provider would plan nothing for it, or was not asked.
	// Arguments then has the schema alone.
	Failed bool
	// Arguments are in the order of their paths, and include what is only computed, but not timeouts.
	Arguments []Argument
}

// Argument is an attribute or a nested block.
type Argument struct {
	// Path is dotted, without indexes. That of a block ends in ".#".
	Path string
	Kind Kind
	// Unordered marks a set, and all that is inside a set of blocks.
	Unordered bool

	Required, Optional, Computed, Sensitive, WriteOnly bool
	// Default is what is planned when it is left out, as text. Outside azurerm, an
	// argument that has one is also Computed.
	Default string
	// Rewritten means that state holds something other than what is written, such
	// as a region's short name or a hash.
	Rewritten bool

	// Replaces are the changes that force a replace, and Ignores those that plan
	// nothing. Any other is an update, unless it is Unmeasured.
	Replaces, Ignores, Unmeasured Change
	// Pairs are further changes that force a replace, from one allowed value to another.
	Pairs [][2]string
}

// Kind is the shape of a value.
type Kind uint8

// The kinds. List is a list or a set of scalars, and Opaque a map or any other shape.
const (
	String Kind = iota
	Number
	Bool
	List
	Block
	Opaque
)

// Change is a set of ways in which a value can change.
type Change uint8

// The ways.
const (
	// Added is from null, empty or zero to a value, and Dropped the reverse.
	Added Change = 1 << iota
	Dropped
	// Raised and Lowered are for a number, a count of blocks, and false to true and back.
	Raised
	Lowered
	// Edited is from one text, list or map to another.
	Edited
	// Recased is a change of letter case alone.
	Recased
	// MadeUnknown is to a value that is known only after apply.
	MadeUnknown
)
