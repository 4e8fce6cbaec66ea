//go:build conformance

package conformance

import (
	"fmt"
	"strings"
)

// expression is one way for the root module to arrive at a value.
type expression struct {
	name string
	// write declares what the expression needs, and returns it.
	write func(expressionContext) string
}

// expressionContext is where an expression is written. Its label is free to use as a name.
type expressionContext struct {
	*config
	label, value, decoy, workspace string
}

// spell fills LABEL, WORKSPACE, VALUE and DECOY into a template. TEXT is the
// value without quotes.
func (s expressionContext) spell(template string) string {
	kind := "string"
	if s.value == "true" || s.value == "false" {
		kind = "bool"
	}
	return strings.NewReplacer(
		"LABEL", s.label, "WORKSPACE", s.workspace, "TYPE", kind,
		"VALUE", literal(s.value), "DECOY", literal(s.decoy), "TEXT", s.value, "OTHER", s.decoy,
	).Replace(template)
}

// The "files" of a template that are inputs instead.
const (
	asFlag = "(flag)"
	asEnv  = "(environment)"
)

// template makes an expression from its text and pairs of file and content.
func template(name, text string, files ...string) expression {
	return expression{name, func(s expressionContext) string {
		for i := 0; i < len(files); i += 2 {
			switch file, content := s.spell(files[i]), s.spell(files[i+1]); file {
			case asFlag:
				s.flags = append(s.flags, content)
			case asEnv:
				s.env = append(s.env, content)
			default:
				s.add(file, "%s", content)
			}
		}
		return s.spell(text)
	}}
}

const (
	inputs       = "LABEL_inputs.tf"
	decoyDefault = "variable \"LABEL\" {\n  type    = TYPE\n  default = DECOY\n}"
)

var expressions = []expression{
	template("literal", "VALUE"),
	template("variable default", "var.LABEL", inputs, `variable "LABEL" { default = VALUE }`),
	template("overridden default", "var.LABEL", inputs, decoyDefault, "LABEL_inputs_override.tf", `variable "LABEL" { default = VALUE }`),
	template("terraform.tfvars", "var.LABEL", inputs, decoyDefault, "terraform.tfvars", "LABEL = VALUE"),
	template("auto.tfvars over terraform.tfvars", "var.LABEL",
		inputs, decoyDefault, "terraform.tfvars", "LABEL = DECOY", "a.auto.tfvars", "LABEL = VALUE"),
	template("later auto.tfvars.json", "var.LABEL",
		inputs, decoyDefault, "a.auto.tfvars", "LABEL = DECOY", "LABEL.auto.tfvars.json", `{"LABEL": VALUE}`),
	template("--var-file over auto.tfvars", "var.LABEL", inputs, decoyDefault, "z.auto.tfvars", "LABEL = DECOY", varFile, "LABEL = VALUE"),
	template("--var over --var-file", "var.LABEL", inputs, decoyDefault, varFile, "LABEL = DECOY", asFlag, "--var=LABEL=TEXT"),
	template("--var with an object", "var.LABEL.setting",
		inputs, `variable "LABEL" { type = object({ setting = TYPE }) }`, asFlag, "--var=LABEL={setting=VALUE}"),
	template("TF_VAR_", "var.LABEL", inputs, decoyDefault, asEnv, "TF_VAR_LABEL=TEXT"),
	template("terraform.tfvars over TF_VAR_", "var.LABEL", inputs, decoyDefault, asEnv, "TF_VAR_LABEL=OTHER", "terraform.tfvars", "LABEL = VALUE"),
	template("optional attribute", "var.LABEL.setting",
		inputs, `variable "LABEL" { type = object({ setting = optional(TYPE, VALUE) }) }`, "terraform.tfvars", "LABEL = {}"),
	template("non-nullable variable", "var.LABEL",
		inputs, "variable \"LABEL\" {\n  default  = VALUE\n  nullable = false\n}", "terraform.tfvars", "LABEL = null"),
	template("chain of locals", "local.LABEL", inputs, "locals {\n  LABEL = local.LABEL_all.chosen\n  LABEL_all = { chosen = VALUE, other = DECOY }\n}"),
	template("overridden local", "local.LABEL", inputs, "locals { LABEL = DECOY }", "LABEL_inputs_override.tf", "locals { LABEL = VALUE }"),
	template("local in .tf.json", "local.LABEL", "LABEL_inputs.tf.json", `{"locals": {"LABEL": VALUE}}`),
	template("conditional", "(var.LABEL > 2 && !false ? VALUE : DECOY)", inputs, `variable "LABEL" { default = 3 }`),
	template("workspace", `(terraform.workspace == "WORKSPACE" ? VALUE : DECOY)`),
	template("workspace lookup", `lookup({ "WORKSPACE" = VALUE }, terraform.workspace, DECOY)`),
	template("for expression", `one([for key, item in { a = DECOY, b = VALUE } : item if key != "a"])`),
	template("splat", `([{ item = DECOY }, { item = VALUE }][*].item)[1]`),
	template("template", `"%{if local.LABEL}TEXT%{else}OTHER%{endif}"`, inputs, "locals { LABEL = true }"),
	template("merge", `merge({ item = DECOY }, { item = VALUE }).item`),
	template("try and coalesce", `try(local.LABEL.missing, coalesce(null, VALUE, DECOY))`, inputs, "locals { LABEL = {} }"),
	template("list functions", `element(concat([VALUE], flatten([[DECOY]])), 2)`),
	template("string functions", `trimspace(split(":", format("%s: %s ", "Standard", replace("T-TEXT", "/^T-/", "")))[1])`),
	template("jsondecode", `jsondecode(jsonencode({ item = VALUE })).item`),
	template("yamldecode of a file", `yamldecode(file("${path.module}/LABEL.yaml")).item`, "LABEL.yaml", "item: VALUE"),
	template("module output", "module.LABEL_settings.chosen",
		inputs, "module \"LABEL_settings\" {\n  source = \"./modules/LABEL_settings\"\n  given  = VALUE\n}",
		"modules/LABEL_settings/main.tf", "variable \"given\" { default = DECOY }\noutput \"chosen\" { value = var.given }"),
	{"case functions", func(s expressionContext) string {
		if s.value == strings.ToUpper(s.value) {
			return fmt.Sprintf("upper(%q)", strings.ToLower(s.value))
		}
		return s.spell(`substr(lower("A") == "a" ? "-TEXT" : "-OTHER", 1, -1)`)
	}},
}
