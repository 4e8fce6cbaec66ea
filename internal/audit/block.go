package audit

import (
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
)

// block is a resource block or a module call.
type block struct {
	// Address has no instance keys, and goes through the first call of its module.
	Address string
	// Type is a resource type, or empty for a module call.
	Type     string
	Position compare.Position
	Fetched  bool
	// directives stand right above the block or inside it. Those of a fetched block
	// are joined by the ones on the calls that lead to it.
	directives []directive
	// undecided says where a rule needed a value that is not known.
	undecided []string

	// Each of these is the line that switches it on, or the zero value.
	PreventDestroy, CreateBeforeDestroy, IgnoreAll compare.Position
	Ignored                                        []ignoreEntry
	Triggers                                       []compare.Trigger
	late                                           []lateArgument
	// CountedNames is the count of a block that takes its names from a list by index.
	CountedNames compare.Position
	// Instances holds the settings that were asked for. Where there is no instance,
	// or none is known, a placeholder has what does not depend on the key.
	Instances []map[string]compare.Setting
}

// ignoreEntry is one entry of ignore_changes.
type ignoreEntry struct {
	// Path is spelled as in [compare.Lifecycle].
	Path     string
	Position compare.Position
	// SetAsMap means that the block sets this whole argument to a map.
	SetAsMap bool
}

func (b *block) holdsData() bool {
	return compare.HoldsData(b.Type) || slices.ContainsFunc(b.armTypes(), compare.ARMTypeHoldsData)
}

func (b *block) isWatched() bool {
	return catalog.Of(b.Type, "").MustRead() || slices.ContainsFunc(b.armTypes(), func(armType string) bool { return catalog.OfARM(armType).MustRead() })
}

// armTypes returns the known types of an azapi_resource, in lower case and without versions.
func (b *block) armTypes() []string {
	var types []string
	for _, settings := range b.Instances {
		if setting := settings[catalog.AzapiType]; setting.Known {
			armType, _, _ := strings.Cut(setting.Value, "@")
			types = append(types, strings.ToLower(armType))
		}
	}
	return types
}

func (b *block) isAzure() bool {
	return strings.HasPrefix(b.Type, "azurerm_") || strings.HasPrefix(b.Type, "azapi_")
}

func isSet(line compare.Position) bool { return line.File != "" }

// severityByData is for a risky setting, which matters most where data is at stake.
func (b *block) severityByData() compare.Severity {
	if b.holdsData() {
		return compare.Warning
	}
	return compare.Info
}

// replaceSeverity is the severity of a replace that needs no edit to the block.
func (b *block) replaceSeverity() compare.Severity {
	if isSet(b.PreventDestroy) {
		return compare.Warning
	}
	return compare.Critical
}

func (b *block) ignores(path string) bool {
	return isSet(b.IgnoreAll) || slices.ContainsFunc(b.Ignored, func(entry ignoreEntry) bool {
		return entry.Path == path || strings.HasPrefix(path, entry.Path+".")
	})
}

// cannotDecide records that a rule needs a value that is not known.
func (b *block) cannotDecide(rule string, setting compare.Setting) {
	if b.silence(rule) == nil {
		b.undecided = append(b.undecided, rule+" could not be decided for "+b.Address+": "+setting.Reason)
	}
}

// written returns the line of a setting's own argument.
func (b *block) written(setting compare.Setting) compare.Position {
	if len(setting.Trail) == 0 {
		return b.Position
	}
	return setting.Trail[0].Position
}
