package fix

import (
	"bytes"
	"fmt"
	"index/suffixarray"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// add writes one file's diff. Diffs end up in logs, and any value may be a
// secret, so a hunk ends at the first line that holds one.
func (d *Diff) add(out *strings.Builder, name string, f *file) error {
	old, edited := newListing(f.names[0], f.original), newListing(f.names[0], f.current)
	lines := diffLines(f.original, f.current)
	var hunks []udiff.Hunk
	hunk, from, to := udiff.Hunk{FromLine: 1, ToLine: 1}, 1, 1
	for i, line := range lines {
		near := lines[max(0, i-udiff.DefaultContextLines):min(len(lines), i+udiff.DefaultContextLines+1)]
		switch {
		case line.Kind == udiff.Delete && !old.holdsOnly(from, edited.isRemoved), line.Kind == udiff.Insert && !edited.holdsOnly(to, edited.isAdded):
			return &WithheldError{fmt.Sprintf("%s has another value, or a comment, on an edited line", name)}
		case isChange(line) || slices.ContainsFunc(near, isChange) && old.isFrame(from):
			hunk.Lines = append(hunk.Lines, line)
		default:
			hunks, hunk = append(hunks, hunk), udiff.Hunk{FromLine: from + 1, ToLine: to + 1}
		}
		if line.Kind != udiff.Insert {
			from++
		}
		if line.Kind != udiff.Delete {
			to++
		}
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", label("a/"+name), label("b/"+name))
	index := suffixarray.New(slices.Concat([]byte("\n"), old.text))
	for _, hunk := range append(hunks, hunk) {
		if slices.ContainsFunc(hunk.Lines, isChange) && !d.addHunk(out, evenOut(hunk), old, index) {
			return &WithheldError{fmt.Sprintf("git apply would misplace an edit to %s without the values around it", name)}
		}
	}
	return nil
}

// diffLines pairs lines by where the edits were made. A diff algorithm would have
// to guess, and among many edits it takes untouched lines for changed ones.
func diffLines(old, edited *revision) []udiff.Line {
	var lines, inserted []udiff.Line
	next := 0
	changeUpTo := func(end int) {
		for ; next < end; next++ {
			lines = append(lines, udiff.Line{Kind: udiff.Delete, Content: string(old.line(next))})
		}
		lines, inserted = append(lines, inserted...), nil
	}
	for n := range edited.lineCount() {
		text := edited.line(n)
		offset, added := edited.origin(edited.starts[n])
		if was := lineOf(old.starts, offset); !added && was >= next && bytes.Equal(text, old.line(was)) {
			changeUpTo(was)
			lines, next = append(lines, udiff.Line{Kind: udiff.Equal, Content: string(text)}), was+1
		} else {
			inserted = append(inserted, udiff.Line{Kind: udiff.Insert, Content: string(text)})
		}
	}
	changeUpTo(old.lineCount())
	return lines
}

func isChange(line udiff.Line) bool { return line.Kind != udiff.Equal }

// evenOut shortens the leading context: patch takes a hunk with less after than
// before for the end of the file.
func evenOut(hunk udiff.Hunk) udiff.Hunk {
	trailing := 0
	for !isChange(hunk.Lines[len(hunk.Lines)-1-trailing]) {
		trailing++
	}
	excess := max(0, slices.IndexFunc(hunk.Lines, isChange)-trailing)
	return udiff.Hunk{FromLine: hunk.FromLine + excess, ToLine: hunk.ToLine + excess, Lines: hunk.Lines[excess:]}
}

// addHunk refuses a hunk that plain git apply would accept in the wrong place: it
// tries one without trailing context at the end of the file. index is that of the
// old text, with a newline in front.
func (d *Diff) addHunk(out *strings.Builder, hunk udiff.Hunk, old listing, index *suffixarray.Index) bool {
	from, to := 0, 0
	for _, line := range hunk.Lines {
		if line.Kind != udiff.Insert {
			from++
		}
		if line.Kind != udiff.Delete {
			to++
		}
	}
	start, end := old.starts[hunk.FromLine-1], old.starts[hunk.FromLine-1+from]
	sought := index.Bytes()[start : end+1]
	if isChange(hunk.Lines[len(hunk.Lines)-1]) && end < len(old.text) {
		if from == 0 || bytes.HasSuffix(index.Bytes(), sought) {
			return false
		}
		d.Tight = true
	}
	d.Repeats = d.Repeats || len(index.Lookup(sought, 2)) > 1
	// The library's header has no form for an empty side.
	side := func(start, length int) string {
		if length == 0 {
			start--
		}
		return fmt.Sprintf("%d,%d", start, length)
	}
	_, lines, _ := strings.Cut(udiff.UnifiedDiff{Hunks: []*udiff.Hunk{&hunk}}.String(), " @@\n")
	fmt.Fprintf(out, "@@ -%s +%s @@\n%s", side(hunk.FromLine, from), side(hunk.ToLine, to), lines)
	return true
}
