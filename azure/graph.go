package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resourcegraph/armresourcegraph"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/azdrift/azdrift/internal/jsonpath"
)

const (
	graphPageSize = 1000
	// maxGraphSubscriptions is what Microsoft advises for one query.
	maxGraphSubscriptions = 300
	// graphWindow is how long Resource Graph's quota takes to come back.
	graphWindow = 5 * time.Second
)

// graphQuery is a statement and its scope. No subscriptions means the whole tenant.
type graphQuery struct {
	// right is what it takes to see the rows.
	right         string
	text          string
	subscriptions []string
}

// graphPage is what an answer says besides its rows.
type graphPage struct {
	total int
	// truncated means that there are more rows than can be had.
	truncated bool
	skipToken string
}

// queryGraph asks for one page, and has row consume each of its rows.
func (s *session) queryGraph(ctx context.Context, q graphQuery, skipToken string, row func(*jsontext.Decoder) error) (graphPage, error) {
	client, err := armresourcegraph.NewClient(s.tokens, &s.options)
	if err != nil {
		return graphPage{}, fmt.Errorf("set up the Resource Graph client: %w", err)
	}
	request := armresourcegraph.QueryRequest{Query: &q.text, Options: &armresourcegraph.QueryRequestOptions{
		ResultFormat: new(armresourcegraph.ResultFormatObjectArray), Top: new(int32(graphPageSize)),
	}}
	if len(q.subscriptions) > 0 {
		request.Subscriptions = to.SliceOfPtrs(q.subscriptions...)
	}
	if skipToken != "" {
		request.Options.SkipToken = &skipToken
	}
	op := operation{graph: true, right: q.right, role: "Reader"}
	body, err := s.call(ctx, op, func(ctx context.Context) error {
		_, err := client.Resources(ctx, request, nil)
		return err
	})
	if err != nil {
		return graphPage{}, err
	}
	page, err := readGraphPage(body, row)
	if err != nil {
		return page, op.unintelligible()
	}
	return page, nil
}

func readGraphPage(body []byte, row func(*jsontext.Decoder) error) (page graphPage, err error) {
	d, hasData := jsonpath.FromBytes(body), false
	err = jsonpath.Members(d, func(name []byte) (err error) {
		switch string(name) {
		case "data":
			hasData = true
			return jsonpath.Elements(d, func() error { return row(d) })
		case "resultTruncated":
			truncated, err := jsonpath.Text(d)
			page.truncated = truncated == "true"
			return err
		case "$skipToken":
			page.skipToken, err = jsonpath.Text(d)
			return err
		case "totalRecords":
			total, _ := jsonpath.Text(d) // What is no number fails below.
			page.total, err = strconv.Atoi(total)
			return err
		}
		return jsonpath.Skip(d)
	})
	if err == nil && !hasData {
		err = errors.New("no data")
	}
	return page, err
}

// graphPause says how long to hold back after an answer. It leaves room for the
// calls that are already under way.
func graphPause(header http.Header) time.Duration {
	remaining, err := strconv.Atoi(header.Get("x-ms-user-quota-remaining"))
	if err != nil || remaining >= maxCallsPerLane {
		return 0
	}
	var hours, minutes, seconds uint16
	if _, err := fmt.Sscanf(header.Get("x-ms-user-quota-resets-after"), "%d:%d:%d", &hours, &minutes, &seconds); err != nil {
		return graphWindow
	}
	return min(time.Duration(hours)*time.Hour+time.Duration(minutes)*time.Minute+time.Duration(seconds)*time.Second, maxRetryAfter)
}

var kustoEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// kustoString quotes a text that has no control characters.
func kustoString(text string) string { return "'" + kustoEscaper.Replace(text) + "'" }
