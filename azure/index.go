package azure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/compare"
)

const (
	// maxIndexRows bounds one query's memory, and its time: about 80 s of quota.
	maxIndexRows = 200_000
	// indexPageTimeout gives up on Resource Graph while ARM can still stand in.
	indexPageTimeout = 30 * time.Second
)

// graphColumns are the members of an ARM body that the resources table keeps.
var graphColumns = []string{
	"id", "name", "kind", "location", "managedBy", "sku", "plan", "properties", "tags", "identity", "zones", "extendedLocation",
}

// indexQuery returns the statement for a type, whose rows look like ARM bodies
// cut down to what is watched. It is "" if Resource Graph lacks some of that.
func indexQuery(kind resourceType) string {
	columns, members := map[string]bool{"id": true, compare.TagsKey: true}, map[string]bool{}
	for _, path := range kind.ARMPaths() {
		// Deeper steps may run through lists, so they are left to the reader.
		switch steps := strings.Split(path, "."); {
		case path == "systemData.createdAt": // It decides no verdict.
		case !slices.Contains(graphColumns, steps[0]):
			return ""
		case steps[0] == "properties" && len(steps) > 1:
			members[kustoString(steps[1])+", properties."+steps[1]] = true
		default:
			columns[steps[0]] = true
		}
	}
	projection := slices.Sorted(maps.Keys(columns))
	if len(members) > 0 {
		projection = append(projection, "properties = pack("+strings.Join(slices.Sorted(maps.Keys(members)), ", ")+")")
	}
	return "resources | where type =~ " + kustoString(kind.ARM()) + " | project " + strings.Join(projection, ", ") + " | order by id asc"
}

// index is one query's answer.
type index struct {
	table
	// sizes counts the rows of each subscription.
	sizes map[string]int
	// total is how many rows Resource Graph says there are.
	total int
}

func (x *index) add(found item) {
	if id, err := parseID(found.id); err == nil {
		x.table.add(found)
		x.sizes[strings.ToLower(id.subscription)]++
	}
}

// lookUp returns nil for a resource that the index lacks.
func (x *index) lookUp(key string) compare.Values {
	values := x.get(key).values
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

var errIndexIncomplete = errors.New("the answer was cut short")

// readIndex follows a query's pages. After an error it has those that came before.
func (s *session) readIndex(ctx context.Context, kind resourceType, subscriptions []string) (*index, error) {
	reader := newBodyReader(kind.ARMPaths())
	x := &index{table: reader.newTable(), sizes: map[string]int{}}
	q := graphQuery{right: kind.ARM() + "/read", text: indexQuery(kind), subscriptions: subscriptions}
	for skipToken, pages := "", 1; ; pages++ {
		known := len(x.rows)
		limited, cancel := context.WithTimeout(ctx, indexPageTimeout)
		page, err := s.queryGraph(limited, q, skipToken, func(d *jsontext.Decoder) error {
			found, err := reader.item(d)
			if err == nil {
				x.add(found)
			}
			return err
		})
		cancel()
		if status := failureOf(err).status; status == http.StatusBadRequest || status == http.StatusForbidden {
			return x, err // Other types and scopes may fare better.
		}
		if err != nil {
			return x, s.stop(err)
		}
		switch x.total, skipToken = page.total, page.skipToken; {
		case max(x.total, len(x.rows)) > maxIndexRows:
			return x, fmt.Errorf("more than %d resources of the type %s match one query", maxIndexRows, kind.ARM())
		case skipToken == "" && page.truncated:
			return x, errIndexIncomplete
		case skipToken == "":
			return x, nil
		case len(x.rows) == known || pages >= maxPages:
			return x, errIndexIncomplete
		}
	}
}

// coverage is what a client's passes have learned about one type.
type coverage struct {
	mu sync.Mutex
	// watched has the subscriptions that were asked about, and their rows.
	watched map[string]int
	// tenantRows is the size of the last answer for the whole tenant.
	tenantRows int
	// tenantFailed means that the last such query gave no whole answer.
	tenantFailed bool
}

// scopes returns the groups of subscriptions to query, or nil if asking for the
// whole tenant takes fewer queries. That is also the only way to batch a first
// pass, which learns its subscriptions one state at a time.
func (c *coverage) scopes() [][]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	groups := slices.Collect(slices.Chunk(slices.Sorted(maps.Keys(c.watched)), maxGraphSubscriptions))
	rows := 0
	for _, n := range c.watched {
		rows += n
	}
	if !c.tenantFailed && len(groups)+rows/graphPageSize > 1+c.tenantRows/graphPageSize {
		return nil
	}
	return groups
}

func (c *coverage) noteWatched(subscription string, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched == nil {
		c.watched = map[string]int{}
	}
	c.watched[subscription] = rows
}

func (c *coverage) noteTenant(rows int, failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tenantRows, c.tenantFailed = rows, failed
}
