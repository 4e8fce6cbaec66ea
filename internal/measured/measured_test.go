package measured

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// askedVersions are the releases of azurerm that were asked, oldest first.
var askedVersions = []string{"3.62.1", "4.59.0", "4.74.0"}

func everyType() map[string][]Type {
	types := map[string][]Type{}
	for name := range index() {
		types[name] = Of(name)
	}
	return types
}

func TestDecodingLosesNothing(t *testing.T) {
	types := everyType()
	if Encode(types) != data {
		t.Error("arguments.txt is not what its own content encodes to")
	}
	for name, releases := range types {
		for _, release := range releases {
			if slices.Contains(askedVersions, release.Version) != strings.HasPrefix(name, "azurerm_") {
				t.Errorf("%s has the release %q", name, release.Version)
			}
			if !slices.IsSortedFunc(release.Arguments, func(a, b Argument) int { return strings.Compare(a.Path, b.Path) }) {
				t.Errorf("the arguments of %s are out of order", name)
			}
		}
	}
	var versions []string
	for _, release := range Of("azurerm_storage_account") {
		versions = append(versions, release.Version)
	}
	if !slices.Equal(versions, askedVersions) {
		t.Errorf("a storage account was measured on %v, want %v", versions, askedVersions)
	}
	if got := Of("azurerm_storage"); got != nil {
		t.Errorf("a type that does not exist has %v", got)
	}
}

func TestTheManualListsTheTypesThatFailed(t *testing.T) {
	page, err := os.ReadFile("../../docs/development/conformance.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, releases := range everyType() {
		if slices.ContainsFunc(releases, func(r Type) bool { return r.Failed }) && !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/development/conformance.md lacks %s", name)
		}
	}
}

func TestAgreesWithRecordedPlans(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/recorded/*/plan.json")
	compared := 0
	for _, file := range files {
		var plan struct {
			ResourceChanges []tfjson.ResourceChange `json:"resource_changes"`
		}
		if content, err := os.ReadFile(file); err != nil || json.Unmarshal(content, &plan) != nil {
			t.Fatalf("%s can't be read as a plan", file)
		}
		for _, resource := range plan.ResourceChanges {
			releases, change := Of(resource.Type), resource.Change
			if releases == nil || len(change.ReplacePaths) == 0 && !change.Actions.Update() {
				continue
			}
			compared++
			for _, disagreement := range disagreements(releases[len(releases)-1], change) {
				t.Errorf("%s, %s: %s", file, resource.Address, disagreement)
			}
		}
	}
	if compared == 0 {
		t.Error("no plan has an update or a replace")
	}
}

// disagreements lists the replace paths that nothing measured explains, and the
// measured replaces that the plan does not have.
func disagreements(release Type, change *tfjson.Change) (found []string) {
	unexplained := map[string]bool{}
	for _, path := range change.ReplacePaths {
		var names []string
		for _, step := range path.([]any) {
			if name, isName := step.(string); isName {
				names = append(names, name)
			}
		}
		unexplained[strings.Join(names, ".")+"."] = true
	}
	for _, a := range release.Arguments {
		steps := strings.Split(a.Path, ".")
		before, after := valuesAt(change.Before, steps), valuesAt(change.After, steps)
		how := classify(a, before, after)
		if slices.Contains(valuesAt(change.AfterUnknown, steps), "true") {
			how = MadeUnknown
		}
		replaces := a.Replaces&how != 0 || how == Edited && slices.Contains(a.Pairs, [2]string{before[0], after[0]})
		if replaces && change.Actions.Update() {
			found = append(found, fmt.Sprintf("%s changes from %v to %v in place", a.Path, before, after))
		}
		if path := strings.TrimSuffix(a.Path, ".#") + "."; replaces || a.Unmeasured&how != 0 {
			maps.DeleteFunc(unexplained, func(p string, _ bool) bool { return strings.HasPrefix(p, path) || strings.HasPrefix(path, p) })
		}
	}
	for path := range unexplained {
		found = append(found, "nothing explains the replace by "+path)
	}
	return found
}

// valuesAt collects the values under a path that are not empty, false or zero.
func valuesAt(value any, steps []string) (values []string) {
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	switch {
	case isList && len(list) > 0 && slices.Equal(steps, []string{"#"}):
		return []string{strconv.Itoa(len(list))}
	case isList:
		for _, element := range list {
			values = append(values, valuesAt(element, steps)...)
		}
		return values
	case isObject && len(steps) > 0:
		return valuesAt(object[steps[0]], steps[1:])
	}
	if text := fmt.Sprint(value); !slices.Contains([]string{"<nil>", "", "false", "0", "map[]"}, text) {
		return []string{text}
	}
	return nil
}

func classify(a Argument, before, after []string) Change {
	switch {
	case slices.Equal(before, after):
		return 0
	case a.Kind == Bool && len(after) > len(before):
		return Raised
	case a.Kind == Bool:
		return Lowered
	case before == nil:
		return Added
	case after == nil:
		return Dropped
	case a.Kind == Number || a.Kind == Block:
		from, _ := strconv.ParseFloat(before[0], 64)
		if to, _ := strconv.ParseFloat(after[0], 64); to > from {
			return Raised
		}
		return Lowered
	case slices.EqualFunc(before, after, strings.EqualFold):
		return Recased
	}
	return Edited
}
