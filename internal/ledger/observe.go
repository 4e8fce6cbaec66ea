package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/history"
)

const (
	// justStalled is a constant, so that a source which keeps stalling changes nothing.
	justStalled = 1 << 20
	// longestDeferral only matters if no next pass comes.
	longestDeferral = 24 * time.Hour
	deferralReason  = "a Terraform run has the state, so azdrift waits one pass"
)

// Observe takes in a pass.
func (l *Ledger) Observe(ctx context.Context, o Observation) error {
	now := l.now()
	return l.updateAt(ctx, now, func(c *contents) { c.observe(o, now) })
}

// observer applies one observation.
type observer struct {
	*contents
	Observation
	now time.Time
	// sharedAndOpen are the shared resources that had some other finding before it.
	sharedAndOpen map[string]bool
	profiles      profiles
}

func (c *contents) observe(observation Observation, now time.Time) {
	o := &observer{contents: c, Observation: observation, now: now, sharedAndOpen: map[string]bool{}}
	for _, s := range c.Sources {
		for key, r := range s.Records {
			if r.Ack != nil && r.Ack.deferral && o.Scope.Has(key) {
				s.edit(key, func(r *record) { r.Ack = nil })
			}
			if r.Open != nil && r.Open.Finding.Shared && r.Open.Finding.Class != compare.ClassShared && !s.absent() {
				o.sharedAndOpen[key] = true
			}
		}
	}
	results := observation.Sources
	if o.Scope == nil {
		results, c.Waiting = append(c.listedAgain(results), results...), observation.Waiting
	}
	for i := range results {
		if o.Scope == nil {
			c.observeHealth(&results[i])
		}
		if s := c.Sources[results[i].Name]; s != nil {
			o.observeSource(s, &results[i])
		}
	}
	if o.Scope == nil && o.AllSources {
		c.observeAbsences(results, now)
	}
}

func (c *contents) observeHealth(result *SourceResult) {
	s := c.Sources[result.Name]
	if s == nil {
		s = &source{Records: map[string]*record{}}
		c.Sources[result.Name] = s
	}
	s.Failure, s.Mask, s.AbsentSince, s.AbsenceNotified = result.Failure, result.mask(), time.Time{}, false
	switch {
	case result.Stalled:
		s.Stall = justStalled
	case result.Unreached:
		s.Stall /= 2 // So that each gets its turn in the end.
	default:
		s.Stall = 0
	}
	if result.Excluded {
		s.NotifiedMasks = nil
	}
}

func (o *observer) observeSource(s *source, result *SourceResult) {
	s.carry(o.Scope)
	if result.Result != nil {
		o.observeResources(s, result)
		s.observeRouting(result.Routing, o.Scope)
		return
	}
	for key := range s.Records {
		if result.Excluded && o.Scope.Has(key) {
			s.edit(key, (*record).exclude)
		}
	}
}

// carry marks open findings as not confirmed.
func (s *source) carry(scope Scope) {
	for key, r := range s.Records {
		if r.Open != nil && !r.Open.Carried && scope.Has(key) {
			s.editOpen(key, func(o *openFinding) { o.Carried = true })
		}
	}
}

func (o *observer) observeResources(s *source, result *SourceResult) {
	findings := o.findingsOf(s, result.Result)
	inState := make(map[string]bool, len(result.Result.Resources))
	resources := append(slices.Clip(result.Result.Resources), result.Result.Groups...)
	unseen := s.unseenDangers(resources)
	for i := range resources {
		resource := &resources[i]
		key := keyOfResource(resource)
		repeated := inState[key]
		inState[key] = true
		old, f := s.Records[key], findings[key]
		seen := result.Result.Seen[key]
		switch {
		case repeated || key == "" || !resource.Checked || !o.Scope.Has(key):
		case old.isCarriedPast(f, unseen):
		case old != nil && old.ResolvedAt.After(o.Started): // Whoever resolved it during the pass knows more than the pass.
		case old != nil && old.Open == nil && old.UnmanagedAt.IsZero() && f == nil && seen.Values == nil: // Most are as they were.
		default:
			s.edit(key, func(r *record) { o.observeResource(r, result, resource, r.Open.keptIn(f, unseen), seen) })
		}
	}
	for _, key := range result.ExcludedKeys {
		if inState[key] = true; s.Records[key] != nil && o.Scope.Has(key) {
			s.edit(key, (*record).exclude)
		}
	}
	if inState[""] {
		return // An instance without an id could be any of the others.
	}
	for key, r := range s.Records {
		if !inState[key] && r.UnmanagedAt.IsZero() && o.Scope.Has(key) {
			s.edit(key, func(r *record) { r.leaveState(result.Doubtful, o.now) })
		}
	}
}

// findingsOf leaves out a new warning that a resource is shared while another
// finding on it is open. That one names the other states already, and were it
// replaced by a milder one, nobody would hear of its end.
func (o *observer) findingsOf(s *source, result *compare.Result) map[string]*compare.Finding {
	findings := make(map[string]*compare.Finding, len(result.Findings))
	for i := range result.Findings {
		f := &result.Findings[i]
		key := KeyOf(f).Resource
		r := s.Records[key]
		known := r != nil && r.Open != nil && r.Open.Finding.Class == compare.ClassShared
		if f.Class != compare.ClassShared || known || !o.sharedAndOpen[key] {
			findings[key] = f
		}
	}
	return findings
}

// observeResource takes a nil f if there is no finding, and a zero seen if there is nothing new to remember.
func (o *observer) observeResource(r *record, result *SourceResult, resource *compare.Resource, f *compare.Finding, seen compare.Seen) {
	r.UnmanagedAt = time.Time{}
	if !resource.Replaced && r.verdictStands(f, resource, seen, result.Doubtful) {
		return
	}
	if seen.Values != nil {
		if resource.Replaced && r.Seen.Created != seen.Created {
			o.announce(Notice{
				Kind: kindReplaced, Severity: compare.Critical, Source: resource.Source, Address: resource.Address, ID: resource.ID,
				Text: "It was deleted and created again, at " + seen.Created + ". The new one has the same id, and none of the old one's data.",
			}, o.now)
			o.addEvents(o.now, history.Event{
				Kind: history.Replaced, Source: resource.Source, Address: resource.Address, ID: resource.ID, Detail: "It was created again at " + seen.Created + ".",
			})
		}
		seen.Values = o.profiles.share(seen.Values)
		r.Seen = seen
	}
	// A run may be about to record a deletion in its state. One that was feared already does not wait.
	deferred := result.Busy && f != nil && f.Class == compare.ClassDeleted && !r.Open.critical()
	was := r.Open
	r.observeFinding(f, resource, result.Doubtful, o.now)
	if r.Open != nil && (was == nil || !r.Open.LastSeen.Equal(was.LastSeen)) {
		o.confirmedAt = o.now
	}
	switch {
	case r.Open == nil:
	case deferred:
		r.Ack = &ack{Reason: deferralReason, Until: o.now.Add(longestDeferral), Was: fingerprintOf(&r.Open.Finding.Finding), deferral: true}
	case r.silence(&r.Open.Finding.Finding, o.now) == nil && !r.Ack.expired(o.now):
		r.Ack = nil // The finding has got worse, which ends the ack for good.
	}
}

// verdictStands reports that a new verdict differs from the last only because less
// of the configuration could be read: Azure is as it was, or has no say.
func (r *record) verdictStands(f *compare.Finding, resource *compare.Resource, seen compare.Seen, doubtful bool) bool {
	asItWas := r.Seen.Values != nil && maps.Equal(r.Seen.Values, seen.Values)
	if seen.Values == nil {
		asItWas = resource.NotConfirmed != "" && !resource.ExistenceOnly && r.Open != nil
	}
	if !asItWas || resource.Basis != compare.BasisState || resource.Converting {
		return false
	}
	if doubtful {
		// State alone raises alarms that the configuration had laid to rest.
		guessed := f != nil && f.Basis == compare.BasisState && f.Class != compare.ClassLifecycle
		return guessed && (r.Open == nil || r.Open.Finding.Basis == compare.BasisConfig)
	}
	return r.Open.outranks(f) && r.Open.Finding.Basis == compare.BasisConfig && r.Open.Unknown != resource.Reason && r.Open.Finding.Severity != compare.Info
}

func (r *record) observeFinding(f *compare.Finding, resource *compare.Resource, doubtful bool, now time.Time) {
	switch {
	case doubtful && r.Open.outranks(f):
	case f == nil && resource.Replaced:
		r.close("It was replaced, so nothing is pending any more. Its old data is gone.")
	case f == nil && r.Open != nil && r.Open.Finding.Basis == compare.BasisState && resource.Basis == compare.BasisState:
		r.close("State equals Azure again. The configuration's value is not known, so check the next plan.")
	case f == nil && resource.Type != catalog.ResourceGroup && slices.Contains([]compare.Outcome{compare.Create, compare.Replace, compare.Delete}, resource.Outcome):
		r.close("It now goes with what contains it, and is listed under that finding.")
	case f == nil:
		r.close("The next apply leaves it alone.")
	case r.Open == nil:
		r.Open, r.Closed = &openFinding{Finding: finding{*f, Protection{Status: f.Lock}}, FirstSeen: now, LastSeen: now, Unknown: resource.Reason}, nil
	default:
		r.Open = &openFinding{Finding: finding{*f, r.Open.Finding.protection}, FirstSeen: r.Open.FirstSeen, LastSeen: now, Unknown: resource.Reason}
	}
}

func (r *record) leaveState(doubtful bool, now time.Time) {
	reason := "It is no longer managed by this state, so azdrift has stopped watching it. An apply may have destroyed it."
	if r.Open != nil && r.Open.Finding.Outcome == compare.Create {
		if doubtful {
			return // The configuration may well still declare it.
		}
		reason = "It is no longer managed by this state. If the configuration still declares it, the next apply creates an empty one."
	}
	r.UnmanagedAt = now
	r.close(reason)
}
