package pass

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/tfmodule"
	"github.com/azdrift/azdrift/state"
)

// Cache spares a daemon's passes the states, configurations and verdicts that have not
// changed. It is only ever in memory. A scoped scan may use it beside a full one.
type Cache struct {
	mutex sync.Mutex
	// current has the sources met since the last full pass began. The rest of previous is
	// dropped when the next begins.
	current, previous map[string]*cached
	memo              tfmodule.Memo
}

// cached is what one source's earlier passes read. With nil, nothing is kept.
type cached struct {
	// borrowed and blob, which is as in [locator.BlobPath], are under the cache's mutex.
	borrowed bool
	blob     string

	where, version string
	// state was read with the keep-list stateKeeps.
	state      *compactState
	stateKeeps prior.Keep
	// keep and config hold while reads are unchanged, and config while the state has declaredFor as its checksum.
	reads       *tfmodule.Dependencies
	keep        prior.Keep
	config      *compactConfig
	declaredFor [sha256.Size]byte
	// receipts are for the lookups behind config, which must hold too.
	receipts []receipt
	// verdict is nil unless a later pass may repeat it.
	verdict *lastVerdict
	// firstLocked is when the state was first seen under the lock that it has now.
	firstLocked time.Time
}

// Work counts what a pass could not take from its cache.
type Work struct{ StatesRead, ConfigurationsEvaluated, PlansPredicted int }

// beginScan returns what finding the states took of their configurations. Only a
// full pass evicts: any other meets too few sources to tell which are gone.
func (c *Cache) beginScan(full bool) *tfmodule.Memo {
	if c == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if full || c.current == nil {
		c.current, c.previous = map[string]*cached{}, c.current
		c.memo.Age()
	}
	return &c.memo
}

// borrow returns nil while another scan has the source: to read it anew is quicker than to wait.
func (c *Cache) borrow(source, where string) (_ *cached, giveBack func()) {
	if c == nil {
		return nil, func() {}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := cmp.Or(c.current[source], c.previous[source], &cached{})
	if entry.borrowed {
		return nil, func() {}
	}
	c.current[source], entry.borrowed, entry.blob = entry, true, locator.BlobPath(where)
	return entry, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		entry.borrowed = false
	}
}

// statesIn returns the sources that were last read from a blob. A name may come twice.
func (c *Cache) statesIn(blob string) (names []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, entries := range []map[string]*cached{c.current, c.previous} {
		for name, entry := range entries {
			if entry.blob == blob {
				names = append(names, name)
			}
		}
	}
	return names
}

// readState returns no state if it is the one in the cache. It always asks the
// backend, so that a state which has gone, or is locked, is seen to be.
func (c *cached) readState(ctx context.Context, entry *state.Entry, keep prior.Keep, work *Work) (*state.State, state.Status, error) {
	known := ""
	if c != nil && c.where == entry.Where && (keep == nil || reflect.DeepEqual(c.stateKeeps, keep)) {
		known = c.version
	}
	read, status, err := entry.ReadKeeping(ctx, known, keep)
	switch {
	case err != nil:
		return nil, status, err
	case read == nil:
		return nil, status, nil
	}
	work.StatesRead++
	if c != nil {
		c.where, c.version, c.state, c.stateKeeps = entry.Where, "", nil, keep
		if status.Version != "" && !status.Fresh {
			c.state, c.version = compactStateOf(read), status.Version
		}
	}
	return read, status, nil
}

// checksum covers what an evaluation uses of a state.
func checksum(state tfconfig.State) [sha256.Size]byte {
	hash := sha256.New()
	for i := range state.Instances {
		fmt.Fprintf(hash, "%q%q", state.Instances[i].Address, state.Instances[i].Type)
	}
	fmt.Fprintf(hash, "%q%q", state.Modules, state.SoleSubscription())
	for _, address := range slices.Sorted(maps.Keys(state.Prior)) {
		fmt.Fprintf(hash, "%q", address)
		for _, attribute := range state.Prior[address] {
			fmt.Fprintf(hash, "%#v", attribute)
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func (s *Scan) work() (sum Work) {
	for _, r := range s.results {
		sum.PlansPredicted += r.work.PlansPredicted
		sum.StatesRead += r.work.StatesRead
		sum.ConfigurationsEvaluated += r.work.ConfigurationsEvaluated
	}
	return sum
}
