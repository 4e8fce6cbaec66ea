package state

import (
	"context"
	"errors"
	"io"
)

func listStdin(options Options) ([]Entry, error) {
	if options.Stdin == nil {
		return nil, errors.New("there is no standard input to read")
	}
	return []Entry{{Where: "stdin", object: stream{options.Stdin}}}, nil
}

type stream struct{ io.Reader }

func (s stream) read(context.Context, string) (*State, Status, error) {
	read, err := Read(s.Reader)
	return read, Status{}, err
}

func (stream) stat(context.Context) (Status, error) { return Status{}, nil }
