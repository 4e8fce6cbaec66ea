package armsim

import (
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (b *BlobService) route(r *http.Request, body []byte) *reply {
	path, known := strings.CutPrefix(r.URL.Path, "/"+blobAccount+"/")
	if !known {
		return blobFailure(http.StatusBadRequest, "InvalidUri")
	}
	if r.Header.Get("X-Ms-Version") == "" {
		return blobFailure(http.StatusBadRequest, "MissingRequiredHeader")
	}
	container, name, _ := strings.Cut(path, "/")
	if first, id, _ := strings.Cut(name, "/"); first == "messages" && b.containers[container] == nil {
		return b.routeQueue(r, container, id)
	}
	if refusal := b.authorize(r, container, name); refusal != nil {
		return refusal
	}
	if b.containers[container] == nil {
		return blobFailure(http.StatusNotFound, "ContainerNotFound")
	}
	query, blob := r.URL.Query(), b.containers[container][name]
	switch operation := r.Method + " " + query.Get("comp"); {
	case name == "" && operation == "GET list" && query.Get("restype") == "container":
		return b.list(container, query)
	case name == "":
	case operation == "PUT ":
		return b.upload(r, container, name, body)
	case blob == nil:
		return blobFailure(http.StatusNotFound, "BlobNotFound")
	case operation == "GET " || operation == "HEAD ":
		return b.download(r, blob)
	case operation == "PUT lease":
		return b.lease(r, blob)
	}
	return blobFailure(http.StatusBadRequest, "UnsupportedHttpVerb")
}

func (b *BlobService) leased(blob *storedBlob) bool {
	return blob != nil && blob.leaseID != "" && (blob.leaseEnds.IsZero() || b.now().Before(blob.leaseEnds))
}

func (b *BlobService) leaseStatus(blob *storedBlob) string {
	if b.leased(blob) {
		return "locked"
	}
	return "unlocked"
}

func (b *BlobService) list(container string, query url.Values) *reply {
	from, err := base64.StdEncoding.DecodeString(query.Get("marker"))
	if err != nil {
		return blobFailure(http.StatusBadRequest, "InvalidQueryParameterValue")
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(b.containers[container])), func(name string) bool {
		return !strings.HasPrefix(name, query.Get("prefix")) || name < string(from)
	})
	next := ""
	if len(names) > b.pageSize {
		names, next = names[:b.pageSize], base64.StdEncoding.EncodeToString([]byte(names[b.pageSize]))
	}
	page := []byte(`<?xml version="1.0" encoding="utf-8"?><EnumerationResults><Blobs>`)
	for _, name := range names {
		blob := b.containers[container][name]
		// Unlike a header's, this ETag has no quotes.
		page = fmt.Appendf(page, `<Blob>%s<Properties><Last-Modified>%s</Last-Modified><Etag>%s</Etag><Content-Length>%d</Content-Length>`+
			`<BlobType>BlockBlob</BlobType><LeaseStatus>%s</LeaseStatus></Properties>`,
			nameElement(name), blob.modified.UTC().Format(http.TimeFormat), blob.etag, len(blob.data), b.leaseStatus(blob))
		if strings.Contains(query.Get("include"), "metadata") {
			page = append(page, "<Metadata>"...)
			for key, value := range blob.metadata {
				page = fmt.Appendf(page, "<%s>%s</%[1]s>", key, html.EscapeString(value))
			}
			page = append(page, "</Metadata>"...)
		}
		page = append(page, "</Blob>"...)
	}
	answer := respond(http.StatusOK, fmt.Appendf(page, "</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", next))
	answer.header.Set("Content-Type", "application/xml")
	return answer
}

// nameElement escapes a name that XML cannot carry, as Azure does.
func nameElement(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		return `<Name Encoded="true">` + url.QueryEscape(name) + "</Name>"
	}
	return "<Name>" + html.EscapeString(name) + "</Name>"
}

func quotedETag(blob *storedBlob) string { return `"` + blob.etag + `"` }

var openRange = regexp.MustCompile(`^bytes=(\d+)-`)

func (b *BlobService) download(r *http.Request, blob *storedBlob) *reply {
	if wanted := r.Header.Get("If-Match"); wanted != "" && wanted != quotedETag(blob) {
		return blobFailure(http.StatusPreconditionFailed, "ConditionNotMet")
	}
	answer := respond(http.StatusOK, blob.data)
	if match := openRange.FindStringSubmatch(r.Header.Get("X-Ms-Range")); match != nil {
		start, err := strconv.Atoi(match[1])
		if err != nil || start >= len(blob.data) {
			return blobFailure(http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
		}
		answer = respond(http.StatusPartialContent, blob.data[start:])
	}
	answer.header.Set("ETag", quotedETag(blob))
	answer.header.Set("Last-Modified", blob.modified.UTC().Format(http.TimeFormat))
	answer.header.Set("X-Ms-Lease-Status", b.leaseStatus(blob))
	for key, value := range blob.metadata {
		answer.header.Set("X-Ms-Meta-"+key, value)
	}
	return answer
}

func (b *BlobService) upload(r *http.Request, container, name string, body []byte) *reply {
	blob, wanted := b.containers[container][name], r.Header.Get("If-Match")
	switch {
	case r.Header.Get("X-Ms-Blob-Type") != "BlockBlob":
		return blobFailure(http.StatusBadRequest, "MissingRequiredHeader")
	case b.leased(blob) && r.Header.Get("X-Ms-Lease-Id") != blob.leaseID:
		return blobFailure(http.StatusPreconditionFailed, "LeaseIdMissing")
	case blob != nil && r.Header.Get("If-None-Match") == "*":
		return blobFailure(http.StatusConflict, "BlobAlreadyExists")
	case wanted != "" && (blob == nil || wanted != quotedETag(blob)):
		return blobFailure(http.StatusPreconditionFailed, "ConditionNotMet")
	}
	blob = b.store(container, name, body)
	blob.metadata = map[string]string{}
	for header := range r.Header {
		if key, is := strings.CutPrefix(header, "X-Ms-Meta-"); is {
			blob.metadata[key] = r.Header.Get(header)
		}
	}
	answer := respond(http.StatusCreated, nil)
	answer.header.Set("ETag", quotedETag(blob))
	return answer
}

var leaseID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (b *BlobService) lease(r *http.Request, blob *storedBlob) *reply {
	switch r.Header.Get("X-Ms-Lease-Action") {
	case "acquire":
		id := r.Header.Get("X-Ms-Proposed-Lease-Id")
		seconds, err := strconv.Atoi(r.Header.Get("X-Ms-Lease-Duration"))
		switch {
		case err != nil || seconds != -1 && (seconds < 15 || seconds > 60) || !leaseID.MatchString(id):
			return blobFailure(http.StatusBadRequest, "InvalidHeaderValue")
		case b.leased(blob) && blob.leaseID != id:
			return blobFailure(http.StatusConflict, "LeaseAlreadyPresent")
		}
		if blob.leaseID, blob.leaseEnds = id, (time.Time{}); seconds > 0 {
			blob.leaseEnds = b.now().Add(time.Duration(seconds) * time.Second)
		}
		answer := respond(http.StatusCreated, nil)
		answer.header.Set("X-Ms-Lease-Id", id)
		return answer
	case "release":
		if blob.leaseID == "" || blob.leaseID != r.Header.Get("X-Ms-Lease-Id") {
			return blobFailure(http.StatusConflict, "LeaseIdMismatchWithLeaseOperation")
		}
		blob.leaseID = ""
		return respond(http.StatusOK, nil)
	}
	return blobFailure(http.StatusBadRequest, "InvalidHeaderValue")
}
