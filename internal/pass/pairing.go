package pass

import (
	"path/filepath"
	"slices"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/sources"
	"github.com/azdrift/azdrift/internal/tfmodule"
)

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
