package pass

import (
	"context"
	"sync"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
)

// ListLocks lists our locks in each subscription that a state or the ledger
// knows of. Whole means that the scanner has all of the owner's sources.
func (s *Scanner) ListLocks(ctx context.Context, whole bool) (guard.Listing, []report.Error) {
	var mutex sync.Mutex
	subscriptions := map[string]bool{}
	add := func(found ...string) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, subscription := range found {
			subscriptions[compare.Key(subscription)] = true
		}
	}
	scan := s.each(ctx, func(input *compare.Source, c *checked, _ *azure.Inventory) {
		s.judge(input, c)
		add(s.subscriptions(input.State)...)
	})
	if s.Memory != nil {
		s.Memory.View(func(l *ledger.Ledger) {
			for key := range l.Locks.Resources {
				add(guard.SubscriptionOf(key))
			}
		})
	}
	var errs []report.Error
	for _, c := range scan.sources {
		errs = append(errs, c.errors...)
	}
	if len(subscriptions) == 0 {
		errs = append(errs, report.Error{Message: "no subscription is known to look in", Hint: "name one: azdrift locks /subscriptions/ID"})
	}
	return scan.survey.List(ctx, subscriptions, scan.guarded(), scan.findings(), whole), errs
}
