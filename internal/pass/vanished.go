package pass

import (
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
)

// withVanished adds the deleted resources that a refresh has dropped from a
// state, so that they stay in sight for as long as they are declared.
func (s *Scanner) withVanished(source string, instances []compare.Instance) []compare.Instance {
	if s.Memory != nil {
		s.Memory.View(func(l *ledger.Ledger) { instances = compare.WithVanished(instances, l.Deleted(source)) })
	}
	return instances
}
