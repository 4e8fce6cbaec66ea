package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
)

// Attributes and readers that the types' tables share.

const (
	yes = "true"
	no  = "false"
)

// systemCreatedPath is where ARM itself notes a creation time, for the types that opt in.
const systemCreatedPath = "systemData.createdAt"

var alwaysReplace = []Rule{{Outcome: Replace, Why: "The provider cannot change this in place."}}

var alwaysUpdate = []Rule{{Outcome: Update, Why: "The provider changes this in place."}}

// keepsData is the last rule for a setting whose update is no finding.
var keepsData = Rule{Outcome: None, Why: "Any other change loses no data, and is not reported."}

var nameAttribute = Attribute{
	Name: Name, ARM: []string{"name"}, Omitted: Required, Identity: true, Class: ClassRenamed,
	Rules: alwaysReplace,
}

var groupAttribute = Attribute{
	Name: GroupName, ARM: []string{"id"}, Omitted: Required, Identity: true, Class: ClassRenamed,
	Read:  func(properties Values) string { return armid.ID(properties["id"]).Group() },
	Rules: alwaysReplace,
}

var locationAttribute = Attribute{
	Name: "location", ARM: []string{"location"}, Omitted: Required, Identity: true, Class: ClassSetting,
	Canonical: regionName, Rules: alwaysReplace,
}

var zoneAttribute = Attribute{Name: "zone", ARM: []string{"zones"}, Read: firstItem("zones"), Class: ClassSetting, Rules: alwaysReplace}

var zonesAttribute = Attribute{Name: "zones", ARM: []string{"zones"}, Canonical: asSet, List: true, Class: ClassSetting, Rules: alwaysReplace}

var edgeZoneAttribute = Attribute{Name: "edge_zone", ARM: []string{"extendedLocation.name"}, Canonical: regionName, Class: ClassSetting, Rules: alwaysReplace}

// parentAttribute has the id of the resource that this one lies under.
func parentAttribute(name string) Attribute {
	return Attribute{Name: name, ARM: []string{"id"}, Read: parentID, Omitted: Required, Identity: true, Class: ClassRenamed, Rules: alwaysReplace}
}

// fixedFlag is a switch that is off by default and cannot change in place.
func fixedFlag(name, armPath string) Attribute {
	return fixedValue(name, armPath, no)
}

// fixedValue is a setting with a default that cannot change in place.
func fixedValue(name, armPath, fallback string) Attribute {
	return Attribute{
		Name: name, ARM: []string{armPath}, Absent: fallback, Default: fallback, Class: ClassSetting, Rules: alwaysReplace,
	}
}

// adjustable is an attribute that always changes in place.
func adjustable(name, armPath string, omitted Omission, class Class) Attribute {
	return Attribute{Name: name, ARM: []string{armPath}, Omitted: omitted, Class: class, Rules: alwaysUpdate}
}

// adjustableFlag is a switch that is off by default and changes in place.
func adjustableFlag(name, armPath string) Attribute {
	return Attribute{Name: name, ARM: []string{armPath}, Absent: no, Default: no, Class: ClassSetting, Rules: alwaysUpdate}
}

// enabledFlag is a switch that is off by default, and that ARM calls "Enabled".
func enabledFlag(name, armPath string, rules []Rule) Attribute {
	return Attribute{Name: name, ARM: []string{armPath}, Read: is(armPath, "Enabled"), Default: no, Class: ClassSetting, Rules: rules}
}

// optionalBlock is whether a block is there, which it is if ARM has the object.
func optionalBlock(block, armPath string, rules []Rule) Attribute {
	return Attribute{Name: block + ".#", ARM: []string{armPath + ".#"}, Absent: "0", Default: "0", Class: ClassSetting, Rules: rules}
}

// oneWay gives the rules of a feature that only a new resource can be without.
func oneWay(feature string, versions Span) []Rule {
	rules := []Rule{{
		Versions: versions, When: liveIs(yes, "1"), Outcome: Replace,
		Why: "Only a new resource can be without " + feature + " again.",
	}}
	if versions != (Span{}) {
		rules = append(rules, Rule{
			Versions: Span{before: versions.since}, When: liveIs(yes, "1"), Outcome: Update,
			Why: "Dropping " + feature + " is planned as an update.",
		})
	}
	return append(rules, Rule{Outcome: Update, Why: "Adding " + feature + " happens in place."})
}

// cannotBeDropped gives the rules of a setting that may change, but never go back to unset.
func cannotBeDropped(unset string) []Rule {
	return []Rule{{When: wantedIs(unset), Outcome: Replace, Why: "Once it is set, leaving it out replaces the resource."}, keepsData}
}

// asSwitch spells ARM's "Enabled" and "Disabled" as the provider's boolean.
func asSwitch(value string) string {
	switch {
	case same(value, "Enabled"):
		return yes
	case same(value, "Disabled"):
		return no
	}
	return value
}

// blockCount spells whether a block is there.
func blockCount(present bool) string {
	if present {
		return "1"
	}
	return "0"
}

func (a Attribute) in(versions Span) Attribute {
	a.Versions = versions
	return a
}

// is reads an ARM enumeration as the provider's boolean.
func is(armPath, value string) func(Values) string {
	return func(properties Values) string { return strconv.FormatBool(same(properties[armPath], value)) }
}

func liveIs(values ...string) func(difference) bool {
	return func(d difference) bool { return oneOf(d.live, values...) }
}

func wantedIs(values ...string) func(difference) bool {
	return func(d difference) bool { return oneOf(d.wanted, values...) }
}

// lowered reports that Terraform wants a smaller number than Azure has.
func lowered(d difference) bool { return d.wanted != "" && numberOf(d.wanted) < numberOf(d.live) }

// differsIn reports whether the plan changes another attribute.
func (d difference) differsIn(attribute string) bool {
	return !same(d.allLive[attribute], d.allWanted[attribute])
}

// numberOf returns zero for what is not a number.
func numberOf(text string) float64 {
	number, _ := strconv.ParseFloat(text, 64)
	return number
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// scaled reads a number in another unit.
func scaled(armPath string, factor float64) func(Values) string {
	return func(properties Values) string {
		if properties[armPath] == "" {
			return ""
		}
		return decimal(numberOf(properties[armPath]) * factor)
	}
}

// Items splits a list.
func Items(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ListSeparator)
}

// firstItem reads the first element of a list.
func firstItem(armPath string) func(Values) string {
	return func(properties Values) string {
		first, _, _ := strings.Cut(properties[armPath], ListSeparator)
		return first
	}
}

// asSet spells a list whose order, repeats and letter case don't matter.
func asSet(list string) string {
	items := Items(list)
	slices.SortFunc(items, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return strings.Join(slices.CompactFunc(items, same), ListSeparator)
}

// regionName turns "West Europe" into "westeurope".
func regionName(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

func same(a, b string) bool { return a == b || strings.EqualFold(a, b) }

func oneOf(value string, set ...string) bool {
	return slices.ContainsFunc(set, func(member string) bool { return same(member, value) })
}

// Within reports whether a dotted path is outer, or lies inside it.
func Within(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.')
}

// parentID reads the id of the resource or group that a resource lies under.
func parentID(properties Values) string { return string(armid.ID(properties["id"]).Parent()) }

func without(items []string, excluded ...[]string) []string {
	all := slices.Concat(excluded...)
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return oneOf(item, all...) })
}
