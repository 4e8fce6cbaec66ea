package main

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/azdrift/azdrift/internal/catalog"
	"github.com/azdrift/azdrift/internal/measured"
)

//go:embed hints.toml
var hintsFile string

// hint is an entry of hints.toml, which explains the fields.
type hint struct {
	Types      string
	Values     map[string][]string
	Base       map[string]string
	Among      map[string][]map[string]string
	AddedAmong map[string]map[string]string `toml:"added_among"`
	Twins      map[string]string
	Alone      []string
	Errors     []string
	Unmeasured []string
	Skip       bool
}

func readHints() ([]hint, error) {
	var file struct{ Hint []hint }
	meta, err := toml.Decode(hintsFile, &file)
	if err == nil && len(meta.Undecoded()) > 0 {
		err = fmt.Errorf("hints.toml: unknown keys %v", meta.Undecoded())
	}
	return file.Hint, err
}

func (h hint) covers(name string) bool {
	return regexp.MustCompile("^azurerm_(" + h.Types + ")$").MatchString(name)
}

// follow applies a hint to the arguments that this release has.
func (m *measurement) follow(h hint) {
	for path, texts := range h.Values {
		if a := m.find(path); a != nil {
			a.listed, a.checked = false, true
			a.use(texts...)
		}
	}
	m.base = m.base.with(m.assign(h.Base))
	for _, a := range m.arguments {
		for _, texts := range h.Among[a.path] {
			a.among = append(a.among, m.assign(texts))
		}
		if texts, found := h.AddedAmong[a.path]; found {
			a.addedAmong = m.assign(texts)
		}
		if slices.Contains(h.Alone, a.path) {
			a.among = []assignment{nil}
		}
		if twin := m.find(h.Twins[a.path]); twin != nil {
			a.twin, a.among = twin, []assignment{nil}
		}
		a.errors = a.errors || slices.Contains(h.Errors, a.path)
		a.skipped = a.skipped || slices.ContainsFunc(h.Unmeasured, func(path string) bool { return catalog.Within(a.path, path) })
	}
	m.skipped = m.skipped || h.Skip
}

func (m *measurement) assign(texts map[string]string) assignment {
	values := assignment{}
	for path, text := range texts {
		if a := m.find(path); a != nil {
			values[a] = a.parse(text)
		}
	}
	return values
}

// parse reads a scalar, the one element of a list, or a count of blocks. It is null if text is none of those.
func (a *argument) parse(text string) cty.Value {
	scalar := a.typ
	if a.Kind == measured.Block {
		scalar = cty.Number
	} else if scalar.IsCollectionType() {
		scalar = scalar.ElementType()
	}
	value, err := convert.Convert(cty.StringVal(text), scalar)
	switch {
	case err != nil:
		return cty.NullVal(a.typ)
	case a.Kind == measured.Block:
		return value
	}
	return collect(a.typ, value)
}
