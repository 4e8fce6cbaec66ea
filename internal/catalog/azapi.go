package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// azapi_resource manages any ARM type by sending a body as it is written, and package
// azapi plans that. The tables here say what else replaces one, and which paths of its
// body are worth a finding when they are only updated: those that azurerm's table reads.
const (
	Azapi = "azapi_resource"
	// Its arguments.
	AzapiBody           = "body"
	AzapiType           = "type"
	AzapiParentID       = "parent_id"
	AzapiTriggerRefs    = "replace_triggers_refs"
	AzapiExternalValues = "replace_triggers_external_values"
)

// azapiTables is indexed by the lower-cased ARM type.
var azapiTables sync.Map

// azapiSchema is built on first use, when every table has registered.
var azapiSchema = sync.OnceValue(func() *Schema {
	paths := []string{"location", "identity.type"}
	for _, t := range tables {
		paths = slices.AppendSeq(append(paths, t.Context...), maps.Values(t.Paths))
		for i := range t.Attributes {
			paths = append(paths, t.Attributes[i].ARM...)
		}
	}
	return &Schema{
		Paths: []string{AzapiType, Name, "location", AzapiParentID, AzapiTriggerRefs}, Opaque: []string{AzapiExternalValues},
		Body: AzapiBody, BodyPaths: slices.DeleteFunc(sortedSet(paths), func(path string) bool { return !isBodyPath(path) }),
	}
})

func isBodyPath(path string) bool {
	return !strings.HasSuffix(path, ".#") && !oneOf(path, ID, Name, Tags)
}

// HarmlessInBody reports whether the value at a dotted path of an ARM body is known to be no secret.
func HarmlessInBody(path string) bool {
	_, found := slices.BinarySearch(azapiSchema().BodyPaths, path)
	return found
}

// WithoutAPIVersion cuts "@2024-01-01" off the type of an azapi_resource.
func WithoutAPIVersion(armType string) string {
	armType, _, _ = strings.Cut(armType, "@")
	return armType
}

func ofAzapi(armType string) *Type {
	armType = WithoutAPIVersion(armType)
	key := strings.ToLower(armType)
	t, found := azapiTables.Load(key)
	if !found {
		base := OfARM(armType)
		if base == nil {
			base = uncatalogued(armType)
		}
		t, _ = azapiTables.LoadOrStore(key, throughAzapi(base))
	}
	return t.(*Type)
}

// dataCollections end the ARM types of the children in which a resource keeps its data.
var dataCollections = []string{
	"cassandraKeyspaces", "certificates", "collections", "containers", "databases", "graphs", "gremlinDatabases", "keys",
	"mongodbDatabases", "queues", "secrets", "shares", "sqlDatabases", "tables", "topics",
}

// uncatalogued describes an ARM type that has no table.
func uncatalogued(armType string) *Type {
	t := &Type{Terraform: Azapi + " " + strings.ToLower(armType), ARM: armType}
	segments := strings.Split(armType, "/")
	if len(segments) <= 2 {
		return t
	}
	parent, collection := OfARM(segments[0]+"/"+segments[1]), segments[len(segments)-1]
	// Elsewhere these only point into a vault.
	isPointer := oneOf(collection, "keys", "secrets", "certificates") && !same(segments[0], "Microsoft.KeyVault")
	if parent != nil && parent.Data && oneOf(collection, dataCollections...) && !isPointer {
		t.Data, t.Parent, t.Noun = true, parent, childNoun("_"+strings.ToLower(strings.TrimSuffix(collection, "s")))
	}
	return t
}

func throughAzapi(base *Type) *Type {
	t := &Type{
		Terraform: base.Terraform, ARM: base.ARM, Noun: base.Noun, Created: base.Created, Recovery: base.Recovery, Base: base, Data: base.Data,
		APIVersion: base.APIVersion, OnDemand: base.OnDemand, Parent: base.Parent, State: azapiSchema(), Config: azapiSchema(),
	}
	seen := map[string]bool{"location": true}
	for i := range base.Attributes {
		a := &base.Attributes[i]
		for _, path := range a.ARM {
			if !a.Identity && !a.Measured && !seen[path] && isBodyPath(path) {
				seen[path] = true
				t.Attributes = append(t.Attributes, azapiAttribute(a, path))
			}
		}
	}
	for _, path := range base.Context {
		// azurerm reads some values from read-only twins of what a body sets.
		if !seen[path] && isBodyPath(path) && (strings.HasPrefix(path, "sku.") || path == cosmosLocationsPath) {
			twin := adjustable(path, path, Computed, ClassSKU)
			a := azapiAttribute(&twin, path)
			if strings.HasSuffix(path, ".locationName") {
				a.Canonical = func(regions string) string { return asSet(regionName(regions)) }
			}
			t.Attributes = append(t.Attributes, a)
		}
	}
	t.Attributes = append(t.Attributes, azapiArguments...)
	if base.Conversion != nil {
		conversion := *base.Conversion
		conversion.Attribute = AzapiBody + "." + skuNamePath
		t.Conversion = &conversion
	}
	return t
}

// azapiArguments are the same for every ARM type. The provider takes a name and a parent
// from the id in state, never from Azure.
var azapiArguments = []Attribute{
	{Name: Name, Omitted: Computed, Identity: true, CaseCounts: true, Class: ClassRenamed, Rules: alwaysReplace},
	{Name: AzapiParentID, Omitted: Computed, Identity: true, CaseCounts: true, Class: ClassRenamed, Rules: alwaysReplace},
	{
		Name: "location", ARM: []string{"location"}, Omitted: Computed, Identity: true, Sticky: true, Canonical: regionName,
		Parts: []string{"location", "body.location"}, Class: ClassSetting, Rules: alwaysReplace,
		Join: func(parts Values) string { return cmp.Or(parts["location"], parts["body.location"]) },
	},
	{Name: AzapiType, Omitted: Required, Identity: true, Canonical: WithoutAPIVersion, Class: ClassSetting, Rules: []Rule{{
		Outcome: Update, Why: "Another ARM type is planned as an update.",
		Effect: "The apply cannot turn the resource into another type. Use a new address for that.",
	}}},
	{Name: AzapiExternalValues, Opaque: true, UnknownReplaces: true, Class: classLifecycle, Rules: []Rule{
		{When: func(d difference) bool { return d.live != "" && d.wanted != "" }, Outcome: Replace, Why: "A change from one value to another, even of its type alone, replaces the resource."},
		{Outcome: None, Why: "A change from or to null loses no data, and is not reported."},
	}},
}

const classLifecycle Class = "lifecycle"

// azapiAttribute watches one ARM path that an attribute of azurerm's table reads.
func azapiAttribute(like *Attribute, path string) Attribute {
	// What azurerm would replace is what Azure can't change in place.
	irreversible := func(d difference) bool {
		live := Values{}
		maps.Copy(live, d.properties)
		live[path] = d.live
		wanted := maps.Clone(live)
		wanted[path] = d.wanted
		d.live, d.wanted = like.Live(live), like.Live(wanted)
		return !same(d.live, d.wanted) && like.decide(d, v(4, 74)).Dangerous()
	}
	const sent = "The body is sent again, as an update."
	rules := []Rule{
		{When: irreversible, Outcome: Update, Why: sent, Effect: "Azure probably refuses this change, which fails the apply."},
		{Outcome: Update, Why: sent},
	}
	if path == skuNamePath && like.Name == replicationAttribute {
		rules[0].Class = ClassCrossZonal
		rules = slices.Insert(rules, 0, Rule{
			When: func(d difference) bool { return StartsConversion(d.live, d.wanted) }, Outcome: Update, Class: ClassCrossZonal, Why: sent,
			Effect: "That change is a conversion, which takes days or weeks and cannot be cancelled. If Azure refuses to start it this way, the apply fails.",
		})
	}
	return Attribute{
		Name: AzapiBody + "." + path, ARM: []string{path}, Omitted: Computed, Sticky: true, Verbatim: true, Canonical: asSet, Class: like.Class, Rules: rules,
	}
}

// StartsConversion reports whether only a conversion leads from one storage SKU to another.
func StartsConversion(from, to string) bool {
	family, replication, _ := strings.Cut(from, "_")
	twin := zonalTwin[strings.ToUpper(replication)]
	return twin != "" && same(family+"_"+twin, to)
}

// ReadOnly lists the paths of an ARM body that Azure reports and no body sets, as far as known.
func (t *Type) ReadOnly() []string {
	paths := []string{t.Created, "properties.provisioningState"}
	if oneOf(t.ARM, "Microsoft.Storage/storageAccounts", "Microsoft.Compute/disks", "Microsoft.Compute/snapshots", "Microsoft.ContainerRegistry/registries") {
		paths = append(paths, "sku.tier")
	}
	return paths
}
