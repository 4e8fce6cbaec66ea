// Package catalog is what azdrift knows of each resource type: whether it holds
// data, what contains it, where to read it in Azure, and what the provider plans
// when one of its attributes differs.
package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// Values holds scalars as text, by dotted path. See compare.Values.
type Values = map[string]string

// ListSeparator joins the items that one path of [Values] reaches.
const ListSeparator = ","

// Attributes that many types have.
const (
	ID         = "id"
	Name       = "name"
	GroupName  = "resource_group_name"
	ServerID   = "server_id"
	ServerName = "server_name"
	Tags       = "tags"
)

// Type is a Terraform resource type. One that has an APIVersion is read from Azure.
type Type struct {
	Terraform string
	// Data means that losing a resource of this type loses data.
	Data bool
	// Uploaded means that Terraform itself supplies that data, so a replace is routine.
	Uploaded bool
	// Noun names the type in a sentence: "storage account".
	Noun string

	ARM        string
	APIVersion string
	// ReadByID is for a type whose lists lack a watched field that a GET has.
	ReadByID bool
	// ListedAs is the collection of its parent that lists it, if that is not its own.
	ListedAs string
	// OnDemand is for a type that is read only where its update bears on another resource.
	OnDemand bool
	// Attributes are written by hand where ARM or the provider needs explaining. The
	// registry adds the other arguments that can force a replace, as they were measured.
	Attributes []Attribute
	// Paths has the ARM path of such an argument, where both spell it the same way.
	Paths map[string]string
	// Unreported has what the provider reads for one that Azure leaves out. For the others, state stands in.
	Unreported map[string]string
	Lookup     *Lookup
	// Imported has what an import puts in state for an argument that Azure doesn't report.
	Imported Values
	// Follows leads from a computed attribute to the argument whose update changes it.
	Follows map[string]string
	// Checks fail a plan whether or not the attribute they name differs.
	Checks []Check
	// Suspect spots a body whose own values may fail a check. Without it the
	// checks run only when something differs, as they are slow.
	Suspect func(properties Values) bool
	// Uncreatable says why the provider, from some release on, refuses to plan a
	// new resource with these settings, or returns "".
	Uncreatable func(configured Values, oldest Release) string
	// Hints bound the version of the provider that last wrote a state.
	Hints []versionHint
	// Created is the ARM path of the creation time.
	Created string
	// Recovery says how to get back a resource that is gone from Azure.
	Recovery string
	// Context lists the ARM paths that only the functions here, or a rule, read.
	Context []string
	// Narrow keeps of a body's lists the members that the provider reads, given the object in state.
	Narrow func(properties, state Values) Values
	// Cause names a likely reason for some changes, or returns "".
	Cause func(properties Values, changes Changes) string
	// Grown reports that Azure has enlarged the resource by itself, and will again.
	Grown      func(properties Values, changes Changes) bool
	Conversion *Conversion

	// Children are lost with a resource of this type.
	Children []*Type
	// ParentID and ParentName are a child's attributes that may point at its parent.
	// One whose own id lies under the parent's needs neither.
	ParentID, ParentName string
	// DataPlane means that the provider never deletes it through ARM. A child
	// whose id is a URL is deleted that way too.
	DataPlane bool

	// Base is set for a table derived for azapi_resource: Azure is read as for Base.
	Base *Type

	// The registry fills these in.
	Parent        *Type
	ARMPaths      []string
	State, Config *Schema
	// links is all that is kept of a child that only configures its parent.
	links      *Schema
	boundaries []Release
	whole      func() *Type
}

// Watched reports whether each resource of the type is read from Azure. A nil type is not.
func (t *Type) Watched() bool { return t != nil && t.APIVersion != "" && !t.OnDemand }

// MustRead reports whether a resource that Azure does not tell of is unchecked. One of
// any other type can be judged without Azure, and is then not confirmed.
func (t *Type) MustRead() bool {
	return t.Watched() && slices.Contains(requiredReads, t.Terraform)
}

// Deferrable reports whether a pass may leave a resource for the next: it takes a list
// for each parent to read them all.
func (t *Type) Deferrable() bool {
	return t.Watched() && !t.MustRead() && strings.Count(t.ARM, "/") > 1
}

// ListType returns the ARM type of the list that a resource is in.
func (t *Type) ListType() string {
	if t.ListedAs != "" {
		return t.Parent.ARM + "/" + t.ListedAs
	}
	return t.ARM
}

// softDeleteFlags are how containers and shares, and backup items, show that they await their purge.
var softDeleteFlags = []string{"properties.deleted", "properties.isScheduledForDeferredDelete"}

// SoftDeleted reports whether an ARM body is that of a resource which is gone for Terraform.
func SoftDeleted(properties Values) bool {
	return slices.ContainsFunc(softDeleteFlags, func(path string) bool { return properties[path] == "true" })
}

// ReadAs returns the type to ask Azure for. Those of one ARM type share their reads.
func (t *Type) ReadAs() *Type {
	t = cmp.Or(t.Base, t)
	if shared := OfARM(t.ARM); shared != nil && shared.sharesReads(t) {
		return shared
	}
	return t
}

func (t *Type) sharesReads(other *Type) bool {
	return same(t.ARM, other.ARM) && t.APIVersion == other.APIVersion && t.ReadByID == other.ReadByID
}

// ExistenceOnly reports whether Azure is read for none of the settings that can replace it.
func (t *Type) ExistenceOnly() bool {
	unread := false
	for i := range t.Attributes {
		if a := &t.Attributes[i]; !a.Identity && a.InAzure() {
			return false
		} else if !a.Identity {
			unread = true
		}
	}
	return unread
}

// Judged reports whether the type has rules. A nil type has none.
func (t *Type) Judged() bool { return t != nil && len(t.Attributes) > 0 }

// Whole returns the type with an attribute for every argument, so that it shows any update.
func (t *Type) Whole() *Type {
	if t.whole == nil {
		return t
	}
	return t.whole()
}

// Suspects reports whether an ARM body may fail a check by itself.
func (t *Type) Suspects(properties Values) bool { return t.Suspect != nil && t.Suspect(properties) }

// Converts reports whether an attribute is the one that conversions change.
func (t *Type) Converts(attribute string) bool {
	return t.Conversion != nil && t.Conversion.Attribute == attribute
}

// Attribute returns the first attribute with a name, or nil.
func (t *Type) Attribute(name string) *Attribute {
	for i := 0; t != nil && i < len(t.Attributes); i++ {
		if t.Attributes[i].Name == name {
			return &t.Attributes[i]
		}
	}
	return nil
}

// Changes are the attributes that a finding lists, by name.
type Changes map[string]Change

// Change is one attribute from every side.
type Change struct{ Wanted, State, Live string }

// drifted reports whether one of some attributes has changed in Azure.
func (c Changes) drifted(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !same(c[name].State, c[name].Live) })
}

// Lookup is a value that the provider reads from another resource if the body lacks it at
// Path. ID is the path of that resource's id, and From that of the value in its body.
type Lookup struct{ Path, ID, From string }

// Conversion describes a change that Azure runs in the background.
type Conversion struct {
	// Attribute is what a conversion changes, and ARM the path that takes its target.
	Attribute, ARM string
	// Hinted reports whether a body gives reason to ask for the status.
	Hinted func(properties Values) bool
	// UnderWay reads the body alone, for when the status is not readable. It
	// returns the target if one is running, and whether the body names it.
	UnderWay func(properties Values) (target string, named bool)
}
