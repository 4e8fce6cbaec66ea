// Package guard makes every write of a lock, and knows whose each lock is. A pass
// reads locks with a [Lister], gets a plan from [Decide], which is a pure function,
// and hands that to [Guard.Apply], which writes nothing in a dry run.
package guard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/settings"
)

// Azure is what locking needs of Azure.
type Azure interface {
	Get(ctx context.Context, ref compare.Ref) compare.Live
	Locks(ctx context.Context, subscription string) ([]azure.Lock, error)
	GetLock(ctx context.Context, resourceID, name string) (azure.Lock, bool, error)
	PutLock(ctx context.Context, resourceID, name, notes string) error
	DeleteLock(ctx context.Context, resourceID, name string) error
}

// Guard acts for one owner of locks.
type Guard struct {
	Azure    Azure
	Settings settings.Locks
}

func (g Guard) timeout() time.Duration { return time.Duration(g.Settings.Timeout) }

// nameTimeout has an error name the setting that ran out, if one did.
func (g Guard) nameTimeout(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer from Azure within %s (locks.timeout); the next pass tries again", g.timeout())
	}
	return err
}

func (g Guard) getLock(ctx context.Context, id, name string) (Lock, bool, error) {
	lock, found, err := g.Azure.GetLock(ctx, id, name)
	return recognise(lock), found, err
}

// ErrGone is the error of reading a resource that is not there.
var ErrGone = errors.New("it does not exist in Azure")

// Read asks for a resource afresh, and fails unless it is there. Of a type that
// is not read from Azure, or that may be refused and is, it returns nothing.
func (g Guard) Read(ctx context.Context, id string, askConversion bool) (compare.Live, error) {
	t := compare.TypeOf(id)
	if t == nil {
		return compare.Live{}, nil
	}
	live := g.Azure.Get(ctx, compare.Ref{ID: id, Type: t, AskConversion: askConversion})
	switch live.Status {
	case compare.Found:
		return live, nil
	case compare.Gone:
		return live, ErrGone
	}
	if live.Refused && !catalog.Of(t.Terraform(), "").MustRead() {
		return compare.Live{}, nil
	}
	return live, errors.New(live.Problem)
}
