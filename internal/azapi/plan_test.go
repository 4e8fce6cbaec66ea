package azapi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func document(t *testing.T, body, more string) *Document {
	t.Helper()
	var d Document
	if err := json.Unmarshal([]byte(`{"body":`+body+more+`}`), &d.Arguments); err != nil {
		t.Fatal(err)
	}
	text := d.Encode()
	if strings.Contains(text, "CANARY") {
		t.Errorf("a secret is kept: %s", text)
	}
	return Decode(text)
}

// The verdicts follow the provider's source. Its real plans are in testdata/recorded.
func TestQueriesOverTheRefreshedBody(t *testing.T) {
	const (
		rules     = `{"rules":[{"name":"a","v":1},{"name":"b","v":2}]}`
		reordered = `{"rules":[{"name":"b","v":2},{"name":"a","v":1}]}`
		extended  = `{"rules":[{"name":"a","v":1},{"name":"b","v":2},{"name":"c","v":3}]}`
		ownOnly   = `,"ignore_other_items_in_list":["rules"]`
	)
	for _, c := range []struct{ name, query, state, config, live, options, want string }{
		{"a secret is edited", "key", `{"key":"CANARY-1"}`, `{"key":"CANARY-2"}`, `{}`, "", "map[key:3]"},
		{"a secret is redacted", "key", `{"key":"CANARY"}`, `{"key":"CANARY"}`, `{"key":"****"}`, "", "map[]"},
		{"case in a digest", "key", `{"key":"CANARY"}`, `{"key":"CANARY"}`, `{"key":"canary"}`, "", "map[key:3]"},
		{"case ignored in a digest", "key", `{"key":"CANARY"}`, `{"key":"CANARY"}`, `{"key":"canary"}`, `,"ignore_casing":true`, "map[]"},
		{"a type changes", "n", `{"n":1}`, `{"n":"1"}`, `{"n":1}`, "", "map[n:3]"},
		{"a function holds", "starts_with(a.b, 'x')", `{"a":{"b":"x1"}}`, `{"a":{"b":"x1"}}`, `{"a":{"b":"x2"}}`, "", "map[a.b:1]"},
		{"a function flips", "starts_with(a.b, 'x')", `{"a":{"b":"x1"}}`, `{"a":{"b":"x1"}}`, `{"a":{"b":"y"}}`, "", "map[a.b:3]"},
		{"only one change is to blame", "a", `{"a":1,"b":1}`, `{"a":2,"b":2}`, `{"a":1,"b":1}`, "", "map[a:3 b:1]"},
		{"only both together", "a || b", `{"a":false,"b":false}`, `{"a":true,"b":true}`, `{}`, "", "map[a:3 b:3]"},
		{"named items in any order", "rules", rules, rules, reordered, "", "map[]"},
		{"a further item", "rules", rules, rules, extended, "", "map[rules:3]"},
		{"a further item is ignored", "rules", rules, rules, extended, ownOnly, "map[]"},
		{"a filter passes it by", "rules[?name=='a'].v", rules, rules, extended, "", "map[rules:1]"},
		{"sorting spoils nothing", "sort_by(rules, &name)[0].v", reordered, rules, reordered, "", "map[]"},
		{"members in any order", "m.*", `{"m":{"a":1,"b":2,"c":3},"x":1}`, `{"m":{"a":1,"b":2,"c":3},"x":2}`, `{}`, "", "map[x:1]"},
		{"a malformed query", "a[", `{"a":1}`, `{"a":2}`, `{"a":1}`, "", "map[a:1]"},
		{"added as Azure has it", "a", `{}`, `{"a":1}`, `{"a":1}`, "", "map[]"},
		{"added, and Azure differs", "a", `{}`, `{"a":1}`, `{"a":2}`, "", "map[a:3]"},
		{"added, and Azure is not read", "a", `{}`, `{"a":1}`, "", "", "map[a:2]"},
		{"edited, and Azure is not read", "a", `{"a":2}`, `{"a":1}`, "", "", "map[a:3]"},
	} {
		options := fmt.Sprintf(`,"replace_triggers_refs":[%q]%s`, c.query, c.options)
		r := Resource{State: document(t, c.state, options), Config: document(t, c.config, options), Live: Decode(EncodeLive([]byte(c.live), []string{c.query}))}
		if got := fmt.Sprint(r.Plan().Changes); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestStateStandsInForWhatIsUnknown(t *testing.T) {
	const options = `,"replace_triggers_refs":["a", "l"]`
	config := WithUnknown(document(t, `{"a":2,"l":[{"x":1},{"x":2}]}`, options).text(), []string{"body.a", "body.l.x"})
	p := Resource{State: document(t, `{"a":1,"l":[{"x":1}]}`, options), Config: Decode(config)}.Plan()
	if len(p.Changes) > 0 || fmt.Sprint(p.Unknown) != "[body.a body.l]" {
		t.Errorf("%+v", p)
	}
}

func TestAQueryThatCouldExplodeIsNotRun(t *testing.T) {
	options := `,"replace_triggers_refs":["` + strings.Repeat("[@,@]|", 60) + `@"]`
	if p := (Resource{State: document(t, `{"a":1}`, options), Config: document(t, `{"a":2}`, options)}).Plan(); !p.TooLarge || p.fires() {
		t.Errorf("%+v", p)
	}
}
