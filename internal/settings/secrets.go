package settings

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/azdrift/azdrift/internal/secret"
)

// Endpoint is a secret URL, given in one of three ways.
type Endpoint struct {
	URL     secret.Value `toml:"url"`
	URLEnv  string       `toml:"url_env"`
	URLFile string       `toml:"url_file"`
}

// IsZero reports whether no URL is given.
func (e Endpoint) IsZero() bool { return e.ways() == 0 }

func (e Endpoint) ways() int { return countTrue(!e.URL.IsZero(), e.URLEnv != "", e.URLFile != "") }

func (e Endpoint) check() error {
	if e.ways() != 1 {
		return errors.New("needs exactly one of url, url_env and url_file")
	}
	return checkSecretSource("url", e.URLEnv, e.URLFile)
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// checkSecretSource catches a secret that was put where its variable or file
// should be named, as far as its form tells.
func checkSecretSource(key, variable, file string) error {
	if variable != "" && !variableName.MatchString(variable) {
		return fmt.Errorf("%s_env must be the name of an environment variable, not its value", key)
	}
	if strings.Contains(file, "://") {
		return fmt.Errorf("%s_file must be the path of a file, not a URL", key)
	}
	if variable != "" && file != "" {
		return fmt.Errorf("takes %s_env or %[1]s_file, not both", key)
	}
	return nil
}

// Headers fetches a notifier's headers, one "Name: value" on each line. An error quotes none of them.
func (s *Settings) Headers(n Notify, getenv func(string) string) (http.Header, error) {
	text, err := s.Secret("headers", n.HeadersEnv, n.HeadersFile, getenv)
	header := http.Header{}
	for i, line := range strings.Split(text.Reveal(), "\n") {
		name, value, _ := strings.Cut(line, ":")
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case strings.TrimSpace(line) == "":
		case name == "" || value == "":
			return nil, fmt.Errorf(`line %d of the headers is not "Name: value"`, i+1)
		default:
			header.Add(name, value)
		}
	}
	return header, err
}

// URL fetches an endpoint's URL. That is left until it is needed, so that a scan
// works without the daemon's secrets.
func (s *Settings) URL(e Endpoint, getenv func(string) string) (secret.Value, error) {
	if !e.URL.IsZero() {
		address := strings.TrimSpace(e.URL.Reveal())
		if address == "" { // Or a default would stand in for it.
			return secret.Value{}, errors.New("the URL is empty")
		}
		return secret.New(address), nil
	}
	return s.Secret("url", e.URLEnv, e.URLFile, getenv)
}

// Secret reads a variable or else a file; with neither it is empty. A relative
// file is looked for among systemd's credentials first. An error names only
// key_env or key_file, since either may hold the secret itself.
func (s *Settings) Secret(key, variable, file string, getenv func(string) string) (secret.Value, error) {
	var origin, text string
	switch {
	case variable != "":
		origin, text = "the variable that "+key+"_env names", getenv(variable)
	case file != "":
		origin = "the file that " + key + "_file names"
		path := s.resolve(file)
		if dir := getenv("CREDENTIALS_DIRECTORY"); dir != "" && !filepath.IsAbs(file) {
			if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
				path = filepath.Join(dir, file)
			}
		}
		var err error
		if text, err = readText(path, maxSecretSize); err != nil {
			return secret.Value{}, fmt.Errorf("%s: %w", origin, err)
		}
	default:
		return secret.Value{}, nil
	}
	if text = strings.TrimSpace(text); text == "" {
		return secret.Value{}, fmt.Errorf("%s is empty or not set", origin)
	}
	return secret.New(text), nil
}
