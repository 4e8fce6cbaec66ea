package guard

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

// These tests play histories on the decision itself, with the real judge and the real
// ledger, and with everything in memory. Package pass has those that go through the SDK.

func idOf(name string) string { return path.Dir(account) + "/" + name }

func addressOf(name string) string { return "azurerm_storage_account." + name }

// cloud is the accounts and locks of one subscription.
type cloud struct {
	mutex sync.Mutex
	// live and converting are replication types, by account.
	live, converting map[string]string
	locks            []azure.Lock
	writes           int
	// fault makes a call fail. A write is asked about again, as "PutLock done", once it has taken effect.
	fault func(call string) error
}

var errFault = errors.New("a fault")

func (c *cloud) failOn(calls ...string) {
	c.fault = func(call string) error {
		if slices.Contains(calls, call) {
			return errFault
		}
		return nil
	}
}

func (c *cloud) Get(_ context.Context, ref compare.Ref) compare.Live {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.fault("Get"); err != nil {
		return compare.Live{Problem: err.Error()}
	}
	if ref.Type.ARM() != StorageAccountType {
		return compare.Live{Problem: "a refusal", Refused: true}
	}
	name := path.Base(ref.ID)
	live := compare.Live{Status: compare.Found, Properties: compare.Values{"kind": "StorageV2", SKUPath: "Standard_" + c.live[name]}}
	if target := c.converting[name]; target != "" {
		live.Properties[ConvertingPath], live.Conversion = "true", compare.Conversion{Status: compare.ConversionRunning, Target: "Standard_" + target}
	}
	return live
}

func (c *cloud) Locks(context.Context, string) ([]azure.Lock, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.locks), c.fault("Locks")
}

func (c *cloud) GetLock(_ context.Context, id, name string) (azure.Lock, bool, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at := slices.IndexFunc(c.locks, func(lock azure.Lock) bool { return lock.Scope == id && lock.Name == name })
	if err := c.fault("GetLock"); err != nil || at < 0 {
		return azure.Lock{}, false, err
	}
	return c.locks[at], true, nil
}

func (c *cloud) PutLock(_ context.Context, id, name, notes string) error {
	return c.write("PutLock", func() { c.set(id, name, notes) })
}

func (c *cloud) DeleteLock(_ context.Context, id, name string) error {
	return c.write("DeleteLock", func() { c.unset(id, name) })
}

func (c *cloud) write(call string, change func()) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.fault(call); err != nil {
		return err
	}
	c.writes++
	change()
	return c.fault(call + " done")
}

func (c *cloud) set(id, name, notes string) azure.Lock {
	lock := azure.Lock{ID: id + "/providers/Microsoft.Authorization/locks/" + name, Scope: id, Name: name, Level: canNotDelete, Notes: notes}
	c.unset(id, name)
	c.locks = append(c.locks, lock)
	return lock
}

func (c *cloud) unset(id, name string) {
	c.locks = slices.DeleteFunc(slices.Clone(c.locks), func(lock azure.Lock) bool { return lock.Scope == id && lock.Name == name })
}

// errNoStore is what each change of the ledger returns. It holds in memory all the same.
var errNoStore = errors.New("there is no store")

// managed is an account as one source has it. An empty config is not declared.
type managed struct {
	config, state           string
	ignored, preventDestroy bool
}

// unread is a resource of a type that is not read from Azure, as one source has it.
type unread struct {
	id, lockID string
	// replaced means that the configuration would replace it, and unknown that azdrift cannot tell.
	replaced, unknown bool
	// unreached means that Azure would have been asked, and refuses.
	unreached bool
	// amend changes its finding, if it is set.
	amend func(*compare.Finding)
}

// addTo gives the judge's verdict on it.
func (u *unread) addTo(result *compare.Result, source string, configured bool) {
	r := compare.Resource{
		Source: source, Address: "unread." + path.Base(u.id), ID: u.id, LockID: u.lockID, Checked: true, Basis: compare.BasisConfig, NotConfirmed: "it is not read",
		Unreached: u.unreached,
	}
	if u.unknown || !configured {
		r.Basis, r.Reason = compare.BasisState, "it is not known"
	} else if u.replaced {
		f := compare.Finding{
			Source: source, Address: r.Address, ID: u.id, LockID: u.lockID, Severity: compare.Critical, Outcome: compare.Replace, Basis: r.Basis,
			Changes: []compare.Change{{Attribute: "name", Config: "new", State: "old", Live: "old", NotRead: true, Basis: r.Basis, Outcome: compare.Replace}},
		}
		if u.amend != nil {
			u.amend(&f)
		}
		result.Findings = append(result.Findings, f)
	}
	result.Resources = append(result.Resources, r)
}

// root is one source.
type root struct {
	accounts map[string]*managed
	unread   []*unread
	// stateOnly means that it has no configuration, and broken that it does not load.
	stateOnly, broken, unreadable, busy bool
	managedLocks                        []string
}

type world struct {
	*testing.T
	cloud
	ledger *ledger.Ledger
	guard  Guard
	now    time.Time
	roots  map[string]*root

	// crashed keeps the rest of a pass from the ledger.
	crashed bool
	// only and scope narrow the next passes.
	only  string
	scope ledger.Scope
	// decided is called with each plan, before it is applied.
	decided func(Input, Locks, *Plan)
}

// newWorld has the source prod, with one account, stdata, that is LRS everywhere.
func newWorld(t *testing.T) *world {
	w := &world{T: t, now: sample.Since, roots: map[string]*root{}, decided: func(Input, Locks, *Plan) {}}
	w.live, w.converting = map[string]string{"stdata": "LRS"}, map[string]string{}
	w.guard = Guard{Azure: &w.cloud, Settings: settings.Default().Locks}
	w.guard.Settings.Mode, w.guard.Settings.ReleaseAfter = settings.LocksEnforce, 0
	w.failOn()
	w.loseLedger()
	w.manage("prod", "stdata", "LRS", "LRS")
	return w
}

// newLockedWorld has the account converted to ZRS, locked and announced.
func newLockedWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.live["stdata"] = "ZRS"
	w.pass(1, "new stdata")
	return w
}

func (w *world) manage(source, name, config, state string) *managed {
	if w.roots[source] == nil {
		w.roots[source] = &root{accounts: map[string]*managed{}}
	}
	w.roots[source].accounts[name] = &managed{config: config, state: state}
	return w.roots[source].accounts[name]
}

// contain gives a source a container in an account, which it need not manage.
func (w *world) contain(source, account, name string) *unread {
	if w.roots[source] == nil {
		w.roots[source] = &root{}
	}
	u := &unread{id: idOf(account) + "/blobServices/default/containers/" + name, lockID: idOf(account)}
	w.roots[source].unread = append(w.roots[source].unread, u)
	return u
}

func (w *world) rename(from, to string) {
	r := w.roots[from]
	delete(w.roots, from)
	w.roots[to] = r
}

func (w *world) advance(d time.Duration) { w.now = w.now.Add(d) }

func (w *world) loseLedger() {
	w.ledger = ledger.New(ledger.Unusable("memory", errNoStore), func() time.Time { return w.now })
}

func (w *world) unlock(name string) {
	w.Helper()
	plan, err := w.guard.PlanUnlock(w.Context(), idOf(name), nil)
	w.must(err)
	_, err = plan.Apply(w.Context())
	w.must(err)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil && !errors.Is(err, errNoStore) {
		w.Fatal(err)
	}
}

func (w *world) says(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func (r *root) input(name string, scope ledger.Scope) *compare.Source {
	input := &compare.Source{Name: name, ProviderVersion: "4.74.0", Live: map[string]compare.Live{}}
	config := &compare.Config{Declarations: map[string]compare.Declaration{}}
	for _, account := range slices.Sorted(maps.Keys(r.accounts)) {
		a, address := r.accounts[account], addressOf(account)
		if !scope.Has(compare.Key(idOf(account))) {
			continue
		}
		values := compare.Values{"account_tier": "Standard", "account_kind": "StorageV2", replicationAttribute: a.state}
		input.State = append(input.State, compare.Instance{Address: address, Type: "azurerm_storage_account", ID: idOf(account), Values: values})
		declaration := compare.Declaration{Address: address, Type: "azurerm_storage_account", Presence: compare.Declared, Settings: map[string]compare.Setting{
			"account_tier": {Known: true, Value: "Standard"}, replicationAttribute: {Known: true, Value: a.config},
		}}
		if declaration.Lifecycle.PreventDestroy = a.preventDestroy; a.ignored {
			declaration.Lifecycle.Ignore = []string{replicationAttribute}
		}
		config.Declarations[address] = declaration
	}
	for _, id := range r.managedLocks {
		input.State = append(input.State, compare.Instance{Address: "azurerm_management_lock.keep", Type: "azurerm_management_lock", ID: id})
	}
	if !r.stateOnly && !r.broken {
		input.Config = config
	}
	return input
}

func (w *world) scan(name string, lister *Lister, names *SourceNames) Source {
	r, before := w.roots[name], w.ledger.Snapshot()
	source := Source{SourceResult: ledger.SourceResult{Name: name, Doubtful: r.broken, Busy: r.busy}}
	if r.unreadable {
		source.Failure = "it cannot be read"
		return source
	}
	input := r.input(name, w.scope)
	refs := compare.Refs(input.State)
	input.Seen = before.Seen(name, refs)
	for key, recalled := range lister.Recall(w.Context(), name, refs, before, names) {
		input.Seen[key] = recalled.AddTo(input.Seen[key])
	}
	for _, ref := range refs {
		input.Live[compare.Key(ref.ID)] = w.Get(w.Context(), ref)
	}
	source.Input, source.Result = input, new(compare.Judge(*input))
	for _, u := range r.unread {
		if w.scope.Has(compare.Key(u.id)) {
			u.addTo(source.Result, name, input.Config != nil)
		}
	}
	lister.Involves(w.Context(), source.Result.Resources, before)
	return source
}

// passed is what came of a pass.
type passed struct {
	Outcome
	findings []compare.Finding
	// heard has "new stdata" for a finding, and the kind for a lock's notice.
	heard []string
}

// run makes a pass in the order that package pass does.
func (w *world) run() passed {
	w.advance(time.Second)
	ctx, lister, in := w.Context(), w.guard.NewLister(), Input{Scope: w.scope}
	names := slices.Sorted(maps.Keys(w.roots))
	if w.only != "" {
		names = []string{w.only}
	} else if w.scope == nil {
		in.Names = &SourceNames{All: names}
	}
	observation := ledger.Observation{Started: w.now, Scope: w.scope, AllSources: w.only == ""}
	for _, name := range names {
		source := w.scan(name, lister, in.Names)
		in.Sources, observation.Sources = append(in.Sources, source), append(observation.Sources, source.SourceResult)
	}
	w.must(w.ledger.Observe(ctx, observation))
	in.Ledger = w.ledger.Snapshot()
	for _, e := range in.Ledger.Open(func(key ledger.Key) bool {
		return w.scope.Has(key.Resource) && key.Source == cmp.Or(w.only, key.Source)
	}) {
		in.Findings = append(in.Findings, e.Finding)
	}

	locks := lister.Read(ctx, in)
	plan := Decide(w.guard.Settings, in, locks, w.now)
	w.decided(in, locks, plan)
	save := func(update ledger.LockUpdate) error {
		if w.crashed {
			return errFault
		}
		w.must(w.ledger.RecordLocks(ctx, update))
		return nil
	}
	p := passed{findings: in.Findings, Outcome: w.guard.Apply(ctx, plan, save)}
	if save(p.LockUpdate) != nil {
		return p
	}

	route := ledger.Route{Name: "team", MinSeverity: compare.Warning}
	due := w.ledger.Snapshot().Due(route, func(*compare.Finding) *compare.Silence { return nil }, w.now)
	for _, news := range due.News {
		p.heard = append(p.heard, string(news.Event)+" "+path.Base(news.Finding.ID))
	}
	for _, notice := range p.Notices {
		if p.heard = append(p.heard, notice.Kind); len(notice.Text) > 500 {
			w.Fatalf("a chat would cut this: %s", notice.Text)
		}
	}
	slices.Sort(p.heard)
	w.must(w.ledger.RecordSent(ctx, route, due, w.now))
	w.must(w.ledger.Prune(ctx, []ledger.Route{route}))
	return p
}

// pass makes one, and checks how many locks there are then and what was announced.
func (w *world) pass(locks int, heard ...string) passed {
	w.Helper()
	p := w.run()
	if len(w.locks) != locks || !slices.Equal(p.heard, heard) {
		w.Fatalf("want %d locks and %q, got %v and %q\n%v %q", locks, heard, w.locks, p.heard, p.Problems, p.Remarks)
	}
	return p
}

func (p passed) protection(source, name string) ledger.Protection {
	return p.Protection[ledger.Key{Source: source, Resource: compare.Key(idOf(name))}]
}

// texts returns those of the notices of one kind, a line each.
func (p passed) texts(kind string) (lines string) {
	for _, notice := range p.Notices {
		if notice.Kind == kind {
			lines += notice.Text + "\n"
		}
	}
	return lines
}
