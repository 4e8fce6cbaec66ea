package tfconfig

import (
	"regexp"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/catalog"
)

const preventDeletion = "features.resource_group.prevent_deletion_if_contains_resources"

// addDeletesContents marks the groups that their provider may delete with all that is in them.
func (e *Evaluator) addDeletesContents(config *compare.Config, state []compare.Instance) {
	mark := func(d *compare.Declaration, lastUsed string) {
		providers := e.providersOf(d.Address, lastUsed)
		d.DeletesContents = len(providers) == 0 || slices.ContainsFunc(providers, func(p provider) bool { return !e.preventsDeletion(p, config) })
	}
	for i := range state {
		if d := config.Declarations[state[i].Address]; d.Type == catalog.ResourceGroup {
			mark(&d, state[i].Provider)
			config.Declarations[state[i].Address] = d
		}
	}
	for i := range config.New {
		if d := &config.New[i]; d.Type == catalog.ResourceGroup && d.Import != nil {
			mark(d, "")
		}
	}
}

func (e *Evaluator) preventsDeletion(p provider, config *compare.Config) bool {
	switch found := e.PathInBody(p.body, preventDeletion, p.module.Scope()); {
	case !found.History.IsKnown():
		return false
	case found.Set:
		return !slices.Contains(found.Items, "false")
	case config.LockedVersion != "":
		return !beforeVersion3.MatchString(config.LockedVersion)
	}
	return !slices.ContainsFunc(config.Constraints, beforeVersion3.MatchString)
}

// beforeVersion3 matches a version, or a constraint, that rules out 3.0 and later.
var beforeVersion3 = regexp.MustCompile(`(^|,)\s*((=|~>|<=|<)?\s*v?[0-2]\b|<\s*3(\.0)*\s*(,|$))`)
