// Package settings loads and checks azdrift's own TOML file.
package settings

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/azdrift/azdrift/internal/locator"
)

const (
	maxFileSize   = 4 << 20
	maxSecretSize = 1 << 20
)

// Settings is the file, with defaults filled in and paths made to work from the
// current directory.
type Settings struct {
	Schedule    string   `toml:"schedule"`
	PassTimeout Duration `toml:"pass_timeout"`
	Listen      string   `toml:"listen"`
	CacheDir    string   `toml:"cache_dir"`

	Azure     Azure    `toml:"azure"`
	Sources   []Source `toml:"source"`
	Ledger    Ledger   `toml:"ledger"`
	Locks     Locks    `toml:"locks"`
	Notify    []Notify `toml:"notify"`
	Heartbeat Endpoint `toml:"heartbeat"`
	Ignore    []Ignore `toml:"ignore"`
	// Events is nil without the table.
	Events *Events `toml:"events"`

	// Unselected are the sources of many root modules that --source has left out.
	Unselected []Source `toml:"-"`
	// Path is the file that was loaded, if any.
	Path string `toml:"-"`
}

// Names are the values that other packages accept.
type Names struct {
	Clouds, Credentials, Notifiers []string
}

// Default returns the settings that hold without a file.
func Default() *Settings {
	return &Settings{Schedule: defaultSchedule, PassTimeout: Duration(defaultPassTimeout), Locks: defaultLocks}
}

// Load reads and checks a file. An error is one line that starts with the path.
func Load(path string, names Names) (*Settings, error) {
	s := Default()
	s.Path = path
	text, err := readText(path, maxFileSize)
	if err == nil {
		err = decode(text, s)
	}
	if err == nil {
		err = s.check(names)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func readText(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", locator.WithoutPath(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if err != nil {
		return "", locator.WithoutPath(err)
	}
	if len(text) > limit {
		return "", fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return string(text), nil
}

func (s *Settings) check(names Names) error {
	return cmp.Or(s.checkDaemon(), s.Azure.check(names), s.checkSources(), s.checkLedger(), s.Locks.check(), s.checkNotify(names), s.checkIgnore(),
		s.Events.check())
}

func countTrue(given ...bool) int {
	return len(slices.DeleteFunc(given, func(is bool) bool { return !is }))
}

// choose tidies an enumerated value in place, and checks it. Empty passes.
func choose[T ~string](key string, value *T, valid []string) error {
	*value = T(strings.ToLower(strings.TrimSpace(string(*value))))
	if *value == "" || slices.Contains(valid, string(*value)) {
		return nil
	}
	// The value isn't repeated: a URL in the wrong key would be printed with it.
	return fmt.Errorf("%s must be one of %s", key, strings.Join(valid, ", "))
}
