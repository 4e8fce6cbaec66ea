package pass

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
)

// attributionTimeout is as long as a warning may wait to learn who is behind it.
const attributionTimeout = 3 * time.Second

// attribute asks Azure who is behind the findings that name nobody, and with all, behind the
// others too. A full pass asks again for old ones, since Azure's record comes late. It cannot fail.
func (s *Scanner) attribute(ctx context.Context, scan *Scan, findings []compare.Finding, all bool) map[ledger.Key]*compare.Attribution {
	var fresh, known []*compare.Finding
	for i := range findings {
		switch f := &findings[i]; {
		case !s.Settings.Azure.Attributes() || !f.Traceable() || f.ChangedBy != nil && !all:
		case !hasKnownCause(scan.before, f):
			fresh = append(fresh, f)
		case scan.scope == nil:
			known = append(known, f)
		}
	}
	// A batch is bounded, so the most severe go first, and among those the newest.
	slices.SortStableFunc(known, func(a, b *compare.Finding) int {
		return scan.before.FirstSeen(ledger.KeyOf(b)).Compare(scan.before.FirstSeen(ledger.KeyOf(a)))
	})
	wanted := slices.Concat(fresh, known)
	slices.SortStableFunc(wanted, func(a, b *compare.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	ids := make([]string, len(wanted))
	for i, f := range wanted {
		ids[i] = f.ID
	}
	ctx, cancel := context.WithTimeout(ctx, attributionTimeout)
	defer cancel()
	histories, err := s.Azure.Histories(ctx, ids)
	if err != nil {
		s.Logger.Debug("who made the changes is not known", "cause", err)
	}
	live, changedBy := map[ledger.Key]compare.Values{}, map[ledger.Key]*compare.Attribution{}
	for i := range scan.results {
		maps.Copy(live, scan.results[i].live)
	}
	for _, f := range wanted {
		key := ledger.KeyOf(f)
		if by := f.TraceIn(histories[key.Resource], live[key]); by != nil {
			changedBy[key] = by
		}
	}
	return changedBy
}

// changedBy returns who is behind a finding, as far as the ledger or an event says.
func (c *checker) changedBy(f *compare.Finding) *compare.Attribution {
	key := ledger.KeyOf(f)
	known, caller := c.before.Finding(key), c.targets[Target{Resource: key.Resource}]
	continued := known != nil && (f.SameCause(known) || endsConversion(f, known))
	switch {
	case continued && known.ChangedBy != nil:
		return known.ChangedBy
	case caller == nil || !changedInAzure(f):
		return nil
	case continued && caller.When.After(c.before.FirstSeen(key)):
		return nil // It was so before this caller came.
	}
	return caller
}

func endsConversion(f, before *compare.Finding) bool {
	return slices.ContainsFunc(before.Changes, func(was compare.Change) bool {
		return was.ConvertingTo != "" && slices.ContainsFunc(f.Changes, func(is compare.Change) bool {
			return is.Attribute == was.Attribute && is.Live == was.ConvertingTo && is.ConvertingTo == ""
		})
	})
}

// changedInAzure is false for a finding that an edit of the configuration would explain.
func changedInAzure(f *compare.Finding) bool {
	differs := func(c compare.Change) bool { return c.ConvertingTo != "" || !strings.EqualFold(c.State, c.Live) }
	return f.Traceable() && (f.Class == compare.ClassDeleted || f.Class == compare.ClassMoved || slices.ContainsFunc(f.Changes, differs))
}

// hasKnownCause reports whether the ledger has a finding with the same change in Azure behind it.
func hasKnownCause(before ledger.Snapshot, f *compare.Finding) bool {
	known := before.Finding(ledger.KeyOf(f))
	return known != nil && f.SameCause(known)
}

func liveBehind(findings []compare.Finding, live map[string]compare.Live) map[ledger.Key]compare.Values {
	behind := map[ledger.Key]compare.Values{}
	for i := range findings {
		if key := ledger.KeyOf(&findings[i]); findings[i].Traceable() {
			behind[key] = live[key.Resource].Properties
		}
	}
	return behind
}
