package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/locator"
)

// Source is one [[source]] table: one state or many, and the configuration that goes
// with them. State may hold a secret: print it through [locator.Redact].
type Source struct {
	Name            string    `toml:"name"`
	State           string    `toml:"state"`
	StateEnv        string    `toml:"state_env"`
	StateCommand    []string  `toml:"state_command"`
	StateTimeout    Duration  `toml:"state_timeout"`
	TFDir           string    `toml:"tf_dir"`
	VarFiles        []string  `toml:"var_files"`
	Variables       Variables `toml:"vars"`
	Env             TextTable `toml:"env"`
	TrustDefaults   bool      `toml:"trust_defaults"`
	Environments    []string  `toml:"environments"`
	Workspace       string    `toml:"workspace"`
	ProviderVersion string    `toml:"provider_version"`
	Exclude         []Exclude `toml:"exclude"`

	// BackendConfig and Repo may hold secrets too.
	BackendConfig []string `toml:"backend_config"`
	TrustHosts    []string `toml:"trust_hosts"`
	Repo          string   `toml:"repo"`
	Ref           string   `toml:"ref"`
	TokenEnv      string   `toml:"token_env"`
	TokenFile     string   `toml:"token_file"`
	TokenHost     string   `toml:"token_host"`
	FetchModules  bool     `toml:"fetch_modules"`

	// Pattern is the glob in tf_dir, whose fixed part is then all that TFDir holds.
	Pattern string `toml:"-"`
	// Recursive takes every root module below TFDir, and names each as --recursive does.
	Recursive bool `toml:"recursive"`
	// Pairing is the same for a source of root modules and for the sources that list their
	// states. The backends of such root modules are not followed to any host.
	Pairing string `toml:"-"`
	// Vars come from the command line, in its order, and outrank VarFiles and Variables.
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
		source.Name = cmp.Or(strings.TrimSpace(source.Name), NameOfState(source.State), source.nameOfConfiguration())
		if source.Name == "" {
			return fmt.Errorf("source %d: needs a name", i+1)
		}
		if names[source.Name] {
			return fmt.Errorf("two sources are named %q", source.Name)
		}
		names[source.Name] = true
		s.resolveConfiguration(source)
		if !locator.IsURL(source.State) {
			source.State = s.resolveTemplate(source.State)
		}
		if err := s.resolveProgram(source.StateCommand); err != nil {
			return fmt.Errorf("source %d: state_command: %w", i+1, err)
		}
	}
	for i := len(s.Sources) - 1; i >= 0; i-- {
		if tree := &s.Sources[i]; tree.hasManyStatesAndRoots() {
			states := Source{
				Name: tree.Name, Pairing: tree.Name, State: tree.State, StateEnv: tree.StateEnv, StateTimeout: tree.StateTimeout,
				ProviderVersion: tree.ProviderVersion, Exclude: tree.Exclude,
			}
			tree.Pairing, tree.State, tree.StateEnv = tree.Name, "", ""
			s.Sources = slices.Insert(s.Sources, i, states)
		}
	}
	return nil
}

func (s *Source) hasManyStatesAndRoots() bool {
	return s.Pattern != "" && !HasPlaceholder(s.State) && (s.StateEnv != "" || MayBeMany(s.State))
}

// MayBeMany reports whether a state's address is anything but the path of one file.
func MayBeMany(state string) bool { return locator.IsURL(state) || strings.ContainsAny(state, "*{") }

func (s *Source) nameOfConfiguration() string {
	if s.Repo != "" && s.TFDir == "." {
		return locator.Redact(s.Repo)
	}
	return filepath.ToSlash(s.TFDir)
}

// resolveProgram makes a program's relative path start at the file, although it
// may run in another directory. A bare name is left to PATH.
func (s *Settings) resolveProgram(command []string) (err error) {
	if len(command) > 0 && filepath.Base(command[0]) != command[0] {
		command[0], err = filepath.Abs(s.resolve(command[0]))
	}
	return err
}

// NameOfState names a source after its state, without credentials. A glob gives
// its fixed part, so that each match is named by its own path.
func NameOfState(state string) string {
	name := placeholder.ReplaceAllString(filepath.ToSlash(locator.Redact(state)), "*")
	if fixed, _, isGlob := strings.Cut(name, "*"); isGlob {
		name = cmp.Or(fixed[:strings.LastIndex(fixed, "/")+1], ".")
	}
	return cmp.Or(strings.TrimSuffix(name, "/"), name)
}

func (s *Source) check() error {
	s.State, s.TFDir = strings.TrimSpace(s.State), strings.TrimSpace(s.TFDir)
	if s.Repo = strings.TrimSpace(s.Repo); s.Repo != "" {
		s.TFDir = cmp.Or(s.TFDir, ".")
	}
	if err := cmp.Or(CheckPaths("tf_dir", s.TFDir), CheckPaths("var_files", s.VarFiles...)); err != nil {
		return err
	}
	if s.splitGlob(); s.Recursive && s.Pattern == "" {
		s.TFDir, s.Pattern = cmp.Or(s.TFDir, "."), "**"
	}
	if err := cmp.Or(s.checkState(), s.checkPlaceholders(), s.checkDiscovery()); err != nil {
		return err
	}
	if s.TFDir == "" && (len(s.VarFiles) > 0 || s.Workspace != "") {
		return errors.New("var_files and workspace need tf_dir")
	}
	if s.TFDir == "" && (len(s.Variables) > 0 || s.TrustDefaults) {
		return errors.New("vars and trust_defaults need tf_dir")
	}
	if s.TFDir == "" && len(s.Env) > 0 {
		return errors.New("env needs tf_dir")
	}
	if err := CheckProviderVersion(s.ProviderVersion); err != nil {
		return fmt.Errorf("provider_version: %w", err)
	}
	for _, exclude := range s.Exclude {
		switch {
		case (exclude.State == "") == (exclude.Subscription == ""):
			return errors.New("each exclude needs either state or subscription")
		case exclude.Subscription != "" && !armid.IsGUID(exclude.Subscription):
			return errors.New("exclude.subscription must be a subscription's id")
		case strings.TrimSpace(exclude.Reason) == "":
			return errors.New("each exclude needs a reason")
		}
	}
	return nil
}

func (s *Source) checkState() error {
	ways := countTrue(s.State != "", s.StateEnv != "", s.StateCommand != nil)
	switch {
	case ways == 0 && s.TFDir == "":
		return errors.New("needs state or tf_dir")
	case ways > 1:
		return errors.New("takes only one of state, state_env and state_command")
	case s.State == "-":
		return errors.New("only --state can read standard input")
	case s.StateCommand != nil && (len(s.StateCommand) == 0 || s.StateCommand[0] == ""):
		return errors.New(`state_command must name a program, as in ["tofu", "state", "pull"]`)
	}
	return checkSecretSource("state", s.StateEnv, "")
}

// CheckProviderVersion accepts one exact version, or none.
func CheckProviderVersion(text string) error {
	if _, err := version.NewVersion(strings.TrimSpace(text)); text != "" && err != nil {
		return errors.New(`not one exact version, such as "4.74.0"`)
	}
	return nil
}
