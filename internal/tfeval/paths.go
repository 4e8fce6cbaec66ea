package tfeval

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

const countStep = "#"

// PathResult is what a dotted path reaches through blocks, lists and objects.
type PathResult struct {
	// Items are spelled as in [compare.Values].
	Items []string
	// Set says that at least one item is more than a gap.
	Set bool
	// History has the marks of all items and the trail of the first, or is the first unknown.
	History Value
}

type pathReader struct {
	*Evaluator
	PathResult
	path string
}

func (e *Evaluator) pathReader(path string) *pathReader {
	return &pathReader{Evaluator: e, path: path, PathResult: PathResult{History: Value{kind: knownKind}}}
}

// PathInBody follows a path through a block's body.
func (e *Evaluator) PathInBody(body *hclsyntax.Body, path string, s *Scope) PathResult {
	p := e.pathReader(path)
	p.readBody(body, path, s)
	return p.PathResult
}

// PathInValue follows a path through a value that is written at a place.
func (e *Evaluator) PathInValue(v Value, path string, at hcl.Range) PathResult {
	p := e.pathReader(path)
	p.readValue(v, path, at)
	return p.PathResult
}

// ExpandBlock visits a nested block, or those that a dynamic block makes, and returns the
// history of their number. If that is not known, it visits the content once.
func (e *Evaluator) ExpandBlock(block *hclsyntax.Block, s *Scope, visit func(*hclsyntax.Body, *Scope)) Value {
	p := e.pathReader("")
	count := p.eachBlock(block, s, visit)
	return p.History.Marked(count.Marks)
}

func (p *pathReader) skip() { p.Items = append(p.Items, "") }

func (p *pathReader) add(text string, from Value) {
	if !p.Set && p.History.kind == knownKind {
		p.History.trail = from.trail
	}
	p.Items, p.Set, p.History = append(p.Items, text), true, p.History.Marked(from.Marks)
}

func (p *pathReader) addCount(n int, from Value) {
	if n == 0 {
		p.Items, p.History = append(p.Items, "0"), p.History.Marked(from.Marks)
		return
	}
	p.add(strconv.Itoa(n), from)
}

func (p *pathReader) addUnknown(v Value) {
	if p.History.kind == knownKind {
		p.History = v.AsUnknown().Referring(p.History)
	} else {
		p.History = p.History.Referring(v)
	}
}

func (p *pathReader) readBody(body *hclsyntax.Body, path string, s *Scope) {
	name, rest, nested := strings.Cut(path, ".")
	hasBlocks := nested && tfmodule.HasBlocks(body, name)
	if attribute := body.Attributes[name]; attribute != nil && !hasBlocks {
		p.readValue(p.Eval(attribute.Expr, s).Via(p.path, attribute.NameRange), rest, attribute.NameRange)
		return
	}
	count, origin := 0, Value{}
	for _, block := range body.Blocks {
		if !hasBlocks || tfmodule.BlockType(block) != name {
			continue
		}
		number := p.eachBlock(block, s, func(content *hclsyntax.Body, inner *Scope) {
			if count++; rest != countStep {
				p.readBody(content, rest, inner)
			}
		})
		if p.History = p.History.Marked(number.Marks); origin.trail == nil {
			origin = number
		}
	}
	if rest == countStep {
		p.addCount(count, origin)
	} else if count == 0 {
		p.skip()
	}
}

// eachBlock visits a nested block, or those that a dynamic block makes, and
// returns the history of their number.
func (p *pathReader) eachBlock(block *hclsyntax.Block, s *Scope, visit func(*hclsyntax.Body, *Scope)) Value {
	if !tfmodule.IsDynamic(block) {
		visit(block.Body, s)
		return Value{}.Via(p.path, block.TypeRange)
	}
	forEach, content := block.Body.Attributes["for_each"], tfmodule.FirstBlock(block.Body, "content")
	if forEach == nil || content == nil {
		return p.Stop(block.TypeRange, "a dynamic block needs for_each and content")
	}
	iterator := tfmodule.BlockType(block)
	if attribute := block.Body.Attributes["iterator"]; attribute != nil {
		iterator = hcl.ExprAsKeyword(tfmodule.Unquoted(attribute.Expr))
	}
	collection := p.iterable(p.Eval(forEach.Expr, s))
	traced := collection.Via(p.path, forEach.NameRange)
	if collection.kind == unknownKind {
		p.addUnknown(traced.picked())
		// For the references of the content, which may make no block at all.
		sure := p.History.Marks
		visit(content.Body, s.Bind(iterator, collection))
		p.History.Marks = p.History.Marks.Settled().With(sure)
		return Value{}
	}
	for key, element := range collection.Via(iterator+".value", forEach.NameRange).Elements() {
		pair := p.Object(map[string]Value{"key": collection.ofShape(key), "value": element}, Marks{}, forEach.NameRange)
		if p.Err != nil {
			break
		}
		visit(content.Body, s.Bind(iterator, pair))
	}
	return Value{Marks: collection.ShapeMarks(), trail: traced.trail}
}

func (p *pathReader) readValue(v Value, path string, at hcl.Range) {
	switch {
	case !p.Spend(1, at):
	case v.kind == unknownKind:
		p.addUnknown(v)
	case v.IsNull():
		p.History = p.History.Marked(v.Marks)
		p.skip()
	case path == countStep && v.IsListLike():
		p.addCount(v.Length(), Value{Marks: v.ShapeMarks(), trail: v.trail})
	case path == countStep:
		p.addCount(1, v)
	case v.IsListLike():
		p.readList(v, path, at)
	case path == "":
		if text := p.asScalar(v, cty.String, at); text.kind == knownKind {
			p.Spend(p.extentOf(text, at).size, at)
			p.add(text.Exact.AsString(), text)
		} else {
			p.addUnknown(text)
		}
	case v.kind == openKind || v.IsMapping():
		name, rest, _ := strings.Cut(path, ".")
		if element, found := v.member(name); found {
			p.readValue(element, rest, at)
		} else {
			p.History = p.History.Referring(Value{Marks: v.Marks})
			p.skip()
		}
	default:
		p.addUnknown(Unknown("a value is not the block that is needed").DerivedFrom(v))
	}
}

func (p *pathReader) readList(list Value, path string, at hcl.Range) {
	p.History = p.History.Marked(list.ShapeMarks())
	switch {
	case list.Length() > 0:
		for _, element := range list.Elements() {
			p.readValue(element, path, at)
		}
	case path == "":
		p.add("", list)
	default:
		p.skip()
	}
}
