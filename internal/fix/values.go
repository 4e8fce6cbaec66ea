package fix

import (
	"cmp"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/tfeval"
)

// proposal is an edit, with the drifts that it may fix.
type proposal struct {
	fileEdit
	line    int
	targets []target
}

// target is a drift, and the edit's location as its source sees it.
type target struct {
	*drift
	loc location
	key editKey
}

// editKey identifies an edit while others move it about.
type editKey struct {
	file         *file
	offsetOnDisk int
	text         string
}

// fixValues tries the locations of each drift until one turns out to hold its value.
// An evaluation takes as long for one edit as for all, so each round has an edit for every drift.
func (p *fixer) fixValues(drifts []*drift) {
	for p.ctx.Err() == nil {
		drifts = slices.DeleteFunc(drifts, func(d *drift) bool { return d.gaveUp || d.isFixed(d.source.evaluation) })
		if len(drifts) == 0 {
			return
		}
		for proposals := p.propose(drifts); len(proposals) > 0; {
			proposals = p.settle(proposals)
		}
	}
}

// propose returns the next edit of each drift. Of those that share a line or
// overlap, one may do the work of the others, so these wait for a later round.
func (p *fixer) propose(drifts []*drift) []*proposal {
	var all []*proposal
	byEdit := map[fileEdit]*proposal{}
	for _, d := range drifts {
		next, err := p.nextTarget(d)
		if err != nil {
			d.refusal = err.Error()
		}
		if d.gaveUp = next == nil; d.gaveUp {
			continue
		}
		edit := fileEdit{next.key.file, d.editAt(next.loc)}
		if byEdit[edit] == nil {
			byEdit[edit] = &proposal{fileEdit: edit, line: next.loc.position.Line}
			all = append(all, byEdit[edit])
		}
		byEdit[edit].targets = append(byEdit[edit].targets, *next)
	}
	slices.SortStableFunc(all, func(a, b *proposal) int { return a.start - b.start })
	last := map[*file]*proposal{}
	return slices.DeleteFunc(all, func(next *proposal) bool {
		if before := last[next.file]; before != nil && (next.line == before.line || next.start == before.start || next.start < before.end) {
			return true
		}
		last[next.file] = next
		return false
	})
}

// nextTarget returns the likeliest location that is left to try, or nil.
func (p *fixer) nextTarget(d *drift) (_ *target, err error) {
	s := d.source
	defer tfeval.Recover(s.Options, &err)
	trail, locations := s.locate(d.address(), d.name(), d.setting(s.evaluation))
	for loc := range locations {
		key := editKey{file: p.files.byName[loc.position.File], text: d.editAt(loc).text}
		if f := key.file; f != nil {
			loc.position = f.positionOnDisk(loc)
			key.offsetOnDisk, _ = f.current.origin(f.current.offset(loc.edit.start))
		}
		if d.rejected[key] {
			continue
		}
		reason := p.whyNotOwn(s, loc)
		if reason == "" {
			return &target{d, loc, key}, nil
		}
		d.refusal = cmp.Or(d.refusal, reason)
	}
	d.refusal = cmp.Or(d.refusal, noLiteral(d, trail))
	return nil, nil
}

func noLiteral(d *drift, trail []compare.Hop) string {
	if len(trail) == 0 {
		return "There is no plain block to add it to. Set it by hand in the resource" + at(d.source.declarations[d.address()].Position) + "."
	}
	last := trail[len(trail)-1]
	if last.Position.Line == 0 {
		return "The value of " + last.Name + " comes from " + last.Position.File + ". Change it wherever that is passed."
	}
	return "The value is computed, or chosen by a condition. Start from " + last.Name + at(last.Position) + "."
}

// settle evaluates proposals together. It keeps all of them or none, and returns
// those that are worth another trial.
func (p *fixer) settle(proposals []*proposal) []*proposal {
	t := p.try(editsOf(proposals))
	if len(t.failed) > 0 {
		return p.separate(proposals, t.failed)
	}
	useful := slices.DeleteFunc(slices.Clone(proposals), func(e *proposal) bool { return !p.isUseful(e, t) })
	if len(useful) < len(proposals) {
		return useful
	}
	effects := sideEffects(proposals, t)
	causes := p.causesOf(effects, proposals)
	unwanted, unexplained := map[*proposal][]effect{}, map[*source]bool{}
	for _, e := range effects {
		if cause, other := causes[e], e.source.drifts[e.use]; cause == nil {
			unexplained[e.source] = true
		} else if other == nil || !other.isFixed(t.results[e.source]) {
			unwanted[cause] = append(unwanted[cause], e)
		}
	}
	for cause, effects := range unwanted {
		cause.refuse(cause.alsoFeeds(cause.describe(effects)))
	}
	switch {
	case len(unwanted) > 0:
		return slices.DeleteFunc(proposals, func(e *proposal) bool { return unwanted[e] != nil })
	case len(unexplained) > 0:
		return p.separate(proposals, unexplained)
	}
	p.keep(t, proposals[0].targets[0].source)
	credit(proposals, causes)
	return nil
}

func editsOf(proposals []*proposal) []fileEdit {
	edits := make([]fileEdit, len(proposals))
	for i, e := range proposals {
		edits[i] = e.fileEdit
	}
	return edits
}

// separate is for sources that went wrong through no one edit in particular. It
// tries the proposals that they read one by one, and leaves the rest to the next round.
func (p *fixer) separate(proposals []*proposal, sources map[*source]bool) []*proposal {
	if len(proposals) == 1 {
		proposals[0].refuse("")
		return nil
	}
	for _, e := range readBy(sources, proposals) {
		var drifts []*drift
		for _, target := range e.targets {
			drifts = append(drifts, target.drift)
		}
		p.fixValues(drifts)
	}
	return nil
}

func readBy(sources map[*source]bool, proposals []*proposal) []*proposal {
	return slices.DeleteFunc(slices.Clone(proposals), func(e *proposal) bool {
		return !slices.ContainsFunc(e.file.readers, func(s *source) bool { return sources[s] })
	})
}

// isUseful drops the targets that a trial has not fixed or may not, and says whether any is left.
func (p *fixer) isUseful(e *proposal, t *trial) bool {
	e.targets = slices.DeleteFunc(e.targets, func(target target) bool {
		switch {
		case !target.isFixed(t.results[target.source]):
			target.refuse("")
		case target.loc.rootDefault != "" && p.doubtsDefault(target.drift):
			target.refuse(defaultInDoubt(target.loc.rootDefault))
		default:
			return false
		}
		return true
	})
	var unread []string
	for _, s := range e.file.readers {
		if s.config == nil {
			unread = append(unread, "source "+s.Name+", which could not be read")
		}
	}
	if len(e.targets) > 0 && len(unread) > 0 {
		e.refuse(e.alsoFeeds(unread))
	}
	return len(e.targets) > 0 && len(unread) == 0
}

func (e *proposal) refuse(reason string) {
	for _, target := range e.targets {
		target.refuse(reason)
	}
}

// refuse moves on to the next location. A reason means that this one does hold the
// value, which only a unit's own inputs can then override.
func (t target) refuse(reason string) {
	t.rejected[t.key] = true
	if reason != "" {
		t.refusal, t.gaveUp = reason, t.loc.owner != includedFile
	}
}

func (e *proposal) alsoFeeds(others []string) string {
	return "The value" + at(e.targets[0].loc.position) + " also feeds " + someOf(others) + ", which must not change with it. Give this resource a value of its own."
}

func (e *proposal) describe(effects []effect) []string {
	first := e.targets[0]
	inOneSource := !slices.ContainsFunc(e.targets, func(t target) bool { return t.source != first.source })
	names := make([]string, len(effects))
	for i, other := range effects {
		if names[i] = other.use.String(); other.use.path == first.name() && other.use.address != first.address() {
			names[i] = other.use.address
		}
		if other.source != first.source || !inOneSource {
			names[i] += " in " + other.source.Name
		}
	}
	return names
}

// credit gives each drift that kept proposals have fixed the location of its edit.
func credit(proposals []*proposal, causes map[effect]*proposal) {
	for _, e := range proposals {
		for _, target := range e.targets {
			target.location = &target.loc
		}
	}
	for e, cause := range causes {
		if d := e.source.drifts[e.use]; d.location == nil {
			d.location = &cause.targets[0].loc
		}
	}
}
