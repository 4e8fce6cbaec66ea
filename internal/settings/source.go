package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
)

// Source is one [[source]] table: a state, and the configuration that goes with it.
type Source struct {
	Name            string    `toml:"name"`
	State           string    `toml:"state"`
	TFDir           string    `toml:"tf_dir"`
	VarFiles        []string  `toml:"var_files"`
	Workspace       string    `toml:"workspace"`
	ProviderVersion string    `toml:"provider_version"`
	Exclude         []Exclude `toml:"exclude"`

	// Vars come from the command line, in its order, and outrank VarFiles.
	Vars []Var `toml:"-"`
}

// Var is a --var-file or a --var.
type Var struct {
	File       string
	Assignment string
}

// Exclude drops a state or a subscription that is known to be bad.
type Exclude struct {
	State        string `toml:"state"`
	Subscription string `toml:"subscription"`
	Reason       string `toml:"reason"`
}

func (s *Settings) checkSources() error {
	names := map[string]bool{}
	for i := range s.Sources {
		source := &s.Sources[i]
		if err := source.check(); err != nil {
			return fmt.Errorf("source %d: %w", i+1, err)
		}
		// Named before its paths are resolved, so that the name, which the ledger
		// goes by, doesn't depend on the current directory.
		source.Name = cmp.Or(strings.TrimSpace(source.Name), filepath.ToSlash(cmp.Or(source.State, source.TFDir)))
		if names[source.Name] {
			return fmt.Errorf("two sources are named %q", source.Name)
		}
		names[source.Name] = true
		source.State, source.TFDir = s.resolve(source.State), s.resolve(source.TFDir)
		for j, file := range source.VarFiles {
			source.VarFiles[j] = s.resolve(file)
		}
	}
	return nil
}

var subscriptionID = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

func (s *Source) check() error {
	s.State, s.TFDir = strings.TrimSpace(s.State), strings.TrimSpace(s.TFDir)
	switch {
	case s.State == "" && s.TFDir == "":
		return errors.New("needs state or tf_dir")
	case s.State == "-":
		return errors.New("only --state can read standard input")
	case s.TFDir == "" && (len(s.VarFiles) > 0 || s.Workspace != ""):
		return errors.New("var_files and workspace need tf_dir")
	}
	if err := CheckProviderVersion(s.ProviderVersion); err != nil {
		return fmt.Errorf("provider_version: %w", err)
	}
	for _, exclude := range s.Exclude {
		switch {
		case (exclude.State == "") == (exclude.Subscription == ""):
			return errors.New("each exclude needs either state or subscription")
		case exclude.Subscription != "" && !subscriptionID.MatchString(exclude.Subscription):
			return errors.New("exclude.subscription must be a subscription's id")
		case strings.TrimSpace(exclude.Reason) == "":
			return errors.New("each exclude needs a reason")
		}
	}
	return nil
}

// CheckProviderVersion accepts one exact version, or none.
func CheckProviderVersion(text string) error {
	if _, err := version.NewVersion(strings.TrimSpace(text)); text != "" && err != nil {
		return errors.New(`not one exact version, such as "4.74.0"`)
	}
	return nil
}
