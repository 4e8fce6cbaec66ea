package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	root := os.DirFS("../..")
	page, err := fs.ReadFile(root, "docs/development/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "## Packages")
	table, _, _ = strings.Cut(table, "\n## ")
	var order []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(table, -1) {
		order = append(order, strings.Split(cell[1], "`, `")...)
	}
	rank := func(dir string) int { return slices.Index(order, strings.TrimPrefix(dir, "internal/")) }

	unseen := slices.Clone(order)
	err = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		dir := path.Dir(name)
		if rank(dir) < 0 {
			t.Errorf("the page lacks %s", dir)
			return fs.SkipDir
		}
		unseen[rank(dir)] = ""
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/azdrift/azdrift/"); ours && rank(imported) > rank(dir) {
				t.Errorf("%s imports %s, which is below it on the page", name, imported)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if gone := strings.Fields(strings.Join(unseen, " ")); len(gone) > 0 {
		t.Errorf("the page lists %v, which do not exist", gone)
	}
}
