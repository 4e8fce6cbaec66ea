//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/tidwall/gjson"
)

// outcome is a verdict, spelled as in azdrift's report.
type outcome string

const (
	replace   outcome = "replace"
	update    outcome = "update"
	create    outcome = "create"
	destroy   outcome = "delete"
	blocked   outcome = "blocked"
	planError outcome = "error"
	none      outcome = "none"
	// withParent is a loss that the plan does not show. unconfirmed is a wrong verdict
	// that the report itself warns of. Neither is an outcome of azdrift's.
	withParent  outcome = "with parent"
	unconfirmed outcome = "not confirmed"
)

var outcomes = []outcome{replace, update, create, destroy, blocked, planError, none}

var preventedPattern = regexp.MustCompile(`^Resource (\S+) has lifecycle\.prevent_destroy`)

// plan returns what Terraform would do to each object in state, by lower-cased
// id. An update counts only if it changes one of the watched attributes. An
// object that Terraform never got to is left out.
func (e *testEnv) plan(watched []string) map[string]outcome {
	e.t.Helper()
	file := filepath.Join(e.home, "plan")
	planned := e.terraform(slices.Concat([]string{"plan", "-json", "-out", file, parallelism}, e.current.flags)...)
	refused := e.refusals(planned.stdout)
	if len(refused) == 0 {
		planned.succeeded(e.t)
	}
	var plan tfjson.Plan
	must(e.t, json.Unmarshal(e.terraform("show", "-json", file).succeeded(e.t).stdout, &plan))

	ids, verdicts := map[string]string{}, map[string]outcome{}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		for _, resource := range resourcesOf(plan.PriorState.Values.RootModule) {
			if resource.Mode == tfjson.ManagedResourceMode {
				ids[resource.Address] = strings.ToLower(e.attribute(resource.AttributeValues, "id"))
			}
		}
	}
	for _, drift := range plan.ResourceDrift {
		// What is gone from Azure is no longer in the prior state. If it is gone
		// from the configuration too, the plan says no more about it.
		if drift.Change.Actions.Delete() {
			ids[drift.Address] = strings.ToLower(e.attribute(drift.Change.Before, "id"))
			verdicts[ids[drift.Address]] = none
		}
	}
	for _, change := range plan.ResourceChanges {
		// An id is there twice if one address forgets it and another imports it.
		if id, inState := ids[change.Address]; inState && (verdicts[id] == "" || verdicts[id] == none) {
			verdicts[id] = e.outcomeOf(change.Change, watched)
		}
	}
	for address, refusal := range refused {
		if ids[address] == "" {
			e.t.Fatalf("terraform plan: %s for %s, which is not in state", refusal, address)
		}
		verdicts[ids[address]] = refusal
	}
	return verdicts
}

// refusals reads the errors of a plan's event stream, by address.
func (e *testEnv) refusals(events []byte) map[string]outcome {
	e.t.Helper()
	refused := map[string]outcome{}
	for line := range bytes.Lines(events) {
		var event struct {
			Diagnostic struct{ Severity, Summary, Detail, Address string }
		}
		must(e.t, json.Unmarshal(line, &event))
		diagnostic := event.Diagnostic
		switch prevented := preventedPattern.FindStringSubmatch(diagnostic.Detail); {
		case diagnostic.Severity != "error":
		case prevented != nil:
			refused[prevented[1]] = blocked
		case diagnostic.Address != "" && !strings.Contains(diagnostic.Summary, "unexpected status"):
			refused[diagnostic.Address] = planError
		default:
			e.t.Fatalf("terraform plan failed for a reason that is no verdict: %s", line)
		}
	}
	return refused
}

func resourcesOf(module *tfjson.StateModule) []*tfjson.StateResource {
	resources := slices.Clone(module.Resources)
	for _, child := range module.ChildModules {
		resources = append(resources, resourcesOf(child)...)
	}
	return resources
}

func (e *testEnv) outcomeOf(change *tfjson.Change, watched []string) outcome {
	differs := func(attribute string) bool {
		return e.attribute(change.Before, attribute) != e.attribute(change.After, attribute)
	}
	switch actions := change.Actions; {
	case actions.Replace():
		return replace
	case actions.Create():
		return create
	case actions.Delete():
		return destroy
	case actions.Update() && slices.ContainsFunc(watched, differs):
		return update
	}
	return none
}

// attribute reads a value, or "block.value" of each such block, from a plan. Null,
// false, zero and an empty list read as "": the provider does not tell them apart.
func (e *testEnv) attribute(object any, name string) string {
	text, err := json.Marshal(object)
	must(e.t, err)
	var items []string
	for _, item := range gjson.GetBytes(text, strings.ReplaceAll(name, ".", ".#.")).Array() {
		if value := item.String(); value != "" && value != "false" && value != "0" {
			items = append(items, value)
		}
	}
	return strings.Join(items, "+")
}
