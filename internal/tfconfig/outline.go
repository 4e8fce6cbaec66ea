package tfconfig

import (
	"context"
	"errors"
	"slices"

	"github.com/azdrift/azdrift/compare"
)

// Outline is what one directory's own files say about its place in a repository.
type Outline struct {
	// Calls has, for each local module that it calls, that module's [Outline.ID].
	Calls []string
	// ID is the same for every path to the directory.
	ID string
	// Backend, Watched and Remote say whether it declares a backend, a resource
	// of a watched type, and a call of a module that is not local.
	Backend, Watched, Remote bool
}

func readOutline(ctx context.Context, options Options) (*Outline, error) {
	e := newEvaluator(ctx, options, 0)
	id, err := e.disk.identity(options.dir())
	if err != nil {
		return &Outline{}, pathError(options.dir(), err)
	}
	m, err := e.readModule(options.dir())
	if errors.Is(err, errNoConfiguration) {
		return nil, nil
	} else if err != nil {
		return &Outline{ID: id}, err
	}
	outline := &Outline{
		ID: id, Backend: m.backend != nil,
		Watched: slices.ContainsFunc(m.resources, (*definition).holdsData),
	}
	for _, call := range m.calls {
		local, isLocal := localSource(literalAttribute(call.body, "source"))
		if !isLocal {
			outline.Remote = true
		} else if id, err := e.disk.identity(options.resolve(local)); err == nil {
			outline.Calls = append(outline.Calls, id)
		}
	}
	return outline, nil
}

// holdsData leaves out the types that are evaluated only for what they do to others.
func (d *definition) holdsData() bool {
	return d.label == "azapi_resource" || slices.ContainsFunc(compare.Types(), func(t *compare.Type) bool { return t.Terraform() == d.label })
}
