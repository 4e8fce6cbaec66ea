package guard

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/compare"
)

func roleActions(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile("../../configs/roles/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	var role struct{ Actions []string }
	if err := json.Unmarshal(text, &role); err != nil {
		t.Fatal(err)
	}
	return role.Actions
}

func TestWatchRoleReadsEveryWatchedType(t *testing.T) {
	actions := roleActions(t, "watch")
	for _, watched := range compare.Types() {
		if action := watched.ARM() + "/read"; !slices.Contains(actions, action) {
			t.Errorf("configs/roles/watch.json lacks %s", action)
		}
	}
}

func TestRolesGrantNoMoreThanTheirJob(t *testing.T) {
	for name, writes := range map[string][]string{
		"watch":   nil,
		"lock":    {"Microsoft.Authorization/locks/delete", "Microsoft.Authorization/locks/write"},
		"convert": {"Microsoft.Authorization/locks/write", storageAccountType + "/accountMigrations/write", storageAccountType + "/write"},
	} {
		isRead := func(action string) bool { return strings.HasSuffix(action, "/read") && !strings.Contains(action, "*") }
		if got := slices.DeleteFunc(roleActions(t, name), isRead); !slices.Equal(got, writes) {
			t.Errorf("%s grants %v", name, got)
		}
	}
}
