package pass

import (
	"context"
	"slices"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
)

// attributionTimeout is as long as a warning may wait to learn who is behind it.
const attributionTimeout = 3 * time.Second

// inquiry is a finding to attribute, and the live properties it was judged on.
type inquiry struct {
	*compare.Finding
	live compare.Values
}

// noteInquiries keeps what attribution needs of a judged source.
func (c *checked) noteInquiries(input *compare.Source) {
	for _, f := range pointers(c.Result.Findings) {
		if f.Traceable() {
			c.inquiries = append(c.inquiries, inquiry{f, input.Live[compare.Key(f.ID)].Properties})
		}
	}
}

// Attribute adds who changed it to a scan's findings, where Azure or the ledger
// has a record. It cannot fail.
func (s *Scanner) Attribute(ctx context.Context, scan *Scan) {
	known, fresh := s.recallAttributions(scan)
	s.inquire(ctx, append(fresh, known...))
}

// recallAttributions gives the findings that the ledger already has their
// attribution back, and tells them from those that are new or have changed.
func (s *Scanner) recallAttributions(scan *Scan) (known, fresh []inquiry) {
	if !s.Settings.Azure.Attributes() {
		return nil, nil
	}
	for _, c := range scan.sources {
		for _, q := range c.inquiries {
			var open *compare.Finding
			if s.Memory != nil {
				s.Memory.View(func(l *ledger.Ledger) {
					if open = q.openIn(l); open != nil {
						q.ChangedBy = open.ChangedBy
					}
				})
			}
			if open != nil {
				known = append(known, q)
			} else {
				fresh = append(fresh, q)
			}
		}
	}
	return known, fresh
}

// openIn returns the ledger's finding, if it has one with the same cause.
func (q inquiry) openIn(l *ledger.Ledger) *compare.Finding {
	if record := l.Record(q.Source, q.ID); record != nil && record.Open != nil && q.SameCause(&record.Open.Finding) {
		return &record.Open.Finding
	}
	return nil
}

// inquire asks Azure about the gravest findings first, since a batch is bounded.
// It returns those that it attributed.
func (s *Scanner) inquire(ctx context.Context, inquiries []inquiry) (answered []inquiry) {
	slices.SortStableFunc(inquiries, func(a, b inquiry) int { return b.Severity.Rank() - a.Severity.Rank() })
	ids := make([]string, len(inquiries))
	for i, q := range inquiries {
		ids[i] = q.ID
	}
	ctx, cancel := context.WithTimeout(ctx, attributionTimeout)
	defer cancel()
	histories, err := s.Azure.Histories(ctx, ids)
	if err != nil {
		s.Logger.Debug("who made the changes is not known", "cause", err)
	}
	for _, q := range inquiries {
		if by := q.TraceIn(histories[compare.Key(q.ID)], q.live); by != nil {
			q.ChangedBy, answered = by, append(answered, q)
		}
	}
	return answered
}

// attribute completes the findings that this pass opened or changed. It comes
// after the locks, which must not wait for it.
func (p *running) attribute(ctx context.Context, fresh []inquiry) {
	p.Memory.View(func(l *ledger.Ledger) {
		fresh = slices.DeleteFunc(fresh, func(q inquiry) bool { return q.openIn(l) == nil })
	})
	answered := p.inquire(ctx, fresh)
	if len(answered) == 0 {
		return
	}
	p.remember(ctx, func(l *ledger.Ledger) {
		for _, q := range answered {
			if open := q.openIn(l); open != nil {
				open.ChangedBy = q.ChangedBy
			}
		}
		for _, f := range pointers(p.Report.Findings) {
			if open := (inquiry{Finding: f}).openIn(l); open != nil {
				f.ChangedBy = open.ChangedBy
			}
		}
	})
}
