package armsim

import (
	"net/http"
	"slices"
	"strings"
)

type denial struct{ action, scope string }

// Deny takes a right, such as Microsoft.Storage/storageAccounts/read, away at
// a scope and below. The action may end in *, and the scope "" is everywhere.
// Requests there get 403, whether or not the resource exists; a list from
// further up leaves those resources out. The function returned grants it again.
func (s *Server) Deny(action, scope string) (allow func()) {
	added := &denial{action: strings.ToLower(action), scope: strings.TrimSuffix(strings.ToLower(scope), "/")}
	return addUntilRemoved(&s.mu, &s.denials, added)
}

func (s *Server) denied(action, key string) bool {
	return slices.ContainsFunc(s.denials, func(d *denial) bool {
		if !within(key, d.scope) {
			return false
		}
		if prefix, wild := strings.CutSuffix(d.action, "*"); wild {
			return strings.HasPrefix(strings.ToLower(action), prefix)
		}
		return strings.EqualFold(action, d.action)
	})
}

// actionOf names the right that a request needs.
func actionOf(c *call) string {
	armType := c.target.armType
	if c.target.is(groupType) {
		armType = subscriptionType + "/resourceGroups"
	}
	switch c.Method {
	case http.MethodPut, http.MethodPatch:
		return armType + "/write"
	case http.MethodDelete:
		return armType + "/delete"
	case http.MethodPost:
		return armType + "/action"
	}
	return armType + "/read"
}

func (s *Server) authorize(c *call) *reply {
	scope := c.target
	if scope.name == "" {
		scope = scope.parent
	}
	if !s.denied(actionOf(c), scope.key) {
		return nil
	}
	return failure(http.StatusForbidden, "AuthorizationFailed",
		"The client '%s' with object id '%s' does not have authorization to perform action '%s' over scope '%s' or the scope is invalid. "+
			"If access was recently granted, please refresh your credentials.", ClientID, objectID, actionOf(c), scope.id)
}
