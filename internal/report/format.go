package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// Options adjust a rendering.
type Options struct {
	Color bool
	// Width is where text wraps; zero means nowhere.
	Width int
	// OmitErrors is for text that may be read beside stderr, which has the errors.
	OmitErrors bool
	// Now dates a page.
	Now time.Time
}

type renderer func(w io.Writer, r *Report, options Options) error

var renderers = map[string]renderer{}

// register adds a format; each format's file calls it once.
func register(name string, render renderer) {
	renderers[name] = render
}

// Formats returns the names that [Report.Write] takes.
func Formats() []string { return slices.Sorted(maps.Keys(renderers)) }

// Write renders a finished report.
func (r *Report) Write(w io.Writer, format string, options Options) error {
	render, found := renderers[format]
	if !found {
		return fmt.Errorf("no format is named %q", format)
	}
	return render(w, r, options)
}
