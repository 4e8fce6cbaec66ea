package tfconfig

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Adding and removing text so that it fits in with its neighbours.

// addition offers a new argument after a body's last one-line argument.
func (r *Reading) addition(body *hclsyntax.Body, name string) []Site {
	for _, anchor := range slices.Backward(sortedAttributes(body)) {
		if !slices.Contains(inertArguments, anchor.Name) && anchor.NameRange.Start.Line == anchor.Expr.Range().End.Line {
			if site, fits := r.after(anchor.NameRange, anchor.Expr.Range(), name, false); fits {
				return []Site{site}
			}
		}
	}
	return nil
}

func (r *Reading) objectAddition(object *hclsyntax.ObjectConsExpr, name string) []Site {
	at := object.SrcRange
	if len(object.Items) == 0 {
		site := r.site(at, Splice{Start: at.Start.Byte, End: at.End.Byte})
		if site.Before, site.After = "{ "+name+" = ", " }"; site.IsJSON() {
			site.Before = "{ " + strconv.Quote(name) + ": "
		}
		if at.Start.Line != at.End.Line {
			return nil // A comment may stand inside.
		}
		return []Site{site}
	}
	if slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool { return hcl.ExprAsKeyword(unquoted(keyOf(item))) == name }) {
		return nil
	}
	last := object.Items[len(object.Items)-1]
	site, _ := r.after(last.KeyExpr.Range(), last.ValueExpr.Range(), name, true)
	return []Site{site}
}

func keyOf(item hclsyntax.ObjectConsItem) hclsyntax.Expression {
	if key, wrapped := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); wrapped {
		return key.Wrapped
	}
	return item.KeyExpr
}

var lineEnd = regexp.MustCompile(`^[ \t]*,?[ \t]*((#|//).*)?\n`)

// after places a name and value behind another, with its indent and alignment.
func (r *Reading) after(key, value hcl.Range, name string, inObject bool) (site Site, fits bool) {
	text := r.files[key.Filename].text
	indent, leads := indentBefore(text, key.Start.Byte)
	rest := lineEnd.Find(text[value.End.Byte:])
	site = r.site(value, Splice{Start: value.End.Byte, End: value.End.Byte})
	site.Position.Line = value.End.Line
	switch {
	case site.IsJSON() && leads:
		site.Before = ",\n" + indent + strconv.Quote(name) + ": "
		site.Position.Line++
	case site.IsJSON():
		site.Before = ", " + strconv.Quote(name) + ": "
	case leads && rest != nil:
		width := bytes.IndexAny(text[key.Start.Byte:], "=:")
		site.Splice.Start += len(rest)
		site.Splice.End += len(rest)
		site.Before, site.After = indent+name+strings.Repeat(" ", max(1, width-len(name)))+"= ", "\n"
		site.Position.Line++
	default:
		site.Before = ", " + name + " = "
		return site, inObject
	}
	return site, true
}

// indentBefore says whether only blanks precede an offset on its line.
func indentBefore(text []byte, offset int) (indent string, leads bool) {
	indent = string(text[bytes.LastIndexByte(text[:offset], '\n')+1 : offset])
	return indent, strings.Trim(indent, " \t") == ""
}

var (
	commaAfter  = regexp.MustCompile(`^[ \t]*,[ \t]*`)
	commaBefore = regexp.MustCompile(`,\s*$`)
)

// removal takes out an argument, a block or an entry of a list: with its line
// and the comment that ends it if it has one to itself, or else with one comma.
func (r *Reading) removal(at hcl.Range) Splice {
	text := r.files[at.Filename].text
	start, end := at.Start.Byte, at.End.Byte
	indent, leads := indentBefore(text, start)
	rest, comma := lineEnd.Find(text[end:]), commaAfter.Find(text[end:])
	switch {
	case leads && rest != nil && (comma != nil || !isJSON(at.Filename)):
		return Splice{Start: start - len(indent), End: end + len(rest)}
	case comma != nil:
		return Splice{Start: start, End: end + len(comma)}
	}
	return Splice{Start: start - len(commaBefore.Find(text[:start])), End: end}
}

// Unignore returns the edit that takes an attribute out of a resource's
// ignore_changes, with a list or a lifecycle block that this empties. found is
// false if no entry names just that attribute.
func (r *Reading) Unignore(address, attribute string) (site Site, found bool) {
	instance := r.repetition(address)
	if instance == nil {
		return site, false
	}
	block := r.blockAt(instance.of.block.lifecycle.at)
	if block == nil || block.Body.Attributes["ignore_changes"] == nil {
		return site, false
	}
	argument := block.Body.Attributes["ignore_changes"]
	list, isList := argument.Expr.(*hclsyntax.TupleConsExpr)
	if !isList {
		return site, false
	}
	i := slices.IndexFunc(list.Exprs, func(entry hclsyntax.Expression) bool { return entryPath(entry) == attribute })
	if i < 0 {
		return site, false
	}
	entry := list.Exprs[i].Range()
	site = r.site(entry, r.removal(entry))
	whole := hcl.RangeBetween(argument.NameRange, list.SrcRange)
	if len(list.Exprs) > 1 || r.hasOtherComment(whole, entry) {
		return site, true
	}
	site.Splice = r.removal(whole)
	if whole = block.Range(); site.IsJSON() {
		whole = hcl.RangeBetween(block.TypeRange, block.Body.SrcRange)
	}
	if len(block.Body.Attributes) > 1 || len(block.Body.Blocks) > 0 || r.hasOtherComment(whole, entry) {
		return site, true
	}
	if site.IsJSON() && !bytes.HasPrefix(bytes.TrimLeft(r.files[whole.Filename].text[block.TypeRange.End.Byte:], ": \t\n"), []byte("{")) {
		return site, true // The block is written as a list of objects.
	}
	site.Splice = r.removal(whole)
	if before := r.files[whole.Filename].text[:site.Splice.Start]; bytes.HasSuffix(before, []byte("\n\n")) {
		site.Splice.Start-- // The blank line that set the block apart.
	}
	return site, true
}

// entryPath spells an entry of ignore_changes as [compare.Lifecycle] does.
func entryPath(entry hclsyntax.Expression) string {
	traversal, _ := hcl.AbsTraversalForExpr(unquoted(entry))
	var names []string
	for i := range traversal {
		if name, ok := stepName(traversal, i); ok {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}

func (r *Reading) blockAt(header hcl.Range) *hclsyntax.Block {
	return blockAt(r.files[header.Filename].body, header)
}

func blockAt(body *hclsyntax.Body, header hcl.Range) *hclsyntax.Block {
	if body == nil {
		return nil
	}
	for _, block := range body.Blocks {
		if block.TypeRange == header {
			return block
		}
		if found := blockAt(block.Body, header); found != nil {
			return found
		}
	}
	return nil
}

// hasOtherComment says whether a range holds a comment besides the one that
// ends an entry's line.
func (r *Reading) hasOtherComment(within, entry hcl.Range) bool {
	text := within.SliceBytes(r.files[within.Filename].text)
	if isJSON(within.Filename) {
		return bytes.Contains(text, []byte(`"//"`))
	}
	return slices.ContainsFunc(comments(text, within.Filename, within.Start), func(comment hclsyntax.Token) bool {
		return comment.Range.Start.Line != entry.End.Line
	})
}

func comments(text []byte, path string, start hcl.Pos) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig(text, path, start) // The text has been parsed before.
	return slices.DeleteFunc(tokens, func(token hclsyntax.Token) bool { return token.Type != hclsyntax.TokenComment })
}
