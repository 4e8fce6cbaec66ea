package wildcard

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{`a.b["x"]`, `a.b["x"]`, true},
		{`a.b[0]`, `a.b0`, false},
		{`a.b[*]`, `a.b["x/y"]`, true},
		{`*`, ``, true},
		{`a*a`, `a`, false},
		{`*.logs*`, `module.m.x.logs[1]`, true},
		{`prod`, `production`, false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
	if !MatchSource("prod", "prod/app.tfstate") || MatchSource("prod", "production") {
		t.Error("a source's pattern must fit its states, and no other source")
	}
}
