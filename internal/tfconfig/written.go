package tfconfig

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/prior"
	"github.com/azdrift/azdrift/internal/tfeval"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Where no schema says which arguments a block has, those that are written are compared with state.

// comparesWritten reports whether no schema covers what matters of a block.
func comparesWritten(d *tfmodule.Definition, whole bool) bool {
	_, schema := prior.Schemas(d.Label, whole)
	return d.IsData() || schema == nil
}

// inertBlocks are no arguments, or none that a plan shows.
var inertBlocks = []string{"connection", "dynamic", "provisioner", "timeouts"}

// writtenArguments names the attributes and nested blocks of a body, sorted.
func writtenArguments(body *hclsyntax.Body) []string {
	names := make([]string, 0, len(body.Attributes)+len(body.Blocks))
	for name := range body.Attributes {
		names = append(names, name)
	}
	for _, block := range body.Blocks {
		names = append(names, tfmodule.BlockType(block))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !isArgument(name) })
}

func isArgument(name string) bool {
	return tfmodule.IsIdentifier(name) && !slices.Contains(metaArguments, name) && !slices.Contains(inertBlocks, name)
}

// written evaluates an attribute, or the blocks of a type as a list of what is written in each.
func (e *Evaluator) written(body *hclsyntax.Body, name string, s *tfeval.Scope) tfeval.Value {
	if attribute := body.Attributes[name]; attribute != nil {
		return e.Eval(attribute.Expr, s).Via(name, attribute.NameRange)
	}
	return e.blocks(body, name, s, func(content *hclsyntax.Body, inner *tfeval.Scope, _ int) tfeval.Value {
		arguments := map[string]tfeval.Value{}
		for _, name := range writtenArguments(content) {
			arguments[name] = e.written(content, name, inner)
		}
		return e.Object(arguments, tfeval.Marks{}, content.SrcRange)
	})
}

// blocks returns a list with a value for each nested block of a type.
func (e *Evaluator) blocks(body *hclsyntax.Body, name string, s *tfeval.Scope, value func(*hclsyntax.Body, *tfeval.Scope, int) tfeval.Value) tfeval.Value {
	var items []tfeval.Value
	var shape tfeval.Marks
	for _, block := range body.Blocks {
		if tfmodule.BlockType(block) != name {
			continue
		}
		count := e.ExpandBlock(block, s, func(content *hclsyntax.Body, inner *tfeval.Scope) {
			items = append(items, value(content, inner, len(items)))
		})
		if !count.IsKnown() {
			return count.MayRefer(items...)
		}
		shape = shape.With(count.Marks)
	}
	return e.Tuple(items, shape, body.SrcRange)
}

// likeness is how a written argument compares with state.
type likeness int

const (
	different likeness = iota
	notCompared
	// sameAsSet is for a list in another order: only the provider knows whether that counts.
	sameAsSet
	same
)

func (e *Evaluator) compareWritten(r *Instance, name string) likeness {
	d := r.Expansion.Block
	v := normalised(d.Label, name, e.written(d.Body, name, r.Scope()))
	var stored any
	switch {
	case v.IsNull():
		return same
	// State never has a write-only argument.
	case strings.HasSuffix(name, "_wo"):
		return same
	case !v.IsKnown() || r.object() == nil || json.Unmarshal([]byte(r.object().prior.Get(name).Digests), &stored) != nil:
		return notCompared
	}
	return likenessOf(v.Exact, stored, tfmodule.HasBlocks(d.Body, name))
}

// likenessOf compares a value with digests, whatever their types. In a block, what is
// not written may have been filled in by the provider.
func likenessOf(v cty.Value, stored any, block bool) likeness {
	list, isList := stored.([]any)
	object, isObject := stored.(map[string]any)
	switch t := v.Type(); {
	case v.IsNull():
		return sameIf(block || isEmpty(stored))
	case t.IsPrimitiveType():
		text, _ := convert.Convert(v, cty.String) // Every primitive converts.
		digest := prior.Digest(text.AsString())
		return sameIf(stored == digest || stored == nil && digest == "")
	case !t.IsMapType() && !t.IsObjectType():
		if isObject {
			list = []any{object}
		}
		return likenessOfLists(v.AsValueSlice(), list, block)
	case isList && len(list) == 1:
		return likenessOf(v, list[0], true)
	}
	result, elements := sameIf(isObject || isEmpty(stored)), v.AsValueMap()
	for key, element := range elements {
		result = min(result, likenessOf(element, object[key], block))
	}
	for key, element := range object {
		if _, written := elements[key]; !written && !block && !isEmpty(element) {
			return different
		}
	}
	return result
}

// maxReordered bounds the lists whose elements are compared in pairs.
const maxReordered = 256

func likenessOfLists(written []cty.Value, stored []any, block bool) likeness {
	if len(written) != len(stored) {
		return different
	}
	inOrder := same
	for i := range written {
		inOrder = min(inOrder, likenessOf(written[i], stored[i], block))
	}
	switch {
	case inOrder != different || len(written) == 1:
		return inOrder
	case len(written) > maxReordered:
		return notCompared
	}
	left := slices.Clone(stored)
	for _, element := range written {
		i := slices.IndexFunc(left, func(other any) bool { return likenessOf(element, other, block) >= sameAsSet })
		if i < 0 {
			return different
		}
		left = slices.Delete(left, i, i+1)
	}
	return sameAsSet
}

func sameIf(equal bool) likeness {
	if equal {
		return same
	}
	return different
}

func isEmpty(stored any) bool {
	switch stored := stored.(type) {
	case []any:
		return len(stored) == 0
	case map[string]any:
		return len(stored) == 0
	}
	return stored == nil || stored == ""
}

// addWritten says which of the written arguments are edited, and where each comes from.
func (e *Evaluator) addWritten(d *compare.Declaration, r *Instance) {
	block := r.Expansion.Block
	for _, name := range writtenArguments(block.Body) {
		v := e.written(block.Body, name, r.Scope())
		if v = v.Marked(v.DeepMarks()); !v.IsKnown() {
			v = v.AsUnknown()
		} else if r.object() != nil && !block.Lifecycle.Ignores(name) {
			switch e.compareWritten(r, name) {
			case different:
				d.Edited = append(d.Edited, name)
			case notCompared, sameAsSet:
				v = tfeval.UnknownOf(compare.UnknownResource, "only its provider knows whether "+name+" has changed").DerivedFrom(v)
			case same:
			}
		}
		if _, covered := d.Settings[name]; !covered {
			d.Settings[name] = e.setTo("", v).setting
		}
	}
}
