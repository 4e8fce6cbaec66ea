//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
)

// scenario is a few resources and what happens to them. Each resource is one case.
type scenario struct {
	description   string
	before, after *config
	ids           []string
	// portal holds the changes made outside Terraform.
	portal []func(*armsim.Server) error
	// tainted holds addresses.
	tainted []string
}

// batch is many scenarios that share one apply and one plan.
type batch struct {
	workspace string
	// refreshed runs apply -refresh-only after the outside changes, so that
	// state equals Azure.
	refreshed bool
}

var batches = []batch{
	{workspace: "default"},
	{workspace: "default", refreshed: true},
	{workspace: "prod"},
	{workspace: "prod", refreshed: true},
}

// batches spends less on a type whose rules do not depend on chance to be reached.
func (s *resourceType) batches() []batch {
	switch {
	case s.brief:
		return batches[:1]
	case s.everyTransition:
		return []batch{batches[0], batches[len(batches)-1]}
	}
	return batches
}

func (b batch) String() string {
	if b.refreshed {
		return b.workspace + "-refreshed"
	}
	return b.workspace
}

func (b batch) stateFile() string {
	if b.workspace == "default" {
		return "terraform.tfstate"
	}
	return "terraform.tfstate.d/" + b.workspace + "/terraform.tfstate"
}

// testVerdicts generates scenarios for one type, and fails on any case where
// azdrift and Terraform disagree.
func testVerdicts(t *testing.T, s *resourceType) {
	t.Parallel()
	seed := seedOf(t)
	generator, scores := newGenerator(s, seed), &tally{byOutcome: map[outcome]score{}}
	t.Run("batch", func(t *testing.T) {
		chosen := s.batches()
		for i, b := range chosen {
			scenarios := generator.scenarios(b, s.minimumCases/len(chosen)+1)
			if i == 0 && s.everyTransition {
				scenarios = append(scenarios, generator.everyDrift()...)
			}
			t.Run(b.String(), func(t *testing.T) {
				t.Parallel()
				e := newTestEnv(t)
				if s.parent != "" {
					must(t, e.azure.Put(groupID(existingGroup)+"/providers/"+s.parent, `{"location": "westeurope", "properties": {}}`))
				}
				b.stage(e, scenarios)
				judge(t, scenarios, e.plan(s.watched()), e.scan(), scores)
			})
		}
	})
	fmt.Printf("\n%s, seed %d\n%s\n", s.terraformType, seed, scores)
	if scores.total.cases < s.minimumCases {
		t.Errorf("%d cases were judged, want at least %d", scores.total.cases, s.minimumCases)
	}
	for _, planned := range outcomes {
		expected := planned == replace || planned == update || planned == none || !s.everyTransition
		if planned == planError {
			expected = s.canFailPlan
		}
		if expected && scores.byOutcome[planned].cases == 0 {
			t.Errorf("no case had the outcome %s", planned)
		}
	}
}

func seedOf(t *testing.T) uint64 {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("AZDRIFT_CONFORMANCE_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatalf("AZDRIFT_CONFORMANCE_SEED: %v", err)
	}
	return seed
}

// stage brings Azure and the directory to the moment before the plan.
func (b batch) stage(e *testEnv, scenarios []*scenario) {
	before, after := sharedConfig(), sharedConfig()
	for _, s := range scenarios {
		before.include(s.before)
		after.include(s.after)
	}
	must(e.t, e.azure.Put(groupID(existingGroup), `{"location": "westeurope"}`))
	e.configure(before)
	e.terraform("workspace", "select", "-or-create", b.workspace).succeeded(e.t)
	e.apply().succeeded(e.t)
	for _, f := range e.scanState(b.stateFile()).Findings {
		e.t.Errorf("nothing has changed, but state alone gives %s for %s: %s %+v", f.Outcome, f.Address, f.Summary, f.Changes)
	}
	for _, s := range scenarios {
		for _, change := range s.portal {
			must(e.t, change(e.azure))
		}
	}
	if b.refreshed {
		e.apply("-refresh-only").succeeded(e.t)
	}
	for _, s := range scenarios {
		for _, address := range s.tainted {
			e.terraform("taint", address).succeeded(e.t)
		}
	}
	e.configure(after)
}

func judge(t *testing.T, scenarios []*scenario, planned map[string]outcome, scanned report, scores *tally) {
	findings := map[string]finding{}
	for _, f := range scanned.Findings {
		id := strings.ToLower(f.ID)
		if _, repeated := findings[id]; repeated {
			t.Errorf("azdrift reports %s twice", f.ID)
		}
		findings[id] = f
	}
	for _, s := range scenarios {
		for _, id := range s.ids {
			id = strings.ToLower(id)
			f := findings[id]
			delete(findings, id)
			want, said := planned[id], cmp.Or(f.Outcome, none)
			if want == "" {
				t.Errorf("Terraform planned nothing for %s\n%s\n%s", id, s.description, s.after)
				continue
			}
			scores.add(want, said)
			if said != want {
				t.Errorf("%s: Terraform says %s, azdrift says %s (basis %q: %s %+v)\n%s\n%s",
					id[strings.LastIndexByte(id, '/')+1:], want, said, f.Basis, f.Summary, f.Changes, s.description, s.after)
			}
		}
	}
	for _, f := range findings {
		t.Errorf("azdrift reports %s (%s), which is no generated resource: %s", f.Address, f.ID, f.Summary)
	}
}
