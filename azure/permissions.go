package azure

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/wildcard"
)

const (
	permissionType       = "Microsoft.Authorization/permissions"
	permissionAPIVersion = "2022-04-01"
)

// Permissions are what the identity's roles allow at one scope. A deny
// assignment or a policy can still refuse a call that they allow.
type Permissions struct{ roles []role }

type role struct{ Actions, NotActions []string }

// Allow reports whether any role grants an action, such as
// "Microsoft.Authorization/locks/write".
func (p Permissions) Allow(action string) bool {
	covers := func(pattern string) bool { return wildcard.Match(strings.ToLower(pattern), strings.ToLower(action)) }
	return slices.ContainsFunc(p.roles, func(r role) bool {
		return slices.ContainsFunc(r.Actions, covers) && !slices.ContainsFunc(r.NotActions, covers)
	})
}

// Permissions reads what the identity may do to a resource, given by its id,
// through roles on it and on every scope above it.
func (c *Client) Permissions(ctx context.Context, resourceID string) (Permissions, error) {
	id, err := armid.Parse(resourceID)
	if err != nil {
		return Permissions{}, err
	}
	var roles []role
	op, path := readOf(id.Subscription(), permissionType), id.Path()+"/providers/"+permissionType
	err = c.newSession().list(ctx, op, path, permissionAPIVersion, func(body []byte) (string, int, error) {
		var page struct {
			Value    []role
			NextLink string
		}
		if json.Unmarshal(body, &page) != nil || page.Value == nil {
			return "", 0, errUnexpected
		}
		roles = append(roles, page.Value...)
		return page.NextLink, len(roles), nil
	})
	if err != nil {
		return Permissions{}, err
	}
	return Permissions{roles}, nil
}
