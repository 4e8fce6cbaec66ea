package compare

import "slices"

// A refresh drops a deleted resource from state, while the configuration still
// declares it and the next apply still reuses its name.

// WithVanished returns state, and an instance for each earlier finding about a
// resource that was gone from Azure and that state has dropped since. [Judge]
// passes over those that the configuration is not seen to declare.
func WithVanished(state []Instance, earlier []Finding) []Instance {
	all := slices.Clip(state)
	for i := range earlier {
		f := &earlier[i]
		t := TypeOf(f.ID)
		succeeded := func(instance Instance) bool { return instance.Address == f.Address || Key(instance.ID) == Key(f.ID) }
		if t != nil && (f.Class == ClassDeleted || f.Class == ClassMoved) && !slices.ContainsFunc(state, succeeded) {
			all = append(all, Instance{Address: f.Address, Type: f.Type, ID: f.ID, Values: Values{azapiARMType: t.arm}, vanished: true})
		}
	}
	return all
}

// restored is about a vanished resource that is back in Azure but not in state.
func (s *subject) restored() *Finding {
	f := s.newFinding(Warning, Create, ClassDeleted, remedyAdopt)
	f.Summary = "This " + s.typ.noun + " is back in Azure, but no longer in state. The next apply tries to create it, and fails on its name."
	f.remedy.other = s.instance.ID
	return f
}
