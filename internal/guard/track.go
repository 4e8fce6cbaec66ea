package guard

import (
	"maps"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
)

const (
	// Propagation is how long a new lock may take to show. Azure states no bound.
	Propagation = 10 * time.Minute
	// leaveAlone is how long a resource that a person unlocked is not locked again.
	leaveAlone = 24 * time.Hour

	foundGone = "found to be gone; someone removed it before this pass"
)

// track brings the memory of a resource's locks up to date, and tells a lock that a
// person removed from one that is late, or that we released.
func (p *Plan) track(r *resource) {
	if r.memory == nil {
		r.memory = &ledger.LockedResource{Locks: map[string]*ledger.Lock{}}
		p.memory.Resources[r.key] = r.memory
	}
	memory := r.memory
	memory.ID = r.id
	if len(r.verdicts) > 0 {
		v := primary(r.verdicts)
		memory.Source, memory.Address = v.source.Name, v.resource.Address
	}
	if r.any(func(v *verdict) bool { return !v.inside && (v.resource.Replaced || v.gone()) }) {
		// Its locks went with it, and the destroy that it was unlocked for has happened.
		clear(memory.Locks)
		memory.LeftAloneUntil = time.Time{}
	}
	if r.unknown != nil {
		return
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(memory.Locks)) {
		remembered := memory.Locks[name]
		switch lock, found := named(r.locks, name); {
		case found && p.owner.owns(lock):
			remembered.UnseenSince = time.Time{}
		case found:
			delete(memory.Locks, name)
			p.announce(r, nil, noticeEdited, compare.Warning,
				"The lock "+lock.Name+" has been edited or taken over, so azdrift will neither change nor release it.")
		case remembered.Releasing:
			delete(memory.Locks, name)
			p.announceRelease(r, name, remembered)
		case p.now.Sub(remembered.UnseenSince) < Propagation:
			r.propagating = true
		case remembered.LastNotice == noticeOrphaned:
			delete(memory.Locks, name) // Removing an orphan is what was advised, so locking does not pause.
			p.record(r, history.Unlocked, name, "", foundGone)
		default:
			missing = append(missing, name)
		}
	}
	p.adopt(r)
	p.trackMissing(r, missing)
}

// adopt starts to remember the locks that a command, or a pass whose ledger is
// lost, has placed. It waits until what they know has reached the ledger.
func (p *Plan) adopt(r *resource) {
	checked := func(v *verdict) bool { return v.resource.Checked }
	for _, lock := range r.locks {
		switch {
		case !p.owner.owns(lock) || r.memory.Locks[lock.key()] != nil:
		case p.enforcing() && r.any(checked) && p.in.orphaned(r, lock):
			r.memory.Locks[lock.key()] = &ledger.Lock{Automatic: true}
		case slices.ContainsFunc(r.verdictsOn(lock), checked):
			r.memory.Locks[lock.key()] = &ledger.Lock{Automatic: lock.Mark.Kind == kindAutomatic}
			r.memory.LeftAloneUntil = time.Time{}
			p.record(r, history.Locked, lock.key(), "", "found in place since "+history.Timestamp(lock.Mark.Since)+"; "+lock.Mark.reason())
			if r.memory.RefusalNotified { // A write that ran out of time took effect, or a person has locked it.
				r.memory.RefusalNotified = false
				p.announce(r, nil, noticePlaced, compare.Warning, placedText(r.id, primary(r.verdicts)))
			}
		}
	}
}

// trackMissing takes a lock for removed once two passes in a row have missed it.
func (p *Plan) trackMissing(r *resource, missing []string) {
	memory := r.memory
	unlocked := len(missing) > 0 && !r.propagating && !slices.ContainsFunc(r.locks, p.owner.owns)
	if unlocked && !memory.Missing {
		memory.Missing = true
		return
	}
	memory.Missing = false
	for _, name := range missing {
		delete(memory.Locks, name)
		p.record(r, history.Unlocked, name, "", foundGone)
	}
	if !unlocked {
		return
	}
	memory.LeftAloneUntil = p.now.Add(leaveAlone)
	severity, text := compare.Warning, "Someone removed azdrift's lock."
	if r.any((*verdict).needsLock) {
		severity, text = compare.Critical, "Someone removed azdrift's lock, and an apply would still destroy the resource."
	}
	text += " azdrift leaves it alone until " + history.Timestamp(memory.LeftAloneUntil) + "."
	p.announce(r, nil, noticeMissing, severity, withAdvice(text, "If that was a mistake: "+p.owner.command("lock", r.id)))
}
