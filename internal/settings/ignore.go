package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// Ignore is one [[ignore]] table. A field that is left out matches everything.
type Ignore struct {
	Source    string `toml:"source"`
	Address   string `toml:"address"`
	Attribute string `toml:"attribute"`
	// MaxSeverity keeps a rule that was written for a nuisance from hiding a replace.
	MaxSeverity compare.Severity `toml:"max_severity"`
	Reason      string           `toml:"reason"`
}

func (s *Settings) checkIgnore() error {
	for i := range s.Ignore {
		rule := &s.Ignore[i]
		if err := choose("max_severity", &rule.MaxSeverity, severities); err != nil {
			return fmt.Errorf("ignore %d: %w", i+1, err)
		}
		if strings.Trim(rule.Source+rule.Address+rule.Attribute, "* ") == "" {
			return fmt.Errorf("ignore %d: would match everything; give a source, an address or an attribute", i+1)
		}
		if strings.TrimSpace(rule.Reason) == "" {
			return fmt.Errorf("ignore %d: needs a reason", i+1)
		}
	}
	return nil
}

// Ignored returns the silence that the [[ignore]] rules put on a finding, or
// nil. Rules for attributes must cover all that the finding is about, so that
// an accepted difference never hides another, or a delete.
func (s *Settings) Ignored(f *compare.Finding) *compare.Silence {
	var rules []Ignore
	for _, rule := range s.Ignore {
		if !wildcard.MatchSource(cmp.Or(rule.Source, "*"), f.Source) || !wildcard.Match(cmp.Or(rule.Address, "*"), f.Address) {
			continue
		}
		if f.Severity.Rank() > cmp.Or(rule.MaxSeverity, compare.Critical).Rank() {
			continue
		}
		if rule.Attribute == "" {
			return &compare.Silence{By: compare.SilencedByIgnore, Reason: rule.Reason}
		}
		rules = append(rules, rule)
	}
	if f.Class == compare.ClassLifecycle || f.Class == compare.ClassRemoved || f.Outcome == compare.Delete {
		return nil // No attribute causes a taint, a trigger or a removal.
	}
	var silence *compare.Silence
	for _, change := range f.Changes {
		if change.Ignored && f.Outcome != compare.None {
			continue
		}
		at := slices.IndexFunc(rules, func(rule Ignore) bool { return wildcard.Match(rule.Attribute, change.Attribute) })
		if at < 0 {
			return nil
		}
		silence = cmp.Or(silence, &compare.Silence{By: compare.SilencedByIgnore, Reason: rules[at].Reason})
	}
	return silence
}
