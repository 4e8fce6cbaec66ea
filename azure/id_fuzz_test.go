package azure

import (
	"net/url"
	"path"
	"strings"
	"testing"
)

func FuzzParseID(f *testing.F) {
	const group = "/subscriptions/" + subscription + "/resourceGroups/rg/providers/"
	for _, rest := range []string{
		"Microsoft.Storage/storageAccounts/st", "Microsoft.Storage/storageAccounts/..", "Microsoft.Storage/storageAccounts/st/listKeys",
		"Microsoft.Sql/servers/s/databases/a #é/", "Microsoft.Sql/servers/s/databases/%2e%2e", "Microsoft.Sql/servers/s?x=/databases/d",
	} {
		f.Add(group + rest)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, err := parseID(text)
		if err != nil {
			return
		}
		if !strings.EqualFold(id.String(), strings.TrimSuffix(text, "/")) {
			t.Errorf("%q is read as %q", text, id)
		}
		u, err := url.Parse("https://arm.invalid" + id.path())
		if err != nil || u.RawQuery != "" || u.Fragment != "" || path.Clean(u.Path) != id.String() {
			t.Errorf("the URL of %q names something else: %v, %v", text, u, err)
		}
		if list := id.listPath(); path.Clean(list) != list || !strings.HasPrefix(list, "/subscriptions/"+id.subscription+"/") {
			t.Errorf("%q is listed at %q", text, list)
		}
	})
}
