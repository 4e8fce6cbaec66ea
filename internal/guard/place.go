package guard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
)

// placement is the writing of one automatic lock.
type placement struct {
	resource *resource
	// verdicts are those of one source that need the lock.
	verdicts []*verdict
	mark     Mark
	// renewal means that the lock is there, and is written again.
	renewal bool
}

func setHeadline(verdicts []*verdict, headline string, unsure bool) {
	for _, v := range verdicts {
		v.headline, v.unsure = headline, unsure
	}
}

// endangered returns the verdicts that need a lock, source by source.
func (r *resource) endangered() (bySource [][]*verdict) {
	for _, v := range r.verdicts {
		switch last := len(bySource) - 1; {
		case !v.needsLock():
		case last >= 0 && bySource[last][0].source == v.source:
			bySource[last] = append(bySource[last], v)
		default:
			bySource = append(bySource, []*verdict{v})
		}
	}
	return bySource
}

func (p *Plan) planPlacements() {
	room, overCap := p.settings.MaxAutomatic-p.automaticLocks(), 0
	for _, r := range p.resources {
		if !r.any((*verdict).needsLock) {
			r.memory.RefusalNotified = false
		}
		live, orphans := p.automaticLocksOn(r)
		replacesOrphans := live == 0 && orphans > 0
		for _, verdicts := range r.endangered() {
			step := p.placementFor(r, verdicts)
			switch {
			case step == nil:
				continue
			case step.renewal:
			case replacesOrphans: // It takes their place under the cap.
				replacesOrphans = false
			case room > 0:
				room--
			default:
				overCap++
				setHeadline(step.verdicts, fmt.Sprintf("Not locked: the cap of %d automatic locks is reached.", p.settings.MaxAutomatic), false)
				continue
			}
			p.placements = append(p.placements, step)
		}
	}
	p.reportCap(overCap, room)
}

// automaticLocks counts a resource's orphans as one, and only if it has no other
// lock: a rename must not use up the cap.
func (p *Plan) automaticLocks() int {
	count := 0
	add := func(live, orphans int) { count += max(live, min(orphans, 1)) }
	for _, r := range p.resources {
		add(p.automaticLocksOn(r))
	}
	for key, memory := range p.memory.Resources {
		if !p.in.Scope.Has(key) {
			add(p.automaticLocksOn(&resource{memory: memory}))
		}
	}
	return count
}

// automaticLocksOn counts those that are listed, or only remembered.
func (p *Plan) automaticLocksOn(r *resource) (live, orphans int) {
	for _, lock := range r.locks {
		switch {
		case !p.owner.ownsKind(lock, kindAutomatic):
		case p.in.orphaned(r, lock):
			orphans++
		default:
			live++
		}
	}
	for name, remembered := range r.memory.Locks {
		switch _, listed := named(r.locks, name); {
		case listed || !remembered.Automatic:
		case remembered.LastNotice == noticeOrphaned:
			orphans++
		default:
			live++
		}
	}
	return live, orphans
}

func (p *Plan) reportCap(overCap, room int) {
	if overCap == 0 {
		// A pass that could check nothing has nothing to lock either, so only spare room ends it.
		p.memory.CapNotified = p.memory.CapNotified && (room <= 0 || p.in.Scope != nil)
		return
	}
	text := fmt.Sprintf("the cap of %d automatic locks is reached; endangered resources left unlocked: %d", p.settings.MaxAutomatic, overCap)
	const advice = "so many at once may mean a wrong tf_dir, workspace or var file; if the danger is real, raise locks.max_automatic"
	if !p.enforcing() {
		p.remarks = append(p.remarks, "Dry run: "+text+".")
		return
	}
	p.fail("", text, advice)
	if !p.memory.CapNotified {
		p.memory.CapNotified = true
		p.notices = append(p.notices, ledger.Notice{Kind: noticeCap, Severity: compare.Critical, Text: "Locking has stopped: " + text + " (" + advice + ")."})
	}
}

// placementFor returns nil if there is nothing to write, and says why in the verdicts' headline.
func (p *Plan) placementFor(r *resource, verdicts []*verdict) *placement {
	leftAlone := p.now.Before(r.memory.LeftAloneUntil)
	if r.unknown != nil {
		if p.enforcing() && !errors.Is(r.unknown, errNotListed) && len(r.memory.Locks) == 0 && !leftAlone {
			p.refuse(r, verdicts, r.unknown, false)
		}
		return nil
	}
	step := &placement{resource: r, verdicts: verdicts}
	own := slices.IndexFunc(r.locks, func(lock Lock) bool {
		return p.owner.ownsKind(lock, kindAutomatic) && lock.answersTo(verdicts[0].source.Name)
	})
	if own >= 0 {
		old, remembered := r.locks[own], r.memory.Locks[r.locks[own].key()]
		step.mark, step.renewal = old.Mark.withDangers(verdicts), true
		// A lock that we set out to delete may only linger in the list.
		if step.mark.sameDanger(*old.Mark) && (remembered == nil || !remembered.Releasing) {
			return nil
		}
		return step
	}
	switch step.verdicts = slices.DeleteFunc(verdicts, func(v *verdict) bool { return p.covered(r, v) }); {
	case len(step.verdicts) == 0:
	case r.propagating:
		setHeadline(step.verdicts, "Azure accepted azdrift's lock, but does not show it yet.", true)
	case r.memory.Missing:
		setHeadline(step.verdicts, "azdrift's lock is not there. If it is gone on the next pass too, azdrift takes that as meant.", false)
	case leftAlone:
		setHeadline(step.verdicts, "Someone removed azdrift's lock, so it is not locked again before "+history.Timestamp(r.memory.LeftAloneUntil)+".", false)
	default:
		step.mark = p.owner.newMark(kindAutomatic, primary(step.verdicts).resource, p.now).withDangers(step.verdicts)
		return step
	}
	return nil
}

// covered reports whether another lock makes an automatic one needless. One of ours that
// is there for another source or resource goes when that is safe, whatever this one needs.
func (p *Plan) covered(r *resource, v *verdict) bool {
	effective, _ := r.blocking(v)
	return slices.ContainsFunc(effective, func(lock Lock) bool {
		return !p.owner.owns(lock) || lock.Mark.Kind == kindManual || lock.Mark.Kind == kindConversion && compare.Key(lock.Scope) == v.key.Resource
	})
}

// firstNotified returns a verdict whose finding's own message will not go out again, so
// that news of its lock takes a notice, or nil.
func (p *Plan) firstNotified(verdicts []*verdict) *verdict {
	for _, v := range verdicts {
		if v.finding.Silenced != nil || p.in.Ledger.NotifiedAsCritical(v.key) {
			return v
		}
	}
	return nil
}

// refuse reports a failure to lock. Unsure means that the write may yet take effect.
func (p *Plan) refuse(r *resource, verdicts []*verdict, err error, unsure bool) {
	setHeadline(verdicts, "It could not be locked: "+err.Error()+".", unsure)
	p.fail(verdicts[0].source.Name, primary(verdicts).resource.Address+" could not be locked: "+err.Error(), "")
	if v := p.firstNotified(verdicts); v != nil && !r.memory.RefusalNotified {
		p.announce(r, v, noticeRefused, compare.Critical, "An apply would destroy it, and azdrift could not lock it: "+err.Error()+".")
	}
	r.memory.RefusalNotified = true
}

func placedText(id string, v *verdict) string {
	place, effect := "it", ", so an apply fails instead of destroying it. "
	if v.inside {
		place = "the resource that contains it"
	}
	if inDataPlane(v.resource) {
		effect = ". " + beyondLocks + " "
	}
	return "azdrift has set a CanNotDelete lock on " + place + effect + sideEffects(id)
}
