package fix

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/azdrift/azdrift/compare"
)

const byteOrderMark = "\ufeff"

// textEdit replaces the bytes from start to end of a file's plain text.
type textEdit struct {
	start, end int
	text       string
}

// revision is the content of a file after some edits.
type revision struct {
	// text is UTF-8, with the file's own byte order mark and line ends. plain is
	// what the parser takes.
	text, plain []byte
	// starts and plainStarts have the offset of each line, and then the length.
	starts, plainStarts []int
	// history leads here from the file on disk. Each step is sorted by offset.
	history [][]splice
}

type span struct{ start, end int }

// splice is where an edit lies in the text before it, and in the text after.
type splice struct{ before, after span }

func newRevision(text []byte, history [][]splice) *revision {
	plain := bytes.ReplaceAll(bytes.TrimPrefix(text, []byte(byteOrderMark)), []byte("\r\n"), []byte("\n"))
	return &revision{text, plain, lineStarts(text), lineStarts(plain), history}
}

func lineStarts(text []byte) []int {
	starts := []int{0}
	for line := range bytes.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// lineOf counts from 0.
func lineOf(starts []int, offset int) int { return sort.SearchInts(starts, offset+1) - 1 }

// line counts from 0.
func (r *revision) line(n int) []byte { return r.text[r.starts[n]:r.starts[n+1]] }

func (r *revision) lineCount() int { return len(r.starts) - 1 }

// with applies edits that are sorted and do not overlap. A new line ends as the one before it does.
func (r *revision) with(edits []textEdit) *revision {
	var (
		text    []byte
		splices []splice
		copied  int
	)
	for _, edit := range edits {
		start, end := r.offset(edit.start), r.offset(edit.end)
		if i := bytes.LastIndexByte(r.text[:start], '\n'); i > 0 && r.text[i-1] == '\r' {
			edit.text = strings.ReplaceAll(edit.text, "\n", "\r\n")
		}
		text = append(text, r.text[copied:start]...)
		splices = append(splices, splice{span{start, end}, span{len(text), len(text) + len(edit.text)}})
		text, copied = append(text, edit.text...), end
	}
	return newRevision(append(text, r.text[copied:]...), append(slices.Clip(r.history), splices))
}

// offset finds a byte of plain in text.
func (r *revision) offset(plain int) int {
	n := lineOf(r.plainStarts, plain)
	if n == 0 && bytes.HasPrefix(r.text, []byte(byteOrderMark)) {
		return len(byteOrderMark) + plain
	}
	return r.starts[n] + plain - r.plainStarts[n]
}

// origin finds a byte of text in the file on disk. Of an added one it gives the
// place where it went in.
func (r *revision) origin(offset int) (onDisk int, added bool) {
	for _, splices := range slices.Backward(r.history) {
		var inside bool
		offset, inside = translate(offset, splices, func(s splice) (from, to span) { return s.after, s.before })
		added = added || inside
	}
	return offset, added
}

func (r *revision) isAdded(offset int) bool {
	_, added := r.origin(offset)
	return added
}

// isRemoved takes an offset in the file on disk.
func (r *revision) isRemoved(offset int) (removed bool) {
	for _, splices := range r.history {
		if offset, removed = translate(offset, splices, func(s splice) (from, to span) { return s.before, s.after }); removed {
			break
		}
	}
	return removed
}

// translate takes an offset from one side of some splices to the other.
func translate(offset int, splices []splice, sides func(splice) (from, to span)) (translated int, inside bool) {
	next := sort.Search(len(splices), func(i int) bool {
		from, _ := sides(splices[i])
		return from.start > offset
	})
	if next == 0 {
		return offset, false
	}
	from, to := sides(splices[next-1])
	if offset < from.end {
		return to.start, true
	}
	return offset + to.end - from.end, false
}

// positionOnDisk returns where people see a location, which is before any edit.
func (f *file) positionOnDisk(loc location) compare.Position {
	now := f.current.offset(loc.edit.start)
	then, _ := f.current.origin(now)
	loc.position.Line += lineOf(f.original.starts, then) - lineOf(f.current.starts, now)
	return loc.position
}
