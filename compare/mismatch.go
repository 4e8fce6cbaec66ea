package compare

import "fmt"

// manyMismatches is the number of resources from which "none of them matches"
// is likelier to be the wrong input than an edit, whatever else agrees.
const manyMismatches = 3

// findMismatch recognises a configuration that belongs to another state, or
// lacks its variables, and returns the one message to give instead of a
// deletion for each resource.
func findMismatch(source *Source) string {
	if source.Config == nil {
		return ""
	}
	declared := declaredNames(source.Config)
	var watched, groups tally
	for i := range source.State {
		instance := &source.State[i]
		declaration, found := source.Config.Declarations[instance.Address]
		switch {
		case !found || instance.Deposed != "" || instance.vanished:
		case instance.Type == resourceGroupType:
			groups.add(instance, declaration, declared)
		case instance.watchedType() != nil:
			watched.add(instance, declaration, declared)
		}
	}
	if watched.matched > 0 || watched.strayed == 0 {
		return ""
	}
	groupsStrayed := groups.strayed > 0 && groups.matched == 0
	if !groupsStrayed && watched.strayed < manyMismatches {
		return ""
	}
	return fmt.Sprintf("the configuration in %s names none of the state's watched resources (%d): "+
		"probably the wrong directory or a missing var file, so state stands in for it", source.Config.Dir, watched.strayed)
}

type tally struct{ matched, strayed int }

func (t *tally) add(instance *Instance, d Declaration, declared map[string]bool) {
	name, set := d.Settings[nameAttribute]
	switch {
	case declared[wantedName(instance.Type, instance.Values[azapiARMType], instance.Values[nameAttribute])], d.Presence == Forgotten:
		t.matched++
	case d.Presence == Removed, d.Presence == Declared && name.Known && !d.Lifecycle.ignores(nameAttribute):
		t.strayed++
	case d.Presence == Declared && set:
		// Its address is declared, and nothing speaks against it.
		t.matched++
	}
}

func declaredNames(config *Config) map[string]bool {
	names := map[string]bool{}
	add := func(d Declaration) {
		if name := d.Settings[nameAttribute]; name.Known && d.Presence != Removed {
			names[d.wantedName()] = true
		}
	}
	for _, d := range config.Declarations {
		add(d)
	}
	for _, d := range config.New {
		add(d)
	}
	return names
}
