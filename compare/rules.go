package compare

import (
	"slices"

	"github.com/azdrift/azdrift/internal/catalog"
)

// Table is what azdrift knows of one type, for people to read.
type Table struct {
	Type       string `json:"type"`
	ARM        string `json:"arm_type"`
	APIVersion string `json:"api_version"`
	Rows       []Row  `json:"attributes"`
	// Children are the resource types whose objects are lost with it.
	Children []string `json:"children"`
	// InAzure means that Azure is asked whether each resource exists.
	InAzure bool `json:"in_azure"`
	// Measured are the azurerm releases that were asked to plan a change of each
	// argument, and NotMeasured those that would plan nothing for the type.
	Measured    []string `json:"measured"`
	NotMeasured []string `json:"not_measured"`
	// Confirmed are the releases with which Terraform's plans were compared with azdrift's.
	Confirmed []string `json:"confirmed"`
}

// Row is one watched attribute. A name that ends in ".#" stands for the blocks
// of that name as a whole. Rows share a name if their Versions differ.
type Row struct {
	Attribute string `json:"attribute"`
	// Versions are the azurerm releases that have the row; empty means all.
	Versions string `json:"versions,omitempty"`
	// Omitted is one of the Omitted constants.
	Omitted string `json:"omitted"`
	Default string `json:"default,omitempty"`
	// Identity marks what names the resource rather than describes it.
	Identity bool `json:"identity,omitempty"`
	// InAzure means that its live value is read. Otherwise state stands in for that.
	InAzure bool `json:"in_azure"`
	// Measured means that its rules are the provider's own answers.
	Measured bool `json:"measured,omitempty"`
	// Rules are tried in order, and the first that applies decides.
	Rules []Rule `json:"rules"`
}

// What leaving an attribute out means. [OmittedDefault] gives it [Row.Default].
const (
	OmittedRequired     = "required"
	OmittedFollowsAzure = "follows Azure"
	OmittedDefault      = "default"
)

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

var omissionNames = map[catalog.Omission]string{catalog.Defaulted: OmittedDefault, catalog.Required: OmittedRequired, catalog.Computed: OmittedFollowsAzure}

// Tables returns the rules of every type that holds data, watched or not, ordered by name.
func Tables() []Table {
	var tables []Table
	for _, entry := range catalog.HoldingData() {
		tables = append(tables, publicType(entry).Table())
	}
	return tables
}

// Table returns the type's rules.
func (t *Type) Table() Table {
	answered, refused := t.entry.Measurements()
	table := Table{
		Type: t.Terraform(), ARM: t.ARM(), APIVersion: t.APIVersion(), Rows: []Row{}, Children: []string{}, InAzure: t.entry.Watched(),
		Measured: append([]string{}, answered...), NotMeasured: append([]string{}, refused...), Confirmed: append([]string{}, t.entry.Confirmed()...),
	}
	for _, a := range t.entry.Attributes {
		row := Row{
			Attribute: a.Name, Versions: limitOf(a.Versions), Omitted: omissionNames[a.Omitted], Default: a.Default, Identity: a.Identity,
			InAzure: a.InAzure(), Measured: a.Measured,
		}
		if a.MustBeSet {
			row.Omitted = OmittedRequired
		}
		if catalog.IsConcealed(row.Default) {
			row.Default = unwatchedValue
		}
		// A failed check outranks every rule.
		for _, c := range t.entry.Checks {
			if c.Attribute == a.Name {
				row.Rules = append(row.Rules, Rule{Outcome: PlanError, Versions: limitOf(c.Versions), Conditional: true, Why: c.Why})
			}
		}
		for _, r := range a.Rules {
			row.Rules = append(row.Rules, Rule{
				Outcome: Outcome(r.Outcome), Versions: limitOf(r.Versions), Conditional: r.When != nil, Why: r.Why, Effect: r.Effect,
			})
		}
		table.Rows = append(table.Rows, row)
	}
	for _, child := range t.entry.Children {
		table.Children = append(table.Children, child.Terraform)
	}
	slices.Sort(table.Children)
	return table
}

func limitOf(versions catalog.Span) string {
	if versions == (catalog.Span{}) {
		return ""
	}
	return versions.String()
}
