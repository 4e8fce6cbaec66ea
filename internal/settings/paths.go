package settings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/azdrift/azdrift/internal/locator"
)

// CheckPaths refuses a URL or a connection string for a key that takes paths,
// since a path is printed whole.
func CheckPaths(key string, paths ...string) error {
	for _, path := range paths {
		if strings.Contains(path, "://") || locator.Redact(path) != path {
			return fmt.Errorf("%s takes a path, not a URL or a connection string", key)
		}
	}
	return nil
}

// resolve makes a relative path start at the file.
func (s *Settings) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.Path), path)
}

// ownDir returns systemd's directory for the service, else azdrift's among the user's, else "".
func ownDir(getenv func(string) string, systemd, xdg, inHome string) string {
	if dirs := filepath.SplitList(getenv(systemd)); len(dirs) > 0 {
		return dirs[0]
	}
	if dir := cmp.Or(getenv(xdg), getenv("LOCALAPPDATA")); dir != "" {
		return filepath.Join(dir, "azdrift")
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, inHome, "azdrift")
	}
	return ""
}

// Cache returns the directory for checkouts and modules, or "" if there is none.
func (s *Settings) Cache(getenv func(string) string) string {
	inHome := ".cache"
	if runtime.GOOS == "darwin" {
		inHome = "Library/Caches"
	}
	return cmp.Or(s.resolve(s.CacheDir), ownDir(getenv, "CACHE_DIRECTORY", "XDG_CACHE_HOME", inHome))
}
