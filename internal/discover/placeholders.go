package discover

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/azdrift/azdrift/internal/tfmodule"
)

// Matching returns the names that can stand for a placeholder in a file's path.
func Matching(ctx context.Context, checkout, template, placeholder string) (names []string) {
	template = filepath.ToSlash(filepath.Clean(template))
	before, _, _ := strings.Cut(template, placeholder)
	dir, _ := path.Split(before)
	segment, _, _ := strings.Cut(template[len(dir):], "/")
	pattern, loader := NamePattern(segment, placeholder), tfmodule.NewLoader(ctx, tfmodule.Options{Root: checkout})
	entries, _ := fs.ReadDir(loader.Sub(filepath.Clean(dir)), ".")
	for _, entry := range entries {
		if match := pattern.FindStringSubmatch(entry.Name()); match != nil {
			if _, err := loader.Stat(strings.ReplaceAll(template, placeholder, match[1])); err == nil {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// NamePattern matches what a template can become, and captures the placeholder's value.
// That has no dot, or "{env}.tfvars" would match "prod.backend.tfvars".
func NamePattern(template, placeholder string) *regexp.Regexp {
	wild := strings.NewReplacer(regexp.QuoteMeta(placeholder), `([\w-]+)`, `\*\*/`, ".*", `\*`, ".*")
	return regexp.MustCompile("^" + wild.Replace(regexp.QuoteMeta(strings.ToValidUTF8(template, "?"))) + "$")
}
