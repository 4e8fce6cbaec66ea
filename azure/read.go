package azure

import (
	"context"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

// Get reads one resource afresh, with the status of its conversion if the ref
// asks for that or the resource hints at one. It never fills in MovedTo.
func (c *Client) Get(ctx context.Context, ref compare.Ref) compare.Live {
	id, err := parseRef(ref)
	if err != nil {
		return unchecked(err)
	}
	s := c.newSession()
	live, _ := s.read(ctx, id, ref.Type)
	if needsConversion(ref, live) {
		live.Conversion, _ = s.conversion(ctx, id)
	}
	return live
}

func parseRef(ref compare.Ref) (resourceID, error) {
	if ref.Type == nil {
		return resourceID{}, errWrongType
	}
	return parseIDOf(ref.ID, ref.Type.ARM())
}

func unchecked(err error) compare.Live { return compare.Live{Problem: err.Error()} }

// read asks for one resource. The error is why the result is unchecked, if it is.
func (s *session) read(ctx context.Context, id resourceID, t *compare.Type) (compare.Live, error) {
	op := readOf(id.subscription, t.ARM())
	var body []byte
	var err error
	if strings.EqualFold(t.ARM(), storageAccountType) {
		body, err = s.getStorageAccount(ctx, op, id, t.APIVersion())
	} else {
		body, err = s.get(ctx, op, s.link(id.path(), t.APIVersion()))
	}
	if failureOf(err).gone() {
		return compare.Live{Status: compare.Gone}, nil
	}
	if err != nil {
		return unchecked(err), err
	}
	found, err := newBodyReader(t.ARMPaths()).item(jsonpath.FromBytes(body))
	if err != nil || compare.Key(found.id) != compare.Key(id.String()) {
		err = op.unintelligible()
		return unchecked(err), err
	}
	return compare.Live{Status: compare.Found, Properties: found.values}, nil
}
