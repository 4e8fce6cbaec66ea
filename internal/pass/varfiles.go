package pass

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/remedy"
)

// lackingVariables returns those that have no value, and those on whose default a finding rests.
func lackingVariables(config *compare.Config, verdict *compare.Result) []string {
	if config == nil {
		return nil
	}
	var lacking []string
	if verdict.Mismatch || slices.ContainsFunc(verdict.Resources, func(r compare.Resource) bool { return r.Basis == compare.BasisState }) {
		lacking = slices.Clone(config.Unset)
	}
	for _, f := range verdict.Findings {
		d := config.Declarations[f.Address]
		lacking = append(lacking, d.Defaults...)
		for _, change := range f.Changes {
			lacking = slices.Concat(lacking, d.Settings[change.Attribute].Defaults, d.NullDefaults[change.Attribute])
		}
	}
	for i, name := range lacking {
		lacking[i] = strings.TrimPrefix(name, "var.")
	}
	return lacking
}

// maxVarFileHints bounds the sources that get a hint of their own.
const maxVarFileHints = 10

// varFileHints names the var files that would help a source, and that no source passes.
func (s *Scan) varFileHints() (hints []string) {
	if !slices.ContainsFunc(s.results, func(r result) bool { return len(r.supplying) > 0 }) {
		return nil
	}
	passed := map[string]bool{}
	for _, r := range s.results {
		if r.unit != nil && r.unit.TFDir != "" {
			for _, arg := range r.unit.ConfigOptions().Vars {
				path, _ := filepath.Abs(arg.File)
				passed[path] = true
			}
		}
	}
	for _, r := range s.results {
		var files, variables []string
		for _, file := range r.supplying {
			if path, _ := filepath.Abs(file.Path); !passed[path] {
				files, variables = append(files, file.Path), append(variables, file.Variables...)
			}
		}
		if slices.Sort(variables); len(files) > 0 {
			hints = append(hints, fmt.Sprintf("%s is given no var.%s, and nothing passes a file that sets it: %s. If the pipeline does, add --var-file, or var_files.",
				r.Name, strings.ReplaceAll(remedy.SomeOf(slices.Compact(variables)), ", ", ", var."), remedy.SomeOf(files)))
		}
	}
	if more := len(hints) - maxVarFileHints; more > 0 {
		hints = append(hints[:maxVarFileHints], fmt.Sprintf("The same holds for %d more sources.", more))
	}
	return hints
}
