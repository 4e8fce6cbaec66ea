package catalog

import (
	"slices"
	"testing"
)

// Cases that the types share.

const (
	sampleGroup  = "/subscriptions/0/resourceGroups/data"
	sampleServer = sampleGroup + "/providers/Microsoft.Sql/servers/sql"
)

var (
	nameCases = attributeCases{name: "name", arm: "name", omitted: required, class: ClassRenamed, rows: []row{
		{"logs", "audit", "replace"},
		{"logs", "logs", "none"},
		{"", "logs", "none"},
	}}
	groupCases = attributeCases{
		name: "resource_group_name", arm: "id", reads: Values{sampleServer: "data"}, omitted: required, class: ClassRenamed,
		rows: []row{{"data", "other", "replace"}, {"", "data", "none"}},
	}
	locationCases = attributeCases{
		name: "location", arm: "location", reads: Values{"West Europe": "westeurope"}, omitted: required, class: ClassSetting,
		rows: []row{{"westeurope", "northeurope", "replace"}, {"westeurope", "West Europe", "none"}, {"", "westeurope", "none"}},
	}
	edgeZoneCases = attributeCases{
		name: "edge_zone", arm: "extendedLocation.name", reads: Values{"Microsoft Perth 1": "microsoftperth1"}, omitted: empty, class: ClassSetting,
		rows: []row{{"microsoftperth1", "", "replace"}, {"microsoftperth1", "Microsoft Perth 1", "none"}},
	}
)

// flagCases is for a switch that is off unless it is set. Want holds in both directions.
func flagCases(name, arm, want string) attributeCases {
	return attributeCases{
		name: name, arm: arm, absent: "false", omitted: "false", class: ClassSetting,
		rows: []row{{"true", "", want}, {"false", "true", want}, {"false", "", "none"}},
	}
}

// textCases is for text that is empty unless it is set.
func textCases(name, arm, want string) attributeCases {
	return attributeCases{
		name: name, arm: arm, omitted: empty, class: ClassSetting,
		rows: []row{{"one", "", want}, {"", "one", want}, {"one", "two", want}},
	}
}

// defaultCases is for a value whose default is also what Azure's silence means.
func defaultCases(name, arm, fallback, other, want string) attributeCases {
	return attributeCases{
		name: name, arm: arm, absent: fallback, omitted: fallback, class: ClassSetting,
		rows: []row{{other, "", want}, {fallback, other, want}, {fallback, "", "none"}},
	}
}

// computedCases is for a value that follows Azure unless it is set.
func computedCases(name, arm string, class Class, live, config, want string) attributeCases {
	return attributeCases{name: name, arm: arm, omitted: computed, class: class, rows: []row{{live, config, want}, {live, "", "none"}}}
}

// enabled makes a switch one that ARM spells as a word.
func (c attributeCases) enabled() attributeCases {
	c.reads = Values{"Enabled": "true", "enabled": "true", "Disabled": "false"}
	return c
}

func (c attributeCases) absentAs(value string) attributeCases {
	c.absent = value
	return c
}

func (c attributeCases) and(rows ...row) attributeCases {
	c.rows = slices.Concat(c.rows, rows)
	return c
}

func TestWithin(t *testing.T) {
	for path, want := range map[string]bool{"sku": true, "sku.name": true, "sku_name": false, "kind": false, ".name": false, "": false} {
		if Within(path, "sku") != want {
			t.Errorf("%q: want %v", path, want)
		}
	}
}
