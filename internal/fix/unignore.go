package fix

import (
	"slices"

	"github.com/azdrift/azdrift/compare"
)

// stopgap is an instance whose ignore_changes names the attribute that conversions change.
type stopgap struct {
	source    *source
	resource  compare.Resource
	attribute string
	// settled means that the entry hides nothing, now or when a conversion ends.
	settled bool
	// unknown says why the configured value is not known.
	unknown string
}

// block identifies a resource block across instances, calls and sources.
type block struct {
	file string
	line int
}

func (p *fixer) blockOf(d compare.Declaration) block {
	if f := p.files.byName[d.Position.File]; f != nil {
		return block{f.path, d.Position.Line}
	}
	return block{d.Position.File, d.Position.Line}
}

// unignoreAll removes the entries that the values, as now edited, no longer need.
func (p *fixer) unignoreAll() {
	var order []block
	byBlock := map[block][]stopgap{}
	for _, s := range p.sources {
		for _, g := range s.stopgaps() {
			b := p.blockOf(s.declarations[g.resource.Address])
			if byBlock[b] == nil {
				order = append(order, b)
			}
			byBlock[b] = append(byBlock[b], g)
		}
	}
	var stopgaps []stopgap
	for _, b := range order {
		instances := byBlock[b]
		if i := slices.IndexFunc(instances, func(g stopgap) bool { return g.settled && p.chosen(g.resource) }); i >= 0 && p.mayUnignore(instances[i], instances) {
			stopgaps = append(stopgaps, instances[i])
		}
		for _, g := range instances {
			if g.unknown != "" && !p.mentions(&p.Left, g.resource) {
				p.stays(g, "Its value could not be worked out: "+g.unknown+".")
			}
		}
	}
	p.unignore(stopgaps)
}

func (s *source) stopgaps() []stopgap {
	var found []stopgap
	for _, x := range s.explain() {
		declaration := s.declarations[x.Resource.Address]
		for _, entry := range declaration.Lifecycle.Ignore {
			if !x.Form(compare.Attribute{Change: compare.Change{Attribute: entry}}).Stopgap || declaration.Presence == compare.Removed {
				continue
			}
			settled := !x.Resource.Converting && slices.ContainsFunc(x.Attributes, func(a compare.Attribute) bool {
				return a.Attribute == entry && a.Basis == compare.BasisConfig && a.Outcome == compare.None
			})
			found = append(found, stopgap{s, x.Resource, entry, settled, declaration.Settings[entry].Reason})
		}
	}
	return found
}

func (p *fixer) stays(g stopgap, reason string) {
	p.remark(&p.Notes, g.resource, g.attribute+" stays in ignore_changes.", reason)
}

// mayUnignore says whether an entry may go, and accounts for it if it may not.
func (p *fixer) mayUnignore(g stopgap, instances []stopgap) bool {
	loc, found := g.source.locateIgnoreEntry(g.resource.Address, g.attribute)
	if !found {
		return false
	}
	if p.whyNotOwn(g.source, loc) != "" {
		p.stays(g, "The entry is in a module that is fetched, or in a file that other root modules may read,"+at(loc.position)+".")
		return false
	}
	var needing []string
	for _, other := range instances {
		if !other.settled {
			needing = append(needing, other.resource.Address)
		}
	}
	for _, other := range p.files.byName[loc.position.File].readers {
		if other.Input == nil || other.Partial {
			needing = append(needing, "source "+other.Name)
		}
	}
	if len(needing) > 0 {
		p.stays(g, "The entry also covers "+someOf(needing)+", where the configuration is not known to match Azure.")
	}
	return len(needing) == 0
}

// unignore takes the entries out together, or one by one if that does not evaluate.
func (p *fixer) unignore(stopgaps []stopgap) {
	if len(stopgaps) == 0 {
		return
	}
	edits, positions := make([]fileEdit, len(stopgaps)), make([]compare.Position, len(stopgaps))
	for i, g := range stopgaps {
		loc, _ := g.source.locateIgnoreEntry(g.resource.Address, g.attribute) // mayUnignore found it.
		f := p.files.byName[loc.position.File]
		edits[i], positions[i] = fileEdit{f, loc.edit}, f.positionOnDisk(loc)
	}
	t := p.try(edits)
	if len(t.failed) > 0 && len(stopgaps) > 1 {
		for _, g := range stopgaps {
			p.unignore([]stopgap{g})
		}
		return
	}
	var removed []stopgap
	for i, g := range stopgaps {
		if len(t.failed) == 0 && g.isOnlyChange(t.results[g.source]) {
			removed = append(removed, g)
		} else {
			p.stays(g, "Taking it out"+at(positions[i])+" would bring another entry, or an overridden list, into force.")
		}
	}
	if len(removed) < len(stopgaps) {
		p.unignore(removed)
		return
	}
	p.keep(t, stopgaps[0].source)
	for i, g := range stopgaps {
		edits[i].file.unignores = true
		var cautions []string
		if !p.mentions(&p.Edits, g.resource) {
			cautions = append(cautions, "If the entry is there for a conversion that has yet to start, keep it.")
		}
		p.remark(&p.Edits, g.resource, g.attribute+" leaves ignore_changes"+at(positions[i]), cautions...)
	}
}

// isOnlyChange says whether the entry, and no other, has left ignore_changes.
func (g stopgap) isOnlyChange(next evaluation) bool {
	before, after := g.source.declarations[g.resource.Address].Lifecycle.Ignore, next.declarations[g.resource.Address].Lifecycle.Ignore
	return slices.Equal(after, slices.DeleteFunc(slices.Clone(before), func(entry string) bool { return entry == g.attribute }))
}
