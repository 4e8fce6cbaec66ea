package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/guard"
	"github.com/azdrift/azdrift/internal/hint"
	"github.com/azdrift/azdrift/internal/history"
	"github.com/azdrift/azdrift/internal/ledger"
	"github.com/azdrift/azdrift/internal/locator"
	"github.com/azdrift/azdrift/internal/settings"
	"github.com/azdrift/azdrift/internal/wildcard"
)

// ledger finds the ledger's store, without touching it.
func (a *app) ledger(s *settings.Settings) (*ledger.Ledger, error) {
	location, err := s.Ledger.Location(a.getenv)
	if err != nil {
		return nil, err
	}
	if !locator.IsURL(location) {
		return ledger.New(ledger.Directory(location), a.Now), nil
	}
	store, err := a.blobStore(s, location)
	if err != nil {
		// As with any store that fails, each use says so, and warnings still go out.
		store = ledger.Unusable(locator.Redact(location), err)
	}
	return ledger.New(store, a.Now), nil
}

func (a *app) blobStore(s *settings.Settings, location string) (ledger.Store, error) {
	address, err := locator.ParseBlob(location)
	if err != nil {
		return nil, err
	}
	client, err := a.connect(s)
	if err != nil {
		return nil, err
	}
	container, err := client.Container(address.SignedContainer())
	if err != nil {
		return nil, err
	}
	return ledger.InContainer(container, strings.Trim(address.Path, "/")), nil
}

// loadLedger reads the ledger, which must exist, and returns its name for a source.
func (a *app) loadLedger(ctx context.Context, source string) (*ledger.Ledger, string, error) {
	s, err := a.loadSettings()
	if err != nil {
		return nil, "", err
	}
	memory, err := a.ledger(s)
	if err != nil {
		return nil, "", err
	}
	// A new ledger would take a change without the daemon ever seeing it.
	if err := memory.Load(ctx); errors.Is(err, ledger.ErrMissing) {
		return nil, "", hint.With(err, "use the daemon's settings file (-c) and user, or set $STATE_DIRECTORY to its ledger")
	} else if err != nil {
		return nil, "", err
	}
	return memory, sourceNamed(s, memory.Snapshot(), source), nil
}

// openFinding loads the ledger, and finds in it the one open finding with an address or id.
func (a *app) openFinding(ctx context.Context, name, source string) (*ledger.Ledger, *compare.Finding, error) {
	memory, source, err := a.loadLedger(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	snapshot := memory.Snapshot()
	matches := slices.DeleteFunc(
		snapshot.Open(func(key ledger.Key) bool { return wildcard.MatchSource(cmp.Or(source, "*"), key.Source) }),
		func(e ledger.Entry) bool {
			return e.Finding.Address != name && compare.Key(e.Finding.ID) != compare.Key(name)
		})
	if len(matches) == 0 {
		return nil, nil, hint.New("the ledger has no open finding for "+name, "spell the address as the report does, and quote it for your shell")
	}
	match, err := onlyIn(source, name, matches, func(e ledger.Entry) compare.Resource {
		return compare.Resource{Address: e.Finding.Address, Source: e.Finding.Source}
	})
	return memory, &match.Finding, err
}

// sourceNamed returns the ledger's name for a source. In the steps of scan DIR, it
// goes by its directory.
func sourceNamed(s *settings.Settings, snapshot ledger.Snapshot, name string) string {
	dir, err := os.Stat(name)
	if err != nil || slices.Contains(snapshot.Sources(), name) || slices.ContainsFunc(s.Sources, func(source settings.Source) bool { return source.Name == name }) {
		return name
	}
	there := slices.DeleteFunc(slices.Clone(s.Sources), func(source settings.Source) bool {
		info, err := os.Stat(source.TFDir)
		return err != nil || source.Repo != "" || !os.SameFile(dir, info)
	})
	if len(there) != 1 {
		return name
	}
	return there[0].Name
}

// recordLocks notes locks that this command has set or removed. It starts no ledger:
// the daemon might not be able to write to one made here, and records what it finds.
func (a *app) recordLocks(ctx context.Context, t *target, kind history.Kind, detail string, names ...string) {
	memory, err := a.ledger(t.settings)
	if err != nil || len(names) == 0 {
		return
	}
	events := make([]history.Event, len(names))
	for i, name := range names {
		events[i] = history.Event{
			Kind: kind, Source: t.Resource.Source, Address: t.Resource.Address, ID: guard.Carrier(t.Resource),
			Lock: strings.ToLower(name), By: a.user(), Detail: detail,
		}
	}
	if err = memory.Load(ctx); err == nil {
		err = memory.RecordEvents(ctx, events...)
	}
	if err != nil && !errors.Is(err, ledger.ErrMissing) {
		a.progress("this could not be recorded in the history: " + err.Error())
	}
}

// user names whoever runs a command. They can set it, so it proves nothing.
func (a *app) user() string {
	for _, name := range []string{"AZDRIFT_USER", "GITHUB_ACTOR", "BUILD_REQUESTEDFOR", "SUDO_USER", "USER", "USERNAME"} {
		if who := strings.TrimSpace(a.getenv(name)); who != "" {
			return who
		}
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}

// noteConversion has passes ask for the conversion's status even with locks off. It
// starts no ledger: the daemon might not be able to write to one made here.
func (a *app) noteConversion(ctx context.Context, t *target) {
	memory, err := a.ledger(t.settings)
	if err != nil || t.settings.Path == "" || memory.Load(ctx) != nil {
		return
	}
	if err := memory.RecordConversion(ctx, t.Resource.ID); err != nil {
		a.progress("the conversion could not be noted in the ledger: " + err.Error())
	}
}
