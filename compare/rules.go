package compare

import "slices"

// Table is what azdrift knows of one watched type, for people to read.
type Table struct {
	Type       string `json:"type"`
	ARM        string `json:"arm_type"`
	APIVersion string `json:"api_version"`
	Rows       []Row  `json:"attributes"`
	// Children are the resource types whose objects are lost with it.
	Children []string `json:"children"`
}

// Row is one watched attribute. A name that ends in ".#" stands for the blocks
// of that name as a whole. Rows share a name if their Versions differ.
type Row struct {
	Attribute string `json:"attribute"`
	// Versions are the azurerm releases that have the row; empty means all.
	Versions string `json:"versions,omitempty"`
	// Omitted is what leaving the attribute out means: "required", "follows Azure"
	// or "default", which is Default.
	Omitted string `json:"omitted"`
	Default string `json:"default,omitempty"`
	// Identity marks what names the resource rather than describes it.
	Identity bool `json:"identity,omitempty"`
	// Rules are tried in order, and the first that applies decides.
	Rules []Rule `json:"rules"`
}

// Rule is what the provider plans when an attribute differs from Azure.
type Rule struct {
	Outcome Outcome `json:"outcome"`
	// Versions are the azurerm releases that it holds for; empty means all.
	Versions string `json:"versions,omitempty"`
	// Conditional means that it holds only for the differences that Why names.
	Conditional bool   `json:"conditional,omitempty"`
	Why         string `json:"why"`
	// Effect warns of what the apply does, or that it fails.
	Effect string `json:"effect,omitempty"`
}

var omissionNames = map[omission]string{defaulted: "default", required: "required", computed: "follows Azure"}

// Table returns the type's rules.
func (t *Type) Table() Table {
	table := Table{Type: t.terraform, ARM: t.arm, APIVersion: t.apiVersion, Children: []string{}}
	for i := range t.attributes {
		a := &t.attributes[i]
		row := Row{
			Attribute: a.name, Versions: limitOf(a.versions), Omitted: omissionNames[a.omitted], Default: a.fallback, Identity: a.identity,
		}
		// A failed check outranks every rule.
		for _, c := range t.checks {
			if c.attribute == a.name {
				row.Rules = append(row.Rules, Rule{Outcome: PlanError, Versions: limitOf(c.versions), Conditional: true, Why: c.why})
			}
		}
		for _, r := range a.rules {
			row.Rules = append(row.Rules, Rule{
				Outcome: r.outcome, Versions: limitOf(r.versions), Conditional: r.when != nil, Why: r.why, Effect: r.effect,
			})
		}
		table.Rows = append(table.Rows, row)
	}
	for _, child := range t.children {
		table.Children = append(table.Children, child.terraform)
	}
	slices.Sort(table.Children)
	return table
}

func limitOf(versions span) string {
	if versions == (span{}) {
		return ""
	}
	return versions.String()
}
