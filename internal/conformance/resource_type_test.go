//go:build conformance

package conformance

import (
	"maps"
	"path"
	"slices"

	"github.com/azdrift/azdrift/internal/armsim"
)

// values holds attributes by name, or "block.name". "" is an omitted one.
type values map[string]string

func (v values) with(name, value string) values {
	changed := maps.Clone(v)
	changed[name] = value
	return changed
}

// resourceType tells the generator about one resource type. It says what can be
// configured and what can change, never what Terraform makes of it.
type resourceType struct {
	terraformType, armType string
	// minimumCases is how many cases are drawn at random.
	minimumCases int
	// everyTransition adds a plain case for each change of each dimension.
	everyTransition bool
	// brief types get one batch and no refactorings, which other types cover.
	brief bool
	// parent is the type and name of what a nested type lives in, in existingGroup.
	parent string
	// idOf gives the id of a resource whose name is only a part of it.
	idOf func(name string) string
	// respell turns a name, group and location into the type's own arguments.
	respell func(arguments values)
	// canFailPlan means that some scenario must end in a provider error.
	canFailPlan bool
	// required are the arguments of a plain resource, but for its name, group and location.
	required values
	// blocks holds the other arguments of each nested block that a dimension is in.
	blocks map[string]values
	// repeated names the blocks, and lists the arguments, whose value is items
	// joined by "+". INDEX in such a block's other arguments is the item's.
	repeated, lists []string
	// The first dimension must be one that never fails a plan.
	dimensions []dimension
	// portal returns the merge patch that gives one attribute its live value.
	portal func(attribute string, live values) string
}

// dimension is an attribute and the values it is varied over.
type dimension struct {
	attribute string
	values    []string
	// base holds the other arguments that those values need.
	base values
	// notAtCreation is a value that a new resource may not have.
	notAtCreation string
	// onlyInAzure dimensions are configured with their first value alone. Only
	// everyTransition reaches the others.
	onlyInAzure bool
	// alsoIgnored repeats the cases of everyTransition under ignore_changes.
	alsoIgnored bool
	// weight is how much more often than usual the dimension is drawn.
	weight int
	// unwatched attributes must cause no finding.
	unwatched bool
}

func (d dimension) atCreation() []string {
	if d.onlyInAzure {
		return d.values[:1]
	}
	return slices.DeleteFunc(slices.Clone(d.values), func(value string) bool { return value != "" && value == d.notAtCreation })
}

func (s *resourceType) watched() []string {
	var names []string
	for _, d := range s.dimensions {
		if !d.unwatched {
			names = append(names, d.attribute)
		}
	}
	return names
}

func groupID(group string) string {
	return "/subscriptions/" + armsim.SubscriptionID + "/resourceGroups/" + group
}

func (s *resourceType) id(group, name string) string {
	if s.idOf != nil {
		return s.idOf(name)
	}
	if s.parent != "" {
		return groupID(group) + "/providers/" + s.parent + "/" + path.Base(s.armType) + "/" + name
	}
	return groupID(group) + "/providers/" + s.armType + "/" + name
}
