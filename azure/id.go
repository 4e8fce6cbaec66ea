package azure

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"
)

// These don't quote the id: it comes from state, and could be anything.
var (
	errNoID           = errors.New("the state holds no id for the resource")
	errMalformedID    = errors.New("the id is not that of an Azure resource")
	errWrongType      = errors.New("the id is that of another type of Azure resource")
	errNoSubscription = errors.New("the subscription id is not a GUID")
)

// resourceID is a checked id of a resource in a group. The SDK's parser would
// let through segments, such as "..", that change what a URL names.
type resourceID struct {
	subscription, group, namespace string
	// steps are a type and a name, and another pair for each level of nesting.
	steps []string
}

func parseID(text string) (resourceID, error) {
	const (
		maxLength = 2048
		stepsAt   = 7
	)
	if text == "" {
		return resourceID{}, errNoID
	}
	if len(text) > maxLength {
		return resourceID{}, errMalformedID
	}
	s := strings.Split(strings.TrimSuffix(text, "/"), "/")
	if len(s) < stepsAt+2 || len(s)%2 == 0 || s[0] != "" || !strings.EqualFold(s[1], "subscriptions") || !isGUID(s[2]) ||
		!strings.EqualFold(s[3], "resourceGroups") || !strings.EqualFold(s[5], "providers") {
		return resourceID{}, errMalformedID
	}
	for i := 4; i < len(s); i++ {
		foreign := notInName
		if i > stepsAt+1 && i%2 == 0 {
			foreign = notInNestedName
		}
		if strings.Trim(s[i], ". ") == "" || strings.ContainsFunc(s[i], foreign) {
			return resourceID{}, errMalformedID
		}
	}
	return resourceID{subscription: s[2], group: s[4], namespace: s[6], steps: s[stepsAt:]}, nil
}

func parseIDOf(text, armType string) (resourceID, error) {
	id, err := parseID(text)
	if err == nil && !strings.EqualFold(id.armType(), armType) {
		return resourceID{}, errWrongType
	}
	return id, err
}

func isGUID(text string) bool { return len(text) == 36 && uuid.Validate(text) == nil }

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.()", r)
}

// The name of a SQL database, for one, can hold spaces and most signs.
func notInNestedName(r rune) bool {
	return !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`?%\`, r)
}

func (id resourceID) name() string { return id.steps[len(id.steps)-1] }
func (id resourceID) nested() bool { return len(id.steps) > 2 }

func (id resourceID) armType() string {
	armType := id.namespace
	for i := 0; i < len(id.steps); i += 2 {
		armType += "/" + id.steps[i]
	}
	return armType
}

func (id resourceID) segments() []string {
	return slices.Concat([]string{"", "subscriptions", id.subscription, "resourceGroups", id.group, "providers", id.namespace}, id.steps)
}

func (id resourceID) String() string { return strings.Join(id.segments(), "/") }

// path is the id as part of a URL.
func (id resourceID) path() string { return escapePath(id.segments()) }

// listPath is where the resource is listed: its parent, or else its subscription.
func (id resourceID) listPath() string {
	if id.nested() {
		segments := id.segments()
		return escapePath(segments[:len(segments)-1])
	}
	return "/subscriptions/" + id.subscription + "/providers/" + id.namespace + "/" + id.steps[0]
}

func escapePath(segments []string) string {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return strings.Join(escaped, "/")
}
