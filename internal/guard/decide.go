package guard

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
)

// NoticeReleased is the one kind of notice that is good news.
const NoticeReleased = "lock-released"

// The other kinds of notice.
const (
	noticePlaced   = "lock-placed"
	noticeRefused  = "lock-refused"
	noticeMissing  = "lock-missing"
	noticeEdited   = "lock-edited"
	noticeHeld     = "lock-held"
	noticeOrphaned = "lock-orphaned"
	noticeCap      = "lock-cap"
)

// Input is what a pass has learned. The guard changes none of it.
type Input struct {
	Sources []Source
	// Findings are those that are open, with their silences.
	Findings []compare.Finding
	// Ledger has observed the sources.
	Ledger ledger.Snapshot
	Names  *SourceNames
	// Scope bounds what is locked, released, and remembered anew.
	Scope ledger.Scope
}

// Plan is what one pass is to do about locks.
type Plan struct {
	placements []*placement
	releases   []*release

	in           Input
	settings     settings.Locks
	owner        owner
	now          time.Time
	resources    []*resource
	memory       ledger.Locks
	notices      []ledger.Notice
	events       []history.Event
	problems     []report.Error
	remarks      []string
	neededUnseen func() map[string]bool
	// explained caches [compare.Explain] for the locked resources, by source.
	explained map[*Source]map[string][]compare.Explanation
}

// Decide works out what to lock and what to release. It reads and writes nothing:
// the same arguments give the same plan.
func Decide(s settings.Locks, in Input, locks Locks, now time.Time) *Plan {
	p := &Plan{in: in, settings: s, owner: owner(s.Owner), now: now, memory: in.Ledger.Locks(), explained: map[*Source]map[string][]compare.Explanation{}}
	p.neededUnseen = sync.OnceValue(in.neededUnseen)
	if s.Mode == settings.LocksOff {
		clear(p.memory.Resources) // It would go stale. The locks' notes are enough to rebuild it.
		p.resources = p.owner.resources(in, locks, p.memory)
		return p
	}
	p.resources = p.owner.resources(in, locks, p.memory)
	p.reportUnknown(locks)
	for _, r := range p.resources {
		p.track(r)
	}
	for _, r := range p.resources {
		p.planReleases(r)
	}
	p.planPlacements()
	return p
}

func (p *Plan) enforcing() bool { return p.settings.Mode == settings.LocksEnforce }

// reportUnknown skips a subscription that only the ledger knows of, which may
// have been closed, and one in which nothing is read from Azure or locked.
func (p *Plan) reportUnknown(locks Locks) {
	const unreadable = "locks can be neither placed nor released: "
	for _, r := range p.resources {
		if r.unknown != nil && r.memory != nil && !errors.Is(r.unknown, errNotListed) && len(r.verdicts) > 0 {
			p.fail("", unreadable+r.unknown.Error(), "")
		}
	}
	for _, subscription := range slices.Sorted(maps.Keys(locks.bySubscription)) {
		inside := func(r compare.Resource) bool {
			return ledger.Confirmed(r) && armid.ID(r.ID).Subscription() == subscription
		}
		watches := func(s Source) bool { return s.Result != nil && slices.ContainsFunc(s.Result.Resources, inside) }
		if err := locks.bySubscription[subscription].err; err != nil && slices.ContainsFunc(p.in.Sources, watches) {
			p.fail("", unreadable+err.Error(), "")
		}
	}
}

func (p *Plan) fail(source, message, hint string) {
	if problem := (report.Error{Source: source, Message: message, Hint: hint}); p.enforcing() && !slices.Contains(p.problems, problem) {
		p.problems = append(p.problems, problem)
	}
}

// announce names the resource as v does, or with a nil v as it was last known.
func (p *Plan) announce(r *resource, v *verdict, kind string, severity compare.Severity, text string) {
	notice := ledger.Notice{Kind: kind, Severity: severity, Source: r.memory.Source, Address: r.memory.Address, ID: r.id, Text: text}
	if v != nil {
		notice.Source, notice.Address = v.source.Name, v.resource.Address
	}
	p.notices = append(p.notices, notice)
}

// record notes for the history that a lock was set or removed. By is empty if the pass only found it so.
func (p *Plan) record(r *resource, kind history.Kind, lock, by, detail string) {
	p.events = append(p.events, history.Event{
		Kind: kind, Source: r.memory.Source, Address: r.memory.Address, ID: r.id, Lock: lock, By: by, Detail: detail,
	})
}

func (p *Plan) remark(r *resource, format string, args ...any) {
	name := r.id
	if r.memory.Address != "" {
		name = r.memory.Address + " in " + r.memory.Source
	}
	p.remarks = append(p.remarks, name+": "+fmt.Sprintf(format, args...))
}
