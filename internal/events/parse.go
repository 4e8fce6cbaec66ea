// Package events takes Event Grid's events from a Storage queue, and has what they
// name read again. An event is only a hint: no verdict depends on what it says.
package events

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/plaintext"
)

const (
	// maxMessageSize is above the 64 KiB that Azure allows.
	maxMessageSize = 128 << 10
	maxCallerSize  = 200
	// tagsPath may follow the id of a resource whose tags were written.
	tagsPath = "/providers/microsoft.resources/tags/default"
)

// event is the little that is kept of one. With neither a resource nor a blob, it is of no interest.
type event struct {
	// resource and operation are in lower case.
	resource  armid.ID
	operation string
	deletion  bool
	// blob is ACCOUNT/CONTAINER/NAME.
	blob string
	// caller is nil unless the operation succeeded, and may have caused a finding.
	caller *compare.Attribution
}

// parse returns the events in a message, in Event Grid's schema or CloudEvents'. Junk has none.
func parse(text string) (events []event) {
	if len(text) > maxMessageSize {
		return nil
	}
	if decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text)); err == nil {
		text = string(decoded)
	}
	if text = strings.TrimPrefix(text, "\ufeff"); !gjson.Valid(text) {
		return nil
	}
	for _, body := range gjson.Parse(text).Array() {
		if kind := first(body, "eventType", "type"); kind != "" {
			events = append(events, parseEvent(strings.ToLower(kind), body))
		}
	}
	return events
}

func parseEvent(kind string, body gjson.Result) (e event) {
	subject := body.Get("subject").Str
	switch {
	case kind == "microsoft.storage.blobcreated" || kind == "microsoft.storage.blobdeleted":
		container, name, _ := strings.Cut(strings.TrimPrefix(subject, "/blobServices/default/containers/"), "/blobs/")
		e.blob = strings.ToLower(armid.ID(first(body, "topic", "source")).Name()) + "/" + container + "/" + name
	case strings.HasPrefix(kind, "microsoft.resources.resource") || strings.HasPrefix(kind, "microsoft.resourcenotifications.resources."):
		id, _, _ := strings.Cut(first(body, "subject", "data.resourceUri", "data.resourceInfo.id"), "?")
		e.resource, e.deletion = armid.ID(strings.TrimSuffix(compare.Key(id), tagsPath)), strings.Contains(kind, "delete")
		e.operation = strings.ToLower(body.Get("data.operationName").Str)
		when := timeOf(first(body, "eventTime", "time"))
		// Tags, locks and roles may have the resource as their subject, and change no plan.
		beside := strings.HasPrefix(e.operation, "microsoft.resources/tags/") || strings.HasPrefix(e.operation, "microsoft.authorization/")
		if who := callerOf(body.Get("data.claims")); who != "" && !when.IsZero() && strings.HasSuffix(kind, "success") && !beside {
			e.caller = &compare.Attribution{Who: who, When: when}
		}
	}
	return e
}

// timeOf is zero for what is no time, or one that the ledger's JSON could not hold.
func timeOf(text string) time.Time {
	when, _ := time.Parse(time.RFC3339Nano, text)
	if _, err := when.UTC().MarshalText(); err != nil {
		return time.Time{}
	}
	return when.UTC()
}

// first returns the first of some fields that is a string, and not empty.
func first(body gjson.Result, fields ...string) (text string) {
	for _, field := range fields {
		text = cmp.Or(text, body.Get(field).Str)
	}
	return text
}

// callerOf takes one claim, since the others hold addresses and groups. Older
// events have the claims as JSON in a string.
func callerOf(claims gjson.Result) string {
	byName := map[string]string{}
	gjson.Parse(claims.String()).ForEach(func(key, value gjson.Result) bool {
		name := key.Str
		if strings.Contains(name, "/claims/") {
			name = "claims/" + path.Base(name)
		}
		byName[name] = value.Str
		return true
	})
	who := cmp.Or(byName["claims/upn"], byName["upn"], byName["claims/name"], byName["appid"], byName["claims/objectidentifier"])
	return plaintext.Line(who[:min(len(who), maxCallerSize)])
}
