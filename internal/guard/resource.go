package guard

import (
	"maps"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/ledger"
)

// resource is one on which a finding's lock would go, or that has or had a lock of ours.
type resource struct {
	id, key string
	// locks are on the resource itself, and inherited on what contains it.
	locks, inherited []Lock
	// unknown says why its locks are not known, if they are not.
	unknown  error
	verdicts []*verdict
	memory   *ledger.LockedResource
	// propagating means that a new lock has yet to show.
	propagating bool
}

// verdict is what one source says of a resource, or of something inside it that cannot
// carry a lock. Two sources can hold one resource.
type verdict struct {
	source *Source
	// resource merges the instances that have the same id.
	resource compare.Resource
	finding  *compare.Finding
	key      ledger.Key
	// inside means that it is about something in the resource. That has a [contentDigest],
	// and nearer are the locks between the two.
	inside bool
	digest string
	nearer []Lock

	// headline tells the finding's reader what this pass did about the lock.
	headline string
	// unsure means that a lock may be on its way.
	unsure bool
	// wouldLock means that only a dry run kept it from being locked.
	wouldLock bool
}

// resources gathers those in scope that matter, in order of id.
func (o owner) resources(in Input, locks Locks, memory ledger.Locks) []*resource {
	findings, byKey := map[ledger.Key]*compare.Finding{}, map[string]*resource{}
	add := func(id string) {
		if key := compare.Key(id); key != "" && byKey[key] == nil && in.Scope.Has(key) {
			byKey[key] = &resource{id: id, key: key, memory: memory.Resources[key]}
		}
	}
	for i := range in.Findings {
		findings[ledger.KeyOf(&in.Findings[i])] = &in.Findings[i]
		add(carrierOf(&in.Findings[i]))
	}
	for _, remembered := range memory.Resources {
		add(remembered.ID)
	}
	for _, lock := range locks.all() {
		if o.owns(lock) {
			add(lock.Scope)
		}
	}
	for i := range in.Sources {
		if source := &in.Sources[i]; source.Result != nil && len(byKey) > 0 {
			addVerdicts(byKey, source, findings)
		}
	}
	resources := make([]*resource, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		r := byKey[key]
		r.locks, r.inherited, r.unknown = locks.on(key)
		for i, lock := range r.locks {
			if r.any(func(v *verdict) bool { return v.source.manages(lock) }) {
				r.locks[i].Mark = nil // It was imported, and has become Terraform's.
			}
		}
		for _, v := range r.verdicts {
			if v.inside && v.finding != nil {
				own, inherited, _ := locks.on(v.key.Resource) // An error is the resource's too, or that of a URL.
				v.nearer = slices.DeleteFunc(append(own, inherited...), func(lock Lock) bool { return armid.ID(key).Within(armid.ID(lock.Scope)) })
			}
		}
		resources = append(resources, r)
	}
	return resources
}

// addVerdicts gives each resource what a source says of it and of its contents.
func addVerdicts(byKey map[string]*resource, source *Source, findings map[ledger.Key]*compare.Finding) {
	added := map[string]*verdict{}
	for _, instance := range source.Result.Resources {
		key, carrier := ledger.Key{Source: source.Name, Resource: compare.Key(instance.ID)}, Carrier(instance)
		f := findings[key]
		if f != nil && f.LockID != "" {
			carrier = f.LockID
		}
		switch r, v := byKey[compare.Key(carrier)], added[key.Resource]; {
		case r == nil:
		case v != nil:
			v.resource.Checked, v.resource.Converting = v.resource.Checked && instance.Checked, v.resource.Converting || instance.Converting
			if instance.Basis != compare.BasisConfig {
				v.resource.Basis = instance.Basis
			}
		default:
			v = &verdict{source: source, resource: instance, finding: f, key: key, inside: key.Resource != r.key}
			if added[key.Resource], r.verdicts = v, append(r.verdicts, v); v.inside {
				v.digest = contentDigest(instance.ID)
			} else {
				r.id = instance.ID
			}
		}
	}
}

// primary returns the verdict by which to name some that share a lock: that on the
// resource itself, or else one with a finding.
func primary(verdicts []*verdict) *verdict {
	found := slices.IndexFunc(verdicts, (*verdict).itself)
	if found < 0 {
		found = slices.IndexFunc(verdicts, func(v *verdict) bool { return v.finding != nil })
	}
	return verdicts[max(found, 0)]
}

// blocking returns the locks that would make a source's delete fail, and those that
// Terraform would remove first.
func (r *resource) blocking(v *verdict) (effective, managed []Lock) {
	for _, lock := range slices.Concat(v.nearer, r.locks, r.inherited) {
		switch {
		case !lock.stopsDelete():
		case v.source.manages(lock):
			managed = append(managed, lock)
		default:
			effective = append(effective, lock)
		}
	}
	return effective, managed
}

// verdictsOn returns those of the sources that have a say in a lock of ours, provided
// that they still hold all that the lock is there for.
func (r *resource) verdictsOn(lock Lock) []*verdict {
	verdicts := slices.DeleteFunc(slices.Clone(r.verdicts), func(v *verdict) bool { return !lock.answersTo(v.source.Name) })
	lost := func(digest string) bool {
		return !slices.ContainsFunc(verdicts, func(v *verdict) bool { return v.digest == digest })
	}
	if lock.Mark.forItself() && !slices.ContainsFunc(verdicts, (*verdict).itself) || slices.ContainsFunc(lock.Mark.contentDigests(), lost) {
		return nil
	}
	return verdicts
}

// keeps reports whether any source shows a danger that keeps a lock in place.
func (r *resource) keeps(lock Lock) bool {
	return r.any(func(v *verdict) bool { return v.needsLock() || lock.guards(v) && v.keepsLock() })
}

func (r *resource) any(test func(*verdict) bool) bool { return slices.ContainsFunc(r.verdicts, test) }

// live returns what the scan read of the resource. That of an import is not among the state's.
func (v *verdict) live() compare.Live {
	if live, found := v.source.Input.Live[v.key.Resource]; found {
		return live
	}
	return v.source.Input.More[v.key.Resource]
}

// judgeAgain gives the verdict on a fresh read, if that differs from the scan's.
func (v *verdict) judgeAgain(live compare.Live) (again []compare.Explanation, changed bool) {
	if v.inside || v.source.Input == nil || live.Status == compare.Unchecked || maps.Equal(v.live().Properties, live.Properties) {
		return nil, false
	}
	input, key := *v.source.Input, v.key.Resource
	input.Live, input.More = maps.Clone(input.Live), maps.Clone(input.More)
	for _, reads := range []map[string]compare.Live{input.Live, input.More} {
		if _, found := reads[key]; found {
			reads[key] = live
		}
	}
	return withoutForgotten(compare.Explain(input, func(_, id string) bool { return compare.Key(id) == key })), true
}

// withoutForgotten drops an address that Terraform only forgets, if the resource has another.
func withoutForgotten(explanations []compare.Explanation) []compare.Explanation {
	kept := slices.DeleteFunc(slices.Clone(explanations), func(x compare.Explanation) bool {
		return x.Finding != nil && x.Finding.Class == compare.ClassRemoved && x.Finding.Outcome == compare.None
	})
	if len(kept) == 0 {
		return explanations
	}
	return kept
}

func (v *verdict) itself() bool    { return !v.inside }
func (v *verdict) needsLock() bool { return Lockable(v.finding) }
func (v *verdict) doubtful() bool  { return !v.resource.Checked || v.source.Doubtful }
func (v *verdict) gone() bool      { return v.finding != nil && v.finding.Outcome == compare.Create }

// keepsLock also holds for what is destroyed with its parent, and has no finding of its own.
func (v *verdict) keepsLock() bool {
	return keepsLock(v.finding) || v.resource.Converting || v.resource.Outcome == compare.Replace || v.resource.Outcome == compare.Delete
}
