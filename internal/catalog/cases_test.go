package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// cases holds what is expected of each watched type. The test file beside a type's
// file adds its entry, as type_servicebus_namespace_test.go does, and
// TestEveryPartOfATableHasACase names what the entry still lacks. Take expectations
// from the provider's source or from a real plan, never from the table.
//
// Two kinds of text keep a case on one line:
//
//	pairs     "Premium; capacity=2"   the attribute's own value, then other values by name
//	timeline  "replace; 3.5 update"   what holds at first, then what holds from each release on
//
// A timeline is checked on both sides of every boundary that it or the table has.
var cases = map[string]typeCases{}

type typeCases struct {
	// config has the pairs that every row starts from, in Azure too.
	config     string
	attributes []attributeCases
	// hints maps the pairs of an object in state, schema_version among them, to the
	// oldest release that can have written it, or to "".
	hints  Values
	causes []causeCase
	// suspect is indexed by the pairs of an ARM body.
	suspect map[string]bool
	// uncreatable maps the pairs of a configuration to a timeline of "refused" and "planned".
	uncreatable Values
}

type attributeCases struct {
	// arm is the ARM path. Here and in pairs, "p." is short for "properties.".
	name, arm string
	// reads maps pairs in ARM to the live value. Without it, the value is read as it is.
	reads Values
	// absent is the live value when ARM has none, or fromState.
	absent string
	// omitted is a timeline of required, computed, empty or the default. Where no row can
	// show which releases have the attribute, it also says in which it is unlisted.
	omitted string
	class   Class
	rows    []row
}

const (
	fromState = "from state"
	required  = "required"
	computed  = "computed"
	empty     = "empty"
	unlisted  = "unlisted"
)

// row is one difference. Live and config are pairs, in which "" is absent or left out.
// Other values in config are live too, unless live says otherwise, and live may also
// have ARM properties. A config of "state=X" is one that was not read, for which
// state's X stands in. Want is a timeline of what the plan says of this attribute:
//
//	OUTCOME [critical] [CLASS] [(part of Why)] [: part of Effect]
//
// An effect must be given if there is one, and a class if it is not the attribute's.
type row struct{ live, config, want string }

type causeCase struct {
	// properties are the pairs of the ARM body, and says is part of the cause, or "" for none.
	properties string
	changes    Changes
	says       string
	grown      bool
}

func TestCases(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			typ := Of(name, "")
			if !typ.Watched() {
				t.Fatal("not watched")
			}
			failures := c.failures(typ)
			for _, a := range c.attributes {
				failures = slices.Concat(failures, a.readFailures(typ), a.planFailures(typ, c.config))
			}
			for _, failure := range failures {
				t.Error(failure)
			}
		})
	}
}

// failures runs the cases that are not about one attribute.
func (c typeCases) failures(typ *Type) (failures []string) {
	for state, want := range c.hints {
		values := pairs("", state)
		schemaVersion, _ := strconv.Atoi(values["schema_version"])
		var p Provider
		if p.Wrote(typ, schemaVersion, only(values, slices.Concat(typ.State.Paths, typ.State.Keys))); p.hinted != parseRelease(want) {
			failures = append(failures, fmt.Sprintf("a state with %q hints at %s, want %q", state, p.hinted, want))
		}
	}
	for _, cause := range c.causes {
		properties := only(pairs("", cause.properties), typ.ARMPaths)
		got, grown := typ.Cause(properties, cause.changes), typ.Grown != nil && typ.Grown(properties, cause.changes)
		if !says(got, cause.says) || grown != cause.grown {
			failures = append(failures, fmt.Sprintf("%+v: got %q, grown %v", cause, got, grown))
		}
	}
	for body, want := range c.suspect {
		if typ.Suspects(only(pairs("", body), typ.ARMPaths)) != want {
			failures = append(failures, fmt.Sprintf("%q: want suspect %v", body, want))
		}
	}
	for config, text := range c.uncreatable {
		want := parseTimeline(text)
		for _, release := range want.releases(typ) {
			if why := typ.Uncreatable(pairs("", config), release); (why != "") != (want.at(release) == "refused") {
				failures = append(failures, fmt.Sprintf("creating %q in %s: got %q, want %s", config, release, why, want.at(release)))
			}
		}
	}
	return failures
}

// readFailures checks where the attribute's live and wanted values come from.
func (c attributeCases) readFailures(typ *Type) (failures []string) {
	reads := Values{c.rows[0].own(): c.rows[0].own()}
	if c.reads != nil {
		reads = maps.Clone(c.reads)
	}
	reads[""] = strings.TrimPrefix(c.absent, fromState)
	omitted := parseTimeline(c.omitted)
	for _, release := range omitted.releases(typ) {
		a := typ.attributeIn(release, c.name)
		if a == nil {
			if strings.Contains(c.omitted, unlisted) && omitted.at(release) != unlisted {
				failures = append(failures, fmt.Sprintf("%s is unlisted in %s", c.name, release))
			}
			continue
		}
		for body, want := range reads {
			if got := a.Live(only(pairs(c.arm, body), typ.ARMPaths)); got != want {
				failures = append(failures, fmt.Sprintf("%s reads %q as %q, want %q", c.name, body, got, want))
			}
		}
		got := map[Omission]string{Required: required, Computed: computed, Defaulted: cmp.Or(a.Stored(nil), empty)}[a.Omitted]
		if got != omitted.at(release) {
			failures = append(failures, fmt.Sprintf("%s left out in %s is %s, want %s", c.name, release, got, omitted.at(release)))
		}
		if a.Sticky != (c.absent == fromState) || a.Class != c.class {
			failures = append(failures, fmt.Sprintf("%s has Sticky %v and class %q", c.name, a.Sticky, a.Class))
		}
	}
	if typ.Attribute(c.name) == nil {
		failures = append(failures, c.name+" is not in the table")
	}
	return sortedSet(failures)
}

func (c attributeCases) planFailures(typ *Type, base string) (failures []string) {
	for _, r := range c.rows {
		config, live, want := pairs(c.name, base+"; "+r.config), pairs(c.name, r.live), parseTimeline(r.want)
		config[c.name], live[c.name] = pairs(c.name, r.config)[c.name], r.own()
		for _, release := range want.releases(typ) {
			subject := resource(typ, release, live, config)
			subject.Wanted[c.name] = cmp.Or(config["state"], subject.Wanted[c.name])
			got := diffOf(typ.Plan(subject, release), c.name)
			if !fits(got, want.at(release), c.class) {
				failures = append(failures, fmt.Sprintf("%s, live %q, config %q, in %s:\n got %+v\nwant %s",
					c.name, r.live, r.config, release, got.Rule, want.at(release)))
				break
			}
		}
	}
	return failures
}

// resource is one that was made from config, and has since changed in Azure as live says.
func resource(typ *Type, release Release, live, config Values) Resource {
	r := Resource{Live: Values{}, Wanted: Values{}, Written: map[string]bool{}, Properties: only(live, typ.ARMPaths)}
	for i := range typ.Attributes {
		a := cmp.Or(typ.attributeIn(release, typ.Attributes[i].Name), &typ.Attributes[i])
		applied := a.Spell(cmp.Or(config[a.Name], a.Default))
		r.Live[a.Name], r.Wanted[a.Name], r.Written[a.Name] = applied, applied, config[a.Name] != ""
		if value, changed := live[a.Name]; changed {
			r.Live[a.Name] = a.Spell(value)
		}
		if a.Omitted == Computed && !r.Written[a.Name] {
			r.Wanted[a.Name] = r.Live[a.Name]
		}
	}
	return r
}

func diffOf(p Plan, attribute string) Diff {
	for _, d := range p.Diffs {
		if d.Attribute.Name == attribute {
			return d
		}
	}
	return Diff{Rule: Rule{Outcome: None}}
}

var wantSyntax = regexp.MustCompile(`^(\w+)( critical)?(?: ([\w-]+))?(?: \((.+)\))?(?:: (.+))?$`)

// fits reports whether a diff is as one period of a row's want describes it.
func fits(d Diff, want string, class Class) bool {
	parts := wantSyntax.FindStringSubmatch(want)
	return parts != nil && d.Rule.Outcome == Outcome(parts[1]) && d.Rule.Critical == (parts[2] != "") &&
		(d.Attribute == nil || d.Class() == cmp.Or(Class(parts[3]), class)) &&
		strings.Contains(d.Rule.Why, parts[4]) && says(d.Rule.Effect, parts[5])
}

func says(text, part string) bool {
	return (text == "") == (part == "") && strings.Contains(text, part)
}

func (r row) own() string { return pairs("own", r.live)["own"] }

var pairSyntax = regexp.MustCompile(`^([\w.#]+)=(.*)$`)

// pairs parses "value; name=value", and puts a value without a name at own. One that
// looks like a pair itself is written in brackets.
func pairs(own, text string) Values {
	values := Values{}
	for pair := range strings.SplitSeq(text, "; ") {
		if parts := pairSyntax.FindStringSubmatch(pair); parts != nil {
			values[longPath(parts[1])] = parts[2]
		} else if pair != "" {
			values[longPath(own)] = strings.Trim(pair, "[]")
		}
	}
	return values
}

func longPath(path string) string {
	if rest, short := strings.CutPrefix(path, "p."); short {
		return "properties." + rest
	}
	return path
}

// only drops what the readers would not keep.
func only(values Values, paths []string) Values {
	kept := maps.Clone(values)
	maps.DeleteFunc(kept, func(path, _ string) bool { return !slices.Contains(paths, path) })
	return kept
}

type timeline []stretch

type stretch struct {
	since Release
	text  string
}

func parseTimeline(text string) timeline {
	periods := strings.Split(text, "; ")
	l := timeline{{v(2, 0), periods[0]}}
	for _, later := range periods[1:] {
		release, rest, _ := strings.Cut(later, " ")
		if parseRelease(release) <= l[len(l)-1].since {
			panic("no later release starts " + later)
		}
		l = append(l, stretch{parseRelease(release), rest})
	}
	return l
}

func (l timeline) at(release Release) (text string) {
	for _, p := range l {
		if p.since <= release {
			text = p.text
		}
	}
	return text
}

// releases returns the first and the last release of each stretch without a boundary.
func (l timeline) releases(typ *Type) []Release {
	edges := slices.Clone(typ.boundaries)
	for _, p := range l[1:] {
		edges = append(edges, p.since)
	}
	releases := []Release{l[0].since, v(99, 0)}
	for _, edge := range edges {
		releases = append(releases, edge-1, edge)
	}
	return sortedSet(releases)
}
