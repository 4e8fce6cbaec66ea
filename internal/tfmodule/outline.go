package tfmodule

import (
	"errors"
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
)

// Outline is what one directory's own files say about its place in a repository.
type Outline struct {
	// Calls has, for each local module that it calls, that module's [Outline.ID].
	Calls []string
	// Variables are the names of its input variables.
	Variables []string
	// ID is the same for every path to the directory.
	ID string
	// Backend, Watched and Remote say whether it declares a backend, a resource
	// of a watched type, and a call of a module that is not local.
	Backend, Watched, Remote bool
	// Provider says that it configures one.
	Provider bool
	// Unit says that it is Terragrunt's, and Stack that it is a stack of units and no unit itself.
	Unit, Stack bool
	// StackErr is that of a stack file beside a unit's own.
	StackErr error
	// Uses has the other directories that its Terragrunt files draw on, by ID.
	Uses map[string]Use
}

// Use is what Terragrunt does with another directory. A later one says more surely that it is no root.
type Use int

const (
	// Read means that a file there is read or included.
	Read Use = iota + 1
	// Included means that its terragrunt.hcl is included.
	Included
	// Template means that a stack generates a unit or a stack from it.
	Template
)

// Outline is [ReadOutline] without the memo.
func (l *Loader) Outline() (*Outline, error) {
	options := l.Options
	id, err := l.Identity(options.RootDir())
	if err != nil {
		return &Outline{}, pathError(options.RootDir(), err)
	}
	m, err := l.readModule(options.RootDir())
	if errors.Is(err, ErrNoConfiguration) {
		return nil, nil
	} else if err != nil {
		return &Outline{ID: id}, err
	}
	outline := &Outline{
		ID: id, Backend: m.Backend != nil, Provider: len(m.Providers) > 0,
		Variables: m.Variables(),
		Watched:   slices.ContainsFunc(m.Resources, (*Definition).holdsData),
	}
	for _, call := range m.Calls {
		local, isLocal := LocalSource(LiteralAttribute(call.Body, "source"))
		if !isLocal {
			outline.Remote = true
		} else if id, err := l.Identity(options.Resolve(local)); err == nil {
			outline.Calls = append(outline.Calls, id)
		}
	}
	return outline, nil
}

// holdsData leaves out the types that are evaluated only for what they do to others.
func (d *Definition) holdsData() bool {
	return d.Label == catalog.Azapi || d.Label != catalog.ResourceGroup && catalog.HoldsData(d.Label, "")
}
