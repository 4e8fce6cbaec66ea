package pass

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/remedy"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

// inputOf starts the judge's input with how Terraform is run for a unit.
func inputOf(ctx context.Context, unit *sources.Unit, config *compare.Config) *compare.Source {
	input := &compare.Source{Name: unit.Name, Config: config, ProviderVersion: unit.ProviderVersion}
	if unit.TFDir == "" {
		return input
	}
	a := unit.Arguments(ctx)
	for i := 0; input.Config != nil && i < len(input.Config.Guesses); i++ {
		if name, found := strings.CutPrefix(input.Config.Guesses[i], "var."); found {
			a.Vars = append(a.Vars, name+"="+unit.Environment.Name)
		}
	}
	input.Workspace, input.VarFiles, input.VarNames, input.BackendConfig = unit.Workspace, a.VarFiles, a.Vars, a.BackendConfig
	input.Environment, input.StateGuessed, input.Terragrunt = unit.Environment.Name, unit.Environment.StateGuessed, unit.Terragrunt()
	return input
}

// pairingOf returns nil unless azdrift chose some of a unit's inputs.
func pairingOf(unit *sources.Unit, config *compare.Config, verdict *compare.Result) *report.Pairing {
	env := &unit.Environment
	p := &report.Pairing{
		Environment: env.Name, TFDir: filepath.ToSlash(filepath.Clean(unit.TFDir)), DeclaredIn: filepath.ToSlash(env.DeclaredIn),
		VarFiles: filesOf(env.Vars), BackendFiles: filesOf(env.Backend), Guesses: []string{}, Unconfirmed: append([]string{}, verdict.Unconfirmed...),
	}
	if env.StateGuessed {
		p.Guesses = append(p.Guesses, compare.GuessedState)
	}
	if config != nil {
		p.Guesses = append(p.Guesses, config.Guesses...)
	} else {
		if slices.ContainsFunc(env.Vars, func(arg tfmodule.VarArg) bool { return arg.Guess }) {
			p.Guesses = append(p.Guesses, compare.GuessedVarFiles)
		}
		p.Unconfirmed = p.Guesses
	}
	if unit.PerEnvironment() {
		p.BackendFiles = []string{}
	}
	if p.Confirmed = len(p.Unconfirmed) == 0; len(p.Guesses)+len(p.BackendFiles) == 0 && p.DeclaredIn == "" && !unit.Adopted {
		return nil
	}
	return p
}

func filesOf(args []tfmodule.VarArg) []string {
	files := []string{}
	for _, arg := range args {
		if arg.File != "" && arg.Discovered {
			files = append(files, filepath.ToSlash(arg.File))
		}
	}
	return files
}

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
