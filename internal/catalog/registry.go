package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/azdrift/azdrift/internal/measured"
)

// The registry is filled while the package initialises, by one call in each type's
// file, and is only read afterwards. A type is completed when it is first asked for.
var (
	types = map[string]func() *Type{}
	// armTypes is indexed in lower case. Where Terraform types share one, a watched one has it.
	armTypes = map[string]*Type{}
	watched  []string
	// tables has each type as it was written, and orphans the children whose parent is yet to register.
	tables  = map[string]*Type{}
	orphans = map[string][]*Type{}
	// unregistered has the types that were only measured, by name.
	unregistered sync.Map
)

// requiredReads are the types that every installation has the rights to read.
var requiredReads = []string{
	"azurerm_container_registry", "azurerm_cosmosdb_account", "azurerm_data_protection_backup_vault", "azurerm_managed_disk",
	"azurerm_mssql_database", "azurerm_mssql_elasticpool", "azurerm_mssql_managed_instance", "azurerm_mysql_flexible_server",
	"azurerm_postgresql_flexible_server", "azurerm_recovery_services_vault", "azurerm_redis_cache", "azurerm_servicebus_namespace",
	"azurerm_storage_account",
}

func register(t *Type) {
	if tables[t.Terraform] != nil {
		panic(t.Terraform + " is in the catalog twice")
	}
	tables[t.Terraform], types[t.Terraform] = t, sync.OnceValue(t.complete)
	if key := strings.ToLower(t.ARM); key != "" && t.standsFor(armTypes[key]) {
		armTypes[key] = t
	}
	if t.Watched() {
		watched = append(watched, t.Terraform)
	}
	children := slices.Concat(t.Children, orphans[t.Terraform])
	t.Children = nil
	for _, child := range children {
		t.adopt(child)
	}
}

// standsFor reports whether a type takes its ARM type from the one that has it so far.
func (t *Type) standsFor(other *Type) bool {
	written := func(t *Type) bool { return len(t.Attributes)+len(t.Paths) > 0 }
	return !other.Watched() || t.Watched() && written(t) && !written(other)
}

func (t *Type) adopt(child *Type) {
	if t.Children = append(t.Children, child); strings.HasPrefix(child.ARM, "/") {
		child.ARM, child.APIVersion = t.ARM+child.ARM, cmp.Or(child.APIVersion, t.APIVersion)
	}
	child.Parent, child.Noun = t, cmp.Or(child.Noun, childNoun(child.Terraform))
	register(child)
}

// watch registers a type that is read from Azure.
func watch(t *Type) {
	t.Data = true
	register(t)
}

// watchChild is watch for a type that is lost with its parent, which also carries its lock.
func watchChild(parent string, t *Type) {
	if t.Data = true; tables[parent] != nil {
		tables[parent].adopt(t)
	} else {
		orphans[parent] = append(orphans[parent], t)
	}
}

// complete returns the type with its measured attributes, and with what the readers need.
func (t *Type) complete() *Type {
	derive := func(whole bool) *Type {
		derived := *t
		derived.addMeasured(whole)
		derived.addSchemas()
		return &derived
	}
	// A generator's few arguments all matter.
	if !strings.HasPrefix(t.Terraform, "azurerm_") {
		return derive(true)
	}
	judged := derive(false)
	if armTypes[strings.ToLower(t.ARM)] == t {
		for _, name := range watched {
			if other := tables[name]; other != t && t.sharesReads(other) {
				judged.ARMPaths = sortedSet(slices.Concat(judged.ARMPaths, types[name]().ARMPaths))
			}
		}
	}
	judged.whole = sync.OnceValue(func() *Type { return derive(true) })
	return judged
}

// Watched returns the watched types, ordered by name.
func Watched() []*Type {
	var all []*Type
	for _, name := range slices.Sorted(slices.Values(watched)) {
		all = append(all, types[name]())
	}
	return all
}

// HoldingData returns the types that hold data themselves, ordered by name.
func HoldingData() []*Type {
	var all []*Type
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if tables[name].Data && name != ResourceGroup {
			all = append(all, types[name]())
		}
	}
	return all
}

// Of returns what is known of a type, or nil. For azapi_resource, armType says what it manages.
func Of(terraformType, armType string) *Type {
	if terraformType == Azapi {
		return ofAzapi(armType)
	}
	if complete := types[terraformType]; complete != nil {
		return complete()
	}
	known, found := unregistered.Load(terraformType)
	if !found {
		if len(measured.Of(terraformType)) == 0 {
			return nil
		}
		known, _ = unregistered.LoadOrStore(terraformType, (&Type{Terraform: terraformType}).complete())
	}
	return known.(*Type)
}

// OfARM returns what is known of an ARM type, or nil.
func OfARM(armType string) *Type {
	if t := armTypes[strings.ToLower(armType)]; t != nil {
		return types[t.Terraform]()
	}
	return nil
}

// HoldsData reports whether losing a resource loses data. For azapi_resource, armType
// says what it manages.
func HoldsData(terraformType, armType string) bool {
	if terraformType == Azapi {
		return ofAzapi(armType).Data
	}
	complete := types[terraformType]
	return complete != nil && complete().Data
}

// sortedSet drops repeats, and the zero value.
func sortedSet[T ~string | ~int](items []T) []T {
	var zero T
	slices.Sort(items)
	return slices.DeleteFunc(slices.Compact(items), func(item T) bool { return item == zero })
}
