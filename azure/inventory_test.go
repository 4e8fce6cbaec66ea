package azure

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armsim"
)

func TestSourcesShareOneListPerSubscription(t *testing.T) {
	f := newFixture(t)
	f.SetPageSize(4)
	refs := slices.Concat(f.accounts(subscription, "a", 6), f.accounts(subscription, "b", 4), f.accounts(nthSubscription(2), "a", 2))
	refs = append(refs, accountRef(subscription, "a", "stgone"))
	must(t, f.SetStorageSKU(refs[0].ID, "Standard_ZRS"))

	inventory := f.client.NewInventory()
	var sources sync.WaitGroup
	for _, spell := range []func(string) string{strings.ToUpper, strings.ToLower, func(id string) string { return id + "/" }} {
		sources.Go(func() {
			own := slices.Clone(refs)
			for i := range own {
				own[i].ID = spell(own[i].ID)
			}
			lives := inventory.Read(t.Context(), own)
			first, last := lives[compare.Key(refs[0].ID)], lives[compare.Key(refs[12].ID)]
			if len(lives) != 13 || first.Properties["sku.name"] != "Standard_ZRS" || last.Status != compare.Gone {
				t.Errorf("got %d results, first %+v, last %+v", len(lives), first, last)
			}
		})
	}
	sources.Wait()
	f.wantRequests(3 + 1 + 1)
	if f.tokenRequests() != 1 {
		t.Errorf("signed in %d times", f.tokenRequests())
	}
}

func TestMissingFromAListIsNotGone(t *testing.T) {
	f := newFixture(t)
	ref := f.account()
	listed := f.read(ref)[0]
	f.HideFromLists(ref.ID)
	if single := f.read(ref)[0]; single.Status != compare.Found || !maps.Equal(single.Properties, listed.Properties) {
		t.Errorf("a single read gave %+v, the list %+v", single, listed)
	}
	for path := range listed.Properties {
		if !slices.Contains(ref.Type.ARMPaths(), path) && path != compare.TagsKey {
			t.Errorf("kept %s", path)
		}
	}
}

func TestOnlySomeNotFoundCodesMeanGone(t *testing.T) {
	for code, want := range map[string]compare.LiveStatus{
		"ResourceNotFound": compare.Gone, "StorageAccountNotFound": compare.Gone,
		"ResourceGroupNotFound": compare.Gone, "ParentResourceNotFound": compare.Gone,
		"SubscriptionNotFound": compare.Unchecked, "InvalidResourceType": compare.Unchecked,
	} {
		t.Run(code, func(t *testing.T) {
			f := newFixture(t)
			f.AddSubscription(subscription)
			f.Inject(armsim.Fault{PathSuffix: "/stgone", Status: 404, Code: code})
			wantAll(t, f.read(accountRef(subscription, "rg", "stgone")), want)
		})
	}
}

func TestMoved(t *testing.T) {
	f := newFixture(t)
	moved := f.AddStorageAccount(subscription, "new", "stmoved", "Standard_LRS")
	lives := f.read(accountRef(subscription, "old", "stmoved"), accountRef(subscription, "old", "moved"))
	wantAll(t, lives, compare.Gone)
	if lives[0].MovedTo != moved || lives[1].MovedTo != "" {
		t.Errorf("got %+v", lives)
	}
	f.wantRequests(3)
}

func databaseID(group, server, name string) string {
	return "/subscriptions/" + subscription + "/resourceGroups/" + group + "/providers/Microsoft.Sql/servers/" + server + "/databases/" + name
}

func (f *fixture) database(group, server, name string) string {
	id := databaseID(group, server, name)
	parent, _, _ := strings.Cut(id, "/databases/")
	if _, exists := f.Get(parent); !exists {
		must(f.t, f.Put(parent, `{"location":"westeurope"}`))
	}
	must(f.t, f.Put(id, `{"sku":{"name":"S1"}}`))
	return id
}

func TestNestedTypeIsListedPerParent(t *testing.T) {
	f := newFixture(t)
	read := func(ids ...string) []compare.Live {
		var refs []compare.Ref
		for _, id := range ids {
			refs = append(refs, compare.Ref{ID: id, Type: compare.TypeOf(id), AskConversion: true})
		}
		return f.read(refs...)
	}
	odd := f.database("rg", "one", "sales #2")
	wantAll(t, read(odd, f.database("rg", "one", "b"), f.database("rg", "two", "b")), compare.Found)
	f.wantRequests(2)

	f.HideFromLists(odd)
	if live := read(odd)[0]; live.Properties["sku.name"] != "S1" {
		t.Errorf("a single read gave %+v", live)
	}
	lives := read(databaseID("rg", "one", "dropped"), databaseID("rg", "noserver", "b"), databaseID("old", "two", "b"))
	wantAll(t, lives, compare.Gone)
	if lives[0].MovedTo != "" || lives[1].MovedTo != "" || lives[2].MovedTo != databaseID("rg", "two", "b") {
		t.Errorf("got %+v", lives)
	}
}

func TestMalformedIDsReachNoURL(t *testing.T) {
	f := newFixture(t)
	good := accountRef(subscription, "rg", "st")
	for _, id := range []string{
		"", "CANARY", "https://st.blob.core.windows.net/CANARY", good.ID[1:], good.ID + "?x=CANARY", good.ID + "#x", good.ID + "%2F",
		good.ID + " ", good.ID + "\n", good.ID + "/listKeys", good.ID + "/blobServices/default", good.ID + "/../st", good.ID + "//",
		good.ID + strings.Repeat("x", 5000), strings.Replace(good.ID, "/rg/", "/../", 1), strings.Replace(good.ID, "/rg/", "//", 1),
		strings.Replace(good.ID, subscription, "prod", 1), strings.Replace(good.ID, "storageAccounts", "disks", 1),
		good.ID + "/providers/Microsoft.Storage/storageAccounts/other",
	} {
		ref := compare.Ref{ID: id, Type: good.Type}
		wantProblem(t, append(f.read(ref), f.client.Get(t.Context(), ref)), " id ")
	}
	wantProblem(t, f.read(compare.Ref{ID: good.ID}))
	long := strings.Repeat("x", 2048)
	wantProblem(t, f.read(accountRef(subscription, "rg", long), groupRef(long)), "limit of 2048 bytes")
	if len(f.Requests()) != 0 {
		t.Errorf("sent %v", f.Requests())
	}
}

func TestALongListNamesTheLimit(t *testing.T) {
	f := newFixture(t)
	f.accounts(subscription, "rg", 1)
	pages := 0
	err := f.client.newSession().list(t.Context(), readOf(subscription, lockType), subscriptionPath(subscription, lockType), lockAPIVersion,
		func([]byte) (string, int, error) {
			pages++
			return f.client.link(subscriptionPath(subscription, lockType), lockAPIVersion) + fmt.Sprint("&n=", pages), pages, nil
		})
	if err == nil || !strings.Contains(err.Error(), "limit of 1000 pages") || pages != maxPages {
		t.Errorf("got %v after %d pages", err, pages)
	}
}

func TestBrokenListsFallBackToSingleReads(t *testing.T) {
	for name, c := range map[string]struct {
		fault    armsim.Fault
		requests int
	}{
		"refused":         {armsim.Fault{Status: 403, Code: "AuthorizationFailed"}, 1 + 6},
		"first page 500":  {armsim.Fault{Status: 500}, maxTries + 6},
		"later page 500":  {armsim.Fault{Page: 2, Status: 500, Code: "ProviderError"}, 1 + maxTries + 4},
		"later page 400":  {armsim.Fault{Page: 2, Status: 400, Code: "ProviderError"}, 2 + 4},
		"later page cut":  {armsim.Fault{Page: 2, CutOff: true}, 1 + maxTries + 4},
		"loop":            {armsim.Fault{Page: 2, LoopNextLink: true}, 2 + 2},
		"endless":         {armsim.Fault{EmptyPage: true}, maxEmptyPages + 1 + 6},
		"relative link":   {armsim.Fault{NextLink: "/more"}, 1 + 4},
		"one empty page":  {armsim.Fault{EmptyPage: true, Times: 1}, 4 + 1},
		"one passing 503": {armsim.Fault{Status: 503, Times: 1}, 4 + 1},
		"one cut":         {armsim.Fault{CutOff: true, Times: 1}, 4 + 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.SetPageSize(2)
			refs := append(f.accounts(subscription, "rg", 5), accountRef(subscription, "rg", "stgone"))
			c.fault.PathSuffix = listSuffix
			f.Inject(c.fault)
			lives := f.read(refs...)
			wantAll(t, lives[:5], compare.Found)
			wantAll(t, lives[5:], compare.Gone)
			f.wantRequests(c.requests)
		})
	}
}

func TestTokenStaysOnItsHost(t *testing.T) {
	other, f := newFixture(t), newFixture(t, func(o *Options) {
		// The other server's certificate would be refused, and hide a request to it.
		own := o.ResourceManager
		intercept(func(r *http.Request) *http.Response {
			if !strings.HasPrefix(r.URL.String(), own+"/") {
				t.Errorf("sent a request to %s", r.URL)
				return answerWith("")
			}
			return nil
		})(o)
	})
	ref := f.account()
	for _, link := range []string{other.URL() + "/x", strings.Replace(f.URL(), "https", "http", 1) + "/x"} {
		remove := f.Inject(armsim.Fault{NextLink: link})
		wantAll(t, f.read(ref), compare.Found)
		_, err := f.client.Locks(t.Context(), subscription)
		wantError(t, err, "another host")
		remove()
	}
	f.Inject(armsim.Fault{Status: 307, Header: http.Header{"Location": {other.URL()}}})
	wantProblem(t, f.read(ref), "redirect")
}

func TestSubscriptionFailures(t *testing.T) {
	for name, c := range map[string]struct {
		fault       armsim.Fault
		problem     string
		maxRequests int
	}{
		"unknown":      {armsim.Fault{Status: 404, Code: "SubscriptionNotFound"}, "tenant or the cloud", 1},
		"other tenant": {armsim.Fault{Status: 401, Code: "InvalidAuthenticationTokenTenant"}, "another tenant", 1},
		"bad token":    {armsim.Fault{Status: 401, Code: "InvalidAuthenticationToken"}, "does not accept the token", 2},
		"unregistered": {armsim.Unregistered("Microsoft.Storage"), "Microsoft.Storage is not registered", 1},
		"throttled":    {armsim.Throttled(0, 0), "throttling", maxTries},
		"forbidden":    {armsim.Fault{Status: 403, Code: "AuthorizationFailed"}, storageRead + ", which the Reader role has", 1 + maxRefusals + maxCallsPerQueue},
		"down":         {armsim.Fault{Status: 503, Message: "CANARY\nbody"}, "503", maxTries * (1 + maxFaults + maxCallsPerQueue)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			refs, healthy := f.accounts(subscription, "rg", 40), f.accounts(nthSubscription(2), "rg", 1)
			c.fault.Path = subscription
			f.Inject(c.fault)
			lives := f.read(append(refs, healthy...)...)
			wantProblem(t, lives[:40], "subscription "+subscription+": ", c.problem)
			wantAll(t, lives[40:], compare.Found)
			if sent := len(f.ARMRequests()) - 1; sent > c.maxRequests {
				t.Errorf("%d requests, want at most %d", sent, c.maxRequests)
			}
		})
	}
}

func TestRightsOnOneGroup(t *testing.T) {
	f := newFixture(t)
	closed, open := f.accounts(subscription, "closed", maxSingleReads), f.accounts(subscription, "open", 10)
	f.Inject(armsim.Fault{PathSuffix: listSuffix, Status: 403, Code: "AuthorizationFailed"})
	f.Deny(storageRead, "/subscriptions/"+subscription+"/resourceGroups/closed")
	lives := f.read(slices.Concat(closed, open)...)
	wantProblem(t, lives[:len(closed)], storageRead)
	wantAll(t, lives[len(closed):], compare.Found)
}

func TestSingleReadsAreBounded(t *testing.T) {
	f := newFixture(t)
	f.AddSubscription(subscription)
	var refs []compare.Ref
	for i := range maxSingleReads + 7 {
		refs = append(refs, accountRef(subscription, "rg", fmt.Sprint("st", i)))
	}
	left := withStatus(f.read(refs...), compare.Unchecked)
	if len(left) != 7 {
		t.Fatalf("%d unchecked, want 7", len(left))
	}
	wantProblem(t, left, "quota")
	f.wantRequests(1 + maxSingleReads)
}

func TestAnswersThatAreNotAzures(t *testing.T) {
	for name, c := range map[string]struct{ body, problem string }{
		"page":             {"<html>CANARY</html>", "not what was asked for"},
		"nothing":          {"", "not what was asked for"},
		"empty object":     {"{}", "not what was asked for"},
		"cut":              {`{"value":[{"id":"CANARY`, "not what was asked for"},
		"another resource": {`{"id":"/CANARY","value":[{}]}`, "not what was asked for"},
		"huge":             {strings.Repeat(" ", maxBodySize+1), "limit of 32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, intercept(func(r *http.Request) *http.Response {
				if strings.HasPrefix(r.URL.Path, "/subscriptions/") {
					return answerWith(c.body)
				}
				return nil
			}))
			wantProblem(t, f.read(f.account()), c.problem)
		})
	}
}

func TestOneCallersCancellationSpoilsNoOther(t *testing.T) {
	f := newFixture(t)
	refs := []compare.Ref{f.account()}
	f.Inject(armsim.Fault{Stall: time.Minute, Times: 1})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		waitFor(t.Context(), func() bool { return len(f.ARMRequests()) == 1 })
		cancel()
	}()
	inventory, key := f.client.NewInventory(), compare.Key(refs[0].ID)
	wantProblem(t, []compare.Live{inventory.Read(ctx, refs)[key]}, "stopped")
	wantAll(t, []compare.Live{inventory.Read(t.Context(), refs)[key]}, compare.Found)
}

func waitFor(ctx context.Context, condition func() bool) {
	for !condition() && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
}

func BenchmarkRead(b *testing.B) {
	f := newFixture(b)
	var refs []compare.Ref
	for n := range 40 {
		refs = append(refs, f.accounts(nthSubscription(n), "rg", 250)...)
	}
	b.ReportAllocs()
	for b.Loop() {
		if found := withStatus(f.read(refs...), compare.Found); len(found) != len(refs) {
			b.Fatalf("found %d of %d", len(found), len(refs))
		}
	}
}
