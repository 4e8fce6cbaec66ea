package armsim

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Queue is a Storage queue in a [BlobService]'s account.
type Queue struct {
	service  *BlobService
	name     string
	messages []*queued
	// serial numbers the messages and their receipts.
	serial int
}

type queued struct {
	id, text, receipt string
	hiddenUntil       time.Time
}

// AddQueue creates an empty queue.
func (b *BlobService) AddQueue(name string) *Queue {
	q := &Queue{service: b, name: name}
	b.locked(func() { b.queues[name] = q })
	return q
}

// URL has no SAS. [BlobService.SAS] makes one, which needs p to receive and r to peek.
func (q *Queue) URL() string { return q.service.URL() + "/" + q.name }

// Send adds messages as they are.
func (q *Queue) Send(texts ...string) {
	q.service.locked(func() {
		for _, text := range texts {
			q.serial++
			q.messages = append(q.messages, &queued{id: strconv.Itoa(q.serial), text: text})
		}
	})
}

// Len counts the messages that have not been deleted, hidden ones too.
func (q *Queue) Len() (n int) {
	q.service.locked(func() { n = len(q.messages) })
	return n
}

func (b *BlobService) routeQueue(r *http.Request, name, id string) *reply {
	granted, refusal := b.permissions(r, name)
	query, q, needed := r.URL.Query(), b.queues[name], "p"
	peek := query.Get("peekonly") == "true"
	if peek || !query.Has("sig") { // Any role stands for Message Processor.
		needed = "r"
	}
	switch {
	case refusal != nil:
		return refusal
	case !strings.Contains(granted, needed):
		return blobFailure(http.StatusForbidden, "AuthorizationPermissionMismatch")
	case q == nil:
		return blobFailure(http.StatusNotFound, "QueueNotFound")
	case r.Method == http.MethodGet && id == "":
		return q.receive(query, peek)
	case r.Method == http.MethodDelete && id != "":
		return q.delete(id, query.Get("popreceipt"))
	}
	return blobFailure(http.StatusBadRequest, "UnsupportedHttpVerb")
}

func (q *Queue) receive(query url.Values, peek bool) *reply {
	most, _ := strconv.Atoi(cmp.Or(query.Get("numofmessages"), "1"))
	seconds, _ := strconv.Atoi(cmp.Or(query.Get("visibilitytimeout"), "30"))
	if most < 1 || most > 32 || seconds < 1 {
		return blobFailure(http.StatusBadRequest, "OutOfRangeQueryParameterValue")
	}
	body, now := []byte(`<?xml version="1.0" encoding="utf-8"?><QueueMessagesList>`), q.service.now()
	for _, m := range q.messages {
		if most == 0 || now.Before(m.hiddenUntil) {
			continue
		}
		if most--; !peek {
			q.serial++
			m.receipt, m.hiddenUntil = strconv.Itoa(q.serial), now.Add(time.Duration(seconds)*time.Second)
		}
		body = fmt.Appendf(body, "<QueueMessage><MessageId>%s</MessageId><PopReceipt>%s</PopReceipt><MessageText>%s</MessageText></QueueMessage>",
			m.id, m.receipt, html.EscapeString(m.text))
	}
	return respond(http.StatusOK, append(body, "</QueueMessagesList>"...))
}

func (q *Queue) delete(id, receipt string) *reply {
	switch at := slices.IndexFunc(q.messages, func(m *queued) bool { return m.id == id }); {
	case at < 0:
		return blobFailure(http.StatusNotFound, "MessageNotFound")
	case q.messages[at].receipt != receipt:
		return blobFailure(http.StatusBadRequest, "PopReceiptMismatch")
	default:
		q.messages = slices.Delete(q.messages, at, at+1)
		return respond(http.StatusNoContent, nil)
	}
}
