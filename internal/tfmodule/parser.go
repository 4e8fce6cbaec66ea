package tfmodule

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Parser keeps the files that it has parsed, and parses one again only when its
// text has changed. It is not safe for concurrent use.
type Parser struct {
	// Read, if set, stands in for the disk, so that an edit can be evaluated before
	// it is written. Fetched modules, which nobody edits, are read as usual.
	Read func(path string) ([]byte, error)
	// Files are by path. While it is nil, nothing is kept.
	Files map[string]File
}

// File is a configuration or variable file.
type File struct {
	// Text is UTF-8 with plain line ends. Every range counts bytes of it.
	Text []byte
	Body *hclsyntax.Body
}

// ParseFile reads a file of either syntax as a native body.
func (l *Loader) ParseFile(path string, layout Layout) (*hclsyntax.Body, error) {
	text, err := l.readSource(path)
	if err != nil {
		return nil, err
	}
	return l.parseSource(text, path, layout)
}

// readSource returns a file's text, and counts it against the limits of the configuration.
func (l *Loader) readSource(path string) ([]byte, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	read := l.ReadText
	if p := l.Options.Parser; p != nil && p.Read != nil && !l.isMounted(path) && (l.root == "" || filepath.IsLocal(path)) {
		if _, err := l.Stat(path); err == nil { // It stays inside a checkout.
			read = p.Read
		}
	}
	if w := l.Options.workDir; l.Options.IsGenerated(path) {
		if w.parsed[path] != nil { // It has been counted.
			return w.generatedText(path)
		}
		read = w.generatedText
	}
	text, err := read(path)
	if err != nil {
		return nil, err
	}
	if l.sourceBytes += len(text); l.sourceBytes > maxSourceBytes {
		return nil, fmt.Errorf("%s: the configuration is larger than %d MiB in all", path, maxSourceBytes>>20)
	}
	if l.tokens += countTokens(text); l.tokens > maxTokens {
		return nil, fmt.Errorf("%s: the configuration has more than %d tokens in all", path, maxTokens)
	}
	return text, nil
}

func (l *Loader) parseSource(text []byte, path string, layout Layout) (body *hclsyntax.Body, err error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	if w := l.Options.workDir; l.Options.IsGenerated(path) {
		if w.parsed[path] != nil {
			return w.parsed[path], nil
		}
		defer func() { w.parsed[path] = body }()
	}
	p := cmp.Or(l.Options.Parser, &Parser{})
	if last, found := p.Files[path]; found && bytes.Equal(last.Text, text) {
		return last.Body, nil
	}
	if IsJSON(path) {
		body, err = parseJSON(text, path, layout)
	} else {
		body, err = parseNative(text, path)
	}
	if err == nil && p.Files != nil {
		p.Files[path] = File{text, body}
	}
	return body, err
}

func parseNative(text []byte, path string) (*hclsyntax.Body, error) {
	if err := checkNesting(text, path, hcl.InitialPos, hclsyntax.LexConfig); err != nil {
		return nil, err
	}
	file, diagnostics := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, syntaxError(path, diagnostics)
	}
	return file.Body.(*hclsyntax.Body), nil
}

// ParseExpression parses an expression, within the limits on nesting.
func ParseExpression(text, path string, start hcl.Pos) (hclsyntax.Expression, error) {
	return parseWith(hclsyntax.LexExpression, hclsyntax.ParseExpression, text, path, start)
}

// ParseTemplate parses a template, within the limits on nesting.
func ParseTemplate(text, path string, start hcl.Pos) (hclsyntax.Expression, error) {
	return parseWith(hclsyntax.LexTemplate, hclsyntax.ParseTemplate, text, path, start)
}

type (
	lexer  func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)
	parser func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics)
)

func parseWith(lex lexer, parse parser, text, path string, start hcl.Pos) (hclsyntax.Expression, error) {
	source := []byte(text)
	if err := checkNesting(source, path, start, lex); err != nil {
		return nil, err
	}
	expr, diagnostics := parse(source, path, start)
	if diagnostics.HasErrors() {
		return nil, syntaxError(path, diagnostics)
	}
	return expr, nil
}

// syntaxError keeps only the first summary: the details quote the source.
func syntaxError(path string, diagnostics hcl.Diagnostics) error {
	at := hcl.Range{Filename: path}
	first := diagnostics[0]
	if first.Subject != nil {
		at.Start = first.Subject.Start
	}
	return ErrorAt(at, "syntax error: %s", first.Summary)
}
