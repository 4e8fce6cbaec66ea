package compare

import (
	"slices"
	"strconv"
	"strings"
)

// Rows and readers that the types' tables share.

const (
	yes = "true"
	no  = "false"

	nameAttribute  = "name"
	groupAttribute = "resource_group_name"
)

var alwaysReplace = []rule{{outcome: Replace, why: "The provider cannot change this in place."}}

var alwaysUpdate = []rule{{outcome: Update, why: "The provider changes this in place."}}

var nameRow = attribute{
	name: nameAttribute, arm: []string{"name"}, omitted: required, identity: true, class: ClassRenamed,
	rules: alwaysReplace,
}

var groupRow = attribute{
	name: groupAttribute, arm: []string{"id"}, omitted: required, identity: true, class: ClassRenamed,
	read:  func(properties Values) string { return idSegment(properties["id"], "resourceGroups") },
	rules: alwaysReplace,
}

var locationRow = attribute{
	name: "location", arm: []string{"location"}, omitted: required, identity: true, class: ClassSetting,
	canonical: regionName, rules: alwaysReplace,
}

// fixedFlag is a switch that is off by default and cannot change in place.
func fixedFlag(name, armPath string) attribute {
	return attribute{name: name, arm: []string{armPath}, absent: no, fallback: no, class: ClassSetting, rules: alwaysReplace}
}

// fixedValue is a setting with a default that cannot change in place.
func fixedValue(name, armPath, fallback string) attribute {
	return attribute{
		name: name, arm: []string{armPath}, absent: fallback, fallback: fallback, class: ClassSetting, rules: alwaysReplace,
	}
}

// adjustable is an attribute that always changes in place.
func adjustable(name, armPath string, omitted omission, class Class) attribute {
	return attribute{name: name, arm: []string{armPath}, omitted: omitted, class: class, rules: alwaysUpdate}
}

// adjustableFlag is a switch that is off by default and changes in place.
func adjustableFlag(name, armPath string) attribute {
	return attribute{name: name, arm: []string{armPath}, absent: no, fallback: no, class: ClassSetting, rules: alwaysUpdate}
}

// enabledFlag is a switch that is off by default, and that ARM calls "Enabled".
func enabledFlag(name, armPath string, rules []rule) attribute {
	return attribute{name: name, arm: []string{armPath}, read: is(armPath, "Enabled"), fallback: no, class: ClassSetting, rules: rules}
}

// optionalBlock is whether a block is there, which it is if ARM has the object.
func optionalBlock(block, armPath string, rules []rule) attribute {
	return attribute{name: block + ".#", arm: []string{armPath + ".#"}, absent: "0", fallback: "0", class: ClassSetting, rules: rules}
}

// oneWay gives the rules of a feature that only a new resource can be without.
func oneWay(feature string, versions span) []rule {
	rules := []rule{{
		versions: versions, when: liveIs(yes, "1"), outcome: Replace,
		why: "Only a new resource can be without " + feature + " again.",
	}}
	if versions != (span{}) {
		rules = append(rules, rule{
			versions: span{before: versions.since}, when: liveIs(yes, "1"), outcome: Update,
			why: "Dropping " + feature + " is planned as an update.",
		})
	}
	return append(rules, rule{outcome: Update, why: "Adding " + feature + " happens in place."})
}

// blockCount spells whether a block is there.
func blockCount(present bool) string {
	if present {
		return "1"
	}
	return "0"
}

func (a attribute) in(versions span) attribute {
	a.versions = versions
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

func listItems(list string) []string {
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
	items := listItems(list)
	slices.SortFunc(items, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return strings.Join(slices.CompactFunc(items, same), ListSeparator)
}

// changeOf finds an attribute among a finding's changes.
func changeOf(changes []Change, attribute string) (Change, bool) {
	if i := slices.IndexFunc(changes, func(c Change) bool { return c.Attribute == attribute }); i >= 0 {
		return changes[i], true
	}
	return Change{}, false
}

// regionName turns "West Europe" into "westeurope".
func regionName(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

// idSegment returns what follows a keyword in an ARM id.
func idSegment(id, keyword string) string {
	segments := strings.Split(strings.TrimPrefix(id, "/"), "/")
	for i := 0; i+1 < len(segments); i += 2 {
		if same(segments[i], keyword) {
			return segments[i+1]
		}
	}
	return ""
}
