package fix

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/azdrift/azdrift/compare"
)

// editAt returns the edit that puts Azure's value at a location.
func (d *drift) editAt(loc location) textEdit {
	if d.Live == "" && loc.removal != nil {
		return *loc.removal
	}
	v := d.value(loc.literalType)
	text := hclwrite.TokensForValue(v).Bytes()
	if loc.isJSON() {
		text, _ = ctyjson.SimpleJSONValue{Value: v}.MarshalJSON() // Known scalars and lists have a JSON form.
	}
	loc.edit.text = loc.before + string(text) + loc.after
	return loc.edit
}

// plainNumber is a number that reads the same once it is text again.
var plainNumber = regexp.MustCompile(`^(0|[1-9]\d*)(\.\d*[1-9])?$`)

// value gives Azure's value the type of the literal that it replaces, if any.
func (d *drift) value(like cty.Type) cty.Value {
	switch {
	case d.Live == "":
		return cty.NullVal(cty.String)
	case d.form.List || like.IsTupleType():
		element := cty.String
		if like.IsTupleType() && like.Length() > 0 {
			element = like.TupleElementType(0)
		}
		var items []cty.Value
		for item := range strings.SplitSeq(d.Live, compare.ListSeparator) {
			items = append(items, scalar(item, element))
		}
		return cty.TupleVal(items)
	case like != cty.Number && (strings.HasSuffix(d.name(), "zone") || strings.HasSuffix(d.name(), "version")):
		// These look like numbers, but the provider takes text.
		return cty.StringVal(d.Live)
	}
	return scalar(d.Live, like)
}

func scalar(text string, like cty.Type) cty.Value {
	switch {
	case like == cty.String:
	case text == "true" || text == "false":
		return cty.BoolVal(text == "true")
	case plainNumber.MatchString(text):
		return cty.MustParseNumberVal(text)
	}
	return cty.StringVal(text)
}
