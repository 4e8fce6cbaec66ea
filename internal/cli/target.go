package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/azdrift/azdrift/azure"
	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/inspect"
	"github.com/azdrift/azdrift/internal/pass"
	"github.com/azdrift/azdrift/internal/report"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/sources"
)

// lockFlags are those of every command that works on locks.
type lockFlags struct {
	sources.Flags
	owner string
}

func (f *lockFlags) define(cmd *cobra.Command) {
	defineSourceFlags(cmd, &f.Flags)
	cmd.Flags().StringVar(&f.owner, "owner", "", "`NAME` of the installation whose locks these are (default: [locks] owner)")
}

// lockSettings applies --owner, and a longer timeout: unlike a pass, a command has no
// warning waiting to be sent.
func (a *app) lockSettings(flags *lockFlags) (*settings.Settings, error) {
	file, err := a.loadSettings()
	if err != nil {
		return nil, err
	}
	s := *file
	s.Locks.Owner = cmp.Or(strings.TrimSpace(flags.owner), s.Locks.Owner)
	s.Locks.Timeout = max(s.Locks.Timeout, settings.Duration(azure.DefaultTimeout))
	return &s, nil
}

// target is the resource that a command is about. If it was named by id, that
// may be all that is known of it.
type target struct {
	compare.Explanation
	settings *settings.Settings
	client   *azure.Client
}

func (t *target) name() string { return cmp.Or(t.Resource.Address, t.Resource.ID) }

// carrier names the resource on which the target's lock goes.
func (t *target) carrier() string {
	if t.Resource.LockID == "" {
		return t.name()
	}
	return t.Resource.LockID + " (which contains " + t.name() + ")"
}

func (t *target) guard() guard.Guard { return guard.Guard{Azure: t.client, Settings: t.settings.Locks} }

func isResourceID(name string) bool { return armid.ID(name).Subscription() != "" }

// findTarget takes ADDRESS and maybe DIR. For an id it reads no state or ledger.
func (a *app) findTarget(ctx context.Context, flags *lockFlags, args []string) (t *target, err error) {
	flags.Dir, t = argument(args, 1), &target{}
	if t.settings, err = a.lockSettings(flags); err != nil {
		return nil, err
	}
	if isResourceID(args[0]) {
		t.Resource.ID, t.Resource.Source = strings.TrimSuffix(args[0], "/"), flags.Only
		t.client, err = a.connect(t.settings)
		return t, err
	}
	scanner, _, err := a.scanner(ctx, t.settings, flags.OrHere(t.settings))
	if err != nil {
		return nil, err
	}
	t.client = scanner.Azure
	if t.Explanation, err = a.findInState(ctx, scanner, args[0]); err == nil && !isResourceID(guard.Carrier(t.Resource)) {
		err = hint.New(args[0]+" cannot carry a lock, and the id of what contains it is not known", "name that resource by its id")
	}
	return t, err
}

// findInState returns the one resource with an address, if it is sure to be the only one.
func (a *app) findInState(ctx context.Context, scanner *pass.Scanner, address string) (compare.Explanation, error) {
	found, problems := inspect.Explain(ctx, scanner, address)
	a.printErrors(problems...)
	x, err := onlyIn(scanner.Only, address, found, resourceOf)
	switch {
	case len(found) == 0:
		err = hint.With(err, "azdrift scan --all lists addresses, and azdrift locks the ids of what has left its state")
	case err != nil:
	case x.Resource.ID == "":
		err = fmt.Errorf("%s is not in state, so it has no id", address)
	case slices.ContainsFunc(problems, func(e report.Error) bool { return e.Source != x.Resource.Source }):
		err = hint.New(address+" may also be in a source that could not be checked", "choose one with --source, or give the resource id")
	}
	return x, err
}

// onlyIn returns the one match for an address or id, and refuses to guess. --source takes
// in the states below a source too, so the one of exactly that name wins, or nothing
// could choose it.
func onlyIn[T any](source, name string, matches []T, resource func(T) compare.Resource) (none T, err error) {
	if exact := slices.DeleteFunc(slices.Clone(matches), func(match T) bool { return resource(match).Source != source }); len(exact) > 0 {
		matches = exact
	}
	switch len(matches) {
	case 0:
		return none, notWatched(name)
	case 1:
		return matches[0], nil
	}
	places := make([]string, len(matches))
	for i, match := range matches {
		places[i] = resource(match).Address + " in " + resource(match).Source
	}
	return none, hint.With(fmt.Errorf("%s is ambiguous: %s", name, strings.Join(places, "; ")), "choose one with --source")
}

func resourceOf(x compare.Explanation) compare.Resource { return x.Resource }

func notWatched(name string) error {
	return hint.New("no watched resource has the address or id "+name, "azdrift scan --all lists them; quote an address with brackets for your shell")
}
