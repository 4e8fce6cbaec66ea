package fix

import "maps"

// effect is a use that a trial changes.
type effect struct {
	source *source
	use    usage
}

// sideEffects returns what a trial changes besides the targets of its proposals.
func sideEffects(proposals []*proposal, t *trial) []effect {
	intended := map[*drift]bool{}
	for _, e := range proposals {
		for _, target := range e.targets {
			intended[target.drift] = true
		}
	}
	var effects []effect
	for s, next := range t.results {
		for _, use := range changedUses(s.uses, next.uses) {
			if !intended[s.drifts[use]] {
				effects = append(effects, effect{s, use})
			}
		}
	}
	return effects
}

// causesOf finds the proposal behind each effect that has just one. It bisects for all
// effects at once: each step splits the proposals by one bit of their index, and the
// half in which an effect shows gives that bit of its cause.
func (p *fixer) causesOf(effects []effect, proposals []*proposal) map[effect]*proposal {
	indexes, sources := map[effect]int{}, map[*source]bool{}
	for _, e := range effects {
		indexes[e], sources[e.source] = 0, true
	}
	suspects := readBy(sources, proposals)
	for bit := 1; bit < len(suspects) && len(indexes) > 0; bit <<= 1 {
		var low, high []fileEdit
		for i, e := range suspects {
			if i&bit == 0 {
				low = append(low, e.fileEdit)
			} else {
				high = append(high, e.fileEdit)
			}
		}
		withLow, withHigh := p.try(low), p.try(high)
		maps.DeleteFunc(indexes, func(e effect, _ int) bool {
			return withLow.failed[e.source] || withHigh.failed[e.source] || e.showsIn(withLow) == e.showsIn(withHigh)
		})
		for e := range indexes {
			if e.showsIn(withHigh) {
				indexes[e] |= bit
			}
		}
	}
	causes := map[effect]*proposal{}
	for e, i := range indexes {
		if i < len(suspects) {
			causes[e] = suspects[i]
		}
	}
	return causes
}

func (e effect) showsIn(t *trial) bool {
	next, evaluated := t.results[e.source]
	return evaluated && next.uses[e.use] != e.source.uses[e.use]
}
