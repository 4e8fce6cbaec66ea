package pass

import (
	"cmp"
	"context"
	"io"
	"iter"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
)

// Scanner looks at the sources in its settings, and changes nothing anywhere.
type Scanner struct {
	Settings *settings.Settings
	// Only, if set, names the one source, or the states in one, to look at.
	Only  string
	Azure *azure.Client
	// Ledger and Cache may be nil.
	Ledger  *ledger.Ledger
	Cache   *Cache
	Stdin   io.Reader
	Environ []string
	Logger  *slog.Logger
	// Progress, if set, is told of each finished source, one call at a time.
	Progress func(done, total int)
}

// Guard returns the guard of the scanner's settings.
func (s *Scanner) Guard() guard.Guard { return guard.Guard{Azure: s.Azure, Settings: s.Settings.Locks} }

// ScanOptions say what a scan's report has besides findings.
type ScanOptions struct {
	// Resources lists every resource, and ChangedBy asks who is behind each finding.
	Resources, ChangedBy bool
}

// Scan checks every source.
func (s *Scanner) Scan(ctx context.Context, now time.Time, options ScanOptions) *report.Report {
	scan := s.scan(ctx, request{now: now})
	scan.listsAll = options.Resources
	findings := scan.findings()
	protections := scan.Protections(ctx, findings)
	var changedBy map[ledger.Key]*compare.Attribution
	if options.ChangedBy {
		changedBy = s.attribute(ctx, scan, findings, true)
	}
	for i, f := range findings {
		key := ledger.KeyOf(&f)
		f.ChangedBy = cmp.Or(changedBy[key], f.ChangedBy)
		findings[i] = s.present(ledger.Entry{Finding: f, Protection: protections[key]}, scan.before, now)
	}
	r := scan.report(findings, nil, nil)
	if options.Resources {
		resources, hints := scan.listResources(ctx, guard.Outcome{})
		r.Resources, r.Hints = slices.AppendSeq([]report.Resource{}, resources), append(r.Hints, hints...)
	}
	return r
}

// Scan is what came of every source.
type Scan struct {
	results []result
	// skipped are matches of a glob that are no state. They are in the report, and nowhere else.
	skipped []result

	scope  Scope
	before ledger.Snapshot
	locks  *guard.Lister
	names  *guard.SourceNames
	routes routes
	// notifies means that the scan is part of a pass.
	notifies bool
	// listsAll means that the report has every resource.
	listsAll bool
	// waiting are the lists of children that are left for the next pass.
	waiting []string
}

// request is what a scan is for.
type request struct {
	scope Scope
	// wholeStates are checked in full, whatever the scope. With the nil scope, they are all that is checked.
	wholeStates map[string]bool
	// targets are what events have named.
	targets Targets
	// inventory is nil for a new pass's.
	inventory *azure.Inventory
	now       time.Time
	// forLedger keeps what the ledger is to remember of each resource, which is large.
	forLedger bool
	visitor   Visitor
}

// isFull reports whether the request is about every source.
func (q *request) isFull() bool { return q.scope == nil && q.wholeStates == nil }

func (s *Scanner) scan(ctx context.Context, q request) *Scan { return s.across(s.checkAll(ctx, q)) }

// across adds what only all sources together show.
func (s *Scanner) across(scan *Scan) *Scan {
	if scan.scope == nil {
		scan.results = append(scan.results, s.dropped(scan)...)
	}
	compare.MarkShared(scan.distinctStates(), scan.sharedInUnread())
	return scan
}

// checkAll resolves the sources that a scope needs, and checks several at a time.
func (s *Scanner) checkAll(ctx context.Context, q request) *Scan {
	scope, before := q.scope, s.Ledger.Snapshot()
	resolver := sources.Open(sources.Options{
		Settings: s.Settings, Only: s.Only, Azure: s.Azure, Stdin: s.Stdin, Environ: s.Environ, Memo: s.Cache.beginScan(q.isFull()),
		Each: func(names []string, do func(int)) { stalledLast(before, names, do) },
	})
	defer resolver.Close()
	units := s.resolve(ctx, resolver, q, before)

	if q.inventory == nil {
		q.inventory = s.Azure.NewInventory()
	}
	c := &checker{Scanner: s, request: q, before: before, locks: s.Guard().NewLister()}
	c.routes = routesOf(s.Settings)
	c.inventory.KeepTags(c.routes.tagKeys())
	if s.Only == "" && q.isFull() {
		c.names = namesOf(units)
	}
	if q.isFull() {
		c.inventory.Resume(before.Waiting())
	}
	results, done := make([]result, len(units)), s.progressOf(len(units))
	stalledLast(before, sources.Names(units), func(i int) {
		results[i] = c.check(ctx, &units[i])
		done()
	})
	scan := &Scan{scope: scope, before: before, locks: c.locks, names: c.names, waiting: c.inventory.Waiting(s.Only == "")}
	scan.routes, scan.notifies = c.routes, q.forLedger
	scan.results, scan.skipped = setSkippedAside(results)
	if q.visitor.Done != nil {
		q.visitor.Done(scan)
	}
	return scan
}

// resolve leaves a fifth of the time for checking what could be listed.
func (s *Scanner) resolve(ctx context.Context, resolver *sources.Resolver, q request, before ledger.Snapshot) []sources.Unit {
	if deadline, has := ctx.Deadline(); has {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Until(deadline)/5))
		defer cancel()
	}
	if q.isFull() {
		return resolver.Units(ctx, s.Settings.Sources)
	}
	names := slices.AppendSeq(s.statesOf(q.scope, before), maps.Keys(q.wholeStates))
	slices.Sort(names)
	return resolver.Named(ctx, s.Settings.Sources, slices.Compact(names))
}

func namesOf(units []sources.Unit) *guard.SourceNames {
	names := &guard.SourceNames{All: sources.Names(units)}
	for i := range units {
		if u := &units[i]; u.Err != nil && u.Excluded == "" {
			names.Unlisted = append(names.Unlisted, u.Name)
		}
	}
	return names
}

func (s *Scanner) progressOf(total int) (done func()) {
	var mutex sync.Mutex
	count := 0
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		if count++; s.Progress != nil {
			s.Progress(count, total)
		}
	}
}

func (s *Scan) findings() []compare.Finding {
	var findings []compare.Finding
	for i := range s.results {
		if verdict := s.results[i].Result; verdict != nil {
			findings = append(findings, verdict.Findings...)
		}
	}
	return findings
}

func (s *Scan) guardInput(findings []compare.Finding, snapshot ledger.Snapshot) guard.Input {
	input := guard.Input{Findings: findings, Ledger: snapshot, Names: s.names, Scope: s.scope}
	for i := range s.results {
		input.Sources = append(input.Sources, s.results[i].Source)
	}
	return input
}

// listResources returns every resource, with what would stop its destroy.
func (s *Scan) listResources(ctx context.Context, locked guard.Outcome) (resources iter.Seq[report.Resource], hints []string) {
	return s.locks.Resources(ctx, s.guardInput(nil, s.before).Sources, locked)
}

func sourceResults(results []result) []ledger.SourceResult {
	all := make([]ledger.SourceResult, len(results))
	for i := range results {
		all[i] = results[i].SourceResult
	}
	return all
}

// dropSeen frees what the ledger has taken over, which on a first pass is much.
func (s *Scan) dropSeen() {
	for i := range s.results {
		if verdict := s.results[i].Result; verdict != nil {
			verdict.Seen = nil
		}
	}
}

// succeeded reports whether anything could be checked. Watching nothing is no
// all-clear, so states without one resource that Azure confirmed count only if nothing else failed.
func (s *Scan) succeeded() bool {
	read := func(r result) bool { return r.Result != nil }
	checked := func(r result) bool { return read(r) && slices.ContainsFunc(r.Result.Resources, ledger.Confirmed) }
	return slices.ContainsFunc(s.results, checked) || slices.ContainsFunc(s.results, read) && len(s.Errors()) == 0
}
