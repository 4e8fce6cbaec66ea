package pass

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
)

// maxUnrouted is how many findings the hint names.
const maxUnrouted = 10

// routes are what the notifiers want to hear. They need none of the secrets, so a scan has them too.
type routes []ledger.Route

func routeOf(n settings.Notify) ledger.Route {
	return ledger.Route{
		Name: n.Name, MinSeverity: n.MinSeverity, Sources: n.Sources, Subscriptions: n.Subscriptions, Tags: n.Tags,
		RemindAfter: time.Duration(*n.RemindAfter),
	}
}

func routesOf(s *settings.Settings) (all routes) {
	for _, n := range s.Notify {
		all = append(all, routeOf(n))
	}
	return all
}

func (all routes) tagKeys() (keys []string) {
	for _, route := range all {
		keys = slices.AppendSeq(keys, maps.Keys(route.Tags))
	}
	return keys
}

// router works out what routes ask of the resources of one source.
type router struct {
	source string
	before ledger.Snapshot
	// live is searched in order.
	live []map[string]compare.Live
	// armIDs has, by key, the resources that Terraform knows by another id.
	armIDs map[string]string
}

// routing returns [ledger.SourceResult.Routing]. Tags are remembered before there is a
// finding, since a resource that is gone has none.
func (c *checker) routing(ctx context.Context, j *judgement) map[string]ledger.Routing {
	if !slices.ContainsFunc(c.routes, func(r ledger.Route) bool { return len(r.Tags)+len(r.Subscriptions) > 0 }) {
		return nil
	}
	input, verdict := j.input, &j.verdict
	r := router{input.Name, c.before, []map[string]compare.Live{input.Live, input.More}, map[string]string{}}
	for _, ref := range j.refs {
		if ref.ARMID != "" {
			r.armIDs[compare.Key(ref.ID)] = ref.ARMID
		}
	}
	if len(c.routes.tagKeys()) > 0 {
		r.live = append(r.live, c.inventory.Read(ctx, r.unread(verdict.Findings)))
	}
	routings := map[string]ledger.Routing{}
	for i := range verdict.Resources {
		key := ledger.Key{Source: r.source, Resource: compare.Key(verdict.Resources[i].ID)}
		routing := r.own(key.Resource)
		old, own := c.before.Routing(key)
		// A finding that is only carried stays where it was routed.
		if (routing != old || !own && routing != ledger.Routing{}) && c.before.Finding(key) == nil {
			routings[key.Resource] = routing
		}
	}
	keysByAddress := sync.OnceValue(func() map[string]string {
		keys := make(map[string]string, len(input.State))
		for i := range input.State {
			keys[input.State[i].Address] = compare.Key(input.State[i].ID)
		}
		return keys
	})
	for i := range verdict.Findings {
		key := ledger.KeyOf(&verdict.Findings[i]).Resource
		routing, tags := r.own(key), r.inherited(key)
		// What goes with a resource has no finding of its own, and may be another team's.
		for _, child := range verdict.Findings[i].Children {
			for name, values := range r.tags(keysByAddress()[child.Address]) {
				tags[name] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(tags[name], values))))
			}
		}
		routing.Tags = tags.Encode()
		routings[key] = routing
	}
	return routings
}

func (r router) read(key string) (live compare.Live, asked bool) {
	for _, all := range r.live {
		if live, asked = all[key]; asked {
			break
		}
	}
	return live, asked
}

// own is what Azure says of the resource itself, or else what it said last.
func (r router) own(key string) (routing ledger.Routing) {
	if live, _ := r.read(key); live.Status == compare.Found {
		routing.Tags = live.KeptTags
	} else {
		routing, _ = r.before.Routing(ledger.Key{Source: r.source, Resource: key})
	}
	if armid.ID(key).Subscription() == "" {
		routing.Subscription = cmp.Or(armid.ID(r.armIDs[key]).Subscription(), routing.Subscription)
	}
	return routing
}

func (r router) tags(key string) url.Values {
	tags, _ := url.ParseQuery(r.own(key).Tags) // What can't be parsed matches nothing.
	return tags
}

// parents returns the accounts and servers that hold a resource, the nearest first.
func (r router) parents(key string) (refs []compare.Ref) {
	for parent := range armid.ID(cmp.Or(r.armIDs[key], key)).Ancestors() {
		if t := compare.TypeOf(string(parent)); t != nil {
			refs = append(refs, compare.Ref{ID: string(parent), Type: t})
		}
	}
	return refs
}

// inherited adds the parents' tags to a resource's own: a container or a share can have none.
func (r router) inherited(key string) url.Values {
	tags := r.tags(key)
	for _, parent := range r.parents(key) {
		inherited := r.tags(compare.Key(parent.ID))
		maps.Copy(inherited, tags)
		tags = inherited
	}
	return tags
}

// unread are those whose tags the findings need, and the verdict did not: groups, and parents in other states.
func (r router) unread(findings []compare.Finding) (refs []compare.Ref) {
	for i := range findings {
		needed := r.parents(compare.Key(findings[i].ID))
		if _, err := armid.ParseGroup(findings[i].ID); err == nil {
			needed = append(needed, compare.Ref{ID: findings[i].ID, Type: compare.GroupType()})
		}
		for _, ref := range needed {
			if _, asked := r.read(compare.Key(ref.ID)); !asked {
				ref.ByID = len(findings) <= maxByID
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// markUnrouted marks the critical findings that no notifier takes. A scan without
// notifiers is meant to tell nobody.
func (s *Scan) markUnrouted(r *report.Report) {
	if len(s.routes) == 0 && !s.notifies {
		return
	}
	seen := map[string]map[string]ledger.Routing{}
	for i := range s.results {
		seen[s.results[i].Name] = s.results[i].Routing
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Severity != compare.Critical || f.Silenced != nil {
			continue
		}
		key := ledger.KeyOf(f)
		routing, found := seen[key.Source][key.Resource]
		if !found {
			routing, _ = s.before.Routing(key)
		}
		f.Unrouted = !slices.ContainsFunc(s.routes, func(route ledger.Route) bool { return route.Takes(f, routing) })
	}
	r.Hints = append(r.Hints, UnroutedHint(r.Findings)...)
}

// UnroutedHint returns the one hint that names the findings which no notifier takes, or none.
func UnroutedHint(findings []compare.Finding) []string {
	var names []string
	for i := range findings {
		if f := &findings[i]; f.Unrouted {
			names = append(names, f.Address+" in "+f.Source)
		}
	}
	if names == nil {
		return nil
	}
	if slices.Sort(names); len(names) > maxUnrouted {
		names = append(names[:maxUnrouted], fmt.Sprintf("and %d more", len(names)-maxUnrouted))
	}
	return []string{"No notifier matches these critical findings: " + strings.Join(names, ", ") +
		". A [[notify]] table without sources, subscriptions and tags takes them all."}
}
