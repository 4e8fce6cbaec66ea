// Package ledger remembers findings, acknowledgements and notifications between
// passes, and says what is due. What could not be checked is never resolved.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
)

// Why there is no usable ledger.
var (
	ErrMissing = errors.New("there is no ledger")
	ErrDamaged = errors.New("the ledger is damaged")
	ErrNewer   = errors.New("the ledger was written by a newer azdrift")
)

const (
	maxConflicts  = 20
	updateTimeout = 30 * time.Second
	// confirmationLag is how long a daemon may put off storing that open findings were seen
	// again. That alone would have it write the whole ledger on every pass.
	confirmationLag = time.Hour
)

// Ledger hands out snapshots, and stores each change that makes a difference.
//
// Whatever error a change returns, it holds in memory, so that warnings still go
// out, and go out once. A damaged ledger is kept aside and replaced, which is
// reported as [ErrDamaged].
type Ledger struct {
	store Store
	now   func() time.Time

	mutex   sync.Mutex
	current *contents
	// stored is what the store has at revision. It is nil if that is no ledger.
	stored   *contents
	revision Revision
	// storedConfirmation is the confirmedAt of what this process last wrote.
	storedConfirmation time.Time

	recent atomic.Pointer[history.View]
}

// New returns a ledger that has not read its store yet.
func New(store Store, now func() time.Time) *Ledger {
	return &Ledger{store: store, now: now, current: &contents{}}
}

// Store returns the ledger's store.
func (l *Ledger) Store() Store { return l.store }

// Load reads the store, and writes nothing even if the ledger is damaged.
func (l *Ledger) Load(ctx context.Context) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, _, err := l.load(ctx)
	if err == nil && l.revision == "" {
		err = ErrMissing
	}
	return named(l.store, err)
}

// Sync reads the store, and writes what it lacks: a new ledger, or changes that
// could not be stored before.
func (l *Ledger) Sync(ctx context.Context) error { return l.update(ctx, func(*contents) {}) }

// Snapshot returns the ledger as it was last read or changed. That of a nil ledger is empty.
func (l *Ledger) Snapshot() Snapshot {
	if l == nil {
		return Snapshot{}
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return Snapshot{*l.current}
}

// Stored reports whether the store has every change that was made.
func (l *Ledger) Stored() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.stored == l.current
}

// update applies change to a copy of the newest contents, and again after a
// conflict. It records what has happened, so it goes on if ctx is cancelled.
func (l *Ledger) update(ctx context.Context, change func(*contents)) error {
	return l.updateAt(ctx, l.now(), change)
}

// updateAt is update, with the time that the history gives the change.
func (l *Ledger) updateAt(ctx context.Context, now time.Time, change func(*contents)) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), updateTimeout)
	defer cancel()
	var damage error
	for range maxConflicts {
		data, revision, err := l.load(ctx)
		before := l.current
		l.current = before.clone()
		if errors.Is(err, ErrDamaged) {
			damage, err = l.keepAside(ctx, data, revision)
		}
		change(l.current)
		l.current.reindex()
		if l.current.recordChanges(before, now); err == nil {
			err = l.save(ctx)
		}
		if !errors.Is(err, ErrConflict) {
			return named(l.store, cmp.Or(err, damage))
		}
	}
	return named(l.store, ErrConflict)
}

func (l *Ledger) load(ctx context.Context) ([]byte, Revision, error) {
	data, revision, err := l.store.Load(ctx, l.revision)
	switch {
	case err != nil || revision == l.revision:
	case revision == "":
		// Someone removed it. What is in memory is the best there is.
		l.stored, l.revision = nil, ""
	default:
		var loaded *contents
		if loaded, err = decode(data); err == nil {
			l.current, l.stored, l.revision = loaded, loaded, revision
		}
	}
	return data, revision, err
}

func (l *Ledger) keepAside(ctx context.Context, data []byte, revision Revision) (damage, err error) {
	where, err := l.store.KeepAside(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("%w, and could not be kept aside: %w", ErrDamaged, err)
	}
	l.stored, l.revision = nil, revision
	l.current.announce(Notice{
		Kind: "ledger-damaged", Severity: compare.Critical,
		Text: "The ledger was damaged, and is kept aside as " + where + ". Open findings may be announced again, " +
			"and acknowledgements and unconfirmed replaces may have been forgotten.",
	}, l.now())
	return fmt.Errorf("%w; it is kept aside as %s, and a new one was started", ErrDamaged, where), nil
}

func (l *Ledger) save(ctx context.Context) error {
	if l.stored != nil && l.stored.equal(l.current) && l.current.confirmedAt.Sub(l.storedConfirmation) < confirmationLag {
		l.stored = l.current
		return nil
	}
	data, err := encode(l.current)
	if err != nil {
		return err
	}
	revision, err := l.store.Swap(ctx, l.revision, data)
	if err == nil {
		l.stored, l.revision, l.storedConfirmation = l.current, revision, l.current.confirmedAt
	}
	return err
}

func named(store Store, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", store, err)
}
