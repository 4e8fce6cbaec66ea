package guard

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/settings"
)

var seeds = flag.Uint64("seeds", 200, "how many random histories to play")

// modelAccount is the truth about one account, of which azdrift may see only part.
type modelAccount struct {
	*managed
	name       string
	containers []*unread
	// unmanaged means that the source has only its containers.
	unmanaged bool
	// unlocked counts the complete passes since a person unlocked it, from 1.
	// From the third on, excusedUntil says how long it may stay unlocked.
	unlocked     int
	excusedUntil time.Time
}

// model plays one random history.
type model struct {
	*world
	*rand.Rand
	source   string
	accounts []*modelAccount
	foreign  []azure.Lock
}

func TestLocksUnderRandomHistories(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &model{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 5)), source: "prod"}
			m.guard.Settings.ReleaseAfter = settings.Duration(time.Duration(seed%2) * 6 * time.Hour)
			m.root().stateOnly, m.decided = seed%3 == 0, m.checkPlan
			for _, name := range []string{"sta", "stb", "stdata"} {
				a := &modelAccount{managed: m.manage("prod", name, "LRS", "LRS"), name: name, unmanaged: name == "sta" && seed%4 < 2}
				if a.unmanaged {
					delete(m.root().accounts, name)
				}
				if name != "stdata" {
					a.containers = []*unread{m.contain("prod", name, name+"1"), m.contain("prod", name, name+"2")}
				}
				m.accounts, m.live[name] = append(m.accounts, a), "LRS"
			}
			for range 25 {
				for range 3 {
					m.act(m.anyAccount())
				}
				if next := []string{"prod", "next", "last"}[m.IntN(3)]; seed%5 == 0 && m.IntN(6) == 0 {
					m.rename(m.source, next)
					m.source = next
				}
				m.troubledPass()
			}
			m.checkThatLocksEnd()
		})
	}
}

func (m *model) root() *root { return m.roots[m.source] }

func (m *model) anyAccount() *modelAccount { return m.accounts[m.IntN(len(m.accounts))] }

func (m *model) accountAt(id string) *modelAccount {
	return m.accounts[slices.IndexFunc(m.accounts, func(a *modelAccount) bool { return a.name == path.Base(id) })]
}

func (m *model) locksOn(a *modelAccount) []azure.Lock {
	return slices.DeleteFunc(slices.Clone(m.locks), func(lock azure.Lock) bool { return lock.Scope != idOf(a.name) })
}

func (m *model) replacePending(a *modelAccount) bool {
	return !a.unmanaged && (a.config != m.live[a.name] || m.converting[a.name] != "")
}

func (m *model) act(a *modelAccount) {
	other := map[string]string{"LRS": "ZRS", "ZRS": "LRS"}
	if len(a.containers) > 0 && m.IntN(3) == 0 {
		c := a.containers[m.IntN(len(a.containers))]
		c.replaced, c.unknown = m.IntN(3) == 0, m.IntN(5) == 0
		return
	}
	switch roll := m.IntN(20); {
	case roll < 5 && m.converting[a.name] != "":
		m.live[a.name], m.converting[a.name] = m.converting[a.name], ""
	case roll < 4:
		m.live[a.name] = other[m.live[a.name]]
	case roll < 5:
		m.converting[a.name] = other[m.live[a.name]]
	case roll < 9:
		a.state = m.live[a.name]
	case roll < 12 && !m.root().stateOnly:
		a.config = other[a.config]
	case roll < 13 && !m.root().stateOnly:
		a.ignored = !a.ignored
	case roll < 14:
		m.loseLedger()
	case roll < 15:
		before := len(m.locks)
		if m.unlock(a.name); len(m.locks) < before {
			a.unlocked = 1
		}
	case roll < 16:
		m.lockOrEdit(a)
	case roll < 18 && len(m.foreign) > 0:
		lock := m.foreign[0]
		if m.unset(lock.Scope, lock.Name); lock.Name != "theirs" {
			m.accountAt(lock.Scope).unlocked = 1 // No pass may have seen the edit.
		}
		m.foreign = m.foreign[1:]
	default:
		m.advance(time.Duration(m.IntN(30)) * time.Hour)
	}
}

// lockOrEdit has a person take one of our locks over, or set one of their own.
func (m *model) lockOrEdit(a *modelAccount) {
	name, notes := "theirs", ""
	if locks := m.locksOn(a); len(locks) > 0 && !slices.Contains(m.foreign, locks[0]) {
		name, notes = locks[0].Name, "Keep. "+locks[0].Notes
	}
	if lock := m.set(idOf(a.name), name, notes); !slices.Contains(m.foreign, lock) {
		m.foreign = append(m.foreign, lock)
	}
}

var faults = [][]string{
	{"PutLock"}, {"PutLock done"}, {"DeleteLock"}, {"DeleteLock done"}, {"Locks"}, {"GetLock"}, {"Get"}, {"PutLock done", "DeleteLock done"},
}

func (m *model) troubledPass() {
	m.advance(time.Minute)
	before, r := slices.Clone(m.locks), m.root()
	switch m.IntN(12) {
	case 0, 1:
		m.crashingPass()
	case 2:
		*[]*bool{&r.broken, &r.unreadable, &r.busy}[m.IntN(3)] = true
		m.run()
		r.broken, r.unreadable, r.busy = false, false, false
	case 3, 4:
		m.failOn(faults[m.IntN(len(faults))]...)
		m.run()
		m.failOn()
	case 5:
		m.scopedPass(m.anyAccount())
	default:
		m.checkLocked(m.run(), m.accounts...)
		writes := m.writes
		if m.run(); m.writes != writes {
			m.Fatalf("a second pass wrote again, and left %v", m.locks)
		}
	}
	m.checkRemovals(before)
}

// crashingPass stops right after its first write, and leaves the ledger as it was then.
func (m *model) crashingPass() {
	m.fault = func(call string) error {
		if m.crashed = m.crashed || strings.HasSuffix(call, " done"); m.crashed {
			return errFault
		}
		return nil
	}
	m.run()
	m.failOn()
	m.crashed = false
}

func (m *model) scopedPass(a *modelAccount) {
	key := compare.Key(idOf(a.name))
	outside := func() (locks []azure.Lock, remembered ledger.Locks) {
		remembered = m.ledger.Snapshot().Locks()
		for other, r := range remembered.Resources {
			if other == key || len(r.Locks) == 0 { // What is only a date lapses by itself.
				delete(remembered.Resources, other)
			}
		}
		return slices.DeleteFunc(slices.Clone(m.locks), func(lock azure.Lock) bool { return lock.Scope == idOf(a.name) }), remembered
	}
	if !slices.Contains(m.ledger.Snapshot().SourcesOf(key), m.source) {
		return // Only a full pass finds a resource for the first time.
	}
	locks, remembered := outside()
	m.scope = ledger.Scope{key: true}
	m.checkLocked(m.run(), a)
	m.scope = nil
	if locksNow, rememberedNow := outside(); !slices.Equal(locks, locksNow) || !reflect.DeepEqual(remembered, rememberedNow) {
		m.Fatalf("a pass over %s reached outside its scope", a.name)
	}
}

// checkPlan holds the decision to its rules, before a second look can save it.
func (m *model) checkPlan(in Input, locks Locks, p *Plan) {
	again := Decide(m.guard.Settings, in, locks, m.now)
	if !reflect.DeepEqual(again.memory, p.memory) || !reflect.DeepEqual(again.notices, p.notices) || !slices.Equal(again.remarks, p.remarks) ||
		len(again.placements) != len(p.placements) || len(again.releases) != len(p.releases) {
		m.Fatalf("the same arguments gave\n%+v\nand\n%+v", p, again)
	}
	for _, step := range p.releases {
		a, r := m.accountAt(step.lock.Scope), m.root()
		if r.broken || r.unreadable || r.busy || slices.Contains(m.foreign, step.lock.Lock) || m.wouldLoseData(a, step.lock.Lock) {
			m.Fatalf("%+v of %+v is to lose %+v", a.managed, r, step.lock)
		}
		for _, f := range in.Ledger.Findings(m.source) {
			if Lockable(&f) && carrierOf(&f) == step.lock.Scope {
				m.Fatalf("%+v is open, and %+v is to go", f, step.lock)
			}
		}
	}
	placed := map[string]bool{}
	for _, step := range p.placements {
		needless := func(v *verdict) bool { return !Lockable(v.finding) || carrierOf(v.finding) != step.resource.id }
		if slices.ContainsFunc(step.verdicts, needless) || !in.Scope.Has(step.resource.key) || placed[step.resource.key] {
			m.Fatalf("%s is to be locked for %+v", step.resource.id, step.verdicts[0].finding)
		}
		placed[step.resource.key] = true
	}
}

// wouldLoseData holds a lock to the resources that it is there for, and only to what
// it was told if the configuration is not known.
func (m *model) wouldLoseData(a *modelAccount, lock azure.Lock) bool {
	forContents := strings.Contains(lock.Notes, contentsKey)
	forItself := !forContents || strings.Contains(lock.Notes, "want."+replicationAttribute) || strings.Contains(lock.Notes, "unlisted")
	return forContents && slices.ContainsFunc(a.containers, func(c *unread) bool { return c.replaced && strings.Contains(lock.Notes, contentDigest(c.id)) }) ||
		forItself && m.replacePending(a) && (!m.root().stateOnly || strings.Contains(lock.Notes, "="+a.config+" "))
}

func (m *model) checkLocked(p passed, accounts ...*modelAccount) {
	if len(p.Problems) > 0 {
		m.Fatalf("a pass without faults is incomplete: %v", p.Problems)
	}
	for _, a := range accounts {
		locked, status := len(m.locksOn(a)) > 0, p.protection(m.source, a.name).Status
		endangered := m.replacePending(a) && !a.ignored
		if m.root().stateOnly {
			endangered = slices.ContainsFunc(p.findings, func(f compare.Finding) bool { return f.ID == idOf(a.name) && f.Severity == compare.Critical })
		}
		endangered = m.checkContainers(p, a) || endangered
		if a.unlocked > 0 {
			if a.unlocked++; a.unlocked <= 3 {
				a.excusedUntil = m.now.Add(leaveAlone + time.Minute)
			}
		}
		if endangered && !locked && !m.now.Before(a.excusedUntil) {
			m.Fatalf("%s, %+v, is endangered and unlocked: %+v", a.name, a.managed, p.protection(m.source, a.name))
		}
		if !locked && (status == compare.LockOurs || status == compare.LockOther) {
			m.Fatalf("%s has no lock, and is reported as %s", a.name, status)
		}
	}
}

// checkContainers reports whether the pass could see that one is endangered.
func (m *model) checkContainers(p passed, a *modelAccount) (endangered bool) {
	locked := len(m.locksOn(a)) > 0
	for _, c := range a.containers {
		if !c.replaced || c.unknown || m.root().stateOnly || m.scope != nil {
			continue
		}
		endangered = true
		if status := p.Protection[ledger.Key{Source: m.source, Resource: compare.Key(c.id)}].Status; locked == (status == compare.LockNone) {
			m.Fatalf("%s is reported as %q under %v", c.id, status, m.locksOn(a))
		}
		for _, lock := range m.locksOn(a) {
			if strings.Contains(lock.Notes, " source="+m.source+" ") && !slices.Contains(m.foreign, lock) && !m.wouldLoseData(a, lock) {
				m.Fatalf("%v does not know that it is there for %s", lock, c.id)
			}
		}
	}
	return endangered
}

func (m *model) checkRemovals(before []azure.Lock) {
	for _, lock := range m.foreign {
		if !slices.Contains(m.locks, lock) {
			m.Fatalf("a foreign lock was changed: %+v", lock)
		}
	}
	for _, lock := range before {
		if a := m.accountAt(lock.Scope); m.wouldLoseData(a, lock) && !slices.ContainsFunc(m.locks, func(l azure.Lock) bool { return l.ID == lock.ID }) {
			m.Fatalf("%+v lost the lock %+v", a.managed, lock)
		}
	}
}

func (m *model) checkThatLocksEnd() {
	for _, a := range m.accounts {
		*a.managed, m.converting[a.name] = managed{config: m.live[a.name], state: m.live[a.name]}, ""
		for _, c := range a.containers {
			c.replaced, c.unknown = false, false
		}
	}
	m.root().stateOnly, m.guard.Settings.ReleaseAfter = false, 0
	m.run()
	for _, lock := range m.locks {
		var announced bool
		if r := m.ledger.Snapshot().Locked(compare.Key(lock.Scope)); r != nil && r.Locks[lock.Name] != nil {
			announced = r.Locks[lock.Name].LastNotice == noticeOrphaned
		}
		if orphan := announced && !strings.Contains(lock.Notes, " source="+m.source+" "); !orphan && !slices.Contains(m.foreign, lock) {
			m.Fatalf("with everything reconciled, this is left without a word: %v", lock)
		}
	}
}
