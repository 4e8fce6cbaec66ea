package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// EncodeJSON returns a value in JSON, with its history as a whole. If the text is
// not certain, the history is an unknown.
func (e *Evaluator) EncodeJSON(v Value, at hcl.Range) (encoded []byte, history Value) {
	switch {
	case v.kind != knownKind:
		return nil, v.AsUnknown()
	case v.DeepMarks().UnsureType && !holdsOnlyText(v.Exact.Type()):
		return nil, unknownType(v)
	case !e.Spend(e.extentOf(v, at).size, at):
		return nil, Stopped
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: v.Exact}.MarshalJSON()
	if err != nil {
		return nil, Unknown("the value has no JSON form").DerivedFrom(v)
	}
	return encoded, v.Marked(v.DeepMarks())
}

// Borrow decodes a value from a state or from Azure. valueType is in cty's JSON, or empty.
func (e *Evaluator) Borrow(value, valueType []byte, at hcl.Range) Value {
	v := Unknown("a stored value cannot be decoded").Marked(Marks{Borrowed: true})
	var decoded ctyjson.SimpleJSONValue
	if tfmodule.JSONTooDeep(value)+tfmodule.JSONTooDeep(valueType) > 0 || !e.Spend(len(value)/bytesPerUnit, at) || decoded.UnmarshalJSON(value) != nil {
		return v
	}
	// JSON does not tell a list from a set or a tuple, nor a map from an object.
	v = e.measured(decoded.Value, at).Marked(Marks{Borrowed: true, UnsureType: decoded.CanIterateElements()})
	if want, err := ctyjson.UnmarshalType(valueType); err == nil {
		if typed, err := e.Conform(v, want, nil, at); err == nil {
			return typed
		}
	}
	return v
}
