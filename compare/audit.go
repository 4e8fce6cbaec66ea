package compare

import "slices"

// Form says how a watched attribute is written in a configuration.
type Form struct {
	// Identity marks what names or places the resource.
	Identity bool
	List     bool
	// Structural means that the live value is no single argument's: it is made of
	// several, or says whether a block is there.
	Structural bool
	// Stopgap marks the attribute that conversions change, which belongs in
	// ignore_changes only while one runs.
	Stopgap bool
}

// Form returns the form of one of the explanation's attributes.
func (x *Explanation) Form(a Attribute) Form {
	t := TypeOf(x.Resource.ID)
	if t != nil && x.Resource.Type == azapiType {
		t = azapi().types[Key(t.arm)]
	}
	if t == nil {
		return Form{}
	}
	i := slices.IndexFunc(t.attributes, func(row attribute) bool { return row.name == a.Attribute })
	if i < 0 {
		return Form{}
	}
	row := &t.attributes[i]
	return Form{
		Identity: row.identity, List: row.list,
		Structural: row.join != nil || row.name[len(row.name)-1] == '#' || row.marksBlock && (a.Live == "" || a.Omitted),
		Stopgap:    t.conversion != nil && t.conversion.attribute == row.name,
	}
}
