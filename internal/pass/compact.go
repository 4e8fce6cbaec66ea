package pass

import (
	"maps"
	"reflect"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/columnar"
	"github.com/azdrift/azdrift/state"
)

// The cache holds a whole estate, and maps would take several times the memory of tables.
// What expand returns shares all but its maps with the cache, so it must not be changed.

// tables has a table for each resource type.
type tables[V comparable] map[string]*columnar.Table[V]

func (all tables[V]) of(resourceType string) *columnar.Table[V] {
	if all[resourceType] == nil {
		all[resourceType] = &columnar.Table[V]{}
	}
	return all[resourceType]
}

// The compact types hold apart what is an instance's own, so that neighbours can share the rest.

type compactState struct {
	rest      state.State
	instances []compactInstance
	values    tables[string]
}

type compactInstance struct {
	address, id string
	row         int
	rest        *compare.Instance
}

func compactStateOf(read *state.State) *compactState {
	c := &compactState{*read, make([]compactInstance, len(read.Instances)), tables[string]{}}
	c.rest.Instances = nil
	var last *compare.Instance
	for i, instance := range read.Instances {
		c.instances[i] = compactInstance{address: instance.Address, id: instance.ID, row: c.values.of(instance.Type).Add(instance.Values)}
		instance.Address, instance.ID, instance.Values = "", "", nil
		last = shared(&instance, last)
		c.instances[i].rest = last
	}
	return c
}

func (c *compactState) expand() *state.State {
	read := c.rest
	read.Instances = c.withoutValues()
	for i := range read.Instances {
		read.Instances[i].Values = c.values[read.Instances[i].Type].Map(c.instances[i].row)
	}
	return &read
}

func (c *compactState) withoutValues() []compare.Instance {
	instances := make([]compare.Instance, len(c.instances))
	for i, own := range c.instances {
		instances[i] = *own.rest
		instances[i].Address, instances[i].ID = own.address, own.id
	}
	return instances
}

type compactConfig struct {
	rest         compare.Config
	declarations []compactDeclaration
	settings     tables[compactSetting]
}

type compactDeclaration struct {
	inState, address string
	line, row        int
	rest             *compare.Declaration
}

type compactSetting struct {
	value string
	// line is that of the trail's last hop, where the value is written.
	line int
	rest *compare.Setting
}

func compactConfigOf(config *compare.Config) *compactConfig {
	c := &compactConfig{*config, make([]compactDeclaration, 0, len(config.Declarations)), tables[compactSetting]{}}
	c.rest.Declarations = nil
	var last compactDeclaration
	var lastSettings map[string]compactSetting
	for _, inState := range slices.Sorted(maps.Keys(config.Declarations)) {
		d := config.Declarations[inState]
		settings := make(map[string]compactSetting, len(d.Settings))
		for path, setting := range d.Settings {
			settings[path] = compactSettingOf(setting, lastSettings[path].rest)
		}
		next := compactDeclaration{inState: inState, address: d.Address, line: d.Position.Line, row: c.settings.of(d.Type).Add(settings)}
		if d.Address, d.Position.Line = "", 0; d.Settings != nil {
			d.Settings = map[string]compare.Setting{} // Nil says that the block was not found.
		}
		next.rest = shared(&d, last.rest)
		c.declarations, last, lastSettings = append(c.declarations, next), next, settings
	}
	return c
}

func compactSettingOf(setting compare.Setting, like *compare.Setting) compactSetting {
	c := compactSetting{value: setting.Value}
	if setting.Value = ""; len(setting.Trail) > 0 {
		c.line, setting.Trail = setting.Trail[len(setting.Trail)-1].Position.Line, endingAt(setting.Trail, 0)
	}
	c.rest = shared(&setting, like)
	return c
}

// shared returns like in place of a value that equals it.
func shared[T any](value, like *T) *T {
	if reflect.DeepEqual(value, like) {
		return like
	}
	return value
}

// endingAt returns a copy of a trail whose last hop is at a line.
func endingAt(trail []compare.Hop, line int) []compare.Hop {
	if trail = slices.Clone(trail); len(trail) > 0 {
		trail[len(trail)-1].Position.Line = line
	}
	return trail
}

func (c *compactConfig) expand() *compare.Config {
	config := c.rest
	config.Declarations = make(map[string]compare.Declaration, len(c.declarations))
	for _, own := range c.declarations {
		d := *own.rest
		d.Address, d.Position.Line, d.Settings = own.address, own.line, maps.Clone(d.Settings)
		for path, own := range c.settings[d.Type].All(own.row) {
			setting := *own.rest
			setting.Value, setting.Trail = own.value, endingAt(setting.Trail, own.line)
			d.Settings[path] = setting
		}
		config.Declarations[own.inState] = d
	}
	return &config
}
