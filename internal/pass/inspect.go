package pass

import (
	"context"
	"maps"
	"slices"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfconfig"
)

// Visitor lets a command draw its own conclusions. Its functions may be nil. They
// are called for each unit whose state can be read, several at a time.
type Visitor struct {
	// ReadByID returns the keys of resources for which a list won't do, the most urgent set first.
	// It is asked once, so it is not for a scan that uses Resource Graph.
	ReadByID func(*compare.Source) []map[string]bool
	Visit    func(Reading)
	// Done is called once at the end, while fetched repositories and modules are still on disk.
	Done func(*Scan)
}

// Reading is a unit, what was read of it, and the verdict on that.
type Reading struct {
	Unit  *sources.Unit
	Input *compare.Source
	// State is what Input.Config was evaluated with.
	State     tfconfig.State
	Result    *compare.Result
	Inventory *azure.Inventory
}

// Inspect checks each source on its own, and shows it to a visitor.
func (s *Scanner) Inspect(ctx context.Context, visitor Visitor) *Scan {
	return s.checkAll(ctx, request{visitor: visitor})
}

// Inspected is what became of one unit.
type Inspected struct {
	*sources.Unit
	// Read means that its state was, and Skipped that a glob matched it and it is no state.
	Read, Skipped bool
	// Partial means that some of its resources are excluded.
	Partial bool
}

// Units returns every unit that the scan met.
func (s *Scan) Units() []Inspected {
	var units []Inspected
	for _, r := range slices.Concat(s.results, s.skipped) {
		if r.unit != nil {
			units = append(units, Inspected{r.unit, r.Result != nil, r.skipped, len(r.ExcludedKeys) > 0})
		}
	}
	return units
}

// Errors says what could not be checked.
func (s *Scan) Errors() (errs []report.Error) {
	for i := range s.results {
		errs = append(errs, s.results[i].errors...)
	}
	return errs
}

// InputErrors is Errors without those of single resources.
func (s *Scan) InputErrors() (errs []report.Error) {
	for i := range s.results {
		if r := &s.results[i]; r.Result == nil {
			errs = append(errs, r.errors...)
		} else {
			errs = append(errs, r.configErrors...)
		}
	}
	return errs
}

// Protections says for each finding whether a lock protects it.
func (s *Scan) Protections(ctx context.Context, findings []compare.Finding) map[ledger.Key]ledger.Protection {
	return s.locks.Describe(ctx, s.guardInput(findings, s.before))
}

// ListLocks lists our locks in the subscriptions of these ids, and in those that the ledger
// has locks in. Whole means that the scan had all of the owner's sources.
func (s *Scan) ListLocks(ctx context.Context, ids []string, whole bool) guard.Listing {
	return s.locks.List(ctx, slices.AppendSeq(ids, maps.Keys(s.before.Locks().Resources)), s.guardInput(s.findings(), s.before), whole)
}
