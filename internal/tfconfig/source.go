package tfconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	errNotRegular = errors.New("not a regular file")
	errTooLarge   = fmt.Errorf("larger than %d MiB", maxFileBytes>>20)
)

// content refuses devices and pipes, which could block or never end.
func (d disk) content(path string) ([]byte, error) {
	info, err := d.stat(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, pathError(path, errNotRegular)
	}
	file, err := access(d, path, os.Open, (*os.Root).Open)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxFileBytes)+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, maxFileBytes+1)); err != nil {
		return nil, pathError(path, err)
	}
	if content.Len() > maxFileBytes {
		return nil, pathError(path, errTooLarge)
	}
	return content.Bytes(), nil
}

func pathError(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// readText returns a file as UTF-8 with plain line ends.
func (d disk) readText(path string) ([]byte, error) {
	content, err := d.readFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, pathError(path, err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}

// parseFile reads a file of either syntax as a native body.
func (m *meter) parseFile(path string, layout jsonLayout) (*hclsyntax.Body, error) {
	if err := m.ctx.Err(); err != nil {
		return nil, err
	}
	text, err := m.draft.read(m.disk, path)
	if err != nil {
		return nil, err
	}
	if m.sourceBytes += len(text); m.sourceBytes > maxSourceBytes {
		return nil, fmt.Errorf("%s: the configuration is larger than %d MiB in all", path, maxSourceBytes>>20)
	}
	if m.tokens += countTokens(text); m.tokens > maxTokens {
		return nil, fmt.Errorf("%s: the configuration has more than %d words and signs in all", path, maxTokens)
	}
	return m.draft.parse(text, path, layout)
}

func parseText(text []byte, path string, layout jsonLayout) (*hclsyntax.Body, error) {
	if strings.HasSuffix(path, ".json") {
		return parseJSON(text, path, layout)
	}
	return parseNative(text, path)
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

func parseExpression(text, path string, start hcl.Pos) (hclsyntax.Expression, error) {
	return parseWith(hclsyntax.LexExpression, hclsyntax.ParseExpression, text, path, start)
}

func parseTemplate(text, path string, start hcl.Pos) (hclsyntax.Expression, error) {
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
	return errorAt(at, "syntax error: %s", first.Summary)
}
