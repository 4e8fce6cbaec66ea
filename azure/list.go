package azure

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/azapi"
	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/httpx"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

const (
	maxPages = 1000
	// Pages that add nothing are legal, but each one costs quota.
	maxEmptyPages = 20
)

// item is what is kept of one ARM body.
type item struct {
	id     string
	values compare.Values
	// tags is their JSON, which no table keeps, and keptTags is as in [compare.Live].
	tags, keptTags string
}

// bodyReader cuts ARM bodies down to their id and the paths that a type watches.
// The SDK's models would take far more time and memory, and drop unknown fields.
type bodyReader struct {
	picker *jsonpath.Picker
	// whole is nil unless the whole body matters.
	whole   func(body []byte) string
	tagKeys []string
}

func (s *session) newBodyReader(t *compare.Type) bodyReader {
	selection := jsonpath.Selection{Paths: slices.Concat(t.ARMPaths(), []string{"id"}), Raw: []string{compare.TagsKey}}
	return bodyReader{jsonpath.Compile(selection), t.BodyReader(), s.tagKeys}
}

func (r bodyReader) item(d *jsontext.Decoder) (item, error) {
	var body jsontext.Value
	if r.whole != nil {
		var err error
		if body, err = d.ReadValue(); err != nil {
			return item{}, err
		}
		d = jsonpath.FromBytes(body)
	}
	values, err := r.picker.Pick(d)
	if r.whole != nil && err == nil {
		values[azapi.Key] = r.whole(body)
	}
	tags, present := values[compare.TagsKey]
	if present {
		values[compare.TagsKey] = compare.Fingerprint([]byte(tags))
	}
	return item{values["id"], values, tags, keptTags(tags, r.tagKeys)}, err
}

// page fails unless the body is a whole page of a list.
func (r bodyReader) page(body []byte) (items []item, nextLink string, err error) {
	d, valid := jsonpath.FromBytes(body), false
	err = jsonpath.Members(d, func(name []byte) (err error) {
		switch string(name) {
		case "value":
			valid = true
			return jsonpath.Elements(d, func() error {
				found, err := r.item(d)
				valid = valid && found.id != ""
				items = append(items, found)
				return err
			})
		case "nextLink":
			nextLink, err = jsonpath.Text(d)
			return err
		}
		return jsonpath.Skip(d)
	})
	if err != nil || !valid {
		return nil, "", errUnexpected
	}
	return items, nextLink, nil
}

// listResources reads the resources at a path. After an error it has the pages that came before.
func (s *session) listResources(ctx context.Context, op operation, path string, t *compare.Type) (table, error) {
	reader := s.newBodyReader(t)
	var all table
	err := s.list(ctx, op, path, t.APIVersion(), func(body []byte) (string, int, error) {
		items, nextLink, err := reader.page(body)
		for _, found := range items {
			if !catalog.SoftDeleted(found.values) { // It may have the id of one that exists.
				all.add(found)
			}
		}
		return nextLink, all.size(), err
	})
	return all, err
}

// pageDecoder keeps a page's items, and returns how many there are so far.
type pageDecoder func(body []byte) (nextLink string, items int, err error)

// list follows a list's pages. The SDK's pagers would loop for ever, and would
// send the token to any host that a page names.
func (s *session) list(ctx context.Context, op operation, path, apiVersion string, decode pageDecoder) error {
	op.list = path
	size := listSize{pass: s.pass, began: s.pacer.quotas.now()}
	if err := s.pacer.quotas.beginList(op, s.pass); err != nil {
		return err
	}
	link, visited := s.link(path, apiVersion), map[string]bool{}
	for empty := 0; !visited[link] && empty <= maxEmptyPages; {
		if size.pages == maxPages {
			return op.malformed(fmt.Sprintf("a list from Azure is longer than the limit of %d pages", maxPages))
		}
		visited[link], op.continued = true, size.pages > 0
		before := size.items
		err := s.request(ctx, op, http.MethodGet, link, nil, func(body []byte) (err error) {
			link, size.items, err = decode(body)
			return err
		})
		if err != nil {
			return err
		}
		if size.pages++; link == "" {
			s.pacer.quotas.endList(op, size)
			return nil
		}
		if empty++; size.items > before {
			empty = 0
		}
		if link, err = runtime.EncodeQueryParams(link); err != nil || !s.isOnEndpoint(link) {
			return op.malformed("a list from Azure continues on another host, where azdrift does not follow")
		}
	}
	return op.malformed("a list from Azure loops or does not end")
}

func (c *Client) isOnEndpoint(link string) bool {
	u, err := url.Parse(link)
	return err == nil && u.User == nil && httpx.Origin(u) == httpx.Origin(c.endpoint)
}
