package tfconfig

import (
	"maps"
	"strings"

	"github.com/azdrift/azdrift/compare"
)

// addTriggerTags evaluates tags, which matter only where replace_triggered_by
// names their resource.
func (e *evaluator) addTriggerTags(config *compare.Config, objects []object) {
	named := map[string]bool{}
	for _, d := range config.Declarations {
		for _, trigger := range d.Lifecycle.ReplaceTriggeredBy {
			named[trigger.Address] = true
		}
	}
	for i := 0; len(named) > 0 && i < len(objects); i++ {
		o := &objects[i]
		d := config.Declarations[o.address]
		if d.Presence != compare.Declared || !named[d.Address] && !named[strings.TrimSuffix(d.Address, o.route.last().key)] {
			continue
		}
		_, r := e.lookUp(o.route)
		tags := compare.Setting{Known: true}
		if setting := e.opaqueSetting(r.of.block.body, compare.TagsKey, r.scope()); setting != nil {
			tags = *setting
		}
		settings := map[string]compare.Setting{compare.TagsKey: tags}
		maps.Copy(settings, d.Settings) // Instances may share theirs.
		d.Settings = settings
		config.Declarations[o.address] = d
	}
}
