package azapi

import (
	"maps"
	"slices"
	"strconv"
	"strings"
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

func isList(value Value) bool {
	_, is := value.(List)
	return is
}
