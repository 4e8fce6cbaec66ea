package compare

import (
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
