package terragrunt

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

func text(s string) tfeval.Value { return tfeval.Known(cty.StringVal(s)) }

func pathValue(path string) tfeval.Value { return text(filepath.ToSlash(path)) }

func relative(from, to string) tfeval.Value {
	path, err := filepath.Rel(from, to)
	if err != nil {
		return tfeval.Unknown("two paths are on different volumes")
	}
	return pathValue(path)
}

// get returns an attribute that is set. Of an unknown object, any may be.
func get(object tfeval.Value, name string) (tfeval.Value, bool) {
	switch {
	case object.IsMapping():
		v, found := object.Get(name)
		return v, found && !v.IsNull()
	case object.IsKnown():
		return tfeval.Value{}, false
	}
	return object.AsUnknown(), true
}

// textOf converts a value to a string that may be printed, or says why it cannot.
func textOf(v tfeval.Value) (text, problem string) {
	switch {
	case !v.IsKnown():
		return "", v.AsUnknown().Reason
	case v.Marks.Secret():
		return "", "it comes from a state, a sensitive value or a file outside the project"
	}
	return plainText(v)
}

func plainText(v tfeval.Value) (text, problem string) {
	if !v.Is(cty.Type.IsPrimitiveType) {
		return "", "it is not a string"
	}
	converted, _ := convert.Convert(v.Exact, cty.String) // A primitive always converts.
	return converted.AsString(), ""
}

// optional returns a setting that must be known if it is set.
func optional(object tfeval.Value, name, fallback string, at hcl.Range) (string, error) {
	v, set := get(object, name)
	if !set {
		return fallback, nil
	}
	text, problem := textOf(v)
	if problem != "" {
		return "", notKnown(at, name, problem)
	}
	return text, nil
}

func required(object tfeval.Value, name string, at hcl.Range) (string, error) {
	text, err := optional(object, name, "", at)
	if err == nil && text == "" {
		err = tfmodule.ErrorAt(at, "the block has no %s", name)
	}
	return text, err
}

func notKnown(at hcl.Range, what, reason string) error {
	return tfmodule.ErrorAt(at, "%s is not known: %s", what, reason)
}

func lists(list tfeval.Value, wanted string) bool {
	return list.IsListLike() && slices.ContainsFunc(list.Items(), func(v tfeval.Value) bool { return v.IsString() && v.Exact.AsString() == wanted })
}

// items returns the elements of a list setting. An unknown list is one unknown.
func items(object tfeval.Value, name string) []tfeval.Value {
	switch list, set := get(object, name); {
	case list.IsListLike():
		return list.Items()
	case set && !list.IsKnown():
		return []tfeval.Value{list.AsUnknown()}
	}
	return nil
}

func entries(mapping tfeval.Value) map[string]tfeval.Value {
	all := make(map[string]tfeval.Value, mapping.Length())
	for key, v := range mapping.Elements() {
		all[key.AsString()] = v
	}
	return all
}
