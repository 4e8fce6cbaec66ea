package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var testNames = Names{Clouds: []string{"public", "china"}, Credentials: []string{"default"}, Notifiers: []string{"teams", "slack", "pagerduty"}}

func loadText(t *testing.T, text string) (*Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "azdrift.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, testNames)
}

func TestSampleLoads(t *testing.T) {
	const sample = "../../configs/azdrift.toml"
	s, err := Load(sample, testNames)
	if err != nil {
		t.Fatal(err)
	}
	if want := filepath.FromSlash("../../configs/prod/prod.tfvars"); s.Sources[0].VarFiles[0] != want || !strings.HasPrefix(s.Listen, "127.0.0.1:") {
		t.Errorf("%+v", s)
	}

	text, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	uncommented := regexp.MustCompile(`(?m)^# (\w+ = |\[)`).ReplaceAllString(string(text), "$1")
	if s, err = loadText(t, uncommented); err != nil || len(s.Ignore) != 1 {
		t.Errorf("with its examples in force: %v", err)
	}
}

func TestSpellingIsForgiven(t *testing.T) {
	s, err := loadText(t, "\ufeffschedule = \"CRON_TZ=UTC\\t0 0 29 2 * \"\r\n[azure]\r\ncloud = \" China\"\r\n"+
		"[[notify]]\ntype = 'Teams'\nurl_env = 'A'\nremind_after = '2d'\n[[notify]]\ntype = 'teams'\nurl_env = 'B'\n")
	if err != nil {
		t.Fatal(err)
	}
	if s.Azure.Cloud != "china" || s.Notify[1].Name != "teams-2" || time.Duration(*s.Notify[0].RemindAfter) != 48*time.Hour {
		t.Errorf("%+v", s)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const teams, hook = "[[notify]]\ntype = 'teams'\n", "https://example.com/CANARY"
	for text, want := range map[string]string{
		`shedule = "x"`:                                        `unknown key "shedule"; did you mean "schedule"`,
		"[[sources]]\nstate = 'x'":                             `did you mean "source"`,
		"[azure]\nlisten = ':1'":                               `did you mean "listen"`,
		teams + "urlenv = 'X'":                                 `did you mean "notify.url_env"`,
		"[events]\nqueues = 'x'":                               `did you mean "events.queue"`,
		`schedule = "0 0 30 2 *"`:                              "never fires",
		`schedule = "CRON_TZ=Europe/Berlin"`:                   "time zone",
		`schedule = "@every 4s"`:                               "at least 5s",
		`schedule = "@every -5m"`:                              "at least 5s",
		`schedule = "* * * * * *"`:                             "five cron fields",
		`schedule = 5`:                                         "schedule",
		`pass_timeout = "soon"`:                                "not a duration",
		`listen = "9464"`:                                      "127.0.0.1:9464",
		"[azure]\ncloud = 'mars'":                              "one of public, china",
		"[azure]\nauthority = 'http://localhost'":              "https://",
		"[[source]]\nname = 'x'":                               "needs state",
		"[[source]]\nstate = \"C:\\users\\x\"":                 "single quotes",
		"[[source]]\nstate = 'a'\n[[source]]\nstate = 'a'":     "two sources",
		"[[source]]\nstate = 'a'\nprovider_version = '~> 4.0'": "exact version",
		"[[source]]\nstate = 'a'\nexclude = [{ state = 'b' }]": "needs a reason",
		"[[source]]\nstate = 'a'\n" + teams + "url_env = 'X'\nsources = ['b']": "matches no source",
		teams:                                                      "exactly one of url",
		teams + "url = " + hook:                                    "line 3",
		teams + "url = '" + hook:                                   "line 3",
		teams + "url_env = '" + hook + "'":                         "name of an environment variable",
		teams + "url_file = '" + hook + "'":                        "not a URL",
		"[[notify]]\ntype = '" + hook + "'":                        "one of teams, slack",
		teams + "tags = 'team=CANARY'":                             "notify.tags: takes a table",
		teams + "tags = ['team=a']":                                "notify.tags: takes a table",
		teams + "tags = { team = ['a', 'b'] }":                     "one quoted value",
		"[[source]]\nenv = 'A=CANARY'":                             "source.env: takes a table",
		"[events]":                                                 "exactly one of queue",
		"[events]\nqueue_env = 'A'\nqueue_file = 'b'":              "exactly one of queue",
		"[events]\nqueue_env = '" + hook + "'":                     "name of an environment variable",
		"[events]\nqueue = 'http://example.com/q?sig=CANARY'":      "https://",
		"[events]\nqueue = 'https://example.com/?sig=CANARY'":      "the queue's name",
		"[events]\nqueue = 'https://st.blob.core.windows.net/abc'": "ACCOUNT.queue",
		"[[ignore]]\naddress = '*'":                                "match everything",
		"[[ignore]]\naddress = 'a'":                                "needs a reason",
		"a = " + strings.Repeat("[", 1<<20):                        "nested deeper",
		strings.Repeat("#", maxFileSize) + "\n":                    "limit of 4 MiB",
	} {
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\n") || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func TestURLFilePrefersSystemdCredentials(t *testing.T) {
	s, err := loadText(t, "[heartbeat]\nurl_file = 'hook'")
	if err != nil {
		t.Fatal(err)
	}
	credentials := t.TempDir()
	getenv := func(string) string { return credentials }
	if _, err := s.URL(s.Heartbeat, getenv); err == nil {
		t.Error("a missing file gave a URL")
	}
	for _, dir := range []string{filepath.Dir(s.Path), credentials} {
		if err := os.WriteFile(filepath.Join(dir, "hook"), []byte(dir+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if url, err := s.URL(s.Heartbeat, getenv); err != nil || url.Reveal() != dir {
			t.Errorf("got %q, %v; want %q", url.Reveal(), err, dir)
		}
	}
}

func TestSecretFileIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(path, []byte(strings.Repeat("x", maxSecretSize+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := new(Settings).Secret("token", "", path, func(string) string { return "" })
	if err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestWhereTheLedgerAndCacheGo(t *testing.T) {
	variables := map[string]string{}
	getenv := func(name string) string { return variables[name] }
	s := Default()
	if location, err := s.Ledger.Location(getenv); err == nil || s.Cache(getenv) != "" {
		t.Errorf("with no variable: %q and %q", location, s.Cache(getenv))
	}
	// Each outranks those before it.
	for _, c := range []struct{ state, cache, want string }{
		{"HOME", "HOME", "/.local/state/azdrift"},
		{"LOCALAPPDATA", "LOCALAPPDATA", "/azdrift"},
		{"XDG_STATE_HOME", "XDG_CACHE_HOME", "/azdrift"},
		{"STATE_DIRECTORY", "CACHE_DIRECTORY", ""},
	} {
		variables[c.state], variables[c.cache] = c.state, c.cache
		if location, _ := s.Ledger.Location(getenv); filepath.ToSlash(location) != c.state+c.want || !strings.HasPrefix(s.Cache(getenv), c.cache) {
			t.Errorf("with %s: %q and %q", c.state, location, s.Cache(getenv))
		}
	}
}
