package azure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
)

const (
	// maxGraphRows bounds one query's memory, and its time: about 80 s of quota.
	maxGraphRows = 200_000
	// graphPageTimeout gives up on Resource Graph while ARM can still stand in.
	graphPageTimeout = 30 * time.Second
)

// graphColumns are the members of an ARM body that the resources table keeps.
var graphColumns = []string{
	"id", "name", "kind", "location", "managedBy", "sku", "plan", "properties", "tags", "identity", "zones", "extendedLocation",
}

// resourcesQuery returns the statement for a type, whose rows look like ARM bodies
// cut down to what is watched. It is "" if Resource Graph lacks some of that.
func resourcesQuery(typ *compare.Type) string {
	columns, members := map[string]bool{"id": true, compare.TagsKey: true}, map[string]bool{}
	for _, path := range typ.ARMPaths() {
		// Deeper segments may run through lists, so they are left to the reader.
		switch segments := strings.Split(path, "."); {
		case path == "systemData.createdAt": // It decides no verdict.
		case !slices.Contains(graphColumns, segments[0]):
			return ""
		case segments[0] == "properties" && len(segments) > 1:
			members[kustoString(segments[1])+", properties."+segments[1]] = true
		default:
			columns[segments[0]] = true
		}
	}
	projection := slices.Sorted(maps.Keys(columns))
	if len(members) > 0 {
		projection = append(projection, "properties = pack("+strings.Join(slices.Sorted(maps.Keys(members)), ", ")+")")
	}
	return "resources | where type =~ " + kustoString(typ.ARM()) + " | project " + strings.Join(projection, ", ") + " | order by id asc"
}

// graphResult is the rows of one query.
type graphResult struct {
	table
	// sizes counts the rows of each subscription.
	sizes map[string]int
	// total is how many rows Resource Graph says there are.
	total int
}

// live has no properties for a resource that the result lacks.
func (r graphResult) live(key string) compare.Live {
	row := r.get(key)
	maps.DeleteFunc(row.values, func(_, value string) bool { return value == "" })
	return compare.Live{Status: compare.Found, Properties: row.values, KeptTags: row.keptTags, Listed: true}
}

var errTruncated = errors.New("the answer was cut short")

// queryResources follows a query's pages. After an error it has those that came before.
func (s *session) queryResources(ctx context.Context, typ *compare.Type, subscriptions []string) (graphResult, error) {
	q := graphQuery{action: typ.ARM() + "/read", text: resourcesQuery(typ), subscriptions: subscriptions}
	if q.text == "" {
		return graphResult{}, nil
	}
	reader := s.newBodyReader(typ)
	rows := graphResult{sizes: map[string]int{}}
	for skipToken, pages := "", 1; ; pages++ {
		before := rows.size()
		limited, cancel := context.WithTimeout(ctx, graphPageTimeout)
		page, err := s.queryGraph(limited, q, skipToken, func(d *jsontext.Decoder) error {
			found, err := reader.item(d)
			if id, invalid := armid.Parse(found.id); err == nil && invalid == nil {
				rows.add(found)
				rows.sizes[id.Subscription()]++
			}
			return err
		})
		cancel()
		if status := failureOf(err).status; status == http.StatusBadRequest || status == http.StatusForbidden {
			return rows, err // Other types and scopes may fare better.
		}
		if err != nil {
			return rows, s.stop(err)
		}
		switch rows.total, skipToken = page.total, page.skipToken; {
		case max(rows.total, rows.size()) > maxGraphRows:
			return rows, fmt.Errorf("more than %d resources of the type %s match one query", maxGraphRows, typ.ARM())
		case skipToken == "" && !page.truncated:
			return rows, nil
		case skipToken == "" || rows.size() == before || pages >= maxPages:
			return rows, errTruncated
		}
	}
}
