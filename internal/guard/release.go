package guard

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
)

// release is the removal of one lock that is no longer needed.
type release struct {
	resource   *resource
	lock       Lock
	remembered *ledger.Lock
}

func (p *Plan) planReleases(r *resource) {
	if len(r.memory.Locks) == 0 || p.in.onlyInOtherSources(r) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r.memory.Locks)) {
		lock, found := named(r.locks, name)
		remembered := r.memory.Locks[name]
		step := &release{r, lock, remembered}
		if r.keeps(lock) {
			remembered.DangerAt = p.now
		}
		switch {
		case r.unknown != nil:
			// Locks that can't be read hide nothing about the danger itself.
			if len(r.verdicts) == 0 || r.keeps(lock) || r.any((*verdict).doubtful) || p.in.unreadSourceMayNeed(r) {
				remembered.SafeSince = time.Time{}
			}
		case found && p.in.missesContents(lock) && !r.keeps(lock):
		case found && !r.keeps(lock) && p.awaitsAzure(step):
		case !found || lock.Mark.Kind == kindManual || !p.isSafe(step):
			remembered.SafeSince = time.Time{}
		default:
			p.schedule(step)
		}
	}
}

// awaitsAzure reports whether a lock is there for what only Azure shows, and this pass
// has not seen that. Its wait goes on, since a child may be read only now and then.
func (p *Plan) awaitsAzure(step *release) bool {
	at := slices.IndexFunc(step.resource.verdicts, func(v *verdict) bool {
		return step.lock.Mark.Read && v.resource.Unreached && step.lock.guards(v) && !p.resolved(step, v)
	})
	if at < 0 {
		return false
	}
	if unseen := step.resource.verdicts[at].resource; unseen.Refused {
		p.stays(step, noticeHeld, "Its lock stays: "+unseen.Address+" could not be read from Azure.", p.unlockAdvice(step.resource))
	} else {
		p.remark(step.resource, "its lock stays: %s could not be read from Azure in this pass.", unseen.Address)
	}
	return true
}

// schedule releases a lock that has been needless for long enough.
func (p *Plan) schedule(step *release) {
	if step.remembered.SafeSince.IsZero() {
		step.remembered.SafeSince = p.now
	}
	switch due := step.remembered.SafeSince.Add(time.Duration(p.settings.ReleaseAfter)); {
	case p.now.Before(due):
		p.remark(step.resource, "the danger is over, and its lock goes after %s.", history.Timestamp(due))
	case step.resource.any(func(v *verdict) bool { return v.source.Busy }):
		p.remark(step.resource, "its lock is due to go, and waits for a pass that may release.")
	default:
		p.releases = append(p.releases, step)
	}
}

// isSafe reports whether this pass has seen that a lock is not needed. If only a
// person can end the wait, it says so.
func (p *Plan) isSafe(step *release) bool {
	r, lock, verdicts := step.resource, step.lock, step.resource.verdictsOn(step.lock)
	if len(verdicts) > 0 && step.remembered.LastNotice == noticeOrphaned {
		step.remembered.LastNotice = ""
	}
	switch {
	case p.in.orphaned(r, lock):
		p.stays(step, noticeOrphaned, "The lock "+lock.Name+" stays: its source was renamed or dropped, or no longer holds the resource.", p.unlockAdvice(r))
		return false
	case len(verdicts) == 0 || r.any((*verdict).doubtful):
		return false
	case slices.ContainsFunc(p.in.Sources, func(s Source) bool { return lock.Mark.isFrom(s.Name) && s.Result == nil }):
		return false
	case r.keeps(lock):
		step.remembered.LastNotice = ""
		return false
	case p.neededUnseen()[r.key]:
		return false
	case p.in.unreadSourceMayNeed(r):
		p.remark(r, "its lock stays: another source holds it too, and this pass has not seen that one safe.")
		return false
	}
	return !slices.ContainsFunc(verdicts, func(v *verdict) bool { return lock.guards(v) && !p.hasEvidence(step, v) })
}

// hasEvidence reports whether a source shows that what Terraform wanted is wanted no more.
func (p *Plan) hasEvidence(step *release, v *verdict) bool {
	if v.inside {
		known := v.resource.Basis == compare.BasisConfig || p.resolved(step, v)
		if !known {
			p.stays(step, noticeHeld, "Its lock stays: it is there for "+v.resource.Address+", whose configuration is not fully known.", p.unlockAdvice(step.resource))
		}
		return known
	}
	explanations := withoutForgotten(p.explain(v.source)[v.key.Resource])
	if v.resource.NotConfirmed != "" && !v.resource.ExistenceOnly && v.resource.Basis == compare.BasisConfig {
		return true // The configuration is all that there is to go by.
	}
	for _, x := range explanations {
		live := v.live()
		if missing := step.lock.Mark.missingEvidence(x, live, p.resolved(step, v)); missing != "" {
			p.stays(step, noticeHeld, "Its lock stays: "+missing+".", p.advice(step, live))
			return false
		}
	}
	return len(explanations) > 0
}

// resolved reports whether a person has closed the finding since the danger was last seen.
func (p *Plan) resolved(step *release, v *verdict) bool {
	at, _ := p.in.Ledger.ResolvedAt(v.key)
	return !at.Before(step.lock.Mark.Since) && !at.Before(step.remembered.DangerAt)
}

// explain gives the attributes on which all agree too, which findings leave out.
func (p *Plan) explain(source *Source) map[string][]compare.Explanation {
	if p.explained[source] == nil && source.Input != nil {
		byKey := map[string][]compare.Explanation{}
		locked := func(_, id string) bool {
			memory := p.memory.Resources[compare.Key(id)]
			return memory != nil && len(memory.Locks) > 0
		}
		for _, x := range compare.Explain(*source.Input, locked) {
			key := compare.Key(x.Resource.ID)
			byKey[key] = append(byKey[key], x)
		}
		p.explained[source] = byKey
	}
	return p.explained[source]
}

func (p *Plan) unlockAdvice(r *resource) string {
	return "To remove it, once the plan shows no destroy: " + p.owner.command("unlock", r.id)
}

// advice gives one command, since two ids do not fit in a chat message.
func (p *Plan) advice(step *release, live compare.Live) string {
	if m := step.lock.Mark; m.Kind == kindConversion && !strings.EqualFold(live.Properties[SKUPath], m.Target) {
		return "To give up, unlock it. To see the next step: " + p.owner.command("convert", step.resource.id, "--to", m.Target)
	}
	return p.unlockAdvice(step.resource)
}

func (p *Plan) stays(step *release, kind, text, advice string) {
	p.remark(step.resource, "%s %s", text, advice)
	if step.remembered.LastNotice != kind && p.enforcing() {
		step.remembered.LastNotice = kind
		p.announce(step.resource, nil, kind, compare.Warning, withAdvice(text, advice))
	}
}

func (p *Plan) announceRelease(r *resource, name string, remembered *ledger.Lock) {
	if remembered.LastNotice == NoticeReleased {
		return
	}
	remembered.LastNotice = NoticeReleased
	p.record(r, history.Unlocked, name, history.ByPass, "no apply would destroy it any more")
	left := p.remaining(r)
	if len(left) == 0 {
		p.remark(r, "lock released.")
		p.announce(r, nil, NoticeReleased, compare.Warning, "No apply would destroy it any more, so azdrift has released its lock.")
		return
	}
	text, advice := "one lock, and the resource is still locked by "+strings.Join(left, ", ")+".", p.unlockAdvice(r)
	p.remark(r, "released %s %s", text, advice)
	p.announce(r, nil, NoticeReleased, compare.Warning, withAdvice("No apply would destroy it any more. azdrift has released "+text, advice))
}

// remaining names our locks on a resource, with those that Azure does not show yet,
// and without those that only linger in its list.
func (p *Plan) remaining(r *resource) []string {
	var names []string
	for _, lock := range r.locks {
		if remembered := r.memory.Locks[lock.key()]; p.owner.owns(lock) && (remembered == nil || remembered.LastNotice != NoticeReleased) {
			names = append(names, lock.key())
		}
	}
	for name, remembered := range r.memory.Locks {
		if !remembered.Releasing && p.now.Sub(remembered.UnseenSince) < Propagation {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
