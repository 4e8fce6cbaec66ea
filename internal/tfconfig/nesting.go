package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// checkNesting refuses source that would take the recursive parser too deep: a
// stack overflow cannot be recovered from.
func checkNesting(text []byte, path string, start hcl.Pos, lex lexer) error {
	if !mayNestTooDeep(text) {
		return nil
	}
	type level struct {
		closer hclsyntax.TokenType
		floor  int
	}
	tokens, _ := lex(text, path, start) // The parser reports the same errors.
	levels := []level{{closer: hclsyntax.TokenNil}}
	depth, directives := 0, 0
	for i, token := range tokens {
		top := levels[len(levels)-1]
		switch token.Type {
		case top.closer:
			levels, depth = levels[:len(levels)-1], top.floor-1
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = top.floor
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenStar:
			// A splat nests all that follows it, past its own bracket.
			depth++
			if len(levels) > 1 && tokens[i-1].Type == hclsyntax.TokenOBrack {
				levels[len(levels)-1].floor++
			}
		case hclsyntax.TokenIdent:
			if top.closer == hclsyntax.TokenTemplateSeqEnd {
				directives = max(0, directives+directiveStep(tokens[:i], string(token.Bytes)))
			}
		default:
			if closer, opens := closers[token.Type]; opens {
				depth++
				levels = append(levels, level{closer, depth})
			}
		}
		if depth+directives > maxNesting {
			return errorAt(token.Range, "nested more than %d levels deep", maxNesting)
		}
	}
	return nil
}

// directiveStep says whether a word opens or closes a template directive.
func directiveStep(before hclsyntax.Tokens, word string) int {
	i := len(before) - 1
	for before[i].Type == hclsyntax.TokenNewline || before[i].Type == hclsyntax.TokenComment {
		i--
	}
	switch {
	case before[i].Type != hclsyntax.TokenTemplateControl:
		return 0
	case word == "if" || word == "for":
		return 1
	case word == "endif" || word == "endfor":
		return -1
	}
	return 0
}

// mayNestTooDeep spares most files a second pass of the lexer.
func mayNestTooDeep(text []byte) bool {
	openers := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{', '!', '-', '?', '*':
			openers++
		}
	}
	return openers > maxNesting
}

// jsonTooDeep returns the line at which brackets nest too deep, or 0.
func jsonTooDeep[T string | []byte](text T) int {
	depth, line, quoted := 0, 1, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			line++
			quoted = false
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxValueDepth {
				return line
			}
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		}
	}
	return 0
}
