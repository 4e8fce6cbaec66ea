package ledger

import (
	"slices"

	"github.com/azdrift/azdrift/compare"
)

// Gravity is as much of a finding as it takes to tell later whether it has got
// worse. State's values are left out: a refresh changes them, and is no news.
type Gravity struct {
	Severity compare.Severity `json:"severity"`
	Signs    []string         `json:"signs,omitempty"`
}

func gravityOf(f *compare.Finding) Gravity {
	g := Gravity{Severity: f.Severity}
	if f.Outcome != compare.None && f.Outcome != compare.Update {
		g.Signs = append(g.Signs, string(f.Outcome))
	}
	if f.Class == compare.ClassConverting && len(f.Changes) == 0 {
		g.Signs = append(g.Signs, string(f.Class))
	}
	for _, c := range f.Changes {
		// Only what gives the finding its outcome counts: a milder difference that
		// joins a replace makes it no worse.
		if f.Outcome == compare.None || !c.Ignored && (c.Outcome == f.Outcome || c.Outcome == compare.Replace) {
			g.Signs = append(g.Signs, c.Attribute+"="+c.Live)
		}
	}
	return g
}

// worseThan holds for a higher severity, or a new danger at the same one.
func (g Gravity) worseThan(was Gravity) bool {
	if g.Severity != was.Severity {
		return g.Severity.Rank() > was.Severity.Rank()
	}
	return slices.ContainsFunc(g.Signs, func(sign string) bool { return !slices.Contains(was.Signs, sign) })
}
