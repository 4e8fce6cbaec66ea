package settings

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/azdrift/azdrift/internal/locator"
)

// Ledger is the [ledger] table.
type Ledger struct {
	// Path is a directory, or the URL of a blob container, which may hold a SAS.
	Path string `toml:"path"`
}

func (s *Settings) checkLedger() error {
	s.Ledger.Path = strings.TrimSpace(s.Ledger.Path)
	if locator.IsURL(s.Ledger.Path) {
		if _, err := locator.ParseBlob(s.Ledger.Path); err != nil {
			return fmt.Errorf("ledger.path must be a directory or a blob container: %w", err)
		}
		return nil
	}
	if CheckPaths("ledger.path", s.Ledger.Path) != nil {
		return errors.New("ledger.path looks like a URL without its https://, or a connection string")
	}
	s.Ledger.Path = s.resolve(s.Ledger.Path)
	return nil
}

// Location returns where the ledger is: the path in the file, else systemd's
// state directory, else the user's.
func (l Ledger) Location(getenv func(string) string) (string, error) {
	if location := cmp.Or(l.Path, ownDir(getenv, "STATE_DIRECTORY", "XDG_STATE_HOME", ".local/state")); location != "" {
		return location, nil
	}
	return "", errors.New("there is no place for the ledger: set [ledger] path, or $STATE_DIRECTORY")
}
