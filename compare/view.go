package compare

import (
	"slices"
	"strings"
)

const (
	hiddenValue     = "(sensitive)"
	noConfiguration = "no configuration was read"
)

// view is one attribute of one resource, from every side.
type view struct {
	row         *attribute
	live, state string
	// wanted is what Terraform would plan for, were the attribute not ignored.
	wanted  string
	basis   Basis
	setting Setting
	// omitted means that the configuration is known not to set the attribute.
	omitted bool
	ignored bool
	// remembered means that wanted comes from an earlier pass, not from state.
	remembered bool
	sensitive  bool
}

// views works out the value that Terraform wants of each attribute, so that the
// rules need not know where it came from.
func (s *subject) views(properties Values) []view {
	views := make([]view, len(s.typ.attributes))
	for i := range views {
		row := &s.typ.attributes[i]
		w := &views[i]
		*w = view{row: row, live: row.liveValue(properties), state: s.stateValue(row)}
		s.findWanted(w)
		top, _, _ := strings.Cut(row.name, ".")
		w.sensitive = w.setting.Sensitive || slices.Contains(s.instance.Sensitive, top)
		w.ignored = s.declaration.Lifecycle.ignores(row.name)
	}
	return views
}

func (s *subject) stateValue(row *attribute) string {
	value := s.instance.Values[row.name]
	if value == "" && row.omitted == defaulted {
		value = row.fallback
	}
	return row.spell(value)
}

func (s *subject) findWanted(w *view) {
	setting, set := s.declaration.Settings[w.row.name]
	w.setting, w.basis = setting, BasisConfig
	switch {
	case set && setting.Known:
		w.wanted = w.row.spell(setting.Value)
		return
	case set:
	case len(s.declaration.Settings) == 0:
		w.setting.Reason = s.declaration.Reason
	case w.row.omitted == required:
		w.setting.Reason = w.row.name + " is not set"
	case w.row.omitted == computed:
		w.wanted, w.omitted = w.live, true
		return
	default:
		w.wanted, w.omitted = w.row.spell(w.row.fallback), true
		return
	}
	w.wanted, w.basis = w.state, BasisState
	if w.state == "" && (w.row.omitted == computed || w.row.identity) {
		w.wanted = w.live
	}
}

func (l *Lifecycle) ignores(path string) bool {
	return l.IgnoreAll || slices.ContainsFunc(l.Ignore, func(entry string) bool {
		rest, found := strings.CutPrefix(path, entry)
		return found && (rest == "" || rest[0] == '.')
	})
}

// unreadable reports that a value without which there is no verdict is missing.
func (w *view) unreadable() bool {
	return w.row.omitted == required && !w.row.identity && (w.live == "" || w.wanted == "")
}

func (w *view) differs() bool {
	if w.row.identity && w.live == "" {
		return false
	}
	return w.unreadable() || !same(w.wanted, w.live)
}

// stale reports that only the state lags: the configuration names the live value.
func (w *view) stale() bool {
	return w.basis == BasisConfig && !w.omitted && !w.row.identity && !w.differs() && w.state != "" && !same(w.state, w.live)
}

// position returns where the value is written, or where evaluation stopped.
func (w *view) position() Position {
	if len(w.setting.Trail) == 0 {
		return Position{}
	}
	return w.setting.Trail[len(w.setting.Trail)-1].Position
}

func (w *view) change(outcome Outcome) Change {
	change := Change{
		Attribute: w.row.name, State: w.state, Live: w.live, Basis: w.basis, Outcome: outcome,
		Ignored: w.ignored, Position: w.position(),
	}
	switch {
	case w.basis == BasisState:
		change.Reason = w.setting.Reason
	case w.sensitive:
		change.Config = hiddenValue
	default:
		change.Config = w.wanted
	}
	if w.remembered && !w.sensitive {
		change.Expected = w.wanted
	}
	if w.sensitive {
		change.State = hiddenValue
		if same(w.live, w.wanted) || same(w.live, w.state) {
			change.Live = hiddenValue
		}
	}
	return change
}
