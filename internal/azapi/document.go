// Package azapi plans the arguments of an azapi_resource as Terraform and version 2.12
// of the provider do. Any text in them may be a secret, so it is held only as a digest,
// unless the catalog knows it to be harmless or a query has to look into it.
package azapi

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/internal/catalog"
)

// Where the values of a state, the settings of a configuration and the properties of a
// live resource hold a [Document], and where those of a state hold its private data.
const (
	Key        = "(arguments)"
	PrivateKey = "(private)"
)

// Arguments and attributes.
const (
	Body              = catalog.AzapiBody
	ExternalValues    = catalog.AzapiExternalValues
	Refs              = catalog.AzapiTriggerRefs
	IgnoreBodyChanges = "ignore_body_changes"
	Output            = "output"

	ignoreCasing     = "ignore_casing"
	ignoreMissing    = "ignore_missing_property"
	ignoreNull       = "ignore_null_property"
	listIDs          = "list_unique_id_property"
	ignoreOtherItems = "ignore_other_items_in_list"
	identity         = "identity"
	exportValues     = "response_export_values"
	sensitiveBody    = "sensitive_body"
	sensitiveVersion = "sensitive_body_version"
	validation       = "schema_validation_enabled"
)

var (
	options = []string{Refs, IgnoreBodyChanges, ignoreCasing, ignoreMissing, ignoreNull, listIDs, ignoreOtherItems}
	// Deciding are the arguments that decide a replace, besides those that name the resource.
	Deciding = slices.Concat([]string{Body, ExternalValues}, options)
	// Arguments adds those whose change is an update.
	Arguments = slices.Concat(Deciding, []string{
		catalog.AzapiType, catalog.Tags, identity, exportValues, sensitiveBody, sensitiveVersion, validation, "locks",
		"create_headers", "create_query_parameters", "read_headers", "read_query_parameters",
		"update_headers", "update_query_parameters", "delete_headers", "delete_query_parameters",
	})
)

// RenewsOutput reports whether a change to an argument leaves the output unknown until apply.
func RenewsOutput(argument string) bool {
	return slices.Contains([]string{
		Body, IgnoreBodyChanges, catalog.AzapiType, catalog.Tags, identity, exportValues, sensitiveBody, sensitiveVersion,
	}, argument)
}

// Document is one side of a plan. That of a live resource has only a body.
type Document struct {
	Arguments Object
	// The rest is for a configuration. Ignored has the entries of ignore_changes that take effect.
	Ignored []Ignored `json:",omitempty"`
	// PlansNoOps means that the provider has ignore_no_op_changes = false.
	PlansNoOps bool `json:",omitempty"`
}

// Ignored is an entry of ignore_changes. Only one that names a map's Key can add or drop it.
type Ignored struct {
	Path Path
	Key  bool
}

// Encode returns the document as text without secrets. It overwrites the arguments.
func (d Document) Encode() string {
	queries := d.Queries()
	for name, value := range d.Arguments {
		switch {
		case name == Body:
			value = concealBody(value, queries)
		case name == ExternalValues:
			value = concealAll(value)
		case name == sensitiveBody:
			value = hashOf(value)
		case name == catalog.AzapiType || name == validation || slices.Contains(options, name):
			value = converted(value)
		default:
			value = concealAll(converted(value))
		}
		if d.Arguments[name] = value; value == nil {
			delete(d.Arguments, name)
		}
	}
	return d.text()
}

func (d Document) text() string {
	text, _ := json.Marshal(d) // It came from JSON, or from finite values.
	return string(text)
}

// Decode returns nil for what [Document.Encode] did not write.
func Decode(text string) *Document {
	d := &Document{}
	if json.Unmarshal([]byte(text), d) != nil || d.Arguments == nil {
		return nil
	}
	return d
}

// WithUnknown returns an encoded document with [Unknown] for what lies at some dotted paths.
func WithUnknown(text string, paths []string) string {
	d := Decode(text)
	if d == nil {
		return text
	}
	for _, dotted := range paths {
		// A list on the way is unknown as a whole, since its length may be a guess too.
		var path Path
		value, found := Value(d.Arguments), true
		for keys := strings.Split(dotted, "."); len(keys) > 0 && found && !isList(value); keys = keys[1:] {
			path = path.Then(keys[0])
			value, found = get(d.Arguments, path)
		}
		if found {
			d.Arguments = asObject(with(d.Arguments, path, Unknown, true))
		}
	}
	return d.text()
}

// EncodeLive is [Document.Encode] for an ARM body.
func EncodeLive(body []byte, queries []string) string {
	var value Object
	if json.Unmarshal(body, &value) != nil {
		return ""
	}
	return Document{Arguments: Object{Body: concealBody(value, queries)}}.text()
}

// EncodePrivate returns the write-only arguments as the provider recorded them in
// the private data of a state, or "".
func EncodePrivate(private string) string {
	var keys map[string][]byte
	if data, err := base64.StdEncoding.DecodeString(private); err != nil || json.Unmarshal(data, &keys) != nil {
		return ""
	}
	var paths Value
	var stored struct{ Hash string }
	_, _ = json.Unmarshal(keys[IgnoreBodyChanges], &paths), json.Unmarshal(keys[sensitiveBody], &stored) // Either may be absent.
	d := Document{Arguments: Object{IgnoreBodyChanges: converted(paths), sensitiveBody: nil}}
	if stored.Hash != "" && stored.Hash != sum(nil) {
		d.Arguments[sensitiveBody] = conceal(stored.Hash)
	}
	return d.text()
}

func hashOf(value Value) Value {
	switch {
	case value == nil:
		return nil
	case len(unknowns(value)) > 0:
		return Unknown
	}
	return conceal(sum(value))
}

// sum is the provider's own hash of a sensitive body.
func sum(value Value) string {
	text, _ := json.Marshal(value) // See [Document.text].
	hash := sha256.Sum256(text)
	return base64.StdEncoding.EncodeToString(hash[:])
}

// converted spells a value so that the types of the provider's schema don't count, nor
// what it computes: each scalar is text, and what is empty is null.
func converted(value Value) Value {
	switch value := value.(type) {
	case Object:
		kept := Object{}
		for key, element := range value {
			if element = converted(element); element != nil && key != "principal_id" && key != "tenant_id" {
				kept[key] = element
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case List:
		if len(value) > 0 {
			return mapList(value, func(_ int, item Value) Value { return converted(item) })
		}
	case nil:
	default:
		return fmt.Sprint(value)
	}
	return nil
}

// Queries returns the entries of replace_triggers_refs that are known. A nil document has none.
func (d *Document) Queries() []string {
	if d == nil {
		return nil
	}
	return texts(d.Arguments[Refs])
}

func texts(list Value) (all []string) {
	items, _ := list.(List)
	for _, item := range items {
		if text, isText := item.(string); isText && text != Unknown {
			all = append(all, text)
		}
	}
	return all
}

var groupKeyword = regexp.MustCompile(`(?i)^(/subscriptions/[^/]+)/resourcegroups/`)

// RefreshedID spells a parent_id as the provider's refresh does.
func RefreshedID(id string) string { return groupKeyword.ReplaceAllString(id, "$1/resourceGroups/") }
