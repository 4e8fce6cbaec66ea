package armid

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/google/uuid"
)

const maxLength = 2048

// These don't quote the id: it comes from state, and could be anything.
var (
	errEmpty     = errors.New("the state holds no id for the resource")
	errMalformed = errors.New("the id is not that of an Azure resource")
	errTooLong   = fmt.Errorf("the id is longer than the limit of %d bytes", maxLength)
)

// Parse checks that text is the id of a resource in a group, and is safe to
// build a URL from. The SDK's parser lets through segments such as "..".
func Parse(text string) (ID, error) {
	// nameAt is the index of the top-level resource's name.
	const nameAt = 8
	if text == "" {
		return "", errEmpty
	}
	if len(text) > maxLength {
		return "", errTooLong
	}
	s := strings.Split(strings.TrimSuffix(text, "/"), "/")
	if len(s) <= nameAt || len(s)%2 == 0 || s[0] != "" || !strings.EqualFold(s[1], "subscriptions") || !IsGUID(s[2]) ||
		!strings.EqualFold(s[3], "resourceGroups") || !strings.EqualFold(s[5], "providers") {
		return "", errMalformed
	}
	for i := 4; i < len(s); i++ {
		invalid := notInName
		if i > nameAt && i%2 == 0 {
			invalid = notInNestedName
		}
		if strings.Trim(s[i], ". ") == "" || strings.ContainsFunc(s[i], invalid) {
			return "", errMalformed
		}
	}
	s[1], s[3], s[5] = "subscriptions", "resourceGroups", "providers"
	return ID(strings.Join(s, "/")), nil
}

// ParseGroup is [Parse] for the id of a resource group.
func ParseGroup(text string) (ID, error) {
	const member = "/providers/N/t/x"
	if len(text) > maxLength {
		return "", errTooLong
	}
	id, err := Parse(strings.TrimSuffix(text, "/") + member)
	if group := id.Parent(); err == nil && group.Parent().Parent() == "" {
		return group, nil
	}
	return "", errMalformed
}

// IsGUID reports whether text has the form of a subscription's GUID.
func IsGUID(text string) bool { return len(text) == 36 && uuid.Validate(text) == nil }

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.()", r)
}

// The name of a SQL database, for one, can hold spaces and most punctuation.
func notInNestedName(r rune) bool {
	return !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`?%\`, r)
}

// Path returns the id as the escaped path of a URL.
func (id ID) Path() string { return strings.ReplaceAll(url.PathEscape(string(id)), "%2F", "/") }
