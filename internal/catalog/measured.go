package catalog

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/measured"
)

// addMeasured gives a type an attribute for each argument that its table lacks: with
// whole for all, and otherwise for those that can force a replace.
func (t *Type) addMeasured(whole bool) {
	releases := measured.Of(t.Terraform)
	t.Attributes = slices.Clone(t.Attributes)
	written := len(t.Attributes)
	var paths []string
	for _, release := range releases {
		for _, argument := range release.Arguments {
			paths = append(paths, argument.Path)
		}
	}
	for _, path := range sortedSet(paths) {
		periods := periodsOf(releases, path)
		covered := false
		for i := range t.Attributes[:written] {
			if a := &t.Attributes[i]; a.Name == path || slices.Contains(a.Parts, path) {
				covered = true
				a.learn(periods)
			} else if a.MarksBlock && Block(a.Name) == path {
				// Its rules say what adding or dropping the block does.
				for j := range periods {
					periods[j].Unmeasured = 0
				}
			}
		}
		if !covered && slices.ContainsFunc(periods, func(p period) bool { return p.settable() && (whole || p.mayReplace()) }) {
			for _, p := range periods {
				t.Attributes = append(t.Attributes, t.attributeOf(p, whole))
			}
		}
	}
}

// period is an argument as the releases of a span treat it.
type period struct {
	measured.Argument
	versions Span
	// disputed are the changes that only one of the measured releases around the span replaces for.
	disputed measured.Change
	// inComputedBlock means that the provider fills in a block around it that is left out.
	inComputedBlock bool
}

func (p period) settable() bool {
	nestedMap := p.Kind == measured.Opaque && strings.Contains(p.Path, ".")
	return (p.Required || p.Optional) && !p.WriteOnly && !nestedMap && p.Path != ID && !Within(p.Path, "timeouts")
}

func (p period) mayReplace() bool {
	return p.Replaces != 0 || len(p.Pairs) > 0 || p.Unmeasured&^(measured.Recased|measured.MadeUnknown) != 0
}

// periodsOf spreads what was measured over all releases. Between two measured ones, an
// argument has the schema of the one of its major version, and replaces if either does.
func periodsOf(releases []measured.Type, path string) []period {
	var periods []period
	add := func(p *period, other *period, versions Span) {
		if p == nil {
			return
		}
		next := *p
		if next.versions = versions; other != nil {
			next.disputed, next.Replaces = p.Replaces^other.Replaces, p.Replaces|other.Replaces
			next.Ignores &= other.Ignores
		}
		if n := len(periods); n > 0 {
			last := periods[n-1]
			if last.versions = versions; reflect.DeepEqual(last, next) {
				periods[n-1].versions.before = versions.before
				return
			}
		}
		periods = append(periods, next)
	}
	var older *period
	var from Release
	for i, release := range releases {
		newer, minor := periodOf(release, path), parseRelease(release.Version)/releaseRadix*releaseRadix
		if major := minor / releaseRadix / releaseRadix; i > 0 {
			split := max(from, v(int(major), 0))
			if split > from {
				add(cmp.Or(older, newer), newer, Span{from, split})
			}
			add(newer, older, Span{split, minor})
			from = minor
		}
		if add(newer, nil, Span{from, minor + releaseRadix}); i == len(releases)-1 && newer != nil {
			periods[len(periods)-1].versions.before = 0
		}
		older, from = newer, minor+releaseRadix
	}
	// No configuration or state has an argument before its provider does.
	if len(periods) > 0 {
		periods[0].versions.since = 0
	}
	return periods
}

func periodOf(release measured.Type, path string) *period {
	var found *period
	inComputedBlock := false
	for _, argument := range release.Arguments {
		if block, isBlock := strings.CutSuffix(argument.Path, "#"); argument.Path == path {
			found = &period{Argument: argument}
		} else if isBlock && argument.Computed && strings.HasPrefix(path, block) {
			inComputedBlock = true
		}
	}
	if found != nil {
		if found.inComputedBlock = inComputedBlock; release.Failed {
			found.Unmeasured = ^measured.Change(0)
		}
	}
	return found
}

// learn adds to a written attribute what only a measurement shows.
func (a *Attribute) learn(periods []period) {
	if len(periods) == 0 {
		return
	}
	newest := periods[len(periods)-1]
	a.UnknownReplaces = a.UnknownReplaces || newest.Replaces&measured.MadeUnknown != 0
	a.CaseCounts = newest.Replaces&measured.Recased != 0 && a.Canonical == nil && a.Known == nil && a.Join == nil
}

func (t *Type) attributeOf(p period, whole bool) Attribute {
	a := Attribute{
		Name: p.Path, Versions: p.versions, Class: ClassSetting, List: p.Kind == measured.List, Default: p.Default,
		Measured: true, MustBeSet: p.Required, Sensitive: p.Sensitive, Opaque: p.Kind == measured.Opaque, InComputedBlock: p.inComputedBlock,
		UnknownReplaces: p.Replaces&measured.MadeUnknown != 0, differs: func(live, wanted string) bool { return p.change(live, wanted) != 0 },
	}
	// A provider may plan a default for what it also calls computed.
	if p.Computed && (p.Default == "" || p.Replaces&measured.Dropped == 0) {
		a.Omitted = Computed
	}
	if p.Rewritten && lastWord(p.Path) == "location" {
		a.Canonical = regionName
	} else {
		a.Rewritten = p.Rewritten
	}
	if a.Identity = oneOf(p.Path, Name, GroupName, "location", t.ParentID, t.ParentName) ||
		p.Required && !strings.Contains(p.Path, ".") && oneOf(lastWord(p.Path), Name, ID); a.Identity && p.Path != "location" {
		a.Class = ClassRenamed
	}
	switch path, inAzure := t.Paths[p.Path]; {
	case inAzure:
		absent, known := t.Unreported[p.Path]
		if a.ARM, a.Absent, a.Sticky = []string{path}, absent, !known; p.Kind == measured.Bool {
			a.Canonical = asSwitch
		}
	case p.Path == Tags && t.APIVersion != "":
		a.Read = func(properties Values) string { return properties[Tags] }
	case (p.Kind == measured.String || p.Kind == measured.List) && (p.Sensitive || !Public(p.Path)):
		a.concealed, a.Default, p.Default = true, Conceal(p.Default), Conceal(p.Default)
	}
	a.Rules = p.rules(whole)
	return a
}

func (p period) rules(whole bool) (rules []Rule) {
	add := func(changes measured.Change, outcome Outcome, why string) {
		if changes != 0 {
			rules = append(rules, Rule{When: func(d difference) bool { return p.change(d.live, d.wanted)&changes != 0 }, Outcome: outcome, Why: why})
		}
	}
	add(p.Replaces&^p.disputed, Replace, describe(p.Replaces&^p.disputed)+" replaces the resource.")
	add(p.disputed, Replace, describe(p.disputed)+" replaces the resource in one of the nearest releases that were measured.")
	if len(p.Pairs) > 0 {
		rules = append(rules, Rule{Outcome: Replace, Why: "A change between some of its values replaces the resource.", When: func(d difference) bool {
			return slices.ContainsFunc(p.Pairs, func(pair [2]string) bool { return spells(d.live, pair[0]) && spells(d.wanted, pair[1]) })
		}})
	}
	add(p.Unmeasured, Unknown, "The provider could not be asked about this change.")
	add(p.Ignores, None, describe(p.Ignores)+" plans nothing.")
	if !whole {
		return append(rules, keepsData)
	}
	return append(rules, Rule{Outcome: Update, Why: "Any other change happens in place."})
}

func spells(value, text string) bool { return value == text || value == Conceal(text) }

func describe(changes measured.Change) string {
	const value = measured.Raised | measured.Lowered
	if changes&measured.Edited != 0 || changes&value == value {
		return "A change"
	}
	var verbs []string
	for _, c := range []struct {
		change measured.Change
		verb   string
	}{
		{measured.Added, "setting it"}, {measured.Dropped, "leaving it out"}, {measured.Raised, "raising it or switching it on"},
		{measured.Lowered, "lowering it or switching it off"}, {measured.Recased, "a change of letter case"},
	} {
		if changes&c.change != 0 {
			verbs = append(verbs, c.verb)
		}
	}
	text := cmp.Or(strings.Join(verbs, ", or "), "a value that is not known until apply")
	return strings.ToUpper(text[:1]) + text[1:]
}

// change says how a value changes, or returns zero.
func (p period) change(live, wanted string) measured.Change {
	if live == wanted {
		return 0
	}
	from, to := p.items(live), p.items(wanted)
	// The provider fills in what one of several blocks leaves out.
	filledIn := p.Computed && strings.Contains(wanted, ListSeparator) && len(Items(live)) == len(Items(wanted)) && len(without(to, from)) == 0
	switch {
	case slices.Equal(from, to) || filledIn && strings.Contains(p.Path, "."):
		return 0
	case p.Kind == measured.Bool && len(to) > len(from):
		return measured.Raised
	case p.Kind == measured.Bool:
		return measured.Lowered
	case len(from) == 0:
		return measured.Added
	case len(to) == 0:
		return measured.Dropped
	case p.Kind == measured.Number || p.Kind == measured.Block:
		if slices.CompareFunc(from, to, func(a, b string) int { return cmp.Compare(numberOf(a), numberOf(b)) }) < 0 {
			return measured.Raised
		}
		return measured.Lowered
	case slices.EqualFunc(from, to, func(a, b string) bool { return folded(a) == folded(b) }):
		return measured.Recased
	}
	return measured.Edited
}

// items leaves out what the provider does not tell from null.
func (p period) items(value string) (items []string) {
	for _, item := range Items(value) {
		switch item = cmp.Or(item, p.Default); {
		case item == "", p.Kind == measured.Bool && item == no:
		case p.Kind != measured.Number && p.Kind != measured.Block:
			items = append(items, item)
		case numberOf(item) != 0:
			items = append(items, decimal(numberOf(item)))
		}
	}
	if p.Unordered {
		slices.SortFunc(items, func(a, b string) int { return strings.Compare(folded(a), folded(b)) })
	}
	return items
}

// Computes reports whether the provider, rather than the configuration, may choose an
// attribute's value when it creates a resource. Of what it does not know, it may.
func Computes(terraformType, attribute string) bool {
	releases := measured.Of(terraformType)
	if len(releases) == 0 {
		return true
	}
	arguments := releases[len(releases)-1].Arguments
	at := slices.IndexFunc(arguments, func(a measured.Argument) bool { return a.Path == attribute })
	return at < 0 || arguments[at].Computed
}
