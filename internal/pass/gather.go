package pass

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/tfconfig"
	"github.com/azdrift/azdrift/internal/wildcard"
	"github.com/azdrift/azdrift/state"
)

// gather collects the four views of a source. It returns nil if there is no
// state to judge.
func (s *Scanner) gather(ctx context.Context, source *settings.Source, inventory *azure.Inventory, c *checked) *compare.Source {
	if reason := excludedState(source); reason != "" {
		c.Excluded, c.notes = true, []string{"excluded: " + reason}
		return nil
	}
	read, err := s.readState(source)
	if err != nil {
		c.fail(err)
		return nil
	}
	input := &compare.Source{Name: source.Name, ProviderVersion: source.ProviderVersion, State: c.exclude(source, read.Instances)}
	input.Managed = read.ManagedByType
	if source.TFDir != "" {
		options := s.configOptions(source)
		if input.Config, err = tfconfig.Evaluate(ctx, options, read.Instances); err != nil {
			// State stands in, which still catches most dangers.
			input.Config, c.Doubtful = nil, true
			c.fail(err)
		}
		input.VarFiles = varFilesFrom(source.TFDir, options.Vars)
	}
	refs := compare.Refs(input.State)
	if s.Memory != nil {
		s.Memory.View(func(l *ledger.Ledger) { input.Seen = l.Seen(source.Name, refs) })
	}
	s.recallLocks(ctx, c, input, refs)
	s.readLive(ctx, inventory, c, input, refs)
	return input
}

func (s *Scanner) readState(source *settings.Source) (*state.State, error) {
	path := source.State
	if path == "-" {
		read, err := state.Read(s.Stdin)
		return read, prefixed("stdin", err)
	}
	if path == "" {
		var err error
		if path, err = tfconfig.LocalState(s.configOptions(source)); err != nil {
			return nil, err
		}
	}
	read, err := state.ReadFile(path)
	return read, prefixed(path, err)
}

func prefixed(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (s *Scanner) configOptions(source *settings.Source) tfconfig.Options {
	options := tfconfig.Options{Dir: source.TFDir, Environ: s.Environ, Workspace: source.Workspace}
	for _, file := range source.VarFiles {
		options.Vars = append(options.Vars, tfconfig.VarArg{File: file})
	}
	for _, arg := range source.Vars {
		options.Vars = append(options.Vars, tfconfig.VarArg(arg))
	}
	return options
}

// varFilesFrom returns the var files as Terraform, run in dir, would need them.
func varFilesFrom(dir string, vars []tfconfig.VarArg) []string {
	var files []string
	base, _ := filepath.Abs(dir)
	for _, arg := range vars {
		if arg.File == "" {
			continue
		}
		file, _ := filepath.Abs(arg.File)
		if relative, err := filepath.Rel(base, file); err == nil {
			file = relative
		}
		files = append(files, file)
	}
	return files
}

func (c *checked) fail(err error) {
	c.errors = append(c.errors, Describe(c.Source, err))
}

// Describe turns an error into a report's entry, with its hint if it has one.
func Describe(source string, err error) report.Error {
	described := report.Error{Source: source, Message: err.Error()}
	var hinted interface{ Hint() string }
	if errors.As(err, &hinted) {
		described.Hint = hinted.Hint()
	}
	return described
}

// excludedState returns the reason why a whole state is passed over, or "".
func excludedState(source *settings.Source) string {
	for _, exclude := range source.Exclude {
		fits := func(name string) bool {
			return wildcard.Match(exclude.State, name) || wildcard.Match("*/"+exclude.State, name)
		}
		if exclude.State != "" && (fits(source.Name) || fits(filepath.ToSlash(source.State))) {
			return exclude.Reason
		}
	}
	return ""
}

// exclude drops the watched resources of excluded subscriptions, and counts them.
func (c *checked) exclude(source *settings.Source, instances []compare.Instance) []compare.Instance {
	for _, exclude := range source.Exclude {
		if exclude.Subscription == "" {
			continue
		}
		prefix, before := compare.Key("/subscriptions/"+exclude.Subscription)+"/", len(c.ExcludedKeys)
		inside := func(instance compare.Instance) bool { return strings.HasPrefix(compare.Key(instance.ID), prefix) }
		for _, ref := range compare.Refs(instances) {
			if key := compare.Key(ref.ID); strings.HasPrefix(key, prefix) {
				c.ExcludedKeys = append(c.ExcludedKeys, key)
			}
		}
		if dropped := len(c.ExcludedKeys) - before; dropped > 0 {
			instances = slices.DeleteFunc(slices.Clone(instances), inside)
			c.notes = append(c.notes, fmt.Sprintf("%d excluded in subscription %s: %s", dropped, exclude.Subscription, exclude.Reason))
		}
	}
	return instances
}
