package armsim

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const changeType = "Microsoft.Resources/changes"

// Actor is who a change is put down to: an e-mail address or an app id, and a
// client such as "Azure Portal".
type Actor struct{ Name, Client string }

var (
	// systemActor is Azure itself, at work in the background.
	systemActor = Actor{Name: "System", Client: "Unknown"}
	// callerActor makes the changes that arrive over HTTPS.
	callerActor = Actor{Name: ClientID, Client: "Azure SDK"}
)

// history is the resourcechanges table.
type history struct {
	// portal stands behind the Go methods, and acting overrides it for a while.
	portal, acting Actor
	changes        []change
}

// change lacks a before if it is a creation, and an after if it is a deletion.
type change struct {
	before, after *resource
	by            Actor
	at            time.Time
}

// SetActor says who makes the changes of the Go methods from now on. While it is
// the zero Actor, as at the start, no change of any kind is recorded.
func (s *Server) SetActor(actor Actor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history.portal = actor
}

// actAs puts changes down to an actor until the function returned is called.
func (s *Server) actAs(actor Actor) (done func()) {
	s.history.acting = actor
	return func() { s.history.acting = Actor{} }
}

func (s *Server) recordChange(before, after *resource) {
	h := &s.history
	added := change{before: before, after: after, by: cmp.Or(h.acting, h.portal), at: s.now().UTC().Truncate(time.Millisecond)}
	if h.portal == (Actor{}) || !added.target().indexed() {
		return
	}
	if n := len(h.changes); n > 0 && !added.at.After(h.changes[n-1].at) {
		added.at = h.changes[n-1].at.Add(time.Millisecond)
	}
	h.changes = append(h.changes, added)
}

func (c change) target() *ref { return cmp.Or(c.after, c.before).ref }

func (c change) row(number int) *row {
	target := c.target()
	id, armType := target.provided(changeType, strconv.Itoa(number)).id, strings.ToLower(changeType)
	return &row{id: id, armType: armType, load: func() object {
		kind, changes := "Update", object{}
		switch {
		case c.before == nil:
			kind = "Create"
		case c.after == nil:
			kind = "Delete"
		default:
			changes = differences(c.before.decoded(), c.after.decoded())
		}
		return object{"id": id, "type": armType, "properties": object{
			"targetResourceId": target.id, "targetResourceType": strings.ToLower(target.armType), "changeType": kind, "changes": changes,
			"changeAttributes": object{
				"timestamp": c.at.Format("2006-01-02T15:04:05.000Z"), "changedBy": c.by.Name, "clientType": c.by.Client,
			},
		}}
	}}
}

func differences(before, after object) object {
	was, is, changes := object{}, object{}, object{}
	flatten("", before, was)
	flatten("", after, is)
	for _, leaves := range []object{was, is} {
		for path := range leaves {
			if was[path] != is[path] {
				changes[path] = object{"previousValue": was[path], "newValue": is[path]}
			}
		}
	}
	return changes
}

// flatten gives each scalar as text, under a path such as "properties.rules[0].name".
func flatten(path string, value any, leaves object) {
	switch value := value.(type) {
	case nil:
	case object:
		for name, member := range value {
			flatten(strings.TrimPrefix(path+"."+name, "."), member, leaves)
		}
	case []any:
		for i, element := range value {
			flatten(fmt.Sprintf("%s[%d]", path, i), element, leaves)
		}
	default:
		leaves[path] = asText(value)
	}
}
