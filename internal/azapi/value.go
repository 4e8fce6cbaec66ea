package azapi

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/azdrift/azdrift/internal/addrs"
	"github.com/azdrift/azdrift/internal/catalog"
)

// Value is decoded JSON, which is what the provider works on. No function changes one.
type Value = any

// Object is a JSON object.
type Object = map[string]Value

// List is a JSON array.
type List = []Value

// Unknown stands for a part of a configuration that could not be evaluated.
const Unknown = concealedMark + "unknown"

// Path leads into a value by keys, and by indexes as [Index] spells them.
type Path []string

// Index returns the step to an item of a list.
func Index(i int) string { return "[" + strconv.Itoa(i) + "]" }

func indexOf(step string) (i int, isIndex bool) {
	digits, opened := strings.CutPrefix(step, "[")
	i, err := strconv.Atoi(strings.TrimSuffix(digits, "]"))
	return i, opened && err == nil && i >= 0
}

// Then returns the path one step further.
func (p Path) Then(step string) Path { return append(slices.Clip(p), step) }

// String joins the keys with dots, and leaves out the indexes.
func (p Path) String() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(p), func(step string) bool { return strings.HasPrefix(step, "[") }), ".")
}

func get(value Value, path Path) (Value, bool) {
	for _, step := range path {
		found := false
		switch outer := value.(type) {
		case Object:
			value, found = outer[step]
		case List:
			if i, isIndex := indexOf(step); isIndex && i < len(outer) {
				value, found = outer[i], true
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// with returns a value that has another at a path, or nothing there unless present.
func with(outer Value, path Path, value Value, present bool) Value {
	if len(path) == 0 {
		return value
	}
	if list, isList := outer.(List); isList {
		if i, isIndex := indexOf(path[0]); isIndex && i < len(list) {
			list = slices.Clone(list)
			list[i] = with(list[i], path[1:], value, present)
		}
		return list
	}
	object := Object{}
	maps.Copy(object, asObject(outer))
	if _, has := object[path[0]]; present || has && len(path) > 1 {
		object[path[0]] = with(object[path[0]], path[1:], value, present)
	} else {
		delete(object, path[0])
	}
	return object
}

func asObject(value Value) Object {
	object, _ := value.(Object)
	return object
}

func mapList(list List, change func(i int, item Value) Value) List {
	changed := make(List, len(list))
	for i, item := range list {
		changed[i] = change(i, item)
	}
	return changed
}

// mapLeaves returns a copy in which change has replaced each scalar and null.
func mapLeaves(value Value, path Path, change func(Value, Path) Value) Value {
	switch value := value.(type) {
	case Object:
		changed := make(Object, len(value))
		for key, element := range value {
			changed[key] = mapLeaves(element, path.Then(key), change)
		}
		return changed
	case List:
		return mapList(value, func(i int, item Value) Value { return mapLeaves(item, path.Then(Index(i)), change) })
	}
	return change(value, path)
}

func clone(value Value) Value {
	return mapLeaves(value, nil, func(leaf Value, _ Path) Value { return leaf })
}

// leaves returns, in order, the paths of the scalars and nulls that pass a test.
func leaves(value Value, test func(Value, Path) bool) (paths []Path) {
	mapLeaves(value, nil, func(leaf Value, path Path) Value {
		if test(leaf, path) {
			paths = append(paths, path)
		}
		return nil
	})
	slices.SortFunc(paths, slices.Compare)
	return paths
}

func unknowns(value Value) []Path {
	return leaves(value, func(leaf Value, _ Path) bool { return leaf == Unknown })
}

func equal(a, b Value) bool {
	switch a := a.(type) {
	case Object:
		other, isObject := b.(Object)
		return isObject && maps.EqualFunc(a, other, equal)
	case List:
		other, isList := b.(List)
		return isList && slices.EqualFunc(a, other, equal)
	case string:
		other, isText := b.(string)
		return isText && (a == other || isConcealed(a) != isConcealed(other) && conceal(a) == conceal(other))
	}
	return a == b
}

// differences returns the paths at which two values differ. They end at a list whose length does.
func differences(a, b Value, path Path) (paths []Path) {
	if equal(a, b) {
		return nil
	}
	first, _ := a.(List)
	if second, _ := b.(List); len(first) == len(second) {
		for i := range first {
			paths = append(paths, differences(first[i], second[i], path.Then(Index(i)))...)
		}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(asObject(a))), maps.Keys(asObject(b)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		paths = append(paths, differences(asObject(a)[key], asObject(b)[key], path.Then(key))...)
	}
	if len(paths) == 0 {
		return []Path{path}
	}
	return paths
}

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

// concealedMark is the one that [catalog.IsConcealed] knows.
const (
	concealedMark = "\x00"
	digestSize    = 8
)

func isConcealed(text string) bool { return strings.HasPrefix(text, concealedMark) }

// conceal leaves two digests of a text: without its letter case, and with it.
func conceal(text string) string {
	if text == "" || isConcealed(text) {
		return text
	}
	folded, exact := sha256.Sum256([]byte(strings.ToLower(text))), sha256.Sum256([]byte(text))
	return concealedMark + hex.EncodeToString(folded[:digestSize]) + hex.EncodeToString(exact[:digestSize])
}

func equalFold(a, b string) bool {
	a, b = conceal(a), conceal(b)
	n := min(len(a), len(b), len(concealedMark)+hex.EncodedLen(digestSize))
	return a == b || n > 0 && a[:n] == b[:n]
}

func concealUnless(value Value, keep func(text string, path Path) bool) Value {
	return mapLeaves(value, nil, func(leaf Value, path Path) Value {
		if text, isText := leaf.(string); isText && !keep(text, path) {
			return conceal(text)
		}
		return leaf
	})
}

func concealAll(value Value) Value {
	return concealUnless(value, func(string, Path) bool { return false })
}

func concealBody(body Value, texts []string) Value {
	queries := parse(texts)
	return concealUnless(body, func(text string, path Path) bool {
		dotted := path.String()
		return isRedacted(text) || catalog.HarmlessInBody(dotted) || queries.lookInto(dotted)
	})
}
