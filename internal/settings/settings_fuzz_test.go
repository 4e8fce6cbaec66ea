package settings

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func FuzzDecode(f *testing.F) {
	sample, err := os.ReadFile("../../configs/azdrift.toml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(regexp.MustCompile(`(?m) *#.*$`).ReplaceAllString(regexp.MustCompile(`(?m)^# (\w+ = |\[)`).ReplaceAllString(string(sample), "$1"), ""))
	for _, text := range []string{
		`schedule = "CRON_TZ=UTC */5 1-3 * jan ?"`, `schedule = "@every 5s"`, `schedule = "TZ="`, `listen = "[::1]:80"`, `pass_timeout = "7d"`,
		`source = [{name = "a", state = "hcp://a/b"}, {name = "a\nb", state_command = ["x"]}]`, `"a\nb".c = 1`, "a = \"\\\n", "a = 0x\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := Default()
		err := decode(text, s)
		if err == nil {
			err = s.check(testNames)
		}
		if err != nil && strings.ContainsAny(err.Error(), "\r\n") {
			t.Errorf("an error of several lines: %q", err)
		}
	})
}

func TestDepthIsCountedOutsideStrings(t *testing.T) {
	for text, tooDeep := range map[string]bool{
		"a = " + strings.Repeat(`["]",`, maxDepth+1):           true,
		"a = " + strings.Repeat(`[[],`, maxDepth+1):            true,
		strings.Repeat(`"a".`, maxDepth+1) + "a = 1":           true,
		"a = " + strings.Repeat("{a.a = ", maxDepth/2+1):       true,
		"a = '" + strings.Repeat("[.", maxDepth) + "' # [[[[":  false,
		"a = [" + strings.Repeat("{a.a = 1},", maxDepth) + "]": false,
		strings.Repeat("[[a.b]]\n", maxDepth):                  false,
	} {
		if nestsTooDeep(text) != tooDeep {
			t.Errorf("%.30s: want %t", text, tooDeep)
		}
	}
}
