package compare

import (
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

// Values holds scalars as text, by dotted path: "sku.name" in an ARM body,
// "immutability_policy.state" in state or configuration.
//
// A path runs through lists and repeated blocks, and what it reaches there is
// joined with [ListSeparator] in document order; an element that is null or
// lacks the rest of the path leaves an empty item, so sibling paths line up. A
// path ending in ".#" is the number of elements or blocks, and an object counts
// as one. Booleans are "true" and "false", and numbers are plain decimals. Null
// and an empty list are "". A path whose first key is missing has no entry.
type Values map[string]string

// ListSeparator joins the items that one path of [Values] reaches.
const ListSeparator = catalog.ListSeparator

// TagsKey is where [Values] holds the [Fingerprint] of a resource's tags. Tags
// are no finding, but undoing a change to them fires replace_triggered_by.
const TagsKey = "tags"

// Key is the form of an ARM id that identifies a resource: Azure ignores case.
func Key(id string) string { return armid.ID(id).Key() }

// TerragruntUnit is how Terragrunt is run for a source.
type TerragruntUnit struct {
	Dir string
	// Env holds NAME=VALUE, or NAME for a value that must come from the user's shell.
	Env []string
}

// Source is everything known about one Terraform state.
type Source struct {
	Name  string
	State []Instance
	// Managed counts the state's objects of every type, kept or not.
	Managed map[string]int
	// Serial rises with each write of the state. It is zero if that is not known.
	Serial uint64
	// Config is nil when there is no configuration to read.
	Config *Config
	// ProviderVersion is the azurerm version that the user declared, if any. A
	// lock file outranks it.
	ProviderVersion string
	// Workspace, VarFiles and the VarNames given a value on the command line go
	// into the printed Terraform commands. The files are relative to the
	// configuration's directory. A name may have its "=VALUE", if that is no secret.
	Workspace          string
	VarFiles, VarNames []string
	// Terragrunt is set if those commands are to run it instead.
	Terragrunt *TerragruntUnit
	// BackendConfig is the same for terraform init.
	BackendConfig []string
	// Environment is the name by which [Config.Guesses] were made.
	Environment string
	// StateGuessed means that only their names pair the state with the configuration.
	StateGuessed bool
	// Live and Seen are indexed by [Key].
	Live map[string]Live
	Seen map[string]Seen
	// More has the answers for [MoreRefs], by [Key].
	More map[string]Live
}

// Instance is one managed object in a state, cut down to [StateSchema].
type Instance struct {
	// Address is spelled as Terraform spells it, without a deposed key.
	Address string
	Type    string
	// ID is an ARM id, or a URL for a child that lives in the data plane.
	ID      string
	Tainted bool
	// Deposed is the key of an old object that awaits deletion.
	Deposed       string
	SchemaVersion int
	Values        Values
	// Sensitive names the top-level attributes among Values that the state
	// marks, wholly or in part, as sensitive.
	Sensitive []string
	// Provider is the address of a resource group's provider configuration, where the
	// state has it: provider["registry.terraform.io/hashicorp/azurerm"].alias.
	Provider string

	// vanished marks an instance that [WithVanished] added.
	vanished bool
	// adopted marks an azapi_resource that an import or a moved block brings in.
	adopted bool
}

// Ref names a resource to read from Azure.
type Ref struct {
	ID   string
	Type *Type
	// ARMID is what ARM calls the resource, if that is not ID. The answer goes by ID all the same.
	ARMID string
	// AskConversion asks for the status of a conversion even if the resource's
	// body doesn't hint at one.
	AskConversion bool
	// Urgent asks for a GET of a child whose list must wait for a later pass. WasGone
	// means that an earlier one confirmed its absence, so that a list without it will do.
	Urgent, WasGone bool
	// ByID asks for a GET of the resource itself, whatever a list says.
	ByID bool
	// Tags asks for [Live.Tags], which takes such a GET too.
	Tags bool
}

// LiveStatus says whether Azure answered for a resource. The zero value is
// [Unchecked], so a resource that nobody asked about is never taken for fine.
type LiveStatus int

// The answers Azure can give.
const (
	Unchecked LiveStatus = iota
	Found
	// Gone means that a direct read confirmed the absence.
	Gone
)

// Live is one resource as Azure reports it.
type Live struct {
	Status LiveStatus
	// Problem is one line on why the resource is [Unchecked]. Resources that
	// failed for one cause share one text, so that it is reported once.
	Problem string
	// Refused means that asking again will not help: the identity lacks the right, or
	// this cloud does not serve the type.
	Refused bool
	// Properties holds "id", the type's [Type.ARMPaths], and [TagsKey].
	Properties Values
	// Tags are in clear, and only for a [Ref] that asks for them.
	Tags map[string]string
	// KeptTags are the few that an inventory was told to keep of every resource. They
	// are encoded as a URL's query, with their keys in lower case.
	KeptTags string
	// Listed means that Properties come from a list or from Resource Graph, which
	// can lack a field that a GET has. See [Result.NeedsGet].
	Listed     bool
	Conversion Conversion
	// MovedTo is, for a resource that is [Gone], the id of one with the same
	// name and type in another resource group. Properties are then that one's.
	MovedTo string
}

// ConversionStatus is the progress of a storage redundancy conversion.
type ConversionStatus int

// A conversion that is complete counts as [ConversionNone].
const (
	ConversionNone ConversionStatus = iota
	ConversionRunning
	ConversionFailed
	// ConversionUnknown means that the status was needed but not readable.
	ConversionUnknown
)

// Conversion is the last redundancy conversion asked of a storage account.
type Conversion struct {
	Status ConversionStatus
	// Target is an ARM SKU name, such as "Standard_ZRS".
	Target string
	// Reason says why it failed, or why its status is unknown.
	Reason string
}

// Seen is what one pass hands to the next about a resource.
type Seen struct {
	// Values are the watched values that were live, in the provider's spelling.
	Values Values `json:"values"`
	// Created is the creation time that Azure reported, verbatim.
	Created string `json:"created,omitempty"`
	// Expected holds what Terraform wanted of each attribute that was seen to
	// force a replace. It outlasts a refresh, which wipes that from state.
	Expected Values `json:"expected,omitempty"`
	// Overridden holds what state showed of each attribute while a variable's
	// default said otherwise: the value that a pipeline seems to pass.
	Overridden Values `json:"overridden,omitempty"`
	// Agreed names the attributes whose default agreed with state and Azure, neither
	// of which has moved since. If it differs now, it was edited, not overridden.
	Agreed []string `json:"agreed,omitempty"`
	// Trusted holds each default that was seen to agree with state both before and
	// after an apply, for as long as state has that value.
	Trusted Values `json:"trusted,omitempty"`
	// Serial is the state's, if a default agreed with it or is trusted.
	Serial uint64 `json:"serial,omitzero"`
}
