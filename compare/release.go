package compare

import "fmt"

// release is a version of the azurerm provider, as a number that sorts.
type release int

const releaseRadix = 1000

// v returns the release major.minor.0. Rules change only at such releases.
func v(major, minor int) release { return release((major*releaseRadix + minor) * releaseRadix) }

func (r release) String() string {
	return fmt.Sprintf("%d.%d.%d", r/releaseRadix/releaseRadix, r/releaseRadix%releaseRadix, r%releaseRadix)
}

// span is the releases from since up to, not including, before. A zero end is
// open.
type span struct{ since, before release }

func since(major, minor int) span  { return span{since: v(major, minor)} }
func before(major, minor int) span { return span{before: v(major, minor)} }

func (s span) holds(r release) bool { return r >= s.since && (s.before == 0 || r < s.before) }

// edges returns the releases at which the span starts or stops to hold.
func (s span) edges() []release {
	var edges []release
	for _, edge := range []release{s.since, s.before} {
		if edge != 0 {
			edges = append(edges, edge)
		}
	}
	return edges
}

func (s span) String() string {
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
