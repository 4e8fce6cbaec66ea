package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/parallel"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
)

const groupsAtOnce = 8

// addRights records, for each subscription, whether each type in use could be
// read, and whether the identity has the rights that the lock mode needs.
func (l *List) addRights(ctx context.Context, client *azure.Client, listed []report.Resource, mode settings.LockMode) {
	resources := make([]compare.Resource, len(listed))
	for i := range listed {
		resources[i] = listed[i].Resource
		resources[i].ID = guard.Carrier(resources[i]) // A child's own id may be a URL.
	}
	bySubscription := group(resources, func(r compare.Resource) string { return armid.ID(r.ID).Subscription() })
	if len(bySubscription) == 0 {
		l.skip("read", "no watched resource was found to try it on")
	}
	for _, subscription := range slices.Sorted(maps.Keys(bySubscription)) {
		byType := group(bySubscription[subscription], func(r compare.Resource) string { return r.Type })
		for _, name := range slices.Sorted(maps.Keys(byType)) {
			l.addRead(subscription, name, byType[name])
		}
		l.addGroupRead(ctx, client, subscription, bySubscription[subscription])
		if mode != settings.LocksOff {
			l.addLock(ctx, client, subscription, bySubscription[subscription], mode)
		}
	}
}

// group leaves out what has an empty key.
func group(resources []compare.Resource, key func(compare.Resource) string) map[string][]compare.Resource {
	groups := map[string][]compare.Resource{}
	for _, r := range resources {
		groups[key(r)] = append(groups[key(r)], r)
	}
	delete(groups, "")
	return groups
}

func readerFix(subscription string) string {
	return "if a right is missing: az role assignment create --assignee IDENTITY --role Reader --scope " + string(armid.OfSubscription(subscription))
}

// addRead fails only for what makes a pass fail, so an older role passes.
func (l *List) addRead(subscription, name string, resources []compare.Resource) {
	unconfirmed := slices.DeleteFunc(slices.Clone(resources), func(r compare.Resource) bool { return r.NotConfirmed == "" })
	if len(unconfirmed) > 0 && !slices.ContainsFunc(resources, func(r compare.Resource) bool { return !r.Checked }) {
		refused := max(0, slices.IndexFunc(unconfirmed, func(r compare.Resource) bool { return r.Refused }))
		message := fmt.Sprintf("%s: %d of %d not confirmed in Azure: %s", name, len(unconfirmed), len(resources), unconfirmed[refused].NotConfirmed)
		l.Checks = append(l.Checks, Check{Kind: "read", Subject: subscription, Status: skipped, Message: message})
		return
	}
	var err error
	if unread := slices.DeleteFunc(slices.Clone(resources), func(r compare.Resource) bool { return r.Checked }); len(unread) > 0 {
		err = fmt.Errorf("%s: %d of %d not read: %s", name, len(unread), len(resources), unread[0].Reason)
	}
	l.add("read", subscription, fmt.Sprintf("%s: %d read", name, len(resources)), err, readerFix(subscription))
}

// addGroupRead tries one group. A refusal is no failure, since a pass goes on without.
func (l *List) addGroupRead(ctx context.Context, client *azure.Client, subscription string, resources []compare.Resource) {
	id := string(armid.OfSubscription(subscription)) + "/resourceGroups/" + armid.ID(resources[0].ID).Group()
	check := Check{Kind: "read", Subject: subscription, Status: passed, Message: "resource groups can be read"}
	if live := client.Get(ctx, compare.Ref{ID: id, Type: compare.GroupType()}); live.Status == compare.Unchecked {
		check.Status, check.Message = skipped, "what depends on a resource group's tags cannot be confirmed: "+live.Problem
	}
	l.Checks = append(l.Checks, check)
}

func (l *List) addLock(ctx context.Context, client *azure.Client, subscription string, resources []compare.Resource, mode settings.LockMode) {
	_, err := client.Locks(ctx, subscription)
	l.add("lock", subscription, "locks can be listed", err, readerFix(subscription))
	if mode == settings.LocksEnforce {
		l.add("lock", subscription, "its roles allow placing and releasing locks", mayLock(ctx, client, resources),
			`give the identity the role "azdrift lock" (roles/lock.json) there, or another with Microsoft.Authorization/locks/* and Microsoft.Authorization/permissions/read`)
	}
}

// mayLock asks about one resource in each resource group.
func mayLock(ctx context.Context, client *azure.Client, resources []compare.Resource) error {
	live := slices.DeleteFunc(slices.Clone(resources), func(r compare.Resource) bool { return r.Outcome == compare.Create })
	groups := group(live, func(r compare.Resource) string {
		scope, _, _ := strings.Cut(compare.Key(r.ID), "/providers/")
		return scope
	})
	scopes := slices.Sorted(maps.Keys(groups))
	failures := make([]error, len(scopes))
	parallel.Each(len(scopes), groupsAtOnce, func(i int) {
		permissions, err := client.Permissions(ctx, groups[scopes[i]][0].ID)
		missing := slices.DeleteFunc([]string{"Microsoft.Authorization/locks/write", "Microsoft.Authorization/locks/delete"}, permissions.Allow)
		if err != nil {
			failures[i] = fmt.Errorf("the identity's rights could not be read: %w", err)
		} else if len(missing) > 0 {
			failures[i] = fmt.Errorf("the identity lacks %s in %s", strings.Join(missing, " and "), scopes[i])
		}
	})
	switch failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) {
	case 0:
		return nil
	case 1:
		return failures[0]
	}
	return fmt.Errorf("%w; %d of %d resource groups fail", failures[0], len(failures), len(scopes))
}
