package pass

import (
	"context"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/ledger"
)

// memory is what the ledger and our locks know of a source's resources.
type memory struct {
	// refs ask about the conversions that either knows of.
	refs   []compare.Ref
	seen   map[string]compare.Seen
	locked map[string]guard.Recalled
}

func (c *checker) recall(ctx context.Context, name string, refs []compare.Ref) memory {
	m := memory{slices.Clone(refs), c.before.Seen(name, refs), c.locks.Recall(ctx, name, refs, c.before, c.names)}
	for i, ref := range refs {
		key := compare.Key(ref.ID)
		m.refs[i].AskConversion = m.locked[key].Converting || c.before.Converting(ledger.Key{Source: name, Resource: key})
		if f := c.before.Finding(ledger.Key{Source: name, Resource: key}); f != nil {
			m.refs[i].Urgent, m.refs[i].WasGone = true, f.Class == compare.ClassDeleted && f.Severity == compare.Critical
		}
	}
	for key, recalled := range m.locked {
		m.seen[key] = recalled.AddTo(m.seen[key])
	}
	return m
}
