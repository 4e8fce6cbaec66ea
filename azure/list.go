package azure

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

const (
	maxPages = 1000
	// Empty pages are legal, but each one costs quota.
	maxBarrenPages = 20
)

// item is what is kept of one ARM body.
type item struct {
	id     string
	values compare.Values
}

// listing is a list. If err is set it has only the pages that came before.
type listing struct {
	items table
	err   error
}

// bodyReader cuts ARM bodies down to their id and some paths.
type bodyReader struct {
	picker *jsonpath.Picker
	// paths are all that an item can have, the id first.
	paths []string
}

func newBodyReader(paths []string) bodyReader {
	selection := jsonpath.Selection{Paths: slices.Concat(paths, []string{"id"}), Raw: []string{compare.TagsKey}}
	return bodyReader{jsonpath.Compile(selection), slices.Concat([]string{"id", compare.TagsKey}, paths)}
}

func (r bodyReader) item(d *jsontext.Decoder) (item, error) {
	values, err := r.picker.Pick(d)
	if tags, present := values[compare.TagsKey]; present {
		values[compare.TagsKey] = compare.Fingerprint([]byte(tags))
	}
	return item{values["id"], values}, err
}

// page reports false unless the body is a whole page of a list.
func (r bodyReader) page(body []byte) (items []item, nextLink string, ok bool) {
	d := jsonpath.FromBytes(body)
	err := jsonpath.Members(d, func(name []byte) (err error) {
		switch string(name) {
		case "value":
			ok = true
			return jsonpath.Elements(d, func() error {
				found, err := r.item(d)
				ok = ok && found.id != ""
				items = append(items, found)
				return err
			})
		case "nextLink":
			nextLink, err = jsonpath.Text(d)
			return err
		}
		return jsonpath.Skip(d)
	})
	return items, nextLink, ok && err == nil
}

// list follows a list's pages. The SDK's pagers would loop for ever, and would
// send the token to any host that a page names.
func (s *session) list(ctx context.Context, op operation, link string, paths []string) listing {
	op.list = true
	quota, began := s.tabFor(op), s.now()
	if err := quota.beginList(); err != nil {
		return listing{err: err}
	}
	reader := newBodyReader(paths)
	all := reader.newTable()
	visited := map[string]bool{}
	for barren := 0; ; {
		visited[link] = true
		body, err := s.get(ctx, op, link)
		if err != nil {
			return listing{all, err}
		}
		items, next, ok := reader.page(body)
		if !ok {
			return listing{all, op.unintelligible()}
		}
		known := all.size()
		for _, found := range items {
			all.add(found)
		}
		if next == "" {
			quota.endList(began, len(visited), all.size())
			return listing{items: all}
		}
		if barren++; all.size() > known {
			barren = 0
		}
		if link, ok = s.ownLink(next); !ok {
			return listing{all, op.garbled("a list from Azure continues on another host, where azdrift does not follow")}
		}
		if visited[link] || barren > maxBarrenPages || len(visited) >= maxPages {
			return listing{all, op.garbled("a list from Azure loops or does not end")}
		}
	}
}

// ownLink returns a nextLink ready to send, if it stays on the ARM endpoint.
func (c *Client) ownLink(next string) (string, bool) {
	link, err := runtime.EncodeQueryParams(next)
	if err != nil {
		return "", false
	}
	u, err := url.Parse(link)
	return link, err == nil && u.Scheme == "https" && u.User == nil &&
		strings.EqualFold(u.Hostname(), c.endpoint.Hostname()) && cmp.Or(u.Port(), "443") == cmp.Or(c.endpoint.Port(), "443")
}
