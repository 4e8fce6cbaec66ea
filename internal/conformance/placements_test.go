//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"strings"
)

// twinSuffix ends the name of a resource's second instance, which is configured
// with the decoy and left alone in Azure.
const twinSuffix = "b"

// placement is one way to put a resource into a configuration.
type placement struct {
	name           string
	inModule, twin bool
	// write declares the resource, given the root module's expression for the
	// focus, and returns the address of the instance that has that value.
	write func(p *draft, c *config, d declaration, value string) string
}

// body spells a declaration with value for the focus, and with more arguments.
func (p *draft) body(d declaration, value string, more values) body {
	arguments := literals(d.values)
	omitted := d.values[p.focus] == ""
	if !omitted || p.explicitNull {
		arguments[p.focus] = value
	}
	for name, expression := range more {
		arguments[name] = expression
	}
	b := p.nest(arguments, p.dynamic || omitted)
	b.lifecycle = d.lifecycle
	return b
}

// declare writes the resource into file and returns its address in that module.
func (p *draft) declare(c *config, file string, d declaration, value string, more values) string {
	if !d.absent {
		c.add(file, "%s", p.resource(d.label, p.body(d, value, more)).hcl())
	}
	c.add(file, "%s", d.beside)
	return p.terraformType + "." + d.label
}

func suffixed(d declaration, suffix string) string {
	return fmt.Sprintf(`"%s${%s}"`, d.values["name"], suffix)
}

func moduleCall(name, source string, arguments values) string {
	return block{[]string{"module", name}, body{arguments: arguments.with("source", literal(source))}}.hcl()
}

// module writes a module that holds the resource and takes the focus as var.setting.
func (p *draft) module(c *config, d declaration) string {
	file := "modules/" + p.label + "/main.tf"
	c.add(file, "variable \"setting\" { default = %s }", literal(p.decoy))
	return p.declare(c, file, d, "var.setting", nil)
}

var placements = []placement{
	{name: "root module", write: func(p *draft, c *config, d declaration, value string) string {
		return p.declare(c, p.label+".tf", d, value, nil)
	}},
	{name: "conditional count", write: func(p *draft, c *config, d declaration, value string) string {
		return p.declare(c, p.label+".tf", d, value, values{"count": `terraform.workspace == "scratch" ? 0 : 1`}) + "[0]"
	}},
	{name: "count", twin: true, write: func(p *draft, c *config, d declaration, value string) string {
		return p.declare(c, p.label+".tf", d, fmt.Sprintf("[%s, %s][count.index]", literal(p.decoy), value), values{
			"count": "2",
			"name":  suffixed(d, fmt.Sprintf(`count.index == 0 ? %q : ""`, twinSuffix)),
		}) + "[1]"
	}},
	{name: "for_each", twin: true, write: func(p *draft, c *config, d declaration, value string) string {
		return p.declare(c, p.label+".tf", d, "each.value.setting", values{
			"for_each": fmt.Sprintf(`{ "eu.main" = { suffix = "", setting = %s }, other = { suffix = %q, setting = %s } }`, value, twinSuffix, literal(p.decoy)),
			"name":     suffixed(d, "each.value.suffix"),
		}) + `["eu.main"]`
	}},
	{name: "module", inModule: true, write: func(p *draft, c *config, d declaration, value string) string {
		c.add(p.label+".tf", "%s", moduleCall(p.label, "./modules/"+p.label, values{"setting": value}))
		return "module." + p.label + "." + p.module(c, d)
	}},
	{name: "nested modules with for_each and count", inModule: true, write: func(p *draft, c *config, d declaration, value string) string {
		outer := "modules/" + p.label + "_outer"
		c.add(p.label+".tf", "%s", moduleCall(p.label, "./"+outer, values{
			"for_each": `toset(["team"])`,
			"settings": fmt.Sprintf("{ team = [%s] }[each.key]", value),
		}))
		c.add(outer+"/main.tf", "variable \"settings\" {}\n%s", moduleCall("inner", "../"+p.label, values{
			"count":   "length(var.settings)",
			"setting": "var.settings[count.index]",
		}))
		return "module." + p.label + `["team"].module.inner[0].` + p.module(c, d)
	}},
	{name: ".tf.json", write: func(p *draft, c *config, d declaration, value string) string {
		if !d.absent {
			c.add(p.label+".tf.json", "{%s}", p.resource(d.label, p.body(d, value, nil)).json())
		}
		d.absent = true
		return p.declare(c, p.label+".tf", d, value, nil)
	}},
	{name: "override file", write: func(p *draft, c *config, d declaration, value string) string {
		if d.absent || d.values[p.focus] == "" {
			return p.declare(c, p.label+".tf", d, value, nil)
		}
		// An override replaces a whole block, so it must repeat the block's other arguments.
		arguments := literals(d.values)
		maps.DeleteFunc(arguments, func(name, _ string) bool { return !strings.HasPrefix(name, p.focusArgument()+".") })
		override := p.nest(arguments.with(p.focus, value), p.dynamic)
		c.add(p.label+"_override.tf", "%s", p.resource(d.label, override).hcl())
		return p.declare(c, p.label+".tf", d, literal(p.decoy), nil)
	}},
}
