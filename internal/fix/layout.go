package fix

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// addition offers a new argument after a body's last one-line argument.
func (e evaluation) addition(body *hclsyntax.Body, name string) []location {
	for _, anchor := range slices.Backward(tfmodule.SortedAttributes(body)) {
		if !slices.Contains(inertArguments, anchor.Name) && anchor.NameRange.Start.Line == anchor.Expr.Range().End.Line {
			if loc, fits := e.after(anchor.NameRange, anchor.Expr.Range(), name, false); fits {
				return []location{loc}
			}
		}
	}
	return nil
}

func (e evaluation) objectAddition(object *hclsyntax.ObjectConsExpr, name string) []location {
	at := object.SrcRange
	if len(object.Items) == 0 {
		loc := e.locationAt(at, textEdit{start: at.Start.Byte, end: at.End.Byte})
		if loc.before, loc.after = "{ "+name+" = ", " }"; loc.isJSON() {
			loc.before = "{ " + strconv.Quote(name) + ": "
		}
		if at.Start.Line != at.End.Line {
			return nil // A comment may stand inside.
		}
		return []location{loc}
	}
	if slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		return hcl.ExprAsKeyword(tfmodule.Unquoted(keyOf(item))) == name
	}) {
		return nil
	}
	last := object.Items[len(object.Items)-1]
	loc, _ := e.after(last.KeyExpr.Range(), last.ValueExpr.Range(), name, true)
	return []location{loc}
}

func keyOf(item hclsyntax.ObjectConsItem) hclsyntax.Expression {
	if key, wrapped := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); wrapped {
		return key.Wrapped
	}
	return item.KeyExpr
}

var lineEnd = regexp.MustCompile(`^[ \t]*,?[ \t]*((#|//).*)?\n`)

// after places a name and value behind another, with its indent and alignment.
func (e evaluation) after(key, value hcl.Range, name string, inObject bool) (loc location, fits bool) {
	text := e.syntax.text(key.Filename)
	indent, leads := tfmodule.IndentBefore(text, key.Start.Byte)
	rest := lineEnd.Find(text[value.End.Byte:])
	loc = e.locationAt(value, textEdit{start: value.End.Byte, end: value.End.Byte})
	loc.position.Line = value.End.Line
	switch {
	case loc.isJSON() && leads:
		loc.before = ",\n" + indent + strconv.Quote(name) + ": "
		loc.position.Line++
	case loc.isJSON():
		loc.before = ", " + strconv.Quote(name) + ": "
	case leads && rest != nil:
		width := bytes.IndexAny(text[key.Start.Byte:], "=:")
		loc.edit.start += len(rest)
		loc.edit.end += len(rest)
		loc.before, loc.after = indent+name+strings.Repeat(" ", max(1, width-len(name)))+"= ", "\n"
		loc.position.Line++
	default:
		loc.before = ", " + name + " = "
		return loc, inObject
	}
	return loc, true
}

var commaAfter = regexp.MustCompile(`^[ \t]*,[ \t]*`)

// removal takes out an argument, a block or an entry of a list: with its line
// and the comment that ends it if it has one to itself, or else with one comma.
func (e evaluation) removal(at hcl.Range) textEdit {
	text := e.syntax.text(at.Filename)
	start, end := at.Start.Byte, at.End.Byte
	indent, leads := tfmodule.IndentBefore(text, start)
	rest, comma := lineEnd.Find(text[end:]), commaAfter.Find(text[end:])
	switch {
	case leads && rest != nil && (comma != nil || !tfmodule.IsJSON(at.Filename)):
		return textEdit{start: start - len(indent), end: end + len(rest)}
	case comma != nil:
		return textEdit{start: start, end: end + len(comma)}
	}
	if before, found := bytes.CutSuffix(bytes.TrimRight(text[:start], " \t\n"), []byte(",")); found {
		start = len(before)
	}
	return textEdit{start: start, end: end}
}

// locateIgnoreEntry returns the edit that takes an attribute out of a resource's
// ignore_changes, with a list or a lifecycle block that this empties. found is
// false if no entry names just that attribute.
func (e evaluation) locateIgnoreEntry(address, attribute string) (loc location, found bool) {
	instance := e.evaluator.InstanceAt(address)
	if instance == nil {
		return loc, false
	}
	block := instance.Expansion.Block.Lifecycle.Block
	argument, expr := instance.Expansion.Block.Lifecycle.IgnoreEntry(attribute)
	if expr == nil {
		return loc, false
	}
	entry, list := expr.Range(), argument.Expr.(*hclsyntax.TupleConsExpr)
	loc = e.locationAt(entry, e.removal(entry))
	whole := hcl.RangeBetween(argument.NameRange, list.SrcRange)
	if len(list.Exprs) > 1 || e.hasOtherComment(whole, entry) {
		return loc, true
	}
	loc.edit = e.removal(whole)
	if whole = block.Range(); loc.isJSON() {
		whole = hcl.RangeBetween(block.TypeRange, block.Body.SrcRange)
	}
	if len(block.Body.Attributes) > 1 || len(block.Body.Blocks) > 0 || e.hasOtherComment(whole, entry) {
		return loc, true
	}
	if loc.isJSON() && !bytes.HasPrefix(bytes.TrimLeft(e.syntax.text(whole.Filename)[block.TypeRange.End.Byte:], ": \t\n"), []byte("{")) {
		return loc, true // The block is written as a list of objects.
	}
	loc.edit = e.removal(whole)
	if before := e.syntax.text(whole.Filename)[:loc.edit.start]; bytes.HasSuffix(before, []byte("\n\n")) {
		loc.edit.start-- // The blank line that set the block apart.
	}
	return loc, true
}

// hasOtherComment says whether a range holds a comment besides the one that
// ends an entry's line.
func (e evaluation) hasOtherComment(within, entry hcl.Range) bool {
	text := within.SliceBytes(e.syntax.text(within.Filename))
	if tfmodule.IsJSON(within.Filename) {
		return bytes.Contains(text, []byte(`"//"`))
	}
	return slices.ContainsFunc(tfmodule.Comments(text, within.Filename, within.Start), func(comment hclsyntax.Token) bool {
		return comment.Range.Start.Line != entry.End.Line
	})
}
