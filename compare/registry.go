package compare

import (
	"cmp"
	"slices"
	"strings"
)

// Types that are not watched but bear on a verdict.
const (
	resourceGroupType  = "azurerm_resource_group"
	managementLockType = "azurerm_management_lock"
	terraformDataType  = "terraform_data"
	nullResourceType   = "null_resource"
)

type typeRegistry struct {
	types         map[string]*Type
	children      map[string]childType
	stateSchemas  map[string]*Schema
	configSchemas map[string]*Schema
}

// registry is filled while the package initialises, by one call to watch in
// each type's file, and is only read afterwards.
var registry = newRegistry()

func newRegistry() *typeRegistry {
	// Group names help to tell a wrong directory from a real removal.
	group := &Schema{Paths: []string{"name"}}
	// These two exist to be named in replace_triggered_by.
	data := &Schema{Opaque: []string{"input", "triggers_replace"}}
	null := &Schema{Opaque: []string{"triggers"}}
	return &typeRegistry{
		types:    map[string]*Type{},
		children: map[string]childType{},
		stateSchemas: map[string]*Schema{
			resourceGroupType: group, terraformDataType: data, nullResourceType: null, managementLockType: {},
		},
		configSchemas: map[string]*Schema{resourceGroupType: group, terraformDataType: data, nullResourceType: null},
	}
}

// watch registers a type and derives from its table what the readers need.
func watch(t *Type) {
	var paths, keys []string
	t.armPaths = slices.Clone(t.context)
	if t.created != "" {
		t.armPaths = append(t.armPaths, t.created)
	}
	for i := range t.attributes {
		a := &t.attributes[i]
		paths = append(append(paths, a.name), a.parts...)
		t.armPaths = append(t.armPaths, a.arm...)
		t.boundaries = append(t.boundaries, a.versions.edges()...)
		for _, r := range a.rules {
			t.boundaries = append(t.boundaries, r.versions.edges()...)
		}
	}
	for _, c := range t.checks {
		t.boundaries = append(t.boundaries, c.versions.edges()...)
	}
	for _, h := range t.hints {
		if h.key != "" && !slices.Contains(paths, h.key) {
			keys = append(keys, h.key)
		}
	}
	for _, child := range t.children {
		links := slices.DeleteFunc([]string{child.parentID, child.parentName}, func(path string) bool { return path == "" })
		child.parent = t
		registry.children[child.terraform] = child
		if registry.stateSchemas[child.terraform] == nil {
			registry.stateSchemas[child.terraform] = &Schema{Paths: links}
		}
	}
	t.armPaths, paths = sortedSet(t.armPaths), sortedSet(paths)
	t.boundaries = sortedSet(t.boundaries)
	registry.types[t.terraform] = t
	registry.stateSchemas[t.terraform] = &Schema{Paths: paths, Keys: keys, Opaque: []string{TagsKey}}
	registry.configSchemas[t.terraform] = &Schema{Paths: paths}
}

// Types returns the watched types, ordered by name.
func Types() []*Type {
	types := make([]*Type, 0, len(registry.types))
	for _, t := range registry.types {
		types = append(types, t)
	}
	slices.SortFunc(types, func(a, b *Type) int { return strings.Compare(a.terraform, b.terraform) })
	return types
}

// TypeOf returns the watched type of an ARM id, or nil.
func TypeOf(id string) *Type {
	_, rest, found := strings.Cut(Key(id), "/providers/")
	segments := strings.Split(rest, "/")
	if !found || len(segments)%2 == 0 {
		return nil
	}
	armType := segments[0]
	for i := 1; i < len(segments); i += 2 {
		armType += "/" + segments[i]
	}
	for _, t := range registry.types {
		if same(t.arm, armType) {
			return t
		}
	}
	return nil
}

// Refs lists the resources of a state that must be read from Azure.
func Refs(state []Instance) []Ref {
	var refs []Ref
	for i := range state {
		if t := state[i].watchedType(); t != nil {
			refs = append(refs, Ref{ID: state[i].ID, Type: cmp.Or(t.base, t)})
		}
	}
	return refs
}

func (i *Instance) watchedType() *Type {
	if i.Type == azapiType {
		return azapi().types[Key(i.armType())]
	}
	return registry.types[i.Type]
}

func sortedSet[T ~string | ~int](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}
