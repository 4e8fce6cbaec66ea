package catalog

import (
	"slices"
	"strings"
)

// Schema tells a reader what to keep. See compare.Schema.
type Schema struct {
	Paths     []string
	Keys      []string
	Opaque    []string
	Concealed []string
	Body      string
	BodyPaths []string
}

// Schemas returns what to keep of every resource of a type, in state and in
// configuration. Either is nil if it is kept only where something depends on it.
func Schemas(terraformType string) (state, config *Schema) {
	switch complete := types[terraformType]; {
	case terraformType == Azapi:
		return azapiSchema(), azapiSchema()
	case complete == nil || terraformType == Subnet || strings.HasPrefix(terraformType, "random_"):
		return nil, nil
	case complete().Data || terraformType == terraformData || terraformType == nullResource:
		return complete().State, complete().Config
	default:
		return complete().links, nil
	}
}

func (t *Type) addSchemas() {
	var config Schema
	t.ARMPaths = append(slices.Clone(t.Context), t.Created)
	if t.Deferrable() {
		t.ARMPaths = append(t.ARMPaths, softDeleteFlags...)
	}
	for i := range t.Attributes {
		a := &t.Attributes[i]
		if a.Opaque {
			config.Opaque = append(config.Opaque, a.Name)
		} else {
			config.Paths = append(append(config.Paths, a.Name), a.Parts...)
		}
		if a.Measured || a.InComputedBlock {
			config.Paths = append(config.Paths, Block(a.Name))
		}
		if a.concealed {
			config.Concealed = append(config.Concealed, a.Name)
		}
		t.ARMPaths = append(t.ARMPaths, a.ARM...)
		t.boundaries = append(t.boundaries, a.Versions.edges()...)
		for _, r := range a.Rules {
			t.boundaries = append(t.boundaries, r.Versions.edges()...)
		}
	}
	for _, c := range t.Checks {
		t.boundaries = append(t.boundaries, c.Versions.edges()...)
	}
	t.ARMPaths, t.boundaries = sortedSet(t.ARMPaths), sortedSet(t.boundaries)
	config.Paths, config.Opaque, config.Concealed = sortedSet(config.Paths), sortedSet(config.Opaque), sortedSet(config.Concealed)
	state := config
	state.Paths = sortedSet(append(slices.Clone(config.Paths), t.ParentID, t.ParentName))
	if t.ParentName != "" && t.Watched() {
		state.Paths = sortedSet(append(state.Paths, resourceManagerID))
	}
	for _, h := range t.Hints {
		if h.key != "" && !slices.Contains(state.Paths, h.key) {
			state.Keys = append(state.Keys, h.key)
		}
	}
	t.State, t.Config, t.links = &state, &config, &Schema{Paths: sortedSet([]string{t.ParentID, t.ParentName})}
}

// Block returns the path of the count of the block around an attribute, or "".
func Block(path string) string {
	if last := strings.LastIndexByte(strings.TrimSuffix(path, ".#"), '.'); last >= 0 {
		return path[:last] + ".#"
	}
	return ""
}
