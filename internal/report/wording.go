package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/plaintext"
)

// Phrases that every format for people shares. They return plain text, which
// the format then escapes.

// maxChildren bounds the children named under one finding. JSON has them all.
const maxChildren = 10

// maxRepeats bounds the sources for which the same note is given one by one.
const maxRepeats = 10

// counted is a number, and the phrase that gives it.
type counted struct {
	n    int
	text string
}

// counts lists those that are not zero.
func counts(all ...counted) string {
	var texts []string
	for _, c := range all {
		if c.n > 0 {
			texts = append(texts, c.text)
		}
	}
	return strings.Join(texts, ", ")
}

// verdict sums a report up. It is never reassuring about a report that is
// incomplete, or that left something unverified.
func (r *Report) verdict() string {
	if unverified := r.Summary.Unverified(); unverified != "" {
		return r.result("nothing found, which is no all-clear") + " Not fully verified: " + unverified + "."
	}
	return r.result("no findings")
}

// result says what was checked and found. Clean is the phrase for no findings.
func (r *Report) result(clean string) string {
	s := r.Summary
	checked, found := "Checked "+plaintext.Count(s.Checked, "resource"), counts(
		counted{s.Critical, fmt.Sprintf("%d critical", s.Critical)},
		counted{s.Warning, plaintext.Count(s.Warning, "warning")},
		counted{s.Info, fmt.Sprintf("%d info", s.Info)},
		counted{s.Silenced, fmt.Sprintf("%d silenced", s.Silenced)},
	)
	if r.OfPlan && r.Sources[0].Health == Failed {
		return "INCOMPLETE: the plan could not be read."
	} else if r.OfPlan {
		checked = "Checked the plan, with " + plaintext.Count(s.Checked, "resource") + " of the watched types"
	}
	if r.OfCode {
		checked = "Reviewed the code of " + plaintext.Count(s.Checked, "resource block")
	}
	if r.Complete {
		if s.Checked == 0 && found == "" && !r.OfPlan && !r.OfCode {
			return "Nothing to check: there is no resource of a watched type."
		}
		return checked + ": " + cmp.Or(found, clean) + "."
	}
	verdict := "INCOMPLETE: " + plaintext.Count(len(r.Errors), "error")
	if s.Unchecked > 0 {
		verdict += ", " + plaintext.Count(s.Unchecked, "resource") + " unchecked"
	}
	if found != "" {
		checked += ": " + found
	}
	return verdict + ". " + checked + "."
}

// caveats say what a clean verdict leaves out.
func (r *Report) caveats() []string {
	caveats := slices.Concat(r.Summary.whyUnverified(), r.Hints, r.pairings())
	having := map[string][]string{}
	for _, source := range r.Sources {
		for _, note := range source.Notes {
			having[note] = append(having[note], source.Name)
		}
	}
	for _, source := range r.Sources {
		for _, note := range source.Notes {
			// What many sources have in common is said once.
			if names := having[note]; len(names) <= maxRepeats {
				caveats = append(caveats, source.Name+": "+note)
			} else if names[0] == source.Name {
				caveats = append(caveats, strings.Join(names, ", ")+": "+note)
			}
		}
	}
	return caveats
}

// values are the three sides of a change, ready to show.
type values struct{ Config, State, Live string }

func valuesOf(c compare.Change) values {
	v := values{Config: cmp.Or(c.Config, "(none)"), State: cmp.Or(c.State, "(none)"), Live: cmp.Or(c.Live, "(none)")}
	if c.Basis == compare.BasisState {
		v.Config = "unknown"
	}
	if c.NotRead {
		v.Live = "not read"
	}
	if c.Expected != "" {
		v.Config += " (last wanted " + c.Expected + ")"
	}
	if c.ConvertingTo != "" {
		v.Live += " (becoming " + c.ConvertingTo + ")"
	}
	return v
}

// liveHeading names the live side. A plan may have been made without a refresh.
func liveHeading(f *compare.Finding) string {
	if f.Basis == compare.BasisPlan {
		return "Before apply"
	}
	return "Azure"
}

// transition describes a change in a plan, whose live value may never have been read.
func transition(c compare.Change) string {
	v := valuesOf(c)
	text := v.Live + " -> " + v.Config
	if v.Live == v.Config {
		text = v.Live
	}
	if v.State != v.Live {
		text += ", state had " + v.State
	}
	return text
}

// remark says where a change's value is set, or why it is not known.
func remark(c compare.Change) string {
	var parts []string
	if c.Basis == compare.BasisPlan && c.Outcome == compare.Replace {
		parts = append(parts, "forces replacement")
	}
	if c.Ignored {
		parts = append(parts, "in ignore_changes")
	}
	if c.Reason != "" {
		parts = append(parts, c.Reason)
	}
	if c.Position.File != "" {
		parts = append(parts, c.Position.String())
	} else if c.Basis == compare.BasisConfig {
		parts = append(parts, "left out of the configuration")
	}
	return strings.Join(parts, ", ")
}

// details are the lines that follow a finding's summary.
func details(f *compare.Finding) []string {
	var lines []string
	if len(f.Children) > 0 {
		var names []string
		for _, child := range f.Children[:min(len(f.Children), maxChildren)] {
			names = append(names, child.Address)
		}
		if more := len(f.Children) - len(names); more > 0 {
			names = append(names, fmt.Sprintf("and %d more", more))
		}
		lines = append(lines, "Lost with it: "+strings.Join(names, ", "))
	}
	if f.Commit != "" {
		lines = append(lines, fmt.Sprintf("The configuration is that of commit %.12s.", f.Commit))
	}
	if f.ChangedBy != nil {
		lines = append(lines, "Changed "+f.ChangedBy.String()+".")
	}
	carrier := ""
	if f.LockID != "" {
		carrier = " on " + f.LockID
	}
	switch f.Lock { // Notes may refer to the lock, so it goes before them.
	case compare.LockOurs:
		lines = append(lines, "azdrift's CanNotDelete lock"+carrier+" makes the delete fail.")
	case compare.LockOther:
		lines = append(lines, "Someone else's lock makes the delete fail.")
	}
	lines = append(lines, f.Notes...)
	if f.Lock == compare.LockNone {
		lines = append(lines, "No lock protects it.")
	}
	if carrier != "" && f.Lock != compare.LockOurs && !f.NoLock {
		lines = append(lines, "It cannot carry a lock, so azdrift's goes"+carrier+".")
	}
	if s := f.Silenced; s != nil {
		until := ""
		if !s.Until.IsZero() {
			until = " until " + history.Timestamp(s.Until)
		}
		lines = append(lines, "Silenced by "+s.By+until+": "+s.Reason)
	}
	return lines
}

// headline is a finding's outcome and class.
func headline(f *compare.Finding) string {
	if f.Rule != "" {
		return f.Rule + ", " + f.Position.String()
	}
	text := string(f.Outcome) + ", " + string(f.Class)
	if f.Outcome == compare.None {
		text = "no change, " + string(f.Class)
	}
	if f.Unconfirmed {
		text += ", unconfirmed"
	}
	return text
}

func stepsTitle(group compare.Group) string {
	if len(group.Findings) > 1 {
		return fmt.Sprintf("What to do about these %d", len(group.Findings))
	}
	return "What to do"
}

// resourceStatus says how a resource came out, for the list of all resources.
func resourceStatus(r compare.Resource) (status, why string) {
	why = r.Reason
	if r.Position.File != "" {
		why += ", " + r.Position.String()
	}
	switch {
	case !r.Checked:
		return "unchecked", why
	case why != "":
		why = "configuration unknown: " + why
	}
	if r.NotConfirmed != "" {
		why = plaintext.Join("; ", why, "not confirmed in Azure: "+r.NotConfirmed)
	}
	if r.Outcome == compare.None {
		return "in sync", why
	}
	return string(r.Outcome), why
}
