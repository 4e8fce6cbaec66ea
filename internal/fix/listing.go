package fix

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// role is what a byte is part of. One that is not known to be anything else
// counts as a value.
type role byte

const (
	value role = iota
	comment
	identifier
	punctuation
)

// listing says which lines of a file may be printed. Lines count from 1.
type listing struct {
	*revision
	roles  []role
	isCode bool
}

func newListing(name string, r *revision) listing {
	l, text := listing{revision: r, roles: make([]role, len(r.text))}, r.text
	if tfmodule.IsJSON(name) {
		l.markJSON(text)
	} else {
		l.isCode = tfmodule.IsConfiguration(name)
		l.markNative(text)
	}
	if bytes.HasPrefix(text, []byte(byteOrderMark)) {
		l.mark(0, len(byteOrderMark), punctuation)
	}
	return l
}

func (l listing) mark(start, end int, r role) {
	for i := start; i < end; i++ {
		l.roles[i] = r
	}
}

// jsonToken is a string, with its colon if it is a key, or else punctuation.
var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(\s*:)?|([\s{}\[\],]+)`)

func (l listing) markJSON(text []byte) {
	for _, at := range jsonToken.FindAllSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			l.mark(at[0], at[1], identifier)
		} else if at[4] >= 0 {
			l.mark(at[0], at[1], punctuation)
		}
	}
}

var (
	punctuationTokens = []hclsyntax.TokenType{
		hclsyntax.TokenOBrace, hclsyntax.TokenCBrace, hclsyntax.TokenOBrack, hclsyntax.TokenCBrack, hclsyntax.TokenOParen, hclsyntax.TokenCParen,
		hclsyntax.TokenComma, hclsyntax.TokenDot, hclsyntax.TokenEqual, hclsyntax.TokenColon, hclsyntax.TokenNewline,
	}
	// afterName are the tokens that make the string before them a key or a label.
	afterName = []hclsyntax.TokenType{hclsyntax.TokenEqual, hclsyntax.TokenOBrace, hclsyntax.TokenOQuote}
)

func (l listing) markNative(text []byte) {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // The text has been parsed before.
	end := 0
	for i, token := range tokens {
		start := token.Range.Start.Byte
		l.mark(end, start, punctuation) // The blanks between tokens.
		switch end = token.Range.End.Byte; {
		case slices.Contains(punctuationTokens, token.Type):
			l.mark(start, end, punctuation)
		case token.Type == hclsyntax.TokenComment:
			l.mark(start, end, comment)
		case token.Type == hclsyntax.TokenIdent && !slices.Contains([]string{"true", "false", "null"}, string(token.Bytes)):
			l.mark(start, end, identifier)
		}
		if i >= 3 && slices.Contains(afterName, token.Type) && tokens[i-1].Type == hclsyntax.TokenCQuote && tokens[i-3].Type == hclsyntax.TokenOQuote {
			l.mark(tokens[i-3].Range.Start.Byte, tokens[i-1].Range.End.Byte, identifier)
		}
	}
}

// holdsOnly says that a line has no comment, and no value but those that change.
func (l listing) holdsOnly(line int, changes func(offset int) bool) bool {
	for i := l.starts[line-1]; i < l.starts[line]; i++ {
		if l.roles[i] == comment || l.roles[i] == value && !changes(i) {
			return false
		}
	}
	return true
}

// frameEnd is the end of a line that opens a block, an object or a list.
var frameEnd = regexp.MustCompile(`[{\[]\s*$`)

// isFrame says that a line may serve as context: it is blank, only brackets, or
// opens something in code. In a variable file the keys are data too.
func (l listing) isFrame(line int) bool {
	start, end := l.starts[line-1], l.starts[line]
	opens := l.isCode && frameEnd.Match(l.text[start:end])
	return !slices.ContainsFunc(l.roles[start:end], func(r role) bool { return r != punctuation && (r != identifier || !opens) })
}
