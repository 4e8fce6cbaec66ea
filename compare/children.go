package compare

import (
	"slices"
	"strings"
)

// children returns the objects in the state that go with the resource, whether
// or not the plan shows them: one that refers to it by name is lost silently.
func (s *subject) children() []Child {
	family := s.familyIndex()
	children := append([]Child{}, family[Key(s.instance.ID)]...)
	children = append(children, family[heldName(s.typ.terraform, s.live.Properties["name"])]...)
	slices.SortFunc(children, func(a, b Child) int { return strings.Compare(a.Address, b.Address) })
	return slices.Compact(children)
}

// familyIndex lists children under their parent's id or, failing that, its name.
func (e *estate) familyIndex() map[string][]Child {
	if e.family != nil {
		return e.family
	}
	e.family = map[string][]Child{}
	for i := range e.source.State {
		instance := &e.source.State[i]
		if kind, found := registry.children[instance.Type]; found {
			child := Child{Address: instance.Address, DataPlane: kind.dataPlane || isURL(instance.ID)}
			parent := kind.parentKey(instance)
			e.family[parent] = append(e.family[parent], child)
		}
		if instance.Type == azapiType && !strings.HasPrefix(Key(instance.armType()), "microsoft.authorization/") {
			for parent := parentOf(Key(instance.ID)); strings.Contains(parent, "/providers/"); parent = parentOf(parent) {
				e.family[parent] = append(e.family[parent], Child{Address: instance.Address})
			}
		}
	}
	return e.family
}

func (c childType) parentKey(instance *Instance) string {
	// "/subscriptions/S/resourceGroups/G/providers/NAMESPACE", then a type and a
	// name for each level.
	depth := 7 + 2*strings.Count(c.parent.arm, "/")
	for _, id := range []string{instance.ID, instance.Values[c.parentID]} {
		if segments := strings.Split(Key(id), "/"); !isURL(id) && len(segments) >= depth {
			if parent := strings.Join(segments[:depth], "/"); TypeOf(parent) == c.parent {
				return parent
			}
		}
	}
	name := instance.Values[c.parentName]
	if name == "" && isURL(instance.ID) {
		_, host, _ := strings.Cut(instance.ID, "://")
		name, _, _ = strings.Cut(host, ".")
	}
	if name == "" {
		return ""
	}
	return heldName(c.parent.terraform, name)
}

// childrenBelow lists child types, by their suffix, whose ids lie under their parent's.
func childrenBelow(prefix string, suffixes ...string) []childType {
	children := make([]childType, len(suffixes))
	for i, suffix := range suffixes {
		children[i].terraform = prefix + suffix
	}
	return children
}

func isURL(id string) bool { return strings.HasPrefix(Key(id), "http") }
