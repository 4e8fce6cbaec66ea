package fix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

type fileEdit struct {
	file *file
	textEdit
}

// trial is what some edits would do.
type trial struct {
	revisions map[*file]*revision
	parsed    map[string]tfmodule.File
	// results has each source that reads an edited file, and evaluates without the edits.
	results map[*source]evaluation
	// failed has those that do not evaluate with them.
	failed map[*source]bool
}

// try evaluates edits that do not overlap, and leaves the files as they were.
func (p *fixer) try(edits []fileEdit) *trial {
	byFile := map[*file][]textEdit{}
	for _, edit := range edits {
		byFile[edit.file] = append(byFile[edit.file], edit.textEdit)
	}
	t := &trial{map[*file]*revision{}, maps.Clone(p.syntax.files), map[*source]evaluation{}, map[*source]bool{}}
	for f, edits := range byFile {
		slices.SortFunc(edits, func(a, b textEdit) int { return a.start - b.start })
		t.revisions[f] = f.current.with(edits)
	}
	for f := range byFile {
		for _, s := range f.readers {
			if _, done := t.results[s]; done || s.config == nil {
				continue
			}
			var err error
			if t.results[s], err = p.evaluate(s, t.revisions, t.parsed); err != nil {
				t.failed[s] = true
			}
		}
	}
	return t
}

// keep makes a trial's edits part of the result. s is a source that they are for.
func (p *fixer) keep(t *trial, s *source) {
	p.dir, p.syntax.files = cmp.Or(p.dir, s.dir), t.parsed
	for f, r := range t.revisions {
		f.current = r
	}
	for s, next := range t.results {
		s.evaluation = next
	}
}
