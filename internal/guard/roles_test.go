package guard

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/catalog"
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

func TestWatchRoleHasTheReadsOfTheCatalog(t *testing.T) {
	want := []string{
		"Microsoft.Authorization/locks/read", "Microsoft.Resources/changes/read", "Microsoft.Resources/subscriptions/resourceGroups/read",
		StorageAccountType + "/accountMigrations/read", "Microsoft.Network/virtualNetworks/subnets/read",
	}
	for _, watched := range catalog.Watched() {
		want = append(want, watched.ARM+"/read", watched.ListType()+"/read")
	}
	slices.Sort(want)
	if want = slices.Compact(want); !slices.Equal(roleActions(t, "watch"), want) {
		t.Errorf("configs/roles/watch.json should have these actions:\n\"%s\"", strings.Join(want, "\",\n\""))
	}
}

func TestLockRoleLetsDoctorCheckIt(t *testing.T) {
	if actions := roleActions(t, "lock"); !slices.Contains(actions, "Microsoft.Authorization/permissions/read") {
		t.Errorf("it has only %v", actions)
	}
}

func TestRolesGrantNoMoreThanTheirJob(t *testing.T) {
	for name, writes := range map[string][]string{
		"watch":   nil,
		"lock":    {"Microsoft.Authorization/locks/delete", "Microsoft.Authorization/locks/write"},
		"convert": {"Microsoft.Authorization/locks/write", StorageAccountType + "/accountMigrations/write", StorageAccountType + "/write"},
	} {
		isRead := func(action string) bool { return strings.HasSuffix(action, "/read") && !strings.Contains(action, "*") }
		if got := slices.DeleteFunc(roleActions(t, name), isRead); !slices.Equal(got, writes) {
			t.Errorf("%s grants %v", name, got)
		}
	}
}
