package tfeval

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// dataFile is a file that a function has read.
type dataFile struct {
	content  string
	err      error
	template hclsyntax.Expression
}

// target is the file that a function's first argument names.
type target struct {
	path string
	// outside the project, a file belongs to this machine: it may be a secret,
	// and where Terraform runs it may exist although it doesn't here.
	outside bool
}

const (
	maxPathBytes   = 4096
	fileSystemWork = 200
)

func (c call) target(arguments int) (target, *Value) {
	if len(c.args) != arguments {
		return target{}, new(c.unsupported())
	}
	name := c.asScalar(c.args[0], cty.String, c.at)
	if name.kind != knownKind {
		return target{}, &name
	}
	text := name.Exact.AsString()
	if strings.HasPrefix(text, "~") || len(text) > maxPathBytes || !c.Spend(fileSystemWork, c.at) {
		return target{}, new(c.unreadable())
	}
	t := target{path: c.loader.Options.Resolve(text)}
	if c.dialect != nil {
		t.path = c.layers(text)[0]
	}
	var allowed bool
	if t.outside, allowed = c.loader.LeavesProject(t.path, c.at.Filename); !allowed {
		return target{}, new(c.unreadable())
	}
	return t, nil
}

func (c call) unreadable() Value {
	return c.result(Unknown(c.name + "() needs a file that cannot be read here"))
}

func (c call) read(t target) (*dataFile, *Value) {
	file := c.files[t.path]
	if file == nil {
		content, err := c.loader.ReadFile(t.path)
		file = &dataFile{content: string(content), err: err}
		c.files[t.path], c.ReadOutside = file, c.ReadOutside || t.outside && err == nil
	}
	switch {
	case errors.Is(file.err, fs.ErrNotExist) && !t.outside:
		return nil, new(c.Fail(c.name+"() needs a file that does not exist", c.args[0]))
	case file.err != nil || !c.Spend(textExtent(len(file.content)).size, c.at):
		return nil, new(c.unreadable())
	}
	return file, nil
}

func (c call) file() Value {
	t, unknown := c.target(1)
	if unknown != nil {
		return *unknown
	}
	file, unknown := c.read(t)
	if unknown != nil {
		return *unknown
	}
	text := file.content
	switch name := strings.TrimPrefix(c.name, "file"); name {
	case "":
		if !utf8.ValidString(text) {
			return c.fails()
		}
	case "base64":
		text = base64.StdEncoding.EncodeToString([]byte(text))
	default:
		text = digests[name].of(text)
	}
	return c.result(c.measured(cty.StringVal(text), c.at)).Marked(Marks{Sensitive: t.outside})
}

func (c call) fileExists() Value {
	t, unknown := c.target(1)
	if unknown != nil {
		return *unknown
	}
	info, err := c.loader.Stat(t.path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return c.result(Known(cty.True))
	case errors.Is(err, fs.ErrNotExist) && !t.outside:
		return c.result(Known(cty.False))
	}
	return c.unreadable()
}

// fileSet handles the patterns that stay within one directory's listing.
func (c call) fileSet() Value {
	t, unknown := c.target(2)
	if unknown != nil {
		return *unknown
	}
	pattern := c.asScalar(c.args[1], cty.String, c.at)
	if pattern.kind != knownKind {
		return pattern
	}
	text := pattern.Exact.AsString()
	if t.outside || !fs.ValidPath(text) || strings.Contains(text, "**") || strings.ContainsAny(text, "{!") ||
		strings.ContainsAny(filepath.Dir(text), `*?[\`) || strings.ContainsAny(t.path, "*?[{") {
		return c.unsupported()
	}
	var names []cty.Value
	for _, layer := range c.layers(c.asScalar(c.args[0], cty.String, c.at).Exact.AsString()) {
		found, ok := c.glob(layer, text)
		if !ok {
			return c.unreadable()
		}
		names = append(names, found...)
	}
	if len(names) == 0 {
		return c.result(Known(cty.SetValEmpty(cty.String)))
	}
	return c.result(Known(cty.SetVal(names)))
}

func (c call) glob(path, pattern string) (names []cty.Value, ok bool) {
	if _, err := c.loader.Stat(filepath.Join(path, filepath.Dir(pattern))); errors.Is(err, tfmodule.ErrOutside) {
		return nil, false
	}
	dir := c.loader.Sub(path)
	matches, err := fs.Glob(dir, pattern)
	if err != nil || !c.Spend(len(matches)*fileSystemWork/10, c.at) {
		return nil, false
	}
	for _, match := range matches {
		if info, err := fs.Stat(dir, match); errors.Is(err, tfmodule.ErrOutside) {
			return nil, false
		} else if err == nil && info.Mode().IsRegular() {
			names = append(names, cty.StringVal(match))
		}
	}
	return names, true
}

func (c call) templateFile() Value {
	t, unknown := c.target(2)
	if unknown != nil {
		return *unknown
	}
	variables := c.args[1]
	if !variables.IsMapping() {
		return variables.unusable("the variables of templatefile() are not a map")
	}
	file, unknown := c.read(t)
	if unknown != nil {
		return *unknown
	}
	// A path built from a secret must not turn up in a position.
	if c.args[0].Marks.Secret() {
		return c.result(c.unsupported())
	}
	if file.template == nil {
		var err error
		if file.template, err = tfmodule.ParseTemplate(file.content, t.path, hcl.InitialPos); err != nil {
			return c.result(Unknown("the template of templatefile() does not parse"))
		}
	}
	rendered := c.render(file.template, variables)
	if t.outside && rendered.kind != knownKind {
		return c.unreadable()
	}
	return rendered.Marked(c.args[0].Marks.withSureType().With(Marks{Sensitive: t.outside || variables.DeepMarks().Sensitive}))
}

func (c call) render(template hclsyntax.Expression, variables Value) Value {
	s := &Scope{Dialect: c.dialect.forTemplate()}
	for key, element := range variables.Elements() {
		s = s.Bind(key.AsString(), element)
	}
	c.Spend(variables.Length(), c.at)
	return c.Eval(template, s)
}

func (c call) templateString() (rendered Value) {
	if len(c.args) != 2 {
		return c.unsupported()
	}
	text, variables := c.args[0], c.args[1]
	switch {
	case !text.IsString():
		return text.unusable("the template of templatestring() is not a string")
	case !variables.IsMapping():
		return variables.unusable("the variables of templatestring() are not a map")
	case !c.Spend(len(text.Exact.AsString()), c.at):
		return Stopped
	}
	template, err := tfmodule.ParseTemplate(text.Exact.AsString(), c.at.Filename, c.at.Start)
	if err != nil {
		return c.result(Unknown("the template of templatestring() does not parse"))
	}
	// The template is a value, so no reason may come from within it.
	c.Isolated(func() { rendered = c.asScalar(c.render(template, variables), cty.String, c.at) })
	switch {
	case rendered.kind == knownKind:
		return rendered.DerivedFrom(text).Marked(Marks{Sensitive: variables.DeepMarks().Sensitive})
	case variables.kind != knownKind:
		return variables.AsUnknown()
	}
	return c.result(c.unsupported())
}

func (c call) absPath() Value {
	t, unknown := c.target(1)
	if unknown != nil {
		return *unknown
	}
	full, err := c.loader.Abs(t.path)
	if err != nil {
		return c.unreadable()
	}
	return c.result(Known(cty.StringVal(filepath.ToSlash(full))))
}
