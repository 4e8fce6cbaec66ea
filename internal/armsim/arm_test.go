package armsim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/azdrift/azdrift/internal/armsim"
)

func TestStrictRouting(t *testing.T) {
	s := start(t, "stone")
	s.expect("GET", strings.ToUpper(account), "", 200, "")
	s.expect("GET", account+"x", "", 404, "ResourceNotFound")
	s.expect("GET", group+"x"+accounts+"/stone", "", 404, "ResourceGroupNotFound")
	s.expect("GET", "/subscriptions/other"+accounts, "", 404, "SubscriptionNotFound")
	s.expect("PUT", account+"x/blobServices/default/containers/c", "{}", 404, "ParentResourceNotFound")
	s.expect("GET", "/"+strings.ReplaceAll(account, "/", "%2F")+locks, "", 400, "InvalidRequestUri")
	s.expect("PUT", account, "[", 400, "InvalidRequestContent")
	s.expect("PATCH", account+"x", "{}", 404, "ResourceNotFound")
	s.expect("DELETE", account+"x", "", 204, "")
	s.expect("POST", account+"/unheardOf", "", 405, "MethodNotAllowed")
	for query, code := range map[string]string{"": "MissingApiVersionParameter", "?api-version=new": "InvalidApiVersionParameter"} {
		got, err := s.send("GET", s.URL()+account+query, s.Token(), "")
		must(t, err)
		equal(t, "code", got.Get("error.code").String(), code)
	}
}

func TestAnyTypeCanBeStored(t *testing.T) {
	s := start(t)
	const server = group + "/providers/Example.Data/servers/sql"
	must(t, s.Seed([]byte(`[
		{"id": "`+server+`/databases/one", "properties": {"maxSizeBytes": 9007199254740993, "zoneRedundant": true}},
		{"id": "`+server+`"}]`)))
	s.expect("PUT", server+"/databases/two", "{}", 201, "")
	equal(t, "groups", s.pages(subscription+"/resourcegroups"), []string{"rg"})
	equal(t, "top-level resources", s.pages(group+"/resources"), []string{"sql"})
	equal(t, "databases", s.pages(server+"/databases"), []string{"one two"})
	equal(t, "type", s.get(server+"/databases/one", "type"), "Example.Data/servers/databases")

	must(t, s.Patch(server+"/databases/ONE", `{"properties": {"zoneRedundant": null, "status": "Online"}}`))
	equal(t, "patched", s.get(server+"/databases/one", "properties"), `{"maxSizeBytes":9007199254740993,"status":"Online"}`)

	must(t, s.Delete(group))
	_, exists := s.Get(server + "/databases/two")
	equal(t, "a database outlives its group", exists, false)
	equal(t, "servers", s.pages(subscription+"/providers/Example.Data/servers"), []string{""})

	for what, err := range map[string]error{
		"seed of an object":   s.Seed([]byte(`{}`)),
		"seed without an id":  s.Seed([]byte(`[{}]`)),
		"put of a collection": s.Put(group+accounts, `{}`),
		"put of null":         s.Put(account, `null`),
		"patch of nothing":    s.Patch(server, `{}`),
	} {
		if err == nil {
			t.Errorf("%s: no error", what)
		}
	}
}

func TestPaging(t *testing.T) {
	s := start(t, "sta", "stb", "stc")
	s.AddStorageAccount(armsim.SubscriptionID, "rg2", "std", "Standard_LRS")
	s.AddStorageAccount("other", "rg", "ste", "Standard_LRS")
	s.SetPageSize(2)
	equal(t, "by subscription", s.pages(subscription+accounts), []string{"sta stb", "stc std"})
	equal(t, "by group", s.pages(group+accounts), []string{"sta stb", "stc"})

	show := s.HideFromLists(group + accounts + "/STA")
	equal(t, "hidden", s.pages(group+accounts), []string{"stb stc"})
	equal(t, "hidden, by id", s.get(group+accounts+"/sta", "name"), "sta")
	show()

	next := s.get(group+accounts, "nextLink")
	must(t, s.Delete(group+accounts+"/sta"))
	page, err := s.send("GET", next, s.Token(), "")
	must(t, err)
	equal(t, "page after a delete", page.Get("value.#.name").Raw, `["stc"]`)
}

func TestDeny(t *testing.T) {
	s := start(t, "stone")
	s.AddStorageAccount(armsim.SubscriptionID, "rg2", "sttwo", "Standard_LRS")
	const read = "Microsoft.Storage/storageAccounts/read"
	allow := s.Deny(read, strings.ToUpper(group))
	message := s.expect("GET", account, "", 403, "AuthorizationFailed").Get("error.message").String()
	if !strings.Contains(message, "action '"+read+"' over scope '"+account+"'") {
		t.Errorf("message = %s", message)
	}
	s.expect("GET", account+"absent", "", 403, "AuthorizationFailed")
	s.expect("GET", group+accounts, "", 403, "AuthorizationFailed")
	equal(t, "list from above", s.pages(subscription+accounts), []string{"sttwo"})
	allow()
	s.expect("GET", account, "", 200, "")

	s.Deny("Microsoft.Authorization/*", "")
	s.expect("PUT", account+locks+"/guard", "{}", 403, "AuthorizationFailed")
	s.expect("GET", account, "", 200, "")
}

func BenchmarkListOf100000(b *testing.B) {
	s := start(b)
	for i := range 100_000 {
		s.AddStorageAccount(armsim.SubscriptionID, fmt.Sprint("rg", i%100), fmt.Sprint("st", i), "Standard_LRS")
	}
	for b.Loop() {
		equal(b, "pages", len(s.pages(subscription+accounts)), 834)
	}
}
