package pass

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
)

// markShared reports the resources that more than one state manages.
func (s *Scanner) markShared(scan *Scan) {
	var results []*compare.Result
	var unread []string
	covered, places := map[string]bool{}, map[string]bool{}
	for _, c := range scan.sources {
		covered[c.Source] = c.Result != nil || c.Excluded
		switch {
		case !covered[c.Source]:
			unread = append(unread, c.Source+"/")
		case c.Result == nil:
		case c.where == "" || !places[c.where]: // Two sources may name one state.
			places[c.where], results = true, append(results, c.Result)
		}
	}
	// A state that can't be read still manages what it did, for all anyone knows.
	var remembered []compare.Resource
	if s.Memory != nil && len(unread) > 0 {
		s.Memory.View(func(l *ledger.Ledger) {
			for name, source := range l.Sources {
				if covered[name] || !slices.ContainsFunc(unread, func(prefix string) bool { return strings.HasPrefix(name+"/", prefix) }) {
					continue
				}
				for _, record := range source.Resources {
					if record.Open != nil && record.Open.Finding.IsShared() {
						remembered = append(remembered, compare.Resource{Source: name, Address: record.Open.Finding.Address, ID: record.Open.Finding.ID})
					}
				}
			}
		})
	}
	compare.MarkShared(results, remembered)
}

// deferShared keeps back a new warning that a resource is shared while another
// finding on it is open. That one names the other states already, and were it
// replaced by a milder one, nobody would hear of its end.
func (s *Scan) deferShared(l *ledger.Ledger) {
	troubled := map[string]bool{}
	for _, record := range l.Open() {
		if f := &record.Open.Finding; f.Class != compare.ClassShared && f.IsShared() {
			troubled[compare.Key(f.ID)] = true
		}
	}
	for _, c := range s.sources {
		if c.Result == nil || len(troubled) == 0 {
			continue
		}
		c.Result.Findings = slices.DeleteFunc(c.Result.Findings, func(f compare.Finding) bool {
			record := l.Record(c.Source, f.ID)
			known := record != nil && record.Open != nil && record.Open.Finding.Class == compare.ClassShared
			return f.Class == compare.ClassShared && troubled[compare.Key(f.ID)] && !known
		})
	}
}
