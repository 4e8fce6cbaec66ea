package compare

import (
	"cmp"
	"sync"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

// Type is a watched resource type: where to read it in Azure, and the table of
// what the provider does when it differs.
type Type struct {
	entry *catalog.Type
	body  bodyRead
}

// Terraform returns the resource type's name in Terraform.
func (t *Type) Terraform() string { return t.entry.Terraform }

// ARM returns the resource type's name in Azure, such as
// "Microsoft.Storage/storageAccounts".
func (t *Type) ARM() string { return t.entry.ARM }

// APIVersion returns the ARM API version that the table was written against.
func (t *Type) APIVersion() string { return cmp.Or(t.body.apiVersion, t.entry.APIVersion) }

// ReadByID reports whether each resource takes a GET of its own, because lists
// of the type lack a watched field.
func (t *Type) ReadByID() bool { return t.entry.ReadByID }

// ARMPaths returns the paths to keep of an ARM body, besides its id. Callers
// must not change the slice.
func (t *Type) ARMPaths() []string { return t.entry.ARMPaths }

// HintsConversion reports whether an ARM body gives reason to ask for the
// status of a conversion.
func (t *Type) HintsConversion(properties Values) bool {
	return t.entry.Conversion != nil && t.entry.Conversion.Hinted(properties)
}

// publicTypes gives each entry of the catalog one *Type, so that callers can compare them.
var publicTypes sync.Map

func publicType(entry *catalog.Type) *Type { return intern(Type{entry: entry}) }

func intern(value Type) *Type {
	t, found := publicTypes.Load(value)
	if !found {
		t, _ = publicTypes.LoadOrStore(value, new(value))
	}
	return t.(*Type)
}

// Types returns the watched types, ordered by name.
func Types() []*Type {
	var types []*Type
	for _, entry := range catalog.Watched() {
		types = append(types, publicType(entry))
	}
	return types
}

// TypeOf returns the watched type of an ARM id, or nil.
func TypeOf(id string) *Type {
	if entry := catalog.OfARM(armid.ID(id).Type()); entry.Watched() {
		return publicType(entry)
	}
	return nil
}

// GroupType returns the type for a [Ref] to a resource group, which is not watched.
func GroupType() *Type { return publicType(catalog.Of(catalog.ResourceGroup, "")) }

// HoldsData reports whether losing a resource of this type loses data, whether or
// not the type is watched. Resource groups and the children of a resource, such as
// its containers, are left out.
func HoldsData(terraformType string) bool { return ownsData(catalog.Of(terraformType, "")) }

// ARMTypeHoldsData is [HoldsData] for an ARM type, with or without "@api-version".
func ARMTypeHoldsData(armType string) bool {
	return ownsData(catalog.OfARM(catalog.WithoutAPIVersion(armType)))
}

func ownsData(t *catalog.Type) bool {
	return t != nil && t.Data && t.ARM != "" && t.Parent == nil && t.Terraform != catalog.ResourceGroup
}

func (i *Instance) catalogType() *catalog.Type {
	return catalog.Of(i.Type, i.Values[catalog.AzapiType])
}

// commonType is the same for an azurerm type and an azapi_resource that manages it.
func commonType(terraformType string, t *catalog.Type) string {
	if t != nil {
		return t.Terraform
	}
	return terraformType
}

// typeOfFinding returns the table of a resource that has a finding, or nil.
func typeOfFinding(terraformType, id string) *catalog.Type {
	return catalog.Of(terraformType, armid.ID(id).Type())
}
