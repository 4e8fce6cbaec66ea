package catalog

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"
)

// Release is a version of the azurerm provider, as a number that sorts.
type Release int

const releaseRadix = 1000

// v returns the release major.minor.0. Rules change only at such releases.
func v(major, minor int) Release { return Release((major*releaseRadix + minor) * releaseRadix) }

func (r Release) String() string {
	return fmt.Sprintf("%d.%d.%d", r/releaseRadix/releaseRadix, r/releaseRadix%releaseRadix, r%releaseRadix)
}

// Span is the releases from since up to, not including, before. A zero end is
// open.
type Span struct{ since, before Release }

func since(major, minor int) Span  { return Span{since: v(major, minor)} }
func before(major, minor int) Span { return Span{before: v(major, minor)} }

// Holds reports whether a release is in the span.
func (s Span) Holds(r Release) bool { return r >= s.since && (s.before == 0 || r < s.before) }

// edges returns the releases at which the span starts or stops to hold.
func (s Span) edges() []Release {
	var edges []Release
	for _, edge := range []Release{s.since, s.before} {
		if edge != 0 {
			edges = append(edges, edge)
		}
	}
	return edges
}

func (s Span) String() string {
	switch {
	case s.since == 0 && s.before == 0:
		return "every version"
	case s.since == 0:
		return "before " + s.before.String()
	case s.before == 0:
		return s.since.String() + " and later"
	}
	return "from " + s.since.String() + ", before " + s.before.String()
}

// parseRelease returns zero for what is not a version.
func parseRelease(text string) Release {
	parsed, err := version.NewVersion(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	var r Release
	for _, segment := range parsed.Segments()[:3] {
		r = r*releaseRadix + Release(min(segment, releaseRadix-1))
	}
	return r
}
