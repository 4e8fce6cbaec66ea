package armsim

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const skipTokenParameter = "$skiptoken"

// SetPageSize sets how many resources a page holds; the default is 120.
func (s *Server) SetPageSize(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pageSize = max(size, 1)
}

// cursor is a place in a list. It names a key, not an offset, so that a write
// between pages neither repeats nor skips a resource.
type cursor struct {
	pagesRead int
	after     string
}

func parseCursor(query url.Values) cursor {
	plain, _ := base64.RawURLEncoding.DecodeString(query.Get(skipTokenParameter))
	pages, after, _ := strings.Cut(string(plain), " ")
	pagesRead, _ := strconv.Atoi(pages) // No token means the first page.
	return cursor{pagesRead: pagesRead, after: after}
}

func (s *Server) link(c *call, to cursor) string {
	query := c.URL.Query()
	query.Set(skipTokenParameter, base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %s", to.pagesRead, to.after)))
	return s.url + c.URL.EscapedPath() + "?" + query.Encode()
}

func (s *Server) list(c *call) *reply {
	if list := typeOf(c.target).list; list != nil {
		return list(s, c)
	}
	keys := s.store.keys(c.target.parent, c.target.armType)
	start, found := slices.BinarySearch(keys, c.cursor.after)
	if found {
		start++
	}
	keys = keys[start:]

	action := actionOf(c)
	var bodies [][]byte
	next := cursor{pagesRead: c.cursor.pagesRead + 1, after: c.cursor.after}
	for !c.fault.EmptyPage && len(keys) > 0 && len(bodies) < s.pageSize {
		next.after, keys = keys[0], keys[1:]
		if item := s.store.resources[next.after]; s.listable(action, item) {
			bodies = append(bodies, item.body)
		}
	}

	var nextLink string
	switch {
	case c.fault.LoopNextLink:
		nextLink = s.link(c, c.cursor)
	case len(keys) > 0 || c.fault.EmptyPage:
		nextLink = s.link(c, next)
	}
	ending := "]}"
	if nextLink = cmp.Or(c.fault.NextLink, nextLink); nextLink != "" {
		ending = "]," + string(encode(object{"nextLink": nextLink})[1:])
	}
	return respond(http.StatusOK, slices.Concat([]byte(`{"value":[`), bytes.Join(bodies, []byte(",")), []byte(ending)))
}

func (s *Server) listable(action string, item *resource) bool {
	return !s.hidden[item.key] && !s.denied(action, item.key) && !s.missLock(item.key)
}

// HideFromLists leaves a resource out of every list, though it can still be
// read by its id. The function returned shows it again.
func (s *Server) HideFromLists(id string) (show func()) {
	set := func(hidden bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.hidden[strings.ToLower(id)] = hidden
	}
	set(true)
	return func() { set(false) }
}
