package secret

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// A lone path segment or query value shorter than this is too common a string
// to blank out wherever it occurs: "1", "api", "run".
const shortestToken = 6

// ScrubURL returns err with the userinfo, path, query and fragment of address
// removed from its message, whole or in pieces, escaped or not. The host stays.
//
// [errors.Is] sees through the result. [errors.As] and [errors.Unwrap] do not,
// since what they found would print the URL again.
func ScrubURL(err error, address Value) error {
	if err == nil {
		return nil
	}
	var pairs []string
	for _, part := range spellings(secretParts(address.Reveal())) {
		pairs = append(pairs, part, redacted)
	}
	message := strings.NewReplacer(pairs...).Replace(err.Error())
	return &scrubbedError{message: message, is: func(target error) bool { return errors.Is(err, target) }}
}

type scrubbedError struct {
	message string
	is      func(error) bool
}

func (e *scrubbedError) Error() string        { return e.message }
func (e *scrubbedError) Is(target error) bool { return e.is(target) }

func secretParts(address string) []string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		// There is no telling which part is the host.
		return append(tokens(address), address)
	}
	parts := []string{u.RawQuery, u.EscapedFragment()}
	if path := u.EscapedPath(); path != "/" {
		parts = append(parts, path)
	}
	if u.User != nil {
		password, _ := u.User.Password()
		basicAuth := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		parts = append(parts, u.User.String(), u.User.Username(), password, basicAuth)
	}
	return append(parts, tokens(u.EscapedPath()+"?"+u.RawQuery)...)
}

func tokens(text string) []string {
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/?&=#:@", r) })
	return slices.DeleteFunc(fields, func(field string) bool { return len(field) < shortestToken })
}

// spellings lists the longest first, so that a piece never wins over the whole.
func spellings(parts []string) []string {
	var all []string
	for _, part := range parts {
		all = append(all, part, url.QueryEscape(part))
		if plain, err := url.PathUnescape(part); err == nil {
			all = append(all, plain, url.QueryEscape(plain))
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(all, func(s string) bool { return s == "" })
}
