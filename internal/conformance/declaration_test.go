//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// declaration is a resource block at one moment, before it is spelled out.
type declaration struct {
	label     string
	values    values
	lifecycle lifecycle
	// beside is more HCL for the same module.
	beside string
	// absent leaves the resource block out.
	absent bool
}

type lifecycle struct {
	ignore, triggers                    []string
	ignoreAll                           bool
	preventDestroy, createBeforeDestroy bool
}

// literal spells a value in HCL, and in JSON.
func literal(value string) string {
	if value == "" {
		return "null"
	}
	if _, err := strconv.Atoi(value); err == nil || value == "true" || value == "false" {
		return value
	}
	return strconv.Quote(value)
}

// literals spells the values that are set.
func literals(v values) values {
	expressions := values{}
	for name, value := range v {
		if value != "" {
			expressions[name] = literal(value)
		}
	}
	if v["resource_group_name"] == managedGroup {
		expressions["resource_group_name"] = "azurerm_resource_group.main.name"
	}
	return expressions
}

// body is the inside of a block, which can be written in either syntax.
type body struct {
	// arguments are HCL expressions.
	arguments values
	blocks    []block
	lifecycle lifecycle
}

type block struct {
	// labels starts with the block's type.
	labels []string
	body   body
}

// nest turns arguments named "block.name" into blocks.
func (s *resourceType) nest(arguments values, dynamic bool) body {
	nested, inBlocks := body{arguments: values{}}, map[string]values{}
	for name, expression := range arguments {
		kind, inner, inBlock := strings.Cut(name, ".")
		switch {
		case inBlock && inBlocks[kind] == nil:
			inBlocks[kind] = values{inner: expression}
		case inBlock:
			inBlocks[kind][inner] = expression
		case slices.Contains(s.lists, name):
			nested.arguments[name] = itemsOf(expression)
		default:
			nested.arguments[name] = expression
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(inBlocks)) {
		nested.blocks = append(nested.blocks, s.blocksOf(kind, inBlocks[kind], dynamic)...)
	}
	if s.respell != nil {
		s.respell(nested.arguments)
	}
	return nested
}

func itemsOf(expression string) string {
	return fmt.Sprintf(`flatten([for item in [%s] : split("+", item) if item != null])`, expression)
}

// blocksOf spells the blocks of one kind. With one argument, null means no block.
func (s *resourceType) blocksOf(kind string, arguments values, dynamic bool) []block {
	content := func(index string) values {
		all := literals(s.blocks[kind])
		for name, expression := range all {
			all[name] = strings.ReplaceAll(expression, `"INDEX"`, index)
		}
		maps.Copy(all, arguments)
		return all
	}
	name := slices.Min(slices.Collect(maps.Keys(arguments)))
	items := fmt.Sprintf("[for item in [%s] : item if item != null]", arguments[name])
	switch text, err := strconv.Unquote(arguments[name]); {
	case !slices.Contains(s.repeated, kind) && (!dynamic || len(arguments) > 1):
		return []block{{[]string{kind}, body{arguments: content("")}}}
	case !slices.Contains(s.repeated, kind):
	case err == nil && !dynamic && !strings.ContainsAny(text, "{"):
		var blocks []block
		for i, item := range strings.Split(text, "+") {
			blocks = append(blocks, block{[]string{kind}, body{arguments: content(strconv.Itoa(i)).with(name, literal(item))}})
		}
		return blocks
	default:
		items = itemsOf(arguments[name])
	}
	return []block{{[]string{"dynamic", kind}, body{
		arguments: values{"for_each": items},
		blocks:    []block{{[]string{"content"}, body{arguments: content(kind+".key").with(name, kind+".value")}}},
	}}}
}

func (s *resourceType) resource(label string, b body) block {
	return block{[]string{"resource", s.terraformType, label}, b}
}

func (b block) hcl() string {
	header := b.labels[0]
	for _, label := range b.labels[1:] {
		header += " " + strconv.Quote(label)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(b.body.arguments)) {
		lines = append(lines, name+" = "+b.body.arguments[name])
	}
	for _, inner := range b.body.blocks {
		lines = append(lines, inner.hcl())
	}
	if settings := b.body.lifecycle.arguments(func(item string) string { return item }); len(settings) > 0 {
		lines = append(lines, block{[]string{"lifecycle"}, body{arguments: settings}}.hcl())
	}
	return header + " {\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}

// json spells the block as one member of an object.
func (b block) json() string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(b.body.arguments)) {
		value := b.body.arguments[name]
		if !json.Valid([]byte(value)) || strings.ContainsAny(value, "[{") {
			value = strconv.Quote("${" + value + "}")
		}
		members = append(members, fmt.Sprintf("%q: %s", name, value))
	}
	for _, inner := range b.body.blocks {
		members = append(members, inner.json())
	}
	settings := b.body.lifecycle.arguments(func(item string) string { return strconv.Quote(strings.Trim(item, `"`)) })
	if len(settings) > 0 {
		var inner []string
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			inner = append(inner, fmt.Sprintf("%q: %s", name, settings[name]))
		}
		members = append(members, `"lifecycle": {`+strings.Join(inner, ", ")+"}")
	}
	text := strings.Join(members, ",\n")
	for _, label := range slices.Backward(b.labels) {
		text = fmt.Sprintf("%q: {%s}", label, text)
	}
	return text
}

// arguments spells the settings; reference spells one keyword or reference.
func (l lifecycle) arguments(reference func(string) string) values {
	settings := values{}
	for name, items := range map[string][]string{"ignore_changes": l.ignore, "replace_triggered_by": l.triggers} {
		var spelled []string
		for _, item := range items {
			spelled = append(spelled, reference(item))
		}
		if len(spelled) > 0 {
			settings[name] = "[" + strings.Join(spelled, ", ") + "]"
		}
	}
	if l.ignoreAll {
		settings["ignore_changes"] = reference("all")
	}
	if l.preventDestroy {
		settings["prevent_destroy"] = "true"
	}
	if l.createBeforeDestroy {
		settings["create_before_destroy"] = "true"
	}
	return settings
}
