package pass

import (
	"maps"
	"reflect"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/columnar"
	"github.com/azdrift/azdrift/state"
)

// The cache holds a whole estate, and maps would take ten times the memory of tables.
// What expand returns shares all but its maps with the cache, so it must not be changed.

// tables has a table for each resource type.
type tables[V comparable] map[string]*columnar.Table[V]

func (all tables[V]) of(resourceType string) *columnar.Table[V] {
	if all[resourceType] == nil {
		all[resourceType] = &columnar.Table[V]{}
	}
	return all[resourceType]
}

// compactState is a state whose instances have their values in tables.
type compactState struct {
	state  state.State
	values tables[string]
	rows   []int
}

func compactStateOf(read *state.State) *compactState {
	c := &compactState{*read, tables[string]{}, make([]int, len(read.Instances))}
	c.state.Instances = slices.Clone(read.Instances)
	for i := range c.state.Instances {
		instance := &c.state.Instances[i]
		c.rows[i], instance.Values = c.values.of(instance.Type).Add(instance.Values), nil
	}
	return c
}

func (c *compactState) expand() *state.State {
	read := c.state
	read.Instances = slices.Clone(read.Instances)
	for i := range read.Instances {
		read.Instances[i].Values = c.values[read.Instances[i].Type].Map(c.rows[i])
	}
	return &read
}

// compactConfig is a configuration whose declarations have their settings in tables.
type compactConfig struct {
	config       compare.Config
	declarations []compactDeclaration
	settings     tables[compactSetting]
}

// compactDeclaration and compactSetting hold apart what is an instance's own, so that
// neighbours can share the rest.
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
	c.config.Declarations = nil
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

func shared[T any](value, like *T) *T {
	if reflect.DeepEqual(value, like) {
		return like
	}
	return value
}

func endingAt(trail []compare.Hop, line int) []compare.Hop {
	if trail = slices.Clone(trail); len(trail) > 0 {
		trail[len(trail)-1].Position.Line = line
	}
	return trail
}

func (c *compactConfig) expand() *compare.Config {
	config := c.config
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
