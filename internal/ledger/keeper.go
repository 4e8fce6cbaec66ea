package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Revision names one stored content. It is empty when nothing is stored.
type Revision string

// ErrConflict means that another process stored a ledger first.
var ErrConflict = errors.New("the ledger was changed by another process")

// ErrMissing means that no pass has stored a ledger yet.
var ErrMissing = errors.New("there is no ledger")

// Store holds one ledger's bytes for any number of processes.
type Store interface {
	fmt.Stringer
	// Load returns what is stored. If that is still known, data may be nil.
	// It creates nothing.
	Load(ctx context.Context, known Revision) (data []byte, current Revision, err error)
	// Swap stores data, all or nothing, if old is still current; else it returns
	// [ErrConflict].
	Swap(ctx context.Context, old Revision, data []byte) (Revision, error)
	// KeepAside stores damaged bytes where no ledger will overwrite them, and
	// says where.
	KeepAside(ctx context.Context, data []byte) (string, error)
	// Turn waits until no other process is making a pass, and keeps the others
	// waiting until done is called or the process ends.
	Turn(ctx context.Context) (done func(), err error)
}

const maxConflicts = 20

// Keeper keeps a ledger in step with its store. When the store fails it goes on
// from memory, so that warnings still go out, and go out once.
type Keeper struct {
	store Store
	now   func() time.Time

	mutex    sync.Mutex
	ledger   *Ledger
	revision Revision
	// digest is that of the stored bytes, to skip a write that changes nothing.
	digest [sha256.Size]byte
}

// NewKeeper returns a keeper that has not read its store yet.
func NewKeeper(store Store, now func() time.Time) *Keeper {
	return &Keeper{store: store, now: now, ledger: New()}
}

// Store returns the keeper's store.
func (k *Keeper) Store() Store { return k.store }

// Load reads the store, and writes nothing even if the ledger is damaged.
func (k *Keeper) Load(ctx context.Context) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	_, _, err := k.load(ctx)
	if err == nil && k.revision == "" {
		err = ErrMissing
	}
	return k.named(err)
}

// View lets look read the ledger as it was last loaded or updated. It must keep
// no pointer into it.
func (k *Keeper) View(look func(*Ledger)) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	look(k.ledger)
}

// Update applies change to the newest ledger and stores the result. After a
// conflict it applies it again, to the other process's ledger. Whatever the
// error, the change holds in memory. A damaged ledger is kept aside and
// replaced, which is reported as [ErrDamaged].
func (k *Keeper) Update(ctx context.Context, change func(*Ledger)) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	var damage error
	for range maxConflicts {
		data, current, err := k.load(ctx)
		if errors.Is(err, ErrDamaged) {
			damage, err = k.keepAside(ctx, data, current)
		}
		change(k.ledger)
		if err == nil {
			err = k.save(ctx)
		}
		if !errors.Is(err, ErrConflict) {
			if err == nil {
				err = damage
			}
			return k.named(err)
		}
	}
	return k.named(ErrConflict)
}

func (k *Keeper) load(ctx context.Context) ([]byte, Revision, error) {
	data, current, err := k.store.Load(ctx, k.revision)
	switch {
	case err != nil || current == k.revision:
	case current == "":
		// Someone removed it. What is in memory is the best there is.
		k.revision, k.digest = "", [sha256.Size]byte{}
	default:
		var loaded *Ledger
		if loaded, err = decode(data); err == nil {
			k.ledger, k.revision, k.digest = loaded, current, sha256.Sum256(data)
		}
	}
	return data, current, err
}

func (k *Keeper) keepAside(ctx context.Context, data []byte, current Revision) (damage, err error) {
	where, err := k.store.KeepAside(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("%w, and could not be kept aside: %w", ErrDamaged, err)
	}
	k.revision, k.digest = current, [sha256.Size]byte{}
	k.ledger.Announce(Notice{
		Kind: "ledger-damaged", Severity: compare.Critical,
		Text: "The ledger was damaged, and is kept aside as " + where + ". Open findings may be announced again, " +
			"and acknowledgements and unconfirmed replaces may have been forgotten.",
	}, k.now())
	return fmt.Errorf("%w; it is kept aside as %s, and a new one was started", ErrDamaged, where), nil
}

func (k *Keeper) save(ctx context.Context) error {
	digest, size, err := measure(k.ledger)
	if err != nil || digest == k.digest {
		return err
	}
	data, err := encode(k.ledger, size)
	if err != nil {
		return err
	}
	revision, err := k.store.Swap(ctx, k.revision, data)
	if err == nil {
		k.revision, k.digest = revision, digest
	}
	return err
}

func (k *Keeper) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", k.store, err)
}
