package azapi

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/jmespath/go-jmespath"

	"github.com/azdrift/azdrift/internal/catalog"
)

// A query can double its result with each comma.
const (
	maxQueryLength = 2000
	maxQueryCommas = 20
)

// query is an entry of replace_triggers_refs. The library runs it; the rest says,
// from its text, what it may read.
type query struct {
	text  string
	names []string
	// path is set for one that only selects, and has no indexes.
	path string
	// wild means that it reaches members which it does not name, and inspects that it
	// does more with a text than pass it on.
	wild, inspects bool
}

type queries []query

var (
	namePattern     = regexp.MustCompile(`"[^"]*"|\w+`)
	indexPattern    = regexp.MustCompile(`\[[-\d*:]*\]`)
	plainPattern    = regexp.MustCompile(`^\w+(\.\w+)*$`)
	wildPattern     = regexp.MustCompile(`[*@]|\b(values|to_string)\b`)
	unsortedPattern = regexp.MustCompile(`\*|\b(keys|values)\b`)
)

func parse(texts []string) (all queries) {
	for _, text := range texts {
		bare := indexPattern.ReplaceAllString(strings.TrimSpace(text), "")
		q := query{text: text, wild: wildPattern.MatchString(bare), inspects: strings.ContainsAny(bare, "(=<>")}
		for _, name := range namePattern.FindAllString(bare, -1) {
			q.names = append(q.names, strings.Split(strings.Trim(name, `"`), ".")...)
		}
		if plainPattern.MatchString(bare) {
			q.path = bare
		}
		all = append(all, q)
	}
	return all
}

func (q query) namesAll(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "."), func(key string) bool { return !slices.Contains(q.names, key) })
}

// reads errs towards yes.
func (q query) reads(path string) bool {
	if q.path != "" {
		return path == "" || catalog.Within(path, q.path) || catalog.Within(q.path, path)
	}
	top, _, _ := strings.Cut(path, ".")
	return path == "" || q.wild || slices.Contains(q.names, top)
}

func (qs queries) read(path string) bool {
	return slices.ContainsFunc(qs, func(q query) bool { return q.reads(path) })
}

func (qs queries) name(path string) bool {
	return slices.ContainsFunc(qs, func(q query) bool { return q.namesAll(path) })
}

// lookInto reports whether a digest would not do for the text at a path.
func (qs queries) lookInto(path string) bool {
	top, _, _ := strings.Cut(path, ".")
	return slices.ContainsFunc(qs, func(q query) bool {
		return q.inspects && (q.namesAll(path) || q.wild && slices.Contains(q.names, top))
	})
}

func (q query) tooLarge() bool {
	return len(q.text) > maxQueryLength || strings.Count(q.text, ",") > maxQueryCommas
}

// differ reports whether some query tells two bodies apart.
func (qs queries) differ(a, b Value) bool {
	return slices.ContainsFunc(qs, func(q query) bool { return !q.tooLarge() && !equal(q.search(a), q.search(b)) })
}

// search returns the result in a list. The provider leaves out a query that fails.
func (q query) search(body Value) (result List) {
	defer func() { _ = recover() }() // The library panics on some malformed queries.
	if q.inspects {
		body = clone(body) // sort_by sorts in place.
	}
	found, err := jmespath.Search(q.text, body)
	if err != nil {
		return nil
	}
	// The library lists an object's members in random order.
	if list, isList := found.(List); isList && unsortedPattern.MatchString(indexPattern.ReplaceAllString(q.text, "")) {
		found = slices.SortedFunc(slices.Values(list), func(a, b Value) int {
			first, _ := json.Marshal(concealAll(a))
			second, _ := json.Marshal(concealAll(b))
			return slices.Compare(first, second)
		})
	}
	return List{found}
}

// Reads reports whether some query may read a dotted path of the body.
func Reads(texts []string, path string) bool { return parse(texts).read(path) }

// Inspecting returns, in order, the queries that decide what is kept of a body.
func Inspecting(texts []string) (inspecting []string) {
	for _, q := range parse(texts) {
		if q.inspects {
			inspecting = append(inspecting, q.text)
		}
	}
	slices.Sort(inspecting)
	return slices.Compact(inspecting)
}
