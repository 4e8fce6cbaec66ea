package tfconfig

import (
	"context"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// The limits that docs/evaluation.md states.
const (
	maxFileBytes   = 8 << 20
	maxSourceBytes = 128 << 20
	maxFileTokens  = 1_000_000 // as countTokens counts them
	maxTokens      = 8_000_000
	maxNesting     = 5000 // of syntax, and of references while evaluating
	maxModuleCalls = 10_000
	maxMoves       = 10_000
	maxInstances   = 250_000
	maxValueDepth  = 100
	maxValueSize   = 2_000_000 // in elements
	bytesPerUnit   = 8         // of a string, per element
	maxExponent    = 4096      // binary; a longer number takes too long to print

	// A unit of work is about one expression or one element visited.
	baseWork        = 5_000_000
	workPerInstance = 1000
	workPerNew      = 100 // for an instance that is not in the state
	workPerPoll     = 4096
)

// meter bounds an evaluation. Its first error sticks, and from then on every
// expression is unknown at once, so callers need to check only at the end.
type meter struct {
	ctx         context.Context
	disk        disk
	err         error
	work        int
	untilPoll   int
	depth       int
	instances   int
	sourceBytes int
	tokens      int
	draft       *Draft // nil for the files as they are
	tracing     bool   // see traced
}

// stop ends the evaluation with an error.
func (m *meter) stop(at hcl.Range, format string, args ...any) value {
	if m.err == nil {
		m.err = errorAt(at, format, args...)
	}
	return stopped
}

var stopped = unknown("the evaluation was stopped")

// spend accounts for work that is about to be done, and says whether to go on.
func (m *meter) spend(units int, at hcl.Range) bool {
	m.work -= units
	m.untilPoll -= units
	if m.untilPoll < 0 && m.err == nil {
		m.untilPoll, m.err = workPerPoll, m.ctx.Err()
	}
	if m.work < 0 {
		m.stop(at, "the configuration takes too much work to evaluate")
	}
	return m.err == nil
}

// fits says whether a value of this extent may be built.
func (m *meter) fits(x extent, at hcl.Range) bool {
	switch {
	case x.depth > maxValueDepth:
		m.stop(at, "a value is nested more than %d levels deep", maxValueDepth)
	case x.size > maxValueSize:
		m.stop(at, "a value is too large: the limit is %d elements or %d MB of text", maxValueSize, maxValueSize*bytesPerUnit/1_000_000)
	}
	return m.err == nil
}

// extent is how large a value is once shared parts are spelled out. The zero
// extent means that it has not been measured.
type extent struct{ size, depth int }

func (x *extent) include(element extent) {
	x.size += element.size
	x.depth = max(x.depth, element.depth+1)
}

func textExtent(length int) extent { return extent{size: 1 + length/bytesPerUnit} }

// measure gives up as soon as a value is past the limits.
func measure(v cty.Value) extent {
	x := extent{size: 1}
	switch {
	case v.IsNull() || !v.IsKnown():
	case v.Type() == cty.String:
		return textExtent(len(v.AsString()))
	case v.Type() == cty.Number:
		if exponent := v.AsBigFloat().MantExp(nil); exponent > maxExponent || exponent < -maxExponent {
			x.size = maxValueSize + 1
		}
	case v.CanIterateElements():
		for it := v.ElementIterator(); x.size <= maxValueSize && it.Next(); {
			key, element := it.Element()
			if isMapping(v.Type()) {
				x.size += len(key.AsString()) / bytesPerUnit
			}
			x.include(measure(element))
		}
	}
	return x
}

// extentOf measures a value unless that was done when it was built.
func (m *meter) extentOf(v value, at hcl.Range) extent {
	if v.extent.size > 0 {
		return v.extent
	}
	if v.kind != knownKind {
		return extent{size: 1}
	}
	x := measure(v.exact)
	if m.fits(x, at) {
		m.spend(x.size, at)
	}
	return x
}

// admit measures what a library returned.
func (m *meter) admit(exact cty.Value, at hcl.Range) value {
	v := known(exact)
	if v.extent = m.extentOf(v, at); m.err != nil {
		return stopped
	}
	if !exact.IsWhollyKnown() {
		return unknown("the expression has no definite value")
	}
	return v
}
