package catalog

// inside returns a child type of which Azure says only whether it exists. Its ARM type
// goes on from its parent's, whose API version it has.
func inside(terraformType, collections, recovery string) *Type {
	return &Type{Terraform: terraformType, ARM: "/" + collections, Data: true, Recovery: recovery}
}

// withNoun names a type whose own name does not end in a noun.
func (t *Type) withNoun(noun string) *Type {
	t.Noun = noun
	return t
}

// withVersion is for a child that has an API version of its own.
func (t *Type) withVersion(apiVersion string) *Type {
	t.APIVersion = apiVersion
	return t
}

// contents lists, by suffix, child types that hold data and that ARM does not show.
func contents(prefix string, suffixes ...string) []*Type {
	children := settings(prefix, suffixes...)
	for _, child := range children {
		child.Data = true
	}
	return children
}

// settings is contents for children that only configure their parent.
func settings(prefix string, suffixes ...string) []*Type {
	children := make([]*Type, len(suffixes))
	for i, suffix := range suffixes {
		children[i] = &Type{Terraform: prefix + suffix}
	}
	return children
}

// childNoun ends a type's name where that reads as a noun: "container", "secret".
func childNoun(terraformType string) string {
	if noun := lastWord(terraformType); oneOf(noun+"s", dataCollections...) || oneOf(noun, "blob", "keyspace", "snapshot", "subscription") {
		return noun
	}
	return ""
}

// inVault is for objects whose ids are URLs, and that name their vault by an argument.
func inVault(parentID string, children []*Type) []*Type {
	for _, child := range children {
		child.ParentID, child.DataPlane = parentID, true
	}
	return children
}
