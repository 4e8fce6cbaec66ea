package azapi

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/catalog"
)

// Text spells what a dotted path reaches in a body, as compare.Values does. Unless the
// path is harmless, only a boolean is left readable.
func Text(body Value, path string) string {
	var items []string
	var read func(value Value, rest string)
	read = func(value Value, rest string) {
		key, deeper, _ := strings.Cut(rest, ".")
		if list, isList := value.(List); isList && len(list) > 0 {
			for _, item := range list {
				read(item, rest)
			}
		} else if rest != "" {
			read(asObject(value)[key], deeper)
		} else {
			items = append(items, scalarText(value, catalog.HarmlessInBody(path)))
		}
	}
	read(body, path)
	return strings.Join(items, catalog.ListSeparator)
}

func scalarText(value Value, harmless bool) (text string) {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	case string:
		text = value
	case Object:
		return conceal(sum(concealAll(value)))
	}
	if harmless {
		return text
	}
	return conceal(text)
}

// Literal spells the value at a dotted path as HCL, which keeps its type. It is "" unless
// that is a boolean or harmless. inItems means that the path leads into the items of a list.
func Literal(body Value, path string) (literal string, inItems bool) {
	for key := range strings.SplitSeq(path, ".") {
		if isList(body) {
			return "", true
		}
		body = asObject(body)[key]
	}
	spell := func(value Value) string {
		text := scalarText(value, catalog.HarmlessInBody(path))
		if _, isText := value.(string); isText && !isConcealed(text) {
			return addrs.Quote(text)
		}
		return text
	}
	if list, isList := body.(List); isList {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = spell(item)
		}
		literal = "[" + strings.Join(items, ", ") + "]"
	} else {
		literal = spell(body)
	}
	if catalog.IsConcealed(literal) {
		return "", false
	}
	return literal, false
}

// overlaid gives a body some values that are known only as text. Another body shows their
// shape. Unless add is set, it only changes what the body has.
func overlaid(body Value, values map[string]string, like Value, add bool) Value {
	for _, dotted := range slices.Sorted(maps.Keys(values)) {
		text, old := values[dotted], Text(body, dotted)
		if text == "" || text == old || old == "" && !add {
			continue
		}
		var path Path
		var own, model Value
		for key := range strings.SplitSeq(dotted, ".") {
			path = path.Then(key)
			own, _ = get(body, path)
			if model, _ = get(like, path); isList(own) || isList(model) {
				break
			}
		}
		if Text(like, dotted) != text {
			model = spelled(text, strings.Split(dotted, ".")[len(path):], own, model)
		}
		body = with(body, path, model, true)
	}
	return body
}

// spelled turns a text into a value of the same type as the examples. Inside is the path within a list's items.
func spelled(text string, inside Path, examples ...Value) Value {
	if at := slices.IndexFunc(examples, isList); at >= 0 {
		items, list := catalog.Items(text), List{}
		for i, item := range items {
			outer, _ := get(examples[at], Path{Index(i)})
			example, _ := get(examples[at], append(Path{Index(0)}, inside...))
			if item != "" {
				outer = with(outer, inside, spelled(item, nil, example), true)
			}
			list = append(list, outer)
		}
		return list
	}
	if !slices.ContainsFunc(examples, func(example Value) bool { _, isText := example.(string); return isText }) {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
		if text == "true" || text == "false" {
			return text == "true"
		}
	}
	return text
}
