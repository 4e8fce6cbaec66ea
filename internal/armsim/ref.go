package armsim

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	subscriptionType = "Microsoft.Resources/subscriptions"
	groupType        = "Microsoft.Resources/resourceGroups"
	// anyType is the collection of all top-level resources in a scope.
	anyType = "Microsoft.Resources/resources"
)

// ref is a parsed ARM path. Without a name it is a collection, or an action
// when it is posted to.
type ref struct {
	id      string
	key     string // The id in lower case.
	armType string
	name    string
	parent  *ref // Nil for a subscription.
}

func (r *ref) below(segments, armType, name string) *ref {
	id := "/" + segments
	if r != nil {
		id = r.id + id
	}
	if name != "" {
		id += "/" + name
	}
	return &ref{id: id, key: strings.ToLower(id), armType: armType, name: name, parent: r}
}

func subscriptionRef(id string) *ref {
	return (*ref)(nil).below("subscriptions", subscriptionType, id)
}

func (r *ref) subscription() *ref {
	for r.parent != nil {
		r = r.parent
	}
	return r
}

func (r *ref) group(name string) *ref { return r.below("resourceGroups", groupType, name) }

func (r *ref) provided(armType, name string) *ref {
	return r.below("providers/"+armType, armType, name)
}

func (r *ref) child(collection, name string) *ref {
	return r.below(collection, r.armType+"/"+collection, name)
}

func (r *ref) is(armType string) bool { return strings.EqualFold(r.armType, armType) }

func (r *ref) isContainer() bool { return r.is(subscriptionType) || r.is(groupType) }

// lastType is the final segment of the type: a collection's or an action's name.
func (r *ref) lastType() string { return r.armType[strings.LastIndexByte(r.armType, '/')+1:] }

// within reports whether key is scope or lies under it.
func within(key, scope string) bool {
	rest, found := strings.CutPrefix(key, scope)
	return found && (rest == "" || rest[0] == '/')
}

func parseRef(path string) (*ref, error) {
	segments := strings.Split(strings.TrimSuffix(strings.TrimPrefix(path, "/"), "/"), "/")
	if len(segments) < 2 || !strings.EqualFold(segments[0], "subscriptions") || slices.Contains(segments, "") {
		return nil, fmt.Errorf("%q is not an ARM path", path)
	}
	r := subscriptionRef(segments[1])
	rest := segments[2:]
	next := func() (segment string) {
		if len(rest) > 0 {
			segment, rest = rest[0], rest[1:]
		}
		return segment
	}
	for len(rest) > 0 {
		switch segment := next(); {
		case strings.EqualFold(segment, "providers") && len(rest) >= 2:
			r = r.provided(next()+"/"+next(), next())
		case strings.EqualFold(segment, "resourceGroups") && r.is(subscriptionType):
			r = r.group(next())
		case strings.EqualFold(segment, "resources") && r.isContainer() && len(rest) == 0:
			r = r.below("resources", anyType, "")
		case r.isContainer():
			return nil, fmt.Errorf("%q names no resource type", path)
		default:
			r = r.child(segment, next())
		}
	}
	return r, nil
}

func parseID(id string) (*ref, error) {
	r, err := parseRef(id)
	if err == nil && r.name == "" {
		return nil, fmt.Errorf("%q is not a resource id", id)
	}
	return r, err
}

// routedPath unescapes each segment of a request's path, but leaves an escaped
// slash as it is: it does not separate segments.
func routedPath(escaped string) string {
	segments := strings.Split(escaped, "/")
	for i, segment := range segments {
		if plain, err := url.PathUnescape(segment); err == nil && !strings.Contains(plain, "/") {
			segments[i] = plain
		}
	}
	return strings.Join(segments, "/")
}
