package guard

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
)

// Where a storage account has its redundancy: in Terraform, and in its ARM body.
const (
	StorageAccountType   = "Microsoft.Storage/storageAccounts"
	replicationAttribute = "account_replication_type"
	AzapiSKUAttribute    = "body.sku.name"
	SKUPath              = "sku.name"
	ConvertingPath       = "properties.accountMigrationInProgress"
)

// Replication returns the attribute that sets a storage account's redundancy.
func Replication(x compare.Explanation) compare.Change {
	replication, _ := attributeOf(x, replicationAttribute, AzapiSKUAttribute)
	return replication
}

// PlanConversionLock plans the lock that guards a change to the target SKU. Wanted
// is what Terraform wants meanwhile, as far as that would force a replace.
func (g Guard) PlanConversionLock(ctx context.Context, resource compare.Resource, target string, wanted compare.Values, now time.Time) (*Locking, error) {
	mark := g.owner().newMark(kindConversion, resource, now)
	mark.Target, mark.Wanted = target, wanted
	return g.planLocking(ctx, resource.ID, mark)
}

// Visible reports whether Azure shows the lock.
func (l *Locking) Visible(ctx context.Context) (bool, error) {
	lock, found, err := l.guard.getLock(ctx, l.id, l.Name)
	return found && l.guard.owner().ownsKind(lock, l.mark.Kind) && lock.Mark.Target == l.mark.Target, err
}

// ReadOnlyLocks names the locks that forbid any change to a resource, each with its place.
func (g Guard) ReadOnlyLocks(ctx context.Context, id string) (locks []string, known bool) {
	key := compare.Key(id)
	own, inherited, err := g.NewLister().list(ctx, key).on(key)
	for _, lock := range slices.Concat(own, inherited) {
		if strings.EqualFold(lock.Level, readOnly) {
			locks = append(locks, lock.Name+" on "+placeOf(lock, key))
		}
	}
	return locks, err == nil
}

func (m Mark) missingConversionEvidence(replication compare.Change, live compare.Live, resolved bool) string {
	agrees := replication.Outcome == compare.None && strings.EqualFold(replication.Config, replication.Live)
	switch sku := live.Properties[SKUPath]; {
	case !strings.EqualFold(sku, m.Target):
		return "the change to " + m.Target + " is unfinished, and Azure has " + sku
	case replication.Basis == compare.BasisConfig && !agrees:
		return "Azure has reached " + m.Target + ", and the configuration has not"
	case replication.Basis != compare.BasisConfig && !resolved:
		return "Azure has reached " + m.Target + ", and whether the configuration has is not known"
	}
	return ""
}
