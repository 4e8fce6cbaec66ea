package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
)

// RuleFormats are the formats that [WriteRules] takes.
func RuleFormats() []string { return []string{"text", "json", "markdown"} }

// WriteRules renders what is watched, and why. Unless full, text and Markdown only name
// the arguments whose rules were measured.
func WriteRules(w io.Writer, tables []compare.Table, full bool, format string, options Options) error {
	switch format {
	case "json":
		return WriteJSON(w, struct {
			FormatVersion string          `json:"format_version"`
			Types         []compare.Table `json:"types"`
		}{formatVersion, tables})
	case "markdown":
		return writeRulesMarkdown(w, tables, full)
	}
	t := newTerminal(w, options)
	for _, table := range tables {
		t.ruleTable(table, full)
	}
	t.prose("", plain, rulesLegend)
	return t.out.Flush()
}

const rulesLegend = "An outcome is what the next plan shows when Azure differs from the configuration. " +
	"The first rule that applies decides. Versions are those of the azurerm provider. " +
	"A measured version was asked to plan a change of each argument, and a confirmed one was run with Terraform against a simulator of Azure. " +
	"With a type's name, this also gives the rules that were measured."

// ruleList is the names that one word says all about.
type ruleList struct {
	title string
	names []string
}

// splitRows splits a table into the rows whose rules need spelling out, and lists
// of the rest.
func splitRows(table compare.Table, full bool) (detailed []compare.Row, lists []ruleList) {
	byOutcome, byPlace := map[compare.Outcome][]string{}, map[bool][]string{}
	var unmeasured []string
	for _, row := range table.Rows {
		name, only := row.Attribute, row.Rules[0]
		byPlace[row.InAzure] = append(byPlace[row.InAzure], name)
		if row.Measured && slices.ContainsFunc(row.Rules, func(r compare.Rule) bool { return r.Outcome == compare.Unknown }) {
			unmeasured = append(unmeasured, name)
		}
		switch {
		case row.Measured && !full:
		case len(row.Rules) > 1 || only.Effect != "" || only.Outcome == compare.None || row.Versions != "":
			detailed = append(detailed, row)
		case row.Omitted == compare.OmittedFollowsAzure:
			byOutcome[only.Outcome] = append(byOutcome[only.Outcome], name+" (if set)")
		default:
			byOutcome[only.Outcome] = append(byOutcome[only.Outcome], name)
		}
	}
	lists = []ruleList{
		{"Any difference replaces it", byOutcome[compare.Replace]},
		{"Changed in place", byOutcome[compare.Update]},
		{"Read from Azure", slices.Compact(byPlace[true])},
		{"Judged from configuration and state only", slices.Compact(byPlace[false])},
		{"Some changes could not be measured", slices.Compact(unmeasured)},
		{"Lost with it", table.Children},
	}
	return detailed, slices.DeleteFunc(lists, func(list ruleList) bool { return len(list.names) == 0 })
}

// coverage says whether Azure is asked about a type, and where its rules come from.
func coverage(table compare.Table) string {
	text := "Azure is asked whether it exists."
	if !table.InAzure {
		text = "It is not read from Azure."
	}
	for _, list := range []ruleList{
		{"Measured with", table.Measured}, {"It could not be measured with", table.NotMeasured}, {"Confirmed by real plans with", table.Confirmed},
	} {
		if len(list.names) > 0 {
			text += " " + list.title + " " + strings.Join(list.names, ", ") + "."
		}
	}
	if len(table.Confirmed) == 0 {
		text += " No real plan has confirmed it."
	}
	return text
}

func omission(row compare.Row) string {
	switch {
	case row.Omitted == compare.OmittedRequired:
		return row.Omitted
	case row.Omitted != compare.OmittedDefault:
		return row.Omitted + " if left out"
	case strings.HasSuffix(row.Attribute, ".#"):
		return "no block if left out"
	}
	return cmp.Or(row.Default, "empty") + " if left out"
}

func withVersions(text, versions string) string {
	if versions == "" {
		return text
	}
	return text + " (" + versions + ")"
}

func ruleText(r compare.Rule) string {
	return withVersions(strings.TrimSpace(r.Why+" "+r.Effect), r.Versions)
}

var outcomeStyles = map[compare.Outcome]style{compare.Replace: red, compare.PlanError: yellow}

func (t *terminal) ruleTable(table compare.Table, full bool) {
	if table.InAzure {
		t.line(t.paint(bold, table.Type), "  ", t.paint(dim, table.ARM+", API "+table.APIVersion))
	} else {
		t.line(t.paint(bold, table.Type))
	}
	t.prose("  ", plain, coverage(table))
	detailed, lists := splitRows(table, full)
	for _, row := range detailed {
		t.line("  ", t.paint(plain, row.Attribute), "  ", t.paint(dim, withVersions(omission(row), row.Versions)))
		for _, r := range row.Rules {
			t.prose(fmt.Sprintf("    %-9s", r.Outcome), outcomeStyles[r.Outcome], ruleText(r))
		}
	}
	for _, list := range lists {
		t.prose("  ", plain, list.title+": "+strings.Join(list.names, ", "))
	}
	t.line()
}

func writeRulesMarkdown(w io.Writer, tables []compare.Table, full bool) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## azdrift rules\n\n%s\n", rulesLegend)
	for _, table := range tables {
		if fmt.Fprintf(&b, "\n### %s\n\n", code(table.Type)); table.InAzure {
			fmt.Fprintf(&b, "%s, API %s. ", code(table.ARM), table.APIVersion)
		}
		b.WriteString(coverage(table) + "\n")
		detailed, lists := splitRows(table, full)
		if len(detailed) > 0 {
			b.WriteString("\n| Attribute | Outcome | Rule |\n|---|---|---|\n")
		}
		for _, attribute := range detailed {
			name := code(attribute.Attribute) + ", " + withVersions(omission(attribute), attribute.Versions)
			for _, r := range attribute.Rules {
				b.WriteString(row(name, string(r.Outcome), ruleText(r)))
				name = ""
			}
		}
		for _, list := range lists {
			names := make([]string, len(list.names))
			for i, entry := range list.names {
				name, _, _ := strings.Cut(entry, " ")
				names[i] = code(name) + entry[len(name):]
			}
			fmt.Fprintf(&b, "\n%s: %s\n", list.title, strings.Join(names, ", "))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
