package azapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
)

// reader is how the provider takes Azure's values into a body.
type reader struct {
	ignoreCasing, ignoreMissing, ignoreNull bool
	// listIDs has, by dotted path, the members that identify a list's items.
	listIDs          Object
	ignoreOtherItems []string
}

func readerOf(arguments Object) reader {
	return reader{
		arguments[ignoreCasing] == "true", arguments[ignoreMissing] != "false", arguments[ignoreNull] == "true",
		asObject(arguments[listIDs]), texts(arguments[ignoreOtherItems]),
	}
}

func isRedacted(text string) bool { return text == "<redacted>" || strings.Trim(text, "*") == "" }

// read returns a body with the live values of the members that it has.
func (r reader) read(own, live Value, path Path) Value {
	switch own := own.(type) {
	case Object:
		if live, isObject := live.(Object); isObject {
			return r.readObject(own, live, path)
		}
	case List:
		if live, isList := live.(List); isList {
			return r.readList(own, live, path)
		}
	case string:
		text, isText := live.(string)
		if isText && !equal(own, text) && (r.ignoreCasing && equalFold(own, text) || r.ignoreMissing && isRedacted(text)) {
			return own
		}
	}
	return live
}

func (r reader) readObject(own, live Object, path Path) Object {
	result := make(Object, len(own))
	for key, value := range own {
		switch {
		case value == nil && r.ignoreNull:
			result[key] = nil
		case live[key] != nil:
			result[key] = r.read(value, live[key], path.Then(key))
		case r.ignoreMissing || isZero(value):
			result[key] = value
		default:
			result[key] = nil
		}
	}
	return result
}

// isZero leaves out the number 0, as the provider does.
func isZero(value Value) bool {
	return value == nil || value == false || value == "" || equal(value, Object{}) || equal(value, List{})
}

func (r reader) readList(own, live List, path Path) List {
	members, _ := r.listIDs[path.String()].(string)
	if !haveIDs(own, live, members) {
		if len(own) != len(live) {
			return live
		}
		return mapList(own, func(i int, item Value) Value { return r.read(item, live[i], path) })
	}
	result, left := List{}, slices.Clone(live)
	for _, item := range own {
		if match, found := take(&left, item, members); found {
			result = append(result, r.read(item, match, path))
		}
	}
	if slices.Contains(r.ignoreOtherItems, path.String()) {
		return result
	}
	return append(result, left...)
}

func haveIDs(a, b List, members string) bool {
	return len(a) > 0 && len(b) > 0 && idOf(a[0], members) != "" && idOf(b[0], members) != ""
}

// idOf identifies an item by the members listed, or else by its name.
func idOf(item Value, members string) string {
	if strings.TrimSpace(members) == "" {
		members = "name"
	}
	var id []string
	for member := range strings.SplitSeq(members, ",") {
		text, _ := asObject(item)[strings.TrimSpace(member)].(string)
		id = append(id, conceal(text))
	}
	return strings.TrimRight(strings.Join(id, ","), ",")
}

// take removes an item's counterpart from a list.
func take(list *List, item Value, members string) (match Value, found bool) {
	at := slices.IndexFunc(*list, func(other Value) bool { return equal(item, other) })
	if id := idOf(item, members); at < 0 && id != "" {
		at = slices.IndexFunc(*list, func(other Value) bool { return idOf(other, members) == id })
	}
	if at < 0 {
		return nil, false
	}
	match = (*list)[at]
	*list = slices.Delete(*list, at, at+1)
	return match, true
}

// merged lays one value over another.
func merged(under, over Value) Value {
	switch over := over.(type) {
	case Object:
		result := Object{}
		maps.Copy(result, asObject(under))
		for key, value := range over {
			result[key] = merged(result[key], value)
		}
		return result
	case List:
		under, _ := under.(List)
		if haveIDs(under, over, "") {
			left := slices.Clone(over)
			result := mapList(under, func(_ int, item Value) Value {
				if match, found := take(&left, item, ""); found {
					return merged(item, match)
				}
				return item
			})
			return append(result, left...)
		}
		if len(under) == len(over) {
			return mapList(over, func(i int, item Value) Value { return merged(under[i], item) })
		}
	}
	return over
}

// keeping returns a body with the values of another at the paths of ignore_body_changes
// that both have.
func keeping(body, other Value, paths []string) Value {
	for _, dotted := range paths {
		path := Path(strings.Split(dotted, "."))
		own, _ := get(body, path)
		if kept, found := get(other, path); found && own != nil {
			body = with(body, path, kept, true)
		}
	}
	return body
}

// ignoring applies ignore_changes to the arguments of a configuration.
func ignoring(config, prior Object, entries []Ignored) Object {
	for _, entry := range entries {
		kept, inPrior := get(prior, entry.Path)
		if _, inConfig := get(config, entry.Path); entry.Key || len(entry.Path) == 1 || inPrior && inConfig {
			config = asObject(with(config, entry.Path, kept, inPrior))
		}
	}
	return config
}

// refreshed returns the arguments as state has them after a refresh.
func (r Resource) refreshed(state Object, live Value) Object {
	prior, stored := maps.Clone(state), bodyOf(state)
	if r.State != nil {
		prior[Body] = readerOf(state).read(stored, keeping(live, stored, texts(state[IgnoreBodyChanges])), nil)
	} else {
		// The provider takes in all that a body can set.
		prior[Body] = live
		for _, dotted := range slices.Concat(r.ReadOnly, []string{"id", "name", "type", "location", "systemData", catalog.Tags, identity}) {
			prior[Body] = with(prior[Body], strings.Split(dotted, "."), nil, false)
		}
	}
	if r.Live == nil {
		return prior
	}
	prior[catalog.Tags] = concealAll(converted(asObject(live)[catalog.Tags]))
	hasIdentity := func(value Value) bool {
		kind := Text(value, "identity.type")
		return kind != "" && !equalFold(kind, "None")
	}
	if asObject(stored)[identity] == nil && hasIdentity(live) != hasIdentity(state) {
		prior[identity] = asObject(live)[identity]
	}
	return prior
}
