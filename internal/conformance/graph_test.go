//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/tidwall/gjson"

	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/catalog"
)

const graphsPerBatch = 60

// TestGraphVerdicts compares what the plan of each graph destroys with what azdrift
// says, then follows azdrift's advice.
func TestGraphVerdicts(t *testing.T) {
	t.Parallel()
	seed := seedOf(t)
	generator, scores := newGraphGenerator(seed), &tally{byOutcome: map[outcome]score{}}
	t.Run("batch", func(t *testing.T) {
		for i := range 4 {
			b := &graphBatch{refreshed: i == 3, defaultDeletesContents: i%2 == 1}
			for range graphsPerBatch {
				b.graphs = append(b.graphs, generator.graph(b.refreshed))
			}
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				b.testEnv = newTestEnv(t)
				b.stage()
				if misjudged := b.judge(scores); i%2 == 0 {
					followed, manual := b.followAdvice(misjudged)
					fmt.Printf("advice: %d graphs followed, %d left to a person\n", followed, manual)
					if followed == 0 {
						t.Error("no advice was followed")
					}
				}
			})
		}
	})
	fmt.Printf("\ngraphs, seed %d\n%s\n", seed, scores)
	for _, planned := range []outcome{replace, destroy, withParent, none} {
		if scores.byOutcome[planned].cases == 0 {
			t.Errorf("no case had the outcome %s", planned)
		}
	}
}

// graphBatch is many graphs that share one apply and one plan.
type graphBatch struct {
	*testEnv
	graphs                            []*graph
	refreshed, defaultDeletesContents bool

	state applied
	// instances are those in Azure, by lower-cased id.
	instances map[string]instance
	// unread holds the instances whose change azdrift cannot see, and unaware is the
	// plan without their changes in the portal.
	unread  []instance
	unaware map[string]outcome
}

type instance struct {
	*node
	graph       *graph
	id, address string
}

func (b *graphBatch) configure() {
	c := graphConfig(b.defaultDeletesContents)
	for _, g := range b.graphs {
		c.include(g.write(b.state))
	}
	b.testEnv.configure(c)
}

// stage brings Azure and the directory to the moment before the plan.
func (b *graphBatch) stage() {
	must(b.t, b.azure.Put(groupID(existingGroup), `{"location": "westeurope"}`))
	// The provider reads the database that another is copied from.
	for _, id := range []string{groupID("rg-other"), elsewhere(sqlServer), elsewhere(sqlServer + "/databases/origin")} {
		must(b.t, b.azure.Put(id, `{"location": "westeurope"}`))
	}
	b.configure()
	b.apply().succeeded(b.t)
	b.readState()

	var changed []instance
	for _, id := range slices.Sorted(maps.Keys(b.instances)) {
		in := b.instances[id]
		switch {
		case in.address != in.node.address(false):
		case in.changesUnread(b.refreshed):
			b.unread = append(b.unread, in)
		default:
			changed = append(changed, in)
		}
	}
	b.changeInPortal(changed)
	if b.refreshed {
		b.apply("-refresh-only").succeeded(b.t)
	}
	for _, g := range b.graphs {
		for _, n := range g.nodes {
			if n.tainted {
				b.terraform("taint", n.address(false)).succeeded(b.t)
			}
			if n.imported && !n.forgotten {
				b.terraform("state", "rm", n.address(false)).succeeded(b.t)
			}
		}
	}
	b.configure()
	if len(b.unread) > 0 {
		b.unaware = b.losses()
		b.changeInPortal(b.unread)
	}
}

// changesUnread reports whether only Azure shows what happened to an instance, and
// azdrift does not read that of its type: that it exists, or any of its settings.
func (in instance) changesUnread(refreshed bool) bool {
	t := catalog.OfARM(armid.ID(in.id).Type())
	if t == nil || t.APIVersion == "" {
		return in.imported || !refreshed && (in.deleted || in.portal != "")
	}
	readsSettings := slices.ContainsFunc(t.Attributes, func(a catalog.Attribute) bool { return !a.Identity && len(a.ARM) > 0 })
	return !readsSettings && in.kind != groupKind && (in.imported || !refreshed && in.portal != "" && !in.deleted)
}

func (b *graphBatch) changeInPortal(instances []instance) {
	for _, in := range instances {
		if _, exists := b.azure.Get(in.id); exists && in.deleted {
			must(b.t, b.azure.Delete(in.id))
		} else if exists && in.portal != "" {
			must(b.t, b.azure.Patch(in.id, in.portal))
		}
	}
}

func (b *graphBatch) readState() {
	var state tfjson.State
	must(b.t, json.Unmarshal(b.terraform("show", "-json").succeeded(b.t).stdout, &state))
	b.state, b.instances = applied{}, map[string]instance{}
	for _, resource := range resourcesOf(state.Values.RootModule) {
		text, err := json.Marshal(resource.AttributeValues)
		must(b.t, err)
		attributes := gjson.ParseBytes(text)
		b.state[resource.Address] = attributes
		if resource.Type == passwordKind.terraformType {
			b.secrets = append(b.secrets, attributes.Get("result").String())
		}
		if g, n := b.find(resource.Address); n.inAzure() {
			id := attributes.Get("id").String()
			b.instances[strings.ToLower(id)] = instance{n, g, id, resource.Address}
		}
	}
}

// find returns the node that an address, from before or after the edits, belongs to.
func (b *graphBatch) find(address string) (*graph, *node) {
	name := nodePattern.FindString(address)
	for _, g := range b.graphs {
		if i := slices.IndexFunc(g.nodes, func(n *node) bool { return n.name == name }); i >= 0 {
			return g, g.nodes[i]
		}
	}
	b.t.Fatalf("%s is no generated resource", address)
	return nil, nil
}

func (o outcome) destroys() bool {
	return o == replace || o == destroy || o == create || o == withParent
}

// losses plans, and adds what a destroyed parent takes with it. An update is none.
func (b *graphBatch) losses() map[string]outcome {
	planned := b.plan(nil)
	for outer, in := range b.instances {
		guarded := in.kind == groupKind && in.otherProvider == b.defaultDeletesContents
		if o := planned[outer]; guarded || o != replace && o != destroy {
			continue
		}
		for inner := range b.instances {
			if planned[inner] == none && strings.HasPrefix(inner, outer+"/") {
				planned[inner] = withParent
			}
		}
	}
	return planned
}

// verdicts returns what a report says of each instance, as losses does of a plan.
func (b *graphBatch) verdicts(scanned report) map[string]outcome {
	said := map[string]outcome{}
	for _, f := range scanned.Findings {
		if id := strings.ToLower(f.ID); f.Outcome != none && f.Outcome != update {
			said[id] = f.Outcome
		}
	}
	for _, f := range scanned.Findings {
		for _, child := range f.Children {
			for id, in := range b.instances {
				if f.Outcome.destroys() && said[id] == "" && strings.Replace(child.Address, "_new", "", 1) == in.address {
					said[id] = withParent
				}
			}
		}
	}
	return said
}

// agrees takes a place among a parent's children for any loss, and a finding of its
// own for what goes with a parent.
func agrees(planned, said outcome) bool {
	return planned == said || planned.destroys() && said.destroys() && (planned == withParent || said == withParent)
}

// notConfirmed reports whether a wrong verdict comes from a type that azdrift does
// not read from Azure, and the report says so.
func (b *graphBatch) notConfirmed(in instance, said outcome, scanned report) bool {
	admitted := func(in instance) bool {
		return slices.ContainsFunc(scanned.Resources, func(r resource) bool {
			return strings.EqualFold(r.ID, in.id) && (r.NotConfirmed != "" || r.Basis == "state")
		})
	}
	return slices.ContainsFunc(b.unread, func(cause instance) bool {
		return cause.graph == in.graph && (admitted(in) || admitted(cause)) &&
			(cause.imported || agrees(b.unaware[strings.ToLower(in.id)], said))
	})
}

// judge returns the graphs in which a verdict is wrong, excusably or not.
func (b *graphBatch) judge(scores *tally) map[*graph]bool {
	misjudged := map[*graph]bool{}
	planned, scanned := b.losses(), b.scan()
	verdicts := b.verdicts(scanned)
	for _, id := range slices.Sorted(maps.Keys(b.instances)) {
		in, want, said := b.instances[id], planned[id], cmp.Or(verdicts[id], none)
		switch {
		case want == "":
			b.t.Errorf("Terraform planned nothing for %s\n%s", in.address, b.describe(in.graph))
		case !in.holdsData && (said == none || agrees(want, said)):
		case agrees(want, said):
			scores.add(want, want)
		case b.notConfirmed(in, said, scanned):
			scores.add(want, unconfirmed)
			misjudged[in.graph] = true
		default:
			scores.add(want, said)
			misjudged[in.graph] = true
			b.t.Errorf("%s: Terraform says %s, azdrift says %s\n%s", in.address, want, said, b.describe(in.graph))
		}
	}
	for id := range verdicts {
		if _, known := b.instances[id]; !known {
			b.t.Errorf("azdrift reports %s, which is no generated resource", id)
		}
	}
	return misjudged
}

func (b *graphBatch) describe(g *graph) string {
	return fmt.Sprintf("- %s\n%s", strings.Join(g.notes, "\n- "), g.write(b.state))
}
