package tfeval

import "github.com/zclconf/go-cty/cty"

// sensitivity leaves sensitive what is so inside a collection, as Terraform does.
func (c call) sensitivity() Value {
	if len(c.args) != 1 {
		return c.unsupported()
	}
	v := c.args[0]
	v.Marks.Sensitive = c.name == "sensitive"
	if v.parts != nil && v.parts.shape.Sensitive && !v.Marks.Sensitive {
		revealed := *v.parts
		revealed.shape.Sensitive = false
		v.parts = &revealed
	}
	return v
}

// unmarked answers only for a value that is surely neither sensitive nor ephemeral:
// azdrift has one mark for both, and puts it on more values than Terraform does.
func (c call) unmarked() Value {
	switch {
	case len(c.args) != 1:
		return c.unsupported()
	case c.args[0].kind != knownKind:
		return c.args[0].AsUnknown()
	case c.args[0].DeepMarks().Sensitive:
		return c.result(c.unsupported())
	case c.name == "issensitive":
		return c.result(Known(cty.False))
	}
	return c.args[0]
}
